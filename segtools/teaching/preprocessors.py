"""The steps that a course puts among nbgrader's. Its nbgrader_config.py calls `configure`."""

import ast
import math
import os
import shutil
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.preprocessors import ClearSolutions, Execute, NbGraderPreprocessor
from nbgrader.utils import is_solution
from traitlets import Bool, Float
from traitlets.config import Config

from segtools.exercises import LESSON_VARIABLE
from segtools.exercises.scoring import KEY_VARIABLE, POINTS_TYPE
from segtools.teaching.course import Course, migrated
from segtools.teaching.pages import make_inert
from segtools.teaching.sandbox import PROBE, confined
from segtools.teaching.sources import blanked, write_files
from segtools.teaching.submissions import RECORD_TITLE, is_test, remarks

STOPPED = "CellStopped"
_MOST_STOPS = 8
Resources = dict[str, Any]


def configure(config: Config) -> None:
    def replaced(steps: Any, old: type, new: type) -> list[type]:
        return [new if step is old else step for step in steps.default()]

    # nbgrader calls alembic by name, and this environment need not be activated.
    if (scripts := sysconfig.get_path("scripts")) not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    config.CourseDirectory.course_id = "segtools"
    config.GenerateAssignment.preprocessors = replaced(
        GenerateAssignment.preprocessors, ClearSolutions, BlankSolutions
    )
    config.Autograde.autograde_preprocessors = replaced(
        Autograde.autograde_preprocessors, Execute, ExecuteEveryCell
    )
    config.GenerateFeedback.preprocessors = [MakeInert, *GenerateFeedback.preprocessors.default()]
    config.Execute.interrupt_on_timeout = False  # a loop can catch an interrupt, and go on
    config.Execute.shutdown_kernel = "immediate"
    config.Execute.store_widget_state = False
    config.Execute.extra_arguments = [
        "--HistoryManager.enabled=False",
        "--log-level=ERROR",
        # IPython's own exit() would end the kernel later, during some innocent cell.
        "--IPKernelApp.exec_lines=from sys import exit, exit as quit",
    ]


class BlankSolutions(ClearSolutions):
    """Leave the lessons' own blanks, with which Run All succeeds."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        if is_solution(cell) and (blank := blanked(cell.source)) != cell.source:
            cell.source = blank
            return cell, resources
        return super().preprocess_cell(cell, resources, index)  # one that the instructor added


class MakeInert(NbGraderPreprocessor):
    """Once for each notebook: when it is graded, or for work of version 0.2, for its feedback."""

    def preprocess(
        self, notebook: NotebookNode, resources: Resources
    ) -> tuple[NotebookNode, Resources]:
        if not remarks(notebook).get("inert"):
            released = Course(Path.cwd()).cells("release", resources["nbgrader"]["assignment"])
            make_inert(notebook.cells, released)
            remarks(notebook)["inert"] = True
        return notebook, resources


class ExecuteEveryCell(Execute):
    """If a cell never ends or kills the kernel, start again without it, so that the rest counts."""

    sandbox = Bool(True, help="Run the kernel under bubblewrap.").tag(config=True)
    gigabytes = Float(4, help="The memory that a process may take in there.").tag(config=True)

    def preprocess(
        self, notebook: NotebookNode, resources: Resources
    ) -> tuple[NotebookNode, Resources]:
        self.course, self.work = Course(Path.cwd()), resources["nbgrader"]
        self.stopped: dict[int, str] = {}
        self.points: dict[int, float | None] = {}
        self._run(notebook, resources)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                _show_saved_outputs(cell)
        remarks(notebook)["inert"] = False
        MakeInert().preprocess(notebook, resources)
        for index, cell in enumerate(notebook.cells):
            if is_test(cell):
                _award(cell, self.points.get(index), notebook.cells[index - 1])
        return notebook, resources

    def _run(self, notebook: NotebookNode, resources: Resources) -> None:
        for _ in range(_MOST_STOPS):
            self.points.clear()
            with TemporaryDirectory(ignore_cleanup_errors=True) as self.scratch:
                try:
                    super().preprocess(notebook, resources)
                    return
                except CellTimeoutError:
                    self.stopped[self.running] = f"it ran for more than {self.timeout} s"
                except DeadKernelError:
                    self.stopped[self.running] = "it ended the kernel, or ran out of memory"
        raise RuntimeError(f"{_MOST_STOPS} cells had to be stopped")

    def create_kernel_manager(self) -> KernelManager:
        kernel, scratch = super().create_kernel_manager(), Path(self.scratch)
        write_files(scratch / "lesson", self.course.files(self.work["assignment"]))
        if (key := self.course.key(self.work["assignment"], self.work["student"])).exists():
            shutil.copy(key, scratch / "key.npz")
        variables = {
            KEY_VARIABLE: str(scratch / "key.npz"),
            LESSON_VARIABLE: str(scratch / "lesson"),
            "SEGTOOLS_REMEMBER": "0",
            "PYTHONOPTIMIZE": "",  # or the tests' assertions would not run
        }
        kernel.kernel_spec.env |= variables
        if self.sandbox:
            kernel.transport, kernel.ip = "ipc", str(scratch / "kernel")
            kernel.connection_file = str(scratch / "kernel.json")
            python = confined(self.course.root, scratch, self.gigabytes, variables)
            kernel.kernel_spec.argv = [*python, "-m", "ipykernel", "-f", "{connection_file}"]
        return kernel

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        self.running = index
        if index == 0 and self.sandbox:
            probe = PROBE.format(secret=str(self.course.root / "secret.txt"))
            reply = self.wait_for_reply(self.kc.execute(f"exec({probe!r}, {{}})", silent=True))
            if reply["content"]["status"] != "ok":
                raise RuntimeError("The kernel is not confined, so the notebook was not run.")
        if reason := self.stopped.get(index):
            message = f"This cell was left out, since {reason}."
            cell.outputs = [new_output("error", ename=STOPPED, evalue=reason, traceback=[message])]
            return cell, resources
        source = cell.source
        try:
            cell.source = _reporting(migrated(source)) if is_test(cell) else migrated(source)
            super().preprocess_cell(cell, resources, index)
        finally:
            cell.source = source
        for output in [o for o in cell.get("outputs", []) if POINTS_TYPE in o.get("data", {})]:
            self.points[index] = float(output.data[POINTS_TYPE])
            cell.outputs.remove(output)
        return cell, resources


def _reporting(test: str) -> str:
    """A test's code with a last step that reports its value, which is reached only if it passes."""
    statements = ast.parse(TransformerManager().transform_cell(test)).body
    ends_in_value = statements and isinstance(statements[-1], ast.Expr)
    value = ast.unparse(statements.pop()) if ends_in_value else "None"
    report = f"from segtools.exercises.scoring import report as _report\n_report({value})"
    return "\n".join([*map(ast.unparse, statements), report])


def _show_saved_outputs(cell: NotebookNode) -> None:
    """The marker sees what the student saw. Grading lacks their photos and their drawings."""
    saved, fresh = remarks(cell).pop("outputs", []), cell.outputs
    if saved and not is_test(cell):
        fresh = [output for output in fresh if output.output_type == "error"]
    heading = new_output("stream", text="[From the grading run]\n")
    cell.outputs = [*saved, heading, *fresh] if fresh else saved


def _award(test: NotebookNode, points: float | None, previous: NotebookNode) -> None:
    """Leave nbgrader one output to go by, and note why a marker should look."""
    doubts = remarks(test).setdefault("doubts", [])
    if previous.source.startswith(RECORD_TITLE) and previous.outputs:
        doubts.append(previous.outputs[-1].get("text", "The recorded answer is damaged.").strip())
    if points is None and (reason := remarks(test).get("doubt_if_failed")):
        doubts.append(reason)
    test.outputs += [new_output("stream", text=f"For the marker: {text}\n") for text in doubts]
    earned = 0 if points is None or math.isnan(points) else max(points, 0)
    # nbgrader stops at the first result or error, and there is no other result among the outputs.
    shown = {"text/plain": f"{min(earned, test.metadata.nbgrader.points):g}"}
    test.outputs.insert(0, new_output("execute_result", shown, execution_count=None))
