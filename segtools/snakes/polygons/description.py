"""A contour together with the length of its description."""

from dataclasses import dataclass

import numpy as np

from segtools.snakes.criterion import data_length, law_length
from segtools.snakes.polygons.graph import contour_length, contour_measures
from segtools.snakes.polygons.tables import SumTable, region_sums


@dataclass(frozen=True, eq=False)
class Description:
    """A graph, the sums of its regions, and the three terms of Δ in nats."""

    graph: np.ndarray
    sums: np.ndarray
    measures: tuple[float, ...]  # see `contour_measures`
    terms: tuple[float, float, float]  # Δ_S, Δ_P and Δ_C

    @property
    def length(self) -> float:
        return sum(self.terms)


def describe(graph: np.ndarray, table: SumTable, regions: int) -> Description:
    """Fit each region's law, and measure Δ = Δ_S + Δ_P + Δ_C."""
    return price(graph, region_sums(graph, table, regions), contour_measures(graph), table)


def price(
    graph: np.ndarray, sums: np.ndarray, measures: tuple[float, ...], table: SumTable
) -> Description:
    """The description of a graph whose sums and measures are known already."""
    contour = contour_length(*measures, float(table.data.size), table.code.area)
    terms = data_length(table.code, sums), law_length(table.code, sums), contour
    return Description(graph, sums, measures, terms)
