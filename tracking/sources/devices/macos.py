"""A script that prints AVFoundation's cameras, in OpenCV's order, and whether they may be used. It asks for nothing."""

import ctypes
import json
from collections.abc import Callable
from ctypes import c_char_p, c_long, c_void_p
from typing import Any

MEDIA_TYPES = (b"vide", b"muxx")  # AVMediaTypeVideo and AVMediaTypeMuxed
ACCESS = ("undecided", "denied", "denied", "allowed")  # by AVAuthorizationStatus

Send = Callable[..., Any]  # a receiver or a class's name, a selector, the result's type, and the arguments


def objective_c() -> Send:
    ctypes.CDLL("/System/Library/Frameworks/AVFoundation.framework/AVFoundation")
    runtime = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
    runtime.objc_getClass.restype = runtime.sel_registerName.restype = c_void_p

    def send(receiver: bytes | int, selector: bytes, result: Any, *arguments: Any) -> Any:
        # On Apple silicon objc_msgSend must be called with the method's own prototype.
        method = ctypes.CFUNCTYPE(result, *[c_void_p] * (len(arguments) + 2))(("objc_msgSend", runtime))
        target = runtime.objc_getClass(receiver) if isinstance(receiver, bytes) else receiver
        return method(target, runtime.sel_registerName(selector), *arguments)

    return send


def survey(send: Send) -> tuple[list[str], str]:
    def text(device: int, selector: bytes) -> str:
        return str((send(send(device, selector, c_void_p), b"UTF8String", c_char_p) or b"").decode())

    kinds = [send(b"NSString", b"stringWithUTF8String:", c_void_p, kind) for kind in MEDIA_TYPES]
    arrays = [send(b"AVCaptureDevice", b"devicesWithMediaType:", c_void_p, kind) for kind in kinds]
    devices = [
        send(array, b"objectAtIndex:", c_void_p, index)
        for array in arrays
        for index in range(send(array, b"count", c_long))
    ]
    devices.sort(key=lambda device: text(device, b"uniqueID"))
    status = send(b"AVCaptureDevice", b"authorizationStatusForMediaType:", c_long, kinds[0])
    return [text(device, b"localizedName") for device in devices], ACCESS[status]


if __name__ == "__main__":
    print(json.dumps(survey(objective_c())))
