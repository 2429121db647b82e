"""The random walker: from painted seeds, from two thresholds, and on a grid to count on."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from segtools import WalkerResult, Walks, count_arrivals, random_walker, release_walkers
from segtools.features import brightness
from segtools.files.pictures import PALETTE
from segtools.inputs import value_range
from segtools.plots.histograms import gray_histogram
from segtools.plots.layers import BLUE, ORANGE, WHITE, Heat, Line, Photo, Regions
from segtools.plots.panels import Chart, Picture
from segtools.plots.walks import chance_map, chance_table, walk_replay
from segtools.walker.seeds import HIGH, LOW, threshold_seeds
from segtools.walker.segment import black_and_white
from segtools.walker.weights import BETA
from segtools.widgets.controls import choice, slider, stepped_slider
from segtools.widgets.explorer import Files
from segtools.widgets.functions import MethodExplorer
from segtools.widgets.wire import Frame

BETAS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class WalkerExplorer(MethodExplorer):
    """Paint up to four labels, and see the result and its uncertainty.

    With the Pick tool, a click releases walkers from that pixel. They are in `walks` until the
    seeds or β change. A large photo is solved at the working size.
    """

    function = staticmethod(random_walker)
    tools = ("brush", "eraser", "lasso", "pick")
    label_names = ("label 1", "label 2", "label 3", "label 4")
    default_controls: ClassVar = {
        "beta": stepped_slider("β", BETA, BETAS),
        "view": choice("show", ["uncertainty", *label_names]),
    }
    display_controls = ("view",)
    drawing_title, prompt = "Paint here", "Paint with two labels or more."
    WALKERS, FRAMES = 20, 40
    _walks: Walks | None = None

    @property
    def walks(self) -> Walks | None:
        """The walkers that were released from `picked`."""
        if self._walks is None and self.picked is not None:
            problem = self.subject.working, self.working_drawing
            start = self.subject.to_working(self.picked)
            self._walks = release_walkers(*problem, start, walkers=self.WALKERS, **self.arguments)
        return self._walks

    def pixel_picked(self) -> None:
        self._walks = None

    def drawing_changed(self) -> None:
        self._walks = self.picked = None

    def setting_changed(self, name: str) -> None:
        if name == "beta":
            self.drawing_changed()

    def show(self, result: WalkerResult) -> Frame | list[Frame]:
        drawn, uncertainty = self.drawing_panel(self.drawing_title), result.uncertainty
        regions = Picture("Result", self.subject.photo, Regions(result.labels))
        if (view := self.settings["view"]) == "uncertainty":
            detail = Picture("Uncertainty", Heat(uncertainty, "uncertainty", 0, 1))
        else:
            chance = _chance(self.label_names.index(view) + 1, result)
            detail = Picture(f"Probability of {view}", chance_map(chance))
        if self.picked is None or (walks := self.walks) is None:
            share = np.count_nonzero(uncertainty > 0.5) / uncertainty.size
            score = self.subject.iou(result.mask, ". ")
            summary = f"{share:.1%} of the pixels are uncertain{score}"
            if len(result.label_values) == 1:
                summary = "One label takes everything. Paint with a second one."
            return Frame([drawn, regions, detail], summary)

        # Distance grows as the root of time, so the cloud of walkers spreads at an even pace.
        times = np.unique(np.rint(np.linspace(0, 1, self.FRAMES) ** 2 * walks.steps.max()))
        chances = result.probabilities[:, *self.subject.to_working(self.picked)]
        frames = []
        for time, marks in walk_replay(walks, times, width=1, opacity=0.55).items():
            walking = Picture(f"After {time:,.0f} steps", *drawn.rasters, *marks)
            frames.append(Frame([walking, regions, detail], _tally(walks, chances, time)))
        return frames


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
            Picture("Probability of bright", chance_map(_chance(2, result))),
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
        counted, exact = arrivals.shares[arrivals.label_values == 2].sum(axis=0), _chance(2, result)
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


def _chance(label: int, result: WalkerResult) -> np.ndarray:
    """One label's probability, or zeros if it has no seed."""
    return result.probabilities[result.label_values == label].sum(axis=0)


def _tally(walks: Walks, chances: np.ndarray, time: float) -> str:
    """Who has arrived where by `time`, beside what the solved system expects in the end."""
    total, arrived = len(walks.steps), walks.arrivals[walks.steps <= time]
    parts = [
        f"Label {label}: {np.sum(arrived == label)} ({total * chance:.1f} expected)."
        for label, chance in zip(walks.label_values, chances, strict=True)
        if total * chance >= 0.05 or label in walks.arrivals
    ]
    if walking := total - np.count_nonzero(arrived):
        state = "Stopped on the way" if time == walks.steps.max() else "Walking"
        parts.append(f"{state}: {walking}.")
    return f"{total} walkers. {' '.join(parts)}"
