"""Small text files that users may edit. Each names its kind and its format version in its first key."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import PuppetError

MAX_BYTES = 10_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PuppetError(f"{path}: is over {MAX_BYTES // 10**6} MB, the limit for a file of its kind")
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise PuppetError(f"{path}: cannot be read: {error.strerror}") from error
    if "\0" in text:
        raise PuppetError(f"{path}: is not UTF-8 text; if it was saved as Unicode (UTF-16), save it as UTF-8")
    return text


def read_document(path: Path, parse: Callable[[str], Any], version_key: str, version: int) -> dict[str, Any]:
    """`parse` is json.loads or tomllib.loads."""
    try:
        document = parse(read_text(path))
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"{path}: is damaged: {error}") from error
    if not isinstance(document, dict) or not isinstance(found := document.get(version_key), int):
        raise PuppetError(f"{path}: is some other kind of file: it has no {version_key} version number")
    if found > version:
        raise PuppetError(f"{path}: its format {found} needs a newer Face Puppet")
    return document
