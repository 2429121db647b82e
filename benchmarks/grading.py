"""Grade a simulated class on lesson 1, and compare each score with what that student deserves.

python -m benchmarks.grading [STUDENTS [SECONDS_FOR_A_CELL]]
"""

import copy
import csv
import itertools
import json
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import nbformat

from segtools.launcher import main as segtools
from segtools.teaching.authoring import execute
from segtools.teaching.sources import lesson_sources, read_cells, tagged

LESSON = lesson_sources()[1]
# What each kind of student does to the first function that they are to write.
_BODIES = {
    "wrong": "return 0",
    "raising": "return undefined",
    "quitting": "exit()",
    "crashing": "import os; os._exit(1)",
    "looping": "while True:\n        try: print('again'); __import__('time').sleep(0.01)\n"
    "        except BaseException: pass",
}
KINDS = ("right", "empty", "colab", "drawn", "damaged", "absent", "edited", *_BODIES)


def solve(handout: Path, source: Path) -> nbformat.NotebookNode:
    """The handout with the model answers typed in."""
    notebook = nbformat.read(handout, 4)
    answers = [c for c in read_cells(source, solved=True) if _is_answer(c)]
    for cell, answer in zip(filter(_is_answer, notebook.cells), answers, strict=True):
        cell.source = answer.source
    return notebook


def _is_answer(cell: nbformat.NotebookNode) -> bool:
    return tagged(cell, "exercise") or tagged(cell, "written")


def _points(cell: nbformat.NotebookNode) -> float:
    return cell.metadata.nbgrader.points if tagged(cell, "check") else 0


def submission(kind: str, handout: Path, solved: nbformat.NotebookNode) -> tuple[str, str]:
    """The text of such a student's file, and the score that the gradebook should show."""
    notebook = copy.deepcopy(solved)
    cells, score = notebook.cells, sum(map(_points, notebook.cells))
    if kind == "empty":
        return handout.read_text("utf-8"), "0"
    if kind == "damaged":
        return handout.read_text("utf-8")[:4096], ""
    if kind in _BODIES:
        cell = next(c for c in cells if tagged(c, "exercise") and c.source.startswith("def "))
        name = re.match(r"def (\w+)", cell.source)[1]
        cell.source = f"def {name}(*arguments):\n    {_BODIES[kind]}"
        score -= sum(_points(c) for c in cells if c.source.endswith(f"({name})"))
    if kind == "drawn":  # the answer came from an explorer, which starts afresh in grading
        test = next(c for c in cells if "data-answer" in str(c.get("outputs")))
        name = re.search(r"\((\w+)\)$", test.source)[1]
        cells[cells.index(test) - 1].source = f"{name} = None"
    if kind == "edited":  # no tests, a photo that is not handed in, and a warning
        next(c for c in cells if tagged(c, "image")).source = "photo = open('mine.jpg')"
        notebook.cells = [c for c in cells if not tagged(c, "check")]
        cell = next(c for c in cells if tagged(c, "exercise") and c.source.startswith("def "))
        cell.source = cell.source.replace(":\n", ":\n    __import__('warnings').warn('hm')\n", 1)
    if kind == "colab":  # an older format, with ids of its own, and at worst no other metadata
        notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
        for cell in cells:
            cell.metadata = {"id": cell.pop("id")[::-1]}
            cell.source = cell.source.splitlines(keepends=True)
    return json.dumps(notebook), f"{score:g}"


def grade_class(
    folder: Path, kinds: list[str], timeout: int, options: Sequence[str] = ()
) -> tuple[dict[str, dict], dict[str, str]]:
    """By student: the gradebook's row, and the score that they deserve."""
    course, students = folder / "course", [f"{kind}{n}" for n, kind in enumerate(kinds)]
    (folder / "students.csv").write_text("\n".join(["id", *students]))
    segtools(["assign", str(course), "1", "--students", str(folder / "students.csv")])
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Execute.timeout = {timeout}\n")
    handout = course / "handouts" / f"{LESSON.stem}.ipynb"
    execute(solved := solve(handout, LESSON))
    deserved = dict.fromkeys(students, "0")
    names = itertools.cycle(["{}/Copy of homework (2).ipynb", "{}_123_Untitled.ipynb.txt"])
    for student, kind, name in zip(students, kinds, names, strict=False):
        if kind != "absent":
            text, deserved[student] = submission(kind, handout, solved)
            path = course / "inbox" / name.format(student)
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
    segtools(["grade", str(course), *options])
    return read_grades(course), deserved


def read_grades(course: Path, assignment: str = "") -> dict[str, dict]:
    with (course / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if assignment in ("", row["assignment"])]
    return {row["student"]: row for row in rows}


def main(count: int = 80, timeout: int = 15) -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        rows, deserved = grade_class(
            Path(folder), [KINDS[n % len(KINDS)] for n in range(count)], timeout
        )
        seconds = time.perf_counter() - start
        pages = len(list(Path(folder).glob("course/feedback/*/*/*.html")))
    wrong = [rows[student] for student in rows if rows[student]["score"] != deserved[student]]
    print(f"{len(rows)} students, {pages} feedback pages, {seconds:.0f} s, wrong scores: {wrong}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
