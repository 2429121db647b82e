"""What all results share."""

from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from segtools.files.pictures import overlay, png_bytes, thumbnail, with_segments


class Result:
    """A segmentation. It has `labels` and a `mask`, and shows as a picture in a notebook.

    Subclasses are frozen dataclasses, made with `eq=False`, that have an `image` too.
    """

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        return self.image, self.labels  # type: ignore[attr-defined]

    def _shown_segments(self) -> np.ndarray:
        """`(p, 2, 2)`: the ends of straight lines to draw on top."""
        return np.empty((0, 2, 2))

    def _repr_png_(self) -> bytes:
        shown = self._shown()
        image, labels = (thumbnail(array, 512) for array in shown)
        zoom = max(1, 320 // max(labels.shape))
        picture = overlay(image, labels).repeat(zoom, 0).repeat(zoom, 1)
        scale = np.divide(picture.shape[:2], shown[1].shape[:2])
        return png_bytes(with_segments(picture, (self._shown_segments() + 0.5) * scale))

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(
            f"A {type(self).__name__} is not an array. Use its .labels or its .mask, "
            "as in result.labels == 2."
        )

    def __eq__(self, other: object) -> bool:
        # Left to Python, `result == 2` would be False, with no word of the mistake.
        if isinstance(other, int | float | np.generic | np.ndarray):
            self._refuse()
        return self is other

    __hash__ = object.__hash__
    __lt__ = __le__ = __gt__ = __ge__ = __getitem__ = __invert__ = __array__ = _refuse


class SeededResult(Result):
    """One whose labels are the `label_values` of some seeds."""

    @property
    def mask(self) -> np.ndarray:
        """True on every label but the lowest, which counts as the background."""
        return self.labels > self.label_values[0]  # type: ignore[attr-defined]


def most_probable(probabilities: Iterable[np.ndarray], label_values: np.ndarray) -> np.ndarray:
    """Each pixel's most probable label, or 0 if none is above 0. Much faster than argmax."""
    labels, best = np.zeros((), label_values.dtype), np.zeros((), np.float32)
    for label, plane in zip(label_values, probabilities, strict=True):
        labels = np.maximum(labels, (plane > best) * label)  # the labels ascend
        best = np.maximum(best, plane)
    return labels
