"""Notebooks that carry the package inside them, and so need no repository."""

import base64
import functools
import hashlib
import importlib.metadata
import io
import re
import zipfile
from pathlib import Path

import nbformat
import numpy as np
from nbformat import NotebookNode

import segtools
from segtools.course.warm_up import setup_lines
from segtools.exercises.scoring import Key
from segtools.samples import bundled_folder
from segtools.teaching.sources import as_notebook, files_named, read_cells, write_files

SETUP_TITLE = "# @title Set-up: run this cell first. It holds the course's package."
_SETUP = """\
{title}
import base64
import importlib.metadata
import importlib.util
import io
import os
import pathlib
import tempfile
import zipfile

if not getattr(importlib.util.find_spec("segtools"), "origin", None):
    wheel = pathlib.Path(tempfile.mkdtemp(), "{name}")
    wheel.write_bytes(base64.b64decode("{contents}"))
{install}

import segtools.exercises

os.environ["SEGTOOLS_NOTEBOOK"] = "{notebook}"
segtools.exercises.__path__.insert(1, tempfile.mkdtemp())  # for this lesson's checks and images
zipfile.ZipFile(io.BytesIO(base64.b64decode("{files}"))).extractall(segtools.exercises.__path__[1])"""
DATA_TITLE = "# @title Your data: run this cell. No other student has the same."
_DATA = """\
{title}
import base64
import io

import numpy as np

data = dict(np.load(io.BytesIO(base64.b64decode("{contents}"))))"""

# Colab has imported numpy and Pillow already, so an upgrade of either would need a restart.
INSTALL = """\
    have = {{each.name: each.version for each in reversed([*importlib.metadata.distributions()])}}
    keep = " ".join(f"{{name}}=={{have[name]}}" for name in ("numpy", "pillow") if name in have)
    %pip install --quiet "{target}" {{keep}}
    importlib.invalidate_caches()"""


def export_handouts(sources: list[Path], folder: Path) -> None:
    paths = [folder / f"{source.stem}.ipynb" for source in sources]
    if taken := [path for path in paths if path.exists()]:
        raise ValueError(f"{taken[0]} exists and may hold someone's work. Name a new folder.")
    for source, path in zip(sources, paths, strict=True):
        files = files_named(source.read_text("utf-8"), source.parent)
        write_handout(path, without_links(read_cells(source, solved=False)), files)


def write_handout(path: Path, cells: list[NotebookNode], files: dict[str, bytes]) -> None:
    name, wheel = lean_wheel()
    setup = _SETUP.format(
        title=SETUP_TITLE,
        name=name,
        notebook=path.stem,
        contents=base64.b64encode(wheel).decode(),
        install=INSTALL.format(target="{wheel}"),
        files=base64.b64encode(_zipped(files)).decode(),
    )
    setup += setup_lines("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    write_notebook(path, as_notebook([cells[0], folded_cell(setup), *cells[1:]]))


def data_source(given: Key) -> str:
    """The code of a project's data cell."""
    return _DATA.format(title=DATA_TITLE, contents=base64.b64encode(packed(given)).decode())


def packed(key: Key) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, **key)  # type: ignore[arg-type]
    return file.getvalue()


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_files(path.parent, {path.name: nbformat.writes(notebook).encode()})


def folded_cell(source: str) -> NotebookNode:
    """A code cell of which Colab and JupyterLab show only the first line."""
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
    return nbformat.v4.new_code_cell(source, metadata=folded)


def without_links(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The other lessons are not beside a handout."""
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\[([^][]+)\]\(\w+\.ipynb(#[^)]*)?\)", r"\1", cell.source)
    return cells


def package_files(*, caches: bool = False) -> dict[str, Path]:
    """All of the package that a student may see, by its place in an installed package."""
    left_out = {"notebooks", "teaching"} | (set() if caches else {"__pycache__"})
    folders = {"": Path(segtools.__file__).parent, "data/": bundled_folder("data")}
    source = bundled_folder("notebooks") / "source"
    checks = sorted([*source.glob("*.py"), *source.glob("[0-9]*/[a-z]*.py")])
    return {
        prefix + path.relative_to(folder).as_posix(): path
        for prefix, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not left_out & set(path.relative_to(folder).parts)
    } | {f"exercises/{path.name}": path for path in checks}


@functools.cache
def lean_wheel() -> tuple[str, bytes]:
    """The students' part of the running package, as a wheel: a file name, and the bytes."""
    files = {f"segtools/{name}": path.read_bytes() for name, path in package_files().items()}
    installed = importlib.metadata.distribution("segtools-notebooks")
    release = f"segtools_notebooks-{installed.version}"
    details = f"{release}.dist-info"
    for name in ("METADATA", "WHEEL", "licenses/LICENSE"):
        files[f"{details}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[f"{details}/RECORD"] = "\n".join([*record, f"{details}/RECORD,,"]).encode()
    return f"{release}-py3-none-any.whl", _zipped(files)


def _zipped(files: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
