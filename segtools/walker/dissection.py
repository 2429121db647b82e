"""Nested dissection: the order in which the fast solver removes pixels.

A box of pixels is halved along a row or a column, its separator, and so are the halves, until few
unknown pixels are left in each. Once both halves are gone, the separator's pixels are joined only
to each other, to the pixels around the box and to the labels. That small dense graph is the box's
*front*. Its *nodes* are the *pivots*, which it removes, and then the border, which it hands on.
"""

import numpy as np

from segtools.compiled import kernel
from segtools.walker.lanes import LANES

LEAF = 16  # a box with no more unknown pixels than this removes them all

# These kernels allocate nothing. Without reference counts they are quicker to compile and to call.
outer_kernel = kernel(_nrt=False, no_cfunc_wrapper=True)
inner_kernel = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)

BOX = np.dtype([(name, np.int64) for name in ("top", "bottom", "left", "right", "parent")])
# A front's nodes are nodes[start : start + count]. Its matrix is work[at:end], in rows of `width`.
FRONT = np.dtype(
    [(name, np.int64) for name in ("parent", "start", "pivots", "count", "at", "end", "width")]
)
# `place` is a border node's position in the parent's front.
NODE = np.dtype([(name, np.int32) for name in ("row", "column", "place")])


@inner_kernel
def _list_unknown(
    classes: np.ndarray, box: tuple[int, int, int, int], most: int, nodes: np.ndarray, start: int
) -> int:
    """Write the box's unknown pixels from `nodes[start]` on, and count them. Stop past `most`."""
    top, bottom, left, right = box
    count = 0
    for row in range(top, bottom):
        for column in range(left, right):
            if classes[row, column] == 0:
                node = nodes[start + count]
                node.row, node.column = row, column
                count += 1
                if count > most:
                    return count
    return count


@inner_kernel
def _list_border(
    classes: np.ndarray, box: np.record, parent: np.record, nodes: np.ndarray, start: int
) -> int:
    """Write the parent's nodes that touch an unknown pixel of the box, and count them.

    They keep their order, so a side of the box is a run of neighbors in both fronts.
    """
    count = 0
    for place in range(parent.count):
        candidate = nodes[parent.start + place]
        row = min(max(candidate.row, box.top), box.bottom - 1)
        column = min(max(candidate.column, box.left), box.right - 1)
        distance = abs(row - candidate.row) + abs(column - candidate.column)
        node = nodes[start + count]
        node.row, node.column, node.place = candidate.row, candidate.column, place
        count += (distance == 1) & (classes[row, column] == 0)
    return count


@outer_kernel
def dissect(
    classes: np.ndarray, n_classes: int, stack: np.ndarray, fronts: np.ndarray, nodes: np.ndarray
) -> tuple[int, int]:
    """Fill `fronts` and `nodes` for the box `stack[0]` and those within it, parents first.

    `fronts[0]` is given, and is that box's parent. Returns the number of fronts, and the number
    of boxes that still wait on the stack because `fronts` is full.
    """
    n_fronts, waiting, end = 1, 1, fronts[0].count
    while waiting > 0 and n_fronts < len(fronts):
        waiting -= 1
        box = stack[waiting]
        top, bottom, left, right = box.top, box.bottom, box.left, box.right
        pivots = _list_unknown(classes, (top, bottom, left, right), np.int64(LEAF), nodes, end)
        if pivots == 0:
            continue
        is_leaf, is_tall = pivots <= LEAF, bottom - top > right - left
        row, column = (top + bottom) // 2, (left + right) // 2
        if not is_leaf:
            line = (row, row + 1, left, right) if is_tall else (top, bottom, column, column + 1)
            pivots = _list_unknown(classes, line, classes.size, nodes, end)
        front = fronts[n_fronts]
        front.start, front.pivots, front.parent = end, pivots, box.parent
        front.count = pivots + _list_border(classes, box, fronts[box.parent], nodes, end + pivots)
        # Siblings take turns in the space after their parent. Rows are updated four at a time.
        front.at, front.width = (
            fronts[box.parent].end,
            (front.count + n_classes + LANES - 1) & -LANES,
        )
        front.end = front.at + (front.count + 3) * front.width
        if not is_leaf:
            box.parent = n_fronts
            stack[waiting + 1] = box
            if is_tall:
                box.bottom, stack[waiting + 1].top = row, row + 1
            else:
                box.right, stack[waiting + 1].left = column, column + 1
            waiting += 2
        n_fronts += 1
        end += front.count
    return n_fronts, waiting
