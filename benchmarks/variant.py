"""`face-puppet track` with one part changed, for compare.py.

python benchmarks/variant.py landmarks|hindsight track CLIP... --out FOLDER
"""

import os
import sys
from typing import Any
from unittest.mock import patch

from face_puppet.cli import main
from face_puppet.support.environment import LIBRARY_ENVIRONMENT
from face_puppet.tracking.clip_files import ClipTracking


def without_the_active_model(arguments: list[str]) -> int:
    """The texture has no weight, and the landmark network runs on every frame and is believed."""
    believed: dict[str, Any] = {
        "LANDMARK_ERROR": 0.2,
        "POSE_SHARED_ERROR": (0,) * 6,
        "BROW_SHARED_ERROR": 0,
    }
    with (
        patch.multiple("face_puppet.tracking.fitting.active_model", TEXTURE_WEIGHT=0, **believed),
        patch("face_puppet.tracking.mouth.reading.AMOUNT_ERRORS", (0.12, 0.12)),
        patch.multiple("face_puppet.tracking.hybrid.follower", REST=0),
    ):
        return main(arguments)


def with_hindsight(arguments: list[str]) -> int:
    """The take that baking would key."""

    with patch.object(ClipTracking, "as_live", ClipTracking.for_baking):
        return main(arguments)


if __name__ == "__main__":
    os.environ.update(LIBRARY_ENVIRONMENT)
    sys.exit({"landmarks": without_the_active_model, "hindsight": with_hindsight}[sys.argv[1]](sys.argv[2:]))
