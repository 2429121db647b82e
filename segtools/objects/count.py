"""Count and measure separate objects, with nothing to tune."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools.fast.progress import interruptible
from segtools.inputs import as_channels, as_number, as_rgba, as_spacing, as_viewed, measured_pixels
from segtools.objects.blobs import bright_objects
from segtools.objects.foreground import estimate_background, local_threshold, round_holes
from segtools.objects.grids import bounding_box, coarser, nearest
from segtools.objects.measuring import Table, measure_objects
from segtools.objects.outlines import trace_outlines, without_specks
from segtools.objects.splitting import distance_to_background, flood_from_peaks, merge_basins
from segtools.resizing import resample
from segtools.results import Result

MAX_PIXELS = 50_000_000
WORKING_DIAMETER = 9.5  # pixels: enough to see an object's shape
BLUR = 0.3  # a Gaussian's σ in working pixels, combined with one of half an original pixel
# The share of the pixels' noise that is held to outlast the smoothing. It is on the high side,
# so that a few stray photons on a flat background never make an object.
NOISE_KEPT = 0.7
# The watershed floods the distance from the background, in radii, plus this times the brightness.
BRIGHTNESS_WEIGHT = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class CountedObjects(Result):
    """What `count_objects` found.

    Attributes
    ----------
    labels : ndarray of int32
        0 on the background, and 1 to `count` on the objects.
    diameter : float
        The typical diameter that the search used, in the units of `spacing`.
    stages : dict of ndarray
        "flattened", "foreground", "distance", "basins" and "merged", on the working grid.
    """

    image: np.ndarray
    labels: np.ndarray
    diameter: float
    spacing: tuple[float, ...]
    unit: str | None = None
    stages: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def count(self) -> int:
        """The number of objects."""
        return int(self.labels.max())

    @property
    def mask(self) -> np.ndarray:
        """True on any object."""
        return self.labels > 0

    @cached_property
    def table(self) -> Table:
        """One row for each object. `measure_objects` describes the columns."""
        return measure_objects(self.labels, self.image, spacing=self.spacing, unit=self.unit)

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        plane = len(self.labels) // 2 if self.labels.ndim == 3 else ...
        return self.image[plane], self.labels[plane]

    def __repr__(self) -> str:
        return f"<CountedObjects: {self.count} found>"


@interruptible
def count_objects(
    image: ArrayLike,
    *,
    diameter: float | None = None,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
) -> CountedObjects:
    """Find, separate and number the roundish objects in an image or a volume.

    The objects may be brighter or darker than their background, touch each other, and lie under
    uneven light. They should be 4 pixels wide or more.

    The uneven light is subtracted, a local threshold finds the foreground, and a watershed of its
    distance transform separates the objects. Each is then outlined at its own half height.

    Parameters
    ----------
    image : array_like
        `(H, W)` or `(Z, H, W)`, with one more axis for any channels. Of three axes, the last is
        taken for channels if it has at most four entries. A `spacing` of two or three
        numbers overrules that.
    diameter : float, optional
        The objects' typical diameter, in the units of `spacing`. It is found if not given.
    spacing : float or sequence of float, optional
        The size of a pixel, or its size along each axis. The table is in these units.
    unit : str, optional
        Their name, such as "µm", for the table.

    Returns
    -------
    CountedObjects
        With `labels`, `mask`, `count`, `table`, `diameter` and `stages`.

    References
    ----------
    L. Vincent and P. Soille, "Watersheds in digital spaces", IEEE TPAMI 13(6), 1991.
    """
    image, pixel, diameter = _checked(image, spacing, diameter)
    measured = measured_pixels(image, len(pixel))
    box = bounding_box(measured)

    # 1. Find the objects' polarity and size, and shrink them to about 10 pixels wide.
    signal, diameter, noise, rounding = bright_objects(image[box], measured[box], pixel, diameter)
    shape = coarser(signal.shape, diameter / WORKING_DIAMETER / pixel)
    step = np.divide(signal.shape, shape)
    size, valid = diameter / (pixel * step), nearest(measured[box], shape)
    smooth = ndimage.gaussian_filter(resample(signal, shape), np.hypot(BLUR, 0.5 / step))

    # 2. Subtract the uneven light, and threshold locally.
    least_noise = max(NOISE_KEPT * noise / step.prod() ** 0.25, rounding)
    background, contrast = estimate_background(smooth, valid, size, least_noise)
    flat = smooth - background
    threshold, peak = local_threshold(flat, size, contrast)
    holes = round_holes(flat > threshold, size)
    flat[holes] = peak[holes] = contrast.typical
    foreground = (flat > threshold) | holes

    # 3. Split at every peak by a watershed, and merge the basins that belong together.
    distance = distance_to_background(foreground, 2 / size)
    relief = distance + BRIGHTNESS_WEIGHT * flat / peak
    basins = flood_from_peaks(relief, foreground)
    merged = merge_basins(basins, relief, flat, size, contrast.noise)

    # 4. Outline each object at full size.
    outlined = trace_outlines(signal, merged, flat, background, contrast)
    labels = np.zeros(measured.shape, np.int32)
    labels[box] = without_specks(outlined * measured[box], diameter / pixel)
    stages = {"flattened": flat, "foreground": foreground, "distance": distance}
    stages |= {"basins": basins, "merged": merged}
    return CountedObjects(image.copy(), labels, diameter, tuple(pixel.tolist()), unit, stages)


def _checked(
    image: ArrayLike, spacing: ArrayLike | None, diameter: float | None
) -> tuple[np.ndarray, np.ndarray, float | None]:
    """The image, the size of its pixels along each axis of space, and the diameter."""
    shape, given = np.shape(image), np.size(1 if spacing is None else spacing)
    is_volume = len(shape) > 3 or (len(shape) == 3 and given != 2 and (shape[2] > 4 or given == 3))
    ndim = 3 if is_volume else 2
    array, pixel = as_channels(image, MAX_PIXELS, ndim), np.array(as_spacing(spacing, ndim))
    if ndim == 2 and array.shape[2:] == (4,) and as_rgba(array) is not None:
        array = as_viewed(array)
    if diameter is not None:
        diameter = as_number(diameter, "diameter", 2 * pixel.min(), max(shape[:ndim] * pixel))
    return array, pixel, diameter
