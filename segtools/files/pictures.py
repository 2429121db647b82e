"""Arrays to 8-bit pictures and PNG bytes, with no plotting library."""

import io
from itertools import islice

import imagecodecs
import numpy as np
from PIL import Image, ImageDraw

from segtools.inputs import as_rgba, as_viewed, measured_pixels, value_range

# Okabe and Ito's palette, which survives color blindness. Label k takes color k − 1.
PALETTE = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#ffffff")
PALETTE_RGB = np.array([list(bytes.fromhex(color[1:])) for color in PALETTE], np.uint8)


def to_8_bit(image: np.ndarray, stretch: bool = True) -> np.ndarray:
    """A checked image as the screen shows it, in gray or RGB. Pixels with no data are black.

    Gray that is not 8-bit is stretched to be seen. So is each channel of a false-color picture.
    """
    if image.shape[2:] == (4,) and as_rgba(image) is not None:
        image = as_viewed(image)
    image = np.asarray(image)
    if image.shape[2:] == (1,):
        image = image[..., 0]
    if image.shape[2:] not in [(), (3,)]:
        return _false_color(image)
    if image.dtype == np.uint8:
        return image
    small = thumbnail(image, 512)
    values = small[measured_pixels(small)]
    if values.size == 0:
        return np.zeros(image.shape, np.uint8)
    black = white = 0.0
    if stretch and image.ndim == 2:
        # Percentiles, since radar has a tail that would leave the rest black.
        black, white = np.percentile(values.astype(float), [0.5, 99.5]).tolist()
    if black == white:
        black, white = value_range(image)
    levels = image.astype(np.result_type(image.dtype, np.float32))
    np.fmax(levels, black, out=levels)  # unlike clip, fmax replaces NaN
    np.fmin(levels, white, out=levels)
    levels -= black
    levels /= white - black
    levels *= 255
    return np.rint(levels, out=levels).astype(np.uint8)


def _false_color(image: np.ndarray) -> np.ndarray:
    """Two channels as green and magenta, as in microscopy. Of more, the first three in use."""
    channels = np.moveaxis(image, 2, 0)
    in_use = (each for each in channels if np.fmax.reduce(each, None) > np.fmin.reduce(each, None))
    shown = [to_8_bit(each) for each in islice(in_use, 3)] or [to_8_bit(channels[0])]
    return np.dstack([shown[k] for k in {1: (0, 0, 0), 2: (1, 0, 1), 3: (0, 1, 2)}[len(shown)]])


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


def with_segments(pixels: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """A picture with white lines between `(p, 2, 2)` rows and columns, and a dot at each end."""
    picture = Image.fromarray(pixels)
    pen = ImageDraw.Draw(picture)
    for ends in segments[..., ::-1]:
        pen.line(ends.ravel().tolist(), "white", 2)
    for point in segments[..., ::-1].reshape(-1, 2):
        pen.circle(point.tolist(), 3, "white", "black")
    return np.asarray(picture)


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
