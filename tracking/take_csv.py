"""A take as a CSV file, in the columns that docs/formats.md describes."""

import csv
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .arkit import COLUMNS, shapes_of
from .channels import INDEX, NAMES, SIDED, USUAL
from .documents import read_text
from .errors import PuppetError, printable
from .files import replacing
from .formats import live_link
from .formats.table import MAX_LINES, Table, filled, number
from .take import Take

MAX_BYTES = 1_000_000_000  # room for the longest take from Live Link Face
NAMED_IN_A_WARNING = 20


def write_take(take: Take, path: Path) -> None:
    rows = zip(take.times.tolist(), take.tracked.tolist(), take.values, strict=True)
    names = COLUMNS[: take.values.shape[1]]
    cells, empty = ",%.5f" * len(names), "," * len(names)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(("frame", "time", "tracked", *names)) + "\n")
        for frame, (time, tracked, values) in enumerate(rows):
            file.write(f"{frame},{time:.6f},{tracked:d}{cells % tuple(values.tolist()) if tracked else empty}\n")


def read_take(path: Path, warn: Callable[[str], None] = lambda _: None) -> Take:
    """Read a take's CSV, or one from Live Link Face. Columns are found by name, and a missing one is neutral."""
    lines = read_text(path, "a take", MAX_BYTES).split("\n", MAX_LINES)
    try:
        take, missing = _parse(lines)
    except (ValueError, csv.Error) as error:
        raise PuppetError(f"{path}: {error}") from error
    if missing and take.tracked.any():
        named = ", ".join(missing) if len(missing) <= NAMED_IN_A_WARNING else f"{len(missing)} shapes"
        warn(printable(f"{path}: has no values for {named}; left neutral"))
    return take


def _parse(lines: list[str]) -> tuple[Take, list[str]]:
    if table := Table.find(lines, "time", NAMES):
        return _assemble(table)
    if table := Table.find(lines, live_link.CLOCK, live_link.SHAPE_COLUMNS):
        return live_link.read_live_link(table)
    raise ValueError(
        "is not a take: expected UTF-8 CSV whose header has 'time' and channels such as 'jaw_drop', "
        "or 'Timecode' and shapes such as 'JawOpen'"
    )


def _seconds(cell: str, _last: float) -> float:
    if not math.isfinite(time := number(cell)):
        raise ValueError(f"time is {cell[:40]!r}, which is not a number" if cell else "has no time")
    return time


def _assemble(table: Table) -> tuple[Take, list[str]]:
    """The take, and the channels for which the file has nothing."""
    times, columns = table.read("time", _seconds, ("tracked", *COLUMNS))
    tracked = columns.pop("tracked", np.ones(len(times))) != 0
    tracked &= ~np.isnan(list(columns.values())).all(axis=0)
    given = filled(times, columns, tracked)
    missing = [name for name in USUAL if not {name, f"{name}_left"} & given.keys()]
    for name in SIDED:
        # The symmetric column rules, so that editing it alone has the effect one expects.
        left, right = given.get(f"{name}_left"), given.get(f"{name}_right")
        if left is None or right is None:
            left = right = np.zeros(len(times))
        middle = given.setdefault(name, (left + right) / 2)
        given[f"{name}_left"], given[f"{name}_right"] = middle + (left - right) / 2, middle - (left - right) / 2
    values = np.column_stack([given.get(name, np.zeros(len(times))) for name in NAMES])
    if given.keys() - INDEX.keys():
        implied = zip(COLUMNS[len(NAMES) :], shapes_of(values).T, strict=True)
        values = np.column_stack([values, *(given.get(name, shape) for name, shape in implied)])
    values[~tracked] = np.nan
    return Take(times, values), missing
