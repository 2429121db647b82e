"""Segments as the kernels store them, and what each adds to the description length.

A point is the complex number row + column × 1j, so that points compare, add and turn in one step.

In one row of the image a region is a few runs of pixels, and the sum over a run is the difference
of two running totals. So the evidence inside a polygon is read along its segments alone.
"""

import math
from typing import NamedTuple

import numpy as np

from segtools.fast.compiling import subroutine

OUTSIDE = -1  # the region beyond the image's frame
VACANT = -9 - 9j  # both ends of a record that holds no segment: off the image, it meets nothing
FRAME_PRICE = 0.1  # nats: a token, so that idle nodes leave the frame

# `tried` has a bit for each edit that has failed since the segment last changed.
FIELDS = [("tail", complex), ("head", complex), ("left", int), ("right", int), ("tried", int)]
SEGMENT = np.dtype((np.record, FIELDS))


class Prices(NamedTuple):
    """What is held fixed while segments are edited. Prices are in nats."""

    totals: np.ndarray  # [u − 1, row, c]: the evidence for region u in the row's first c pixels
    per_segment: float
    per_row: float  # that a segment spans
    per_column: float
    least_gain: float  # for an edit to be kept
    sample: float  # the side of one independent sample, in pixels


def as_records(graph: np.ndarray) -> np.ndarray:
    """The segments of a `(p, 6)` graph, none of them tried yet."""
    segments = np.zeros(len(graph), SEGMENT)
    segments["tail"], segments["head"] = np.ascontiguousarray(graph[:, :4]).view(complex).T
    segments["left"], segments["right"] = graph[:, 4:].T
    return segments


def as_graph(segments: np.ndarray) -> np.ndarray:
    tails, heads = segments["tail"], segments["head"]
    ends = tails.real, tails.imag, heads.real, heads.imag
    return np.array([*ends, segments["left"], segments["right"]]).T[tails != VACANT]


@subroutine(forceinline=True)  # a real call makes its callers count references to the totals
def segment_cost(tail: complex, head: complex, left: int, right: int, prices: Prices) -> float:
    """A segment's own price, less its share of the evidence on both of its sides."""
    cost = FRAME_PRICE
    if left != OUTSIDE and right != OUTSIDE:
        rows, columns = abs(head.real - tail.real), abs(head.imag - tail.imag)
        cost = prices.per_segment + prices.per_row * rows + prices.per_column * columns
    if tail.real > head.real:
        tail, head, left, right = head, tail, right, left
    # Now that the segment runs downward, each row leaves the region on its right.
    if tail.real < head.real:
        slope = (head.imag - tail.imag) / (head.real - tail.real)
        for region, sign in ((left, 1.0), (right, -1.0)):
            for row in range(math.ceil(tail.real), math.ceil(head.real) if region > 0 else 0):
                column = math.ceil(tail.imag + (row - tail.real) * slope)
                # An unsigned index skips the test for negative ones.
                cost += sign * prices.totals[np.uintp(region - 1), np.uintp(row), np.uintp(column)]
    return cost
