"""The three steps that fit a snake to a real image, and the test that leads from one to the next.

1. Run the paper's snake. If its contour follows a real step, stop.
2. Otherwise take away the shading, and ask again.
3. Otherwise the edge is blurred, and lies at half height.
"""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segtools.snakes.correlation import correlation_area
from segtools.snakes.edges import has_edges, is_not_noise, sharpness
from segtools.snakes.free.contour import FreeContour
from segtools.snakes.grays import Grays
from segtools.snakes.half_height import edge_width, relative_heights, shows_objects
from segtools.snakes.levels import Levels, rank_levels
from segtools.snakes.pointing import is_like, is_one_of, like_the_start
from segtools.snakes.polygons.contour import PolygonContour
from segtools.snakes.rough import rough_objects
from segtools.snakes.shading import Shading
from segtools.snakes.stages import History, Snake, choose_steps
from segtools.snakes.starts import (
    Drawn,
    automatic_starts,
    from_automatic_starts,
    from_start,
    named_by_margin,
    pointed_at,
)
from segtools.snakes.steps import first_steps

SHARP = 0.95  # the least sharpness of a real step
GRAINY = 0.5  # the same, where grains of noise may have softened it
BLURRED = 1 / 6  # a start with less has no step near it
HEIGHT_EVIDENCE = 30  # nats for a pixel, per unit of its height above one half


@dataclass(frozen=True, eq=False)
class Answer:
    """A snake and its descent, which is cut short if its start shows that it will not pass."""

    snake: Snake
    history: History
    reason: str = "Only the plain snake was tried."
    edge_width: int = 0
    is_finished: bool = True
    is_coarse: bool = False  # the contour has straight sides or large cells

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
    def sharpness(self) -> float:
        """A coarse contour may lie just beside its step, so it is judged after one minimum cut."""
        last = self.history[-1]
        contour = FreeContour.around(last.contour.labels(), self.snake.price, "cuts")
        if self.is_coarse:
            _, contour = next(contour.moves(last.model.evidence(last.fit)), ("", contour))
        return sharpness(self.levels, contour.labels() > 0)

    @cached_property
    def is_step(self) -> bool:
        return self.sharpness >= SHARP or (
            self.sharpness >= GRAINY and not is_not_noise(self.levels)
        )

    def telling_of(self, drawn: np.ndarray) -> "Answer":
        """The same, with a sentence on what became of a start that was `drawn` for two regions."""
        valid = self.levels.valid
        held, share = self.mask[valid & (drawn == 1)].mean(), self.mask[valid].mean()
        words = f" The object holds {held:.0%} of the start, and covers {share:.0%} of the image."
        if share > 0.5:
            words += " If that is too much, choose a feature in which the start is more unusual."
        return replace(self, reason=self.reason + words)


def three_steps(image: np.ndarray, snake: Snake, drawn: Drawn | None, area: float | None) -> Answer:
    """The answer of the first step that passes. `area` is the user's correlation area, if any."""
    grays, meant = Grays(image, snake.model.area), None
    if drawn is not None and snake.search:
        meant = pointed_at(snake.blocks, drawn[1]) & grays.valid

    def without(shading: Shading) -> Snake:
        grains = area or correlation_area(rank_levels(shading.taken_from(grays.values)))
        return replace(snake, model=first_steps(grays.levels(shading), grains))

    # 1. The paper's snake.
    answer, even = _descend(snake, drawn), snake
    is_light = answer.found and answer.is_finished and _follows_the_light(grays, answer.mask)
    passes, finding = (False, "followed the light") if is_light else _test(answer, meant)
    reason = f"The plain snake {finding}."

    # 2. The same without the shading. That contour may have followed the light, so it has no say
    # in the first surface. Its successor keeps the second from bending toward the object.
    if is_light or (not passes and grays.shading.degree):
        answer = _descend(first := without(grays.light.fit()), drawn)
        even = first if grays.shading.degree else snake
        if answer.is_finished and answer.found:
            answer = _descend(without(grays.light.fit(answer.mask)), drawn)
        passes, finding = _test(answer, meant)
        reason += f" Without the shading, it {finding}."
        if passes and meant is not None:  # one law would leave out the parts that are lit otherwise
            passes, reason = False, f"{reason} But light changes what looks like the start."

    # 3. Half height. What may have passed for wide grains of noise is then the objects themselves.
    if not passes:
        heights = _heights_if_better(answer, grays, meant)
        if heights is not None:
            last = replace(snake, model=first_steps(even.model.levels, area or 1))
            history = _at_half_height(last, heights, drawn)
            if history[-1].found:
                reason += " So the edge was put at half height."
                return Answer(last, history, reason, edge_width(heights))
        reason += " Half height found nothing better."
    history = answer.history if answer.is_finished else from_start(answer.snake, drawn)
    return Answer(answer.snake, history, reason)


def _descend(snake: Snake, drawn: Drawn | None) -> Answer:
    """The paper's three stages. They are slowest on a blurred edge, which a start can show."""
    if drawn is not None or not snake.search:
        answer = Answer(snake, from_start(snake, drawn))
    else:
        starts = automatic_starts(snake)
        labels, side = first = next(starts)
        state = replace(snake, method="cuts").begin(labels)
        glance = Answer(snake, named_by_margin([state]), is_finished=False)
        if glance.sharpness < BLURRED:
            glance = replace(glance, is_coarse=True) if side > 1 else glance
            if glance.sharpness < BLURRED:
                return glance
        answer = Answer(snake, from_automatic_starts(snake, itertools.chain([first], starts)))
    is_doubtful = snake.method == "polygons" and answer.found and not answer.is_step
    return replace(answer, is_coarse=True) if is_doubtful else answer


def _test(answer: Answer, meant: np.ndarray | None) -> tuple[bool, str]:
    """Whether the contour follows a real step around what was `meant`, and that in words."""
    if not answer.found:
        return False, "found no object"
    if not answer.is_step:
        return False, f"followed no real step (sharpness {answer.sharpness:.2f})"
    if meant is not None and not is_like(answer.levels, answer.mask, meant):
        return False, "did not keep to the start and what is like it"
    return True, f"followed a real step (sharpness {answer.sharpness:.2f})"


def _follows_the_light(grays: Grays, mask: np.ndarray) -> bool:
    """Whether a quarter of the difference between the two regions is due to the shading.

    Sharpness cannot tell: in noise, a contour finds a step anywhere, around pixels that suit it.
    """
    if (shading := grays.light.fit(mask)).degree == 0:
        return False
    values, inside = grays.values[::3, ::3], mask[::3, ::3]
    sides = [side & ~np.isnan(values) for side in (inside, ~inside)]
    before, after = (
        np.ptp([np.median(image[side]) for side in sides if side.any()] or [0])
        for image in (values, shading.taken_from(values))
    )
    return bool(after < 0.75 * before)


def _heights_if_better(answer: Answer, grays: Grays, meant: np.ndarray | None) -> np.ndarray | None:
    """The image's `relative_heights`, if they show objects that should replace the `answer`."""
    levels, flat = answer.levels, grays.flat()
    if not has_edges(flat, grays.valid):  # noise hides any blur
        return None
    if answer.found and meant is None:
        flat = _one_sided(flat, answer.mask)
    objects = rough_objects(flat, grays)
    if meant is not None and not is_one_of(flat, objects, meant):
        flat, objects = like_the_start(flat, meant)
    heights = relative_heights(flat, objects, grays.valid)
    mask = (heights > 0.5) & grays.valid
    if not 0 < mask.sum() < grays.valid.sum():
        return None
    if not answer.found:
        return heights if shows_objects(levels, mask, answer.snake.model.area) else None
    if levels.shading.degree or not (meant is None or is_like(levels, answer.mask, meant)):
        return heights
    # A plain contour that is only a little soft gives way to a sharper one, or to other objects.
    is_same = (mask & answer.mask).sum() > min(mask.sum(), answer.mask.sum()) / 2
    is_soft = answer.sharpness >= GRAINY and is_same
    return None if is_soft and sharpness(levels, mask) < 1.1 * answer.sharpness else heights


def _one_sided(flat: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The distance from the background's gray, if the object lies far off on both sides of it.

    A red object's hue does. Half height needs the objects all brighter, or all darker.
    """
    sample, inside = flat.ravel()[::7], mask.ravel()[::7]
    if inside.all() or not inside.any():
        return flat
    (lowest, highest), (low, high) = (np.quantile(sample[s], [0.1, 0.9]) for s in (inside, ~inside))
    is_two_sided = min(low - lowest, highest - high) > 2 * (high - low)
    return np.abs(flat - np.float32((low + high) / 2)) if is_two_sided else flat


def _at_half_height(snake: Snake, heights: np.ndarray, drawn: Drawn | None) -> History:
    """Pull the contour to half height. It still pays for itself, which smooths it."""
    start = snake.begin((heights > 0.5).view(np.uint8), "find the objects")
    if isinstance(start.contour, PolygonContour):
        start = replace(start, contour=replace(start.contour, is_fitted=True))
    history = [start]
    if drawn is not None:
        first = replace(drawn[0], model=snake.model)
        history = [first, replace(start, names=first.names)] if snake.search else [first]
    scale = np.float32(HEIGHT_EVIDENCE / snake.model.area)
    evidence = scale * (heights - 0.5) * snake.model.levels.valid
    state = replace(history[-1], stage=1)
    history += snake.descend(state, evidence[None])
    return [*history, choose_steps(history[-1])]
