"""The image being explored and the drawing on it, at full size and at working size."""

import itertools
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools.files import Geometry
from segtools.files.pictures import to_8_bit
from segtools.metrics import dice, iou
from segtools.plots.layers import Photo
from segtools.resizing import resample_labels, shrink, working_shape
from segtools.shapes import Shape, paint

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
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # names its remembered file


class Subject:
    """A source with its working copy, which `reduce(image, shape)` makes. A volume has none.

    `size` is its shape without the channels.
    """

    def __init__(self, source: Source, dimensions: int, pixels: int, reduce: Callable) -> None:
        self.source, self.serial_number = source, next(_serial_numbers)
        self.image, self.name, self.details = source.image, source.name, source.details
        self.image.flags.writeable = False
        self.size = self.working_size = self.image.shape[:dimensions]
        self.truth = self.working_truth = source.truth
        self.working = np.asarray(self.image)
        if dimensions == 2:
            size = tuple(min(n, LONGEST_WORKING_SIDE) for n in working_shape(self.size, pixels))
            self.working_size, self.working = size, read_only(reduce(self.working, size))
            self.working_truth = None if self.truth is None else resample_labels(self.truth, size)
        self.is_reduced = self.working_size != self.size
        self._drawings: dict[tuple[int, ...], tuple[tuple[Shape, ...], np.ndarray]] = {}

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
        values = resample_labels(self.image, (rows, columns))
        return Photo(shrink(self.shown, (rows, columns)), values)

    def working_points(self, points: ArrayLike) -> np.ndarray:
        """Where points of the full image lie on the working copy."""
        return np.add(points, 0.5) * np.divide(self.working_size, self.size) - 0.5

    def to_working(self, point: tuple[int, ...]) -> tuple:
        """The working pixel that holds a pixel of the full image."""
        return tuple((self.working_points(point) + 0.5).astype(int).tolist())

    def drawing(self, shapes: tuple[Shape, ...], size: tuple[int, ...]) -> np.ndarray:
        """The labels that shapes paint at a size. After one more stroke, only that is painted."""
        done, labels = self._drawings.get(size, ((), None))
        if labels is None or shapes[: len(done)] != done:
            done, labels = (), read_only(np.zeros(size, np.uint8))
        if shapes != done:
            labels = read_only(paint(labels.copy(), shapes[len(done) :], self.size))
        self._drawings[size] = shapes, labels
        return labels

    def iou(self, mask: np.ndarray, before: str = ", ", with_dice: bool = False) -> str:
        """A mask's score as a phrase, or "" if the truth is not known."""
        if (truth := self.truth if mask.shape == self.size else self.working_truth) is None:
            return ""
        phrase = f"{before}IoU {iou(mask, truth > 0):.3f}"
        return f"{phrase}, Dice {dice(mask, truth > 0):.3f}" if with_dice else phrase


def read_only(array: np.ndarray) -> np.ndarray:
    """A view through which a later cell cannot change an explorer's state by accident."""
    view = array.view()
    view.flags.writeable = False
    return view
