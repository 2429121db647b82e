"""The `segtools` command: copy the lessons into a folder, and open them in JupyterLab."""

import argparse
import hashlib
import importlib.util
import itertools
import json
import os
import sys
import tempfile
from pathlib import Path

from segtools.files import write_atomically
from segtools.samples import bundled_folder
from segtools.teaching import commands

_EDITION = "segtools_edition"


def copy_lessons(folder: Path, pattern: str = "*.ipynb") -> list[Path]:
    """Copy in the lessons that `folder` lacks, and list them all. No file is ever replaced.

    A lesson that has changed since the student's copy was made arrives under a new name.
    """
    source = bundled_folder("notebooks")
    lessons = {
        folder / p.relative_to(source): json.loads(p.read_bytes())
        for p in sorted(source.glob(pattern))
    }
    for lesson in lessons.values():
        text = json.dumps([cell["source"] for cell in lesson["cells"]])
        lesson["metadata"][_EDITION] = hashlib.sha256(text.encode()).hexdigest()[:16]
    copies = {path: _place(path, lesson["metadata"][_EDITION]) for path, lesson in lessons.items()}
    for path, copy in copies.items():
        if copy.exists():
            print(f"Kept your {copy}. For a fresh copy, move it elsewhere and run this again.")
            continue
        text = json.dumps(lessons[path], indent=1, ensure_ascii=False)
        for plain, current in copies.items():
            text = text.replace(f"]({plain.name}", f"]({current.name}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, text.encode())
        if copy != path:
            print(f"The lesson in {path} has a new edition: {copy.name}. Yours is untouched.")
    return list(copies.values())


def _place(path: Path, edition: str) -> Path:
    """The student's copy of this edition, or else the first free name of NAME, NAME_v2, ..."""
    for copy in [path, *sorted(path.parent.glob(f"{path.stem}_v*.ipynb"))]:
        if _edition_of(copy) == edition:
            return copy
    later = (path.with_stem(f"{path.stem}_v{number}") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], later) if not os.path.lexists(name))


def _edition_of(path: Path) -> str | None:
    try:
        return json.loads(path.read_bytes())["metadata"][_EDITION]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] in commands.COMMANDS:
        return commands.main(arguments)
    parser = argparse.ArgumentParser(
        prog="segtools",
        description="Copy the lessons into a folder, keeping any work there, and open them.",
        epilog="Other options, written as --NAME=VALUE, go to JupyterLab. For instructors there "
        f"are these commands, each with its own --help: {', '.join(commands.COMMANDS)}.",
    )
    parser.add_argument("folder", nargs="?", type=Path, default=Path("my-lessons"))
    parser.add_argument("--solutions", action="store_true", help="copy the solutions too")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="JupyterLab's port")
    options, for_jupyter = parser.parse_known_args(arguments)
    for option, following in itertools.pairwise(arguments):
        if option in for_jupyter and "=" not in option and not following.startswith("-"):
            parser.error(f"write {option}={following}, or put the folder before {option}.")
    try:
        first, *_ = copy_lessons(options.folder)
        if options.solutions:
            copy_lessons(options.folder, "solutions/*.ipynb")
    except OSError as error:
        parser.error(f"cannot copy the lessons into {options.folder}: {error.strerror}.")
    print(f"The lessons are in {options.folder.resolve()}", flush=True)
    if not options.copy_only:
        for_jupyter += ["--no-browser"] * options.no_browser
        for_jupyter += [f"--port={options.port}"] * (options.port is not None)
        open_in_jupyterlab(options.folder.resolve() / first.name, for_jupyter)


def open_in_jupyterlab(lesson: Path, options: list[str]) -> None:
    if importlib.util.find_spec("jupyterlab") is None:
        sys.exit(f"To open them, install JupyterLab: {sys.executable} -m pip install jupyterlab")
    from jupyterlab.labapp import LabApp

    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        options = [*options, "--allow-root"]
    server = LabApp.initialize_server(
        [
            "--ip=127.0.0.1",
            f"--ServerApp.root_dir={lesson.parent}",
            f"--LabApp.default_url=/lab/tree/{lesson.name}",
            *options,
        ]
    )
    # The browser gets the token from a private file. Ubuntu's snap browsers may not read
    # Jupyter's own under ~/.local, and a token in the browser's command would be public.
    with tempfile.TemporaryDirectory(prefix=".opening-", dir=lesson.parent) as private:
        server.browser_open_file = str(Path(private, "open.html"))
        server.start()
