"""Track clips from their biggest grimace on, darker and further away, with and without a profile from their start.

python benchmarks/profiles.py CLIP...

Each is compared, over three seconds, with the same changed clip tracked from its start. If a CSV of true values
lies beside it, all are compared with that instead. The figure is the root mean square error of six units.
"""

import os
import sys
import tempfile
from pathlib import Path

from face_puppet.support.environment import LIBRARY_ENVIRONMENT

os.environ.update(LIBRARY_ENVIRONMENT)

import cv2
import numpy as np

from face_puppet.support.arrays import Floats, Image
from face_puppet.support.npz import flatten
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.profiles import SavedProfile, write_profile
from face_puppet.takes.take import Take
from face_puppet.takes.tuning import Tuning
from face_puppet.tracking.clips import track_causally
from face_puppet.tracking.sources.video import Video
from face_puppet.tracking.tracker import Tracker, chosen_tracker

UNITS = ("upper_lip_raiser", "jaw_drop", "mouth_stretch", "lip_corner_depressor", "brow_lowerer", "outer_brow_raiser")
PROFILE_SECONDS, SCORED_SECONDS, DISTANCE = 1.0, 3.0, 0.75


def another_day(picture: Image) -> Image:
    """Lit from one side, and from further away."""
    height, width = picture.shape[:2]
    lit = np.linspace(0.45, 0.95, width, dtype=np.float32)[:, None] * picture
    shrink = cv2.getRotationMatrix2D((width / 2, height / 2), 0, DISTANCE)
    return np.asarray(cv2.warpAffine(lit, shrink, (width, height), borderMode=cv2.BORDER_REPLICATE), np.uint8)


def units_of(take: Take) -> Floats:
    return np.column_stack([take[name] for name in UNITS])


def measure(clip: Path, profile: Path) -> list[float]:
    frames, tracker = list(Video(clip).frames()), Tracker(*chosen_tracker())
    for time, picture in (frame for frame in frames if frame[0] < PROFILE_SECONDS):
        tracker.track(picture, time)
    assert tracker.performer
    write_profile(SavedProfile(Tuning(), face=flatten(tracker.performer.profile())), profile)

    frames = [(time, another_day(picture)) for time, picture in frames]
    from_rest = units_of(track_causally(frames, *chosen_tracker()))
    truth = units_of(read_take(csv)) if (csv := clip.with_suffix(".csv")).exists() else from_rest
    count = sum(time < SCORED_SECONDS for time, _ in frames)
    first = int(np.nanargmax(abs(truth[:-count]).sum(axis=1)))
    part = slice(first, first + count)
    starts = (units_of(track_causally(frames[part], *chosen_tracker(profile=each))) for each in (str(profile), ""))
    return [float(np.sqrt(np.nanmean((each - truth[part]) ** 2))) for each in (from_rest[part], *starts)]


if __name__ == "__main__":
    print(f"{'':28} from rest, from the grimace with a profile, and without")
    with tempfile.TemporaryDirectory() as folder:
        errors = {Path(clip).name: measure(Path(clip), Path(folder, "profile.npz")) for clip in sys.argv[1:]}
    for name, row in (errors | {"mean": np.mean(list(errors.values()), axis=0).tolist()}).items():
        print(f"{name:28}", *(f"{error:.3f}" for error in row))
