"""The random walker with painted seeds, and walkers released by a click."""

import numpy as np
from numpy.typing import ArrayLike

from segtools import WalkerResult, Walks, random_walker, release_walkers
from segtools.plots.layers import Heat, Regions
from segtools.plots.panels import Picture
from segtools.plots.walks import chance_map, chance_of, walk_replay
from segtools.walker.weights import BETA
from segtools.widgets.controls import choice, stepped_slider
from segtools.widgets.explorer import ImageSource, Shapes
from segtools.widgets.functions import MethodExplorer
from segtools.widgets.wire import Frame

BETAS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class WalkerExplorer(MethodExplorer):
    """Paint up to four labels, and see the result and its uncertainty.

    With the Pick tool, a click releases walkers from that pixel. They are in `walks` until the
    seeds or β change. A large photo is solved at the working size.
    """

    tools = ("brush", "eraser", "lasso", "pick")
    label_names = ("label 1", "label 2", "label 3", "label 4")
    display_controls = ("view",)
    prompt = "Paint with two labels or more."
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
        super().__init__(random_walker, image, shapes, truth=truth, controls=controls)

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
        share = np.count_nonzero(result.uncertainty > 0.5) / result.labels.size
        return f"{share:.1%} of the pixels are uncertain{self.subject.iou(result.mask, '. ')}"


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
