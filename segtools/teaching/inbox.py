"""Collect a course's inbox into nbgrader's `submitted`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from segtools.exercises.scoring import given
from segtools.teaching.course import Course
from segtools.teaching.handouts import DATA_TITLE, data_source, write_notebook
from segtools.teaching.owners import attempt_time, is_receipt, owner
from segtools.teaching.submissions import is_test, likeness, read_submission, remarks, restore

_LEAST_LIKENESS = 0.3  # different lessons share only a blank or two


@dataclass
class Inbox:
    """By student and assignment, the file that counts and the notes on others. "" is unknown."""

    files: dict[tuple[str, str], Path] = field(default_factory=dict)
    notes: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))


def collect(course: Course) -> Inbox:
    """Restore each student's newest notebook for each assignment."""
    folder, inbox, students = course.root / "inbox", Inbox(), course.class_list()
    released = {name: course.cells("release", name) for name in course.assignments()}
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_receipt(path)]
    for path in sorted(files, key=lambda p: (attempt_time(p), p.stat().st_mtime), reverse=True):
        short = path.relative_to(folder)
        if any(part.startswith((".", "__MACOSX")) for part in short.parts):
            continue
        student, name = owner(short, students, list(released)) or "", ""
        try:
            cells = read_submission(path)
            likest = max(released, key=lambda name: likeness(cells, released[name]))
            if likeness(cells, released[likest]) < _LEAST_LIKENESS:
                raise ValueError("it is like none of the assignments")
            name = likest
            if not student:
                raise ValueError("its name tells no one student")
            if (student, name) in inbox.files:
                raise ValueError("another file for the same assignment is as new or newer")
            notebook = restore(cells, released[name])
            _doubt_others_data(notebook, cells, course.key(name, student))
            _submit(course, student, name, notebook)
            inbox.files[student, name] = short
        except (OSError, ValueError) as error:
            inbox.notes[student, name].append(f"Skipped {short.as_posix()}: {error}.")
    return inbox


def _doubt_others_data(notebook: NotebookNode, cells: list[NotebookNode], key: Path) -> None:
    data = [cell.source.strip() for cell in cells if cell.source.startswith(DATA_TITLE)]
    if data and key.exists() and data_source(given(key)) not in data:
        for test in filter(is_test, notebook.cells):
            remarks(test)["doubts"] = ["The notebook's data is not what this student was given."]


def _submit(course: Course, student: str, name: str, notebook: NotebookNode) -> None:
    path = course.notebook("submitted", name, student)
    remarks(notebook)["format"] = 2
    earlier = nbformat.read(path, 4) if path.exists() else None
    if earlier == notebook:
        return
    # Version 0.2 stored less of the same work, and the marks that it got stand.
    if not earlier or remarks(earlier).get("format") or _answers(earlier) != _answers(notebook):
        course.forget_results(name, student)
    write_notebook(path, notebook)


def _answers(notebook: NotebookNode) -> list[object]:
    texts = (c.source for c in notebook.cells if not c.source.startswith("*As the student saved"))
    return [re.findall(r'recorded\("(.*?)"', text) or text for text in texts]
