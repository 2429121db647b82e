"""Black frames and strips, which are no part of the scene, but would be its clearest region."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from segtools.inputs import border_fill, with_no_data

BLACK, DARK = 1 / 8, 1 / 3  # of the image's median
FRINGE = 2  # lines beside a strip, which blur and JPEG ringing have spoiled


def without_and_with_frame(image: np.ndarray) -> Iterator[np.ndarray]:
    """The image with no data on its frame. Then, in case nothing else is found, with the frame.

    A large object on a black ground looks like a framed scene. A fill such as −9999 never does.
    """
    frame = frame_pixels(image)
    yield with_no_data(image, frame)
    if frame.any() and 0 <= np.nanmedian(image[frame]) < np.nanmax(image):
        yield image


def frame_pixels(image: np.ndarray) -> np.ndarray:
    """True on a fill of one value along the border, and on black rows and columns."""
    frame = border_fill(image)
    probe = image[:: len(image) // 64 + 1, :: image.shape[1] // 64 + 1].astype(float)
    typical = np.ma.median(np.ma.masked_invalid(probe))
    if typical > 0 and np.nanmin(image) < BLACK * typical:
        black, dark = (
            (image < limit * typical) & (image > -limit * typical) for limit in (BLACK, DARK)
        )
        dark &= ~frame
        frame = frame | _strips(black, dark)[:, None] | _strips(black.T, dark.T)
    return frame & ~frame.all()


def _strips(black: np.ndarray, dark: np.ndarray) -> np.ndarray:
    """The rows that are black from end to end, provided that the rows beside them are not dark.

    Beside a frame the scene begins at once. A black background goes on around the objects.
    A fill is not `dark`: a row that it covers whole is exact, and has no fringe.
    """
    strips = (black.mean(axis=1) > 0.95) & dark.any(axis=1)
    strips = ndimage.maximum_filter(strips, 2 * FRINGE + 1)
    beside = ndimage.maximum_filter(strips, 3) & ~strips
    return strips & beside.any() & np.all(dark[beside].mean(axis=1) < 0.5)
