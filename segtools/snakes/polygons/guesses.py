"""Rough guesses at the regions' laws, for a snake that has no start."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from segtools.snakes.aim import Aim
from segtools.snakes.contour import LOG_8
from segtools.snakes.criterion import data_length
from segtools.snakes.laws import Model
from segtools.snakes.polygons.tables import rasterize, region_sizes
from segtools.snakes.search import Guess, Search
from segtools.snakes.starts import BINS, automatic_start, block_histograms, enlarge, halve

LEAST_SURPRISE = 18.0  # nats: chance reaches this in about one square of 100,000


def automatic_guesses(model: Model, regions: int) -> Iterator[np.ndarray]:
    """The sums of rough segmentations, the most promising first."""
    if regions > 2:
        yield model.sums(automatic_start(model.levels, regions, model.code.area), regions)
        return
    for guess in Search(model, LOG_8).automatic():
        yield _sums_of(guess, model)


def grown_guesses(model: Model, aim: Aim) -> Iterator[np.ndarray]:
    """The sums of rough objects that have grown from a start, as for the free contour."""
    for guesses in aim.warm_ups():
        yield _sums_of(guesses[-1], model)


def _sums_of(guess: Guess, model: Model) -> np.ndarray:
    return model.sums(enlarge(guess.mask, guess.side, model.data.shape), 2)


def reseeded(model: Model, graph: np.ndarray, sums: np.ndarray) -> np.ndarray | None:
    """New sums, in which the least needed region restarts where the laws fit worst.

    Clustering tends to overlook a small region and to halve a large one instead. None if the
    laws fit everywhere.
    """
    square = _worst_square(model, rasterize(graph, model.data.shape), len(sums))
    if square is None:
        return None
    kept, freed = min(
        itertools.combinations(np.argsort(-region_sizes(model.code, sums)), 2),
        key=lambda pair: (
            data_length(model.code, sums[list(pair)].sum(axis=0, keepdims=True))
            - data_length(model.code, sums[list(pair)])
        ),
    )
    sums = sums.copy()
    sums[kept] += sums[freed]
    sums[freed] = model.sums(square, 2)[1]
    return sums


def _worst_square(model: Model, labels: np.ndarray, regions: int) -> np.ndarray | None:
    """The square, of any size, whose histogram is least like those of the regions in it."""
    side = max(round(4 * math.sqrt(model.code.area)), math.ceil(math.sqrt(labels.size) / 256))
    counts = block_histograms(model.levels, side).astype(float)
    rows, columns = (np.arange(0, size, side) for size in labels.shape)
    strips = (np.add.reduceat(labels == u, columns, 1, np.int32) for u in range(regions))
    shares = np.stack([np.add.reduceat(strip, rows) for strip in strips], axis=2)
    bounds = model.levels.equal_steps(BINS)
    laws = np.add.reduceat(model.levels.histograms(labels, regions), bounds[:-1], axis=1) + 0.5
    expected = shares @ (laws / laws.sum(axis=1, keepdims=True))
    worst, square = LEAST_SURPRISE * model.code.area, None
    while min(counts.shape[:2]) > 2:
        seen, due = (a[1:, 1:] + a[1:, :-1] + a[:-1, 1:] + a[:-1, :-1] for a in (counts, expected))
        surprise = xlogy(seen, seen / due).sum(axis=2)
        if surprise.max() > worst:
            row, column = np.unravel_index(surprise.argmax(), surprise.shape)
            worst, square = surprise.max(), np.zeros(labels.shape, bool)
            square[row * side : (row + 2) * side, column * side : (column + 2) * side] = True
        side, counts, expected = 2 * side, halve(counts), halve(expected)
    return square
