"""Start a lesson from the template, and try it."""

import os
import re
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from segtools.exercises import LESSON_VARIABLE
from segtools.samples import bundled_folder
from segtools.teaching.sources import as_notebook, files_named, read_cells, tagged, write_files


def start_lesson(folder: Path) -> Path:
    """Copy the template to `folder`, and return the new source."""
    name, template = folder.resolve().name, bundled_folder("notebooks") / "template"
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} exists and may hold someone's work. Name a new folder.")
    if not re.fullmatch(r"\w[\w-]*", name) or name == "checks":
        raise ValueError("Name the folder after the lesson, with letters, digits, _ and - only.")
    text = (template / "template.py").read_text("utf-8")
    write_files(folder, files_named(text, template) | {f"{name}.py": text.encode()})
    return folder / f"{name}.py"


def check_lesson(source: Path) -> None:
    """Run the lesson with only the files of its handout: solved, with its claims, and blank."""
    files = files_named(source.read_text("utf-8"), source.parent)
    for solved, state in [(True, "With the solutions"), (False, "With no answers")]:
        notebook = as_notebook(read_cells(source, solved=solved, claims=solved))
        try:
            execute(notebook, files)
        except (CellExecutionError, RuntimeError) as error:
            raise ValueError(f"{state}: {error}") from None
        if odd := [each for each in verdicts(notebook) if each.startswith("✓") != solved]:
            raise ValueError(f"{state}, a check says: {odd[0]}")
        print(f"{state}, it runs, and {len(verdicts(notebook))} checks say what they should.")
    print(f"Students will also get: {', '.join(files) or 'no file'}")


def verdicts(notebook: NotebookNode) -> list[str]:
    return [cell.outputs[-1].data["text/plain"] for cell in notebook.cells if tagged(cell, "check")]


def execute(notebook: NotebookNode, files: dict[str, bytes] | None = None) -> None:
    """Run every cell in an empty folder, with a lesson's `files`. Fail on any error or warning."""
    client = NotebookClient(
        notebook,
        timeout=600,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
    )
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as lesson:
        write_files(Path(lesson), files or {})
        variables = {"SEGTOOLS_REMEMBER": "0", LESSON_VARIABLE: lesson}
        client.execute(cwd=folder, env=os.environ | variables)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # An error in a widget's callback does not fail its cell.
            if output.output_type == "error" or output.get("name") == "stderr":
                raise RuntimeError(f"This cell:\n{cell.source}\nreported:\n{output}")
