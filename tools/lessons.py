"""Make the student and solution notebooks from their one source in lessons/.

python -m tools.lessons        # all of them
python -m tools.lessons 01 02  # some
"""

import base64
import io
import re
import sys
import textwrap
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from tools.setup_cell import badge, repository_address, setup_source

ROOT = Path(__file__).parent.parent
SOURCES = sorted((ROOT / "lessons").glob("[0-9]*.py"))
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_BLOCK = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)^ *# END SOLUTION$", re.M | re.S)
_LINE = re.compile(r"^( *[\w, ]+ = ).*  # SOLUTION$", re.M)
_LONG_IMPORT = re.compile(r"^(from \S+ import) \(\n(.*?),\n\)", re.M | re.S)
_CHECK = re.compile(r"^check\.\w+\(.*\)\Z", re.M)


def notebook_path(source: Path, solved: bool) -> Path:
    return ROOT / "notebooks" / ("solutions" if solved else "") / f"{source.stem}.ipynb"


def generate(source: Path, solved: bool) -> NotebookNode:
    """A notebook with no outputs."""
    title, *cells = jupytext.read(source, fmt="py:percent").cells
    address = repository_address()
    if link := badge(address, notebook_path(source, solved).relative_to(ROOT)):
        title.source = title.source.replace("\n", f"\n\n{link}\n", 1)
    setup = nbformat.v4.new_code_cell(setup_source(address), metadata={"tags": ["setup"]})
    cells = [title, setup, *cells]
    for number, cell in enumerate(cells):
        tags = list(cell.metadata.get("tags", []))
        if cell.cell_type == "code":
            cell.source = _LONG_IMPORT.sub(_compact_import, cell.source)
            if _CHECK.search(cell.source):
                tags += ["check", "nbval-check-output"]
            if _BLOCK.search(cell.source) or _LINE.search(cell.source):
                tags += ["exercise"]
                cell.source = _keep_solution(cell.source) if solved else _blank(cell.source)
        cell.metadata, cell.id = {"tags": tags} if tags else {}, f"cell-{number}"
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _compact_import(match: re.Match[str]) -> str:
    """The formatter gives each name a line, which would push the first explorer off the screen."""
    lines = textwrap.wrap(" ".join(match[2].split()), 90 - len(match[1]))
    return "\n".join(f"{match[1]} {line.rstrip(',')}" for line in lines)


def _keep_solution(code: str) -> str:
    return _BLOCK.sub(lambda match: match[2].rstrip(), code).replace("  # SOLUTION", "")


def _blank(code: str) -> str:
    code = _BLOCK.sub(r"\1return ...  # your code here", code)
    return _LINE.sub(r"\1...  # your answer here", code)


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell, and fail on any error or warning."""
    client = NotebookClient(
        notebook,
        timeout=600,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(folder)}},
    )
    client.execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # An error in a widget's callback does not fail its cell.
            if output.output_type == "error" or output.get("name") == "stderr":
                raise RuntimeError(f"This cell:\n{cell.source}\nreported:\n{output}")


def build(source: Path, solved: bool) -> None:
    """Generate, run and store one notebook."""
    notebook, path = generate(source, solved), notebook_path(source, solved)
    metadata = notebook.metadata.copy()
    execute(notebook, path.parent)
    notebook.metadata = nbformat.from_dict({**metadata, "language_info": {"name": "python"}})
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        # The figures are in the student's notebook already.
        kept = not solved or {"exercise", "nbval-check-output"} & set(cell.metadata.get("tags", []))
        cell.outputs = [output for output in cell.outputs if kept and _tidy(output)]
    nbformat.write(notebook, path)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.2f} MB")


def _tidy(output: NotebookNode) -> bool:
    """Ready an output for storage, and say whether anything is left of it."""
    if output.output_type == "stream":
        output.text = re.sub(r"[^\n]*\r", "", output.text)  # progress bars erase themselves
        return bool(output.text.strip())
    output.data.pop(WIDGET_VIEW, None)  # a dead widget would hide its still picture
    if "image/png" in output.data:
        picture = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
        buffer = io.BytesIO()
        _with_palette(picture.convert("RGB")).save(buffer, "PNG", optimize=True)
        output.data["image/png"] = base64.b64encode(buffer.getvalue()).decode()
    return True


def _with_palette(picture: Image.Image) -> Image.Image:
    """256 colors take a third of the space. Maximum coverage keeps thin colored lines true."""
    return picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)


def main(prefixes: list[str]) -> None:
    for source in SOURCES:
        if source.name.startswith(tuple(prefixes) or ""):
            build(source, solved=False)
            build(source, solved=True)


if __name__ == "__main__":
    main(sys.argv[1:])
