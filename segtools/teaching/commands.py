"""The instructor's subcommands of `segtools`."""

import argparse
import importlib.util
import sys
from pathlib import Path

COMMANDS = ("handouts", "assign", "grade")


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    needed = "jupytext" if options.command == "handouts" else "nbgrader"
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
    handouts.add_argument("--lessons", nargs="+", default=[], metavar="NUMBER", help="default: all")
    assign = commands.add_parser("assign", description="Make an nbgrader course, or add to one.")
    assign.add_argument("course", type=Path, help="a folder that students cannot read")
    assign.add_argument("names", nargs="*", help="lessons by number; projects: cells, coast, photo")
    assign.add_argument("--students", type=Path, help="a CSV file with a column headed id")
    grade = commands.add_parser(
        "grade", description="Grade the notebooks in COURSE/inbox. This runs the students' code."
    )
    grade.add_argument("course", type=Path)
    grade.add_argument("--again", action="store_true", help="also run the unchanged notebooks")
    grade.add_argument(
        "--sandbox", action="store_true", help="keep that code from your files and the network"
    )
    return parser


def _run(options: argparse.Namespace) -> None:
    if options.command == "handouts":
        from segtools.teaching.handouts import export_handouts
        from segtools.teaching.sources import lesson_sources

        lessons = lesson_sources()
        export_handouts(_chosen(options.lessons, lessons) or lessons, options.folder)
        print(f"The handouts are in {options.folder.resolve()}")
    elif options.command == "assign":
        from segtools.teaching.assignments import assign
        from segtools.teaching.sources import all_sources

        known = all_sources()
        present = [path for path in known if (options.course / "source" / path.stem).exists()]
        if not (sources := _chosen(options.names, known) or present):
            raise ValueError(
                "Name the lessons or projects, as in: segtools assign COURSE 0 1 cells"
            )
        assign(options.course, sources, options.students)
        print(f"Give out the files in {options.course.resolve() / 'handouts'}")
    else:
        from segtools.teaching.grading import grade

        grade(options.course, again=options.again, sandbox=options.sandbox)


def _chosen(names: list[str], sources: list[Path]) -> list[Path]:
    by_name = {key: path for path in sources for key in (path.stem, path.stem.partition("_")[0])}
    if unknown := [name for name in names if name.zfill(2) not in by_name]:
        raise ValueError(
            f"There is no {unknown[0]}. There are: {', '.join(s.stem for s in sources)}"
        )
    return list(dict.fromkeys(by_name[name.zfill(2)] for name in names))
