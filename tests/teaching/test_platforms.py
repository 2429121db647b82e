"""Class lists, names of downloads and tables of grades, as the learning platforms have them."""

import csv
import unicodedata
from pathlib import Path

import pytest

from segtools.teaching.class_lists import ClassList, read_class_list
from segtools.teaching.owners import owner

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,cells (901),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,30.00,(read only)
"O'Brien, Sean",47,s1,sob,A,,
"Núñez, José",4711,s2,jn,B,12.00,40
"""
MOODLE = """\
"First name","Last name","ID number",Institution,"Email address","Assignment: Lab (Real)"
Sean,O'Brien,,,sean.o'brien@example.edu,-
José,Núñez,,,jose+uni@example.edu,-
Wei,Li,,,wei1@example.edu,-
Wei,Li,,,wei2@example.edu,-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"cells [Total Pts: 30 Score] |77"
"Lee"\t"Ann"\t"ann"\t"1"\t""
"Fox"\t"Mary Ann"\t"mary_ann"\t"2"\t""
"""
PLAIN = "ann\nann-marie\nbob\n47110\nSean O'Brien\n"
NUMBERS = "\n".join(map(str, range(1, 31)))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "list").write_text(text, "utf-16" if text is BLACKBOARD else "utf-8")
        return read_class_list(tmp_path / "list")

    return read


@pytest.mark.parametrize(
    ("text", "name", "student"),
    [
        (PLAIN, "ann/Copy of bob.ipynb", "ann"),
        (PLAIN, "week 2/ANN_lesson.ipynb", "ann"),
        (PLAIN, "ann-marie_lesson.ipynb", "ann-marie"),
        (PLAIN, "doejane_LATE_47110_99_lesson.ipynb", "47110"),
        (PLAIN, "joanna.ipynb", None),
        (PLAIN, "ann and bob.ipynb", None),
        (PLAIN, "from ann/bob.ipynb", None),
        (PLAIN, "Sean OBrien_12_assignsubmission_file/a.ipynb", "Sean O'Brien"),
        (PLAIN, "Bob Ray_47110_assignsubmission_file/a.ipynb", "bob"),
        (NUMBERS, "Lab 3/12_10_volumes (2).ipynb", "12"),
        (NUMBERS, "Lab 3/12/lesson.ipynb", "12"),
        (NUMBERS, "Lab 3/Copy of 12.ipynb", "12"),
        (NUMBERS, "Lab 3/10_volumes.ipynb", None),
        (NUMBERS, "lab_3/lesson-1.ipynb", None),
        (NUMBERS, "3/12.ipynb", None),
        (CANVAS, "submissions/obriensean_47_4711_10_volumes-1.ipynb", "47"),
        (CANVAS, "núñezjosé_LATE_4711_47_47_cells.ipynb", "4711"),
        (CANVAS, "leftalready_5_4711_cells.ipynb", None),
        (MOODLE, "Sean OBrien_5_assignsubmission_file_/a.ipynb", "sean.o'brien@example.edu"),
        (MOODLE, "Lab/Núñez José_6_assignsubmission_file_a.ipynb", "jose+uni@example.edu"),
        (MOODLE, "Wei Li_7_assignsubmission_file/a.ipynb", None),
        (MOODLE, "Wei Li_7_assignsubmission_file/wei2@example.edu_a.ipynb", "wei2@example.edu"),
        (BLACKBOARD, "Lab 1_mary_ann_attempt_2026-03-11-09-00-00_a.ipynb", "mary_ann"),
        (BLACKBOARD, "Lab 1_ann_attempt_2026-03-11-09-00-00_mary_ann.ipynb", "ann"),
        (BLACKBOARD, "Lab 1_left_attempt_2026-03-11-09-00-00_ann.ipynb", None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_whose_file(read, text, name, student):
    for form in ("NFC", "NFD"):
        assert owner(Path(unicodedata.normalize(form, name)), read(text), ["10_volumes"]) == student


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            CANVAS,
            "Student,ID,SIS User ID,SIS Login ID,Section,cells (901),coast\n"
            "    Points Possible,,,,,30,20\n"
            '"O\'Brien, Sean",47,s1,sob,A,12.5,',
        ),
        (
            MOODLE,
            "First name,Last name,ID number,Email address,cells,coast\n"
            "Sean,O'Brien,,sean.o'brien@example.edu,12.5,",
        ),
        (
            BLACKBOARD,
            "Last Name,First Name,Username,Student ID,cells [Total Pts: 30 Score] |77,coast\n"
            "Lee,Ann,ann,1,12.5,",
        ),
    ],
    ids=["Canvas", "Moodle", "Blackboard"],
)
def test_grades_go_back_with_one_row_for_each_student(read, text, expected):
    students = read(text)
    grades = [
        {"student": student, "assignment": name, "score": score, "max_score": most}
        for name, score, most in [("cells", "12.5", "30"), ("coast", "", "20")]
        for student in students.rows
    ]
    rows = list(csv.reader(students.upload(grades).splitlines()))
    start = list(csv.reader(expected.splitlines()))
    assert rows[: len(start)] == start and len(rows) == len(start) + len(students.rows) - 1


@pytest.mark.parametrize("above", ["", "\ufeff", "Class list, spring\n\n", "# saved\n", "sep=;\n"])
def test_what_stands_above_the_header_changes_nothing(read, above):
    students = read(f'{above}Last Name;Username;year\n"Núñez; Jr";s1;3\n;;\n')
    assert list(students.rows) == ["s1"] and students.details("s1") == {"last_name": "Núñez; Jr"}


def test_canvas_ids_survive_a_program_that_reads_them_as_numbers(read):
    assert list(read(CANVAS.replace(",47,", ",47.0,")).rows) == ["47", "4711"]


@pytest.mark.parametrize(
    "order", [(6, 5, 4, 3, 2, 1, 0), (1, 0, 2, 3, 4, 5, 6), (0, 5, 4, 1, 3, 2, 6)]
)
def test_reordered_canvas_columns_go_back_in_the_order_that_canvas_needs(read, order):
    rows = csv.reader(CANVAS.splitlines())
    students = read("\n".join(",".join(f'"{row[n]}"' for n in order) for row in rows))
    assert owner(Path("obriensean_47_4711_cells.ipynb"), students, ["cells"]) == "47"
    grade = {"student": "47", "assignment": "cells", "score": "12.5", "max_score": "30"}
    assert list(csv.reader(students.upload([grade]).splitlines())) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "cells (901)"],
        ["    Points Possible", "", "", "", "", "30"],
        ["O'Brien, Sean", "47", "s1", "sob", "A", "12.5"],
        ["Núñez, José", "4711", "s2", "jn", "B", ""],
    ]


def test_a_heading_is_no_student(read):
    for title in ["", "id\n", "Username\n", "Name\n"]:
        assert list(read(f"{title}ann\nbob\n").rows) == ["ann", "bob"]
    assert ClassList().id_column == "id"


@pytest.mark.parametrize("text", ["", "name,year\nAnn,3", "id\n../ann", "ann\nAnn", "id,year\n,3"])
def test_bad_lists_are_refused(read, text):
    with pytest.raises(ValueError, match="id"):
        read(text)
