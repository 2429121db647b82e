"""What an explorer adds to its function's time at 512², in the kernel and up to the screen.

python -m benchmarks.explore_browser
"""

import statistics

from benchmarks.measure import table
from tools.lab import running_lab

REPEATS = 9
SETUP = """import time
import numpy as np
from segtools import Stroke, random_walker, rasterize, sample
from segtools.widgets import explore

photo = sample("astronaut")
strokes = [Stroke([(20, 20), (20, 490)], 4, 1), Stroke([(480, 60), (300, 90)], 4, 2)]
found = random_walker(photo, rasterize(strokes, photo.shape))
doubt = found.uncertainty

def kernel_milliseconds(explorer):
    times = []
    for row in range(100, 400, 20):
        start = time.process_time()
        explorer.draw(Stroke([(row, 300), (row, 400)], 4, 2))
        times.append(1000 * (time.process_time() - start))
    return np.median(times)
"""
# Each takes next to no time, and changes with every stroke.
OUTPUTS = {
    "A mask": "found.mask ^ (seeds > 0)",
    "Labels and a score": "{'a': found.labels + seeds, 'b': doubt + (seeds > 0)}",
    "A color picture": "image + (seeds > 0)[..., None] * np.uint8(99)",
}


def main() -> None:
    cells = [
        f"e{number} = explore(lambda image, seeds: {output}, photo, strokes); e{number}"
        for number, output in enumerate(OUTPUTS.values())
    ]
    with running_lab() as lab, lab.open([SETUP, *cells]) as notebook:
        notebook.run_all()
        rows = []
        for number, name in enumerate(OUTPUTS):
            explorer, times = notebook.explorer(number), []
            for repeat in range(REPEATS):
                explorer.hold([(250 + 25 * repeat, 130), (255 + 25 * repeat, 260)])
                times.append(explorer.milliseconds(1, "pointerup", notebook.page.mouse.up))
            in_kernel = notebook.evaluate(f"kernel_milliseconds(e{number})")
            rows.append([name, in_kernel, statistics.median(times)])
    table("A stroke in explore", ["Returned", "Kernel, CPU ms", "Stroke to picture, ms"], rows)


if __name__ == "__main__":
    main()
