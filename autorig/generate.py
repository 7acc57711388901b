"""The whole job, from a figure to its face rig."""

from collections.abc import Callable

import numpy as np

from ..support.arrays import Floats
from ..support.errors import PuppetError
from ..takes.channels import SHAPES
from .finding import find_markers
from .head import Head
from .model import FaceRig, Figure, Shape
from .shapes import Shaper
from .skeleton import joints, weights
from .template import load_template

MIN_SHAPES = 20
FINDING, MEASURING = 0.4, 0.6  # the progress when each is done


def generate(figure: Figure, progress: Callable[[str, float], None] = lambda *_: None) -> FaceRig:
    markers = figure.markers
    if markers is None:
        progress("Finding the face", 0)
        markers = find_markers(figure, lambda fraction: progress("Finding the face", FINDING * fraction))
    progress("Finding lids and lips", FINDING)
    head = Head(figure, markers)
    shaper = Shaper(head, load_template())
    reasons, shapes = shaper.unshowable(), {}
    for number, name in enumerate(SHAPES):
        progress("Making the shapes", MEASURING + (1 - MEASURING) * number / len(SHAPES))
        if name not in reasons:
            if len((shape := _on_figure(head, shaper.shape(name))).vertices):
                shapes[name] = shape
            else:
                reasons[name] = "The mesh has too few vertices there"
    if len(shapes) < MIN_SHAPES:
        raise PuppetError("There are too few vertices under the markers to make a face of")
    return FaceRig(
        markers=markers,
        names=tuple(shapes),
        shapes=tuple(shapes.values()),
        lacking=tuple(reasons),
        reasons=tuple(reasons.values()),
        joints=head.space.leave(joints(head)),
        weights=weights(shaper)[:, head.numbers].astype(np.float32),
        forward=head.space.axes[2],
    )


def _on_figure(head: Head, offsets: Floats) -> Shape:
    moving = np.flatnonzero(offsets.any(axis=1)[head.numbers]).astype(np.int32)
    return Shape(moving, head.space.offsets(offsets[head.numbers[moving]]).astype(np.float32))
