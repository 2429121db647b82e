"""From hand to picture in JupyterLab, beside other widgets: python -m benchmarks.color_browser"""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import table
from tools.lab import Lab, running_lab

REPEATS = 21
SETUP = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np
from segtools import Rectangle, gaussian_likelihood, rasterize, sample
from segtools.widgets import GaussianExplorer
photo = sample("astronaut")
def score_from(top):
    return gaussian_likelihood(photo, rasterize(Rectangle(top, 70, top + 60, 200), photo.shape))
score = score_from(270)
"""
OURS = "GaussianExplorer(photo, Rectangle(270, 70, 330, 200), threshold=0.01)"
# The explorer draws three panels. These two peers draw only the selection.
STACKVIEW = """
import stackview
def select(image, percent: int = 1):
    return image * (score > percent / 100)[..., None]
stackview.interact(select, photo, min_value=0, max_value=100, step=1, continuous_update=True)
"""
MATPLOTLIB = """
@ipywidgets.interact(top=ipywidgets.IntSlider(230, 230, 400, 4))
def redraw(top):
    plt.imshow(photo * (score_from(top) > 0.05)[..., None])
    plt.show()
"""
MATPLOTLIB_ALL_PANELS = """
from segtools import chromaticity, fit_gaussian
colors = chromaticity(photo)
@ipywidgets.interact(top=ipywidgets.IntSlider(230, 230, 400, 4))
def redraw(top):
    roi = rasterize(Rectangle(top, 70, top + 60, 200), photo.shape) > 0
    model = fit_gaussian(photo, roi)
    _, (drawn, selected, plane) = plt.subplots(1, 3, figsize=(9.5, 3.3))
    drawn.imshow(photo)
    drawn.add_patch(plt.Rectangle((70, top), 130, 60, fill=False))
    selected.imshow(photo * (model.score(photo) > 0.05)[..., None])
    plane.plot(*colors.reshape(-1, 2)[::220].T, ",", *colors[roi][::7].T, ",")
    plane.plot(*model.ellipse(0.05).T)
    plt.show()
"""


def peer_milliseconds(lab: Lab, cell: str) -> float:
    with lab.open([SETUP, cell]) as notebook:
        notebook.run_all()
        page = notebook.page
        output = page.locator(".jp-CodeCell").nth(1).locator(".jp-Cell-outputArea").first
        output.locator("canvas, img").first.wait_for()
        output.locator(".noUi-handle:visible").last.focus()
        step, times = partial(page.keyboard.press, "ArrowRight"), []
        for _ in range(REPEATS):
            page.wait_for_timeout(300)
            times.append(notebook.milliseconds(output, "keydown", step))
        return median(times)


def our_milliseconds(lab: Lab) -> tuple[float, float]:
    with lab.open([SETUP, OURS]) as notebook:
        notebook.run_all()
        explorer, page = notebook.explorer(), notebook.page
        explorer.handle("threshold").focus()
        step, slides, releases = partial(page.keyboard.press, "ArrowRight"), [], []
        for _ in range(REPEATS):
            page.wait_for_timeout(300)
            slides.append(explorer.milliseconds(1, "keydown", step))
        for number in range(REPEATS):
            explorer.hold([(20 * number, 240), (20 * number + 60, 340)])
            page.wait_for_timeout(300)
            releases.append(explorer.milliseconds(1, "pointerup", page.mouse.up))
            explorer.press("Undo")
        return median(slides), median(releases)


def rows(lab: Lab) -> Iterator[list[object]]:
    slide, release = our_milliseconds(lab)
    for action, ours, name, cell in [
        ("Threshold slider", slide, "stackview", STACKVIEW),
        ("Releasing an ROI", release, "interact + matplotlib, one panel", MATPLOTLIB),
        ("Releasing an ROI", release, "the same, all three panels", MATPLOTLIB_ALL_PANELS),
    ]:
        peer = peer_milliseconds(lab, cell)
        yield [action, float(ours), name, float(peer), peer / ours]


def main() -> None:
    with running_lab() as lab:
        header = ["Action", "ms", "Peer", "peer, ms", "times faster"]
        table("From hand to picture, 512²", header, rows(lab))


if __name__ == "__main__":
    main()
