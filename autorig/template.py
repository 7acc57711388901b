"""How an average face moves in each shape, as smooth fields that any skin can be laid into."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

from ..support.arrays import Floats
from ..support.assets import FACE_TEMPLATE
from ..support.geometry import ramp
from ..support.npz import unpacked

SEALED_SMOOTHING = 2.0
STILL = 0.002  # less than this is the interpolation's ripple, and would make each key move the whole head


@dataclass(frozen=True)
class Template:
    names: tuple[str, ...]
    places: Floats  # (points, 4) as `Head.skin_on_template`
    offsets: Floats  # (points, shapes, 3)
    jaw_shifts: Floats  # (shapes, 3) of the lower front teeth
    jaw_turns: Floats  # (shapes, 3) rotation vectors
    smoothing: float = 0.05

    def sample(self, places: Floats) -> Floats:
        """(shapes, places, 3)."""
        values = self.offsets.reshape(len(self.places), -1)
        field = RBFInterpolator(self.places, values, kernel="multiquadric", epsilon=20, smoothing=self.smoothing)
        offsets = field(places).astype(np.float32).reshape(len(places), -1, 3).swapaxes(0, 1)
        lengths = np.sqrt(np.einsum("spk,spk->sp", offsets, offsets))
        return np.asarray(offsets * (ramp(lengths, STILL, 3 * STILL) * influence(places))[..., None], np.float32)

    def jaw(self, name: str, points: Floats, scale: Floats | float = 1.0, turn: float = 1.0) -> Floats:
        """The offsets of points on the jawbone, which are given from the front teeth, with a share of its turn."""
        number = self.names.index(name)
        rotation = Rotation.from_rotvec(turn * self.jaw_turns[number]).as_matrix()
        return np.asarray(self.jaw_shifts[number] * scale + points @ (rotation - np.eye(3)).T)

    def with_lips_together(self) -> "Template":
        """For lips that cannot part, which would stretch into a web."""
        either_lip = (self.sample(self.places * (1, 1, 1, side)) for side in (1, -1))
        offsets = np.mean([*either_lip], axis=0).swapaxes(0, 1)
        offsets[:, self.names.index("jawOpen")] += 0.7 * offsets[:, self.names.index("mouthClose")]
        return replace(self, places=self.places * (1, 1, 1, 0), offsets=offsets, smoothing=SEALED_SMOOTHING)


def influence(places: Floats) -> Floats:
    """Nothing moves behind the ears, on the crown, or below the throat."""
    x, y, z = places[:, :3].T
    return ramp(np.abs(x), 1.4, 1.1) * ramp(y, 1.7, 1.2) * ramp(y, -2.7, -2.1) * ramp(z, -1.6, -1.1)


def load_template() -> Template:
    return unpacked(Template, FACE_TEMPLATE.read_bytes())
