"""The random walker from two thresholds, and on a grid to count on."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from segtools import WalkerResult, count_arrivals, random_walker, release_walkers
from segtools.features import brightness
from segtools.files.pictures import PALETTE
from segtools.inputs import value_range
from segtools.plots.histograms import gray_histogram
from segtools.plots.layers import BLUE, ORANGE, WHITE, Line, Photo, Regions
from segtools.plots.panels import Chart, Picture
from segtools.plots.walks import chance_map, chance_table, walk_replay
from segtools.walker.seeds import HIGH, LOW, threshold_seeds
from segtools.walker.segment import black_and_white
from segtools.walker.weights import BETA
from segtools.widgets.controls import slider, stepped_slider
from segtools.widgets.explorer import Files
from segtools.widgets.functions import MethodExplorer
from segtools.widgets.walker import BETAS, chance_of
from segtools.widgets.wire import Frame


class TwoThresholdExplorer(MethodExplorer):
    """Seed the surely dark and the surely bright pixels, and let the walker decide the rest.

    `low` and `high` are in the image's own units, and each pushes the other ahead of it. Strokes
    overrule them. With a `truth` mask, the walker's IoU stands beside that of one threshold halfway
    between.
    """

    function = staticmethod(random_walker)
    tools = ("brush", "eraser")
    label_names = ("dark", "bright")
    takes_any_channels = False
    default_controls: ClassVar = {
        "low": slider("low", None, 0, 255),
        "high": slider("high", None, 0, 255),
        "beta": stepped_slider("β", BETA, BETAS),
    }

    def set(self, **settings: Any) -> None:
        low, high = settings.get("low"), settings.get("high")
        if low is not None and high is not None and low > high:
            raise ValueError(f"low must not be above high, but {low} is above {high}.")
        super().set(**settings)

    @property
    def thresholds(self) -> list[float]:
        """The values of `low` and `high`."""
        return [self.settings["low"], self.settings["high"]]

    @property
    def seeds(self) -> np.ndarray:
        """The thresholds' seeds, with the strokes on top."""
        return self._seeds(self.image, self.drawing).astype(np.int16)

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
        (low, high), height = self.thresholds, [0, self._histogram.points[:, 1].max()]
        lower = Line([low, low], height, BLUE, label="low")
        upper = Line([high, high], height, ORANGE, label="high")
        tints = Regions(np.where(seeds, seeds, PALETTE.index(WHITE) + 1), opacity=0.7)
        panels = [
            Picture("Seeds; white is unmarked", self.subject.photo, tints),
            Picture("Probability of bright", chance_map(chance_of(2, result))),
            Picture("Result", Photo(black_and_white(result.labels))),
            Chart("Histogram", "brightness", "pixels", self._histogram, lower, upper, aspect=1),
        ]
        message, middle = f"{np.mean(seeds == 0):.1%} unmarked", (low + high) / 2
        if walker := self.subject.iou(result.labels == 2, ". "):
            plain = self.subject.iou(brightness(self.subject.working) > middle, "against ")
            message += f"{walker}, {plain} for one threshold at {middle:g}"
        return Frame(panels, message)

    def call(self) -> str:
        low, high = self.thresholds
        seeds = "seeds" if self.shapes else f"threshold_seeds(image, {low:.17g}, {high:.17g})"
        return self.code_line("random_walker", "image", seeds, beta=self.settings["beta"])


class TinyWalkExplorer(MethodExplorer):
    """On a grid of a few pixels, watch walkers, and count arrivals beside the exact answer.

    A click releases walkers from a pixel, and a dragged rectangle paints seeds. A larger image is
    shrunk to a few dozen pixels.
    """

    function = staticmethod(random_walker)
    tools = ("pick", "rectangle")
    label_names = ("label 1", "label 2")
    default_controls: ClassVar = {
        "walkers": stepped_slider("walkers", 10, [1, 10, 100, 1000, 10_000], whole=True),
        "beta": stepped_slider("β", 1, BETAS[:9]),
    }
    display_controls = ("walkers",)
    buttons: Mapping = {"Walk again": lambda: None}  # any change shows new walks
    working_pixels = 42
    WATCHED, MOST_FRAMES = 4, 80
    STEP_BUDGET = 2 * 10**8  # for all walkers together, as a high β can trap every one of them

    def files(self) -> Files:
        return {}

    def show(self, result: WalkerResult) -> list[Frame]:
        problem = self.subject.working, self.working_drawing
        walkers, beta = self.settings["walkers"], self.settings["beta"]
        max_steps = min(100_000, int(self.STEP_BUDGET // (walkers * result.labels.size)))
        arrivals = count_arrivals(*problem, walkers=walkers, beta=beta, max_steps=max_steps)
        counted, exact = (
            arrivals.shares[arrivals.label_values == 2].sum(axis=0),
            chance_of(2, result),
        )
        tables = [
            chance_table(f"Label 2, counted from {walkers:,} each", counted, "share"),
            chance_table("Label 2, solved", exact),
        ]
        message = f"The counts are off by up to {np.abs(counted - exact).max():.3f}."
        if stopped := arrivals.unfinished.sum():
            message += f" {stopped:,} walkers were stopped after {max_steps:,} steps."

        middle = len(exact) // 2, (exact.shape[1] - 1) // 2
        start = self.subject.to_working(self.picked) if self.picked else middle
        walks = release_walkers(*problem, start, walkers=self.WATCHED, beta=beta, max_steps=999)
        times = np.unique(np.linspace(0, walks.steps.max(), self.MOST_FRAMES).astype(int))
        grid, title = self.drawing_panel("").rasters, f"{self.WATCHED} walkers"
        return [
            Frame([Picture(f"{title}, step {time}", *grid, *marks), *tables], message)
            for time, marks in walk_replay(walks, times, width=1.5).items()
        ]

    def call(self) -> str:
        walkers, beta = self.settings.values()
        return f"count_arrivals(image, seeds, walkers={walkers}, beta={beta:g}).shares"
