"""What a performer is asked to do for a personal model, and the list of the photos that were taken."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...support.assets import ASSETS
from ...support.documents import read_document
from ...support.errors import PuppetError
from ...support.files import replacing
from ...takes.units import both_sides
from ..sources import FIELD_OF_VIEW_RANGE

FILE_NAME = "face-puppet-capture.json"
VERSION_KEY, VERSION = "face_puppet_capture", 2  # format 1 had fewer prompts, and opens as it is


@dataclass(frozen=True)
class Prompt:
    name: str  # as a sentence has it
    text: str
    shapes: tuple[str, ...] = ()  # the channels that it asks for, all of one region
    companions: tuple[str, ...] = ()  # the keys of the prompts whose shapes come with it on a real face
    turn: tuple[str, int] | None = None  # the angle's channel, and its sign


NEUTRAL = "neutral"
# Captures store these keys, so they must not change. Each has a picture that tools/render_prompts.py makes.
PROMPTS = {
    NEUTRAL: Prompt("a relaxed face", "Look at the camera, and relax your face"),
    "left": Prompt("a turn to the left", "Turn a little to your left", turn=("yaw", 1)),
    "right": Prompt("a turn to the right", "Turn a little to your right", turn=("yaw", -1)),
    "up": Prompt("a tip of the head up", "Tip your head up a little", turn=("pitch", -1)),
    "down": Prompt("a tip of the head down", "Tip your head down a little", turn=("pitch", 1)),
    "jaw": Prompt("a dropped jaw", "Face the camera, and drop your jaw", ("jawOpen",), ("funnel", "stretch", "snarl")),
    "smile": Prompt("a smile", "Smile, with your lips together", both_sides("mouthSmile"), ("snarl", "press")),
    "frown": Prompt(
        "a frown", "Pull the corners of your mouth down", both_sides("mouthFrown"), ("pout", "press", "stretch")
    ),
    "pucker": Prompt("a pucker", "Pucker, as for a kiss", ("mouthPucker",), ("funnel", "pout")),
    "funnel": Prompt("an 'oh'", "Push your lips out, open, as for 'oh'", ("mouthFunnel",), ("pucker", "jaw")),
    "stretch": Prompt(
        "an 'eek'",
        "Stretch your mouth wide and down, as for 'eek'",
        both_sides("mouthStretch"),
        ("jaw", "frown", "snarl"),
    ),
    "snarl": Prompt("a lifted upper lip", "Lift your upper lip off your teeth", both_sides("mouthUpperUp"), ("sneer",)),
    "sneer": Prompt("a wrinkled nose", "Wrinkle your nose", both_sides("noseSneer"), ("snarl", "pout")),
    "press": Prompt("pressed lips", "Press your lips tight together", both_sides("mouthPress"), ("roll", "pout")),
    "roll": Prompt(
        "rolled-in lips", "Roll your lips in", ("mouthRollUpper", "mouthRollLower"), ("press", "jaw", "pout")
    ),
    "pout": Prompt(
        "a pout", "Pout: push your chin and lower lip up", ("mouthShrugLower",), ("frown", "press", "pucker")
    ),
    "puff": Prompt("puffed cheeks", "Puff out your cheeks", ("cheekPuff",), ("pucker", "press", "pout")),
    "mouth-left": Prompt(
        "the lips to the left", "Pull your closed lips to your left", ("mouthLeft",), ("jaw-left", "pucker")
    ),
    "mouth-right": Prompt(
        "the lips to the right", "Pull your closed lips to your right", ("mouthRight",), ("jaw-right", "pucker")
    ),
    "jaw-left": Prompt("the jaw to the left", "Slide your jaw to your left", ("jawLeft",), ("mouth-left", "jaw")),
    "jaw-right": Prompt("the jaw to the right", "Slide your jaw to your right", ("jawRight",), ("mouth-right", "jaw")),
    "brows-up": Prompt("raised brows", "Raise your eyebrows", ("browInnerUp", *both_sides("browOuterUp"))),
    "brows-down": Prompt("lowered brows", "Lower your eyebrows, as if cross", both_sides("browDown")),
}
EXPRESSIONS = tuple(key for key, prompt in PROMPTS.items() if prompt.shapes)


def listed(phrases: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


def example_path(key: str) -> Path:
    """The sample head doing it, as a camera sees it."""
    return ASSETS / "prompts" / f"{key}.jpg"


@dataclass(frozen=True)
class Capture:
    field_of_view: float
    prompts: dict[str, str]  # each photo's file name, and the key of its prompt


def write_capture(capture: Capture, folder: Path) -> None:
    with replacing(folder / FILE_NAME) as scratch:
        scratch.write_text(json.dumps({VERSION_KEY: VERSION} | vars(capture), indent=1), "utf-8")


def read_capture(folder: Path) -> Capture:
    document = read_document(path := folder / FILE_NAME, json.loads, VERSION_KEY, VERSION)
    try:
        capture = Capture(float(document["field_of_view"]), dict(document["prompts"]))
        sound = FIELD_OF_VIEW_RANGE[0] <= capture.field_of_view <= FIELD_OF_VIEW_RANGE[1]
        if sound and set(capture.prompts.values()) <= PROMPTS.keys():
            return capture
    except (KeyError, TypeError, ValueError):
        pass
    raise PuppetError(f"{path}: is damaged: its field of view or a prompt is missing or unknown")
