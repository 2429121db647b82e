"""Turn whatever students hand in into the notebooks that nbgrader expects.

Students rename files, delete and add cells, and use editors that drop metadata.
"""

import ast
import copy
import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from segtools.teaching.handouts import DATA_TITLE, SETUP_TITLE
from segtools.teaching.pages import picture_address
from segtools.teaching.sources import as_notebook

LARGEST = 100_000_000  # bytes
RECORD_TITLE = "# The answer as it was when the student last ran the check below."
_RECORD = re.compile(r'data-answer=\\"([\w+/=]+)')  # as it stands in JSON
_ANSWER_NAME = re.compile(r"^[\w.]+\((\w+)\)$", re.M)
_FAILURE = re.compile(r'"output_type": "error"|✗ Not yet|○ Not attempted')


def remarks(node: NotebookNode) -> dict[str, Any]:
    """What grading keeps with a cell: the `outputs` that were saved, and `doubts` for a marker."""
    if "segtools" not in node.metadata:
        node.metadata.segtools = {}
    return node.metadata.segtools


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def read_submission(path: Path) -> list[NotebookNode]:
    """The cells of a notebook, with only their text, nbgrader's id and the saved outputs."""
    if path.stat().st_size > LARGEST:
        raise ValueError(f"it is larger than {LARGEST // 10**6} MB")
    try:
        cells = [
            NotebookNode(
                cell_type="code" if cell["cell_type"] == "code" else "markdown",
                source=_with_attachments("".join(cell["source"]), cell.get("attachments") or {}),
                name=str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")),
                outputs=list(cell.get("outputs") or []),
            )
            for cell in json.loads(path.read_bytes())["cells"]
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("it is not a notebook, or is damaged") from None
    # Grading has the package already. The second title is that of a lesson from the repository.
    return [c for c in cells if not c.source.startswith((SETUP_TITLE, "# Set-up. It installs"))]


def _with_attachments(text: str, attachments: dict[str, Any]) -> str:
    """Pasted pictures go into the text, so that they stay with it when cells are joined."""
    for name, bundle in attachments.items():
        address = picture_address(bundle)
        link = rf"\(attachment:({re.escape(name)}|{re.escape(quote(name))})\)"
        text, links = re.subn(link, f"({address})", text)
        text += "" if links else f"\n\n![An attachment]({address})"
    return text


def likeness(cells: list[NotebookNode], released: list[NotebookNode]) -> float:
    """The share of the released notebook's graded cells, or of all its cells, that is here."""
    texts = {cell.source.strip() for cell in cells}
    parts = released, [cell for cell in released if is_test(cell)]
    return max(sum(c.source.strip() in texts for c in part) / len(part) for part in parts if part)


def restore(cells: list[NotebookNode], released: list[NotebookNode]) -> NotebookNode:
    """Every released cell in its place, with the student's answers and their other cells."""
    # A project's data comes from the student's key.
    own, added = _align([c for c in cells if not c.source.startswith(DATA_TITLE)], released)
    restored: list[NotebookNode] = []
    waiting = added[-1]  # the student's other cells, since the last one that was recognized
    for index, original in enumerate(released):
        cell, theirs = copy.deepcopy(original), [own[index]] if index in own else []
        is_blank = bool(theirs) and theirs[0].source.strip() == cell.source.strip()
        if is_solution(cell) and (not theirs or (is_blank and is_grade(cell))):
            # The answer's cell has lost its id, or the answer stands in a new cell beside it.
            beside = waiting + added[index]
            theirs = [other for other in beside if other.cell_type == cell.cell_type]
            waiting = [other for other in beside if other.cell_type != cell.cell_type]
        elif theirs or is_test(cell):
            restored += map(_own_cell, waiting)
            waiting = added[index]
        # A blank put back would undo an answer further up.
        if is_solution(cell) and (theirs or not is_grade(cell)):
            cell.source = "\n\n".join(part.source for part in theirs)
        remarks(cell)["outputs"] = [output for part in theirs for output in part.outputs]
        restored += [*(_saved_answer(cell, restored) if is_test(cell) else []), cell]
    restored += map(_own_cell, waiting)
    _doubt_blanks(restored, released)
    return as_notebook(restored)


def _align(
    cells: list[NotebookNode], released: list[NotebookNode]
) -> tuple[dict[int, NotebookNode], dict[int, list[NotebookNode]]]:
    """By released cell: the student's copy of it, and the unknown cells that follow that copy."""
    own, added, last = {}, defaultdict(list), -1
    for cell in cells:
        free = [i for i in [*range(last + 1, len(released)), *range(last)] if i not in own]
        by_name = [i for i in free if cell.name and cell.name == _name(released[i])]
        by_text = [i for i in free if cell.source.strip() == released[i].source.strip()]
        if places := by_name or by_text:
            if places[0] not in by_text and not is_solution(released[places[0]]):
                added[last].append(cell)  # the original is put back, and the edit stays in sight
            own[last := places[0]] = cell
        elif cell.source.strip():
            added[last].append(cell)
    return own, added


def _name(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def _own_cell(cell: NotebookNode) -> NotebookNode:
    new = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    metadata = {"segtools": {"outputs": cell.outputs, "added": True}}
    return new[cell.cell_type](cell.source, metadata=metadata)


def _saved_answer(test: NotebookNode, above: list[NotebookNode]) -> list[NotebookNode]:
    """A cell that brings back the answer which the student's check saw, to be judged again."""
    saved = json.dumps(remarks(test)["outputs"], ensure_ascii=False)
    if saved != "[]" and not _FAILURE.search(saved):
        remarks(test)["doubt_if_failed"] = "It fails here, but did not for the student."
    if not (found := _ANSWER_NAME.search(test.source)):
        return []
    name, is_drawn = found[1], found[1] in _drawn_names(above)
    if record := _RECORD.search(saved):
        value = f'recorded("{record[1]}")'
        # A drawing does not come back when the notebook runs again, but a formula's value should.
        value = value if is_drawn else f'compared({value}, globals().get("{name}"))'
        code = f"from segtools.exercises.recording import compared, recorded\n\n{name} = {value}"
        return [nbformat.v4.new_code_cell(f"{RECORD_TITLE}\n{code}")]
    if not is_drawn:
        return []
    if not _FAILURE.search(saved):
        remarks(test)["doubts"] = ["The answer comes from an explorer, and was not recorded."]
    return [nbformat.v4.new_code_cell(f"{name} = ...  # the example's drawing is not an answer")]


def _drawn_names(cells: list[NotebookNode]) -> set[str]:
    """The variables whose values come from an explorer, directly or through others."""
    statements, drawn = [], set[str]()
    for code in (cell.source for cell in cells if cell.cell_type == "code"):
        with suppress(SyntaxError, ValueError):
            statements += ast.parse(TransformerManager().transform_cell(code)).body
    for statement in (each for each in statements if not isinstance(each, ast.FunctionDef)):
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        reads_one = any(name.id in drawn for name in names if isinstance(name.ctx, ast.Load))
        opens_one = re.search(r"(Explorer|\bexplore)\(", ast.unparse(statement))
        drawn = drawn | stored if reads_one or opens_one else drawn - stored
    return drawn


def _doubt_blanks(cells: list[NotebookNode], released: list[NotebookNode]) -> None:
    """Where there is no answer, a marker should look if it may be in a cell that has no place."""
    added = [cell for cell in cells if remarks(cell).get("added")]
    blanks, code = {cell.source for cell in released}, "\n".join(cell.source for cell in added)
    defined = set(re.findall(r"(?<=^def )\w+|^\w+(?= *=)", code, re.M))
    doubt = "The answer may be in one of the cells that the student added."
    for cell in filter(is_grade, cells):
        if is_solution(cell) and cell.source in blanks and added:
            remarks(cell)["doubts"] = [doubt]
        elif is_test(cell) and defined & set(re.findall(r"\((\w+)\)", cell.source)):
            remarks(cell).setdefault("doubt_if_failed", doubt)
