"""A raw take in a .blend. It is a custom property of a text data-block, which gives it a name, undo and Append.

docs/formats.md describes the fields. Every later release must read them.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeAlias

import bpy
import numpy as np

from ...support.arrays import Bools, Floats
from ...support.errors import PuppetError, printable
from ...takes.channels import CHANNELS, POSE, POSITION, REGIONS, TWINS
from ...takes.clip import Clip
from ...takes.columns import HEADINGS, from_stored, to_columns
from ...takes.take import MAX_SECONDS, Take
from ...takes.tuning.tuner import Tuning
from .actions import LAST_FRAME

KEY = "face_puppet_take"
VERSION = 2  # 1 had no tuning, in_use, trim, follows, clip or has_sound
NOTES = ("keyed", "markers", "sound_strip")  # the fields that only say what was made of it
ALL_REGIONS = frozenset[str](REGIONS)
NOTE = "This data-block holds a Face Puppet take. Use it from the Takes panel in the 3D viewport's sidebar.\n"

Record: TypeAlias = bpy.types.Text


@dataclass(frozen=True)
class Scope:
    """What of a take is keyed. All else shows the animation beneath it."""

    regions: frozenset[str] = ALL_REGIONS
    frames: tuple[int, int] | None = None  # the first and last


@dataclass(frozen=True)
class PlacedTake:
    """A take, with the choices that belong to it and not to the scene."""

    take: Take
    start: int  # the frame of its first sample
    mirror: bool = False
    centre: Floats | None = None
    scope: Scope = Scope()
    tuning: Tuning = field(default_factory=Tuning)  # whose own mirror and centre are not used
    in_use: bool = True
    trim: tuple[float, float] | None = None  # its in and out points, in seconds from its first sample
    follows: bool = False  # whether the character slides as the performer's head does
    clip: Clip | None = None
    has_sound: bool = False

    @property
    def whole_tuning(self) -> Tuning:
        return replace(self.tuning, mirror=self.mirror, centre=self.centre)

    @property
    def wanted_channels(self) -> Bools:
        """By the character's sides."""
        on = self.tuning.channels_on() & [channel.region in self.scope.regions for channel in CHANNELS]
        on[POSITION] &= self.follows
        wanted: Bools = on[TWINS] if self.mirror else on
        return wanted

    def moved_by(self, frames: int) -> "PlacedTake":
        limits = self.scope.frames and (self.scope.frames[0] + frames, self.scope.frames[1] + frames)
        return replace(self, start=self.start + frames, scope=replace(self.scope, frames=limits))


def is_take(text: bpy.types.Text | None) -> bool:
    return text is not None and hasattr(text.get(KEY), "keys")


def stored_takes() -> list[Record]:
    """From the oldest to the newest."""
    takes = [text for text in bpy.data.texts if is_take(text) and not text.library]
    return sorted(takes, key=order_of)


def order_of(record: Record) -> int:
    """A take that is damaged, or of a newer format, must still be listed, so that it can be refused by name."""
    order = record[KEY].get("order")
    return order if isinstance(order, int) else 0


def noted_frames(record: Record, name: str) -> list[int]:
    """The frames of its last keys or markers. The take does without them if they are missing or damaged."""
    frames = record[KEY].get(name)
    return list(frames.to_list()) if hasattr(frames, "to_list") else []


def store(placed: PlacedTake, name: str) -> Record:
    """Blender numbers the name if it is taken."""
    order = max(map(order_of, stored_takes()), default=0) + 1
    record = bpy.data.texts.new(printable(name))
    record.use_fake_user = True
    record.write(NOTE)
    record[KEY] = {"order": order}
    rewrite(record, placed)
    return record


def rewrite(record: Record, placed: PlacedTake) -> None:
    """All at once, since Blender cuts bytes at the first zero when it changes them in place."""
    take, scope = placed.take, placed.scope
    record[KEY] = record[KEY].to_dict() | (
        {
            "version": VERSION,
            "columns": " ".join(HEADINGS),
            "times": take.times.astype("<f8").tobytes(),
            "values": to_columns(take.values).astype("<f4").tobytes(),
            "seconds": take.seconds,
            "start": placed.start,
            "mirror": placed.mirror,
            "centre": [] if placed.centre is None else placed.centre[POSE].tolist(),
            "regions": " ".join(sorted(scope.regions)),
            "frames": list(scope.frames or ()),
            "tuning": json.dumps(replace(placed.tuning, mirror=False, centre=None).as_json()),
            "in_use": placed.in_use,
            "trim": list(placed.trim or ()),
            "follows": placed.follows,
            "clip": json.dumps(placed.clip and asdict(placed.clip)),
            "has_sound": placed.has_sound,
        }
    )


def clip_of(record: Record) -> Clip | None:
    """Without reading its samples. The take does without one that is damaged."""
    with suppress(LookupError, TypeError, ValueError):
        clip = Clip(**json.loads(record[KEY]["clip"]))
        numbers = (clip.sequence_rate, clip.first_number, clip.sound_delay or 0, clip.aspect, *clip.turn, clip.face)
        if (
            isinstance(clip.path, str)
            and np.isfinite(numbers).all()
            and len(clip.turn) == 4
            and clip.faces in range(99)
        ):
            return clip
    return None


def load(record: Record) -> PlacedTake:
    fields = record[KEY]
    try:
        if fields["version"] > VERSION:
            raise PuppetError(
                f"{record.name}: is a take of format version {fields['version']}, which needs a newer Face Puppet"
            )
        centre, frames = np.array(fields["centre"], float), tuple(fields["frames"])
        scope = Scope(frozenset(str.split(fields["regions"])), (int(frames[0]), int(frames[1])) if frames else None)
        centred = centre.reshape(POSE.stop) if len(centre) else None
        if not np.isfinite(centre).all() or abs(start := int(fields["start"])) > LAST_FRAME:
            raise ValueError("impossible choices")
        placed = PlacedTake(_take(fields), start, bool(fields["mirror"]), centred, scope)
        return placed if fields["version"] < 2 else _with_choices(placed, fields, clip_of(record))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise PuppetError(f"{record.name}: the stored take is damaged") from error


def _with_choices(placed: PlacedTake, fields: Any, clip: Clip | None) -> PlacedTake:
    tuning, trim = Tuning.from_stored(json.loads(fields["tuning"])), np.array(fields["trim"], float)
    if not np.isfinite(trim).all():
        raise ValueError("impossible choices")
    switches: dict[str, Any] = {name: bool(fields[name]) for name in ("in_use", "follows", "has_sound")}
    return replace(placed, tuning=tuning, trim=(trim[0], trim[1]) if len(trim) else None, clip=clip, **switches)


def _take(fields: Any) -> Take:
    """Columns are found by name, so that later releases may add or reorder channels."""
    times, names = np.frombuffer(fields["times"], "<f8"), fields["columns"].split()
    stored = np.frombuffer(fields["values"], "<f4").reshape(len(times), len(names))
    if not (np.diff(times) > 0).all() or not times[-1] - times[0] <= MAX_SECONDS or np.isinf(stored).any():
        raise ValueError("impossible samples")
    return Take(times, from_stored(names, stored))
