"""A course's folder: nbgrader's layout, with `handouts`, `inbox`, `keys` and a secret beside it."""

import hmac
import json
import secrets
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import rmtree
from traitlets.config import Config, PyFileConfigLoader

from segtools.files import write_atomically
from segtools.samples import bundled_folder
from segtools.teaching.class_lists import ClassList
from segtools.teaching.sources import files_named

_CONFIG_FILE = "nbgrader_config.py"
_CONFIG = '''\
"""nbgrader's settings for this course. `segtools` and `nbgrader` both read them."""

from segtools.teaching.preprocessors import configure

c = get_config()
configure(c)
c.Execute.timeout = 120  # seconds for one cell
c.ExecuteEveryCell.gigabytes = 4  # of memory, in the sandbox
'''
_FIRST_PROJECTS = "segtools.teaching.projects"  # where the hidden tests of version 0.2 look


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if not (root / _CONFIG_FILE).exists():
            raise ValueError(f"{root} is not a course. Make one with: segtools assign")
        self.config: Config = PyFileConfigLoader(_CONFIG_FILE, str(self.root)).load_config()
        self.config.CourseDirectory.root = str(self.root)

    def directory(self, assignment: str = "", student: str = "*") -> CourseDirectory:
        return CourseDirectory(config=self.config, assignment_id=assignment, student_id=student)

    def gradebook(self) -> Gradebook:
        directory = self.directory()
        return Gradebook(directory.db_url, directory.course_id)

    def students(self) -> list[str]:
        with self.gradebook() as book:
            return sorted(student.id for student in book.students)

    def assignments(self) -> list[str]:
        with self.gradebook() as book:
            return sorted(assignment.name for assignment in book.assignments)

    def notebook(self, stage: str, assignment: str, student: str = "") -> Path:
        return self.root / stage / student / assignment / f"{assignment}.ipynb"

    def cells(self, stage: str, assignment: str, student: str = "") -> list[NotebookNode]:
        return nbformat.read(self.notebook(stage, assignment, student), 4).cells

    def forget_results(self, assignment: str, student: str) -> None:
        for stage in ("autograded", "feedback"):
            if (folder := self.notebook(stage, assignment, student).parent).exists():
                rmtree(str(folder))

    def key(self, assignment: str, student: str) -> Path:
        return self.root / "keys" / assignment / f"{student}.npz"

    def lesson_folder(self, assignment: str) -> Path:
        """Where the assignment's checks and images are, or its project's data and scoring."""
        if (own := self.root / "lessons" / assignment).exists():
            return own
        ours = bundled_folder("notebooks") / "source" / assignment
        return ours / "first_edition" if _FIRST_PROJECTS in self._text(assignment) else ours

    def files(self, assignment: str) -> dict[str, bytes]:
        """The files that the assignment needs in order to run."""
        folder = self.lesson_folder(assignment)
        return files_named(migrated(self._text(assignment)), folder) if folder.exists() else {}

    def _text(self, assignment: str) -> str:
        return "\n".join(cell.source for cell in self.cells("source", assignment))

    def class_list(self) -> ClassList:
        """All students, with the columns by which the last class list knew them."""
        path = self.root / "class-list.json"
        known = ClassList(**json.loads(path.read_bytes())) if path.exists() else ClassList()
        with self.gradebook() as book:
            for each in book.students:
                name = {"first_name": each.first_name or "", "last_name": each.last_name or ""}
                known.rows.setdefault(each.id, name).setdefault(known.id_column, each.id)
        return known

    def enroll(self, students: ClassList) -> None:
        with self.gradebook() as book:
            for student in students.rows:
                book.update_or_create_student(student, **students.details(student))
        earlier = self.class_list()
        # A late student's bare id does not undo the columns of a platform's export.
        header = students.header if len(students.header) > 1 else earlier.header
        rows = earlier.rows | {s: earlier.rows[s] | row for s, row in students.rows.items()}
        text = json.dumps({"header": header, "rows": rows})
        write_atomically(self.root / "class-list.json", text.encode())

    def seed(self, *purpose: str) -> int:
        """A number that only the holder of the secret can foresee."""
        secret = (self.root / "secret.txt").read_bytes().strip()
        return int.from_bytes(hmac.digest(secret, "/".join(purpose).encode(), "sha256")[:16])


def migrated(code: str) -> str:
    """The code of a course of version 0.2, with the imports that work today."""
    code = code.replace(f"{_FIRST_PROJECTS}.keys", "segtools.exercises.scoring")
    return code.replace(_FIRST_PROJECTS, "segtools.exercises")


def start_course(root: Path) -> Course:
    """The course at `root`, which is made if there is none."""
    if (root / _CONFIG_FILE).exists():
        if not (root / "secret.txt").exists():
            raise ValueError(f"{root} has no secret.txt. Put it back, or name a new folder.")
        return Course(root)
    if taken := [name for name in ("handouts", "source", "release") if (root / name).exists()]:
        raise ValueError(
            f"{root / taken[0]} exists and may hold someone's work. Name a new folder."
        )
    (root / "inbox").mkdir(parents=True, exist_ok=True)
    if not (root / "secret.txt").exists():
        write_atomically(root / "secret.txt", secrets.token_hex(32).encode(), 0o600)
    write_atomically(root / _CONFIG_FILE, _CONFIG.encode())
    return Course(root)
