"""The lessons are well formed, their claims hold, and nothing that a student does breaks them."""

import re

import nbformat
import numpy as np
import pytest

from segtools import brightness, sample
from segtools.teaching.authoring import verdicts
from segtools.teaching.sources import WRITTEN_BLANK, read_cells, tagged
from tools.lessons import (
    ROOT,
    SOURCES,
    generate,
    lacks_torch,
    notebook_path,
)
from tools.rerun import session
from tools.saved_notebooks import faults
from tools.trials import alternatives, trial

each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
INLINE_CALL = r"""`[^`\n]*(?:(?:Explorer|\bexplore)\([^)]|\("[^"]+\.[a-z]+")[^`\n]*`"""
each_version = pytest.mark.parametrize("solved", [False, True], ids=["student", "solution"])


def stored(source, solved):
    return nbformat.read(notebook_path(source, solved), 4)


@each_lesson
@each_version
def test_notebook_is_current(source, solved):
    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    assert content(stored(source, solved)) == content(generate(source, solved)), (
        f"Run: python -m tools.lessons {source.name[:2]}"
    )


@each_lesson
@each_version
def test_checks_pass_when_solved_and_wait_otherwise(source, solved):
    """nbval compares the student's stored verdicts with those of a fresh run."""
    said = verdicts(stored(source, solved))
    assert len(said) >= 3
    assert all(v.startswith("✓ Right" if solved else "○ Not attempted") for v in said), said


@pytest.mark.solved
@each_lesson
def test_claims_hold_hints_run_and_no_use_of_an_explorer_stops_run_all(source):
    """One test, so that all three share the lesson's first run, also under xdist."""
    if lacks_torch(source):
        pytest.skip("needs torch")
    with trial(source) as lesson:
        lesson.check_claims()
        lesson.check_hints()
        lesson.check_explorers()


def test_each_kind_of_fault_in_a_saved_notebook_is_reported(tmp_path):
    cells = ["x = 1", "from segtools import gone", "x", "'✗ Not yet'", "assert x == 2"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.cells[3].metadata.tags = ["check"]
    with session(tmp_path) as running:
        found = [fault.split("\n")[0] for fault in faults(notebook, running, solved=True)]
    assert found == [cells[1], cells[3], cells[4]]


def test_a_saturated_pixel_leaves_lesson_0_its_gray_levels():
    deep = sample("coins") * np.uint16(8)
    deep[0, 0] = 65535
    (cell,) = (cell for cell in read_cells(SOURCES[0], solved=False) if tagged(cell, "image"))
    names = {"np": np, "brightness": brightness, "sample": lambda _: deep}
    exec(cell.source, names)
    assert len(np.unique(names["gray"])) > 200


FAULTY_START = """# %%
from pathlib import Path

from segtools import Rectangle, sample
from segtools.widgets import GaussianExplorer

photo = sample("coffee")[::8, ::8]
mine = GaussianExplorer(photo, Rectangle(5, 5, 20, 20))
"""


@pytest.mark.parametrize(
    ("cells", "check", "complaint"),
    [
        ("# %%\nmine.mask  # of the explorer", "explorers", "After this: Clear"),
        ("# %%\nphoto[mine.roi]  # of the explorer", "explorers", "uploading a color image"),
        ("# %%\n1 / mine.threshold  # of the explorer", "explorers", "threshold = 0"),
        ("# %%\nroi = mine.roi  # of the explorer\n# %%\nroi.sum()", "explorers", "no comment"),
        ('# %%\nx = 1  # or: load_image("mine.jpg")', "hints", "'load_image' is not defined"),
        ("# %% [markdown]\n# ```python\n# print(seeds)\n# ```", "hints", "'seeds' is not defined"),
        ('# %%\nx = 1  # or: Path("mine.jpg").write_text("")', "hints", "mine.jpg has changed"),
        ('# %%\nx = 1  # or: Path("a" + ".csv").touch()', "hints", "does not announce"),
        ('# %%\nfolder = "."  # or: "my images"', "hints", "broken.jpg"),
    ],
)
def test_trials_catch_each_kind_of_fault(tmp_path, cells, check, complaint):
    source = tmp_path / "faulty.py"
    source.write_text(f"{FAULTY_START}\n{cells}\n")
    with trial(source) as faulty, pytest.raises(Exception, match=complaint):
        getattr(faulty, f"check_{check}")()


@each_lesson
def test_hints_are_written_so_that_they_are_tried(source):
    cells = read_cells(source, solved=False)
    (image,) = (cell for cell in cells if tagged(cell, "image"))
    assert any("mine." in line for line, _ in alternatives(image.source))
    for cell in cells:
        untried = r"#(?! or: ).*\bload_\w+\(" if cell.cell_type == "code" else INLINE_CALL
        assert not re.findall(untried, cell.source), "Use `# or:`, or a python block."


@each_lesson
def test_stored_notebook_reads_without_a_kernel(source):
    path, notebook = notebook_path(source, False), stored(source, False)
    text = path.read_text("utf-8")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert path.stat().st_size < 2e6
    assert "widget-view" not in text and "widgets" not in notebook.metadata
    assert str(ROOT) not in text and "site-packages" not in text and "SOLUTION" not in text
    assert pictures and all(picture.metadata["image/png"]["alt"] for picture in pictures)


@each_lesson
def test_lesson_has_its_parts(source):
    text = source.read_text("utf-8")
    for part in [
        "minutes",
        "**Predict",
        "<details>",
        "## Exercises",
        "## Your own",
        "## Key points",
    ]:
        assert part in text
    cells = read_cells(source, solved=False, claims=True)
    assert not any("SOLUTION" in cell.source for cell in cells)
    assert any(tagged(cell, "claim") for cell in cells)
    assert {cell.source for cell in cells if tagged(cell, "written")} == {WRITTEN_BLANK}


@each_lesson
def test_lesson_points_only_to_lessons_and_the_web(source):
    """A lone notebook has no manual beside it."""
    prose = "\n".join(c.source for c in read_cells(source, solved=True) if c.cell_type != "code")
    for link in re.findall(r"\]\((?!https://|#)([^)\s]+\.\w+)[)#]", prose):
        assert link in [f"{each.stem}.ipynb" for each in SOURCES], link
    assert not re.findall(r"(?<![/\w])(?:docs|benchmarks|tools)/\S*|\bREADME\b", prose)


def test_students_see_no_claim_and_no_solution(tmp_path):
    source = tmp_path / "lesson.py"
    source.write_text(
        '# %% tags=["claim"]\nassert tuned\n\n'
        '# %% [markdown] tags=["written"]\n'
        "# <!-- BEGIN SOLUTION -->\n# Since $\\sigma$ grows.\n# <!-- END SOLUTION -->\n\n"
        "# %%\nx = 3  # SOLUTION\n# BEGIN SOLUTION\nprint(x)\n# END SOLUTION\n"
    )
    blank, solved = ([c.source for c in read_cells(source, solved=s)] for s in (False, True))
    assert blank == [WRITTEN_BLANK, "x = ...  # your answer here\n# your code here"]
    assert solved == ["**Model answer.** Since $\\sigma$ grows.", "x = 3\nprint(x)"]
