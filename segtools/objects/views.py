"""The image at any scale, and the ways of looking at it in which the objects may be bright."""

from typing import NamedTuple

import numpy as np

from segtools.inputs import fill_no_data, robust_range
from segtools.regions import around
from segtools.resizing import resample, resample_labels

ROUNDING = 0.4  # the slope that rounding alone makes, in gray levels per pixel
FLARE = 0.1  # of the mean light: added before a logarithm, so that black stays finite


class View(NamedTuple):
    """A weighted sum of the channels. Objects that absorb are seen in optical density."""

    weights: np.ndarray
    absorbs: bool

    @property
    def name(self) -> str:
        shade = "dark" if self.absorbs != (self.weights.sum() < 0) else "bright"
        return shade if abs(self.weights.sum()) > abs(self.weights).sum() / 4 else "colored"


class Field:
    """An image with values from 0 to 1, its `valid` pixels, and the size of a `pixel`."""

    def __init__(self, image: np.ndarray, valid: np.ndarray, pixel: np.ndarray) -> None:
        self.valid, self.pixel, self.ndim = valid, pixel, valid.ndim
        self._is_whole = bool(valid.all())
        self.finest = float(pixel.prod() ** (1 / self.ndim))
        image = fill_no_data(image, self.ndim).reshape(*valid.shape, -1)
        low, high = robust_range(image, self.ndim)  # without hot pixels
        span, sample = high - low or 1, image.reshape(valid.size, -1)[:: valid.size // 4001 + 1]
        if not np.ptp(sample, axis=1).any():  # gray that was saved as color
            image = image[..., :1]
        self._light = np.empty((image.shape[-1], *valid.shape), np.float32)
        np.subtract(np.moveaxis(image, -1, 0), low, self._light, casting="unsafe")
        self._light /= span
        self._copies = {valid.shape: self._light.clip(0, 1, self._light)}
        # Values below zero are no amounts of light, and have no logarithm.
        self._black = (low + FLARE * float(sample.clip(low, high).mean())) / span * (low >= 0)
        # An image of very few gray levels is a drawing, and its steps are real.
        self.rounding = ROUNDING * np.diff(np.unique(sample) / span).min(initial=1 / 16)

    def grid(self, step: float) -> tuple[int, ...]:
        """The shape of a copy whose pixels are `step` long. Odd sides keep it mirror symmetric."""
        sides = np.multiply(self.pixel, self.valid.shape) / step
        is_same = abs(sides - self.valid.shape) < 0.5
        return tuple(np.where(is_same, self.valid.shape, sides.astype(int) | 1).tolist())

    def valid_on(self, shape: tuple[int, ...]) -> np.ndarray:
        """The valid pixels on a grid. A lone missing one cuts nothing."""
        if self._is_whole:
            return np.ones(shape, bool)
        return around(np.minimum, around(np.maximum, resample_labels(self.valid, shape, self.ndim)))

    def channels(
        self, shape: tuple[int, ...], absorbs: bool, is_sampled: bool = False
    ) -> np.ndarray:
        """`(channel, ...)` on a grid: light, or what absorbs it. Stains add up in logarithms.

        Each value is the mean of its cell or, if it `is_sampled`, that of the pixel in its middle.
        """
        if is_sampled:
            light = resample_labels(self._light, (len(self._light), *shape), 1 + self.ndim)
        elif shape in self._copies:
            light = self._copies[shape]
        else:
            light = self._copies[shape] = np.stack([resample(each, shape) for each in self._light])
        if absorbs and self._black and len(light) > 1:
            return np.log(light + self._black) * -(self._black + 0.5)
        return -light if absorbs else light

    def seen(self, view: View, shape: tuple[int, ...], is_sampled: bool = False) -> np.ndarray:
        channels = self.channels(shape, view.absorbs, is_sampled)
        weights = view.weights.astype(np.float32)
        return np.einsum("c,c...", weights, channels) if len(channels) > 1 else channels[0]

    def views(self, shape: tuple[int, ...]) -> list[View]:
        """Bright and dark, and both ends of the direction in which the hue varies most."""
        colors = self.channels(shape, False).reshape(len(self._light), -1)
        gray = np.full(len(colors), 1 / len(colors))
        if len(colors) == 1:
            return [View(gray, False), View(gray, True)]
        hue = np.linalg.eigh(np.cov(colors - colors.mean(axis=0), ddof=0))[1][:, -1]
        return [View(gray, True), View(gray, False), View(hue, False), View(-hue, False)]
