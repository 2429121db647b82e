"""What all results share."""

import numpy as np

from segtools.pictures import overlay, png_bytes, thumbnail


class Result:
    """A segmentation that shows as a picture in a notebook.

    Subclasses are frozen dataclasses with an `image` field and `labels`, an `(H, W)` array.
    """

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        return self.image, self.labels  # type: ignore[attr-defined]

    def _repr_png_(self) -> bytes:
        image, labels = (thumbnail(array, 512) for array in self._shown())
        zoom = max(1, 320 // max(labels.shape))
        return png_bytes(overlay(image, labels).repeat(zoom, 0).repeat(zoom, 1))
