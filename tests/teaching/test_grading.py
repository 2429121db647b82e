"""From `segtools assign` to the gradebook, with nbgrader."""

import shutil
import socket

import nbformat
import numpy as np
import pytest

pytest.importorskip("nbgrader", reason="needs the grade extra")

from benchmarks.grading import LESSON, grade_class, read_grades, solve
from segtools.launcher import main
from segtools.samples import bundled_folder
from segtools.teaching.assignments import Course, assign, read_roster
from segtools.teaching.projects import PROJECTS
from segtools.teaching.projects.keys import DATA_TITLE, load_key
from segtools.teaching.sources import WRITTEN_BLANK, lesson_sources, read_cells, tagged
from segtools.teaching.submissions import owner, read_submission, restore
from tools.lessons import execute

pytestmark = [
    pytest.mark.grading,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::sqlalchemy.exc.SAWarning"),
]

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
"""


def new_course(folder, sources, students=("ann", "bob")):
    folder.mkdir(exist_ok=True)
    (folder / "students.txt").write_text("\n".join(students))
    assign(folder / "course", sources, folder / "students.txt")
    return Course(folder / "course")


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.py").write_text(TINY)
    return new_course(tmp_path, [tmp_path / "tiny.py"])


def hand_in_tiny(course, code, written=WRITTEN_BLANK):
    notebook = nbformat.read(course.root / "handouts" / "tiny.ipynb", 4)
    notebook.cells[2].source, notebook.cells[-1].source = code, written
    nbformat.write(notebook, course.root / "inbox" / "ann.ipynb")


def test_a_class_gets_what_it_deserves(tmp_path):
    kinds = [
        "colab",
        "crashing",
        "damaged",
        "drawn",
        "empty",
        "looping",
        "absent",
        "wrong",
        "edited",
    ]
    rows, deserved = grade_class(tmp_path, kinds, timeout=15)
    assert {student: row["score"] for student, row in rows.items()} == deserved
    assert deserved["colab0"] != deserved["wrong7"] != "0"
    assert "ended the kernel" in rows["crashing1"]["notes"]
    assert "damaged" in rows["damaged2"]["notes"]
    assert "ran for more than" in rows["looping5"]["notes"]
    assert int(rows["colab0"]["answers_to_mark"]) > 0 == int(rows["empty4"]["answers_to_mark"])
    page = tmp_path / "course" / "feedback" / "wrong7" / LESSON.stem / f"{LESSON.stem}.html"
    assert "Not yet" in page.read_text("utf-8")


def test_marks_by_hand_survive_and_only_changed_work_runs_again(tiny):
    runs = tiny.root / "runs"
    counting = f"open({str(runs)!r}, 'a').write('x')\n"
    hand_in_tiny(tiny, counting + "exit()", "Because.")
    main(["grade", str(tiny.root)])
    ann = read_grades(tiny.root)["ann"]
    assert (ann["score"], ann["answers_to_mark"], ann["notes"]) == ("0", "1", "")
    with tiny.gradebook() as book:
        mark = book.find_grade("written-4", "tiny", "tiny", "ann")
        mark.manual_score, mark.needs_manual_grade = 1.5, False
        book.db.commit()
    main(["assign", str(tiny.root), "0"])
    main(["grade", str(tiny.root)])
    assert read_grades(tiny.root)["ann"]["score"] == "1.5" and runs.read_text() == "x"
    hand_in_tiny(tiny, counting + "def double(x): return x + x", "Because.")
    main(["grade", str(tiny.root)])
    assert read_grades(tiny.root)["ann"]["score"] == "4.5" and runs.read_text() == "xx"


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_the_sandbox_hides_the_course_and_the_network(tiny):
    with socket.create_server(("127.0.0.1", 0)) as server:
        hand_in_tiny(
            tiny,
            "import os, socket, segtools\n"
            "segtools.sample('radar_coast')\n"
            f"assert not os.path.exists({str(tiny.root / 'secret.txt')!r})\n"
            f"assert socket.socket().connect_ex({server.getsockname()})\n"
            "def double(x): return 2 * x",
        )
        for options, score in [(["--sandbox"], "3"), (["--again"], "0")]:
            main(["grade", str(tiny.root), *options])
            assert read_grades(tiny.root)["ann"]["score"] == score


def test_handouts_hold_the_students_cells_and_no_more(tmp_path):
    course = new_course(tmp_path, lesson_sources())
    for source in lesson_sources():
        title, _, *cells = nbformat.read(course.root / "handouts" / f"{source.stem}.ipynb", 4).cells
        blank = read_cells(source, solved=False)
        assert [c.source for c in cells if c.cell_type == "code" or tagged(c, "written")] == [
            c.source for c in blank if c.cell_type == "code" or tagged(c, "written")
        ]
        assert not any(".ipynb)" in cell.source for cell in [title, *cells])
        assert "HIDDEN TESTS" in course.notebook("source", source.stem).read_text("utf-8")


@pytest.mark.parametrize("name", PROJECTS)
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
    main(["grade", str(course.root)])
    graded = nbformat.read(course.notebook("autograded", name, "ann"), 4).cells
    assert not [o.evalue for c in graded for o in c.get("outputs", []) if o.output_type == "error"]
    row = read_grades(course.root)["ann"]
    assert row["max_score"] == "30"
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


def test_answers_are_found_in_new_cells_and_saved_figures_are_kept(tiny):
    released = nbformat.read(tiny.notebook("release", "tiny"), 4)
    title, _, _, question, blank = released.cells
    figure = nbformat.v4.new_output("display_data", {"image/png": "AAAA"})
    code = nbformat.v4.new_code_cell("double = lambda x: x + x", outputs=[figure])
    cells = [title, code, question, blank, nbformat.v4.new_markdown_cell("Because.")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path := tiny.root / "ann.ipynb")
    restored = restore(read_submission(path), released.cells).cells
    names = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in restored]
    assert names == [None, "answer-1", None, "test-2", None, "written-4"]
    assert (restored[1].source, restored[-1].source) == (code.source, "Because.")
    assert "base64,AAAA" in restored[2].source


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("ann/Copy of bob.ipynb", "ann"),
        ("week 2/ANN_lesson.ipynb", "ann"),
        ("ann-marie_lesson.ipynb", "ann-marie"),
        ("doejane_LATE_4711_99_lesson.ipynb", "4711"),
        ("joanna.ipynb", None),
        ("ann and bob.ipynb", None),
    ],
)
def test_whose_file(name, student, tmp_path):
    path = (tmp_path / name).relative_to(tmp_path)
    assert owner(path, ["ann", "ann-marie", "bob", "4711", "47"]) == student


def test_rosters(tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text('\ufefflast_name;ID;year\n"Núñez; Jr";s1;3\n\n', "utf-8")
    assert read_roster(roster) == [{"id": "s1", "last_name": "Núñez; Jr"}]
    for text in ["", "name,year\nAnn,3", "id\n../ann", "ann\nAnn", "id,year\n,3"]:
        roster.write_text(text)
        with pytest.raises(ValueError, match="id"):
            read_roster(roster)


def test_a_course_is_not_made_over_other_files(tmp_path, capsys):
    (tmp_path / "handouts").mkdir()
    for command, words in [(["assign", "0"], "someone's work"), (["grade"], "not a course")]:
        with pytest.raises(SystemExit):
            main([command[0], str(tmp_path), *command[1:]])
        assert words in capsys.readouterr().err
