"""Repeat the two papers' experiments. Prints the tables as Markdown, and draws the plots. Needs matplotlib.

python benchmarks/reproduce.py [zhou] [poses] [hou] [--shared FOLDER] [--out FOLDER]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from face_puppet.benchmarks.papers import hou, zhou

ROOT = Path(__file__).resolve().parent.parent
EXPERIMENTS: dict[str, Callable[[Path, Path], None]] = {
    "zhou": zhou.reproduce_table,
    "poses": lambda shared, _: zhou.reproduce_poses(shared / "data"),
    "hou": lambda shared, out: hou.reproduce(shared / "data", out),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help="default: all")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/images", help="where the plots go")
    arguments = parser.parse_args()
    if unknown := set(arguments.experiments) - EXPERIMENTS.keys():
        parser.error(f"no such experiment: {', '.join(unknown)}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.experiments or EXPERIMENTS:
        EXPERIMENTS[name](arguments.shared, arguments.out)
