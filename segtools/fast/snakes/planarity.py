"""Tests that keep segments from crossing.

The snake puts nodes on multiples of 1/256 pixel, where these products are exact in floating point.
"""

import numpy as np

from segtools.fast.compiling import subroutine
from segtools.fast.snakes.segments import OUTSIDE

Box = tuple[complex, complex]  # the top left and bottom right corners


@subroutine()
def can_slide(patch: np.ndarray, box: Box, node: complex, target: complex) -> bool:
    """Whether a node can slide straight to `target` while the graph stays planar all the way.

    The node must not run into a segment, and its own segments must not sweep over a node, which
    also keeps them from jumping over an island. The frame must keep its shape. A target that is
    a neighbor is joined. Nothing may sweep outside `box`, where `patch` lacks segments.
    """
    joining = touching = False
    for i in range(len(patch)):
        near, far = patch[i].tail, patch[i].head
        if far == node or (far == target and near != node):
            near, far = far, near
        if near == target:
            touching = True
        elif near != node:
            if _meet(node, target, near, far):
                return False
        elif far == target:
            joining = True
        else:
            pinned = patch[i].left == OUTSIDE or patch[i].right == OUTSIDE or not in_box(far, box)
            if (pinned and turn(far, node, target) != 0) or _sweeps(patch, far, node, target):
                return False
    return (joining or not touching) and in_box(node, box) and in_box(target, box)


@subroutine()
def _sweeps(patch: np.ndarray, pivot: complex, node: complex, target: complex) -> bool:
    """Whether a segment that turns about `pivot` passes over a node or lands on a segment."""
    for end in range(2 * len(patch)):
        point, other = patch[end >> 1].tail, patch[end >> 1].head
        if end & 1:
            point, other = other, point
        if point == pivot:
            if other == target:
                return True
        elif point != node and point != target:
            a, b, c = pivot - point, node - point, target - point
            if _around_zero(a.real, b.real, c.real) and _around_zero(a.imag, b.imag, c.imag):
                first, second, third = turn(0j, a, b), turn(0j, b, c), turn(0j, c, a)
                if first * second >= 0 and second * third >= 0 and third * first >= 0:
                    return True
    return False


@subroutine()
def _meet(a: complex, b: complex, c: complex, d: complex) -> bool:
    """Whether the segments ab and cd cross or touch."""
    first, second = turn(a, b, c), turn(a, b, d)
    if first == 0 and second == 0:  # all on one line
        along = (b - a).conjugate()
        near, far = (c - a) * along, (d - a) * along
        end = (b - a) * along
        return (near.real >= 0 or far.real >= 0) and (near.real <= end.real or far.real <= end.real)
    return first * second <= 0 and turn(c, d, a) * turn(c, d, b) <= 0


@subroutine()
def turn(a: complex, b: complex, c: complex) -> float:
    """Positive if c lies left of the line from a to b, negative if right, zero if on it."""
    return (b.real - a.real) * (c.imag - a.imag) - (b.imag - a.imag) * (c.real - a.real)


@subroutine()
def _around_zero(a: float, b: float, c: float) -> bool:
    return a * b <= 0 or b * c <= 0


@subroutine()
def in_box(point: complex, box: Box) -> bool:
    low, high = point - box[0], box[1] - point
    return (low.real >= 0) & (low.imag >= 0) & (high.real >= 0) & (high.imag >= 0)
