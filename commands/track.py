"""`face-puppet track`: clips to takes, from past frames only."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ..tracking.clips import track_as_live
from ..tracking.errors import PuppetError
from ..tracking.files import check_writable
from ..tracking.model import load_model
from ..tracking.sources.video import Video
from ..tracking.take_csv import write_take
from ..tracking.tracker import TrackerSettings
from .terminal import say, show_progress, tell


def run(arguments: Namespace) -> int:
    model, settings = load_model(arguments.model), TrackerSettings(arguments.gradient, arguments.fov, arguments.engine)
    status = 0
    for clip, stem in zip(arguments.clips, _distinct_stems(arguments.clips), strict=True):
        out = arguments.out / f"{stem}.csv"
        try:
            video = Video(clip)
            check_writable(out)
            take = track_as_live(video, model, settings, partial(show_progress, clip.name))
            write_take(take, out)
        except PuppetError as error:
            tell(str(error))
            status = 1
            continue
        if video.warning:
            tell(video.warning)
        say(f"{clip} -> {out}: a face in {take.tracked.sum()} of {len(take.times)} frames")
    return status


def _distinct_stems(clips: list[Path]) -> Iterator[str]:
    """Each clip's stem, numbered if an earlier clip has it. Case is ignored, as Windows and macOS ignore it."""
    reserved = {clip.stem.casefold() for clip in clips}
    used: set[str] = set()
    for clip in clips:
        stem = clip.stem
        if stem.casefold() in used:
            stem = next(name for n in count(2) if (name := f"{clip.stem}-{n}").casefold() not in reserved | used)
        used.add(stem.casefold())
        yield stem
