"""Run the notebooks of earlier releases on today's package, as students' saved copies are run.

python -m tools.saved_notebooks [01 02]  # all lessons or some, from the git history
"""

import argparse
import ast
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from segtools.teaching.sources import tagged
from segtools.widgets.explorer import Explorer
from tools.lessons import ROOT, SOURCES, lacks_torch
from tools.rerun import Session, session

RELEASES = ["087fb1f", "bd3c0fb"]
# These assert results of methods that have since changed. The changelog says to delete those lines.
OUTDATED = {("087fb1f", number) for number in ["03", "05", "06", "07", "08"]}


def faults(notebook: NotebookNode, running: Session, solved: bool) -> Iterator[str]:
    """Each cell that raises, shows an error in its explorer, or rejects a right answer."""
    running.restart()
    for cell in notebook.cells:
        if cell.cell_type != "code" or tagged(cell, "setup"):
            continue
        try:
            value = running.run(cell.source).value
        except Exception as error:
            yield f"{cell.source}\n→ {error!r}"
            continue
        if isinstance(value, Explorer) and value.error:
            yield f"{cell.source}\n→ {value.error}"
        elif solved and tagged(cell, "check") and not repr(value).startswith("✓"):
            yield f"{cell.source}\n→ {value!r}"


class _WithoutAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.Pass:
        return ast.Pass()


def _read(release: str, path: Path) -> NotebookNode:
    notebook = nbformat.reads(_git("show", f"{release}:{path.as_posix()}"), 4)
    if (release, path.name[:2]) in OUTDATED:
        for cell in notebook.cells:
            if cell.cell_type == "code" and not tagged(cell, "setup"):
                cell.source = ast.unparse(_WithoutAssertions().visit(ast.parse(cell.source)))
    return notebook


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*")
    wanted = tuple(parser.parse_args().numbers) or ""
    saved = [
        (release, Path(path))
        for release in RELEASES
        for path in _git("ls-tree", "-r", "--name-only", release, "notebooks").splitlines()
    ]
    failed = False
    for source in SOURCES:
        if not source.name.startswith(wanted) or lacks_torch(source):
            continue
        with tempfile.TemporaryDirectory() as home, session(Path(home)) as running:
            for release, path in saved:
                if path.name == f"{source.stem}.ipynb":
                    found = list(faults(_read(release, path), running, "solutions" in path.parts))
                    verdict = "FAILS" if found else "runs"
                    print(f"{release} {path}: {verdict}", *found, sep="\n\n", flush=True)
                    failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
