"""The largest pictures that are read. docs/formats.md lists these with the other limits."""

MAX_PHOTO_PIXELS = 300_000_000
MAX_FRAME_PIXELS = 100_000_000
MAX_FRAME_SIDE = 32_000  # OpenCV cannot warp a longer one

# OpenCV reads this as it loads, and then refuses a larger photo by its header.
DECODER_LIMITS = {"OPENCV_IO_MAX_IMAGE_PIXELS": str(MAX_PHOTO_PIXELS)}
