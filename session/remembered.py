"""What the user chose last, whichever file is open: the camera, the stream's address, and the outputs.

It is a file in the user's folder. So no stranger's .blend can name a computer for a face to be sent to.
"""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import bpy

from ..support.documents import read_document
from ..support.errors import PuppetError
from ..support.files import replacing
from ..support.user_folder import user_folder

FILE_NAME, VERSION_KEY, VERSION = "preferences.json", "face_puppet_preferences", 1
OUTPUT_FIELDS = ("enabled", "protocol", "host", "port")
# Some cameras take the password in the path, so only one of these usual words is kept.
_WORD = r"(video|videofeed|m?jpe?g(feed)?|stream(ing)?|live|cam(era)?|webcam|feed|h26[45]|main|sub|ch(annels?)?|)"
_PLAIN_PATH = re.compile(rf"(/{_WORD}\d{{0,3}}(\.(mjpe?g|cgi|sdp|ts|m3u8))?)*", re.IGNORECASE)


def without_secrets(address: str) -> str:
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        return ""
    if "@" in parts.path + parts.query + parts.fragment or not parts.netloc:  # then the host itself may be the password
        return ""
    return (
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path if _PLAIN_PATH.fullmatch(parts.path) else ''}"
    )


class Remembered:
    def __init__(self) -> None:
        self.camera_numbers: dict[str, int] = {}  # of those that are plugged in, by name
        self._fields: dict[str, Any] = {}
        self._recalling = False

    def camera(self, settings: bpy.types.PropertyGroup) -> int:
        """The scene's own, or else the last one that was used, if that is plugged in."""
        last = self.camera_numbers.get(str(self._fields.get("camera")))
        return int(settings.camera_index if settings.is_property_set("camera_index") or last is None else last)

    def note_source(self, source: dict[str, Any]) -> None:
        names = {number: name for name, number in self.camera_numbers.items()}
        if source["kind"] == "webcam" and source["number"] in names:
            self._note(camera=names[source["number"]])
        elif source["kind"] == "stream":
            self._note(address=without_secrets(source["address"]))

    def note_outputs(self, unsaved: bpy.types.PropertyGroup) -> None:
        if not self._recalling:
            outputs = [{name: getattr(each, name) for name in OUTPUT_FIELDS} for each in unsaved.outputs]
            self._note(outputs=[each | {"host": each["host"].rpartition("@")[2]} for each in outputs])

    def recall(self, unsaved: bpy.types.PropertyGroup) -> None:
        """Into the window manager's settings, which a file that opens may have reset. A damaged output is unticked."""
        self._fields, self._recalling = {}, True
        try:
            self._fields = _read()
        except PuppetError as error:
            print(f"Face Puppet: {error}. Delete it, so that your choices are remembered again")
        unsaved.outputs.clear()
        with suppress(TypeError, ValueError):
            unsaved.stream_url = unsaved.stream_url or self._fields.get("address", "")
        with suppress(TypeError):
            for fields in self._fields.get("outputs", ()):
                output = unsaved.outputs.add()
                try:
                    for name in OUTPUT_FIELDS:
                        setattr(output, name, fields[name])
                except (LookupError, OverflowError, TypeError, ValueError):
                    output.enabled = False
        self._recalling = False

    def _note(self, **changed: Any) -> None:
        """Another Blender may have noted more. A file that cannot be read is left, and a full disk stops nothing."""
        self._fields |= changed
        with suppress(PuppetError):
            if (stored := _read()) | changed != stored:
                with replacing(user_folder(FILE_NAME)) as scratch:
                    scratch.write_text(
                        json.dumps({VERSION_KEY: VERSION, **stored, **changed}, indent=1), encoding="ascii"
                    )


def _read() -> dict[str, Any]:
    path = user_folder(FILE_NAME)
    return read_document(path, json.loads, VERSION_KEY, VERSION) if path.exists() else {}


remembered = Remembered()
