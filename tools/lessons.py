"""Make the student and solution notebooks from their one source in notebooks/source/, or try one.

python -m tools.lessons [01 02]     # build and store all of them, or some
python -m tools.lessons 01 --check  # run with the solutions and the claims
python -m tools.lessons 01 --use    # follow every hint, and use every explorer in every way
"""

import argparse
import base64
import importlib.util
import io
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from PIL import Image

from segtools.course.warm_up import setup_lines
from segtools.teaching.authoring import execute
from segtools.teaching.sources import as_notebook, lesson_sources, read_cells, tagged
from tools.setup_cell import badge, repository_address, setup_source

ROOT = Path(__file__).parent.parent
SOURCES = lesson_sources()
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def notebook_path(source: Path, solved: bool) -> Path:
    return ROOT / "notebooks" / ("solutions" if solved else "") / f"{source.stem}.ipynb"


def needs_torch(source: Path) -> bool:
    return bool(re.search("import torch|needs-torch", source.read_text("utf-8")))


def lacks_torch(source: Path) -> bool:
    return needs_torch(source) and importlib.util.find_spec("torch") is None


def generate(source: Path, solved: bool, claims: bool = False) -> NotebookNode:
    """A notebook with no outputs."""
    cells, address = read_cells(source, solved=solved, claims=claims), repository_address()
    if link := badge(address, notebook_path(source, solved).relative_to(ROOT)):
        cells[0].source = cells[0].source.replace("\n", f"\n\n{link}\n", 1)
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    setup = nbformat.v4.new_code_cell(
        setup_source(address, source.stem) + setup_lines(code), metadata={"tags": ["setup"]}
    )
    return as_notebook([cells[0], setup, *cells[1:]])


def build(source: Path, solved: bool) -> None:
    """Generate, run and store one notebook."""
    notebook, path = generate(source, solved), notebook_path(source, solved)
    metadata = notebook.metadata.copy()
    execute(notebook)
    notebook.metadata = nbformat.from_dict({**metadata, "language_info": {"name": "python"}})
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        # The figures are in the student's notebook already.
        kept = not solved or tagged(cell, "exercise") or tagged(cell, "nbval-check-output")
        alt = cell.metadata.get("alt")
        cell.outputs = [output for output in cell.outputs if kept and _tidy(output, alt)]
    nbformat.write(notebook, path)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.2f} MB")


def _tidy(output: NotebookNode, alt: str | None) -> bool:
    """Ready an output for storage, and say whether anything is left of it."""
    if output.output_type == "stream":
        output.text = re.sub(r"[^\n]*\r", "", output.text)  # progress bars erase themselves
        return bool(output.text.strip())
    if "segtools-stand-in" in output.metadata:  # it speaks for a widget, and none is stored
        return False
    output.data.pop(WIDGET_VIEW, None)  # a dead widget would hide its still picture
    if "image/png" in output.data:
        picture = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
        buffer = io.BytesIO()
        _with_palette(picture.convert("RGB")).save(buffer, "PNG", optimize=True)
        output.data["image/png"] = base64.b64encode(buffer.getvalue()).decode()
        if alt:  # for plain matplotlib figures, which bring none of their own
            output.metadata.setdefault("image/png", {}).setdefault("alt", alt)
    return True


def _with_palette(picture: Image.Image) -> Image.Image:
    """256 colors take a third of the space. Maximum coverage keeps thin colored lines true."""
    return picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)


def _try(source: Path, options: argparse.Namespace) -> None:
    from tools.trials import trial  # it loads every explorer, which building does not need

    with trial(source, options.photo) as lesson:
        if options.check:
            lesson.check_claims()
            print(f"{source.name}: the claims hold, and the solutions pass")
        if options.use:
            lesson.check_hints()
            print(f"{source.name}: every hint runs as written")
            lesson.check_explorers()
            print(f"{source.name}: no use of an explorer stops it")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("numbers", nargs="*")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--use", action="store_true")
    parser.add_argument("--photo", type=Path, help='stands for the student\'s "mine.jpg"')
    options = parser.parse_args()
    for source in SOURCES:
        if not source.name.startswith(tuple(options.numbers) or ""):
            continue
        if options.check or options.use:
            _try(source, options)
        else:
            build(source, solved=False)
            build(source, solved=True)


if __name__ == "__main__":
    main()
