"""The Avatar panel: the character to drive, and its mapping."""

from ...rig.mapping import stored
from .mapping import FACE_PUPPET_PT_mapping, FACE_PUPPET_PT_mapping_bones, FACE_PUPPET_UL_links
from .panel import FACE_PUPPET_PT_avatar

CLASSES = (
    *stored.CLASSES,
    FACE_PUPPET_PT_avatar,
    FACE_PUPPET_UL_links,
    FACE_PUPPET_PT_mapping,
    FACE_PUPPET_PT_mapping_bones,
)
