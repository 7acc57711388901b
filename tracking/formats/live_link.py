"""The CSV of the Live Link Face app: a timecode, the 52 ARKit shapes, and the angles of the head and each eye."""

import math
import re
from pathlib import Path

import numpy as np

from ..arkit import SHAPES, channels_of, shapes_of
from ..arrays import Floats
from ..channels import INDEX
from ..files import replacing
from ..take import Take
from .table import Table, filled

CLOCK, COUNT = "Timecode", "BlendShapeCount"
SHAPE_COLUMNS = tuple(shape[0].upper() + shape[1:] for shape in SHAPES)
# Column: (channel, sign). The columns are in radians.
ANGLES = {
    "HeadYaw": ("yaw", -1),
    "HeadPitch": ("pitch", -1),
    "HeadRoll": ("roll", 1),
    **{
        f"{side}Eye{axis}": (channel, sign)
        for side in ("Left", "Right")
        for axis, channel, sign in (("Yaw", "gaze_yaw", -1), ("Pitch", "gaze_pitch", 1), ("Roll", "", 0))
    },
}
TICKS = 60  # a timecode's frames in a second, whatever the rate of the rows
DAY = 86_400
TIMECODE = re.compile(r"(\d\d?):([0-5]\d):([0-5]\d)[:;]([0-5]\d(?:[.,]\d+)?)")


def write_live_link(times: Floats, values: Floats, path: Path) -> None:
    """One row for each of the tuned `values`."""
    angles = [np.radians(values[:, INDEX.get(channel, 0)]) * sign for channel, sign in ANGLES.values()]
    table = np.column_stack([shapes_of(values), *angles]) + 0.0  # which turns -0 into 0
    cells = ",%.10f" * table.shape[1]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join((CLOCK, COUNT, *SHAPE_COLUMNS, *ANGLES)) + "\n")
        for time, row in zip((times - min(times[0], 0)).tolist(), table, strict=True):
            file.write(f"{_timecode(time)},{len(row)}{cells % tuple(row.tolist())}\n")


def read_live_link(table: Table) -> tuple[Take, list[str]]:
    """The take, whose times are the timecodes in seconds, and the shapes for which the file has nothing."""
    times, columns = table.read(CLOCK, _seconds, (COUNT, *SHAPE_COLUMNS, *ANGLES))
    tracked = columns.pop(COUNT, np.ones(len(times))) != 0
    tracked &= ~np.isnan(list(columns.values())).all(axis=0)
    given = filled(times, columns, tracked)
    shapes = np.column_stack([given.get(name, np.zeros(len(times))) for name in SHAPE_COLUMNS])
    channels = channels_of(shapes)
    for channel in {channel for channel, _ in ANGLES.values() if channel}:
        if found := [given[name] * sign for name, (own, sign) in ANGLES.items() if own == channel and name in given]:
            channels[:, INDEX[channel]] = np.degrees(np.mean(found, axis=0))
    values = np.hstack([channels, shapes])
    values[~tracked] = np.nan
    return Take(times, values), [name for name in SHAPE_COLUMNS if name not in given]


def _timecode(time: float) -> str:
    seconds, thousandths = divmod(round(time * TICKS * 1000) % (DAY * TICKS * 1000), TICKS * 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{thousandths / 1000:06.3f}"


def _seconds(cell: str, last: float) -> float | None:
    if not (match := TIMECODE.fullmatch(cell)):
        raise ValueError(f"{CLOCK} is {cell[:40]!r}, not HH:MM:SS:FF.sss; a spreadsheet must keep it as text")
    hours, minutes, seconds, ticks = (float(part.replace(",", ".")) for part in match.groups())
    time = hours * 3600 + minutes * 60 + seconds + ticks / TICKS
    if math.isfinite(last):
        time += DAY * round((last - time) / DAY)  # past midnight
    return None if time == last else time  # a repeated frame adds nothing
