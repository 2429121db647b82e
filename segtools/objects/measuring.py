"""From labels to a table of measurements."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools.fast.trees.basins import covariance
from segtools.inputs import as_channels, as_labels, as_spacing, measured_pixels
from segtools.objects.ellipses import ball_diameter, moments

Table = dict[str, np.ndarray]


def measure_objects(
    labels: ArrayLike,
    image: ArrayLike | None = None,
    *,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
) -> Table:
    """Measure each labeled object of an image or a volume.

    Parameters
    ----------
    labels : array_like of int
        0 on the background, and one positive number on each object. In a mask of 0 and 255, each
        connected part is an object.
    image : array_like, optional
        Where to measure brightness. It need not be the image that the labels came from.
    spacing : float or sequence of float, optional
        The size of a pixel, or its size along each axis.
    unit : str, optional
        The name of the unit of `spacing`, such as "µm".

    Returns
    -------
    dict of ndarray
        Columns with one entry per object, which `save_table` and `pandas.DataFrame` take:

        - `label`, and the centroid in pixels: `plane` for a volume, `row` and `column`;
        - `area` or `volume`, and the `diameter` of a disk or sphere of that size;
        - `length` and `width`: the longest and shortest axis of the ellipse of equal covariance;
        - `unit`, of those sizes;
        - `mean_intensity`, and for several channels `mean_channel_0` and so on;
        - `on_border`: whether the image's edge, or a part with no data, may have cut it.
    """
    numbers, labels = numbered_in_order(labels, None, "labels")
    ndim = labels.ndim
    pixel = np.array(as_spacing(spacing, ndim))
    sums = moments(labels)[1:]
    size = sums[:, 0] * pixel.prod()
    spread = np.array(covariance(sums.T))[[[0, 1, 2], [1, 3, 4], [2, 4, 5]]][-ndim:, -ndim:].T
    axes = 2 * np.sqrt((ndim + 2) * np.linalg.eigvalsh(spread * np.outer(pixel, pixel)))
    centroid = sums.T[4 - ndim : 4] / sums[:, 0]
    table = {
        "label": numbers,
        **dict(zip(("plane", "row", "column")[-ndim:], centroid, strict=True)),
    }
    table["area" if ndim == 2 else "volume"] = size
    table["diameter"] = ball_diameter(size, ndim)
    table["length"], table["width"] = axes[:, -1], axes[:, 0]
    table["unit"] = np.full(len(numbers), unit or ("pixel" if (pixel == 1).all() else "unnamed"))
    measured = np.ones(labels.shape, bool)
    if image is not None:
        image = as_channels(image, ndim=ndim)
        as_labels(labels, image.shape[:ndim], volume=True)
        measured = measured_pixels(image, ndim)
        table |= _mean_intensities(labels * measured, image, len(numbers))
    unseen = ndimage.binary_dilation(~measured, border_value=True)
    table["on_border"] = np.bincount(labels[unseen], minlength=len(numbers) + 1)[1:] > 0
    return table


def numbered_in_order(
    labels: ArrayLike, shape: tuple[int, ...] | None, name: str
) -> tuple[np.ndarray, np.ndarray]:
    """The positive labels in use, and the label image with those replaced by 1, 2, 3 and so on."""
    if isinstance(labels, np.ndarray) and labels.dtype == bool:
        raise ValueError(
            f"The {name} must give each object its own number, and this is a True or False mask. "
            "Number its connected parts first, with skimage.measure.label(mask)."
        )
    array = as_labels(labels, shape, name, volume=True)
    inside = array > 0
    numbers = np.unique(array[inside])
    if numbers.tolist() in ([255], [65535]):  # a mask, as it is saved
        return numbered_in_order(ndimage.label(inside)[0], shape, name)
    renumbered = np.zeros(array.shape, np.int32)
    renumbered[inside] = np.searchsorted(numbers, array[inside]) + 1
    return numbers, renumbered


def _mean_intensities(labels: np.ndarray, image: np.ndarray, count: int) -> Table:
    inside = labels > 0
    owners, values = labels[inside], image.reshape(*labels.shape, -1)[inside]
    totals = np.array([np.bincount(owners, channel, count + 1)[1:] for channel in values.T])
    with np.errstate(invalid="ignore"):  # an object that has no data has no mean
        means = totals / np.bincount(owners, None, count + 1)[1:]
    each = {f"mean_channel_{index}": mean for index, mean in enumerate(means)}
    return {"mean_intensity": means.mean(axis=0), **(each if len(means) > 1 else {})}
