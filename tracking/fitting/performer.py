"""What the Active Model knows of the person before the camera: their shape, their texture, and its gradient."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ..arrays import Floats, Image
from ..face.camera import Camera, pixels_per_centimetre, project
from ..face.gradient import GradientModel, outward, visibility
from ..face.warp import Warp, soft_patch
from ..face.wireframe import Wireframe, deform
from .fit import Fit
from .registration import Registration

GradientKind = Literal["predicted", "mean"]
GradientRule = Callable[[Floats], tuple[Floats, Floats]]  # from a texture's slope to the slope and matrix to go by
MAX_SAMPLES = 16
RESHAPE = 0.15  # centimetres of change in shape after which its derivatives are worked out again
SAME_VIEW = 0.08  # radians
SAME_EXPRESSION = 0.2  # of any unit


def gradient_rule(gradients: GradientModel, kind: GradientKind) -> GradientRule:
    """The classical Active Model's (eq. 10), or the dynamical one's (eq. 16 and 18)."""
    if kind == "mean":
        return lambda _: (gradients.mean_slope, gradients.mean_gradient)
    return lambda slope: (slope, gradients.predict(slope))


class Performer:
    def __init__(
        self, wireframe: Wireframe, warp: Warp, rule: GradientRule, seen: Registration, frame: Image, camera: Camera
    ) -> None:
        self._wireframe, self._warp, self._rule = wireframe, warp, rule
        self.reference = seen.fit  # how the face was posed when its texture was taken
        self.shape = seen.shape  # (vertices, 3) at rest
        self.landmark_offsets = np.zeros_like(seen.shape)  # from there to where the landmarks are on average
        points = project(self.vertices(seen.fit), seen.fit.pose, camera)
        self.texture = warp.texture(soft_patch(frame, points, pixels_per_centimetre(seen.fit.pose, camera)), points)
        self.samples = 1  # frames averaged into the texture
        self._measure_shape()
        facing = self.normals @ seen.fit.pose.view().astype(np.float32)
        self.known = warp.inner * visibility(facing)  # (pixels,) how well each was seen
        self._predict_gradient()

    def vertices(self, fit: Fit) -> Floats:
        return deform(self.shape, self._wireframe.animation_units, fit.units)

    def likeness(self, texture: Floats, visible: Floats) -> float:
        """The correlation of a texture with the performer's."""
        seen, own = texture * visible, self.texture * visible
        return float(seen @ own / (np.sqrt((seen @ seen) * (own @ own)) + 1e-9))

    def reshape(self, shape: Floats) -> None:
        self.shape = shape
        if np.abs(shape - self._measured_shape).max() > RESHAPE:
            self._measure_shape()

    def _measure_shape(self) -> None:
        shape = self._measured_shape = self.shape
        self.movements = self._wireframe.movements(shape)
        self.normals = self._warp.normals(shape)
        self.outward = outward(self._warp.at_pixels(self.movements), self.normals)

    def is_like(self, fit: Fit) -> bool:
        """Whether a fit has the reference's view and expression, so that its texture should be the same."""
        turn = np.linalg.norm(fit.pose.view() - self.reference.pose.view())
        return bool(turn < SAME_VIEW and np.abs(fit.units - self.reference.units).max() < SAME_EXPRESSION)

    def forget_texture(self) -> None:
        """Let the next frame that is absorbed replace the texture."""
        self.samples = 0

    def absorb(self, texture: Floats, offsets: Floats) -> None:
        """Average in another frame of the same face, against noise."""
        self.samples += 1
        self.landmark_offsets += (offsets - self.landmark_offsets) / self.samples
        self.texture = self.texture + (texture - self.texture) / self.samples
        if self.samples in (1, 4, MAX_SAMPLES):
            self._predict_gradient()

    def _predict_gradient(self) -> None:
        self.slope, self.gradient = self._rule(self._warp.slope(self.texture))
