"""From `segtools assign` to the gradebook, with nbgrader."""

import base64
import csv
import io
import shutil
import socket
import sys
import unicodedata
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest

pytest.importorskip("nbgrader", reason="needs the grade extra")

from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from benchmarks.grading import grade_class, read_grades, solve
from segtools.exercises.checker import hand_in
from segtools.exercises.scoring import load_key
from segtools.launcher import main
from segtools.samples import bundled_folder
from segtools.teaching import preprocessors
from segtools.teaching.assignments import assign, source_notebook
from segtools.teaching.authoring import execute
from segtools.teaching.course import Course
from segtools.teaching.handouts import DATA_TITLE
from segtools.teaching.inbox import collect
from segtools.teaching.sources import WRITTEN_BLANK, blanked, lesson_sources, read_cells, tagged
from segtools.teaching.submissions import remarks

pytestmark = [
    pytest.mark.grading,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::sqlalchemy.exc.SAWarning"),
]
needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
SANDBOX = [] if shutil.which("bwrap") else ["--no-sandbox"]

TINY = """\
# %% [markdown]
# # Tiny

# %%
def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION

# %% points=3
# Graded here.
# BEGIN HIDDEN TESTS
assert double(4) == 8
# END HIDDEN TESTS

# %% [markdown]
# Why?

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# By definition.
# <!-- END SOLUTION -->

# %%
number = 6  # SOLUTION

# %% points=2
from segtools.exercises.checker import hand_in

hand_in(number)
# BEGIN HIDDEN TESTS
2 * (number == 6) + 0.75 * (number == 5)
# END HIDDEN TESTS
"""
CODE, TEST, WRITTEN, NUMBER, HAND_IN = 2, 3, 5, 6, 7  # places in its handout
RIGHT = "def double(x): return 2 * x"


def new_course(folder, sources, students=("ann", "bob")):
    folder.mkdir(exist_ok=True)
    (folder / "students.txt").write_text("\n".join(students), "utf-8")
    assign(folder / "course", sources, folder / "students.txt")
    return Course(folder / "course")


def tiny_course(folder, students=("ann", "bob")):
    (folder / "tiny").mkdir()
    (folder / "tiny" / "tiny.py").write_text(TINY)
    return new_course(folder, [folder / "tiny" / "tiny.py"], students)


@pytest.fixture
def tiny(tmp_path):
    return tiny_course(tmp_path)


def hand_in_tiny(course, file, sources=None, outputs=None, before=None):
    """The handout with other `sources` and `outputs`, and with new cells `before` some."""
    notebook = nbformat.read(course.root / "handouts" / "tiny.ipynb", 4)
    for place, source in (sources or {}).items():
        notebook.cells[place].source = source
    for place, saved in (outputs or {}).items():
        notebook.cells[place].outputs = saved
    for place, cell in sorted((before or {}).items(), reverse=True):
        notebook.cells.insert(place, cell)
    (course.root / "inbox" / file).parent.mkdir(exist_ok=True)
    nbformat.write(notebook, course.root / "inbox" / file)


def recording(answer):
    return {HAND_IN: [new_output("execute_result", {"text/html": hand_in(answer)._repr_html_()})]}


def png(shade):
    Image.new("L", (4, 4), shade).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def feedback(course, student, name="tiny"):
    page = course.notebook("feedback", name, student).with_suffix(".html").read_text("utf-8")
    return BeautifulSoup(page, "html.parser").body


ATTACK = '<script>alert(1)</script><img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A class that has done all that once gave a wrong score, graded once for many tests."""
    display = "from IPython.core.interactiveshell import InteractiveShell as Shell\n"
    display += "Shell.ast_node_interactivity = '{}'\n%precision 0"
    screenshot = new_markdown_cell(
        f"See ![it](attachment:my%20shot.png) {ATTACK} [this](javascript:alert(1)) as $a<b$.",
        attachments={"my shot.png": {"image/png": png(10)}},
    )
    saved = [
        new_output("stream", text="IoU on my photo: 0.123\n"),
        new_output("display_data", {"image/png": png(20)}),
        new_output("display_data", {"text/html": ATTACK, "application/javascript": "alert(1)"}),
        new_output("display_data", {"image/svg+xml": '<svg onload="alert(1)"></svg>'}),
    ]
    shows = f"from IPython.display import HTML\nHTML({ATTACK!r})"
    drawing = "SomeExplorer = lambda: 6\nexplorer = SomeExplorer()\nseen = explorer\nnumber = seen"
    passed = {TEST: [new_output("stream", text="fine")]}
    work = {
        "blank": {
            "sources": {CODE: display.format("all") + "\ndouble = abs"},
            "before": {1: new_markdown_cell("My answer is up here.")},
        },
        "partial": {
            "sources": {CODE: f"{display.format('none')}\n{RIGHT}", NUMBER: "number = 5"},
        },
        "pictures": {
            "sources": {CODE: f"print('IoU on the example:', 9 / 10)\n{RIGHT}"},
            "outputs": {CODE: saved},
            "before": {WRITTEN: screenshot, NUMBER: new_code_cell(shows)},
        },
        "stale": {"sources": {NUMBER: "number = 6"}, "outputs": recording(5) | passed},
        "cleared": {"sources": {NUMBER: drawing}},
        "drawn": {"sources": {NUMBER: drawing}, "outputs": recording(5)},
        "stopped": {
            "sources": {CODE: RIGHT, NUMBER: "import os; os._exit(1)"},
            "before": {CODE: new_code_cell("import time; time.sleep(60)")},
        },
    }
    course = tiny_course(tmp_path_factory.mktemp("class"), [*work, "absent"])
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Execute.timeout = 8\n")
    for student, changes in work.items():
        hand_in_tiny(course, f"{student}.ipynb", **changes)
    main(["grade", str(course.root), *SANDBOX])
    return course


@pytest.mark.parametrize(
    ("student", "score", "to_mark", "words"),
    [
        ("blank", "0", "1", ["written-4: The answer may be in one of the cells"]),
        ("partial", "3.75", "0", []),
        ("pictures", "3", "1", []),
        ("stale", "0.75", "2", ["5 was recorded", "gives 6", "did not for the student"]),
        ("cleared", "0", "1", ["comes from an explorer"]),
        ("drawn", "0.75", "0", []),
        ("stopped", "3", "1", ["ran for more than", "ended the kernel", "may be in one"]),
        ("absent", "0", "0", ["No notebook"]),
    ],
)
def test_points_come_from_tests_and_doubts_go_to_the_marker(graded, student, score, to_mark, words):
    row = read_grades(graded.root)[student]
    assert (row["score"], row["answers_to_mark"]) == (score, to_mark)
    assert all(each in row["notes"] for each in words) and bool(row["notes"]) == bool(words)
    with (graded.root / "upload.csv").open() as file:
        assert {"id": student, "tiny": score} in csv.DictReader(file)


def test_the_marker_sees_what_was_saved_and_html_stays_text(graded):
    page = feedback(graded, "pictures")
    pictures = [image["src"].partition(",")[2] for image in page.find_all("img")]
    assert png(10) in pictures and png(20) in pictures and len(pictures) == 3
    assert "IoU on my photo: 0.123" in page.text and "example: 0.9" not in page.text
    assert page.text.count(ATTACK) == 4 and "$a<b$" in page.text
    assert not [tag for tag in page.find_all(True) if "alert" in f"{tag.attrs}"]
    assert not [tag for tag in page.find_all("script") if "alert" in tag.text]


def test_a_class_gets_what_it_deserves_in_a_real_lesson(tmp_path):
    rows, deserved = grade_class(tmp_path, ["colab", "edited", "damaged"], 120, SANDBOX)
    assert {student: row["score"] for student, row in rows.items()} == deserved
    assert float(deserved["colab0"]) > 0 and int(rows["colab0"]["answers_to_mark"]) > 0
    assert "damaged" in rows["damaged2"]["notes"] and not rows["colab0"]["notes"]


def test_marks_by_hand_survive_and_only_changed_work_runs_again(tiny):
    runs = tiny.root / "runs"
    counting = f"open({str(runs)!r}, 'a').write('x')\n"
    hand_in_tiny(tiny, "ann.ipynb", {CODE: counting + "exit()", WRITTEN: "Because."})
    main(["grade", str(tiny.root), "--no-sandbox"])
    ann = read_grades(tiny.root)["ann"]
    assert (ann["score"], ann["answers_to_mark"], ann["notes"]) == ("0", "1", "")
    with tiny.gradebook() as book:
        mark = book.find_grade("written-4", "tiny", "tiny", "ann")
        mark.manual_score, mark.needs_manual_grade = 1.5, False
        book.db.commit()
    main(["assign", str(tiny.root)])
    main(["grade", str(tiny.root), "--no-sandbox"])
    assert read_grades(tiny.root)["ann"]["score"] == "1.5" and runs.read_text() == "x"
    hand_in_tiny(tiny, "ann.ipynb", {CODE: counting + RIGHT, WRITTEN: "Because."})
    main(["grade", str(tiny.root), "--no-sandbox"])
    assert read_grades(tiny.root)["ann"]["score"] == "4.5" and runs.read_text() == "xx"


@needs_sandbox
def test_by_default_code_has_no_files_no_network_and_little_memory(tiny, tmp_path):
    (key := tiny.key("tiny", "bob")).parent.mkdir(parents=True)
    key.write_text("another student's")
    source = bundled_folder("notebooks") / "source" / "cells"
    hidden = [tiny.root / "secret.txt", key, source / "cells.py", source / "make_key.py"]
    with (tiny.root / "nbgrader_config.py").open("a") as config:
        config.write("c.ExecuteEveryCell.gigabytes = 1\nc.ExecuteEveryCell.sandbox = False\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = (
            "import os, socket, segtools\n"
            "from segtools.exercises import thresholds\n"
            "segtools.sample('radar_coast')\n"
            f"assert not any(map(os.path.exists, {list(map(str, hidden))}))\n"
            f"assert socket.socket().connect_ex({server.getsockname()})\n"
        )
        writes = f"open({str(tmp_path / 'written')!r}, 'w')"
        before = {CODE: new_code_cell("bytearray(2**30)"), TEST: new_code_cell(writes)}
        hand_in_tiny(tiny, "ann.ipynb", {CODE: code + RIGHT}, before=before)
        main(["grade", str(tiny.root)])
    row = read_grades(tiny.root)["ann"]
    assert row["score"] == "3" and "memory limit" in row["notes"]
    assert not (tmp_path / "written").exists()


def test_nothing_runs_unless_it_is_confined(tiny, tmp_path, monkeypatch, capsys):
    hand_in_tiny(tiny, "ann.ipynb", {CODE: f"open({str(tmp_path / 'ran')!r}, 'w')"})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", lambda name: None)  # as on macOS
        with pytest.raises(SystemExit):
            main(["grade", str(tiny.root)])
        assert "--no-sandbox" in capsys.readouterr().err
    if not SANDBOX:  # the trial passes, and then the kernel starts outside
        monkeypatch.setattr(preprocessors, "confined", lambda *_: [sys.executable])
        main(["grade", str(tiny.root)])
        assert "not confined" in (tiny.root / "grading.log").read_text()
        assert read_grades(tiny.root)["ann"]["score"] == ""
    with (tiny.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Autograde.autograde_preprocessors = ['nbgrader.preprocessors.Execute']\n")
    with pytest.raises(SystemExit):
        main(["grade", str(tiny.root)])
    assert "Nothing was run" in capsys.readouterr().err and not (tmp_path / "ran").exists()


def test_a_course_of_the_last_version_keeps_its_marks_and_its_data(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("course_of_0.2.zip")) as archive:
        archive.extractall(tmp_path)
    before = read_grades(tmp_path)
    main(["assign", str(tmp_path)])  # the archive has no key, so it is drawn again
    key = load_key(tmp_path / "keys" / "coast" / "ann.npz")
    assert (key["looks"], key["hidden_truth"].sum()) == (pytest.approx(2.65057018), 87607)
    assert key["given_before"].astype(float).sum() == pytest.approx(45333.683)
    main(["grade", str(tmp_path), *SANDBOX])
    assert read_grades(tmp_path) == before and before["ann"]["score"] == "4.5"
    assert "<script>alert(1)</script>" in feedback(Course(tmp_path), "ann", "coast").text
    main(["grade", str(tmp_path), "--again", *SANDBOX])  # 10% off still earns all, as promised
    assert read_grades(tmp_path)["ann"]["score"] == "4.5"


def test_an_instructors_own_lesson_is_graded_without_its_folder(tmp_path):
    main(["new-lesson", str(lesson := tmp_path / "grains")])
    course = new_course(tmp_path, [lesson / "grains.py"])
    notebook = solve(course.root / "handouts" / "grains.ipynb", lesson / "grains.py")
    shutil.rmtree(lesson)
    main(["assign", str(course.root)])
    execute(notebook)
    nbformat.write(notebook, course.root / "inbox" / "ann.ipynb")
    main(["grade", str(course.root), *SANDBOX])
    row = read_grades(course.root)["ann"]
    assert [row[k] for k in ("score", "max_score", "answers_to_mark", "notes")] == [*"351", ""]


def test_assignments_hold_the_students_cells_and_hidden_tests(tmp_path):
    def texts(cells):
        return [c.source for c in cells if c.cell_type == "code" or tagged(c, "written")]

    for source in lesson_sources():
        cells = source_notebook(source, seed=1).cells
        assert not any(".ipynb)" in cell.source for cell in cells if cell.cell_type == "markdown")
        assert all("HIDDEN TESTS" in cell.source for cell in cells if tagged(cell, "check"))
        shown = [blanked(text).partition("\n# BEGIN HIDDEN")[0] for text in texts(cells)]
        assert shown == texts(read_cells(source, solved=False))
    course = new_course(tmp_path, [source := lesson_sources()[0]])
    _, _, *cells = nbformat.read(course.root / "handouts" / f"{source.stem}.ipynb", 4).cells
    assert texts(cells) == texts(read_cells(source, solved=False))


@pytest.mark.parametrize("name", ["cells", "coast", "photo"])
def test_a_projects_model_answer_scores_on_the_students_own_data(name, tmp_path):
    source = bundled_folder("notebooks") / f"source/{name}/{name}.py"
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "secret.txt").write_text("known to this test")
    course = new_course(tmp_path, [source])
    anns, bobs = (course.root / "handouts" / name / f"{s}_{name}.ipynb" for s in ("ann", "bob"))
    key = load_key(course.root / "keys" / name / "ann.npz")
    given, others = ({} for _ in range(2))
    for handout, names in [(anns, given), (bobs, others)]:
        cells = nbformat.read(handout, 4).cells
        exec(next(cell.source for cell in cells if cell.source.startswith(DATA_TITLE)), names)
        assert not any("SOLUTION" in c.source or "scoring" in c.source for c in cells[3:])
    assert {f"given_{each}" for each in given["data"]} == {k for k in key if "given" in k}
    image = max(given["data"], key=lambda each: given["data"][each].size)
    assert not np.array_equal(given["data"][image], others["data"][image])

    execute(nbformat.read(bobs, 4))  # Run All succeeds with nothing answered
    notebook = solve(anns, source)
    if name == "photo":  # in place of drawing
        answer = next(cell for cell in notebook.cells if cell.source.startswith("piece ="))
        answer.source = f"piece = np.array({key['mask'].astype(int).tolist()})"
    nbformat.write(notebook, course.root / "inbox" / anns.name)
    shutil.copy(anns, course.root / "inbox" / bobs.name)
    inbox = collect(course)
    copied = nbformat.read(course.notebook("submitted", name, "bob"), 4).cells
    assert "data is not" in str([remarks(cell).get("doubts") for cell in copied])
    (course.root / "inbox" / inbox.files["bob", name]).unlink()
    shutil.rmtree(course.root / "submitted" / "bob")
    main(["grade", str(course.root), *SANDBOX])
    graded = nbformat.read(course.notebook("autograded", name, "ann"), 4).cells
    assert not [o.evalue for c in graded for o in c.get("outputs", []) if o.output_type == "error"]
    row = read_grades(course.root)["ann"]
    assert row["max_score"] == "30" and not row["notes"]
    assert float(row["score"]) == pytest.approx({"photo": 6}.get(name, 15), rel=0.1)


def test_the_secret_decides_the_data(tmp_path):
    source = bundled_folder("notebooks") / "source/photo/photo.py"
    first, second = (new_course(tmp_path / name, [source], ["ann"]) for name in "ab")
    keys = [course.root / "keys" / "photo" / "ann.npz" for course in (first, second)]
    mask = load_key(keys[0])["mask"]
    assert not np.array_equal(mask, load_key(keys[1])["mask"])
    keys[0].unlink()
    main(["assign", str(first.root)])
    assert np.array_equal(mask, load_key(keys[0])["mask"])


@pytest.mark.parametrize("place", [WRITTEN, WRITTEN + 1])
def test_an_answer_is_found_on_either_side_of_its_blank(tiny, place):
    hand_in_tiny(tiny, "ann.ipynb", {TEST: "mine = 1"}, before={place: new_markdown_cell("So.")})
    collect(tiny)
    cells = nbformat.read(tiny.notebook("submitted", "tiny", "ann"), 4).cells
    by_name = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in cells}
    assert (by_name["written-4"], by_name["test-2"]) == ("So.", "# Graded here.")
    assert [cell.source for cell in cells if remarks(cell).get("added")] == ["mine = 1"]
    assert WRITTEN_BLANK not in by_name.values()


def test_an_answer_written_as_a_comment_is_listed_for_marking(tiny):
    hand_in_tiny(tiny, "ann.ipynb", before={WRITTEN: new_code_cell("# Because it is.")})
    collect(tiny)
    cells = nbformat.read(tiny.notebook("submitted", "tiny", "ann"), 4).cells
    assert [cell.source for cell in cells if remarks(cell).get("doubts")] == [WRITTEN_BLANK]


def test_blackboards_last_attempt_counts_and_its_receipts_do_not(tiny):
    for day in (12, 11):  # the older attempt is unpacked last
        name = f"Lab 1_ann_attempt_2026-03-{day}-09-00-00"
        hand_in_tiny(tiny, f"{name}_tiny.ipynb", {CODE: f"day = {day}"})
        (tiny.root / "inbox" / f"{name}.txt").write_text("Name: Ann (ann)")
    inbox = collect(tiny)
    assert "03-12" in inbox.files["ann", "tiny"].name and list(inbox.notes) == [("ann", "tiny")]


def test_moodles_list_and_download_go_through_to_its_import(tmp_path):
    people = ["First name,Last name,Email address", "Seán,O'Brien,o'brien+uni@example.edu"]
    course = tiny_course(tmp_path, people)
    folder = unicodedata.normalize("NFD", "Seán OBrien_31_assignsubmission_file")
    hand_in_tiny(course, f"{folder}/tiny.ipynb", {CODE: RIGHT})
    main(["grade", str(course.root), *SANDBOX])
    upload = (course.root / "upload.csv").read_text("utf-8").replace('"', "")
    assert upload.splitlines() == [f"{people[0]},tiny", f"{people[1]},3"]


def test_a_file_of_nobodys_leaves_the_missing_scores_open(tiny):
    hand_in_tiny(tiny, "Copy of tiny.ipynb")
    main(["grade", str(tiny.root), "--no-sandbox"])
    rows = read_grades(tiny.root)
    assert list(rows) == ["ann", "bob", ""]
    assert all(row["score"] == "" and "Copy of tiny" in row["notes"] for row in rows.values())


def test_an_assignment_that_nobody_has_handed_in_is_not_uploaded(tiny):
    main(["grade", str(tiny.root), "--no-sandbox"])
    assert (tiny.root / "upload.csv").read_text().split() == ['"id"', '"ann"', '"bob"']


def test_a_course_is_not_made_over_other_files(tmp_path, capsys):
    (tmp_path / "handouts").mkdir()
    for command, words in [(["assign", "0"], "someone's work"), (["grade"], "not a course")]:
        with pytest.raises(SystemExit):
            main([command[0], str(tmp_path), *command[1:]])
        assert words in capsys.readouterr().err
