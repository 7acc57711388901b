"""The programs that the face is sent to."""

import re

import bpy

from ..support.errors import PuppetError
from ..takes.network.endpoints import Endpoint
from ..tracking.sources.addresses import is_local

# Identifier: its label and tooltip, the protocol, whether it has vowels, and the port that receivers listen on.
OUTPUT_KINDS = {
    "VMC": ("VMC, 52 Shapes", "For VSeeFace, Warudo or VNyan, and a model with perfect sync", "vmc", False, 39539),
    "VMC_VOWELS": ("VMC, Vowels", "For any VRM model: its five vowels and its blinks", "vmc", True, 39539),
    "LIVE_LINK": ("Live Link Face", "For Unreal, in place of an iPhone", "livelink", False, 11111),
}


def chosen_endpoints(context: bpy.types.Context) -> list[Endpoint]:
    endpoints = []
    for output in (each for each in context.window_manager.face_puppet.outputs if each.enabled):
        host, (*_, protocol, vowels, _) = output.host.strip().strip("[]"), OUTPUT_KINDS[output.protocol]
        if not re.fullmatch(r"[\w.-]+|[\w.%]*(:[\w.%]*){2,}", host):
            raise PuppetError("An output's computer must be a name or an address alone, such as 192.168.1.20")
        if not (bpy.app.online_access or is_local(f"[{host}]" if ":" in host else host)):
            raise PuppetError(f"{host} is on the internet. Turn on Allow Online Access in Preferences > System")
        endpoints.append(Endpoint(protocol, host, output.port, vowels))
    return list(dict.fromkeys(endpoints))
