"""The r-g plane, with pixels and fitted color models on it."""

import numpy as np

from segtools import GaussianModel, HistogramModel
from segtools.color import chromaticity_of
from segtools.plots.layers import BLUE, RED, Dots, Heat, Layer, Line, Text
from segtools.plots.panels import Chart

MOST_DOTS = 1200
SHOWN_BINS = 256


def color_plane(title: str, *layers: Layer) -> Chart:
    """A chart of the triangle that holds every chromaticity."""
    corners = [
        Text(0.9, 0.2, text="red"),
        Text(0.24, 0.92, text="green"),
        Text(0.1, 0.05, text="blue"),
    ]
    edge = Line([1, 0], [0, 1], width=1, opacity=0.5)
    return Chart(title, "r", "g", edge, *layers, *corners, xlim=(0, 1), ylim=(0, 1), aspect=1)


def pixel_dots(
    pixels: np.ndarray, color: str = BLUE, label: str = "ROI", opacity: float = 0.6
) -> Dots:
    """An even sample of RGB `pixels`, in an array of any shape, at their chromaticities."""
    pixels = pixels.reshape(-1, 3)
    chosen = np.linspace(0, len(pixels) - 1, min(len(pixels), MOST_DOTS)).astype(int)
    r, g = chromaticity_of(pixels[None, chosen])[0].T
    return Dots(r, g, color, size=2, label=label, opacity=opacity)


def ellipse(model: GaussianModel, threshold: float, color: str = RED, label: str = "model") -> Line:
    """The colors that score exactly `threshold`. Those inside score more."""
    r, g = model.ellipse(threshold).T
    return Line(r, g, color, label=label)


def histogram_cells(model: HistogramModel) -> Heat:
    """The histogram's bins, with the empty ones left blank."""
    values = model.values
    if len(values) > SHOWN_BINS:
        starts = np.arange(SHOWN_BINS) * len(values) // SHOWN_BINS
        values = np.maximum.reduceat(np.maximum.reduceat(values, starts), starts, axis=1)
    cells = np.where(values > 0, values, np.nan).T[::-1]
    return Heat(cells, "bin value", 0, 1, colormap="winter")  # both ends show on light and dark
