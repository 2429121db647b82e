"""Replay a level set that the student has written."""

from collections.abc import Callable, Iterable

import numpy as np

from segtools.features import brightness
from segtools.plots.layers import Heat, Regions
from segtools.plots.panels import Picture
from segtools.widgets.explorer import Explorer, ImageSource, Shapes
from segtools.widgets.snakes import replayed
from segtools.widgets.wire import Frame

Evolve = Callable[[np.ndarray, np.ndarray], Iterable[np.ndarray]]


class LevelSetExplorer(Explorer):
    """Draw a start, and watch your own level set move.

    `evolve(image, start)` takes a gray image and a mask, and gives φ after each round.
    """

    working_pixels = 40_000  # a student's loop visits every pixel in every step
    solves_at_full_size = False

    def __init__(self, image: ImageSource, shapes: Shapes = (), *, evolve: Evolve) -> None:
        self._evolve = evolve
        super().__init__(image, shapes)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> list[np.ndarray]:
        if not drawing.any():
            raise ValueError("Draw a start for the contour.")
        return [phi.copy() for phi in self._evolve(brightness(image), drawing > 0)]

    def labels_in(self, result: list[np.ndarray]) -> np.ndarray:
        return result[-1] > 0

    def show(self, result: list[np.ndarray]) -> list[Frame]:
        start = self.drawing_panel("Draw a start")
        rounds = replayed(range(len(result)))
        return [Frame([start, *self._pictures(number, result[number])]) for number in rounds]

    def _pictures(self, number: int, phi: np.ndarray) -> list[Picture]:
        return [
            Picture(f"Round {number}", self.subject.photo, Regions(phi > 0, label=2)),
            Picture("The landscape φ", Heat(phi, "φ", -15, 15, colormap="PuOr_r")),
        ]
