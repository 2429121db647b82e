"""From the end of a stroke to the new picture, for lesson 8's explorers in JupyterLab.

python -m benchmarks.cutout_browser
"""

import statistics
from collections.abc import Iterator

from benchmarks.measure import table
from tools.lab import running_lab

SETUP = """\
import numpy as np
from PIL import Image
from segtools import Stroke, coffee_cup, widgets
from segtools.exercises.cutout import SHADOWED
photo = np.array(Image.fromarray(coffee_cup()[0]).resize((600 * {zoom}, 400 * {zoom})))
strokes = [Stroke(np.multiply(s.points, {zoom}), 4 * {zoom}, s.label) for s in SHADOWED]
widgets.{explorer}(photo, strokes)"""

# The explorer, how many times the photo is enlarged, and the panel that shows the answer.
CASES = [
    ("CutOutExplorer", 1, 1),
    ("CutOutExplorer", 7, 1),
    ("GuidedWalkerExplorer", 1, 2),
    ("MethodsExplorer", 1, 7),
]


def rows() -> Iterator[list[object]]:
    with running_lab() as lab:
        for name, zoom, panel in CASES:
            with lab.open([SETUP.format(explorer=name, zoom=zoom)]) as notebook:
                notebook.run_all()
                explorer, times = notebook.explorer(), []
                for column in range(120, 260, 20):
                    explorer.hold([(row * zoom, column * zoom) for row in (200, 230, 260)])
                    times.append(explorer.milliseconds(panel, "pointerup", notebook.page.mouse.up))
                yield [name, f"{400 * zoom} × {600 * zoom}", statistics.median(times), max(times)]


def main() -> None:
    table("Stroke to picture", ["Explorer", "Photo", "Median ms", "Worst ms"], rows())


if __name__ == "__main__":
    main()
