"""Bones for a head that has none: where they stand, and which vertices each carries."""

import numpy as np

from ..support.arrays import Floats
from ..support.geometry import ramp
from .head import Head
from .markers import SIDES
from .shapes import Shaper

CHIN = -1.85  # the height of its underside, on the template
MIN_NECK = 0.45  # skin that ends sooner under the chin has no neck to bend


def joints(head: Head) -> Floats:
    """(bones, 2, 3) in face space, as `FaceRig.joints`."""
    x, y, z = head.skin.points.T
    back = z[(np.abs(x) < 0.5) & (np.abs(y) < 0.5)].min(initial=0)
    depth = 0.5 * back if back < -1.5 else -1.3  # a mask has no back
    skull, neck = np.array([0, -0.7 * head.length, depth]), np.array([0, -2.3 * head.length, 1.15 * depth])
    if y.min() > neck[1]:  # so that the bones of a head with no neck stay in it
        neck[1] = min(y.min(), skull[1] - 0.3)
    base, crown = neck - (0, 0.4, 0), skull + np.array([0, max(0.8 * y[np.abs(x) < 0.5].max(), 0.5) - skull[1], 0])
    eyes = [(socket.pivot, socket.pivot + np.array([0, 0, 0.35])) for socket in head.sockets.values()]
    return np.array([(base, neck), (neck, skull), (skull, crown), *eyes])


def weights(shaper: Shaper) -> Floats:
    """(bones, vertices) of the welded mesh."""
    head, pieces = shaper.head, shaper.head.pieces
    x, y, z = head.on_template.T
    # Both borders slope down to the front, one under the jaw and the skull, the other along the collar.
    on_head = ramp(y + 0.5 * z, -2.6, -1.9) * np.maximum(ramp(np.abs(x), 1.8, 1.2), ramp(y, -1.4, -0.8))
    above_chest = np.maximum(on_head, ramp(y + 0.3 * z, -3.0, -2.2) * ramp(np.abs(x), 1.9, 1.0))
    if y[head.skin_vertices].min() > CHIN - MIN_NECK:
        on_head[head.skin_vertices] = above_chest[head.skin_vertices] = 1
    else:  # a raised hand is as high as the head, but not joined to it above the chest
        high = head.skin_vertices[above_chest[head.skin_vertices] > 0]
        islands = head.mesh.part(high).islands
        apart = high[islands != islands[np.linalg.norm(head.mesh.points[high], axis=1).argmin()]]
        on_head[apart] = above_chest[apart] = 0

    # Hair and hats turn with the head however far they hang, and clothes do not however high the collar.
    skull = head.mesh.points[head.skin_vertices[on_head[head.skin_vertices] > 0.5]]
    low, high = skull.min(axis=0) - 1, skull.max(axis=0) + 1
    by_head = ((head.mesh.points > low) & (head.mesh.points < high)).all(axis=1)
    is_near = pieces.mean(by_head) > 0
    is_worn = is_near & ((pieces.mean(on_head) > 0.6) | (pieces.mean(by_head & (y > 0)) > 0.1))
    is_worn |= shaper.mouth_parts.pieces
    on_head = np.where(head.is_skin[pieces.of], on_head, is_worn[pieces.of])
    above_chest = np.maximum(above_chest * is_near[pieces.of], on_head)
    for shares in (on_head, above_chest):
        shares[shaper.facial_hair.vertices] = shaper.facial_hair.weights @ shares[head.skin_vertices]
    eyes = np.array([head.sockets[side].turning_pieces[pieces.of] for side in SIDES], float)
    return np.vstack([np.array([1 - above_chest, above_chest - on_head, on_head]) * (1 - eyes.max(axis=0)), eyes])
