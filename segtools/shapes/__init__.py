"""Drawn shapes, and the pixels that they cover.

Points are (row, column), with each pixel's center at whole numbers. A shape paints its `label`,
and label 0 erases. Parts that lie off the image are clipped.
"""

import base64
import itertools
import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_count, as_labels, as_number, check_size
from segtools.resizing import shrink_seeds
from segtools.shapes.lines import near_segment, scan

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
        _check_shape(self, self.corners, fewest=2)
        for name in ("top", "left", "bottom", "right"):  # plain numbers print as plain code
            object.__setattr__(self, name, np.asarray(getattr(self, name)).item())

    @property
    def corners(self) -> list[tuple[float, float]]:
        return [(self.top, self.left), (self.bottom, self.right)]

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        corners = np.floor(_scaled(self.corners, scale) + 0.5).astype(int)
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
        points = _scaled(self.points, scale)
        if scale.min() < 1 and np.ptp(points, axis=0).min() < 2:  # it could slip between pixels
            return Stroke(self.points, 1, self.label).paint(labels, scale)
        top, bottom = np.ceil([points[:, 0].min(), points[:, 0].max()]).clip(0).astype(int)
        spanned, points = labels[top:bottom], points - (top, 0)
        windings, lengths = scan(np.hstack([points, np.roll(points, -1, axis=0)]), spanned.shape)
        np.copyto(spanned, self.label, where=(windings != 0).repeat(lengths).reshape(spanned.shape))


@dataclass(frozen=True)
class Stroke:
    """The pixels whose centers lie within `radius` of the path through `points`."""

    points: ArrayLike
    radius: float = 3.0
    label: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", _check_shape(self, self.points, fewest=1))
        object.__setattr__(self, "radius", as_number(self.radius, "radius", 0, FARTHEST))

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        points = _scaled(self.points, scale).tolist()
        # A stroke must not vanish when the photo is shrunk.
        radius = max(self.radius * float(scale.mean()), min(self.radius, THINNEST_RADIUS))
        for start, end in itertools.pairwise([points[0], *points]):
            _paint_segment(labels, start, end, radius, self.label)


@dataclass(frozen=True)
class Pixels:
    """A whole array of seeds as one shape, packed into text so that it can be copied as code."""

    shape: tuple[int, ...]
    packed: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(as_count(side, "A side") for side in self.shape))
        check_size(self.shape, ndim=len(self.shape))
        _ = self.labels  # damage shows now, and not at the next stroke

    @classmethod
    def of(cls, seeds: ArrayLike) -> "Pixels":
        """The shape that paints a mask, or each positive label of `seeds`."""
        labels = as_labels(seeds, None, "seeds", volume=True)
        if labels.min() < 0 or labels.max() > 255:
            raise ValueError(
                "A drawing holds labels from 0 to 255. To take pixels out, mask the image: "
                "np.ma.masked_where(seeds < 0, image), with seeds.clip(0)."
            )
        packed = zlib.compress(labels.astype(np.uint8).tobytes())
        return cls(labels.shape, base64.b64encode(packed).decode())

    @cached_property
    def labels(self) -> np.ndarray:
        try:
            data = zlib.decompressobj().decompress(
                base64.b64decode(self.packed), math.prod(self.shape)
            )
            return np.frombuffer(data, np.uint8).reshape(self.shape)
        except (zlib.error, ValueError):
            raise ValueError("The text of these Pixels is damaged. Copy it again, whole.") from None

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        seeds = (
            self.labels if self.shape == labels.shape else shrink_seeds(self.labels, labels.shape)
        )
        np.copyto(labels, seeds, where=seeds > 0)


@dataclass(frozen=True)
class OnSlice:
    """A shape drawn on the slice of a volume at `index` along `axis`."""

    axis: int
    index: int
    shape: Rectangle | Polygon | Stroke

    def __post_init__(self) -> None:
        object.__setattr__(self, "axis", as_count(self.axis, "axis", 0, 2))
        object.__setattr__(self, "index", as_count(self.index, "index", 0))
        if not isinstance(self.shape, Rectangle | Polygon | Stroke):
            raise TypeError("OnSlice takes an axis, an index, and a Rectangle, Polygon or Stroke.")

    def paint(self, labels: np.ndarray, scale: np.ndarray) -> None:
        slices = np.moveaxis(labels, self.axis, 0)
        if self.index < len(slices):
            self.shape.paint(slices[self.index], np.delete(scale, self.axis))


Shape = Rectangle | Polygon | Stroke | Pixels | OnSlice
Shapes = Shape | Iterable[Shape] | np.ndarray


def rasterize(shapes: Shapes, image_shape: tuple[int, ...]) -> np.ndarray:
    """Paint shapes, in order, into uint8 labels for an image or a volume of `image_shape`.

    The result serves as seeds. For a mask, compare it: `rasterize(shapes, image.shape) > 0`.
    """
    listed = as_shapes(shapes)
    ndim = max(map(_dimensions, listed), default=2)
    check_size(image_shape, ndim=ndim)
    check_fit(listed, image_shape[:ndim])
    check_on_image(listed, image_shape[:ndim])
    return paint(np.zeros(image_shape[:ndim], np.uint8), listed, image_shape)


def paint(labels: np.ndarray, shapes: Iterable[Shape], drawn_on: tuple[int, ...]) -> np.ndarray:
    """Paint shapes that were drawn on an image of shape `drawn_on` into `labels` of any size."""
    scale = np.divide(labels.shape, drawn_on[: labels.ndim])
    for shape in shapes:
        shape.paint(labels, scale)
    return labels


def as_shapes(shapes: Shapes) -> tuple[Shape, ...]:
    """One shape, several, or an array of seeds, as a tuple of shapes."""
    is_list = isinstance(shapes, Iterable) and not isinstance(shapes, np.ndarray)
    listed: tuple = tuple(shapes) if is_list else (shapes,)  # type: ignore[arg-type]
    for shape in listed:
        if not isinstance(shape, Shape | np.ndarray):
            raise TypeError(
                "A shape must be a Rectangle, a Polygon, a Stroke or an array of seeds, "
                f"not {type(shape).__name__}."
            )
    return tuple(Pixels.of(each) if isinstance(each, np.ndarray) else each for each in listed)


def as_code(shapes: tuple[Shape, ...]) -> str:
    """Python that makes the list `drawn` of these shapes, with its own imports."""
    inner = [shape.shape for shape in shapes if isinstance(shape, OnSlice)]
    kinds = ", ".join(sorted({type(shape).__name__ for shape in (*shapes, *inner)}))
    lines = "".join(f"    {shape!r},\n" for shape in shapes)
    return f"from segtools import {kinds}\n\ndrawn = [\n{lines}]\n" if shapes else "drawn = []\n"


def as_json(shape: Shape) -> dict[str, Any]:
    values = {each.name: getattr(shape, each.name) for each in fields(shape)}
    inner = {"shape": as_json(shape.shape)} if isinstance(shape, OnSlice) else {}
    return {"kind": type(shape).__name__} | values | inner


def from_json(facts: dict[str, Any]) -> Shape:
    kind = {each.__name__: each for each in get_args(Shape)}[facts["kind"]]
    values = {name: value for name, value in facts.items() if name != "kind"}
    return kind(**values | ({"shape": from_json(facts["shape"])} if kind is OnSlice else {}))


def check_fit(shapes: tuple[Shape, ...], size: tuple[int, ...]) -> tuple[Shape, ...]:
    """Refuse shapes that were made for another kind or size of image."""
    for shape in shapes:
        if isinstance(shape, Pixels) and shape.shape != tuple(size):
            raise ValueError(f"The seeds have shape {shape.shape}, but the image has {size}.")
        if _dimensions(shape) != len(size):
            raise ValueError(
                "On a volume each shape needs its slice, as in OnSlice(0, 30, shape), "
                "and on an image none does."
            )
    return shapes


def check_on_image(shapes: Iterable[Shape], size: tuple[int, ...]) -> None:
    """Refuse a shape that lies wholly off the image. Usually it was written as (x, y)."""
    for shape in shapes:
        if isinstance(shape, OnSlice):
            if shape.index >= size[shape.axis]:
                raise ValueError(f"There is no slice {shape.index} in a volume of shape {size}.")
            check_on_image([shape.shape], size[: shape.axis] + size[shape.axis + 1 :])
        elif not isinstance(shape, Pixels) and shape.label > 0 and lies_off(shape, size):
            raise ValueError(
                f"A {type(shape).__name__} lies wholly off the image, which has {size[0]} rows and "
                f"{size[1]} columns. Points are (row, column), not (x, y)."
            )


def lies_off(shape: Rectangle | Polygon | Stroke, size: tuple[int, ...]) -> bool:
    """Whether the box around a shape misses the image."""
    points = np.asarray(shape.corners if isinstance(shape, Rectangle) else shape.points)
    reach = max(0.5, shape.radius if isinstance(shape, Stroke) else 0)
    return bool(np.any((points.max(0) < -reach) | (points.min(0) > np.add(size[:2], reach - 1))))


def _dimensions(shape: Shape) -> int:
    return len(shape.shape) if isinstance(shape, Pixels) else 3 if isinstance(shape, OnSlice) else 2


def _check_shape(
    shape: Rectangle | Polygon | Stroke, points: ArrayLike, fewest: int
) -> tuple[tuple[float, ...], ...]:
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
    near = near_segment(np.arange(top, bottom)[:, None], np.arange(left, right), start, end, radius)
    labels[top:bottom, left:right][near] = label
