"""The rival descriptions of an image: plain, under shading, and with its edge at half height."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segtools.inputs import fill_no_data
from segtools.snakes.criterion import Model
from segtools.snakes.free.contour import LOG_8
from segtools.snakes.grays import Grays, thinning
from segtools.snakes.half_height import fit_heights, relative_heights
from segtools.snakes.laws import FIRST_STEPS
from segtools.snakes.levels import Levels
from segtools.snakes.masks import boundary_length, enlarge
from segtools.snakes.shading import NO_SHADING, ShadingEstimator
from segtools.snakes.soft_edge import SoftEdgeModel
from segtools.snakes.steps import StepModel

# Blur ties neighboring pixels together, even under white noise. Counting them as independent would
# favor a long contour around every faint glow. So edges are compared at this area or more.
BLURRED_AREA = 6.0
# A sharp contour moves to wherever it saves most, such as around a halo. One at half height cannot,
# so it wins with this share of the other's saving.
NEARLY_AS_MUCH = 0.85
FAR_MORE = 1.5  # times a start's saving, which its descent is unlikely to reach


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
    """Prices the rivals on a copy of the `image` that is thinned out if it is large.

    `find_mask` runs a snake under any model. Nothing is computed before it is needed.
    """

    def __init__(self, image: np.ndarray, plain: Model, find_mask: Callable[[Model], np.ndarray]):
        self.image, self.plain, self.find_mask = image, plain, find_mask
        self.stride = thinning(plain.levels.valid)
        self.area = max(plain.area / self.stride**2, 1)

    def is_clearly_soft(self, rough: np.ndarray) -> bool:
        """Whether the edge is blurred, and half height is far ahead of a `rough` plain object."""
        return self.is_blurred and self._soft_saves(FAR_MORE, *self._sharp_outlines(rough))

    def richer_models(self, mask: np.ndarray) -> Iterator[Model]:
        """The models that beat the plain one and its `mask`, the best first, at full size."""
        unshaded, held = self._sharp_outlines(mask)
        if self.is_blurred and self._soft_saves(self._share_needed(), unshaded, held):
            yield self.soft_model()
        shaded = self._best_shaded(held)
        # Uneven light also changes the contrast of sharp or thin objects, and half height follows.
        is_lit = not self.is_blurred and self.soft.levels.shading.degree > 0
        if is_lit and self._soft_saves(1, unshaded) and self._soft_saves(NEARLY_AS_MUCH, shaded):
            yield self.soft_model()
        shading = shaded.levels.shading
        if shading.degree and self._adds_much(shaded, unshaded):
            yield _step_model(self.full.levels(shading), self.plain.area)

    def soft_model(self) -> SoftEdgeModel:
        """The model with its edge at half height, for the image at full size."""
        if self.stride == 1:
            return SoftEdgeModel(self.soft.levels, self.plain.area, self.soft.heights)
        shading = self.soft.levels.shading
        mask = enlarge(self.soft.guess, self.stride, self.image.shape)
        flat = shading.taken_from(fill_no_data(self.full.values))
        heights = relative_heights(flat, mask, self.plain.levels.valid)
        return SoftEdgeModel(self.full.levels(shading), self.plain.area, heights)

    @cached_property
    def grays(self) -> Grays:
        return Grays(self.image[:: self.stride, :: self.stride])

    @cached_property
    def full(self) -> Grays:
        return self.grays if self.stride == 1 else Grays(self.image)

    @cached_property
    def light(self) -> ShadingEstimator:
        return ShadingEstimator(self.grays.values, self.area)

    @cached_property
    def soft(self) -> SoftEdgeModel:
        heights, shading = fit_heights(self.grays.values, self.light)
        levels = self.grays.levels(shading)
        soft = SoftEdgeModel(levels, max(self.area, BLURRED_AREA), heights)
        alone = Outline(soft.guess, levels).emptied().length(soft.area)
        if _total_length(soft, soft.guess) < alone:
            return soft
        return SoftEdgeModel(levels, self.area, heights)  # thin strokes need every pixel's evidence

    @property
    def is_blurred(self) -> bool:
        """A single ring may only mend a misplaced contour, and specks of noise need rings too."""
        return self.soft.edge_width > 1 and self.soft.area >= BLURRED_AREA

    def _share_needed(self) -> float:
        """Half height sees one side of the background only. A red object's hue lies on both."""
        flat, inside = self.soft.levels.shading.taken_from(self.grays.values), self.soft.guess
        valid = self.soft.levels.valid
        ground, top = (np.median(flat[side & valid]) for side in (~inside, inside))
        opposite = (flat - ground) * np.sign(top - ground) < -abs(top - ground) / 4
        is_two_sided = np.count_nonzero(opposite) > np.count_nonzero(inside) / 4
        return 1 / NEARLY_AS_MUCH if is_two_sided else NEARLY_AS_MUCH

    def _sharp_outlines(self, mask: np.ndarray) -> tuple[Outline, Outline]:
        """The plain model's object without shading, and with the shading that suits it."""
        mask = mask[:: self.stride, :: self.stride]
        shadings = NO_SHADING, self.light.fit(mask)
        unshaded, held = (Outline(mask, self.grays.levels(shading)) for shading in shadings)
        return unshaded, held

    def _soft_saves(self, share: float, *rivals: Outline) -> bool:
        """Whether half height saves more over one region than a `share` of each rival's saving."""
        soft, nothing = self.soft, rivals[-1].emptied()
        alone = min(
            each.length(soft.area) for each in (nothing, nothing._replace(levels=soft.levels))
        )
        sharp = min(alone, *(rival.length(soft.area) for rival in rivals))
        return alone - _total_length(soft, soft.guess) > share * (alone - sharp)

    def _adds_much(self, shaded: Outline, unshaded: Outline) -> bool:
        """On textured ground, some surface always gains a little by taking part of the object."""
        alone, plain, richer = (
            each.length(self.area) for each in (unshaded.emptied(), unshaded, shaded)
        )
        return NEARLY_AS_MUCH * (alone - richer) > alone - plain

    def _best_shaded(self, held: Outline) -> Outline:
        """Fit a new contour and its shading in turn, since the `held` one may follow the light."""
        if held.levels.shading.degree == 0:
            return held
        fresh = self._descended(None)
        if fresh.mask.any():
            fresh = self._descended(fresh.mask)
        length = held.length(self.area)
        # A surface can also mimic a large, faint object. Unlike light, that has a step at its edge.
        if not fresh.mask.any() and length < held.emptied().length(self.area):
            return held
        return fresh if fresh.length(self.area) < length else held

    def _descended(self, beside: np.ndarray | None) -> Outline:
        levels = self.grays.levels(self.light.fit(beside))
        return Outline(self.find_mask(_step_model(levels, self.area)), levels)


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
