"""The random walker with seeds from two thresholds."""

import numpy as np
from numpy.typing import ArrayLike

from segtools import WalkerResult, black_and_white, random_walker, threshold_seeds
from segtools.features import brightness
from segtools.files.pictures import PALETTE
from segtools.inputs import value_range
from segtools.metrics import iou
from segtools.plots.histograms import gray_histogram
from segtools.plots.layers import BLUE, ORANGE, WHITE, Line, Photo, Regions
from segtools.plots.panels import Chart, Picture
from segtools.plots.walks import chance_map, chance_of
from segtools.walker.seeds import HIGH, LOW
from segtools.walker.weights import BETA
from segtools.widgets.controls import slider, stepped_slider
from segtools.widgets.explorer import Explorer, ImageSource, Shapes
from segtools.widgets.walker import BETAS
from segtools.widgets.wire import Frame


class TwoThresholdExplorer(Explorer):
    """Seed the surely dark and the surely bright pixels, and let the walker decide the rest.

    `low` and `high` are in the image's own units, and each pushes the other ahead of it. Strokes
    overrule them. With a `truth` mask, the walker's IoU stands beside that of one threshold halfway
    between.
    """

    tools = ("brush", "eraser")
    label_names = ("dark", "bright")
    solves_at_full_size = False

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        low: float | None = None,
        high: float | None = None,
        beta: float = BETA,
        truth: ArrayLike | None = None,
    ) -> None:
        if low is not None and high is not None and low > high:
            raise ValueError(f"low must not be above high, but {low} is above {high}.")
        controls = {
            "low": slider("low", 0.0, 0, 255, 1),
            "high": slider("high", 0.0, 0, 255, 1),
            "beta": stepped_slider("β", beta, BETAS),
        }
        super().__init__(image, shapes, truth=truth, controls=controls)
        self.set(**{name: x for name, x in [("low", low), ("high", high)] if x is not None})

    @property
    def thresholds(self) -> list[float]:
        """The values of `low` and `high`."""
        return [self.settings["low"], self.settings["high"]]

    @property
    def seeds(self) -> np.ndarray:
        """The thresholds' seeds, with the strokes on top."""
        return self._seeds(self.image, super().seeds).astype(np.int16)

    def _seeds(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        seeds = threshold_seeds(image, *self.thresholds)
        return np.where((drawing > 0) & (seeds >= 0), drawing, seeds)

    def setting_changed(self, name: str) -> None:
        low, high = self.thresholds
        if low > high:
            self.set(**({"high": low} if name == "low" else {"low": high}))

    def fit_controls(self) -> None:
        black, white = value_range(self.image)
        for name, default in [("low", LOW), ("high", HIGH)]:
            self.controls[name].set_range(black, white, (white - black) / 255)
            self.controls[name].value = black + (white - black) * default / 255
        self._histogram = gray_histogram(brightness(self.image), (black, white))

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> WalkerResult:
        seeds = self._seeds(image, drawing)
        if seeds.max() <= 0:
            raise ValueError("No pixel is below low or above high. Move the two closer together.")
        return random_walker(image, seeds, beta=self.settings["beta"])

    def show(self, result: WalkerResult) -> Frame:
        seeds = self._seeds(self.subject.working, self.working_drawing)
        height = [0, self._histogram.points[:, 1].max()]
        low, high = self.thresholds
        rules = [
            Line([low, low], height, BLUE, label="low"),
            Line([high, high], height, ORANGE, label="high"),
        ]
        bright = chance_of(2, result.label_values, result.probabilities)
        tints = Regions(np.where(seeds, seeds, PALETTE.index(WHITE) + 1), opacity=0.7)
        panels = [
            Picture("Seeds; white is unmarked", self.subject.photo, tints),
            Picture("Probability of bright", chance_map(bright)),
            Picture("Result", Photo(black_and_white(result.labels))),
            Chart("Histogram", "brightness", "pixels", self._histogram, *rules, aspect=1),
        ]
        message = f"{np.mean(seeds == 0):.1%} unmarked"
        if (truth := self.subject.working_truth) is not None:
            middle = sum(self.thresholds) / 2
            plain = iou(brightness(self.subject.working) > middle, truth > 0)
            walker = iou(result.labels == 2, truth > 0)
            message += f". IoU {walker:.3f}, against {plain:.3f} for one threshold at {middle:g}"
        return Frame(panels, message)

    def call(self) -> str:
        low, high = self.thresholds
        seeds = "seeds" if self.shapes else f"threshold_seeds(image, {low:.17g}, {high:.17g})"
        return self.code_line("random_walker", "image", seeds, beta=self.settings["beta"])
