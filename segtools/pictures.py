"""Arrays to 8-bit pictures and PNG bytes, with no plotting library."""

import io

import imagecodecs
import numpy as np
from PIL import Image

from segtools.inputs import value_range

# Okabe and Ito's palette, which survives color blindness. Label k takes color k − 1.
PALETTE = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#ffffff")
PALETTE_RGB = np.array([list(bytes.fromhex(color[1:])) for color in PALETTE], np.uint8)


def to_8_bit(image: np.ndarray, stretch: bool = True) -> np.ndarray:
    """A checked image as the screen shows it. Gray that is not 8-bit is stretched to be seen."""
    if image.dtype == np.uint8:
        return image
    black, white = value_range(image)
    if stretch and image.ndim == 2:
        # Percentiles, since radar and hot pixels have tails that would leave the rest black.
        low, high = np.percentile(thumbnail(image, 512), [0.5, 99.5])
        black, white = (low, high) if high > low else (black, white)
    return np.clip(np.rint((image - black) * (255 / (white - black))), 0, 255).astype(np.uint8)


def thumbnail(array: np.ndarray, side: int) -> np.ndarray:
    """Every n-th pixel, so that the longer side is at most `side`."""
    step = -(-max(array.shape[:2]) // side)
    return array[::step, ::step]


def outline_of(labels: np.ndarray) -> np.ndarray:
    """True at each pixel that has a neighbor with another label."""
    down, across = labels[1:] != labels[:-1], labels[:, 1:] != labels[:, :-1]
    outline = np.zeros(labels.shape, bool)
    outline[1:] = down
    outline[:-1] |= down
    outline[:, 1:] |= across
    outline[:, :-1] |= across
    return outline


def overlay(image: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An RGB picture of `image` with each positive label tinted and outlined. True is label 2."""
    labels = labels * np.uint8(2) if labels.dtype == bool else labels
    shown = np.atleast_3d(to_8_bit(image))
    opacity = (np.where(outline_of(labels), 1, 0.3) * (labels > 0))[..., None]
    tint = PALETTE_RGB[(labels.astype(np.int64) - 1) % len(PALETTE)]
    return np.rint(shown * (1 - opacity) + tint * opacity).astype(np.uint8)


def palette_png_bytes(labels: np.ndarray) -> bytes:
    """Encode labels up to 255 as indices into their colors, so that the file can be looked at."""
    picture, buffer = Image.fromarray(labels.astype(np.uint8)), io.BytesIO()
    picture.putpalette(bytes(3) + np.resize(PALETTE_RGB, (255, 3)).tobytes())
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def png_bytes(pixels: np.ndarray) -> bytes:
    """Encode gray or color pixels, with or without opacity."""
    # Run lengths of each row's change pack about as well as zlib's search, and much sooner.
    options = {"strategy": imagecodecs.PNG.STRATEGY.RLE, "filter": imagecodecs.PNG.FILTER.UP}
    return bytes(imagecodecs.png_encode(pixels.copy(order="C"), **options))
