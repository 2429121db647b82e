"""Make an nbgrader course from lessons and projects."""

import re
import runpy
from pathlib import Path

import numpy as np
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment

from segtools.exercises.scoring import given
from segtools.teaching import handouts
from segtools.teaching.class_lists import read_class_list
from segtools.teaching.course import Course, start_course
from segtools.teaching.handouts import without_links, write_handout, write_notebook
from segtools.teaching.sources import (
    CHECK,
    all_sources,
    as_notebook,
    files_named,
    marked_cells,
    tagged,
    write_files,
)

POINTS = {"easy": 1, "medium": 2, "hard": 3, "written": 2}
_HIDDEN_TEST = """
# BEGIN HIDDEN TESTS
verdict = {check}({answer}, seed={seed})
print(verdict)
assert verdict, "No points: see the message above."
# END HIDDEN TESTS"""


def assign(root: Path, sources: list[Path], class_list: Path | None) -> None:
    """Add the sources and the students to the course, which is made if need be."""
    students = read_class_list(class_list) if class_list else None
    course = start_course(root)
    if students:
        course.enroll(students)
        print(f"{len(students.rows)} students, by {students.id_column}: {', '.join(students.rows)}")
    for source in sources:
        _add_source(course, source)
    present = sorted(path.stem for path in course.root.glob("source/*/*.ipynb"))
    for name in [source.stem for source in sources] or present:
        if (course.lesson_folder(name) / "make_key.py").exists() and not course.students():
            raise ValueError("Each student gets a project's data of their own, so give --students.")
        GenerateAssignment(course.directory(name), config=course.config, force=True).start()
        _write_handouts(course, name)
        with course.gradebook() as book:
            print(f"{name}: {book.find_assignment(name).max_score:g} points")


def _add_source(course: Course, source: Path) -> None:
    name = source.stem
    if source not in all_sources():  # so that grading does not depend on where its folder is
        files = files_named(source.read_text("utf-8"), source.parent)
        write_files(course.root / "lessons" / name, files)
    if (path := course.notebook("source", name)).exists():
        print(f"Kept {path}, which may hold your edits. To start it afresh, delete it.")
    else:
        write_notebook(path, source_notebook(source, course.seed(name)))


def source_notebook(source: Path, seed: int) -> NotebookNode:
    """The instructor's version: solutions, points, hidden tests and cells to mark by hand."""
    cells, level = without_links(marked_cells(source)), "medium"
    for number, cell in enumerate(cells):
        if cell.cell_type == "markdown" and (found := re.findall(r"^#+ .*", cell.source, re.M)):
            level = next((word for word in POINTS if f"({word}" in found[-1]), "medium")
        points = cell.metadata.pop("points", None)
        if tagged(cell, "check"):
            check, answer = CHECK.findall(cell.source)[-1]
            cell.source += _HIDDEN_TEST.format(check=check, answer=answer, seed=seed)
            _mark(cell, f"test-{number}", points or POINTS[level], solution=False)
        elif "BEGIN HIDDEN TESTS" in cell.source:
            _mark(cell, f"test-{number}", points, solution=False)
        elif tagged(cell, "written"):
            _mark(cell, f"written-{number}", points or POINTS["written"], solution=True)
        elif tagged(cell, "exercise"):
            _mark(cell, f"answer-{number}", points, solution=True)
    return as_notebook(cells)


def _mark(cell: NotebookNode, name: str, points: float | None, *, solution: bool) -> None:
    """To nbgrader, a cell with points is a test, or if it is a solution, is marked by hand."""
    cell.metadata["nbgrader"] = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    } | ({} if points is None else {"points": points})


def _write_handouts(course: Course, name: str) -> None:
    cells, files = course.cells("release", name), course.files(name)
    if not (script := course.lesson_folder(name) / "make_key.py").exists():
        write_handout(course.root / "handouts" / f"{name}.ipynb", cells, files)
        return
    make_key = runpy.run_path(str(script))["make_key"]
    for student in course.students():
        # The key is kept, so that no update can change data that a student already has.
        if not (key := course.key(name, student)).exists():
            rng = np.random.default_rng(course.seed(name, student))
            write_files(key.parent, {key.name: handouts.packed(make_key(rng))})
        data = handouts.folded_cell(handouts.data_source(given(key)))
        own = [data if tagged(cell, "data") else cell for cell in cells]
        write_handout(course.root / "handouts" / name / f"{student}_{name}.ipynb", own, {})
