"""Hou et al.'s Table 1 and Figure 3, on the London Set and its published points."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import linear_sum_assignment

from face_puppet.benchmarks.papers.baselines import ActiveAppearanceModel, without_components
from face_puppet.tracking.appearance.direct import DirectAppearanceModel
from face_puppet.tracking.appearance.shapes import Position, as_shape, mean_shape
from face_puppet.tracking.arrays import Floats
from face_puppet.tracking.training.direct_appearance import Design, MarkedFace, position_steps, train_direct_appearance

PEOPLE = 40  # to train on, and as many to test on
IMAGE_SIZE, FACE_WIDTH, START = 128, 64, 6 + 6j  # pixels
MOST_ENERGY, MOST_DISTANCE = 0.5, 3.0  # a search has converged below both
NOT_THE_FACE = np.r_[115:125, 135:144, 145:158, 183, 184]  # the published points on the ears, hair and neck
DESIGN = Design(widths=(10, 20, 36, 64))
SPLITS = 5  # random ones; the first gives the figure
PLOTTED = 10  # searches in each plot

Method = DirectAppearanceModel | ActiveAppearanceModel


def london_faces(data: Path) -> list[list[MarkedFace]]:
    """Each person's portrait and its mirror image."""
    faces = []
    for path in sorted((data / "landmarks").glob("*.csv")):
        photo = cv2.imread(str(data / "faces/london" / path.stem / "neutral_front.jpg"), cv2.IMREAD_GRAYSCALE)
        shape = np.delete(as_shape(np.loadtxt(path, delimiter=",", skiprows=1)), NOT_THE_FACE)
        scale = FACE_WIDTH / float(np.ptp(shape.real))
        shift = (IMAGE_SIZE - 1) / 2 * (1 + 1j) - scale * shape.mean()
        soft = cv2.GaussianBlur(photo.astype(np.float32), (0, 0), 0.4 / scale)
        image = cv2.warpAffine(soft, np.array([[scale, 0, shift.real], [0, scale, shift.imag]]), (IMAGE_SIZE,) * 2)
        faces.append(MarkedFace(np.asarray(image), scale * shape + shift))
    mean = mean_shape(np.array([face.shape for face in faces]))
    twins = linear_sum_assignment(np.abs(mean[:, None] + mean.conj()) ** 2)[1]
    return [[f, MarkedFace(f.image[:, ::-1].copy(), IMAGE_SIZE - 1 - f.shape[twins].conj())] for f in faces]


def split(people: list[list[MarkedFace]], seed: int) -> dict[str, list[MarkedFace]]:
    order = np.random.default_rng(seed).permutation(len(people))
    parts = {"Training": order[:PEOPLE], "Test": order[PEOPLE : 2 * PEOPLE]}
    return {name: [face for index in part for face in people[index]] for name, part in parts.items()}


def start_of(face: MarkedFace, model: DirectAppearanceModel) -> Position:
    truth = Position.of(face.shape, as_shape(model.shapes.mean))
    return replace(truth, centre=truth.centre + START)


def outcomes(method: Method, model: DirectAppearanceModel, faces: Sequence[MarkedFace]) -> Floats:
    """(faces, 3) the final energy, the mean distance from the true points, and 1 if the search converged."""
    rows = []
    for face in faces:
        *_, last = method.search(face.image, start_of(face, model))
        distance = np.abs(method.points(last.position, last.shape) - face.shape).mean()
        rows.append((last.energy, distance, last.energy < MOST_ENERGY and distance < MOST_DISTANCE))
    return np.array(rows)


def plot_searches(
    methods: dict[str, Method], model: DirectAppearanceModel, sets: dict[str, list[MarkedFace]], out: Path
) -> None:
    figure, plots = plt.subplots(2, 2, figsize=(9, 5), sharex=True, sharey=True, layout="constrained")
    for row, name in zip(plots, ("DAM", "AAM"), strict=True):
        for plot, (kind, faces) in zip(row, sets.items(), strict=True):
            for face in faces[: 2 * PLOTTED : 2]:
                plot.plot(
                    [step.energy for step in methods[name].search(face.image, start_of(face, model))], linewidth=1
                )
            plot.set(title=f"{name}, {kind.lower()} faces", yscale="log")
    figure.supxlabel("Iteration, over all levels of the pyramid")
    figure.supylabel(r"$\|\delta T\|^2$")
    figure.savefig(out / "hou-figure-3.png", dpi=90)


def describe(dam: DirectAppearanceModel, aam: ActiveAppearanceModel, faces: int) -> None:
    direct, active = dam.levels[-1], aam.levels[-1]
    samples = faces * len(position_steps(direct))
    sizes = {
        "Points": len(dam.shapes.mean) // 2,
        "Shape modes": len(dam.shapes.modes),
        "Pixels": len(direct.textures.mean),
        "Texture modes": len(direct.textures.modes),
        "Appearance modes": len(active.appearances.subspace.modes),
        "DAM's samples": samples,
        "AAM's samples": active.samples,
        "Their ratio": round(active.samples / samples, 1),
    }
    print("\n| At the finest level | Ours |\n|---|---:|", *(f"| {name} | {n} |" for name, n in sizes.items()), sep="\n")


def reproduce(data: Path, out: Path) -> None:
    people, results = london_faces(data), dict[tuple[str, str], list[Floats]]()
    for seed in range(SPLITS):
        sets = split(people, seed)
        dam = train_direct_appearance(sets["Training"], DESIGN)
        aam = ActiveAppearanceModel(dam, sets["Training"])
        methods: dict[str, Method] = {"DAM": dam, "DAM'": without_components(dam, sets["Training"]), "AAM": aam}
        for kind, faces in sets.items():
            for name, method in methods.items():
                results.setdefault((kind, name), []).append(outcomes(method, dam, faces))
        if seed == 0:
            plot_searches(methods, dam, sets, out)
            describe(dam, aam, len(sets["Training"]))
    print(
        "\n| Faces | Method | Energy | Its deviation | Distance | Its deviation | Converged | Worst split |\n|---|---|"
        + "---:|" * 6
    )
    for (kind, name), splits in results.items():
        energy, distance, converged = np.concatenate(splits).T
        figures = " | ".join(f"{figure:.3f}" for part in (energy, distance) for figure in (part.mean(), part.std()))
        print(f"| {kind} | {name} | {figures} | {converged.mean():.1%} | {min(s[:, 2].mean() for s in splits):.1%} |")
