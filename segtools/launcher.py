"""The `segtools` command: copy the lessons into a folder, and open them in JupyterLab."""

import argparse
import importlib.util
import os
import sys
from pathlib import Path

from segtools.bundled import bundled_folder


def copy_lessons(folder: Path, *, solutions: bool = False) -> list[Path]:
    """Copy in the lessons that `folder` lacks, and list them all. No file is ever replaced."""
    source = bundled_folder("notebooks")
    patterns = ["*.ipynb", "solutions/*.ipynb"] if solutions else ["*.ipynb"]
    copies = []
    for lesson in (path for pattern in patterns for path in sorted(source.glob(pattern))):
        copy = folder / lesson.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        contents = lesson.read_bytes()
        try:
            with copy.open("xb") as file:
                file.write(contents)
        except FileExistsError:
            print(f"Kept your {copy}. For a fresh copy, rename it and run this again.")
        copies.append(copy)
    return copies


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="segtools",
        description="Copy the lessons into a folder, keeping any work there, and open them.",
        epilog="Other options, written as --port=9000, go to JupyterLab.",
    )
    parser.add_argument("folder", nargs="?", type=Path, default=Path("my-lessons"))
    parser.add_argument("--solutions", action="store_true", help="copy the solutions too")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    options, for_jupyter = parser.parse_known_args(arguments)
    try:
        first, *_ = copy_lessons(options.folder, solutions=options.solutions)
    except OSError as error:
        parser.error(f"cannot copy the lessons into {options.folder}: {error.strerror}.")
    print(f"The lessons are in {options.folder.resolve()}", flush=True)
    if options.copy_only:
        return
    if importlib.util.find_spec("jupyterlab") is None:
        sys.exit(f"To open them, install JupyterLab: {sys.executable} -m pip install jupyterlab")
    from jupyterlab.labapp import LabApp

    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        for_jupyter.append("--allow-root")
    LabApp.launch_instance(
        [
            "--ip=127.0.0.1",
            f"--ServerApp.root_dir={options.folder.resolve()}",
            f"--LabApp.default_url=/lab/tree/{first.name}",
            *for_jupyter,
        ]
    )
