"""The 52 shapes of one head: the template's for its skin, and made to measure where that will not do."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..support.arrays import Floats
from ..support.geometry import ramp
from ..takes.channels import FULL_GAZE, SHAPES
from .clearance import forward_push
from .followers import Lashes, find_facial_hair, find_lashes
from .head import Head
from .jaw import Jaw
from .lids import blink, retreat
from .markers import SIDES
from .teeth import find_mouth_parts
from .template import Template, influence

LOOKS = {"Up": (-1, 0), "Down": (1, 0), "Out": (0, 1), "In": (0, -1)}  # turns of the left eye about X and Y
LASH_SWING = 1.6  # how far a lash's tip falls, for its length, as the lid's edge falls by the eye's width


class Shaper:
    """A shape is made on demand, since all of a dense head's would fill the memory."""

    def __init__(self, head: Head, template: Template) -> None:
        self.head, self._names = head, template.names
        if head.mouth.opening.sealed:
            template = template.with_lips_together()
        free = ~head.is_skin & (head.pieces.counts > 2)
        for socket in head.sockets.values():
            free &= ~socket.ball_pieces
        self.mouth_parts = find_mouth_parts(head, free)
        free &= ~self.mouth_parts.pieces
        self.lashes: dict[str, Lashes] = {}
        for side, socket in head.sockets.items():
            self.lashes[side] = find_lashes(head, socket, free)
            free &= ~self.lashes[side].pieces
        self.facial_hair = find_facial_hair(head, free)

        self._jaw, places = Jaw(head, self.mouth_parts, template), head.skin_on_template
        self._face = np.flatnonzero(influence(places) > 0)
        self._offsets = template.sample(places[self._face])
        upper_face = ramp(places[self._face, 1], -0.8, -0.2)[:, None]
        self._offsets *= upper_face * head.eye_scale + (1 - upper_face) * head.mouth_scale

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
            return self._jaw.tongue_out(self.shape("jawOpen"))
        head = self.head
        offsets, skin = np.zeros(head.mesh.points.shape, np.float32), self._skin(name)
        offsets[head.skin_vertices] = skin
        if name.startswith("jaw"):
            offsets[self.mouth_parts.vertices] = self._jaw.teeth(name)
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
        offsets[self._face] = self._offsets[self._names.index(name)]
        for socket in head.sockets.values():
            if socket.ball.hit.any() and (own := offsets[socket.vertices] @ socket.turn.T).any():
                push = forward_push(socket.skin.points, own, socket.ball, 0.04 * socket.opening.width)
                offsets[socket.vertices] += np.outer(push, socket.turn[2])
        if name.startswith("jaw"):
            self._jaw.hinge(name, offsets)
        if name.startswith(("jaw", "mouth", "cheek", "nose")):
            self._jaw.line_mouth(name, offsets)
        if name == "mouthClose":  # which must undo just what this jaw does
            offsets *= np.clip(-self._parting(self._skin("jawOpen")) / min(self._parting(offsets), -1e-6), 0.5, 2)
        return offsets

    def _parting(self, offsets: Floats) -> float:
        """Of the lips, in their middle."""
        opening = self.head.mouth.opening
        parting = opening.upper.values(offsets[:, 1]) - opening.lower.values(offsets[:, 1])
        return float(np.median(np.array_split(parting, 5)[2]))
