"""What the projects share: partial credit, and the random fields of their simulations."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage


def credit(what: str, measured: float | np.floating, *, full: float, none: float) -> float:
    """The share of the points: all at `full` or better, none at `none`, and linear between."""
    share = float(np.nan_to_num((measured - none) / (full - none)).clip(0, 1))
    print(f"{what}: {measured:.3g}. Full points at {full:g}, and none at {none:g}.")
    return round(share, 2)


def credit_for_value(answer: ArrayLike, truth: np.ndarray, *, full: float, none: float) -> float:
    """Credit by the mean error of one number or of several, in percent."""
    if answer is ...:
        raise ValueError("Not attempted.")
    values = np.asarray(answer, float)
    if values.size != truth.size:
        raise ValueError(f"The answer should be {truth.size} number(s), and is {values.size}.")
    print(f"Your answer is {values.round(3)}, and the truth is {truth.round(3)}.")
    error = np.mean(np.abs(values.ravel() / truth.ravel() - 1))
    return credit("Error in percent", 100 * error, full=full, none=none)


def as_result(result: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if result is ...:
        raise ValueError("Not attempted.")
    if np.shape(result) != shape:
        raise ValueError(f"The result should have shape {shape}, and has {np.shape(result)}.")
    return np.asarray(result)


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], scale: float) -> np.ndarray:
    """A random field with a standard deviation of 1, and bumps some `scale` pixels wide."""
    field = ndimage.gaussian_filter(rng.normal(size=shape), scale, mode="wrap")
    return (field - field.mean()) / field.std()
