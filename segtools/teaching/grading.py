"""Have nbgrader grade a course's inbox, and write the feedback and the tables of grades."""

import logging
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from traitlets.utils.importstring import import_item

from segtools.files import write_atomically
from segtools.teaching.course import Course
from segtools.teaching.inbox import Inbox, collect
from segtools.teaching.preprocessors import STOPPED, ExecuteEveryCell, MakeInert
from segtools.teaching.sandbox import check_sandbox
from segtools.teaching.submissions import remarks

_TROUBLES = {  # errors that may be the grading computer's doing, and not the student's
    STOPPED: "A cell was stopped",
    "ModuleNotFoundError": "An import failed",
    "MemoryError": "A cell met the memory limit",
}


def grade(root: Path, *, again: bool = False, sandbox: bool = True) -> None:
    """Grade what is new or changed, or all `again`. Marks given by hand are kept."""
    course = Course(root)
    if not (course.students() and course.assignments()):
        raise ValueError(
            "Add students and lessons first: segtools assign COURSE 0 1 --students FILE"
        )
    _check_steps(course)
    course.config.ExecuteEveryCell.sandbox = sandbox
    if sandbox:
        check_sandbox(course.root, ExecuteEveryCell(config=course.config).gigabytes)
    inbox = collect(course)
    # Work stays submitted when its file leaves the inbox.
    expected = product(course.assignments(), course.students())
    work = [pair for pair in expected if course.notebook("submitted", *pair).exists()]
    with (course.root / "grading.log").open("w", encoding="utf-8") as file:
        log = logging.Logger(__name__, logging.INFO)
        log.addHandler(logging.StreamHandler(file))
        for number, (name, student) in enumerate(work, 1):
            print(f"{number}/{len(work)} {student}: {name}", flush=True)
            _grade_one(course, student, name, log, again)
    write_gradebook(course, inbox)


def _check_steps(course: Course) -> None:
    """nbgrader's own step would run the code unconfined, and score by what is displayed."""
    autograde = Autograde(course.directory(), config=course.config)
    feedback = GenerateFeedback(course.directory(), config=course.config)
    listed = autograde.sanitize_preprocessors + autograde.autograde_preprocessors
    steps = [import_item(s) if isinstance(s, str) else s for s in listed + feedback.preprocessors]
    runners = [s for s in steps if not isinstance(s, type) or issubclass(s, ExecutePreprocessor)]
    if runners != [ExecuteEveryCell] or MakeInert not in steps:
        raise ValueError(
            "Nothing was run, since nbgrader_config.py replaces the steps that confine students' "
            "code. It must call configure(c), and keep the preprocessors that this sets."
        )


def _grade_one(course: Course, student: str, name: str, log: logging.Logger, again: bool) -> None:
    # The feedback comes last, so without it an earlier run was cut short.
    is_due = again or not _feedback(course, student, name).exists()
    directory = course.directory(name, student)
    try:
        with warnings.catch_warnings(action="ignore"):  # nbgrader's, about its own database
            if is_due:
                course.forget_results(name, student)
                Autograde(directory, config=course.config, log=log).start()
                _list_for_marking(course, student, name)
            GenerateFeedback(directory, config=course.config, log=log, force=True).start()
    except NbGraderException:
        print("  failed: see grading.log")


def _list_for_marking(course: Course, student: str, name: str) -> None:
    with course.gradebook() as book:
        for cell in course.cells("autograded", name, student):
            if remarks(cell).get("doubts"):
                place = cell.metadata.nbgrader.grade_id, name, name, student
                book.find_grade(*place).needs_manual_grade = True
        book.db.commit()


def _feedback(course: Course, student: str, name: str) -> Path:
    return course.notebook("feedback", name, student).with_suffix(".html")


def write_gradebook(course: Course, inbox: Inbox) -> None:
    """One row for each student and assignment, which says why a score may need a look."""
    expected = product(course.assignments(), course.students())
    with course.gradebook() as book:
        rows = [_row(course, book, inbox, student, name) for name, student in expected]
    # An assignment that nobody has handed in is not due, and its zeros must not be uploaded.
    begun = {row["assignment"] for row in rows if row["file"] or row["score"] not in ("", "0")}
    upload = course.class_list().upload([row for row in rows if row["assignment"] in begun])
    write_atomically(course.root / "upload.csv", upload.encode())
    for (student, name), notes in inbox.notes.items():
        for note in [] if student else notes:  # a file of nobody's gets a row of its own
            rows.append({"assignment": name, "answers_to_mark": 0, "notes": note})
            print(note)
    table = pd.DataFrame(rows).to_csv(index=False, lineterminator="\r\n")
    write_atomically(course.root / "grades.csv", table.encode("utf-8-sig"))
    print(f"Wrote {course.root / 'grades.csv'}, and upload.csv for your learning platform")
    print(f"Rows with notes: {sum(bool(row['notes']) for row in rows)}")
    print(f"Answers to mark by hand: {sum(row['answers_to_mark'] for row in rows)}")


def _row(course: Course, book: Gradebook, inbox: Inbox, student: str, name: str) -> dict[str, Any]:
    file = inbox.files.get((student, name))
    notes = inbox.notes[student, name] + inbox.notes[student, ""]
    score, unmarked = "", set()
    if _feedback(course, student, name).exists():
        work = book.find_submission(name, student)
        score = f"{work.score:g}"
        unmarked = {grade.name for grade in work.notebooks[0].grades if grade.needs_manual_grade}
        notes = _troubles(course.cells("autograded", name, student), unmarked) + notes
    elif course.notebook("submitted", name, student).exists():
        notes = ["Grading failed: see grading.log.", *notes]
    else:
        # A skipped file may hold the work, so that row is left for the instructor to fill.
        notes += inbox.notes["", name] + inbox.notes["", ""]
        score, notes = "" if notes else "0", ["No notebook.", *notes]
    return {
        "student": student,
        "last_name": book.find_student(student).last_name,
        "first_name": book.find_student(student).first_name,
        "assignment": name,
        "score": score,
        "max_score": f"{book.find_assignment(name).max_score:g}",
        "answers_to_mark": len(unmarked),
        "file": f"inbox/{file.as_posix()}" if file else "",
        "notes": " ".join(notes),
    }


def _troubles(cells: list[NotebookNode], unmarked: set[str]) -> list[str]:
    notes = []
    for cell in cells:
        errors = (output for output in cell.get("outputs", []) if output.get("ename") in _TROUBLES)
        notes += [f"{_TROUBLES[error.ename]}: {error.evalue[:100]}." for error in errors]
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id")) in unmarked:
            notes += [f"{name}: {doubt}" for doubt in remarks(cell).get("doubts", [])]
    return list(dict.fromkeys(notes))
