"""Every method, side by side on one drawing."""

from typing import ClassVar

import numpy as np

from segtools.exercises.comparison import Trial, compare_methods
from segtools.features import FEATURES
from segtools.files.pictures import PALETTE
from segtools.metrics import iou
from segtools.plots.layers import YELLOW, Regions, Selection
from segtools.plots.panels import Picture
from segtools.snakes.laws import LAWS
from segtools.widgets.controls import checkbox, choice
from segtools.widgets.cutout import StrokeExplorer
from segtools.widgets.explorer import Files
from segtools.widgets.wire import Frame


class MethodsExplorer(StrokeExplorer):
    """Every method on the same strokes, with its time, and its IoU if there is a `truth`.

    `result` is what `compare_methods` returns at the working size. `mask` is the cut-out's.
    """

    function = staticmethod(compare_methods)
    default_controls: ClassVar = {
        "feature": choice("threshold and snakes see", list(FEATURES), "brightness"),
        "law": choice("snakes' law", LAWS, "steps"),
        "polygons": checkbox("polygon snake", True),
    }
    working_pixels = 50_000
    kept = "Cut-out"

    def segmentations(self, result: dict[str, Trial]) -> dict[str, np.ndarray]:
        return {name: trial.mask for name, trial in result.items()}

    def files(self) -> Files:
        return {name: make for name, make in super().files().items() if "cut-out.png" not in name}

    def show(self, result: dict[str, Trial]) -> Frame:
        panels, times, notes = [self.drawing_panel(self.drawing_title)], [], []
        outline, best = [], ""
        if (truth := self.subject.working_truth) is not None:
            outline = [Regions(truth > 0, opacity=0, label=PALETTE.index(YELLOW) + 1)]
            best = max(result, key=lambda name: iou(result[name].mask, truth > 0))
            notes.append(f"★ {best} has the best IoU. The true outline is yellow.")
        for name, trial in result.items():
            if trial.refusal:
                title = f"{name}: no result"
                notes.append(f"{name}: {trial.refusal.split('. ')[0].rstrip('.')}.")
            else:
                title = name + self.subject.iou(trial.mask, ": ") + " ★" * (name == best)
                times.append(f"{name} {float(f'{1000 * trial.seconds:.2g}'):g} ms")
            panels.append(Picture(title, self.subject.photo, Selection(trial.mask), *outline))
        return Frame(panels, f"{' · '.join(times)}\n{' '.join(notes)}".strip(), columns=4)
