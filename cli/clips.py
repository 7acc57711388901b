"""Tracking the clips that `bake` is given: one here, and several on all the cores."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ..support.errors import PuppetError
from ..takes.clip import TrackedClip
from ..tracking.clip_files import track_file
from ..worker.clip_pool import ClipPool
from .terminal import end_progress, show_progress, tell

POLL_SECONDS = 0.02


def tracked_clips(paths: list[Path], **order: Any) -> Iterator[tuple[Path, TrackedClip]]:
    """In their order. One that fails is told of and left out. `order` holds the arguments of `track_file`."""
    for path, tracked in zip(paths, _results(paths, order), strict=True):
        end_progress()
        if isinstance(tracked, PuppetError):
            tell(str(tracked))
        else:
            tell_about(path, tracked, order.get("face", 0))
            yield path, tracked


def tell_about(path: Path, tracked: TrackedClip, face: int) -> None:
    if tracked.warning:
        tell(tracked.warning)
    if tracked.clip and tracked.clip.crowd and not face:
        tell(f"{path}: {tracked.clip.crowd}; see --face")


def _results(paths: list[Path], order: dict[str, Any]) -> Iterator[TrackedClip | PuppetError]:
    if sum(path.suffix.lower() != ".csv" for path in paths) < 2:  # a worker would only add its start-up
        for path in paths:
            try:
                yield track_file(str(path), progress=partial(show_progress, path.name), **order)
            except PuppetError as error:
                yield error
        return
    pool = ClipPool([{"path": str(path), **order} for path in paths])
    try:
        while not pool.done:
            time.sleep(POLL_SECONDS)
            pool.drain()
            show_progress(f"{len(paths)} clips", pool.progress)
    finally:
        pool.close()
    yield from (pool.results[number] for number in range(len(paths)))


def distinct_stems(clips: list[Path]) -> Iterator[str]:
    """Each clip's stem, numbered if an earlier clip has it. Case is ignored, as Windows and macOS ignore it."""
    clips = [clip if clip.stem else clip.resolve() for clip in clips]  # a folder may be given as a dot
    reserved = {clip.stem.casefold() for clip in clips}
    used: set[str] = set()
    for clip in clips:
        stem = clip.stem
        if stem.casefold() in used:
            stem = next(name for n in count(2) if (name := f"{clip.stem}-{n}").casefold() not in reserved | used)
        used.add(stem.casefold())
        yield stem
