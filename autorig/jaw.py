"""A head's jawbone, and all in its mouth that lies on bone or must stay clear of the teeth."""

import numpy as np

from ..support.arrays import Floats
from ..support.geometry import ramp
from .clearance import forward_push
from .head import Head
from .markers import AVERAGE, row
from .raster import Grid, rasterise
from .teeth import MouthParts
from .template import Template

BITE = 0.12  # how far the front teeth are behind the lips' line
TEMPLATE_BITE = AVERAGE[row("lip_line")] - (0, 0, BITE)
JAW_LENGTH = 1.15  # from the hinge to the front teeth
TONGUE_OUT, TONGUE_JAW = 0.25, 0.3  # past the lips; and how far the jaw opens to let it


class Jaw:
    def __init__(self, head: Head, parts: MouthParts, template: Template) -> None:
        self._head, self._parts, self._template = head, parts, template
        opening, scale = head.mouth.opening, head.mouth_scale[2]
        self._bite = (opening.upper.middle + opening.lower.middle) / 2 - (0, 0, BITE * scale)
        # A muzzle's hinge is further back, so it turns less.
        self._turn = JAW_LENGTH / (JAW_LENGTH + max((self._bite[2] - opening.ends[:, 2].mean()) / scale - 0.2, 0))
        grid = Grid.around(self._bite, 2 * opening.width, 1.5 * opening.width, 128)
        self._teeth = rasterise(head.mesh.points, head.pieces.triangles(parts.pieces), grid)

    def _on_bone(self, name: str, points: Floats, amount: float = 1.0) -> Floats:
        return self._template.jaw(name, points - self._bite, amount * self._head.mouth_scale, amount * self._turn)

    def teeth(self, name: str, amount: float = 1.0) -> Floats:
        """The offsets of the mouth's loose parts."""
        return self._parts.lowness[:, None] * self._on_bone(name, self._head.mesh.points[self._parts.vertices], amount)

    def hinge(self, name: str, offsets: Floats) -> None:
        """Skin that lies on the template's jawbone is made to lie on this one, whatever its proportions."""
        head, moving = self._head, np.flatnonzero(offsets.any(axis=1))
        theirs = self._template.jaw(name, head.skin_on_template[moving, :3] - TEMPLATE_BITE) * head.mouth_scale
        share = (offsets[moving] * theirs).sum(axis=1) / ((theirs**2).sum(axis=1) + 0.01)
        offsets[moving] += share.clip(0, 1)[:, None] * (self._on_bone(name, head.skin.points[moving]) - theirs)

    def line_mouth(self, name: str, offsets: Floats) -> None:
        """Deep in the mouth the skin lies on bone, and may itself be the teeth."""
        mouth, points, scale = self._head.mouth, self._head.skin.points, self._head.mouth_scale[2]
        lining = np.flatnonzero(mouth.inwardness)
        on_bone = mouth.lowness[lining, None] * self._on_bone(name, points[lining])
        offsets[lining] += ramp(mouth.inwardness[lining, None] / scale, 0.12, 0.36) * (on_bone - offsets[lining])
        if self._teeth.hit.any() and not name.startswith("jaw") and name != "mouthClose":
            near = np.flatnonzero(offsets.any(axis=1) & self._teeth.grid.holds(points))
            push = forward_push(points[near], offsets[near], self._teeth, 0.04 * scale)
            offsets[near, 2] += push * ramp(mouth.inwardness[near] / scale, 0.15, 0.05)

    def tongue_out(self, jaw_open: Floats) -> Floats:
        """The offsets of the whole head, from those of its jawOpen."""
        head, tongue = self._head, np.flatnonzero(self._parts.tongue)
        offsets, share, depths = TONGUE_JAW * jaw_open, self._parts.tongue[tongue], head.mesh.points[tongue, 2]
        offsets[self._parts.vertices] = self.teeth("jawOpen", TONGUE_JAW)  # a share of their offsets would shrink them
        tip = tongue[np.where(share > 0.9, depths, -np.inf).argmax()]
        goal = self._bite + self._on_bone("jawOpen", self._bite, TONGUE_JAW / 2)
        goal[2] += (BITE + TONGUE_OUT) * head.mouth_scale[2]
        _, rise, reach = goal - head.mesh.points[tip] - offsets[tip]
        along = 1 + (depths - head.mesh.points[tip, 2]) / (np.ptp(depths) + 1e-9)
        offsets[tongue, 1] += share * rise * ramp(along, 0.2, 0.9)
        offsets[tongue, 2] += share * reach * (0.3 + 0.7 * along.clip(0, 1))
        return offsets
