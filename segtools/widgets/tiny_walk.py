"""The random walker on a grid small enough to count on."""

import numpy as np

from segtools import WalkerResult, count_arrivals, random_walker, release_walkers
from segtools.plots.panels import Picture
from segtools.plots.walks import chance_of, chance_table, walk_replay
from segtools.widgets.controls import stepped_slider
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.walker import BETAS
from segtools.widgets.wire import Frame


class TinyWalkExplorer(Explorer):
    """On a grid of a few pixels, watch walkers, and count arrivals beside the exact answer.

    A click releases walkers from a pixel, and a dragged rectangle paints seeds. A larger image is
    shrunk to a few dozen pixels.
    """

    tools = ("pick", "rectangle")
    label_names = ("label 1", "label 2")
    working_pixels = 42
    solves_at_full_size = False
    WATCHED, MOST_FRAMES = 4, 80
    STEP_BUDGET = 2 * 10**8  # for all walkers together, as a high β can trap every one of them

    def __init__(
        self, image: ImageSource, shapes: Shapes = (), *, walkers: int = 10, beta: float = 1
    ) -> None:
        controls = {
            "walkers": stepped_slider("walkers", walkers, [1, 10, 100, 1000, 10_000], whole=True),
            "beta": stepped_slider("β", beta, BETAS[:9]),
        }
        super().__init__(image, shapes, controls=controls, buttons={"Walk again": lambda: None})

    def files(self) -> Files:
        return {}

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> WalkerResult:
        return random_walker(image, drawing, beta=self.settings["beta"])

    def show(self, result: WalkerResult) -> list[Frame]:
        problem = self.subject.working, self.working_drawing
        walkers, beta = self.settings["walkers"], self.settings["beta"]
        max_steps = min(100_000, int(self.STEP_BUDGET // (walkers * result.labels.size)))
        arrivals = count_arrivals(*problem, walkers=walkers, beta=beta, max_steps=max_steps)
        counted = chance_of(2, arrivals.label_values, arrivals.shares)
        exact = chance_of(2, result.label_values, result.probabilities)
        tables = [
            chance_table(f"Label 2, counted from {walkers:,} each", counted, "share"),
            chance_table("Label 2, solved", exact),
        ]
        message = f"The counts are off by up to {np.abs(counted - exact).max():.3f}."
        if stopped := arrivals.unfinished.sum():
            message += f" {stopped:,} walkers were stopped after {max_steps:,} steps."

        rows, columns = result.labels.shape
        middle = rows // 2, (columns - 1) // 2
        start = self.subject.to_working(self.picked) if self.picked else middle
        walks = release_walkers(*problem, start, walkers=self.WATCHED, beta=beta, max_steps=999)
        times = np.unique(np.linspace(0, walks.steps.max(), self.MOST_FRAMES).astype(int))
        grid = self.drawing_panel("").rasters
        return [
            Frame(
                [Picture(f"{self.WATCHED} walkers, step {time}", *grid, *marks), *tables], message
            )
            for time, marks in zip(times, walk_replay(walks, times, width=1.5), strict=True)
        ]

    def call(self) -> str:
        options = f"walkers={self.settings['walkers']}, beta={self.settings['beta']:g}"
        return f"count_arrivals(image, seeds, {options}).shares"
