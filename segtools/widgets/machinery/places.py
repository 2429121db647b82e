"""Which notebook and which cell show an explorer. Each host says so in its own way."""

import difflib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from IPython import get_ipython

from segtools.files import write_atomically

FOLDER = Path(".segtools-work").absolute()
_shown_in_run: list[tuple[str, str]] = []


@dataclass(frozen=True)
class Place:
    """`name` outlasts the kernel. `output` is the same only for the cell that is on screen."""

    notebook: str  # the file's name, or "" if the host does not tell it
    name: str
    output: str

    @property
    def lesson(self) -> str:
        return os.environ.get("SEGTOOLS_NOTEBOOK") or Path(self.notebook).stem


def place_in_notebook(kind: str) -> Place | None:
    """Names the explorer that is being shown: by its cell, and its turn there among its kind."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request or "code" not in request["content"]:
        return None
    metadata, run = request["metadata"], request["header"]["msg_id"]
    code = request["content"]["code"]
    address = cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id") or code
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    if address.startswith("vscode-notebook-cell:"):
        notebook = PurePosixPath(unquote(urlsplit(address).path)).name
        with suppress(OSError, ValueError):
            cell = _lasting_name(address, code) if is_remembering() else address
    _shown_in_run[:] = [*(each for each in _shown_in_run if each[0] == run), (run, kind)]
    turn = f"{kind} {_shown_in_run.count((run, kind))}"
    return Place(notebook * notebook.endswith(".ipynb"), f"{cell} {turn}", f"{address} {turn}")


def is_remembering() -> bool:
    return os.environ.get("SEGTOOLS_REMEMBER") != "0"


def make_folder() -> None:
    if not FOLDER.is_dir():
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / ".gitignore").write_text("*\n")


def _lasting_name(address: str, code: str) -> str:
    """VS Code numbers the cells anew whenever it opens a notebook, so know a cell by its code.

    Code that is new, but like what last ran at its address, is that cell after an edit.
    """
    path = FOLDER / "cells.index"
    names, last_run = json.loads(path.read_text("utf-8") if path.exists() else "[{}, {}]")
    if code not in names:
        before = last_run.get(address, "")
        is_edit = difflib.SequenceMatcher(None, before.split(), code.split()).ratio() >= 0.5
        new_name = f"{address} {len(names)}" if address in names.values() else address
        names[code] = names[before] if is_edit else new_name
    make_folder()
    write_atomically(path, json.dumps([names, last_run | {address: code}]).encode())
    return names[code]
