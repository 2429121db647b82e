"""Find a fill: one value that pads an image, although its file does not declare it as no data.

A satellite scene that was turned to face north has its corners filled with 0 or −9999, and so has
a stitched mosaic. The hard case is 0, since that is also the true black of a shadow or of a dark
background. But a fill cuts the scene off, so the pixels along its edge are like any others. Beside
a shadow they are the scene's darkest, and between separate objects many are black themselves.
"""

import numpy as np
import scipy  # which loads ndimage on use

from segtools.inputs.no_data import valid_pixels

LOW_FILL, HIGH_FILL = -99, 9999  # apart from 0 and −1, fills are numbers such as −9999 and 65535
# A scene turned by 45° covers half of its file. Anything smaller is an object on a plain ground.
SMALLEST_SCENE = 0.45
SPOT = 4 * 4  # pixels; fewer are dead pixels
SHORTEST_SIDE = 9  # pixels along the border; clipped noise makes shorter runs of zeros


def measured_pixels(image: np.ndarray, ndim: int = 2) -> np.ndarray:
    """True at each pixel that has a say in a scale: it has data, and is not part of a fill."""
    return valid_pixels(image, ndim) & ~border_fill(image, ndim)


def border_fill(image: np.ndarray, ndim: int = 2) -> np.ndarray:
    """True at the pixels of the fill, if the image has one."""
    if ndim == 3:
        return np.stack([border_fill(plane) for plane in image])
    nowhere, channels = np.zeros(image.shape[:2], bool), np.atleast_3d(np.asarray(image))
    if (value := _candidate_value(channels)) is None:
        return nowhere
    padding = np.logical_and.reduce([each == value for each in np.moveaxis(channels, 2, 0)])
    scene = valid_pixels(image) & ~padding
    area = np.count_nonzero(scene)
    step = 1 + int(np.sqrt(area) / 64)
    sample = channels[::step, ::step][scene[::step, ::step]].astype(float)
    if sample.size == 0:
        return nowhere

    # How far the scene's values lie from the padding's: at least, and at most.
    near, far = np.percentile(np.abs(sample - value), [2, 98])
    if value <= LOW_FILL and near > far / 2 and np.ptp(sample):
        return padding
    is_saturation = value > 0 and near <= far / 2
    # In a drawing of a few flat colors, black is one of them, unless it frames the others.
    is_framed = near < far and _border(padding).all()
    is_drawing = np.mean(sample[1:] == sample[:-1]) > 0.9 and not is_framed
    if is_saturation or is_drawing or area < SMALLEST_SCENE * scene.size:
        return nowhere
    fill = _seen_from_border(padding)
    if 2 * np.count_nonzero(fill) < np.count_nonzero(padding):  # the scene has more of it itself
        return nowhere
    edge = channels[scipy.ndimage.binary_dilation(fill) & ~fill & valid_pixels(image)].astype(float)
    return fill if edge.size and np.percentile(np.abs(edge - value), 25) >= near else nowhere


def _candidate_value(channels: np.ndarray) -> float | None:
    """A very low value that many pixels share, or else a usual fill that lines the border."""
    least = np.nanmin(channels).item() if channels.dtype.kind in "if" else 0
    if least <= LOW_FILL and np.count_nonzero(channels[..., 0] == least) >= SPOT:
        return least
    border = _border(channels)
    usual = border[(border[:, 0] <= 0) | (border[:, 0] >= HIGH_FILL)]
    values, counts = np.unique(usual[(usual == usual[:, :1]).all(axis=1), 0], return_counts=True)
    is_common = counts.max(initial=0) >= max(4, len(border) / 50)
    return values[counts.argmax()].item() if is_common else None


def _seen_from_border(padding: np.ndarray) -> np.ndarray:
    """The padding that can be reached from a side, straight along a row or a column."""
    seen = np.zeros_like(padding)
    for turns in range(4):
        rows = np.rot90(padding, turns)
        starts = scipy.ndimage.binary_opening(rows[:, 0], np.ones(SHORTEST_SIDE))
        np.rot90(seen, turns)[starts] |= np.logical_and.accumulate(rows[starts], axis=1)
    return seen


def _border(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])
