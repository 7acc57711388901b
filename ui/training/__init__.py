"""The Training panel."""

from . import panels, review, settings

CLASSES = (*settings.CLASSES, *panels.CLASSES, *review.CLASSES)
