"""`face-puppet track`: clips to takes, from past frames only."""

from argparse import Namespace
from functools import partial

from ..support.errors import PuppetError
from ..support.files import check_writable
from ..takes.formats.take_csv import TAKE_CSV, write_take
from ..tracking.clip_files import ClipTracking
from ..tracking.sources.footage import open_footage
from ..tracking.sources.numbered_files import distinct_clips
from ..tracking.tracker import chosen_tracker
from .clips import distinct_stems, tell_about
from .terminal import say, show_progress, tell
from .trackers import tracker_arguments


def run(arguments: Namespace) -> int:
    model, settings = chosen_tracker(**tracker_arguments(arguments))
    status, clips = 0, distinct_clips(arguments.clips)
    for clip, stem in zip(clips, distinct_stems(clips), strict=True):
        out = arguments.out / f"{stem}.csv"
        try:
            footage = open_footage(clip, arguments.fps)
            check_writable(out, TAKE_CSV)
            tracked = ClipTracking(
                footage, model, settings, partial(show_progress, clip.name), arguments.face
            ).as_live()
            write_take(take := tracked.take, out)
        except PuppetError as error:
            tell(str(error))
            status = 1
            continue
        tell_about(clip, tracked, arguments.face)
        say(f"{clip} -> {out}: a face in {take.tracked.sum()} of {len(take.times)} frames")
    return status
