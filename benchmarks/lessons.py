"""Each lesson's Run All, and each action in its explorers, in real JupyterLab.

python -m benchmarks.lessons [NUMBER ...]
"""

import io
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.measure import resident_megabytes, table
from segtools import sample
from tools.lab import Lab, running_lab
from tools.lessons import SOURCES, needs_torch, notebook_path
from tools.pages import ExplorerPage, NotebookPage

ACTIONS = ["Draw", "Click", "Slowest control", "Undo", "Upload 12 MP", "Draw on it", "Save mask"]

# Runs within the page: the time from the last input until Python's answer is on show.
_STOPWATCH = """(root) => {
  const canvas = root.querySelector(".segtools-canvas");
  for (const type of ["pointerup", "keydown", "change"]) {
    root.addEventListener(type, (event) => (root.started = event.timeStamp), true);
  }
  new MutationObserver(() => {
    if (canvas.ariaBusy === "false") root.took = performance.now() - root.started;
  }).observe(canvas, { attributeFilter: ["aria-busy"] });
}"""


def phone_photo() -> bytes:
    large = np.array(Image.fromarray(sample("coffee")).resize((4000, 3000)), np.int16)
    large += np.random.default_rng(0).integers(-6, 7, large.shape, np.int16)
    buffer = io.BytesIO()
    Image.fromarray(large.clip(0, 255).astype(np.uint8)).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def kernel_megabytes(notebook: NotebookPage, field: str) -> float:
    return resident_megabytes(field, notebook.evaluate("__import__('os').getpid()"))


def run_all_seconds(notebook: NotebookPage) -> float:
    start = time.perf_counter()
    notebook.run_all()
    return time.perf_counter() - start


def actions(explorer: ExplorerPage, photo: bytes) -> Iterator[object]:
    """The milliseconds of each of ACTIONS, or "" where the explorer has no such action."""
    root = explorer.root
    root.evaluate(_STOPWATCH)

    def timed(act: Callable[[], object]) -> float:
        root.evaluate("root => (root.took = 0)")
        act()
        explorer.settle()
        return float(root.evaluate("root => root.took"))

    def offers(button: str) -> bool:
        return root.get_by_role("button", name=button, exact=True).count() > 0

    def draw(number: int) -> float:
        shape = json.loads(root.locator(".segtools-canvas").get_attribute("data-shape"))
        labels = root.locator(".segtools-label")
        if labels.count():
            labels.nth(number % 2).click()
        points = (np.array([(0.05, 0.1), (0.1, 0.2)]) + 0.2 * number) * shape[-2:]
        return timed(partial(explorer.drag, points.tolist()))

    def move_node(number: int) -> float:
        root.locator(".segtools-node").nth(number).hover(force=True)
        mouse, box = explorer.page.mouse, root.locator(".segtools-node").nth(number).bounding_box()
        mouse.down()
        mouse.move(box["x"] + 12, box["y"] + 12)
        return timed(mouse.up)

    tool = next(filter(offers, ["Rectangle", "Brush", "Split"]), None)
    if tool:
        explorer.press(tool)
    can_draw = tool or root.locator(".segtools-node").count()
    yield median(map(draw if tool else move_node, range(3))) if can_draw else ""
    if offers("Pick"):
        explorer.press("Pick")
    yield timed(partial(explorer.click, (1, 1))) if offers("Pick") or tool == "Rectangle" else ""
    controls = []
    for handle in root.locator(".segtools-control [type=range]").all():
        controls += [timed(partial(handle.press, key)) for key in ("ArrowLeft", "ArrowRight")]
    for box in root.locator(".segtools-control [type=checkbox]").all():
        controls += [timed(box.click), timed(box.click)]
    for menu in root.locator(".segtools-control select").all():
        first = menu.evaluate("menu => menu.selectedIndex")
        others = [index for index in range(menu.locator("option").count()) if index != first]
        controls += [timed(partial(menu.select_option, index=i)) for i in [*others, first]]
    for button in filter(offers, ["Otsu", "Run from here", "Take the snake's nodes"]):
        controls.append(timed(partial(explorer.press, button)))
    yield max(controls, default="")
    if not can_draw:
        yield from ["", "", "", ""]
        return
    yield timed(partial(explorer.press, "Undo"))
    yield timed(partial(explorer.upload, "photo.jpg", photo))
    if not tool or explorer.text("error"):
        yield from ["", ""]
        return
    explorer.press(tool)
    yield median(map(draw, range(3)))
    yield timed(partial(explorer.press, "Save mask")) if offers("Save mask") else ""


def stroke_memory(lab: Lab) -> Iterator[list[object]]:
    cell = "import segtools, segtools.widgets as w; w.WalkerExplorer(segtools.sample('coins'))"
    with lab.open([cell]) as notebook:
        notebook.run_all()
        explorer, rng = notebook.explorer(), np.random.default_rng(0)
        browser = notebook.page.context.new_cdp_session(notebook.page)
        for count in range(1, 501):
            explorer.hold((rng.uniform(10, 290, 2) + rng.normal(0, 4, (3, 2))).tolist())
            notebook.page.mouse.up()
            if count % 100 == 0:
                explorer.settle()
                browser.send("HeapProfiler.collectGarbage")
                heap = browser.send("Runtime.getHeapUsage")
                page = (heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6
                yield [count, kernel_megabytes(notebook, "VmRSS"), page]


def main() -> None:
    photo, explorers = phone_photo(), {}

    def lessons(lab: Lab, cache: Path) -> Iterator[list[object]]:
        for source in SOURCES:
            lacks_torch = needs_torch(source) and not find_spec("torch")
            if lacks_torch or not source.name.startswith(tuple(sys.argv[1:]) or ""):
                continue
            shutil.rmtree(cache, ignore_errors=True)
            with lab.open(notebook_path(source, False)) as notebook:
                cold = run_all_seconds(notebook), kernel_megabytes(notebook, "VmHWM")
            with lab.open(notebook_path(source, False)) as notebook:
                warm = run_all_seconds(notebook), kernel_megabytes(notebook, "VmHWM")
                for index in range(notebook.page.locator(".segtools-explorer").count()):
                    explorer = notebook.explorer(index)
                    classes = explorer.root.get_attribute("class").split()
                    (name,) = (each for each in classes if each.endswith("Explorer"))
                    if name not in explorers:
                        explorers[name] = list(actions(explorer, photo))
                yield [
                    source.stem,
                    cold[0],
                    warm[0],
                    cold[1],
                    warm[1],
                    kernel_megabytes(notebook, "VmHWM"),
                ]

    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "numba")
        with running_lab(NUMBA_CACHE_DIR=str(cache)) as lab:
            header = [
                "Lesson",
                "Cold, s",
                "Warm, s",
                "Cold, MB",
                "Warm, MB",
                "MB with 12 MP photos",
            ]
            table("Run All", header, lessons(lab, cache))
            rows = ([name, *times] for name, times in explorers.items())
            table("Explorer actions, ms", ["Explorer", *ACTIONS], rows)
            if not sys.argv[1:]:
                table(
                    "Memory over strokes", ["Strokes", "Kernel, MB", "Page, MB"], stroke_memory(lab)
                )


if __name__ == "__main__":
    main()
