"""What a character's links do to its lips: measured on its mesh, or else taken to be as on the reference head."""

import numpy as np
from mathutils import Matrix

from ...support.arrays import Floats
from ...takes.channels import NAMES
from ..anatomy.skin import triangles_of
from ..anatomy.survey import Survey
from ..bones import limb
from ..mapping.sources import SOURCE_INDEX
from .bone_drives import BoneDrives
from .deformation import Deformation
from .drives import AT_REST, signals_of
from .lip_contours import find_lips
from .lip_seal import INPUT_SIGNALS, INPUTS, REFERENCE_GAPS, Lips
from .value_drives import ValueDrives

TRIAL = 0.25  # of a full shape, which no usual amount takes past the end of a slider
_GAPE = signals_of(np.equal(NAMES, "jawOpen")[None].astype(float), False, None) - AT_REST
_JAW = INPUTS.index("jawOpen")


def measure_lips(survey: Survey, axes: Matrix, values: ValueDrives, bones: BoneDrives) -> Lips | None:
    """None if the mesh has no lips that part, or if drivers or constraints decide where they go."""
    moving = np.vstack([_GAPE, INPUT_SIGNALS[REFERENCE_GAPS != 0]])
    carried = (survey.character.bones[each.name] for bone in bones.moved_by(moving) for each in limb(bone))
    if values.properties_moved_by(moving) or any(bone.constraints for bone in carried):
        return None
    # Teeth and beards move too, and are smaller.
    for part in sorted(survey.character.meshes, key=lambda part: -np.ptp(survey.box(part), axis=0).sum()):
        skin = Deformation(part, survey, axes, values, bones)
        if (drops := -skin.rises(_GAPE)[:, 0]).any():
            return _on(skin, drops)
    return None


def _on(skin: Deformation, drops: Floats) -> Lips | None:
    if (contours := find_lips(skin.points, triangles_of(skin.part), drops)) is None:
        return None
    cut, size = contours.cut, contours.millimetre
    trials = TRIAL * np.vstack([INPUT_SIGNALS, -INPUT_SIGNALS[_JAW]])
    rises = cut.between(skin.rises(trials, cut.ends.ravel()).reshape(*cut.ends.shape, -1)).T / TRIAL / size
    hinged = bool(np.allclose(rises[-1], -rises[_JAW]))
    return Lips(cut.of(skin.points[:, 1]) / size, rises[:-1], contours.starts, hinged=hinged)


def assumed_lips(sources: set[str]) -> Lips:
    """The reference head's, with only the shapes that links from these sources show."""
    shown = INPUT_SIGNALS[:, [SOURCE_INDEX[source] for source in sources]].any(axis=1)
    return Lips(np.zeros(2), np.outer(REFERENCE_GAPS * shown, (0, -1)), np.arange(2), measured=False)
