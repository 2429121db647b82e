"""Every method of the course on one image, from the same strokes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numba.core.event import install_recorder
from numpy.typing import ArrayLike

from segtools import (
    back_project,
    cut_out,
    gaussian_likelihood,
    polygon_snake,
    random_walker,
    statistical_snake,
)
from segtools.features import FEATURES
from segtools.inputs import as_seeded, check_choice, valid_pixels
from segtools.results import Result
from segtools.snakes.laws import LAWS

MAX_PIXELS = 4_200_000


@dataclass(frozen=True, eq=False)
class Trial(Result):
    """One method's mask and time. If it refused the image, the mask is empty and it says why."""

    mask: np.ndarray
    seconds: float
    refusal: str
    image: np.ndarray = field(repr=False)

    @property
    def labels(self) -> np.ndarray:
        """1 on the background, 2 on the object, and 0 where there is no data."""
        return (1 + self.mask) * valid_pixels(self.image)


def compare_methods(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    feature: str = "brightness",
    law: str = "steps",
    polygons: bool = True,
) -> dict[str, Trial]:
    """Run each method, and return its `Trial` by name.

    The object's strokes are the color models' ROI and the snakes' start. Wherever a score needs a
    threshold, it gets the one that best tells the two kinds of strokes apart.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    seeds : (H, W) array of int
        The lowest label marks the background, and the others the object.
    feature : {"brightness", "hue", "saturation", "gradient_energy", "diagonal_difference"}
        What the threshold and the snakes look at, as they need one value per pixel.
    law : {"steps", "gaussian", "gamma", "poisson"}
        The snakes' law.
    polygons : bool
        Whether to include the polygon snake, whose first run compiles for several seconds.
    """
    photo, strokes = as_seeded(image, seeds, MAX_PIXELS)
    check_choice(feature, "feature", FEATURES)
    check_choice(law, "law", LAWS)
    background = strokes[strokes > 0].min()
    outside, inside = strokes == background, strokes > background
    if not inside.any():
        raise ValueError("Mark both the background (label 1) and the object (label 2).")
    gray = FEATURES[feature]

    def above_threshold(score: np.ndarray) -> np.ndarray:
        return score > _best_threshold(score[outside], score[inside])

    def brighter_or_darker() -> np.ndarray:
        values = gray(photo).astype(float)
        return above_threshold(
            values if np.median(values[inside]) >= np.median(values[outside]) else -values
        )

    methods: dict[str, Callable[[], np.ndarray]] = {
        "Threshold": brighter_or_darker,
        "Gaussian": lambda: above_threshold(gaussian_likelihood(photo, inside)),
        "Back-projection": lambda: above_threshold(back_project(photo, inside)),
        "Random walker": lambda: random_walker(photo, strokes).labels > background,
        "Snake": lambda: statistical_snake(gray(photo), inside, law=law).mask,
        "Polygon snake": lambda: polygon_snake(gray(photo), inside, law=law).labels == 2,
        "Cut-out": lambda: cut_out(photo, strokes).labels > background,
    }
    if not polygons:
        del methods["Polygon snake"]
    return {name: _try(method, photo) for name, method in methods.items()}


def _try(method: Callable[[], np.ndarray], photo: np.ndarray) -> Trial:
    try:
        with install_recorder("numba:compiler_lock") as compiling:
            mask, seconds = _timed(method)
        if compiling.buffer:  # that timed the compiler
            mask, seconds = _timed(method)
    except ValueError as error:
        return Trial(np.zeros(photo.shape[:2], bool), 0.0, str(error), photo)
    return Trial(mask & valid_pixels(photo), seconds, "", photo)


def _timed(method: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    return method(), time.perf_counter() - start


def _best_threshold(low: np.ndarray, high: np.ndarray) -> np.floating:
    """The cut that leaves the largest share of `low` below it plus that of `high` above it."""
    values = np.union1d(low, high).astype(float)
    cuts = (values + np.append(values[1:], values[-1])) / 2
    below = [np.searchsorted(np.sort(each), cuts, side="right") / len(each) for each in (low, high)]
    return cuts[np.argmax(below[0] - below[1])]
