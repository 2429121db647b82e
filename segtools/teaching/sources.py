"""Read a lesson's one source, and show or blank its solutions."""

import re
import textwrap
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from segtools.files import write_atomically
from segtools.samples import bundled_folder

WRITTEN_BLANK = "*Your answer here. Double-click to edit.*"
CHECK = re.compile(r"^(check\.\w+)\((.*)\)\Z", re.M)
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_BLOCK = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)^ *# END SOLUTION$", re.M | re.S)
_LINE = re.compile(r"^( *return | *[\w, ]+ = ).*  # SOLUTION$", re.M)
_WRITTEN = re.compile(r"<!-- BEGIN SOLUTION -->\s*(.*?)\s*<!-- END SOLUTION -->", re.S)
_HIDDEN = re.compile(r"\n?^#+ BEGIN HIDDEN TESTS$.*?^#+ END HIDDEN TESTS$", re.M | re.S)
_LONG_IMPORT = re.compile(r"^(from \S+ import) \(\n(.*?),\n\)", re.M | re.S)


def lesson_sources() -> list[Path]:
    return [source for source in all_sources() if source.name[0].isdigit()]


def all_sources() -> list[Path]:
    """The lessons and the projects. Each is a folder with a script of the folder's name."""
    folders = sorted(bundled_folder("notebooks").glob("source/*"))
    return [script for folder in folders if (script := folder / f"{folder.name}.py").exists()]


def chosen(names: list[str], ours: list[Path]) -> list[Path]:
    """The source of each name: one of `ours`, by its name or number, or else a lesson's folder."""
    by_name = {key: path for path in ours for key in (path.stem, path.stem.partition("_")[0])}
    if unknown := [n for n in names if n.zfill(2) not in by_name and not Path(n).exists()]:
        raise ValueError(f"There is no {unknown[0]}. There are: {', '.join(s.stem for s in ours)}")
    return list(dict.fromkeys(by_name.get(n.zfill(2)) or source_in(Path(n)) for n in names))


def source_in(folder: Path) -> Path:
    source = folder.resolve() / f"{folder.resolve().name}.py"
    if not source.is_file():
        raise ValueError(
            f"{folder} is not a lesson's folder, which holds a script of its own name."
        )
    return source


def files_named(text: str, folder: Path) -> dict[str, bytes]:
    """What goes with a lesson: the modules that its `text` imports, and the files that they name.

    Nothing else does, since the folder may also hold solutions, or a class list.
    """
    files: dict[str, bytes] = {}
    left = [path for path in sorted(folder.iterdir()) if path.name != f"{folder.name}.py"]
    while named := [path for path in left if _is_named(path, text)]:
        left = [path for path in left if path not in named]
        for path in (each for entry in named for each in (entry, *sorted(entry.rglob("[!.]*")))):
            if path.is_file():
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
                text += path.read_text("utf-8") if path.suffix == ".py" else ""
    return files


def _is_named(path: Path, text: str) -> bool:
    if path.suffix == ".py":
        return bool(re.search(rf"exercises( import (.*, )?|\.){re.escape(path.stem)}\b", text))
    return bool(re.search(rf"""["']{re.escape(path.name)}["'/]""", text))


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, contents)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def marked_cells(source: Path, claims: bool = False) -> list[NotebookNode]:
    """The source's cells with their solution markers, and the tags "exercise" and "check"."""
    cells = jupytext.read(source, fmt="py:percent").cells
    for cell in cells:
        tags = list(cell.metadata.get("tags", []))
        if cell.cell_type == "code":
            cell.source = _LONG_IMPORT.sub(_compact_import, cell.source)
            if CHECK.search(cell.source) and "claim" not in tags:
                tags += ["check", "nbval-check-output"]
            if _BLOCK.search(cell.source) or _LINE.search(cell.source):
                tags += ["exercise"]
        kept = {"tags": tags} | {name: cell.metadata.get(name) for name in ("alt", "points")}
        cell.metadata = {name: value for name, value in kept.items() if value}
    return [cell for cell in cells if claims or not tagged(cell, "claim")]


def read_cells(source: Path, *, solved: bool, claims: bool = False) -> list[NotebookNode]:
    """The cells of the solved notebook, or of the student's."""
    cells = marked_cells(source, claims)
    for cell in cells:
        cell.source = _unmarked(cell.source) if solved else blanked(_HIDDEN.sub("", cell.source))
    return cells


def as_notebook(cells: list[NotebookNode]) -> NotebookNode:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def blanked(text: str) -> str:
    def stub(match: re.Match[str]) -> str:
        return f"{match[1]}return ...  # your code here" if match[1] else "# your code here"

    text = _LINE.sub(r"\1...  # your answer here", _BLOCK.sub(stub, text))
    return _WRITTEN.sub(WRITTEN_BLANK, text)


def _unmarked(text: str) -> str:
    text = _BLOCK.sub(lambda match: match[2].rstrip(), text).replace("  # SOLUTION", "")
    return _WRITTEN.sub(r"**Model answer.** \1", text)


def _compact_import(match: re.Match[str]) -> str:
    """The formatter gives each name a line, which would push the first explorer off the screen."""
    lines = textwrap.wrap(" ".join(match[2].split()), 90 - len(match[1]))
    return "\n".join(f"{match[1]} {line.rstrip(',')}" for line in lines)
