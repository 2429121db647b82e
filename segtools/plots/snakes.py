"""Panels for statistical snakes: a contour, its regions' laws, and its description length."""

from collections.abc import Sequence

import numpy as np

from segtools import SnakeResult, anmp
from segtools.inputs import as_gray, measured_pixels
from segtools.plots.layers import (
    BLUE,
    GREEN,
    INK,
    NAVY,
    ORANGE,
    PINK,
    RED,
    Dots,
    Line,
    Photo,
    Regions,
)
from segtools.plots.panels import Chart, Picture
from segtools.snakes.criterion import Law

BARS = 48


def contour_picture(
    title: str, image: np.ndarray | Photo, mask: np.ndarray, truth: np.ndarray | None = None
) -> Picture:
    """The mask in orange over the image. The title gains the error, if the truth is known."""
    if not mask.any():
        title += ": no object"
    elif truth is not None:
        title += f": error {anmp(mask, truth):.1f}%"
    photo = image if isinstance(image, Photo) else Photo(image)
    return Picture(title, photo, Regions(mask, opacity=0.22, label=2))


class LawCharts:
    """Charts of one image's histograms, outside and inside any mask, under the fitted laws."""

    def __init__(self, image: np.ndarray) -> None:
        image = as_gray(image)
        self._valid = measured_pixels(image)
        values = image[self._valid]
        low, high = np.quantile(values, [0.002, 0.98], method="nearest").astype(float)
        high = min(high + (high - low) / 4, float(values.max()))  # a long tail is cut short
        if high == low or not np.any(values % 1):  # bars of whole widths, or they would alternate
            width = max(1, round((high - low) / BARS))
            self.edges = np.arange(low - 0.5, high + width, width)
        else:
            self.edges = np.linspace(low, high, BARS + 1)
        self._bars = np.searchsorted(self.edges, image, "right")

    def heights(self, region: np.ndarray) -> np.ndarray:
        counts = np.bincount(self._bars[region & self._valid], minlength=len(self.edges) + 1)
        return counts[1:-1] / max(counts.sum(), 1) / np.diff(self.edges)

    def peak(self, mask: np.ndarray) -> float:
        return np.max([self.heights(~mask), self.heights(mask)])

    def chart(self, title: str, mask: np.ndarray, laws: Sequence[Law], top: float) -> Chart:
        values = np.linspace(self.edges[0], self.edges[-1], 400)
        colors = zip(laws, (NAVY, RED), strict=False)
        fitted = [Line(values, law.density(values), color) for law, color in colors]
        return Chart(
            title,
            "gray level",
            "probability density",
            Line.histogram(self.edges, self.heights(~mask), BLUE, label="outside"),
            Line.histogram(self.edges, self.heights(mask), ORANGE, label="inside"),
            *fitted,
            xlim=(values[0], values[-1]),
            ylim=(0, top),
        )


def law_chart(title: str, image: np.ndarray, mask: np.ndarray, laws: Sequence[Law] = ()) -> Chart:
    """The histograms outside and inside the mask as bars, and their fitted laws as lines."""
    charts = LawCharts(image)
    return charts.chart(title, mask, laws, top=1.6 * charts.peak(mask))  # room for the legend


def terms_charts(result: SnakeResult, moments: Sequence[int] = (-1,)) -> list[Chart]:
    """The three terms and their sum along the history, with a dot at each of `moments` in turn."""
    terms = np.array([(s.data_length, s.law_length, s.contour_length) for s in result.history]).T
    terms[0] -= result.one_region_length
    curves = np.vstack([terms, terms.sum(axis=0)])
    moves = np.arange(curves.shape[1])
    styles = [("pixels", BLUE), ("laws", GREEN), ("contour", PINK), ("total", INK)]
    lines = [
        Line(moves, curve, color, label=name)
        for curve, (name, color) in zip(curves, styles, strict=True)
    ]
    zero = Line([0, moves[-1]], [0, 0], width=1, dashed=True, opacity=0.5)
    words = "Description length", "move", "nats, relative to no contour"
    return [Chart(*words, zero, *lines, Dots([moves[k]] * 4, curves[:, k])) for k in moments]


def error_chart(
    title: str,
    xlabel: str,
    x: Sequence[float],
    errors: dict[str, Sequence[float]],
    top: float,
    mark: float | None = None,
    log_x: bool = False,
) -> Chart:
    """One curve of errors for each name. Those above `top` run off the chart; `mark` is a rule."""
    marks: list[Line | Dots] = []
    for order, (name, y) in enumerate(errors.items()):
        # Where curves coincide, each shows through the gaps and around the dots of the next.
        color, turn = (ORANGE, NAVY, GREEN, PINK)[order % 4], order % 3
        marks += [
            Line(x, y, color, label=name, dashed=turn == 1, dotted=turn == 2),
            Dots(x, y, color, size=9 - 2.5 * turn),
        ]
    ylabel, ticks = "error, % of the object", x if log_x else ()
    return Chart(title, xlabel, ylabel, *marks, ylim=(0, top), threshold=mark, log_ticks=ticks)
