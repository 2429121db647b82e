"""A photo with shapes drawn on it, at full size and at working size."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segtools.pictures import to_8_bit
from segtools.plots.layers import Photo
from segtools.resizing import resample_labels, shrink, working_shape
from segtools.shapes import Polygon, Rectangle, Shape, Stroke, paint, rasterize
from segtools.widgets.wire import Json

LONGEST_WORKING_SIDE = 8192  # browsers refuse much longer canvases
_serial_numbers = itertools.count()


class Subject:
    """The image being explored. `reduce(image, shape)` makes its working copy."""

    def __init__(
        self,
        image: np.ndarray,
        name: str,
        truth: np.ndarray | None,
        working_pixels: int,
        reduce: Callable[[np.ndarray, tuple[int, int]], np.ndarray],
    ) -> None:
        self.image, self.name, self.truth = read_only(image), name, truth
        self.serial_number = next(_serial_numbers)
        rows, columns = working_shape(image.shape, working_pixels)
        shape = min(rows, LONGEST_WORKING_SIDE), min(columns, LONGEST_WORKING_SIDE)
        self.working = read_only(reduce(self.image, shape))
        self.is_reduced = shape != image.shape[:2]
        self.working_truth = None if truth is None else resample_labels(truth, shape)
        self.photo = Photo(to_8_bit(shrink(image, shape)), resample_labels(image, shape))

    def to_working(self, point: tuple[int, int]) -> tuple[int, int]:
        """The working pixel that holds a pixel of the full image."""
        scale = np.divide(self.working.shape[:2], self.image.shape[:2])
        row, column = ((np.asarray(point) + 0.5) * scale).astype(int).tolist()
        return row, column


@dataclass(frozen=True, eq=False)
class Sketch:
    """One state of the drawing. Undo goes back to an earlier one."""

    subject: Subject
    shapes: tuple[Shape, ...] = ()

    @cached_property
    def working_drawing(self) -> np.ndarray:
        return self._painted(np.zeros(self.subject.working.shape[:2], np.uint8), self.shapes)

    def full_drawing(self) -> np.ndarray:
        return rasterize(self.shapes, self.subject.image.shape)

    def plus(self, shape: Shape) -> "Sketch":
        """Add a shape, and paint only that one."""
        sketch = replace(self, shapes=(*self.shapes, shape))
        sketch.__dict__["working_drawing"] = self._painted(self.working_drawing.copy(), (shape,))
        return sketch

    def _painted(self, labels: np.ndarray, shapes: tuple[Shape, ...]) -> np.ndarray:
        paint(labels, shapes, self.subject.image.shape)
        return read_only(labels)


def shape_from(gesture: Json) -> Shape:
    """The shape that a gesture in the browser drew."""
    tool, points, label = gesture["tool"], gesture["points"], gesture["label"]
    if tool == "rectangle":
        (top, left), (bottom, right) = np.sort(points, axis=0).tolist()
        return Rectangle(top, left, bottom, right, label)
    if tool in ("brush", "eraser"):
        return Stroke(points, gesture["radius"], label if tool == "brush" else 0)
    return Polygon(points, label)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view through which a later cell cannot change an explorer's state by accident."""
    view = array.view()
    view.flags.writeable = False
    return view
