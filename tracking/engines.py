"""The parts in which the two engines differ."""

from dataclasses import dataclass
from typing import Literal

from .classic.eyes import EyeRegression
from .classic.follower import ClassicFollower
from .classic.landmarks import DirectLandmarker
from .classic.viola_jones import ViolaJones
from .eyes.reader import EyeReader
from .face.warp import Warp
from .finding.landmarks import Landmarker
from .finding.search import Detector
from .fitting.follower import Follower
from .model import Model, load_model
from .networks.detector import FaceDetector
from .networks.eyes import EyeNetwork
from .networks.follower import HybridFollower
from .networks.landmarks import LandmarkNetwork

EngineName = Literal["hybrid", "classic"]


@dataclass(frozen=True)
class Engine:
    detector: Detector
    landmarker: Landmarker
    follower: type[Follower]
    eyes: EyeReader


def make_engine(name: EngineName, model: Model, warp: Warp) -> Engine:
    if name == "hybrid":
        return Engine(FaceDetector(), LandmarkNetwork(), HybridFollower, EyeReader(EyeNetwork()))
    faces = model.faces or load_model().faces  # a model of format 1 has none, but has the bundled wireframe
    assert faces
    landmarker = DirectLandmarker(faces.aligner, faces.eigenfaces, model.wireframe, warp)
    return Engine(ViolaJones(), landmarker, ClassicFollower, EyeReader(EyeRegression()))
