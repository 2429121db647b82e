"""The random walker's explorers in JupyterLab at 512²: from a gesture to its picture.

python -m benchmarks.walker_browser
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import table
from tools.lab import running_lab
from tools.pages import ExplorerPage, NotebookPage

REPEATS = 9
CELLS = [
    "from segtools import Stroke, sample\n"
    "from segtools.widgets import TwoThresholdExplorer, WalkerExplorer, explore",
    "strokes = [Stroke([(20, 20), (20, 490)], 4, 1), Stroke([(480, 60), (300, 90)], 4, 2),\n"
    "    Stroke([(60, 230), (150, 225)], 4, 3), Stroke([(400, 400), (480, 440)], 4, 4)]\n"
    "WalkerExplorer(sample('astronaut'), strokes)",
    "TwoThresholdExplorer(sample('camera'))",
    "explore(lambda image, seeds: seeds, sample('astronaut'), strokes)",
]
TIME_THE_SOLVER = """
import time
solve, solver_ms = WalkerExplorer.solve, []
def timed(*arguments):
    start, result = time.perf_counter(), solve(*arguments)
    solver_ms.append(1000 * (time.perf_counter() - start))
    return result
WalkerExplorer.solve = timed"""


def first_picture(notebook: NotebookPage) -> float:
    """Milliseconds from running the first explorer's cell, after the imports, to seeing it."""
    notebook.command("notebook:run-cell-and-select-next")
    notebook.evaluate("0")
    start = time.perf_counter()
    notebook.command("notebook:run-cell-and-select-next")
    notebook.explorer()
    return 1000 * (time.perf_counter() - start)


def latencies(notebook: NotebookPage) -> Iterator[list[object]]:
    times: dict[str, list[float]] = {}

    def row(name: str, measure: Callable[[int], float]) -> list[object]:
        times[name] = [measure(repeat) for repeat in range(REPEATS)]
        return [name, statistics.median(times[name]), max(times[name])]

    def stroke(brush: ExplorerPage, repeat: int) -> float:
        brush.root.locator(".segtools-label").nth(repeat % 2).click()  # so that the result changes
        brush.hold([(250 + 25 * repeat, 130), (255 + 25 * repeat, 260)])
        return brush.milliseconds(1, "pointerup", notebook.page.mouse.up)

    def key(explorer: ExplorerPage, panel: int, slider: str, name: str) -> float:
        explorer.handle(slider).focus()
        return explorer.milliseconds(panel, "keydown", lambda: notebook.page.keyboard.press(name))

    def click(repeat: int) -> float:
        start = time.perf_counter()
        brush.click((100 + 40 * repeat, 300))
        return 1000 * (time.perf_counter() - start)

    brush = notebook.explorer(0)
    notebook.evaluate(f"exec({TIME_THE_SOLVER!r}, globals())")
    yield row("Stroke, four labels", partial(stroke, brush))
    solver = notebook.evaluate("solver_ms")
    yield row("The same, less the solver", lambda n: times["Stroke, four labels"][n] - solver[n])
    yield row(
        "β, four labels", lambda n: key(brush, 2, "β", "ArrowRight" if n % 2 else "ArrowLeft")
    )
    brush.press("Pick")
    brush.click((100, 100))
    yield row("Release 20 walkers, with the driver's overhead", click)
    thresholds = notebook.explorer(1)
    yield row("Threshold", lambda _: key(thresholds, 0, "high", "ArrowRight"))
    yield row("Stroke, in explore with nothing to compute", partial(stroke, notebook.explorer(2)))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as cache,
        running_lab(NUMBA_CACHE_DIR=cache) as lab,
        lab.open(CELLS) as notebook,
    ):
        table("With no numba cache", ["", "ms"], [["First picture", first_picture(notebook)]])
        assert any(Path(cache).iterdir()), "the kernel used some other cache"
        notebook.run_all()
        table("Gesture to picture", ["Action", "Median, ms", "Worst, ms"], latencies(notebook))


if __name__ == "__main__":
    main()
