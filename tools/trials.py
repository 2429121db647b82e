"""Try a lesson as students do: solve it, use its explorers, and follow its hints."""

import ast
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from segtools import OnSlice, Rectangle
from segtools.teaching.sources import read_cells, tagged
from segtools.widgets.controls import Checkbox, Choice, Control, Slider
from segtools.widgets.explorer import Explorer
from tools.rerun import Session, session
from tools.student_files import FOLDER, uploads, write_files

ALTERNATIVE = "  # or: "
_TO_PASTE = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
_SPEAKS_OF_EXPLORER = re.compile(r"#.*\bexplorer", re.I)


class Trial:
    """A lesson, open in a folder that holds a student's files."""

    def __init__(self, source: Path, running: Session) -> None:
        self._source, self._session = source, running
        self._files = _files_here()
        self._solved, self._unanswered = (
            [cell.source for cell in read_cells(source, solved=solved) if cell.cell_type == "code"]
            for solved in (True, False)
        )

    def check_claims(self) -> None:
        """With the solutions in place, every claim holds and every check passes."""
        cells = read_cells(self._source, solved=True, claims=True)
        cells = [cell for cell in cells if cell.cell_type == "code"]
        runs = self._session.run_all([cell.source for cell in cells])
        for cell, run in zip(cells, runs, strict=True):
            if tagged(cell, "check"):
                assert repr(run.value).startswith("✓"), f"{cell.source} says: {run.value!r}"
            elif isinstance(run.value, Explorer):
                assert not run.value.error, f"{cell.source} shows: {run.value.error}"

    def check_explorers(self) -> None:
        """No use of an explorer stops Run All, or reaches a cell that does not say so."""
        notebooks = self._solved, self._unanswered
        before = [self._session.run_all(cells) for cells in notebooks]
        makers = {each: run for runs in before for run in runs for each in run.explorers}
        for explorer, maker in makers.items():
            with _noting(f"With the explorer of this cell:\n{maker.source}"):
                example = explorer.work
                for use in _uses(explorer):
                    with _noting(f"After this: {use}"), self._session.aside(explorer):
                        _ = explorer.frames
                        for cells, runs in zip(notebooks, before, strict=True):
                            if any(explorer in run.explorers for run in runs):
                                self._rerun_readers(cells, runs)
                explorer.work = example
        self._check_files()

    def _rerun_readers(self, cells: list[str], before: list) -> None:
        for run in self._session.run_all(cells):
            assert run in before or _SPEAKS_OF_EXPLORER.search(run.source), (
                f"This cell depends on an explorer, and no comment says so:\n{run.source}"
            )

    def check_hints(self) -> None:
        """Every line to change or to paste runs as written, and harms none of the files."""
        self._session.run_all(self._solved)
        for hint, cells in hinted_notebooks(self._source):
            with _noting(f"After following this hint:\n{hint}"), self._session.aside():
                runs = self._session.run_all(cells)
                if FOLDER in hint:
                    printed = "".join(run.printed for run in runs)
                    lost = [
                        path.name for path in Path(FOLDER).iterdir() if path.name not in printed
                    ]
                    assert not lost, f"Neither in the table nor named as skipped: {lost}"
                self._check_files()

    def _check_files(self) -> None:
        now, text = _files_here(), self._source.read_text("utf-8")
        for path, contents in self._files.items():
            assert now.get(path) == contents, f"The student's {path} has changed."
        for path in now.keys() - self._files.keys():
            assert path.name in text, f"The lesson writes {path}, and does not announce it."


@contextmanager
def trial(source: Path, photo: Path | None = None) -> Iterator[Trial]:
    """Open a lesson. `photo` takes the place of the student's "mine.jpg"."""
    with tempfile.TemporaryDirectory() as home:
        write_files(Path(home))
        if photo:
            Path(home, "mine.jpg").write_bytes(photo.read_bytes())
        with session(Path(home)) as running:
            yield Trial(source, running)


def hinted_notebooks(source: Path) -> Iterator[tuple[str, list[str]]]:
    """Each hint in the lesson's text, and the code cells of a student who has followed it."""
    cells = read_cells(source, solved=True)
    code = [cell.source if cell.cell_type == "code" else "" for cell in cells]
    for number, cell in enumerate(cells):
        earlier, later = code[:number], code[number + 1 :]
        if cell.cell_type == "code":
            for line, changed in alternatives(cell.source):
                yield line, [*earlier, changed, *later]
        else:
            for block in _TO_PASTE.findall(cell.source):
                yield block, [*earlier, block, *later]


def alternatives(cell: str) -> Iterator[tuple[str, str]]:
    """For each `name = value  # or: other` in a cell, the changed line and the changed cell."""
    lines, tree = cell.splitlines(), ast.parse(cell)
    assignments = {node.end_lineno: node for node in ast.walk(tree) if isinstance(node, ast.Assign)}
    for number, line in enumerate(lines, start=1):
        for other in line.split(ALTERNATIVE)[1:]:
            assert number in assignments, f"This is not the end of an assignment: {line}"
            node = assignments[number]
            value, node.value = node.value, ast.parse(other, mode="eval").body
            yield ast.unparse(node), ast.unparse(tree)
            node.value = value


def _uses(explorer: Explorer) -> Iterator[str]:
    """Do to an explorer what a student can, and name each step once it is done."""
    example = explorer.work
    exec(explorer.code, {})  # what Copy as code gives
    for name, control in explorer.controls.items():
        for value in _ends(control):
            if value != example.settings[name] and not control.disabled:
                explorer.set(**{name: value})
                yield f"{name} = {value!r}"
                explorer.work = example
    for button in explorer.buttons:
        explorer.press(button)
        yield f"the button {button}"
        explorer.work = example
    explorer.shapes = ()
    yield "Clear"
    for kind, image in uploads(explorer.dimensions).items():
        try:
            explorer.upload(image)
        except ValueError:  # the student is told why, and keeps the image from before
            continue
        yield f"uploading a {kind} image"
        if explorer.tools:
            size = image.shape[: explorer.dimensions]
            explorer.shapes = _a_box_of_each_label(size, len(explorer.label_names))
            explorer.picked = [side // 2 for side in size]
            yield f"uploading a {kind} image, drawing, and clicking a pixel"


def _ends(control: Control) -> tuple:
    if isinstance(control, Slider):
        return (control.min, control.max) if control.steps else control.limits
    if isinstance(control, Choice):
        is_scale = all(isinstance(option, int | float) for option in control.options)
        return (control.options[0], control.options[-1]) if is_scale else control.options
    assert isinstance(control, Checkbox)
    return False, True


def _a_box_of_each_label(size: tuple[int, ...], labels: int) -> list:
    corners = np.array([[0.1, 0.1, 0.3, 0.3], [0.4, 0.4, 0.7, 0.7]]) * np.tile(size[-2:], 2)
    boxes = [Rectangle(*box, label=label) for label, box in enumerate(corners[:labels], start=1)]
    return boxes if len(size) == 2 else [OnSlice(0, size[0] // 2, box) for box in boxes]


def _files_here() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def _noting(note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise
