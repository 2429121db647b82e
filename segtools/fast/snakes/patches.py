"""Edit a large graph one patch at a time, so that an edit's cost does not grow with the graph."""

import math
from collections.abc import Iterator

import numpy as np

from segtools.fast.snakes.edits import SPLIT, try_edits
from segtools.fast.snakes.segments import OUTSIDE, VACANT, Prices

BATCH = 48  # segments that are edited in one patch
MARGIN = 16  # samples by which a node can move in one edit


def edit_segments(
    edit: int, segments: np.ndarray, chosen: np.ndarray, prices: Prices
) -> tuple[np.ndarray, int]:
    """Try an edit on each chosen segment. Returns the segments, in place, and the edits kept."""
    count, kept = len(segments), 0
    work = np.zeros(count + (len(chosen) if edit == SPLIT else 0), segments.dtype)
    work[:count] = segments
    work["tail"][count:] = work["head"][count:] = VACANT
    frame = 0.5 - np.array([1, 1, prices.totals.shape[1], prices.totals.shape[2] - 1])
    if count <= 2 * BATCH:
        return work, try_edits(edit, work, work.copy(), chosen, _corners(frame), prices)
    boxes, is_inner = _boxes(work), np.minimum(work["left"], work["right"]) != OUTSIDE
    for batch in _batches(chosen, boxes[:2] - boxes[2:]):
        # An edit refits the neighbors too, so the box takes in all that touches the batch's.
        box = boxes.take(batch, 1).min(axis=1)
        near = np.append(batch, np.flatnonzero(_overlap(boxes, box) & is_inner))
        box = np.maximum(boxes.take(near, 1).min(axis=1) - MARGIN * prices.sample, frame)
        is_taken = _overlap(boxes, box)
        is_taken[batch] = True
        rows = np.flatnonzero(is_taken)
        places = np.searchsorted(rows, batch)
        if edit == SPLIT:
            rows, count = np.append(rows, count + np.arange(len(batch))), count + len(batch)
        patch = work.take(rows)
        kept += try_edits(edit, patch, patch.copy(), places, _corners(box), prices)
        boxes[:, rows] = _boxes(patch)
        work.put(rows, patch)
    return work, kept


def _batches(rows: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    """Cut the `rows` of some `(2, p)` points into strips, and each strip into small parts."""
    parts = math.ceil(math.sqrt(len(rows) / BATCH)) or 1
    for strip in np.array_split(rows[points[0, rows].argsort()], parts):
        yield from filter(len, np.array_split(strip[points[1, strip].argsort()], parts))


def _boxes(segments: np.ndarray) -> np.ndarray:
    """`(4, p)`: each segment's top, left, −bottom and −right. A minimum is then a box round all."""
    tails, heads = (np.array([segments[end].real, segments[end].imag]) for end in ("tail", "head"))
    return np.concatenate([np.minimum(tails, heads), -np.maximum(tails, heads)])


def _overlap(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce(boxes <= -box[[2, 3, 0, 1], None])


def _corners(box: np.ndarray) -> tuple[complex, complex]:
    top, left, minus_bottom, minus_right = box.tolist()
    return complex(top, left), complex(-minus_bottom, -minus_right)
