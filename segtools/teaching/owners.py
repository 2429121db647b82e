"""Tell whose a downloaded file is, from the names that people and learning platforms give."""

import re
import unicodedata
from pathlib import Path

from segtools.teaching.class_lists import ClassList, letters

_BLACKBOARD = re.compile(r"([^/]*)_attempt_(\d{4}(?:-\d\d){5})")  # ASSIGNMENT_USER_attempt_TIME
_MOODLE = re.compile(r"([^/]*)_\d+_assignsubmission_")  # FULL NAME_NUMBER_assignsubmission_
_CANVAS = re.compile(r"(?:^|/)\w*?_(\d+)_\d+_[^/]*$")  # NAME_[LATE_]USER_FILE_


def owner(path: Path, students: ClassList, assignments: list[str]) -> str | None:
    """The student's id, or None if the path fits nobody, or several."""
    text, ids = unicodedata.normalize("NFC", path.as_posix()), list(students.rows)
    if found := _BLACKBOARD.search(text):
        fits = [each for each in ids if found[1].casefold().endswith(f"_{each.casefold()}")]
        return max(fits, key=len, default=None)
    if students.is_canvas and (found := _CANVAS.search(text)):
        return found[1] if found[1] in ids else None
    if found := _MOODLE.search(text):
        namesakes = [each for each in ids if letters(found[1]) in _spellings(students, each)]
        if len(namesakes) == 1:
            return namesakes[0]
        text, ids = _MOODLE.sub(r"\1/", text), namesakes or ids
    for name in assignments:  # "10_volumes" is not student 10's
        text = text.replace(name, " ")
    *folders, _ = parts = text.casefold().split("/")
    # A folder that is an id settles it, unless it is a mere number, which may be the week's.
    fits = [each for each in ids if each.casefold() in folders and not each.isdigit()]
    fits = fits or [each for part in parts for each in _mentioned(part, ids)]
    return fits[0] if len(set(fits)) == 1 else None


def _spellings(students: ClassList, student: str) -> set[str]:
    first, last = (students.details(student).get(key, "") for key in ("first_name", "last_name"))
    return {letters(name) for name in (student, first + last, last + first)}


def _mentioned(name: str, ids: list[str]) -> list[str]:
    """The ids that are whole words of a name, but for "ann" in "ann-marie"."""
    fits = []
    for each in ids:
        is_short_number = each.isdigit() and len(each) < 5  # as in "Lab 3", "(2)" or a date
        pattern = r"^(copy of )?{}(_|\.\D|$)" if is_short_number else r"(?<![^\W_]){}(?![^\W_])"
        if re.search(pattern.format(re.escape(each.casefold())), name):
            fits.append(each)
    return [each for each in fits if not any(each != s and each.lower() in s.lower() for s in fits)]


def attempt_time(path: Path) -> str:
    """The time in Blackboard's name of a file, or "". The file's own is that of the download."""
    return found[2] if (found := _BLACKBOARD.search(path.as_posix())) else ""


def is_receipt(path: Path) -> bool:
    """Blackboard adds a text file for each attempt."""
    return bool(re.fullmatch(rf"{_BLACKBOARD.pattern}\.txt", path.name))
