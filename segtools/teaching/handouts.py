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
from nbformat import NotebookNode

import segtools
from segtools.files import write_atomically
from segtools.samples import bundled_folder
from segtools.teaching.sources import as_notebook, read_cells

SETUP_TITLE = "# @title Set-up: run this cell first. It holds the course's package."
_SETUP = """\
{title}
import base64
import importlib.metadata
import importlib.util
import pathlib
import tempfile

if not getattr(importlib.util.find_spec("segtools"), "origin", None):
    wheel = pathlib.Path(tempfile.mkdtemp(), "{name}")
    wheel.write_bytes(base64.b64decode("{contents}"))
{install}"""

# Colab has imported numpy and Pillow already, so an upgrade of either would need a restart.
INSTALL = """\
    have = {{each.name: each.version for each in reversed([*importlib.metadata.distributions()])}}
    keep = " ".join(f"{{name}}=={{have[name]}}" for name in ("numpy", "pillow") if name in have)
    %pip install --quiet "{target}" {{keep}}
    importlib.invalidate_caches()"""

_LEFT_OUT = {"notebooks", "teaching", "__pycache__"}


def export_handouts(sources: list[Path], folder: Path) -> None:
    paths = [folder / f"{source.stem}.ipynb" for source in sources]
    if taken := [path for path in paths if path.exists()]:
        raise ValueError(f"{taken[0]} exists and may hold someone's work. Name a new folder.")
    for source, path in zip(sources, paths, strict=True):
        write_handout(path, without_links(read_cells(source, solved=False)))


def write_handout(path: Path, cells: list[NotebookNode]) -> None:
    write_notebook(path, as_notebook([cells[0], folded_cell(_setup_source()), *cells[1:]]))


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, nbformat.writes(notebook).encode())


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


@functools.cache
def _setup_source() -> str:
    name, wheel = lean_wheel()
    contents, install = base64.b64encode(wheel).decode(), INSTALL.format(target="{wheel}")
    return _SETUP.format(title=SETUP_TITLE, name=name, contents=contents, install=install)


def lean_wheel() -> tuple[str, bytes]:
    """The running package as a wheel, less its lessons and grading: a file name, and the bytes."""
    folders = {"segtools": Path(segtools.__file__).parent, "segtools/data": bundled_folder("data")}
    files = {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for prefix, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not _LEFT_OUT & set(path.relative_to(folder).parts)
    }
    for checks in bundled_folder("notebooks").glob("source/[0-9]*/[a-z]*.py"):
        files[f"segtools/exercises/{checks.name}"] = checks.read_bytes()
    installed = importlib.metadata.distribution("segtools-notebooks")
    release = f"segtools_notebooks-{installed.version}"
    details = f"{release}.dist-info"
    for name in ("METADATA", "WHEEL", "licenses/LICENSE"):
        files[f"{details}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[f"{details}/RECORD"] = "\n".join([*record, f"{details}/RECORD,,"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return f"{release}-py3-none-any.whl", wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
