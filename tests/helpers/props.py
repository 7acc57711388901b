"""Small takes, waiting, and a full disk."""

import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from face_puppet.takes.columns import COLUMNS, from_columns
from face_puppet.takes.take import Take

CHECKOUT = Path(__file__).resolve().parents[2]
LAYERS = ("ui", "operators", "cli", "session", "rig", "worker", "autorig", "tracking", "takes", "support")
WITHOUT_BLENDER = LAYERS[LAYERS.index("worker") :]


def sample(**columns):
    """The values of one, from channels and units."""
    return make_take([0], **columns).values[0]


def make_take(times, **curves):
    """Each curve is a constant or has a value for each time."""
    assert curves.keys() <= set(COLUMNS)
    curves = {name: np.broadcast_to(curve, len(times)).astype(float) for name, curve in curves.items()}
    return Take(np.array(times, float), from_columns(curves, len(times)))


def wait_for(condition, step=lambda: None, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
        step()


@contextmanager
def disk_full_after(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def face_of(**shapes):
    """The values of one sample. A shape without its side is on both."""
    sided = {
        name + side: amount for name, amount in shapes.items() for side in ("Left", "Right") if name not in COLUMNS
    }
    return sample(**{name: amount for name, amount in shapes.items() if name in COLUMNS}, **sided)


SHUT_LIPS = [
    face_of(),
    face_of(mouthSmile=0.8),
    face_of(mouthPucker=0.9),
    face_of(jawOpen=0.15, mouthClose=0.13),
    face_of(jawOpen=0.5, mouthClose=0.43),
    face_of(jawOpen=0.1, mouthShrugLower=0.3, mouthRollLower=0.3, mouthPress=0.4),
    face_of(jawOpen=0.1, mouthClose=0.1, mouthFunnel=0.3, mouthPucker=0.6, mouthShrugLower=0.5),
    face_of(mouthShrugLower=0.7),
]
SPOKEN = {
    "viseme_aa": face_of(jawOpen=0.33),
    "viseme_ih": face_of(jawOpen=0.05, mouthStretch=0.15, mouthLowerDown=0.3),
    "viseme_ou": face_of(jawOpen=0.08, mouthPucker=0.5),
    "viseme_ee": face_of(jawOpen=0.15, mouthSmile=0.2, mouthLowerDown=0.5),
    "viseme_oh": face_of(jawOpen=0.18, mouthFunnel=0.2, mouthPucker=0.4),
    "viseme_PP": SHUT_LIPS[5],
    "viseme_FF": face_of(jawOpen=0.1, mouthRollLower=0.5, mouthUpperUp=0.2),
}
