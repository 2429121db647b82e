"""The histogram of a gray image, as a layer."""

import numpy as np

from segtools.plots.layers import INK, Line


def gray_histogram(
    values: np.ndarray, limits: tuple[float, float], color: str = INK, label: str = ""
) -> Line:
    """Pixel counts in up to 256 bins. Whole numbers get bins of whole widths, or bars alternate."""
    low, high = limits
    if values.dtype.kind == "f":
        edges = np.linspace(low, high, 257)
    else:
        width = max(1, -(-int(high - low + 1) // 256))
        edges = np.arange(low - 0.5, high + width, width)
    counts, _ = np.histogram(values, len(edges) - 1, (edges[0], edges[-1]))
    return Line.histogram(edges, counts, color, label=label)
