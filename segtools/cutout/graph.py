"""The pixel graph, with a walker that may stop early and take the label that its color suggests.

`classes` is 0 where unknown, 1 to K at seeds, and negative where masked.
"""

import numpy as np

from segtools.cutout.colors import ColorBins, histogram_axes, whiten
from segtools.fast.pieces import seeded_pieces
from segtools.fast.walker.grid import solve_grid
from segtools.results import most_probable

# An edge keeps a quarter of its weight where the squared step is this fraction of the mean.
CONTRAST = 0.1
# The weight of the edges from pixels straight to labels, summed over the image.
TRUST = 16.0
# Every color counts as seen this often, so that a color that no label has seen favors none.
UNSEEN = 5e-4
# A whole frame of presumed background counts as this many strokes in the background's histogram,
FRAME_STROKES = 4.0
# and each of its pixels has an edge of up to this weight to the background.
FRAME_TIE = 0.1


class PixelGraph:
    """An image's whitened colors, their histogram bins, and the weights between neighbors."""

    def __init__(self, levels: np.ndarray, classes: np.ndarray, n_classes: int) -> None:
        self.classes, self.n_classes, self.valid = classes, n_classes, classes >= 0
        colors = whiten(levels, self.valid)
        self.coordinates = histogram_axes(colors, classes)
        self.bins = ColorBins(self.coordinates, self.valid)
        # Unlike exp(−β d²), this weight still tells strong edges from stronger ones.
        squares = (np.square(np.diff(colors, axis=axis)).sum(axis=0) for axis in (1, 2))
        self.down, self.across = (1 / np.square(1 + each / CONTRAST) for each in squares)

    def posterior(self, sample: np.ndarray, frame: np.ndarray | None = None) -> np.ndarray:
        """`(K, H, W)`: how probable each class is at each pixel, going by color alone.

        `sample` marks pixels with classes. The classes count equally, so a long stroke has no more
        say than a short one. `frame` adds its colors to class 1.
        """
        histograms = self.bins.histograms(sample, self.n_classes)
        if frame is not None:
            counts = np.bincount(self.bins.index.ravel(), frame.ravel(), histograms.shape[1])
            histograms[0] += FRAME_STROKES * counts / (2 * sum(frame.shape))
        likelihood = self.bins.blurred(histograms) + UNSEEN
        return (likelihood / likelihood.sum(axis=0)).astype(np.float32).take(self.bins.index, 1)

    def walk(
        self,
        evidence: np.ndarray,
        trust: float = 1.0,
        *,
        frame: np.ndarray | None = None,
        seeds: np.ndarray | None = None,
    ) -> np.ndarray:
        """`(K, H, W)` probabilities, with each pixel tied to each class by its `evidence`."""
        shares = evidence / evidence.sum(axis=0)
        ties = shares * (trust * TRUST / np.count_nonzero(self.valid))
        if frame is not None:
            ties[0] += FRAME_TIE * frame * shares[0]
        seeds = self.classes if seeds is None else seeds
        return solve_grid(self.down, self.across, seeds, self.n_classes, ties)

    def absorb_islands(self, labels: np.ndarray) -> np.ndarray:
        """Hand each island to the pieces around it, by a plain walk with those as its seeds."""
        kept = np.where(self.valid, seeded_pieces(labels, self.classes), -1)
        return best_class(solve_grid(self.down, self.across, kept, self.n_classes))


def best_class(probabilities: np.ndarray) -> np.ndarray:
    """Each pixel's most probable class, or 0 if it has none."""
    return most_probable(probabilities, np.arange(1, len(probabilities) + 1, dtype=np.int32))


def without_unreachable(classes: np.ndarray) -> np.ndarray:
    """Mask each area that the mask cuts off from all seeds, or color alone would label it."""
    if classes.min() >= 0:
        return classes
    return np.where(seeded_pieces(classes >= 0, classes > 0), classes, -1)
