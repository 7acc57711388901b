"""Having a worker generate a face rig. scipy stays out of Blender, whose module it can keep from ever exiting."""

from ..autorig.model import FaceRig, Figure, NoFaceError
from ..support.errors import PuppetError
from ..support.npz import packed, unpacked
from .client import Worker


class RigRequest:
    def __init__(self, figure: Figure) -> None:
        self.stage, self.fraction = "Starting", 0.0
        self.rig: FaceRig | None = None
        self.worker = Worker("rig_face", packed(figure))

    def drain(self) -> None:
        """Raises what stopped the worker."""
        for message in self.worker.receive():
            if message.kind == "progress":
                self.stage, self.fraction = message.fields["stage"], message.fields["fraction"]
            elif message.kind == "rig":
                self.rig = unpacked(FaceRig, message.payload)
                self.stage, self.fraction = "Waiting for Object Mode", 1
            elif message.kind == "faceless":
                raise NoFaceError
            elif message.fields["failed"]:
                raise PuppetError(message.fields["message"])

    def close(self) -> None:
        self.worker.close()
