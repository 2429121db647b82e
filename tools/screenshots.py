"""Run a lesson in JupyterLab and photograph all of it, to read it as a student would.

python -m tools.screenshots 01 FOLDER [--dark]
"""

import argparse
from pathlib import Path

from tools.lab import running_lab
from tools.lessons import ROOT

PAGE_HEIGHT = 1700


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", help="the lesson's number")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()
    (path,) = (ROOT / "notebooks").glob(f"{arguments.lesson}*.ipynb")
    viewport = {"width": 1366, "height": PAGE_HEIGHT}
    with running_lab() as lab, lab.open(path, viewport=viewport) as notebook:
        if arguments.dark:
            notebook.command("apputils:change-theme", theme="JupyterLab Dark")
        notebook.run_all()
        notebook.page.wait_for_timeout(1500)
        scroller = notebook.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        end = scroller.locator(".jp-Cell").last.evaluate(
            "cell => cell.offsetTop + cell.offsetHeight"
        )
        for number, top in enumerate(range(0, end, PAGE_HEIGHT - 200)):
            scroller.evaluate("(element, top) => element.scrollTo(0, top)", top)
            notebook.page.wait_for_timeout(400)
            picture = arguments.folder / f"{arguments.lesson}-{number}.png"
            scroller.screenshot(path=picture)
            print(picture)
        print(*notebook.errors, sep="\n")


if __name__ == "__main__":
    main()
