"""A script that prints Media Foundation's cameras, in its order, and whether they may be used."""

import ctypes
import json
import sys
from contextlib import suppress
from ctypes import POINTER, byref, c_uint32, c_void_p, c_wchar_p
from typing import Any
from uuid import UUID

SOURCE_TYPE = UUID("c60ac5fe-252a-478f-a0ef-bc8fa5f7cad3").bytes_le
VIDEO_CAPTURE = UUID("8ac3587a-4ae7-42d8-99e0-0a6013eef90f").bytes_le
FRIENDLY_NAME = UUID("60d0e559-52f8-4fa2-bbce-acdb34a8ec01").bytes_le
MF_VERSION = 0x20070
GET_ALLOCATED_STRING, SET_GUID = 13, 24  # places in the method table of IMFAttributes
CONSENT = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam"


def _call(interface: int | None, place: int, *arguments: Any) -> None:
    """A COM method whose arguments are all pointers."""
    table = ctypes.cast(c_void_p(interface), POINTER(POINTER(c_void_p)))[0]
    ctypes.CFUNCTYPE(ctypes.c_int32, *[c_void_p] * (len(arguments) + 1))(table[place])(interface, *arguments)


def camera_names(libraries: Any) -> list[str]:
    """Nothing is released, since the process ends at once."""
    attributes, sources, count = c_void_p(), POINTER(c_void_p)(), c_uint32()
    libraries.ole32.CoInitializeEx(None, 0)
    libraries.mfplat.MFStartup(MF_VERSION, 0)
    libraries.mfplat.MFCreateAttributes(byref(attributes), 1)
    _call(attributes.value, SET_GUID, SOURCE_TYPE, VIDEO_CAPTURE)
    libraries.mf.MFEnumDeviceSources(attributes, byref(sources), byref(count))
    names = [c_wchar_p() for _ in range(count.value)]
    for index, name in enumerate(names):
        _call(sources[index], GET_ALLOCATED_STRING, FRIENDLY_NAME, byref(name), byref(c_uint32()))
    return [name.value or "" for name in names]


def access(registry: Any) -> str:
    """The privacy settings have a switch for the computer, one for the user, and one for desktop programs."""
    machine, user = registry.HKEY_LOCAL_MACHINE, registry.HKEY_CURRENT_USER
    for root, path in ((machine, CONSENT), (user, CONSENT), (user, CONSENT + r"\NonPackaged")):
        with suppress(OSError), registry.OpenKey(root, path) as key:
            if registry.QueryValueEx(key, "Value")[0] == "Deny":
                return "denied"
    return "allowed"


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    print(json.dumps([camera_names(ctypes.oledll), access(winreg)]))
