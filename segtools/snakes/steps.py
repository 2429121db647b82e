"""Step laws: the paper's nonparametric laws, which fit any noise."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from segtools.snakes.criterion import Fit, Model
from segtools.snakes.levels import Levels

FIRST_STEPS = 20


@dataclass(frozen=True, eq=False)
class StepLaw:
    """A step function: `probabilities[j]` lies between `edges[j]` and `edges[j + 1]`."""

    edges: np.ndarray
    probabilities: np.ndarray

    @property
    def steps(self) -> int:
        return len(self.probabilities)

    def density(self, values: ArrayLike) -> np.ndarray:
        heights = np.pad(self.probabilities / np.maximum(np.diff(self.edges), 1e-300), 1)
        return heights[np.searchsorted(self.edges, np.asarray(values), "right")]

    def distance(self, other: "StepLaw") -> float:
        """The Bhattacharyya distance."""
        edges = np.union1d(self.edges, other.edges)
        p, q = (law.density(edges[:-1]) * np.diff(edges) for law in (self, other))
        return histogram_distance(p, q)

    def __repr__(self) -> str:
        return f"StepLaw(steps={self.steps})"


class StepModel(Model):
    """Step laws whose edges all regions share.

    A step's width is measured in ranks: within a step, the levels are as frequent as in the
    whole image. The steps then need only describe how the regions differ.
    """

    def __init__(self, levels: Levels, area: float, bounds: np.ndarray, fixed: bool = False):
        super().__init__(levels, area)
        self.bounds = bounds  # step j holds the levels from bounds[j] up to bounds[j + 1]
        self.fixed = fixed  # whether the user chose the steps

    def fit(self, labels: np.ndarray, regions: int) -> Fit:
        return self.fit_histograms(self.levels.histograms(labels, regions))

    def fit_histograms(self, histograms: np.ndarray) -> Fit:
        """Fit a law to each row of `(regions, Q)` histograms."""
        counts = np.add.reduceat(histograms, self.bounds[:-1], axis=1)
        sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
        # Each pixel names its step by its region's law, and then its level within that step.
        data_length = code_length(counts) + code_length(self.levels.counts) - code_length(totals)
        free = len(totals) - 1  # heights in each law, and edges for all
        law_length = free * (self.parameter_length(sizes) + math.log(len(self.levels.counts)))
        law_length += self.levels.shading.length(sizes.sum() / self.area)
        counts[sizes == 0] = totals
        edges = self.levels.edges[self.bounds]
        laws = tuple(StepLaw(edges, row / row.sum()) for row in counts)
        return Fit(laws, sizes, data_length / self.area, law_length, counts)

    def evidence(self, fit: Fit) -> np.ndarray:
        logs = np.repeat(log_frequencies(fit.parameters), np.diff(self.bounds), axis=1)
        by_level = ((logs[1:] - logs[0]) / self.area).astype(np.float32)
        return np.stack([self.levels.lookup(table) for table in by_level])

    def with_best_steps(self, labels: np.ndarray, regions: int) -> Model:
        if self.fixed:
            return self
        bounds = best_steps(self.levels.histograms(labels, regions), self.area)
        return StepModel(self.levels, self.area, bounds)


def first_steps(levels: Levels, area: float) -> Model:
    """The step laws of stage 1, whose steps are equally full."""
    return StepModel(levels, area, levels.equal_steps(FIRST_STEPS))


def code_length(counts: np.ndarray) -> float:
    """−Σ n log(n / N): the nats that name each pixel's bin, with each row's own frequencies."""
    sizes = counts.sum(axis=-1)
    return float(xlogy(sizes, sizes).sum() - xlogy(counts, counts).sum())


def log_frequencies(counts: np.ndarray) -> np.ndarray:
    """log P for each row of histograms. Half a pixel is added, so that no bin is impossible."""
    return np.log((counts + 0.5) / (counts + 0.5).sum(axis=-1, keepdims=True))


def histogram_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The Bhattacharyya distance −log Σ √(P₁ P₂) between two histograms."""
    overlap = float(np.sqrt(first / first.sum() * second / second.sum()).sum())
    return max(0.0, -math.log(overlap)) if overlap else math.inf


def best_steps(histograms: np.ndarray, area: float = 1.0) -> np.ndarray:
    """The bounds of the steps that minimize Δ_S + Δ_P for `(regions, Q)` histograms.

    Every step has the same price, so the best partition of the first k levels is a best
    partition of fewer levels plus one step: dynamic programming finds the exact minimum.
    """
    size = histograms.shape[1]
    if np.count_nonzero(histograms.any(axis=1)) == 1:  # in ranks, the whole image's law is flat
        return np.array([0, size])
    price = math.log(size) + np.log(np.maximum(histograms.sum(axis=1) / area, 1)).sum() / 2
    below = np.pad(histograms.cumsum(axis=1), [(0, 0), (1, 0)])
    counts = np.maximum(below[:, :, None] - below[:, None, :], 1e-300)  # by region, end and start
    totals = counts.sum(axis=0)
    cost = (totals * np.log(totals) - (counts * np.log(counts)).sum(axis=0)) / area + price
    shortest, previous = np.zeros(size + 1), np.zeros(size + 1, np.intp)
    for end in range(1, size + 1):
        options = shortest[:end] + cost[end, :end]
        previous[end] = options.argmin()
        shortest[end] = options[previous[end]]
    bounds = [size]
    while bounds[-1]:
        bounds.append(int(previous[bounds[-1]]))
    return np.array(bounds[::-1])
