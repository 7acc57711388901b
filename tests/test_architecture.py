"""The layout that docs/architecture.md describes."""

import ast
import subprocess
import sys
from collections import Counter
from importlib.util import resolve_name

import pytest

from helpers.props import CHECKOUT, LAYERS, WITHOUT_BLENDER

BLENDER = {"blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "mathutils"}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    """The libraries and layers that a module imports."""
    package = ".".join(("root", *path.relative_to(CHECKOUT).parent.parts))
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".removeprefix("root.").split(".")[0] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_are_relative(layer):
    forbidden = {*LAYERS[: LAYERS.index(layer)], "face_puppet", *(BLENDER if layer in WITHOUT_BLENDER else ())}
    forbidden |= {"cli"} - {layer}  # which the zip does not have
    found = {(path.name, name) for path in (CHECKOUT / layer).rglob("*.py") for name in imports(path)}
    assert found
    assert not {(file, name) for file, name in found if name in forbidden}


def test_no_two_classes_have_one_name():
    paths = (path for layer in LAYERS for path in (CHECKOUT / layer).rglob("*.py"))
    names = Counter(node.name for path in paths for node in nodes(path) if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert not [name for name, count in names.items() if count > 1]


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("cli", {"numpy", "cv2", "bpy"}),
        ("cli.track", {"bpy", "scipy"}),
        ("worker.jobs", {"bpy", "scipy"}),
        ("cli.rig", {"cv2", "scipy"}),
    ],
)
def test_a_command_loads_only_what_it_needs(module, unwanted):
    code = f"import sys, face_puppet.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted.intersection(loaded)


def test_the_lower_layers_tests_load_without_blender():
    """conftest.py refuses them its Blender fixtures."""
    folders = [CHECKOUT / "tests" / layer for layer in WITHOUT_BLENDER]
    code = (
        "import sys, pytest; sys.modules['bpy'] = None; sys.exit(pytest.main(['--collect-only', '-q', *sys.argv[1:]]))"
    )
    result = subprocess.run([sys.executable, "-c", code, *folders], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
