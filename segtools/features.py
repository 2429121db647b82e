"""Features: one number per pixel, for the methods that need a gray image."""

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_image


def brightness(image: ArrayLike) -> np.ndarray:
    """Luma, 0.2125 R + 0.7154 G + 0.0721 B, in the image's own units. Gray is returned as is."""
    array = as_image(image)
    if array.ndim == 2:
        return array
    return array @ np.array([0.2125, 0.7154, 0.0721], np.result_type(array.dtype, np.float32))
