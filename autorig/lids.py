"""The blink, which is made to measure: a borrowed one never quite shuts. Lengths are in widths of the eye."""

import numpy as np
from scipy import ndimage

from ..support.arrays import Bools, Floats
from ..support.geometry import ramp
from .eyes import Socket
from .raster import rasterise

THICKNESS = 0.1  # of a lid's edge, all of which moves as one
REACH = 0.4  # up the skin from that edge
OVERLAP = 0.035  # since a Subdivision modifier draws the lids apart again
MAX_BULGE = 0.14  # of an eyeball, past its lids; a human one stays well behind this
NOSEWARD = 0.12  # of its fall: a human lid is drawn that way as it shuts
FANNING = 1.2
MAX_LIFT = 0.05  # of a lid that is half shut
CLEARANCE = 0.02  # over the eyeball


def blink(socket: Socket) -> Floats:
    """(vertices, 3) the offsets of the socket's skin, in its own space. The upper lid swings about the eye's middle."""
    skin, opening, width = socket.skin, socket.opening, socket.opening.width
    (x, y, z), above = skin.points.T, opening.upper.distances(skin).clip(0, 9)
    share, free = _upper_lid(socket, above)
    _, height, depth = socket.turn @ socket.pivot
    # A tall eye's lid would swing far out, so it slides more than it swings.
    depth = min(depth, opening.upper.middle[2] - max(0.3 * width, 5 * socket.height - 1.6 * width))
    # Above its edge a lid fans out, past the eye's corners.
    middle = opening.ends[:, 0].mean()
    fanned = middle + (x - middle) / (1 + FANNING * above / width * (not opening.sealed))
    blur = max(0.08 * width, 0.25 * socket.height)
    swing, growth = (skin.smoothed(share * each, free, blur) for each in _closing(socket, fanned, height, depth))
    # As complex numbers, Z + iY. What lies deep in the socket has no ball to go round.
    arm = ((z - depth).clip(0) + 1j * (y - height)) * ramp(z - opening.upper.depth(x), -0.7 * width, -0.4 * width)
    moved = arm * ((1 + growth) * (np.cos(swing) - 1j * np.sin(swing)) - 1)
    noseward = np.sign(socket.pivot[0]) * NOSEWARD * ramp(np.array(socket.height / width), 0.7, 0.5)
    offsets = np.column_stack([noseward * moved.imag, moved.imag, moved.real])
    if not opening.sealed:
        offsets *= _shortfall(socket, offsets)
        if socket.ball.hit.any():
            _cover_ball(socket, offsets, ramp(-offsets[:, 1], 0, 0.3 * socket.height), share)
    return offsets


def _upper_lid(socket: Socket, above: Floats) -> tuple[Floats, Bools]:
    """Each vertex's share in its movement, from how far it is from the lid's edge; and those that may be smoothed."""
    skin, opening, width = socket.skin, socket.opening, socket.opening.width
    (x, y, z), below = skin.points.T, opening.lower.distances(skin).clip(0, 9)
    reach, ahead = max(REACH * width, 0.6 * socket.height) + THICKNESS * width, z - opening.upper.depth(x)
    not_brow = ramp(ahead, 0.3 * reach + 0.1 * width, 0.04 * width)
    share = not_brow * ramp(above, reach, 0.5 * THICKNESS * width)
    free = (above > THICKNESS * width) & (above < 1.2 * reach) & (above < below)
    if not opening.sealed:
        return share * ramp(below / (above + below + 1e-9), 0.35, 0.65), free
    # The eye itself is folded away against the lower lid.
    on_lid, on_eye = y > opening.upper.height(x), ((y - opening.lower.height(x)) / (opening.gap(x) + 1e-9)).clip(0, 1)
    return np.where(on_lid, share, on_eye) * ramp(ahead, -width, -0.5 * width), free & on_lid


def _shortfall(socket: Socket, offsets: Floats) -> float:
    """How much further the lid must go, since the edge that is seen may lie between vertices that move less."""
    edge, opening = socket.opening.upper, socket.opening
    needed = (opening.gap(edge.places[:, 0]) + OVERLAP * opening.width / 2) / (-edge.values(offsets[:, 1])).clip(1e-6)
    return float(np.quantile(needed[len(needed) // 5 : -len(needed) // 5], 0.8).clip(1, 1.3))


def retreat(socket: Socket) -> float:
    """How far a bulging eyeball sinks in a blink. A lid that moves in a straight line could not get round it."""
    opening, middle = socket.opening, socket.opening.upper.middle[:1]
    bulge = socket.ball.depth.max() - (opening.upper.depth(middle) + opening.lower.depth(middle)).item() / 2
    return float(bulge) if bulge > MAX_BULGE * opening.width and not opening.sealed else 0.0


def _closing(socket: Socket, own: Floats, height: float, depth: float) -> tuple[Floats, Floats]:
    """For each of these X: the angle about an axis there, and the gain in radius, that land one lid on the other."""
    opening, width = socket.opening, socket.opening.width
    x = opening.ends[:, 0].mean() + width * np.linspace(-0.8, 0.8, 161)
    gap = np.maximum(opening.gap(x), ndimage.gaussian_filter1d(opening.gap(x), 5))
    fall = 0.97 * gap if opening.sealed else gap + OVERLAP * width * np.sqrt(gap / socket.height)
    upper, lower = (
        (ndimage.gaussian_filter1d(margin.depth(x), 8) - depth).clip(0.15 * width)
        for margin in (opening.upper, opening.lower)
    )
    start = upper + 1j * (opening.upper.height(x) - height)
    landing = (lower - upper).clip(-0.08 * width, 0.3 * width) + CLEARANCE * width
    turn = 1 + (landing * ramp(gap, 0, 0.7 * socket.height) - 1j * fall) / start
    return np.interp(own, x, -np.angle(turn)), np.interp(own, x, np.abs(turn) - 1)


def _cover_ball(socket: Socket, offsets: Floats, moving: Floats, share: Floats) -> None:
    """A shape key moves in a straight line, and a coarse lid is flat between its vertices. Both cut into a ball."""
    skin, ball, opening, width = socket.skin, socket.ball, socket.opening, socket.opening.width
    grid = ball.grid
    beside = np.abs(grid.x - opening.ends[:, 0].mean()) > 0.47 * width
    for weight in (1, 1, 0.7, 0.4, 1, 1, 1):
        raster = rasterise(skin.points + weight * offsets, skin.triangles, grid)
        edge = opening.upper.height(grid.x) - weight * opening.gap(grid.x) + (1.05 - weight) * 0.4 * socket.height
        front = ball.depth - weight * retreat(socket)
        lacking = np.where(raster.hit, front - raster.filled_depth(), -1) + CLEARANCE * width
        pierced = (lacking > CLEARANCE * width / 2) & (lacking < 0.35 * width) & (grid.y[:, None] > edge) & ~beside
        pierced &= raster.interpolated(moving) > 0.3
        push = np.zeros(len(moving))
        np.maximum.at(push, raster.corners[pierced], lacking[pierced, None] / weight)
        if (push := push * moving).any():
            # As one broad swelling, or the lid would be lumpy.
            broad = skin.smoothed(skin.smoothed(push, moving > 0, 0.2 * width), moving > 0, 0.2 * width) * moving
            broad *= push.max() / broad.max()
            # The shut lid must hide the ball, with its edge on the other lid. Half shut, it does what it can.
            offsets[:, 2] += broad * (1 - 0.6 * share**4 if weight == 1 else min(MAX_LIFT * width / push.max(), 1))
