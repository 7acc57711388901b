"""The time and peak memory of `face-puppet train`, on ever more of the training faces. Prints Markdown. Not Windows.

python benchmarks/training.py [FACES_FOLDER]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from face_puppet.tracking.training.photos import find_photos

COUNTS = (400, 1000, 2000)  # and then all


def measure(photos: list[Path]) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(photos):
            Path(folder, f"{number}{photo.suffix}").symlink_to(photo.resolve())
        command = [sys.executable, "-m", "face_puppet.cli", "train", folder, "--out", f"{folder}/model.npz"]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The training failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "faces", type=Path, nargs="?", default=Path(__file__).resolve().parents[2] / "shared/data/faces"
    )
    faces = find_photos([parser.parse_args().faces])
    random.Random(0).shuffle(faces)
    print("| Photos | Seconds | Peak MB |\n|---:|---:|---:|")
    for count in (*COUNTS, len(faces)):
        print(f"| {count} | " + " | ".join(f"{figure:.0f}" for figure in measure(faces[:count])) + " |", flush=True)
