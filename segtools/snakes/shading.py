"""Smooth shading: a polynomial surface, with as many coefficients as shorten the description.

Shading changes slowly, so it is fitted to the means of blocks. The scene adds steps to it, and a
surface must not bend toward those. So the object and each plateau get a level of their own, and the
fit gives little weight to the blocks that it cannot explain.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import ndimage

from segtools.inputs import fill_no_data, valid_pixels
from segtools.resizing import resample
from segtools.thresholds import exact_otsu_threshold

DEGREES = (0, 1, 2, 4, 6)
ROUGH_DEGREE = 4
BLOCKS = 32  # along each side
BLOCKS_PER_COEFFICIENT = 8  # at least, or the surface would follow the noise
REWEIGHTINGS = 5
CLEAR_STEP = 2  # times the usual difference between neighboring blocks
FEWEST_BLOCKS = 16  # in a region that may be split into plateaus
LEAST_ERROR = 1e-4  # of the image's range


class Shading(NamedTuple):
    """A sum of products of Legendre polynomials. It has no constant term, so its mean is 0."""

    coefficients: np.ndarray
    unit: float = 1.0  # of the surface, in the image's own values

    @property
    def degree(self) -> int:
        return next(degree for degree in DEGREES if _count(degree) == len(self.coefficients))

    def surface(self, shape: tuple[int, ...]) -> np.ndarray:
        down, across = _polynomials(shape, len(self.coefficients))
        return (down * self.coefficients).astype(np.float32) @ across.astype(np.float32).T

    def taken_from(self, image: np.ndarray) -> np.ndarray:
        return image - self.surface(image.shape)

    def length(self, samples: float) -> float:
        """The nats that the coefficients cost: ½ log N each, like any other parameter."""
        return len(self.coefficients) * math.log(max(samples, 2)) / 2


NO_SHADING = Shading(np.zeros(0))


class ShadingEstimator:
    """Fits surfaces to an `image` of values from 0 to 1, whose correlation area is `area`."""

    def __init__(self, image: np.ndarray, area: float) -> None:
        share = _block_means(valid := valid_pixels(image))
        self.known = share > 0
        self.means = _block_means(np.where(valid, image, 0)) / np.where(self.known, share, np.nan)
        factors = zip(_polynomials(image.shape, _count(DEGREES[-1])), share.shape, strict=True)
        down, across = (resample(each, (blocks, each.shape[1])) for each, blocks in factors)
        self.terms = down[:, None] * across  # by row, column and term
        self.pixel_samples = image.size / area
        # Neighboring blocks share the grains of noise that straddle their common side.
        self.samples = self.known.sum() / (1 + 2 * self.means.size / self.pixel_samples)
        self.degrees = [d for d in DEGREES if BLOCKS_PER_COEFFICIENT * _count(d) <= self.samples]
        self.plateaus = _plateaus(fill_no_data(self.means) - self._rough_surface(), self.known)

    def fit(self, mask: np.ndarray | None = None) -> Shading:
        """The surface of the best degree. The object in `mask` has a level of its own."""
        inside = np.zeros(self.means.shape) if mask is None else _block_means(mask)
        regions = [1 - inside, inside, *self.plateaus]
        design = np.dstack([*regions, self.terms[..., : _count(self.degrees[-1])]])[self.known]
        values = self.means[self.known]
        products, moments = _reweighted(design, values, _absolute_loss_weights)

        def description(degree: int) -> tuple[float, Shading]:
            used = len(regions) + _count(degree)
            coefficients = _solve(products[:used, :used], moments[:used])
            error = np.abs(values - design[:, :used] @ coefficients).mean() + LEAST_ERROR
            shading = Shading(coefficients[len(regions) :])
            # Under a Laplace law, a residual costs the log of their mean size, plus a constant.
            return self.samples * math.log(error) + shading.length(self.pixel_samples), shading

        return min(map(description, self.degrees), key=lambda option: option[0])[1]

    def _rough_surface(self) -> np.ndarray:
        """A first guess at each block, fitted to the differences between neighboring blocks.

        That is less precise, but a step disturbs only the few differences that cross it.
        """
        terms = self.terms[..., : _count(ROUGH_DEGREE)]
        values, design = _differences(self.means), _differences(terms)
        known = ~np.isnan(values)
        if known.sum() < BLOCKS_PER_COEFFICIENT * _count(ROUGH_DEGREE):
            return np.zeros(self.means.shape)
        return terms @ _solve(*_reweighted(design[known], values[known], _geman_mcclure_weights))


def _plateaus(blocks: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
    """The regions that rise from their surroundings by a clear step, as masks of blocks."""
    smooth, rises = ndimage.median_filter(blocks, 3), _differences(blocks)

    def split(region: np.ndarray) -> Iterator[np.ndarray]:
        if region.sum() < FEWEST_BLOCKS:
            return
        higher = smooth > exact_otsu_threshold(smooth[region])
        uphill = _differences(np.where(region, higher, np.nan))
        steps = (uphill * rises)[np.abs(uphill) == 1]
        if len(steps) and np.median(steps) > CLEAR_STEP * np.median(np.abs(rises)):
            yield region & higher
            yield from split(region & higher)
            yield from split(region & ~higher)

    return list(split(known))


def _reweighted(
    design: np.ndarray, values: np.ndarray, weights_for: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations of least squares, once each row's weight suits its absolute residual."""
    products, moments = design.T @ design, design.T @ values
    for _ in range(REWEIGHTINGS):
        weighted = design.T * weights_for(np.abs(values - design @ _solve(products, moments)))
        products, moments = weighted @ design, weighted @ values
    return products, moments


def _absolute_loss_weights(errors: np.ndarray) -> np.ndarray:
    """With these, a large residual costs its size and not its square."""
    return 1 / (errors + errors.mean() / 3 + LEAST_ERROR)


def _geman_mcclure_weights(errors: np.ndarray) -> np.ndarray:
    """With these, a large residual has no say at all."""
    return 1 / (1 + (errors / (2 * np.median(errors) + LEAST_ERROR)) ** 2) ** 2


def _differences(blocks: np.ndarray) -> np.ndarray:
    """One row for each pair of neighboring blocks."""
    return np.concatenate([np.diff(blocks, axis=a).reshape(-1, *blocks.shape[2:]) for a in (0, 1)])


def _solve(products: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Solve the normal equations. A term that the data say nothing about gets 0."""
    ridge = 1e-10 * products.trace() * np.eye(len(moments))
    return np.linalg.solve(products + ridge, moments)


def _count(degree: int) -> int:
    """How many terms xⁱ yʲ have 0 < i + j ≤ `degree`."""
    return degree * (degree + 3) // 2


def _polynomials(shape: tuple[int, ...], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The factors of the first `count` terms: one column for each, down and across the image."""
    top = DEGREES[-1]
    orders = np.array([(i, total - i) for total in range(1, top + 1) for i in range(total + 1)])
    down, across = (legvander(np.linspace(-1, 1, size), top) for size in shape)
    return down[:, orders[:count, 0]], across[:, orders[:count, 1]]


def _block_means(image: np.ndarray) -> np.ndarray:
    blocks = min(BLOCKS, image.shape[0]), min(BLOCKS, image.shape[1])
    return resample(image, blocks).astype(float)
