"""A photo with shapes drawn on it, at full size and at working size."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from segtools.files import Geometry
from segtools.files.pictures import to_8_bit
from segtools.plots.layers import Photo
from segtools.resizing import resample_labels, shrink, working_shape
from segtools.shapes import Polygon, Shape, Stroke, check_fit, paint

LONGEST_WORKING_SIDE = 8192  # browsers refuse much longer canvases
_serial_numbers = itertools.count()


@dataclass(frozen=True, eq=False)
class Source:
    """An image as it came. `rgba` holds its transparency, and `details` what `read` found."""

    image: np.ndarray
    name: str
    truth: np.ndarray | None = None
    rgba: np.ndarray | None = None
    details: dict[str, Any] = field(default_factory=dict)
    geometry: Geometry | None = None


class Subject:
    """The image being explored. `reduce(image, shape)` makes its working copy; a volume has none.

    `size` is its shape without the channels.
    """

    def __init__(
        self,
        source: Source,
        dimensions: int,
        working_pixels: int,
        reduce: Callable[[np.ndarray, tuple[int, int]], np.ndarray],
    ) -> None:
        self.source, self.serial_number = source, next(_serial_numbers)
        self.image, self.name, self.details = source.image, source.name, source.details
        self.image.flags.writeable = False
        self.size = self.working_size = self.image.shape[:dimensions]
        self.truth = self.working_truth = source.truth
        self.working = read_only(np.asarray(self.image))
        if dimensions == 2:
            rows, columns = working_shape(self.size, working_pixels)
            size = min(rows, LONGEST_WORKING_SIDE), min(columns, LONGEST_WORKING_SIDE)
            self.working_size, self.working = size, read_only(reduce(self.working, size))
            self.working_truth = None if self.truth is None else resample_labels(self.truth, size)
        self.is_reduced = self.working_size != self.size

    @cached_property
    def shown(self) -> np.ndarray:
        """The whole image in the screen's 8 bits. A volume's slices share one contrast."""
        stacked = np.asarray(self.image).reshape(-1, *self.image.shape[len(self.size) - 1 :])
        pixels = to_8_bit(stacked)
        return pixels.reshape(self.size + pixels.shape[2:])

    @cached_property
    def photo(self) -> Photo:
        """The layer that shows the image."""
        rows, columns = self.working_size
        values = resample_labels(np.asarray(self.image), (rows, columns))
        return Photo(shrink(self.shown, (rows, columns)), values if self.is_reduced else self.image)

    def to_working(self, point: tuple[int, ...]) -> tuple:
        """The working pixel that holds a pixel of the full image."""
        scale = np.divide(self.working_size, self.size)
        return tuple(((np.asarray(point) + 0.5) * scale).astype(int).tolist())


@dataclass(frozen=True, eq=False)
class Sketch:
    """One state of the drawing."""

    subject: Subject
    shapes: tuple[Shape, ...] = ()

    def __post_init__(self) -> None:
        check_fit(self.shapes, self.subject.size)

    @cached_property
    def working_drawing(self) -> np.ndarray:
        return self._painted(np.zeros(self.subject.working_size, np.uint8), self.shapes)

    @cached_property
    def _large_drawing(self) -> np.ndarray:
        return self._painted(np.zeros(self.subject.size, np.uint8), self.shapes)

    def full_drawing(self) -> np.ndarray:
        return self._large_drawing if self.subject.is_reduced else self.working_drawing

    def plus(self, shape: Shape) -> "Sketch":
        """Add a shape, and paint only that one."""
        sketch = replace(self, shapes=(*self.shapes, shape))
        for name in vars(self).keys() & {"working_drawing", "_large_drawing"}:
            vars(sketch)[name] = self._painted(vars(self)[name].copy(), (shape,))
        return sketch

    def _painted(self, labels: np.ndarray, shapes: tuple[Shape, ...]) -> np.ndarray:
        paint(labels, [self._visible(shape, labels) for shape in shapes], self.subject.size)
        return read_only(labels)

    def _visible(self, shape: Shape, labels: np.ndarray) -> Shape:
        """A polygon that could slip between the pixels of a reduced drawing becomes its outline."""
        step = max(np.divide(self.subject.size, labels.shape))
        is_thin = isinstance(shape, Polygon) and np.ptp(shape.points, axis=0).min() < 2 * step
        return Stroke(shape.points, 1, shape.label) if step > 1 and is_thin else shape  # type: ignore[union-attr]


def read_only(array: np.ndarray) -> np.ndarray:
    """A view through which a later cell cannot change an explorer's state by accident."""
    view = array.view()
    view.flags.writeable = False
    return view
