"""The two kinds of panel: a picture, in rows and columns, and a chart, in x and y."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segtools.plots.layers import Heat, Layer, Mark, Raster

Limits = tuple[float, float]


class Panel:
    """A title over layers. Rasters are drawn in order, and marks on top of them."""

    xlabel: str
    ylabel: str
    xlim: Limits  # left, right
    ylim: Limits  # bottom, top
    aspect: float  # width over height
    zooms = False  # in an explorer, together with the image

    def __init__(self, title: str, layers: tuple[Layer, ...]) -> None:
        self.title = title
        self.rasters = [layer for layer in layers if isinstance(layer, Raster)]
        self.marks = [layer for layer in layers if isinstance(layer, Mark)]
        if len(self.rasters) + len(self.marks) < len(layers):
            raise TypeError("Wrap each array in a layer, such as Photo(image) or Regions(mask).")

    @property
    def heat(self) -> Heat | None:
        return next((layer for layer in self.rasters if isinstance(layer, Heat)), None)


class Picture(Panel):
    """Layers over an image. The first raster sets the coordinates.

    `aspect` is the width over the height, if pixels are not square. `plane` is the axis and the
    index of a volume's slice, which an explorer lets the student paint on.
    """

    xlabel, ylabel, zooms = "column", "row", True

    def __init__(
        self,
        title: str,
        *layers: Layer,
        aspect: float | None = None,
        plane: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(title, layers)
        if not self.rasters:
            raise ValueError("A Picture needs a raster, such as Photo(image) or Heat(score, name).")
        rows, columns = self.rasters[0].shape
        self.xlim, self.ylim = (-0.5, columns - 0.5), (rows - 0.5, -0.5)
        self.aspect, self.plane = float(aspect or columns / rows), plane


class Chart(Panel):
    """Layers over labeled axes, whose limits default to those of the marks.

    A raster fills the axes with its first row at the top. With `threshold`, a vertical rule
    marks that value, and in an explorer it follows the threshold slider. `log_ticks` makes the
    x axis logarithmic, and lists the values to label on it.
    """

    def __init__(
        self,
        title: str,
        xlabel: str,
        ylabel: str,
        *layers: Layer,
        xlim: Limits | None = None,
        ylim: Limits | None = None,
        aspect: float = 1.25,
        threshold: float | None = None,
        log_ticks: Sequence[float] = (),
    ) -> None:
        super().__init__(title, layers)
        self.xlabel, self.ylabel, self.aspect, self.threshold = xlabel, ylabel, aspect, threshold
        self.xticks = {math.log(value): float(value) for value in log_ticks}  # by position
        if self.xticks:
            if xlim or threshold is not None:
                raise ValueError("A logarithmic axis takes neither xlim nor a threshold.")
            self.marks = [replace(mark, x=np.log(mark.x)) for mark in self.marks]
        self.xlim = _limits(xlim or self._extent(0), margin=0 if xlim else 0.02)
        self.ylim = _limits(ylim or self._extent(1), margin=0 if ylim else 0.06)

    def _extent(self, axis: int) -> Limits:
        values = np.concatenate([[], *(mark.points[:, axis] for mark in self.marks)])
        values = values[np.isfinite(values)]
        return (values.min(), values.max()) if len(values) else (0, 1)


def _limits(extent: Limits, margin: float) -> Limits:
    low, high = map(float, extent)
    if low == high:
        return low - max(0.5, abs(low) / 2), high + max(0.5, abs(low) / 2)
    pad = margin * (high - low)
    return (low - pad if low else 0.0), high + pad  # bars keep standing on the axis
