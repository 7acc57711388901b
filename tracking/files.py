"""Writing files so that a failure leaves the old one whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import PuppetError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes `path`'s place if the block succeeds.

    A link is written through, and a file keeps its permissions.
    """
    with _refusing(path):
        target = _target(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".partial-{os.urandom(4).hex()}{path.suffix}")
        try:
            yield scratch
            _flush(scratch, os.O_RDWR)  # or a power cut could leave the new name on an empty file
            with suppress(OSError):  # there may be no old file, and some drives have no permissions
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot open a folder
        _flush(target.parent, os.O_RDONLY)


def check_writable(*paths: Path) -> None:
    """Refuse now what `replacing` would refuse after the work is done. Nothing is left behind."""
    for path in paths:
        with _refusing(path):
            nearest = next(folder for folder in _target(path).parents if folder.exists())
            tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PuppetError(f"{path}: cannot be written: {error.strerror or error}") from error


def _target(path: Path) -> Path:
    """A rename would replace these too, where an ordinary write would not."""
    target = Path(os.path.realpath(path))
    if path.exists():
        if not path.is_file():
            raise OSError("it is a folder" if path.is_dir() else "it is not an ordinary file")
        if not os.access(target, os.W_OK):
            raise OSError("it is write-protected")
    return target


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
