"""The CSV of the Live Link Face app: a timecode, the 52 ARKit shapes, and the angles of the head and each eye."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...support.arrays import Floats
from ...support.files import FileKind, replacing
from ..channels import INDEX
from ..columns import ARKIT_SHAPES
from .clocks import timecode_of
from .table import Table, first_lines

CLOCK, COUNT = "Timecode", "BlendShapeCount"
# In the app's own takes the column MouthRight moves with the left side's shapes, and so for these four.
MISLABELLED = {"jawLeft": "jawRight", "jawRight": "jawLeft", "mouthLeft": "mouthRight", "mouthRight": "mouthLeft"}
# Column: (channel, sign). The columns are in radians.
ANGLE_COLUMNS = {
    "HeadYaw": ("yaw", 1),
    "HeadPitch": ("pitch", -1),
    "HeadRoll": ("roll", 1),
    **{
        f"{side}Eye{axis}": (channel, sign)
        for side in ("Left", "Right")
        for axis, channel, sign in (("Yaw", "gaze_yaw", -1), ("Pitch", "gaze_pitch", 1), ("Roll", "", 0))
    },
}
LIVE_LINK = FileKind("a Live Link Face take", lambda path: Table.find(first_lines(path), [CLOCK], [COUNT]) is not None)


SLOT_SHAPES = tuple(MISLABELLED.get(label, label) for label in ARKIT_SHAPES)
_SHAPE_PLACES = [INDEX[shape] for shape in SLOT_SHAPES]
_ANGLE_PLACES = [INDEX.get(channel, 0) for channel, _ in ANGLE_COLUMNS.values()]
_TO_RADIANS = np.radians([sign for _, sign in ANGLE_COLUMNS.values()])


def to_slots(values: Floats) -> Floats:
    """(frames, 61) as the app's files and packets have them."""
    slots: Floats = np.hstack([values[:, _SHAPE_PLACES].clip(0, 1), values[:, _ANGLE_PLACES] * _TO_RADIANS])
    return slots + 0.0  # which turns -0 into 0


def write_live_link(times: Floats, values: Floats, path: Path) -> None:
    """One row for each of the tuned `values`."""
    table = to_slots(values)
    cells = ",%.10f" * table.shape[1]
    with replacing(path, LIVE_LINK) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(
            ",".join((CLOCK, COUNT, *(shape[0].upper() + shape[1:] for shape in ARKIT_SHAPES), *ANGLE_COLUMNS)) + "\n"
        )
        for time, row in zip((times - min(times[0], 0)).tolist(), table, strict=True):
            file.write(f"{timecode_of(time)},{len(row)}{cells % tuple(row.tolist())}\n")


def channels_from_angles(columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """In degrees. The two eyes are averaged, and a program that measures no such angle has left zeros."""
    found: dict[str, list[Floats]] = {}
    for name, (channel, sign) in ANGLE_COLUMNS.items():
        if channel and name in columns:
            found.setdefault(channel, []).append(np.degrees(columns[name]) * sign)
    return {channel: np.mean(angles, axis=0) for channel, angles in found.items() if np.any(angles)}
