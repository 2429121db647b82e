"""Move a node, or both ends of a segment, to where its segments cost least."""

import math

import numpy as np

from segtools.fast.compiling import subroutine
from segtools.fast.snakes.planarity import Box, can_slide, in_box
from segtools.fast.snakes.segments import VACANT, Prices, segment_cost

POSITIONS = 256.0  # per pixel
# Round steps would put sides through the very centers of pixels, which then belong to neither side.
FIRST_STEP, LAST_STEP = 2.1, 1 / 8  # of a node, in samples. A long segment's nodes begin wider.
FIRST_SHIFT, LAST_SHIFT = 1.06, 1 / 64  # of a segment, in pixels
SHALLOW = 0.3  # the sine of an angle
ROUNDING = 1e-3  # nats


@subroutine()
def fit_node(patch: np.ndarray, box: Box, node: complex, prices: Prices) -> complex:
    """Move a node downhill by shrinking steps, and return where it ends.

    It steps along and across each of its segments. Along one, only the others change, so the
    search can follow a long straight edge exactly.
    """
    own = segments_at(patch, node, node)
    step, place = FIRST_STEP * prices.sample, node
    for i in range(len(own)):
        while step < abs(own[i].head - node) / 12 and step < 16 * prices.sample:
            step *= 2
    best = _cost_after(own, node, node, node, node, prices)
    while step >= LAST_STEP * prices.sample:
        before = best
        for i in range(len(own)):
            shift = (own[i].head - place) * (step / abs(own[i].head - place))
            for _ in range(4):
                shift *= -1j
                target = _snapped(place + shift)
                if in_box(target, box):
                    cost = _cost_after(own, node, target, node, target, prices)
                    if cost < best - ROUNDING and can_slide(patch, box, node, target):
                        place, best = target, cost
                        break
        if best == before:
            step /= 2
    slide(patch, node, place)
    return place


@subroutine()
def align(patch: np.ndarray, box: Box, a: complex, b: complex, prices: Prices) -> complex:
    """Shift and turn the segment ab by shrinking steps, and return where a ends.

    Along a sharp edge, moving either end alone gains pixels on one half and loses them on the
    other. A snake that moved only single nodes would stall there, and add a needless node.
    """
    own = segments_at(patch, a, b)
    way_a, way_b = _way_across(own, a, b), _way_across(own, b, a)
    best, best_a, best_b, step = _cost_after(own, a, a, b, b, prices), a, b, FIRST_SHIFT
    while step >= LAST_SHIFT:
        before, from_a, from_b = best, best_a, best_b
        for move in range(9):  # each end goes back, stays, or goes forward
            to_a = _snapped(from_a + (move // 3 - 1) * step * way_a)
            to_b = _snapped(from_b + (move % 3 - 1) * step * way_b)
            if in_box(to_a, box) and in_box(to_b, box):
                cost = _cost_after(own, a, to_a, b, to_b, prices)
                if cost < best - ROUNDING:
                    best, best_a, best_b = cost, to_a, to_b
        if best == before:
            step /= 2
    if best_b != b and can_slide(patch, box, b, best_b):
        slide(patch, b, best_b)
    if best_a != a and can_slide(patch, box, a, best_a):
        slide(patch, a, best_a)
        return best_a
    return a


@subroutine()
def _way_across(own: np.ndarray, node: complex, other: complex) -> complex:
    """The shift that takes an end one pixel across its segment, if possible along another one."""
    way = normal = 1j * (other - node) * (1 / abs(other - node))
    steepest = SHALLOW
    for i in range(len(own)):
        along = own[i].head - node
        across = (along * normal.conjugate()).real
        if own[i].tail == node and abs(across) > steepest * abs(along):
            steepest, way = abs(across) / abs(along), along * (1 / across)
    return way


@subroutine()
def _cost_after(
    own: np.ndarray, a: complex, to_a: complex, b: complex, to_b: complex, prices: Prices
) -> float:
    """What the segments of the nodes a and b would cost, once those had moved."""
    cost = 0.0
    for i in range(len(own)):
        tail = to_a if own[i].tail == a else to_b
        head = to_b if own[i].head == b else own[i].head
        if tail == head:
            return math.inf
        cost += segment_cost(tail, head, own[i].left, own[i].right, prices)
    return cost


@subroutine()
def segments_at(patch: np.ndarray, a: complex, b: complex) -> np.ndarray:
    """Copies of the segments that end at a or b, each turned to point away from a, or else b."""
    own, count = np.empty_like(patch), 0
    for i in range(len(patch)):
        tail, head = patch[i].tail, patch[i].head
        if (tail == a) | (head == a) | (tail == b) | (head == b):
            own[count] = patch[i]
            if (tail != a) & ((head == a) | (head == b)):
                own[count].tail, own[count].head = head, tail
                own[count].left, own[count].right = patch[i].right, patch[i].left
            count += 1
    return own[:count]


@subroutine()
def slide(patch: np.ndarray, node: complex, target: complex) -> None:
    """Put a node at `target`. If that is a neighbor, the segment between them vanishes."""
    for i in range(len(patch) if node != target else 0):
        segment = patch[i]
        if segment.tail == node:
            segment.tail, segment.tried = target, 0
        elif segment.head == node:
            segment.head, segment.tried = target, 0
        if segment.tail == segment.head:
            segment.tail = segment.head = VACANT


@subroutine()
def _snapped(point: complex) -> complex:
    row, column = math.floor(point.real * POSITIONS + 0.5), math.floor(point.imag * POSITIONS + 0.5)
    return row / POSITIONS + column / POSITIONS * 1j
