"""Fitted laws, in the image's units, ready to print or to plot."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy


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

    def __repr__(self) -> str:
        return f"StepLaw(steps={self.steps})"


@dataclass(frozen=True)
class GaussianLaw:
    """The normal law."""

    mean: float
    deviation: float

    def density(self, values: ArrayLike) -> np.ndarray:
        scores = (np.asarray(values, float) - self.mean) / self.deviation
        return np.exp(-(scores**2) / 2) / (self.deviation * math.sqrt(2 * math.pi))


@dataclass(frozen=True)
class GammaLaw:
    """The law of speckle: an intensity averaged over `looks` independent looks."""

    mean: float
    looks: float

    def density(self, values: ArrayLike) -> np.ndarray:
        rate = self.looks / self.mean
        scaled = rate * np.asarray(values, float)
        logs = xlogy(self.looks - 1, np.abs(scaled)) - np.abs(scaled) - gammaln(self.looks)
        return np.where(scaled >= 0, rate * np.exp(logs), 0)


@dataclass(frozen=True)
class PoissonLaw:
    """The law of photon counts. One count has the value `unit`."""

    mean: float
    unit: float = 1.0

    def density(self, values: ArrayLike) -> np.ndarray:
        counts, mean = np.rint(np.asarray(values, float) / self.unit), self.mean / self.unit
        return np.exp(xlogy(counts, mean) - mean - gammaln(np.maximum(counts, -1) + 1)) / self.unit


Law = StepLaw | GaussianLaw | GammaLaw | PoissonLaw
