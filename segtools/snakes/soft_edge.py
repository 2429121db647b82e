"""A soft edge: rings of pixels along the contour, each with a law of its own.

Blur gives the pixels near an edge grays that neither region has. With only two laws, they all join
the region whose law is broader, and the object grows a halo. Rings describe them instead. But any
ring could then be called the contour, so it is put where a blurred step has its edge: at half
height between the background and the object.
"""

import numpy as np

from segtools.files.pictures import outline_of
from segtools.snakes.criterion import Fit, Model
from segtools.snakes.levels import Levels
from segtools.snakes.masks import DIRECTIONS
from segtools.snakes.steps import StepModel, best_steps

WIDTHS = (0, 1, 2, 4, 8, 16, 32, 64)  # how far the rings reach from the contour, in pixels
RINGS = 2 * len(WIDTHS)  # on both sides, with the rest of each region
MOST_STEPS = 64
TEXTURE_STD = 0.1  # of the contrast: the least deviation assumed for a real object's pixels


class SoftEdgeModel(Model):
    """Step laws for the rings within `edge_width` of the contour, and for each region's rest.

    `heights` has each pixel's place between the background, 0, and the object, 1. They place the
    contour even if no ring pays, since uneven light also changes an object's contrast.
    """

    guess: np.ndarray

    def __init__(self, levels: Levels, area: float, heights: np.ndarray) -> None:
        super().__init__(levels, area)
        self.heights, self.guess = heights, heights > 0.5
        counts = levels.histograms(rings(self.guess, WIDTHS[-1]), RINGS)
        finest = levels.equal_steps(MOST_STEPS)
        bounds = finest[best_steps(np.add.reduceat(counts, finest[:-1], axis=1), area)]
        self.steps = StepModel(levels, area, bounds)
        self.edge_width = min(WIDTHS, key=lambda width: self._length(_merged(counts, width)))

    def fit(self, labels: np.ndarray, regions: int) -> Fit:
        counts = self.levels.histograms(rings(labels > 0, self.edge_width), RINGS)
        by_ring, by_region = map(self.steps.fit_histograms, (counts, _merged(counts, 0)))
        return by_region._replace(data_length=by_ring.data_length, law_length=by_ring.law_length)

    def evidence(self, fit: Fit) -> np.ndarray:
        """For Gaussian laws with means 0 and 1 and one variance, log P₁ − log P₀ is linear."""
        valid = self.levels.valid
        variance = np.mean(np.square(self.heights - self.guess), where=valid) + TEXTURE_STD**2
        return (valid * (self.heights - 0.5) / np.float32(variance * self.area))[None]

    def with_best_steps(self, labels: np.ndarray, regions: int) -> Model:
        has_contour = labels.any() and not labels.all()
        return self if has_contour else self.steps.with_best_steps(labels, regions)

    def _length(self, counts: np.ndarray) -> float:
        fit = self.steps.fit_histograms(counts)
        return fit.data_length + fit.law_length


def rings(mask: np.ndarray, width: int) -> np.ndarray:
    """Twice the number of each pixel's ring, plus 1 inside the mask.

    Each ring is about twice as far from the contour as the one before. All that lies beyond
    `width` counts as one more.
    """
    near, ring = outline_of(mask), np.zeros(mask.shape, np.uint8)
    for reach in WIDTHS[: WIDTHS.index(width)]:
        near = _widened(near, reach)
        ring += ~near
    return 2 * ring + mask


def _widened(band: np.ndarray, reach: int) -> np.ndarray:
    """A band joined with eight shifted copies. That leaves no gaps, if it is as wide as `reach`."""
    if reach == 0:
        return band
    (rows, columns), padded, wider = band.shape, np.pad(band, reach), band.copy()
    shifts = reach * DIRECTIONS / np.hypot(*DIRECTIONS.T)[:, None]
    for top, left in reach + shifts.astype(int):
        wider |= padded[top : top + rows, left : left + columns]
    return wider


def _merged(counts: np.ndarray, width: int) -> np.ndarray:
    """The histograms of the rings, with those beyond `width` added up on each side."""
    kept = 2 * WIDTHS.index(width)
    return np.vstack(
        [counts[:kept], counts[kept::2].sum(axis=0), counts[kept + 1 :: 2].sum(axis=0)]
    )
