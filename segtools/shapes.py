"""Drawn shapes, and the pixels that they cover.

Points are (row, column), with each pixel's center at whole numbers. A shape paints its `label`,
and label 0 erases. Parts that lie off the image are clipped.
"""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_count, as_number, check_size

FARTHEST = 1e9  # keeps every coordinate's square well within floating point
THINNEST_RADIUS = 0.75  # a stroke this wide always covers a pixel's center


@dataclass(frozen=True)
class Rectangle:
    """The pixels from (`top`, `left`) to (`bottom`, `right`), both corners included."""

    top: float
    left: float
    bottom: float
    right: float
    label: int = 1

    def __post_init__(self) -> None:
        _check_shape(self, [(self.top, self.left), (self.bottom, self.right)], fewest=2)

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        corners = _scaled([(self.top, self.left), (self.bottom, self.right)], scale)
        corners = np.floor(corners + 0.5).astype(int)
        (top, left), (bottom, right) = np.maximum([corners.min(0), corners.max(0) + 1], 0)
        labels[top:bottom, left:right] = self.label


@dataclass(frozen=True)
class Polygon:
    """The pixels whose centers the closed path through `points` winds around."""

    points: ArrayLike
    label: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _check_shape(self, self.points, fewest=3))

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        """Find where each edge crosses each row. The winding number changes only there."""
        start = _scaled(self.points, scale)
        end = np.roll(start, -1, axis=0)
        height, width = labels.shape
        first, last = np.ceil(np.sort([start[:, 0], end[:, 0]], axis=0)).clip(0, height).astype(int)
        edge = np.repeat(np.arange(len(start)), last - first)
        if len(edge) == 0:
            return
        row = first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge)
        rise, run = (end - start)[edge].T
        crossing = start[edge, 1] + (row - start[edge, 0]) * run / rise
        column = np.ceil(crossing).clip(0, width).astype(int)
        positions = (row - row.min()) * width + column
        order = positions.argsort()
        inside = np.append(False, np.sign(rise)[order].cumsum() != 0)
        spanned = labels[row.min() : row.max() + 1]
        runs = np.diff(positions[order], prepend=0, append=spanned.size)
        np.copyto(spanned, self.label, where=inside.repeat(runs).reshape(spanned.shape))


@dataclass(frozen=True)
class Stroke:
    """The pixels whose centers lie within `radius` of the path through `points`."""

    points: ArrayLike
    radius: float = 3.0
    label: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _check_shape(self, self.points, fewest=1))
        as_number(self.radius, "radius", 0, FARTHEST)

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        points = _scaled(self.points, scale).tolist()
        # A stroke must not vanish when the photo is shrunk.
        radius = max(self.radius * float(scale.mean()), min(self.radius, THINNEST_RADIUS))
        for start, end in itertools.pairwise([points[0], *points]):
            _paint_segment(labels, start, end, radius, self.label)


Shape = Rectangle | Polygon | Stroke


def rasterize(shapes: Shape | Iterable[Shape], image_shape: tuple[int, ...]) -> np.ndarray:
    """Paint shapes, in order, into uint8 labels for an image of `image_shape`.

    The result serves as seeds. For a mask, compare it: `rasterize(shapes, image.shape) > 0`.
    """
    check_size(image_shape)
    labels = np.zeros(image_shape[:2], np.uint8)
    paint(labels, as_shapes(shapes), image_shape)
    return labels


def paint(labels: np.ndarray, shapes: Iterable[Shape], drawn_on: tuple[int, ...]) -> None:
    """Paint shapes that were drawn on an image of shape `drawn_on` into `labels` of any size."""
    scale = np.divide(labels.shape, drawn_on[:2])
    for shape in shapes:
        shape.paint(labels, scale)


def as_shapes(shapes: Shape | Iterable[Shape]) -> tuple[Shape, ...]:
    """One shape or several, as a tuple."""
    listed = tuple(shapes) if isinstance(shapes, Iterable) else (shapes,)
    for shape in listed:
        if not isinstance(shape, Shape):
            raise TypeError(
                f"A shape must be a Rectangle, a Polygon or a Stroke, not {type(shape).__name__}."
            )
    return listed


def _check_shape(shape: Shape, points: ArrayLike, fewest: int) -> tuple[tuple[float, ...], ...]:
    object.__setattr__(shape, "label", as_count(shape.label, "label", 0, 255))
    array = np.asarray(points, float)
    name = type(shape).__name__
    if array.ndim != 2 or array.shape[1] != 2 or len(array) < fewest:
        raise ValueError(f"A {name} needs a list of at least {fewest} (row, column) points.")
    if not np.all(np.abs(array) < FARTHEST):
        raise ValueError(f"The points of a {name} must be finite (row, column) positions.")
    return tuple(map(tuple, array.tolist()))


def _scaled(points: ArrayLike, scale: np.ndarray) -> np.ndarray:
    return np.asarray(points) * scale + (scale - 1) / 2


def _paint_segment(
    labels: np.ndarray, start: list[float], end: list[float], radius: float, label: int
) -> None:
    top, left = (max(0, math.ceil(min(a, b) - radius)) for a, b in zip(start, end, strict=True))
    bottom = min(labels.shape[0], math.floor(max(start[0], end[0]) + radius) + 1)
    right = min(labels.shape[1], math.floor(max(start[1], end[1]) + radius) + 1)
    if top >= bottom or left >= right:
        return
    rise, run = end[0] - start[0], end[1] - start[1]
    if min(abs(rise), abs(run)) > 4 * radius + 32:  # a long diagonal fills little of its box
        middle = [start[0] + rise / 2, start[1] + run / 2]
        _paint_segment(labels, start, middle, radius, label)
        _paint_segment(labels, middle, end, radius, label)
        return
    rows, columns = np.arange(top, bottom)[:, None] - start[0], np.arange(left, right) - start[1]
    along = ((rows * rise + columns * run) / (rise**2 + run**2 or 1)).clip(0, 1)
    near = (rows - along * rise) ** 2 + (columns - along * run) ** 2 <= radius**2
    labels[top:bottom, left:right][near] = label
