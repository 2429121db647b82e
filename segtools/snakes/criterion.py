"""The description length Δ = Δ_S + Δ_P + Δ_C, and who supplies each term.

A `Model` fits laws to regions, and prices the pixels (Δ_S) and the laws (Δ_P). A `Contour` prices
itself (Δ_C) and knows how to move. They interact only through the log-likelihood ratio, or
evidence, r = log P_in − log P_out. So any law works with either kind of contour.

Lengths are in nats, and regions are numbered from 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from segtools.snakes.levels import Levels


@runtime_checkable
class Law(Protocol):
    """The distribution of a region's gray levels, in the image's units."""

    def density(self, values: ArrayLike) -> np.ndarray:
        """The probability density at `values`."""

    def distance(self, other: Any) -> float:
        """The Bhattacharyya distance to another law of the same family."""


class Fit(NamedTuple):
    """The laws that suit some regions best. An empty region gets the whole image's."""

    laws: tuple[Law, ...]
    sizes: np.ndarray  # the pixels with data in each region
    data_length: float  # Δ_S
    law_length: float  # Δ_P
    parameters: np.ndarray  # what the model needs to give the evidence


class Model(ABC):
    """An image, as one family of laws sees it. `area` pixels make one independent sample."""

    def __init__(self, levels: Levels, area: float) -> None:
        self.levels, self.area = levels, area

    @abstractmethod
    def fit(self, labels: np.ndarray, regions: int) -> Fit:
        """Fit a law to each region of a label image."""

    @abstractmethod
    def evidence(self, fit: Fit) -> np.ndarray:
        """`[u − 1, row, column]`: the nats that a pixel saves in region u, against region 0."""

    def with_best_steps(self, labels: np.ndarray, regions: int) -> "Model":
        """The model whose steps suit these regions best. Itself, if it has no steps to choose."""
        return self

    def parameter_length(self, sizes: np.ndarray) -> float:
        """The price of one parameter in each law: ½ log N for a region of N samples."""
        return float(np.log(np.maximum(sizes / self.area, 1)).sum() / 2)


class Contour(Protocol):
    """The boundaries between regions. A contour never changes; its moves make new ones."""

    @property
    def length(self) -> float:
        """Δ_C."""

    @property
    def position_length(self) -> float:
        """The nats that say where the contour is, if Δ_C leaves them out."""

    @property
    def graph(self) -> np.ndarray:
        """The boundaries as straight segments. See `polygons.graph`."""

    def labels(self) -> np.ndarray:
        """Each pixel's region, as uint8."""

    def moves(self, evidence: np.ndarray) -> Iterator[tuple[str, "Contour"]]:
        """Shorten the description under fixed laws. Yields each move's name and outcome."""
