"""Reviewing the training photos."""

import bpy

from .base import PuppetOperator
from .session.training import studio
from .session.training.jobs import Review
from .training import photo_folders, photos_obstacle, wireframe_path


def open_review() -> Review | None:
    """The review, once it has photos to show."""
    return studio.job if isinstance(studio.job, Review) and studio.job.count else None


class FACE_PUPPET_OT_review_photos(PuppetOperator):
    """Step through the photos with the wireframe on them, the worst fit first, to exclude or correct them"""

    bl_idname = "face_puppet.review_photos"
    bl_label = "Review Photos"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return photos_obstacle(context.scene)

    def run(self, context: bpy.types.Context) -> None:
        studio.start(Review(photo_folders(context.scene), wireframe_path(context.scene)))


class ReviewOperator(PuppetOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if open_review() else "No photos are being reviewed"

    @property
    def review(self) -> Review:
        review = open_review()
        assert review
        return review


class FACE_PUPPET_OT_step_review(ReviewOperator):
    """Go to another photo"""

    bl_idname = "face_puppet.step_review"
    bl_label = "Next Photo"

    by: bpy.props.IntProperty(default=1, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        self.review.step(self.by)


class FACE_PUPPET_OT_reset_photo(ReviewOperator):
    """Forget this photo's correction, and go back to the automatic fit"""

    bl_idname = "face_puppet.reset_photo"
    bl_label = "Reset"

    def run(self, context: bpy.types.Context) -> None:
        self.review.reset()


class FACE_PUPPET_OT_finish_review(ReviewOperator):
    """Close the review. Each change was saved as it was made, for the next training"""

    bl_idname = "face_puppet.finish_review"
    bl_label = "Done"

    def run(self, context: bpy.types.Context) -> None:
        self.review.finish()
