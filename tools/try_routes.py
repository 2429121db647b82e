"""Prove each way of getting the lessons, from the last commit, outside the checkout.

python -m tools.try_routes wheel git instructor setup-cell handout [--python PYTHON] [--lessons 00]

The last two stand in for Colab: PYTHON has Colab's packages, but not segtools.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

from benchmarks.grading import read_grades, solve
from segtools.teaching.authoring import execute
from tools.lessons import ROOT, SOURCES, needs_torch

# Run in the kernel before a lesson. It fails on any connection that would leave this computer.
_FORBID_NETWORK = """
import sys
def forbid(event, arguments):
    host = {"socket.getaddrinfo": lambda: arguments[0], "socket.connect": lambda: arguments[1][0]}
    if event in host and host[event]() not in ("127.0.0.1", "localhost", "::1"):
        raise RuntimeError(f"The lesson used the network: {arguments}")
sys.addaudithook(forbid)
"""
_AS_COLAB_STARTS = """
import importlib.util, numpy, PIL.Image, matplotlib.pyplot
assert not getattr(importlib.util.find_spec("segtools"), "origin", None)
"""


def run(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def packages(python: Path) -> set[tuple[str, str]]:
    listed = run(python, "-m", "pip", "list", "--format=json", folder=python.parent)
    return {(package["name"], package["version"]) for package in json.loads(listed)}


def run_alone(lesson: Path, python: Path, first_cell: str, scratch: Path) -> None:
    """Run a notebook in an empty folder, with `python` as its kernel."""
    kernel = scratch / "kernels" / "python3"
    kernel.mkdir(parents=True, exist_ok=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "language": "python"}))
    os.environ["JUPYTER_PATH"] = str(scratch)
    notebook = nbformat.read(lesson, 4)
    first_cell += f"\nimport sys; assert sys.executable == {str(python)!r}"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first_cell))
    execute(notebook)
    print(f"  {lesson.name} runs", flush=True)


def try_install(target: str, lessons: list[str], scratch: Path) -> None:
    """Install into a new environment, copy the lessons out, and run them with no network."""
    python = scratch / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", scratch / "venv")
    run(python, "-m", "pip", "install", "--quiet", target, "ipykernel")
    run(python.with_name("segtools"), "--copy-only", folder=scratch)
    for lesson in lessons:
        run_alone(scratch / "my-lessons" / lesson, python, _FORBID_NETWORK, scratch)


def try_instructor(wheel: Path, scratch: Path) -> None:
    """Write a lesson, hand out, assign and grade, in an environment that was never activated."""
    python = scratch / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", scratch / "venv")
    run(python, "-m", "pip", "install", "--quiet", f"{wheel}[grade]")
    segtools, course = python.with_name("segtools"), scratch / "course"
    (scratch / "students.txt").write_text("ann\nbob")
    for command in (
        "new-lesson grains",
        "check-lesson grains",
        "handouts --lessons 0 grains",
        "assign course 0 cells grains --students students.txt",
    ):
        run(segtools, *command.split(), folder=scratch)
    run_alone(scratch / "handouts" / "grains.ipynb", python, "", scratch)
    work = {"ann": SOURCES[0], "bob": scratch / "grains" / "grains.py"}
    for student, source in work.items():
        solved = solve(course / "handouts" / f"{source.stem}.ipynb", source)
        nbformat.write(solved, course / "inbox" / f"{student}.ipynb")
    run(segtools, "grade", "course", folder=scratch)
    for student, source in work.items():
        row = read_grades(course, source.stem)[student]
        print(f"  {source.stem}: {row['score']} of {row['max_score']} points", flush=True)
        if row["notes"] or not float(row["score"]) > 0:
            sys.exit(f"The solutions were graded as {row}.")


def try_lone_notebooks(folder: Path, lessons: list[str], python: Path, scratch: Path) -> None:
    """Each lesson installs the package itself, and leaves what was there as it was."""
    before = packages(python)
    for lesson in lessons:
        run_alone(folder / lesson, python, _AS_COLAB_STARTS, scratch)
        after = packages(python)
        if changed := before - after:
            sys.exit(f"The set-up cell replaced {changed}.")
        run(python, "-m", "pip", "uninstall", "--yes", *(name for name, _ in after - before))


def try_route(route: str, lessons: list[str], python: Path, scratch: Path) -> None:
    clone = scratch / "clone"
    run("git", "clone", "--quiet", ROOT, clone)
    if route in ("wheel", "instructor"):
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", folder=clone)
        (wheel,) = (clone / "dist").glob("*.whl")
        if route == "wheel":
            try_install(str(wheel), lessons, scratch)
        else:
            try_instructor(wheel, scratch)
    elif route == "git":
        try_install(f"git+{clone.as_uri()}", lessons, scratch)
    elif route == "setup-cell":
        run(sys.executable, "-m", "tools.set_address", clone.as_uri(), folder=clone)
        try_lone_notebooks(clone / "notebooks", lessons, python, scratch)
    else:
        run(sys.executable, "-m", "segtools", "handouts", scratch / "handouts", folder=clone)
        shutil.rmtree(clone)
        try_lone_notebooks(scratch / "handouts", lessons, python, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "routes", nargs="+", choices=["wheel", "git", "instructor", "setup-cell", "handout"]
    )
    parser.add_argument("--python", type=Path)
    parser.add_argument("--lessons", nargs="+", default=[""], metavar="NUMBER")
    options = parser.parse_args()
    chosen = [source for source in SOURCES if source.name.startswith(tuple(options.lessons))]
    lessons = [f"{source.stem}.ipynb" for source in chosen if not needs_torch(source)]
    if {"setup-cell", "handout"} & set(options.routes) and not options.python:
        parser.error("these routes need --python")
    for name in options.routes:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            try_route(name, lessons, options.python, Path(temporary))
