"""An image's grays as numbers that a surface can be taken from."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from segtools.inputs import fill_no_data, robust_range, valid_pixels
from segtools.snakes.levels import Levels, rank_levels
from segtools.snakes.shading import NO_SHADING, Shading, ShadingEstimator

SLIGHT = 0.2  # the most spread of a shading that moves no contour, as a share of the scene's


class Grays:
    """An image's `values` from 0 to 1, without hot pixels, which would pull on every mean."""

    def __init__(self, image: np.ndarray, area: float = 1) -> None:
        low, high = robust_range(image)
        self.low, self.span, self.valid = low, high - low or 1.0, valid_pixels(image)
        values = np.clip(image, low, high, dtype=float, order="C")
        values -= low
        self.values = np.divide(values, self.span, out=np.empty(image.shape, np.float32))
        self.area = area

    @cached_property
    def light(self) -> ShadingEstimator:
        return ShadingEstimator(self.values, self.area)

    @cached_property
    def gray_level(self) -> float:
        """The step to which the values were rounded. The bulk of them has at most 8 bits."""
        sample = self.values[::3, ::3][self.valid[::3, ::3]]
        bulk = np.ptp(np.quantile(sample, [0.02, 0.98])) if len(sample) else 1
        return float(np.clip(np.diff(np.unique(sample)).min(initial=1), bulk / 255, 1 / 16))

    @cached_property
    def shading(self) -> Shading:
        """The surface that the image alone shows, unless it is too slight to move a contour."""
        shading, sample = self.light.fit(), self.values[:: len(self.values) // 64 | 1]
        is_strong = shading.surface(self.light.means.shape).std() > SLIGHT * np.nanstd(sample)
        return shading if is_strong else NO_SHADING

    def flat(self) -> np.ndarray:
        """The values less that `shading`, with the gaps of no data filled."""
        return self.shading.taken_from(fill_no_data(self.values))

    def levels(self, shading: Shading) -> Levels:
        """The levels of the image less its shading, in the image's own units."""
        levels = rank_levels(shading.taken_from(self._dithered))
        return replace(
            levels,
            edges=self.low + self.span * levels.edges,
            shading=shading._replace(unit=self.span),
        )

    @cached_property
    def _dithered(self) -> np.ndarray:
        """The values plus noise of half a gray level, which hides that they were rounded.

        After a smooth surface is subtracted from whole numbers, their fractional parts depend on
        position, and step laws would find stripes.
        """
        noise = np.random.default_rng(0).standard_normal(self.values.shape, np.float32)
        return self.values + np.float32(self.gray_level / 2) * noise
