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

    def may_hold(self, mask: np.ndarray) -> bool:
        """False if the box misses the image, or if `mask` is False in all its rows and columns."""
        (rows, columns), (u, v, u_side, v_side) = mask.shape, self
        if not (-u_side < u < rows + columns - 2 and 1 - columns - v_side < v < rows - 1):
            return False
        top, left, span = (u + v) // 2, (u - v - v_side) // 2, (u_side + v_side) // 2
        window = mask[max(top, 0) : max(top + span, 0), max(left, 0) : max(left + span, 0)]
        return bool(window.any())


def _range_around(first: int, last: int) -> tuple[int, int]:
    """An even start, and a length that is a power of two, with `first` to `last` in the middle."""
    middle = (first + last) // 4 * 2
    half = 1 << max(last - middle, 1).bit_length()
    return middle - half, 2 * half


class Pixels(NamedTuple):
    """Some pixels in the order of their removal, and the step that removes each."""

    rows: np.ndarray
    columns: np.ndarray
    steps: np.ndarray


class Order(NamedTuple):
    """The steps that remove a box's pixels. Each takes one separator, or one uncut box.

    Attributes
    ----------
    odd, even : Pixels
        Counted from the box's corner. At a pixel, u and v are both odd or both even, like the two
        colors of a checkerboard. Separators are even. A step removes its odd pixels first.
    height : array of int
        For each step, how many more times its box is halved.
    """

    odd: Pixels
    even: Pixels
    height: np.ndarray


@functools.cache
def removal_order(u_side: int, v_side: int, whole: bool) -> Order:
    """The order for a `whole` box: its first half, its second half, and then its separator.

    Otherwise it is the last step alone. All boxes of one size share their order.
    """
    is_cut = u_side * v_side > LEAF
    u = np.array([u_side // 2]) if is_cut and u_side > v_side else np.arange(1, u_side)
    v = np.array([v_side // 2]) if is_cut and u_side <= v_side else np.arange(1, v_side)
    odd, even = [], []
    heights: list[int] = []
    for half in Box(0, 0, u_side, v_side).halves() if whole and is_cut else []:
        inner = removal_order(half.u_side, half.v_side, True)
        shift = np.array([*half.corner, len(heights)])[:, None]
        odd.append(inner.odd + shift)
        even.append(inner.even + shift)
        heights += inner.height.tolist()
    for parity, pixels in enumerate((even, odd)):
        us, vs = (each.ravel() for each in np.meshgrid(u[u % 2 == parity], v[v % 2 == parity]))
        pixels.append(np.array([(us + vs) // 2, (us - vs) // 2, np.full(len(us), len(heights))]))
    heights.append(heights[-1] + 1 if heights else 0)
    odd_pixels, even_pixels = (Pixels(*np.hstack(each, dtype=np.int32)) for each in (odd, even))
    return Order(odd_pixels, even_pixels, np.array(heights))
