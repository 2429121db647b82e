"""The instructor's subcommands of `segtools`."""

import argparse
import importlib.util
import sys
from pathlib import Path

COMMANDS = ("handouts", "assign", "grade", "new-lesson", "check-lesson")


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    needed = "nbgrader" if options.command in ("assign", "grade") else "jupytext"
    if importlib.util.find_spec(needed) is None:
        sys.exit(f"This needs the grade extra: {sys.executable} -m pip install nbgrader jupytext")
    try:
        _run(options)
    except (ValueError, OSError) as error:
        parser.exit(2, f"segtools {options.command}: {error}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="segtools")
    commands = parser.add_subparsers(dest="command", required=True)
    handouts = commands.add_parser(
        "handouts", description="Export lessons that run alone, as in Colab."
    )
    handouts.add_argument("folder", nargs="?", type=Path, default=Path("handouts"))
    handouts.add_argument(
        "--lessons", nargs="+", default=[], help="numbers or folders; default: all"
    )
    assign = commands.add_parser("assign", description="Make an nbgrader course, or add to one.")
    assign.add_argument("course", type=Path, help="a folder that students cannot read")
    assign.add_argument("names", nargs="*", help="lessons by number or folder; cells, coast, photo")
    assign.add_argument("--students", type=Path, help="a class list: your platform's, or ids")
    grade = commands.add_parser(
        "grade", description="Grade the notebooks in COURSE/inbox. This runs the students' code."
    )
    grade.add_argument("course", type=Path)
    grade.add_argument("--again", action="store_true", help="also run the unchanged notebooks")
    grade.add_argument(
        "--sandbox",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="keep that code from your files and the network, and limit its memory",
    )
    for name, purpose in [
        ("new-lesson", "Start a lesson of your own from a template."),
        ("check-lesson", "Run a lesson of your own, solved and unanswered."),
    ]:
        commands.add_parser(name, description=purpose).add_argument("folder", type=Path)
    return parser


def _run(options: argparse.Namespace) -> None:
    from segtools.teaching import authoring, handouts, sources

    if options.command == "new-lesson":
        print(f"Edit {authoring.start_lesson(options.folder)}, and checks.py beside it.")
    elif options.command == "check-lesson":
        authoring.check_lesson(sources.source_in(options.folder))
    elif options.command == "handouts":
        lessons = sources.lesson_sources()
        handouts.export_handouts(
            sources.chosen(options.lessons, lessons) or lessons, options.folder
        )
        print(f"The handouts are in {options.folder.resolve()}")
    elif options.command == "assign":
        from segtools.teaching.assignments import assign

        if not (options.names or (options.course / "source").exists()):
            raise ValueError("Name the lessons or projects: segtools assign COURSE 0 1 cells")
        named = sources.chosen(options.names, sources.all_sources())
        assign(options.course, named, options.students)
        print(f"Give out the files in {options.course.resolve() / 'handouts'}")
    else:
        from segtools.teaching.grading import grade

        grade(options.course, again=options.again, sandbox=options.sandbox)
