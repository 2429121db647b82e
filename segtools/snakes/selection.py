"""Model selection: let the description length decide on smooth shading and a soft edge.

The paper's plain model has one law throughout each region, and a sharp edge between them. Each
richer model adds its parameters to the description, and is used only if they pay.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from segtools.snakes.comparison import Comparison
from segtools.snakes.criterion import Model
from segtools.snakes.free.contour import LOG_8
from segtools.snakes.grays import thinning
from segtools.snakes.results import SnakeState
from segtools.snakes.shading import ShadingEstimator
from segtools.snakes.soft_edge import rings
from segtools.snakes.stages import History, Snake
from segtools.snakes.starts import Drawn, automatic_starts, from_automatic_start, from_start
from segtools.snakes.straying import has_strayed, is_lost_in_clutter, object_of

SHARP_SHARE = 0.8  # below 1, since noise puts a contour a little off a sharp edge


def with_best_model(
    image: np.ndarray, plain: Snake, drawn: Drawn | None, search: bool
) -> tuple[Snake, History]:
    """The snake of the best model, and its descent."""

    # This only helps to choose the model. The final contour honors `drawn` and `search`.
    def find_mask(model: Model) -> np.ndarray:
        scout = Snake.free(plain.view, model, LOG_8, "cuts", plain.advance)
        return _found_by(scout, from_start(scout, None, search=True)[-1])

    def descend(model: Model) -> tuple[Snake, History]:
        richer = replace(plain, model=model)
        return richer, from_start(richer, drawn, search)

    comparison = Comparison(image, plain.model, find_mask)

    # 1. Fit the plain model. That is slow on a blurred image, where its start may already show
    # that it has no chance.
    may_be_shaded = True
    if drawn is None and search:
        starts = automatic_starts(plain, search)
        first = next(starts)
        rough = object_of(first)
        may_be_shaded = _shows_shading(plain.model, rough)
        if may_be_shaded and comparison.is_clearly_soft(rough):
            soft, descent = descend(comparison.soft_model())
            if soft.beats_one_region(descent[-1]):
                return soft, descent
        history = from_automatic_start(plain, itertools.chain([first], starts))
    else:
        history = from_start(plain, drawn, search)

    # 2. Hold its contour, as in stage 2. If neither term helps it, the plain model is right.
    mask = _found_by(plain, history[-1])
    is_sharp = _has_a_sharp_edge(plain.model, mask)
    if is_sharp and not (may_be_shaded and _shows_shading(plain.model, mask)):
        return plain, history

    # 3. Descend under the richer models that beat it, until one finds what the user means.
    start = None if drawn is None or not mask.any() else drawn[1] == 1
    for model in comparison.richer_models(mask):
        richer, descent = descend(model)
        if not richer.beats_one_region(descent[-1]):
            if model.guess is None:  # shading explains the whole image
                return richer, descent
        elif start is not None and is_lost_in_clutter(descent[-1], history[-1], start):
            break
        elif start is None or not has_strayed(descent[-1], start):
            return richer, descent
    return plain, history


def _found_by(snake: Snake, state: SnakeState) -> np.ndarray:
    return object_of(state) & snake.beats_one_region(state)


def _shows_shading(plain: Model, mask: np.ndarray) -> bool:
    """Whether any surface pays beside the object in `mask`."""
    levels, stride = plain.levels, thinning(plain.levels.valid)
    values = replace(levels, index=levels.index[::stride, ::stride]).lookup(levels.grays(), np.nan)
    light = ShadingEstimator(values, max(plain.area / stride**2, 1))
    return light.fit(mask[::stride, ::stride]).degree > 0


def _has_a_sharp_edge(plain: Model, mask: np.ndarray) -> bool:
    """Whether the regions' grays differ nearly as much along the contour as away from it."""
    counts = plain.levels.histograms(rings(mask, 1), 4)
    sizes = counts.sum(axis=1)
    if not sizes.all():
        return False
    grays = plain.levels.grays()
    means = counts @ grays / sizes
    variances = np.maximum(counts @ grays**2 / sizes - means**2, 0)
    # The earth mover's distance is the difference of the means, but also sees one of spread.
    below = counts.cumsum(axis=1)[:, :-1] / sizes[:, None]
    along, away = np.abs(below[1::2] - below[::2]) @ np.diff(grays)
    standard_error = math.sqrt(math.sqrt(plain.area) * np.sum(variances / sizes))
    return bool(along >= SHARP_SHARE * away - 2 * standard_error)
