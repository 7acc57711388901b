"""The `face-puppet` command. Each sub-command is a module with a `run`, imported after the libraries are set up."""

import argparse
import os
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ..support.environment import DECODER_LIMITS, LIBRARY_ENVIRONMENT
from ..support.errors import PuppetError, printable
from .terminal import tell, tolerate_any_name

RATE_RANGE = (1.0, 240.0)
SHOT_FORMATS = ("blend", "glb", "fbx")
DEBIAN_LIBRARIES = "libx11-6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def _between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return float(text)

    return number


def _ending_in(*suffixes: str) -> Callable[[str], Path]:
    """A slip of the hand then cannot overwrite the clip or a photo."""

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text} does not end in {' or '.join(suffixes)}")
        return Path(text)

    return path


def _shot_or_folder(text: str) -> Path:
    """A name with any other suffix is a slip, unless it is plainly a folder's."""
    path = Path(text)
    if path.suffix.lower()[1:] in {"", *SHOT_FORMATS} or text.endswith(("/", os.sep)) or path.is_dir():
        return path
    raise argparse.ArgumentTypeError(f"{text} does not end in .blend, .glb or .fbx, and is not a folder")


def _face_number(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a face's number; the leftmost is 1")
    return int(text)


def _tracker_options() -> _Parser:
    """Without defaults, since those of `bake` are its character's."""
    from ..tracking.sources import FIELD_OF_VIEW_RANGE

    tracker = _Parser(add_help=False)
    option = tracker.add_argument_group("tracker").add_argument
    option("--model", type=Path, metavar="FILE", help="a model made by train")
    option("--engine", choices=["hybrid", "classic"], help="classic runs no neural network")
    option("--gradient", choices=["predicted", "mean"], default="predicted", help="the Active Model's gradient matrix")
    angle = "the camera's horizontal field of view (default: 60)"
    option("--fov", type=_between(*FIELD_OF_VIEW_RANGE), metavar="DEGREES", help=angle)
    option("--profile", metavar="NAME|FILE.npz", help="a performer's, saved in Blender")
    option("--face", type=_face_number, default=0, metavar="N", help="from 1 at the picture's left (default: largest)")
    return tracker


def _parser() -> argparse.ArgumentParser:
    from ..tracking.sources import FALLBACK_RATE

    parser = _Parser(prog="face-puppet", description="Turn videos of a face into animation for Blender.")
    command = parser.add_subparsers(dest="command", required=True).add_parser

    option = command("demo", help="bake the sample clip onto the sample head, and render a preview").add_argument
    option("--out", type=Path, default=Path("demo"), metavar="FOLDER", help="where to write (default: demo)")

    track = command("track", parents=[_tracker_options()], help="write each clip's take, as tracked live, to CSV")
    option = track.add_argument
    option("clips", type=Path, nargs="+", metavar="CLIP", help="a video, or an image sequence's folder or picture")
    option("--out", type=Path, required=True, metavar="FOLDER")
    option(
        "--fps",
        type=_between(*RATE_RANGE),
        default=FALLBACK_RATE,
        metavar="N",
        help="an image sequence's (default: 30)",
    )

    option = command("bake", parents=[_tracker_options()], help="key clips or takes onto a character").add_argument
    option("sources", type=Path, nargs="+", metavar="CLIP|TAKE.csv")
    places = "a file gets them end to end, and a folder gets a file for each"
    option("--out", type=_shot_or_folder, required=True, metavar="FILE.blend|.glb|.fbx|FOLDER", help=places)
    option("--format", choices=SHOT_FORMATS, default="blend", help="of the files in a folder (default: blend)")
    kinds = "a .blend with its settings, .glb, .vrm or .fbx (default: the sample head)"
    option("--character", "--avatar", type=Path, metavar="FILE", help=kinds)
    option("--fps", type=_between(*RATE_RANGE), metavar="N", help="default: that of a .blend, or else the first clip's")
    option("--mirror", action=argparse.BooleanOptionalAction, help="swap left and right")

    option = command("rig", help="give a head the 52 ARKit shape keys, and bones if it has none").add_argument
    option("head", type=Path, metavar="HEAD", help="a .blend, .glb, .vrm, .fbx or .obj of a head or a whole character")
    option("--out", type=_ending_in(".blend", ".glb", ".fbx"), required=True, metavar="FILE.blend|.glb|.fbx")

    stream = command("stream", parents=[_tracker_options()], help="send a live face to other programs, or record it")
    option = stream.add_argument
    option("source", metavar="SOURCE", help="a camera's number, a stream, a clip, a take, or an ADDRESS to listen on")
    option("--to", action="append", default=[], metavar="ADDRESS", help="vmc://HOST:PORT or livelink://HOST:PORT")
    option("--record", type=_ending_in(".csv"), metavar="TAKE.csv")
    option("--seconds", type=_between(0.001, 1e9), metavar="N", help="default: until the source ends, or Ctrl+C")
    option("--vowels", action="store_true", help="send VMC as VRM's vowels and blinks, not as the 52 shapes")
    option("--mirror", action="store_true", help="swap left and right in what is sent")

    option = command("export", help="write a take as MPEG-4 FAP, Live Link Face CSV or a take's CSV").add_argument
    option("take", type=Path, metavar="TAKE.csv", help="a take's CSV, or one from Live Link Face")
    option("--format", choices=["fap", "livelink", "csv"], required=True)
    option("--out", type=Path, required=True, metavar="FILE")
    option("--mirror", action="store_true", help="swap left and right")

    option = command("train", help="train a model on folders of face photos").add_argument
    option("folders", type=Path, nargs="+", metavar="FOLDER")
    option("--out", type=_ending_in(".npz"), required=True, metavar="MODEL.npz")
    option("--wireframe", type=Path, metavar="FILE.wfm", help="your own, in CANDIDE's format (default: the built-in)")
    option("--report", type=_ending_in(".html"), metavar="FILE.html", help="default: MODEL.report.html")
    return parser


def load_blender() -> None:
    """Import bpy, or name the system library that it lacks."""
    try:
        import_module("bpy")
    except ImportError as error:
        advice = f" (on Debian or Ubuntu: apt install {DEBIAN_LIBRARIES})" if ".so" in str(error) else ""
        raise PuppetError(f"Blender's library cannot be loaded: {error}{advice}") from error


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.update(LIBRARY_ENVIRONMENT | DECODER_LIMITS)
    tolerate_any_name()
    arguments = _parser().parse_args(argv)
    try:
        if arguments.command in {"demo", "bake", "rig"}:
            load_blender()
        return int(import_module(f".{arguments.command}", __package__).run(arguments))
    except PuppetError as error:
        tell(str(error))
        return 1
    except OSError as error:  # such as a name that is too long, or a folder that may not be entered
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except KeyboardInterrupt:
        return 130
