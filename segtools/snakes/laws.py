"""Choose the family of laws that the regions follow."""

import numpy as np

from segtools.inputs import as_count, as_number, check_choice
from segtools.snakes.correlation import correlation_area
from segtools.snakes.criterion import Model
from segtools.snakes.levels import MAX_LEVELS, rank_levels, without_hot_pixels
from segtools.snakes.parametric import GammaModel, GaussianModel, PoissonModel
from segtools.snakes.steps import StepModel, first_steps

LAWS = ("steps", "gaussian", "gamma", "poisson")


def prepare(
    image: np.ndarray,
    law: str = "steps",
    *,
    steps: int | None = None,
    looks: float | None = None,
    correlation: float | None = None,
) -> Model:
    """The stage-1 model of a checked gray image. The options are `statistical_snake`'s."""
    check_choice(law, "law", LAWS)
    if steps is not None and law != "steps":
        raise ValueError(f"steps belongs to law='steps', not to law={law!r}.")
    if looks is not None and law != "gamma":
        raise ValueError(f"looks belongs to law='gamma', not to law={law!r}.")
    if law in ("gamma", "poisson") and np.nanmin(image) < 0:
        raise ValueError(
            f"The {law.title()} law has no negative values, and this image goes down to "
            f"{np.nanmin(image):g}. Use law='steps', which takes any values. If these are "
            "decibels, 10 ** (image / 10) gives the intensity."
        )
    if law != "steps":
        image = without_hot_pixels(image)
    levels = rank_levels(image)
    if correlation is None:
        area = correlation_area(levels)
    else:
        area = as_number(correlation, "correlation", 1, 1e6)
    if law == "gaussian":
        return GaussianModel(image, levels, area)
    if law == "gamma":
        looks = None if looks is None else as_number(looks, "looks", 0.01, 1e6)
        return GammaModel(image, levels, area, looks)
    if law == "poisson":
        return PoissonModel(image, levels, area)
    if steps is None:
        return first_steps(levels, area)
    bounds = levels.equal_steps(as_count(steps, "steps", 2, MAX_LEVELS))
    return StepModel(levels, area, bounds, fixed=True)
