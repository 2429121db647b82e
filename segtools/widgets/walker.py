"""The random walker, from painted seeds."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from segtools import WalkerResult, Walks, random_walker, release_walkers
from segtools.plots.layers import Heat, Regions
from segtools.plots.panels import Picture
from segtools.plots.walks import chance_map, walk_replay
from segtools.walker.segment import repeated_walker
from segtools.walker.weights import BETA
from segtools.widgets.controls import choice, stepped_slider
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
    _walker: tuple[object, Callable] | None = None  # with the image and β that it is for

    @property
    def walks(self) -> Walks | None:
        """The walkers that were released from `picked`."""
        if self._walks is None and self.picked is not None:
            problem = self.subject.working, self.working_drawing
            start = self.subject.to_working(self.picked)
            self._walks = release_walkers(*problem, start, walkers=self.WALKERS, **self.arguments)
        return self._walks

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> WalkerResult:
        if image is not self.subject.working or not drawing.any():
            return super().solve(image, drawing)
        problem = self.subject, self.settings["beta"]
        if self._walker is None or self._walker[0] != problem:
            self._walker = problem, repeated_walker(image, self.settings["beta"])
        return self._walker[1](drawing.astype(np.int16))

    def drop_results(self) -> None:
        super().drop_results()
        self._walker = None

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
            chance = chance_of(self.label_names.index(view) + 1, result)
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


def chance_of(label: int, result: WalkerResult) -> np.ndarray:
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
