"""The worker's job for Generate Face Rig. Its payload is a Figure.

It sends `progress` (stage, fraction), and then `rig` (payload: a FaceRig), or `faceless` if it finds no face.
"""

from collections.abc import Callable

from ..autorig.generate import generate
from ..autorig.model import Figure, NoFaceError
from ..support.npz import packed, unpacked
from .host import Host


def rig_face(host: Host) -> str:
    figure = unpacked(Figure, host.job.payload)
    try:
        rig = generate(figure, lambda stage, fraction: host.send("progress", stage=stage, fraction=fraction))
    except NoFaceError:
        host.send("faceless")
    else:
        host.send("rig", packed(rig))
    return ""


JOBS: dict[str, Callable[..., str]] = {"rig_face": rig_face}
