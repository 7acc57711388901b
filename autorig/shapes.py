"""The 52 shapes of one head: the template's for its skin, and made to measure where that will not do."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..support.arrays import Floats
from ..takes.channels import FULL_GAZE, SHAPES
from .clearance import forward_push
from .followers import Followers, find_facial_hair, find_lashes
from .head import Head
from .lids import blink, retreat
from .markers import AVERAGE, SIDES, row
from .mesh import ramp
from .raster import Grid, rasterise
from .teeth import find_mouth_parts
from .template import Template, influence

LOOKS = {"Up": (-1, 0), "Down": (1, 0), "Out": (0, 1), "In": (0, -1)}  # turns of the left eye about X and Y
LASH_SWING = 1.6  # how far a lash's tip falls, for its length, as the lid's edge falls by the eye's width
BITE = 0.12  # how far the front teeth are behind the lips' line
TEMPLATE_BITE = AVERAGE[row("lip_line")] - (0, 0, BITE)
JAW_LENGTH = 1.15  # from the hinge to the front teeth
TONGUE_OUT, TONGUE_JAW = 0.25, 0.3  # past the lips; and how far the jaw opens to let it


class Shaper:
    """A shape is made on demand, since all of a dense head's would fill the memory."""

    def __init__(self, head: Head, template: Template) -> None:
        self.head, self._template = head, template
        if head.mouth.opening.sealed:
            template = template.with_lips_together()
        free = ~head.is_skin & (head.pieces.counts > 2)
        for socket in head.sockets.values():
            free &= ~socket.ball_pieces
        self.mouth_parts = find_mouth_parts(head, free)
        free &= ~self.mouth_parts.pieces
        self.lashes: dict[str, Followers] = {}
        for side, socket in head.sockets.items():
            self.lashes[side] = find_lashes(head, socket, free)
            free &= ~self.lashes[side].pieces
        self.facial_hair = find_facial_hair(head, free)

        opening, places = head.mouth.opening, head.skin_on_template
        self._face = np.flatnonzero(influence(places) > 0)
        self._bite = (opening.upper.middle + opening.lower.middle) / 2 - (0, 0, BITE * head.mouth_scale[2])
        self._offsets = template.sample(places[self._face])
        upper_face = ramp(places[self._face, 1], -0.8, -0.2)[:, None]
        self._offsets *= upper_face * head.eye_scale + (1 - upper_face) * head.mouth_scale
        grid = Grid.around(self._bite, 2 * opening.width, 1.5 * opening.width, 128)
        self._teeth = rasterise(head.mesh.points, head.pieces.triangles(self.mouth_parts.pieces), grid)

    def unshowable(self) -> dict[str, str]:
        """Those that the mesh cannot show, each with the reason."""
        head, reasons = self.head, dict[str, str]()
        for side, socket in head.sockets.items():
            if socket.is_shut:
                names = (f"eye{stem}{side}" for stem in ("Blink", "Wide", *(f"Look{way}" for way in LOOKS)))
                reasons |= dict.fromkeys(names, "The lids are modelled shut")
            elif socket.opening.sealed and not socket.ball_pieces.any():
                reasons |= {f"eyeLook{way}{side}": "The eyes are one surface with their lids" for way in LOOKS}
        if head.mouth.opening.sealed:
            reasons |= dict.fromkeys(("mouthClose", "tongueOut"), "The lips are one surface and cannot part")
        elif not self.mouth_parts.tongue.any():
            reasons["tongueOut"] = "No tongue was found"
        return {name: reasons[name] for name in SHAPES if name in reasons}

    def shape(self, name: str) -> Floats:
        """(vertices, 3) the offsets of the welded mesh, in face space."""
        if name == "tongueOut":
            return self._tongue_out()
        head, parts = self.head, self.mouth_parts
        offsets, skin = np.zeros(head.mesh.points.shape, np.float32), self._skin(name)
        offsets[head.skin_vertices] = skin
        if name.startswith("jaw"):
            offsets[parts.vertices] = parts.lowness[:, None] * self._jaw(name, head.mesh.points[parts.vertices])
        offsets[self.facial_hair.vertices] = self.facial_hair.weights @ skin
        for side, socket in head.sockets.items():
            lashes = self.lashes[side]
            moves = lashes.weights @ skin
            moves[:, 1] *= 1 + LASH_SWING * lashes.reach[:, 2].clip(0) / socket.opening.width
            offsets[lashes.vertices] = moves
            if name == f"eyeBlink{side}":
                offsets[head.pieces.vertices(socket.ball_pieces)] = -retreat(socket) * socket.turn[2]
            elif way := LOOKS.get(name.removeprefix("eyeLook").removesuffix(side)):
                ball = head.pieces.vertices(socket.turning_pieces)
                turn = Rotation.from_rotvec(FULL_GAZE * np.array([way[0], way[1] * SIDES[side], 0]), degrees=True)
                offsets[ball] = (head.mesh.points[ball] - socket.pivot) @ (turn.as_matrix() - np.eye(3)).T
        return offsets

    def _skin(self, name: str) -> Floats:
        head = self.head
        offsets = np.zeros(head.skin.points.shape, np.float32)
        if socket := head.sockets.get(name.removeprefix("eyeBlink")):
            offsets[socket.vertices] = blink(socket) @ socket.turn
            return offsets
        offsets[self._face] = self._offsets[self._template.names.index(name)]
        for socket in head.sockets.values():
            if socket.ball.hit.any() and (own := offsets[socket.vertices] @ socket.turn.T).any():
                push = forward_push(socket.skin.points, own, socket.ball, 0.04 * socket.opening.width)
                offsets[socket.vertices] += np.outer(push, socket.turn[2])
        if name.startswith("jaw"):
            self._hinge(name, offsets)
        if name.startswith(("jaw", "mouth", "cheek", "nose")):
            self._line_mouth(name, offsets)
        if name == "mouthClose":  # which must undo just what this jaw does
            offsets *= np.clip(-self._parting(self._skin("jawOpen")) / min(self._parting(offsets), -1e-6), 0.5, 2)
        return offsets

    def _parting(self, offsets: Floats) -> float:
        """Of the lips, in their middle."""
        opening = self.head.mouth.opening
        upper, lower = (
            (each.weights * offsets[each.corners, 1]).sum(axis=1) for each in (opening.upper, opening.lower)
        )
        return float(np.median(np.array_split(upper - lower, 5)[2]))

    def _jaw(self, name: str, points: Floats, amount: float = 1.0) -> Floats:
        """The offsets of points that are fixed to the jawbone. A muzzle's hinge is further back, so it turns less."""
        scale, ends = self.head.mouth_scale, self.head.mouth.opening.ends
        lever = JAW_LENGTH + max((self._bite[2] - ends[:, 2].mean()) / scale[2] - 0.2, 0)
        return self._template.jaw(name, points - self._bite, amount * scale, amount * JAW_LENGTH / lever)

    def _hinge(self, name: str, offsets: Floats) -> None:
        """Skin that lies on the template's jawbone lies on this one, whatever its proportions."""
        head = self.head
        theirs = self._template.jaw(name, head.skin_on_template[self._face, :3] - TEMPLATE_BITE) * head.mouth_scale
        share = (offsets[self._face] * theirs).sum(axis=1) / ((theirs**2).sum(axis=1) + 0.01)
        offsets[self._face] += share.clip(0, 1)[:, None] * (self._jaw(name, head.skin.points[self._face]) - theirs)

    def _line_mouth(self, name: str, offsets: Floats) -> None:
        """Deep in the mouth the skin lies on bone, and may itself be the teeth."""
        mouth, points, scale = self.head.mouth, self.head.skin.points, self.head.mouth_scale[2]
        lining = np.flatnonzero(mouth.inwardness)
        on_bone = mouth.lowness[lining, None] * self._jaw(name, points[lining])
        offsets[lining] += ramp(mouth.inwardness[lining, None] / scale, 0.12, 0.36) * (on_bone - offsets[lining])
        if self._teeth.hit.any() and not name.startswith("jaw") and name != "mouthClose":
            near = np.flatnonzero(offsets.any(axis=1) & self._teeth.grid.holds(points))
            push = forward_push(points[near], offsets[near], self._teeth, 0.04 * scale)
            offsets[near, 2] += push * ramp(mouth.inwardness[near] / scale, 0.15, 0.05)

    def _tongue_out(self) -> Floats:
        head, tongue = self.head, np.flatnonzero(self.mouth_parts.tongue)
        offsets, share = TONGUE_JAW * self.shape("jawOpen"), self.mouth_parts.tongue[tongue]
        parts = self.mouth_parts  # turned, since a share of their offsets would shrink them
        offsets[parts.vertices] = parts.lowness[:, None] * self._jaw(
            "jawOpen", head.mesh.points[parts.vertices], TONGUE_JAW
        )
        depths = head.mesh.points[tongue, 2]
        tip = tongue[np.where(share > 0.9, depths, -np.inf).argmax()]
        goal = self._bite + self._jaw("jawOpen", self._bite, TONGUE_JAW / 2)
        goal[2] += (BITE + TONGUE_OUT) * head.mouth_scale[2]
        _, rise, reach = goal - head.mesh.points[tip] - offsets[tip]
        along = 1 + (depths - head.mesh.points[tip, 2]) / (np.ptp(depths) + 1e-9)
        offsets[tongue, 1] += share * rise * ramp(along, 0.2, 0.9)
        offsets[tongue, 2] += share * reach * (0.3 + 0.7 * along.clip(0, 1))
        return offsets
