"""Where the bundled files are."""

from pathlib import Path

from .errors import PuppetError

ASSETS = Path(__file__).resolve().parent.parent / "assets"
THIRD_PARTY = ASSETS / "third_party"
DEFAULT_MODEL = ASSETS / "model.npz"
WIREFRAME = ASSETS / "wireframe.npz"
FORMER_WIREFRAME = ASSETS / "wireframe-0.2.npz"  # on which the corrections of 0.2.0 were made
EYE_NETWORK = ASSETS / "eyes.onnx"
EYE_REGRESSION = ASSETS / "eyes.npy"
MOUTH_NETWORK = ASSETS / "mouth.onnx"
CANDIDE_MAP = ASSETS / "candide3.toml"
FACE_MOVEMENTS = ASSETS / "face_movements.npz"
FACE_TEMPLATE = ASSETS / "face_template.npz"
SAMPLE_CLIP = ASSETS / "sample_clip.mp4"


def third_party(name: str) -> Path:
    """A file that the set-up step takes from someone else's wheel."""
    path = THIRD_PARTY / name
    if not path.exists():
        raise PuppetError(f"{path}: missing; reinstall Face Puppet, or in a checkout run tools/fetch_assets.py")
    return path
