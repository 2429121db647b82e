"""Objects that differ from their background in texture, and not in brightness."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, ndimage

from segtools.course.synthetic.noise import Seed
from segtools.fast.progress import interruptible
from segtools.inputs import as_count, as_mask, as_number


@interruptible
def laser_speckle(
    moving: ArrayLike, *, grain: float = 2.5, patterns: int = 4, seed: Seed = 0
) -> np.ndarray:
    """Simulated laser light on a rough surface, with a mean intensity of 1 everywhere.

    Waves with random phases pass a round aperture and interfere, in grains about `grain` pixels
    wide. Where the surface is `moving`, as blood does, the exposure averages several `patterns`.
    """
    mask = as_mask(moving, None)
    cutoff = 1 / (2 * as_number(grain, "grain", 1, 100))
    aperture = np.hypot(fft.fftfreq(mask.shape[0])[:, None], fft.fftfreq(mask.shape[1])) <= cutoff
    rng = np.random.default_rng(seed)

    def pattern() -> np.ndarray:
        waves = aperture * np.exp(2j * np.pi * rng.random(mask.shape))
        return np.abs(fft.ifft2(waves, norm="forward")) ** 2 / aperture.sum()

    count = as_count(patterns, "patterns", 1, 100)
    return np.where(mask, sum(pattern() for _ in range(count)) / count, pattern())


@interruptible
def shaded_texture(rough: ArrayLike, *, seed: Seed = 0) -> np.ndarray:
    """A simulated 8-bit surface, lit from the right, whose grain is stronger where `rough`."""
    mask = as_mask(rough, None)
    light = np.linspace(40, 215, mask.shape[1])
    grain = np.random.default_rng(seed).normal(0, np.where(mask, 10, 4))
    return np.rint(light + grain).clip(0, 255).astype(np.uint8)


@interruptible
def brushed_metal(upright: ArrayLike, *, seed: Seed = 0) -> np.ndarray:
    """Simulated streaks, which run down where `upright` and across elsewhere. Histograms match."""
    mask = as_mask(upright, None)
    noise = np.random.default_rng(seed).normal(128, 90, (2, *mask.shape))
    down, across = (ndimage.gaussian_filter1d(noise[axis], 3, axis, mode="wrap") for axis in (0, 1))
    return np.where(mask, down, across)
