"""The lessons are well formed, and run solved and with another image. nbval runs them blank."""

import ast
import re

import nbformat
import pytest

from segtools.teaching.sources import WRITTEN_BLANK, read_cells, tagged
from tools.lessons import (
    ROOT,
    SOURCES,
    check_solved,
    check_swapped,
    generate,
    lacks_torch,
    notebook_path,
    verdicts,
)

each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
each_runnable_lesson = pytest.mark.parametrize(
    "source",
    [
        pytest.param(
            path, id=path.stem, marks=pytest.mark.skipif(lacks_torch(path), reason="needs torch")
        )
        for path in SOURCES
    ],
)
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
@each_runnable_lesson
def test_claims_hold_and_solutions_pass(source):
    check_solved(source)


@pytest.mark.swapped
@each_runnable_lesson
def test_lesson_runs_with_another_image(source):
    check_swapped(source)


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
    (image,) = (cell for cell in cells if tagged(cell, "image"))
    assert isinstance(ast.parse(image.source).body[0], ast.Assign)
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
