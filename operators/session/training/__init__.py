"""What the Training panel is running: a training, a review or a capture, each in a worker of its own."""

from .state import studio, tick

__all__ = ["studio", "tick"]
