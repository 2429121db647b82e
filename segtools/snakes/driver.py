"""The three steps that fit a snake to a real image, and the test that leads from one to the next.

1. Run the paper's snake. If its contour follows a real step, stop.
2. Otherwise take away the shading, and ask again.
3. Otherwise the edge is blurred, and lies at half height.
"""

from dataclasses import replace

import numpy as np

from segtools.snakes.answers import Answer, answer_of
from segtools.snakes.correlation import correlation_area
from segtools.snakes.edges import has_edges, widened
from segtools.snakes.grays import SLIGHT, Grays
from segtools.snakes.half_height import edge_width, relative_heights, shows_objects
from segtools.snakes.levels import rank_levels
from segtools.snakes.pointing import of_its_gray, of_its_height, pointed_at
from segtools.snakes.polygons.contour import PolygonContour
from segtools.snakes.rough import rough_objects
from segtools.snakes.shading import ShadingEstimator
from segtools.snakes.stages import History, Snake, choose_steps
from segtools.snakes.starts import Drawn, from_start
from segtools.snakes.steps import first_steps

HEIGHT_EVIDENCE = 30  # nats for a pixel, per unit of its height above one half


def three_steps(image: np.ndarray, snake: Snake, drawn: Drawn | None, area: float | None) -> Answer:
    """The answer of the first step that passes. `area` is the user's correlation area, if any."""
    grays, meant = Grays(image, snake.model.area), None
    if drawn is not None and snake.search:
        meant = pointed_at(snake.blocks, drawn[1]) & grays.valid

    # 1. The paper's snake.
    answer = answer_of(snake, drawn)
    snake.advance()  # a snake that ended early has shown no progress yet
    is_uneven = answer.found and answer.is_finished and _is_unevenly_lit(answer)
    passes, finding = (False, "lay in uneven light") if is_uneven else answer.verdict(meant)
    reason = f"The plain snake {finding}."
    if passes:
        return replace(answer, reason=reason)

    # 2. The same without the shading.
    if is_uneven or grays.shading.degree:
        even = _without_shading(snake, answer.mask, grays, drawn, area)
        passes, finding = even.verdict(meant)
        reason += f" Without the shading, it {finding}."
        if passes and meant is None:
            return replace(even, reason=reason)
        if passes:  # one law would leave out the parts that are lit otherwise
            reason += " But light changes what looks like the start."
        if even.found or answer.found:  # a surface taken from pure noise only spoils its law
            answer = even

    # 3. Half height. What may have passed for wide grains of noise is then the objects themselves.
    if (heights := _heights(answer, grays, meant)) is not None:
        levels = grays.levels(grays.shading) if grays.shading.degree else snake.model.levels
        snake = replace(snake, model=first_steps(levels, area or 1))
        if (history := _at_half_height(snake, heights, drawn))[-1].found:
            reason += " So the edge was put at half height."
            return Answer(snake, history, reason, edge_width(heights))
    if not answer.is_finished or answer.snake.method != snake.method:
        snake = replace(snake, model=answer.snake.model)
        answer = Answer(snake, from_start(snake, drawn))
    return replace(answer, reason=f"{reason} Half height found nothing better.")


def _is_unevenly_lit(answer: Answer) -> bool:
    """Whether the shading is more than slight, beside the difference between the two regions.

    Sharpness cannot tell: in noise, a contour finds a step anywhere, around pixels that suit it.
    Both are measured in ranks, which are all that the snake saw. In radar intensities, the bright
    land's texture would pass for light.
    """
    levels, mask = answer.levels, answer.mask
    ranks = levels.lookup(levels.ranks().astype(np.float32), np.nan)
    light = ShadingEstimator(ranks, answer.snake.model.area)
    counts = levels.histograms(mask, 2)
    difference = np.ptp([np.average(levels.ranks(), weights=side) for side in counts if side.any()])
    return bool(light.fit(mask).surface(light.means.shape).std() > SLIGHT * difference)


def _without_shading(
    snake: Snake, mask: np.ndarray, grays: Grays, drawn: Drawn | None, area: float | None
) -> Answer:
    """Fit the surface and the contour twice. The last contour keeps the object out of the fit."""

    def beside(mask: np.ndarray) -> Answer:
        shading = grays.light.fit(mask)
        grains = area or correlation_area(rank_levels(shading.taken_from(grays.values)))
        return answer_of(replace(snake, model=first_steps(grays.levels(shading), grains)), drawn)

    first = beside(mask)
    return beside(first.mask) if first.is_finished and first.found else first


def _heights(answer: Answer, grays: Grays, meant: np.ndarray | None) -> np.ndarray | None:
    """The image's `relative_heights`, if they show objects, given a snake's `answer`."""
    flat = grays.flat()
    if not has_edges(flat, answer.levels):  # noise hides any blur
        return None
    if answer.found and meant is None:
        flat = _one_sided(flat, answer.mask)
    objects = rough_objects(flat, grays)
    if meant is None:
        heights = relative_heights(flat, objects, grays.valid)
    elif objects[meant].mean() > 0.5 > objects.mean():  # the start lies on one of the objects
        heights = relative_heights(flat, objects, grays.valid)
        heights[widened(objects & ~of_its_height(flat, objects, meant), 3)] = 0
    else:
        heights = relative_heights(*of_its_gray(flat, meant), grays.valid)
    mask = (heights > 0.5) & grays.valid
    if not 0 < mask.sum() < grays.valid.sum():
        return None
    is_shown = answer.found or shows_objects(answer.levels, mask, answer.snake.model.area)
    return heights if is_shown else None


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
