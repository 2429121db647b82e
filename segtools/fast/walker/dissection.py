"""Nested dissection: the order in which the direct solver removes pixels.

A box of pixels is halved along a line, its separator, and so are the halves, until the boxes are
small. Once both halves are gone, the separator's pixels are joined only to each other, to the
pixels around the box and to the labels, so removing them touches nothing else.

Walkers never step diagonally, so a diagonal line of pixels stops them as well as a row does, with
√2 times fewer pixels for its length. Boxes are therefore diamonds: ranges of u = row + column and
v = row − column. That halves the memory, and saves more than half of the arithmetic.
"""

import functools
from typing import NamedTuple

import numpy as np

LEAF = 16 * 8  # a box whose sides multiply to no more than this is not cut


class Box(NamedTuple):
    """The pixels strictly between u and u + u_side, and between v and v + v_side.

    The sides are powers of two, and u and v are even.
    """

    u: int
    v: int
    u_side: int
    v_side: int

    @classmethod
    def around(cls, rows: int, columns: int) -> "Box":
        """A box that holds the whole image, with its middle at the image's middle."""
        u, u_side = _range_around(0, rows + columns - 2)
        v, v_side = _range_around(1 - columns, rows - 1)
        return cls(u, v, u_side, v_side)

    @property
    def side(self) -> int:
        """The longer side."""
        return max(self.u_side, self.v_side)

    @property
    def corner(self) -> tuple[int, int]:
        """The row and column at (u, v)."""
        return (self.u + self.v) // 2, (self.u - self.v) // 2

    def halves(self) -> list["Box"]:
        """The boxes on either side of the separator, which cuts the longer side."""
        u, v, u_side, v_side = self
        if u_side > v_side:
            return [Box(u + at, v, u_side // 2, v_side) for at in (0, u_side // 2)]
        return [Box(u, v + at, u_side, v_side // 2) for at in (0, v_side // 2)]

    def touches(self, rows: np.ndarray, columns: np.ndarray) -> bool:
        """Whether any of these pixels lies in the box or on its border."""
        u, v = rows + columns - self.u, rows - columns - self.v
        return bool(np.any((u >= 0) & (u <= self.u_side) & (v >= 0) & (v <= self.v_side)))

    def window(self, array: np.ndarray) -> np.ndarray:
        """The part of an image in the box's rows and columns. It is empty if the box misses it."""
        (rows, columns), (u, v, u_side, v_side) = array.shape, self
        if not (-u_side < u < rows + columns - 2 and 1 - columns - v_side < v < rows - 1):
            return array[:0]
        top, left, span = (u + v) // 2, (u - v - v_side) // 2, (u_side + v_side) // 2
        return array[max(top, 0) : max(top + span, 0), max(left, 0) : max(left + span, 0)]


def _range_around(first: int, last: int) -> tuple[int, int]:
    """An even start, and a length that is a power of two, with `first` to `last` in the middle."""
    middle = (first + last) // 4 * 2
    half = 1 << max(last - middle, 1).bit_length()
    return middle - half, 2 * half


class Order(NamedTuple):
    """The steps that remove a box's pixels. Each takes one separator, or one uncut box.

    Attributes
    ----------
    pixels : (3, n) array
        Each pixel's row and column, counted from the box's corner, and its group: twice its step,
        plus 1 if it is odd. At a pixel, u and v are both odd or both even, like the two colors of a
        checkerboard. Separators are even.
    heights : (steps,) array
        How many more times each step's box is halved.
    halves : (2 + steps, 2) array
        The two earlier fronts that each front takes in. Fronts 0 and 1 come from outside.
    slots : (steps,) array
        Where each step's matrix lies until it is taken in. Two for each height are enough.
    borders : int
        The pixels around each step's box, added up.
    """

    pixels: np.ndarray
    heights: np.ndarray
    halves: np.ndarray
    slots: np.ndarray
    borders: int


@functools.cache
def removal_order(u_side: int, v_side: int, whole: bool) -> Order:
    """The order for a `whole` box: its first half, its second half, and then its separator.

    Otherwise it is the last step alone. All boxes of one size share their order.
    """
    is_cut = u_side * v_side > LEAF
    u = np.array([u_side // 2]) if is_cut and u_side > v_side else np.arange(1, u_side)
    v = np.array([v_side // 2]) if is_cut and u_side <= v_side else np.arange(1, v_side)
    pixels, borders = [], u_side + v_side
    heights: list[int] = []
    for half in Box(0, 0, u_side, v_side).halves() if whole and is_cut else []:
        inner = removal_order(half.u_side, half.v_side, True)
        pixels.append(inner.pixels + np.array([*half.corner, 2 * len(heights)])[:, None])
        heights, borders = heights + inner.heights.tolist(), borders + inner.borders
    for parity in (0, 1):
        us, vs = (each.ravel() for each in np.meshgrid(u[u % 2 == parity], v[v % 2 == parity]))
        groups = np.full(len(us), 2 * len(heights) + parity)
        pixels.append(np.array([(us + vs) // 2, (us - vs) // 2, groups]))
    heights.append(heights[-1] + 1 if heights else 0)

    height, number = np.array(heights), 2 + np.arange(len(heights))
    halves = np.zeros((2 + len(heights), 2), np.uint32)
    # A half of height h − 1 takes 2^h − 1 steps.
    halves[2:].T[:] = np.where(height > 0, [number - (1 << height), number - 1], [[0], [1]])
    slots = 2 * height + ~np.isin(number, halves[:, 0])
    return Order(np.hstack(pixels, dtype=np.int32), height, halves, slots, borders)
