"""Imports run one way. Methods draw nothing, and widgets compute nothing."""

import ast
import importlib.util
from pathlib import Path

import pytest

import segtools

PACKAGE = Path(segtools.__file__).parent
# From the top down. A module may import from its own layer, and from those below.
LAYERS = {
    "commands": {"__main__", "launcher", "teaching"},
    "display": {"widgets", "exercises", "plots"},
    "course": {"course", "samples"},
    "methods": {
        "color",
        "walker",
        "cutout",
        "snakes",
        "objects",
        "graph_cuts",
        "thresholds",
        "classifier",
    },
    "common": {"feature_maps", "results", "regions", "features", "metrics", "shapes", "files"},
    "fast": {"fast", "resizing"},
    "inputs": {"inputs", "__init__"},
}
DEPTH = {part: depth for depth, parts in enumerate(LAYERS.values()) for part in parts}
DISPLAY = ("matplotlib", "ipywidgets", "anywidget", "IPython")


def imports(path):
    """The full name of all that a file imports, with public names traced to their modules."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for each in node.names:
                public = module == "segtools" and each.name in segtools.__all__
                home = getattr(segtools, each.name).__module__ if public else module
                yield f"{home}.{each.name}"


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def offenses(parts, forbidden):
    paths = [path for path in PACKAGE.rglob("*.py") if part_of(path) in parts]
    assert paths
    return [(p.name, name) for p in paths for name in imports(p) if name.startswith(forbidden)]


def test_every_part_has_a_layer():
    assert {part_of(path) for path in PACKAGE.rglob("*.py")} == set(DEPTH)


@pytest.mark.parametrize("part", sorted(DEPTH))
def test_imports_run_down(part):
    above = tuple(f"segtools.{other}." for other in DEPTH if DEPTH[other] < DEPTH[part])
    assert not offenses({part}, above)


def test_methods_draw_nothing():
    painting = ("PIL.ImageDraw", "segtools.files.pictures.overlay", "segtools.pictures.png_bytes")
    assert not offenses(LAYERS["methods"] | LAYERS["course"] | {"fast"}, DISPLAY + painting)
    assert not offenses(LAYERS["common"], DISPLAY)


def test_widgets_compute_nothing():
    mathematics = ("scipy", "skimage", "numba", "numpy.linalg", "numpy.fft")
    assert not offenses({"widgets"}, mathematics)
    for path in (PACKAGE / "widgets").rglob("*.py"):
        calls = ("np.linalg", "np.fft", "np.gradient", "np.cov(", " @ ")
        assert not [call for call in calls if call in path.read_text("utf-8")], path.name


def test_only_fast_compiles():
    assert not offenses(set(DEPTH) - {"fast"}, ("numba", "segtools.fast.compiling.kernel"))
    assert not offenses(set(DEPTH), ("llvmlite",))


def test_kernels_use_nothing_from_another_folder():
    """The compile cache notices changes within a kernel's own folder only."""
    for path in (PACKAGE / "fast").rglob("*.py"):
        if "@kernel(" in path.read_text("utf-8"):
            own = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
            allowed = (
                own,
                "segtools.fast.compiling",
                "segtools.fast.threads",
                "segtools.fast.progress",
            )
            ours = [name for name in imports(path) if name.startswith("segtools.")]
            assert all(name.startswith(allowed) for name in ours), path.name
