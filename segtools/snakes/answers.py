"""A snake's answer under one model, and the test of whether its contour follows a real step."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segtools.snakes.edges import is_not_noise, sharpness, some_stretches
from segtools.snakes.free.contour import FreeContour
from segtools.snakes.levels import Levels
from segtools.snakes.pointing import is_like
from segtools.snakes.stages import History, Snake
from segtools.snakes.starts import (
    Drawn,
    automatic_starts,
    from_automatic_starts,
    from_start,
    named_by_margin,
)

SHARP = 0.95  # the least sharpness of a real step
PROMISING = 0.6  # of that: a start with less has no step near it


@dataclass(frozen=True, eq=False)
class Answer:
    """A snake and its descent, which is cut short if its start shows that it will not pass."""

    snake: Snake
    history: History
    reason: str = "Only the plain snake was tried."
    edge_width: int = 0
    is_finished: bool = True
    is_coarse: bool = False  # it is a start on cells of several pixels

    @property
    def levels(self) -> Levels:
        return self.snake.model.levels

    @property
    def found(self) -> bool:
        return self.edge_width > 0 or self.snake.beats_one_region(self.history[-1])

    @cached_property
    def mask(self) -> np.ndarray:
        last = self.history[-1]
        return (last.contour.labels() == last.names.argmax()) & self.found

    @cached_property
    def sharpness(self) -> tuple[float, float]:
        """Large cells and straight sides may lie beside their step, so they get one cut first.

        A start only has to show promise, so a sample of its stretches is enough.
        """
        last = self.history[-1]
        labels = last.contour.labels()
        where = some_stretches(labels) if self.is_coarse else True
        if self.is_coarse or (self.is_finished and self.snake.method == "polygons"):
            held = np.where(labels, np.float32(np.inf), -np.inf)
            evidence = np.where(where, last.model.evidence(last.fit), held)
            contour = FreeContour.around(labels, self.snake.price, "cuts")
            labels = contour.moved_once(evidence).labels()
        return sharpness(self.levels, labels > 0, where)

    def is_sharp(self, share: float = 1) -> bool:
        """Whether the contour has that `share` of a real step's sharpness.

        Grains of noise can soften a step, but only as far as the two laws overlap.
        """
        value, error = self.sharpness
        if value * (1 + error) >= SHARP * share:
            return True
        outside, inside = self.history[-1].fit.laws
        overlap = math.exp(-outside.distance(inside))
        return value >= (SHARP - overlap) * share and not is_not_noise(self.levels)

    def verdict(self, meant: np.ndarray | None) -> tuple[bool, str]:
        """Whether the contour follows a real step around what was `meant`, and that in words."""
        if not self.found:
            return False, "found no object"
        words = f"real step (sharpness {self.sharpness[0]:.2f})"
        if not self.is_sharp():
            return False, f"followed no {words}"
        if meant is not None and not is_like(self.levels, self.mask, meant):
            return False, "did not keep to the start and what is like it"
        return True, f"followed a {words}"

    def telling_of(self, drawn: np.ndarray) -> "Answer":
        """The same, with a sentence on what became of a start that was `drawn` for two regions."""
        valid = self.levels.valid
        held, share = self.mask[valid & (drawn == 1)].mean(), self.mask[valid].mean()
        words = f" The object holds {held:.0%} of the start, and covers {share:.0%} of the image."
        if share > 0.5:
            words += " If that is too much, choose a feature in which the start is more unusual."
        return replace(self, reason=self.reason + words)


def answer_of(snake: Snake, drawn: Drawn | None) -> Answer:
    """The paper's three stages. They are slowest on a blurred edge, which a start can show."""
    if drawn is not None or not snake.search:
        return Answer(snake, from_start(snake, drawn))
    starts = automatic_starts(snake)
    labels, side = first = next(starts)
    free = replace(snake, method="cuts")
    state = free.begin(labels)
    glance = Answer(snake, named_by_margin([state]), is_finished=False, is_coarse=side > 1)
    if not glance.is_sharp(PROMISING):
        return glance
    if snake.method == "polygons" and not glance.is_sharp():  # cuts settle the doubt far sooner
        trial = Answer(free, from_automatic_starts(free, [first]))
        if trial.found and not trial.is_sharp():
            return trial
    return Answer(snake, from_automatic_starts(snake, itertools.chain([first], starts)))
