"""Export lessons that carry the package inside them, and so need no repository.

python -m tools.handouts [FOLDER]
"""

import argparse
import io
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat

from tools.lessons import ROOT, SOURCES, generate
from tools.setup_cell import handout_setup_source

_LESSONS_IN_WHEEL = "segtools/notebooks/"


def lean_wheel() -> tuple[str, bytes]:
    """The package's wheel without the notebooks: its file name and its bytes."""
    lean = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
        subprocess.run(command, cwd=ROOT, check=True)
        (path,) = Path(folder).glob("*.whl")
        with zipfile.ZipFile(path) as whole, zipfile.ZipFile(lean, "w") as kept:
            for entry in whole.infolist():
                contents = whole.read(entry)
                if entry.filename.endswith("/RECORD"):
                    contents = re.sub(rf"{_LESSONS_IN_WHEEL}.*\n".encode(), b"", contents)
                if not entry.filename.startswith(_LESSONS_IN_WHEEL):
                    kept.writestr(entry, contents)
    return path.name, lean.getvalue()


def export(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    setup_source = handout_setup_source(*lean_wheel())
    for source in SOURCES:
        notebook = generate(source, solved=False)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":  # the other lessons are not beside a handout
                cell.source = re.sub(r"\[([^][]+)\]\(\w+\.ipynb\)", r"\1", cell.source)
        setup = notebook.cells[1]
        setup.source = setup_source
        setup.metadata.update(cellView="form", jupyter={"source_hidden": True})
        nbformat.write(notebook, folder / f"{source.stem}.ipynb")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("handouts"))
    folder = parser.parse_args().folder
    if taken := [path for path in folder.glob("*.ipynb") if path.stem in {s.stem for s in SOURCES}]:
        parser.error(f"{taken[0]} exists and may hold someone's work. Name a new folder.")
    export(folder)
    print(f"The handouts are in {folder}")
