"""The random walker with painted seeds, and walkers released by a click."""

import numpy as np
from numpy.typing import ArrayLike

from segtools import WalkerResult, Walks, random_walker, release_walkers
from segtools.metrics import iou
from segtools.plots.layers import Heat, Regions
from segtools.plots.panels import Picture
from segtools.plots.walks import chance_map, chance_of, walk_replay
from segtools.walker.segment import enlarged_labels
from segtools.walker.weights import BETA
from segtools.widgets.controls import choice, stepped_slider
from segtools.widgets.explorer import Explorer, ImageSource, Shapes
from segtools.widgets.wire import Frame

BETAS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class ChanceExplorer(Explorer):
    """Solves a large photo at the working size, and enlarges the `WalkerResult` that it showed."""

    solves_at_full_size = False

    @property
    def labels(self) -> np.ndarray:
        """The segmentation, at full size."""
        return enlarged_labels(self.result, self.image)


class WalkerExplorer(ChanceExplorer):
    """Paint up to four labels, and see the result and its uncertainty.

    With the Pick tool, a click releases walkers from that pixel. They are in `walks` until the
    seeds or β change. A large photo is solved at the working size.
    """

    tools = ("brush", "eraser", "lasso", "pick")
    label_names = ("label 1", "label 2", "label 3", "label 4")
    display_controls = ("view",)
    takes_any_channels = True
    WALKERS, FRAMES = 20, 40

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        beta: float = BETA,
        truth: ArrayLike | None = None,
    ) -> None:
        self._walks: Walks | None = None
        controls = {
            "beta": stepped_slider("β", beta, BETAS),
            "view": choice("show", ["uncertainty", *self.label_names]),
        }
        super().__init__(image, shapes, truth=truth, controls=controls)

    @property
    def walks(self) -> Walks | None:
        """The walkers that were released from `picked`."""
        if self._walks is None and self.picked is not None:
            problem, beta = (self.subject.working, self.working_drawing), self.settings["beta"]
            start = self.subject.to_working(self.picked)
            self._walks = release_walkers(*problem, start, walkers=self.WALKERS, beta=beta)
        return self._walks

    def pixel_picked(self) -> None:
        self._walks = None

    def drawing_changed(self) -> None:
        self._walks = self.picked = None

    def setting_changed(self, name: str) -> None:
        if name == "beta":
            self.drawing_changed()

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> WalkerResult:
        return random_walker(image, drawing, beta=self.settings["beta"])

    def show(self, result: WalkerResult) -> Frame | list[Frame]:
        drawn = self.drawing_panel("Paint here")
        regions = Picture("Result", self.subject.photo, Regions(result.labels))
        if (view := self.settings["view"]) == "uncertainty":
            detail = Picture("Uncertainty", Heat(result.uncertainty, "uncertainty", 0, 1))
        else:
            label = self.label_names.index(view) + 1
            chance = chance_of(label, result.label_values, result.probabilities)
            detail = Picture(f"Probability of {view}", chance_map(chance))
        if self.picked is None or (walks := self.walks) is None:
            return Frame([drawn, regions, detail], self._summary(result))

        start = self.subject.to_working(self.picked)
        # Distance grows as the root of time, so the cloud of walkers spreads at an even pace.
        times = np.unique(np.rint(np.linspace(0, 1, self.FRAMES) ** 2 * walks.steps.max()))
        replay = walk_replay(walks, times, width=1, opacity=0.55)
        chances = result.probabilities[:, start[0], start[1]]
        return [
            Frame(
                [Picture(f"After {time:,.0f} steps", *drawn.rasters, *marks), regions, detail],
                _tally(walks, chances, time),
            )
            for time, marks in zip(times, replay, strict=True)
        ]

    def _summary(self, result: WalkerResult) -> str:
        if len(result.label_values) == 1:
            return "One label takes everything. Paint with a second one."
        summary = f"{np.mean(result.uncertainty > 0.5):.1%} of the pixels are uncertain"
        if (truth := self.subject.working_truth) is not None:
            summary += f". IoU {iou(result.mask, truth > 0):.3f}"
        return summary

    def call(self) -> str:
        size = "  # on a smaller copy" if self.subject.is_reduced else ""
        return f"random_walker(image, seeds, beta={self.settings['beta']:g}){size}"


def _tally(walks: Walks, chances: np.ndarray, time: float) -> str:
    """Who has arrived where by `time`, beside what the solved system expects in the end."""
    total, arrived = len(walks.steps), walks.arrivals[walks.steps <= time]
    parts = [
        f"Label {label}: {np.sum(arrived == label)} ({total * chance:.1f} expected)."
        for label, chance in zip(walks.label_values, chances, strict=True)
        if total * chance >= 0.05 or label in walks.arrivals
    ]
    if walking := total - np.count_nonzero(arrived):
        parts.append(
            f"{'Stopped on the way' if time == walks.steps.max() else 'Walking'}: {walking}."
        )
    return f"{total} walkers. {' '.join(parts)}"
