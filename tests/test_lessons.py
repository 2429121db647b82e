"""The stored notebooks are current and well formed. nbval runs them."""

import re

import nbformat
import pytest

from tools.lessons import ROOT, SOURCES, generate, notebook_path

each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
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
    """nbval compares these stored verdicts with those of a fresh run."""
    checks = [c for c in stored(source, solved).cells if "check" in c.metadata.get("tags", [])]
    verdicts = [cell.outputs[-1].data["text/plain"] for cell in checks]
    assert len(verdicts) >= 3
    assert all(v.startswith("✓ Right" if solved else "○ Not attempted") for v in verdicts), verdicts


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
    for link in re.findall(r"\]\((\w+\.ipynb)\)", text):
        assert (ROOT / "lessons" / link).with_suffix(".py").exists()
