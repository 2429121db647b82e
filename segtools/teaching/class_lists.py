"""Read a class list as a learning platform exports it, and write grades as it imports them."""

import codecs
import csv
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

# Headings are compared by their `letters`. The first of these that a list has is the student's id.
_IDS = ("id", "username", "studentid", "emailaddress", "idnumber", "email")
_DETAILS = {
    "first_name": ("firstname", "fullname"),
    "last_name": ("lastname", "surname", "student"),
    "email": ("email", "emailaddress"),
}
_CANVAS = ("sisuserid", "sisloginid", "integrationid", "rootaccount", "section")
_PERSONAL = {*_IDS, *_CANVAS, *(name for names in _DETAILS.values() for name in names)}
# An id becomes a folder's name.
_VALID_ID = re.compile(r"\w(([\w .@'’-]|\+(?=.*@)){0,100}\w)?")


def letters(text: str) -> str:
    """What is left to compare of a name, whatever its case, punctuation and Unicode form."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


@dataclass
class ClassList:
    """A list's headings, and by student's id the columns that tell who they are."""

    header: list[str] = field(default_factory=lambda: ["id"])
    rows: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def id_column(self) -> str:
        return next(title for name in _IDS for title in self.header if letters(title) == name)

    @property
    def is_canvas(self) -> bool:
        titles = set(map(letters, self.header))
        return {"id", "section"} <= titles and bool({"student", "sisloginid"} & titles)

    def details(self, student: str) -> dict[str, str]:
        """The names and the address, under nbgrader's headings."""
        row = {letters(title): value for title, value in self.rows[student].items() if value}
        return {key: row[t] for key, titles in _DETAILS.items() for t in titles[::-1] if t in row}

    def upload(self, grades: list[dict[str, str]]) -> str:
        """The rows of grades.csv, as a CSV file with one row for each student."""
        titles = {letters(title): title for title in self.header if letters(title) in _PERSONAL}
        order = ("student", "lastname", "firstname", "id", *_CANVAS) if self.is_canvas else titles
        personal = [titles[name] for name in order if name in titles]  # Canvas goes by position
        table = pd.DataFrame(list(self.rows.values()), list(self.rows), personal)
        points = {personal[0]: "    Points Possible"}
        for grade in grades:
            column = self._grade_column(grade["assignment"])
            table.loc[grade["student"], column], points[column] = grade["score"], grade["max_score"]
        if self.is_canvas:
            table = pd.concat([pd.DataFrame([points], columns=table.columns), table])
        return table.to_csv(index=False, quoting=csv.QUOTE_ALL)  # Blackboard asks for the quotes

    def _grade_column(self, assignment: str) -> str:
        """Canvas and Blackboard know an existing column by a number at the end of its heading."""
        names = {t: re.sub(r" (\(\d+\)|\[.*\] *\|\d+)$", "", t) for t in self.header}
        return next((t for t in names if letters(names[t]) == letters(assignment)), assignment)


def read_class_list(path: Path) -> ClassList:
    """A table with a column of ids, or one id on each line."""
    header, *rows = _table(path)
    students, seen = ClassList(header), set()
    for row in rows:
        fields = {t: v for t, v in zip(header, row, strict=False) if letters(t) in _PERSONAL}
        # A program that reads Canvas's ids as numbers saves 47 as 47.0.
        name = re.sub(r"^(\d+)\.0$", r"\1", fields.get(students.id_column, ""))
        is_about_columns = students.is_canvas and set(fields.values()) <= {"", "Points Possible"}
        if row == header or is_about_columns:
            continue
        if not _VALID_ID.fullmatch(name) or name.casefold() in seen or any(row[len(header) :]):
            raise ValueError(
                f"The row {','.join(row)!r} of {path} needs an id of its own under "
                f"{students.id_column!r}, of letters, digits, spaces and _.@'-, and no more "
                "columns than the header."
            )
        seen.add(name.casefold())
        students.rows[name] = fields | {students.id_column: name}
    if not seen:
        raise ValueError(f"{path} holds no student's id.")
    return students


def _table(path: Path) -> list[list[str]]:
    """The rows from the header on, without blank lines and comments."""
    data = path.read_bytes()
    try:  # Blackboard's default is UTF-16
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"Save {path} as CSV in UTF-8.") from None
    lines = unicodedata.normalize("NFC", text).splitlines(keepends=True)
    lines = [line for line in lines if not re.match(r'"?(#[^,;\t]|sep=)', line)]
    tables = []
    for delimiter in ",;\t":
        read = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [row for words in read if any(row := [word.strip() for word in words])]
        tables += [rows[n:] for n, row in enumerate(rows) if set(_IDS) & set(map(letters, row))][:1]
    if tables:
        return max(tables, key=lambda table: len(table[0]))
    if re.search(r"[,;\t] *\S", "".join(lines)):
        raise ValueError(f"{path} needs a column headed id, Username or Email address.")
    ids = [[name] for line in lines if (name := line.strip().strip('",;'))]
    return [["id"], *(row for row in ids if letters(row[0]) not in {"name", *_PERSONAL})]
