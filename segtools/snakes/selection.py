"""Model selection: let the description length decide on smooth shading and a soft edge.

The paper's plain model has one law throughout each region, and a sharp edge between them. Each
richer model adds its parameters to the description, and is used only if they pay.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segtools.snakes.criterion import Model
from segtools.snakes.free.contour import LOG_8
from segtools.snakes.grays import Grays, thinning
from segtools.snakes.half_height import denoised, fit_heights, relative_heights
from segtools.snakes.laws import FIRST_STEPS
from segtools.snakes.levels import Levels
from segtools.snakes.masks import boundary_length, enlarge
from segtools.snakes.results import SnakeState
from segtools.snakes.shading import NO_SHADING, ShadingEstimator
from segtools.snakes.soft_edge import SoftEdgeModel, rings
from segtools.snakes.stages import History, Snake
from segtools.snakes.starts import Drawn, from_automatic_start, from_start
from segtools.snakes.steps import StepModel
from segtools.snakes.straying import has_strayed, object_of

BLURRED_AREA = 6.0  # the least correlation area at which a soft edge is compared with a sharp one
# A sharp contour moves to wherever it saves most, such as around a halo. One at half height cannot,
# so it wins with this share of the other's saving.
NEARLY_AS_MUCH = 0.85

FindMask = Callable[[Model], np.ndarray]


def with_best_model(
    image: np.ndarray, snake: Snake, history: History, drawn: Drawn | None, search: bool
) -> tuple[Snake, History]:
    """Descend again under a richer model, if one beats the plain `snake` and its `history`."""

    # This only helps to choose the model. The final contour honors `drawn` and `search`.
    def find_mask(model: Model) -> np.ndarray:
        scout = Snake.free(snake.view, model, LOG_8, "cuts", snake.advance)
        return _object(scout, from_automatic_start(scout, search=True)[-1])

    mask = _object(snake, history[-1])
    if is_plain_enough(snake.model, mask):
        return snake, history
    pointed = None if drawn is None or not mask.any() else drawn[1]
    for model in Comparison(image, snake.model, mask, find_mask).richer_models():
        richer = replace(snake, model=model)
        descent = from_start(richer, drawn, search)
        if not richer.beats_one_region(descent[-1]):
            if model.guess is None:  # shading explains the whole image
                return richer, descent
        elif pointed is None or not has_strayed(richer, descent[-1], history[-1], pointed):
            return richer, descent
    return snake, history


def is_plain_enough(plain: Model, mask: np.ndarray) -> bool:
    """Whether, with the contour held as in stage 2, its edge is sharp and no shading pays."""
    if not _has_a_sharp_edge(plain, mask):
        return False
    levels, stride = plain.levels, thinning(mask)
    values = replace(levels, index=levels.index[::stride, ::stride]).lookup(levels.grays(), np.nan)
    light = ShadingEstimator(values, max(plain.area / stride**2, 1))
    return light.fit(mask[::stride, ::stride]).degree == 0


class Outline(NamedTuple):
    """An object with a sharp edge, and the image's levels under the shading that it is seen in."""

    mask: np.ndarray
    levels: Levels

    def emptied(self) -> "Outline":
        return Outline(np.zeros_like(self.mask), self.levels)

    def length(self, area: float) -> float:
        model = _step_model(self.levels, area).with_best_steps(self.mask, 2)
        return _total_length(model, self.mask)


class Comparison:
    """The rival descriptions of an image, on a copy that is thinned out if it is large.

    `mask` is the `plain` model's object, and `find_mask` runs a snake under any other model.
    """

    def __init__(self, image: np.ndarray, plain: Model, mask: np.ndarray, find_mask: FindMask):
        self.image, self.plain, self.find_mask = image, plain, find_mask
        self.stride = stride = thinning(image)
        self.grays, self.area = Grays(image[::stride, ::stride]), max(plain.area / stride**2, 1)
        self.light = ShadingEstimator(self.grays.values, self.area)
        self.unshaded = Outline(mask[::stride, ::stride], self.grays.levels(NO_SHADING))
        self.held = Outline(self.unshaded.mask, self._levels_beside(self.unshaded.mask))

    def richer_models(self) -> Iterator[Model]:
        """The models that beat the plain one, the best first, at the image's full size."""
        heights, shading = fit_heights(self.grays.values, self.light)
        # Blur ties neighboring pixels together, even under white noise. Counting them as
        # independent would favor a long contour around every faint glow.
        soft = SoftEdgeModel(self.grays.levels(shading), max(self.area, BLURRED_AREA), heights)
        if self._wins(soft):
            yield self._at_full_size(soft)
        shading = self.shaded.levels.shading
        if shading.degree and self.shaded.length(self.area) < self.unshaded.length(self.area):
            yield _step_model(self.full.levels(shading), self.plain.area)

    @cached_property
    def shaded(self) -> Outline:
        """Fit a new contour and its shading in turn, since the held one may follow the light."""
        if self.held.levels.shading.degree == 0:
            return self.held
        fresh = self._descended(self._levels_beside(None))
        fresh = self._descended(self._levels_beside(fresh.mask))
        length = self.held.length(self.area)
        # A surface can also mimic a large, faint object. Unlike light, that has a step at its edge.
        if not fresh.mask.any() and length < self.held.emptied().length(self.area):
            return self.held
        return fresh if fresh.length(self.area) < length else self.held

    @cached_property
    def full(self) -> Grays:
        return self.grays if self.stride == 1 else Grays(self.image)

    def _levels_beside(self, mask: np.ndarray | None) -> Levels:
        return self.grays.levels(self.light.fit(mask))

    def _descended(self, levels: Levels) -> Outline:
        return Outline(self.find_mask(_step_model(levels, self.area)), levels)

    def _wins(self, soft: SoftEdgeModel) -> bool:
        """Whether half height saves more over one region than a sharp contour does, or nearly."""
        nothing = self.held.emptied()
        alone = min(
            each.length(soft.area) for each in (nothing, nothing._replace(levels=soft.levels))
        )
        saving = alone - _total_length(soft, soft.guess)

        def saves_as_much_as(rival: Outline, share: float = NEARLY_AS_MUCH) -> bool:
            return saving > share * max(alone - rival.length(soft.area), 0)

        # A single ring may only mend a misplaced contour. Wider ones show that the edge is blurred.
        if soft.edge_width > 1:
            return saves_as_much_as(self.unshaded) and saves_as_much_as(self.held)
        return saves_as_much_as(self.unshaded, share=1) and saves_as_much_as(self.shaded)

    def _at_full_size(self, soft: SoftEdgeModel) -> SoftEdgeModel:
        if self.stride == 1:
            return SoftEdgeModel(soft.levels, self.plain.area, soft.heights)
        shading, mask = soft.levels.shading, enlarge(soft.guess, self.stride, self.image.shape)
        flat = shading.taken_from(denoised(self.full.values))
        heights = relative_heights(flat, mask, self.plain.levels.valid)
        return SoftEdgeModel(self.full.levels(shading), self.plain.area, heights)


def _object(snake: Snake, state: SnakeState) -> np.ndarray:
    return object_of(state) & snake.beats_one_region(state)


def _has_a_sharp_edge(plain: Model, mask: np.ndarray) -> bool:
    """Whether the regions' means differ as much along the contour as away from it."""
    counts = plain.levels.histograms(rings(mask, 1), 4)
    sizes = counts.sum(axis=1)
    if not sizes.all():
        return False
    grays = plain.levels.grays()
    means = counts @ grays / sizes
    variances = np.maximum(counts @ grays**2 / sizes - means**2, 0)
    along, away = np.abs(means[1::2] - means[::2])
    standard_error = math.sqrt(math.sqrt(plain.area) * np.sum(variances / sizes))
    return bool(along >= away - 2 * standard_error)


def _step_model(levels: Levels, area: float) -> Model:
    return StepModel(levels, area, levels.equal_steps(FIRST_STEPS))


def _total_length(model: Model, mask: np.ndarray) -> float:
    """Δ with a free contour, and with what it takes to turn each pixel's rank into its value.

    That last part is the same for every contour, so a snake leaves it out. But taking away the
    shading changes it: the levels get narrower.
    """
    fit, levels = model.fit(mask, 2), model.levels
    within_levels = levels.counts @ np.log(np.diff(levels.edges)) / model.area
    contour = LOG_8 * boundary_length(mask) / math.sqrt(model.area)
    return float(fit.data_length + within_levels + fit.law_length + contour)
