"""Find a fill: one value that pads an image, although its file does not declare it as no data.

A satellite scene that was turned to face north has its corners filled with 0 or −9999, and so has
a stitched mosaic. The `padding` is the pixels that have such a value, and the `scene` is the rest.
The hard case is 0, since that is also the true black of a shadow or of a dark background. Only its
shape tells them apart: a fill cuts the scene off, along straight lines or a ragged edge.
"""

import numpy as np

from segtools.inputs.no_data import valid_pixels

LOW_FILL, HIGH_FILL = -99, 9999  # apart from 0 and −1, fills are numbers such as −9999 and 65535
# A scene turned by 45° covers half of its file. Anything smaller is an object on a plain ground.
SMALLEST_SCENE = 0.45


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
    step = 1 + int(np.sqrt(np.count_nonzero(scene)) / 256)
    sample = channels[::step, ::step][scene[::step, ::step]].astype(float)
    if sample.size == 0:
        return nowhere

    # First the value: could the scene itself hold it?
    low, high = np.percentile(sample, [1, 99])
    is_far_from_scene = max(low - value, value - high) > high - low
    if value <= LOW_FILL and is_far_from_scene:
        return padding
    is_saturation = value > 0 and not is_far_from_scene
    # In a drawing of a few flat colors, black is one of them, unless it frames the whole.
    is_drawing = np.mean((sample[1:] == sample[:-1]).all(axis=1)) > 0.9
    if low == high or is_saturation or (is_drawing and not _border(padding).all()):
        return nowhere

    # Then the shape. Straight cuts leave a convex scene, with the padding outside its hull.
    hull = _convex_hull(scene)
    if hull.mean() < SMALLEST_SCENE:
        return nowhere
    frame = padding & ~hull if _is_frame(padding & ~hull, scene, hull) else nowhere
    # An irregular object with black all around it stands on a background.
    is_object = _border(scene).mean() <= 0.1 and scene.sum() <= 0.9 * hull.sum()
    if is_object or is_drawing or scene.mean() < SMALLEST_SCENE:
        return frame

    # A ragged edge reaches into the hull. It is solid, unlike specks of clipped noise.
    ragged = _joined_to_border(padding) & ~frame
    beside = channels[scene & _next_to(ragged)]
    is_solid = 0 < len(beside) < np.count_nonzero(ragged) / 2
    return frame | ragged if is_solid and _is_abrupt(beside, sample, value) else frame


def _candidate_value(channels: np.ndarray) -> float | None:
    """The usual fill value that is commonest along the border, if it is at all common there."""
    border = _border(channels)
    grays = border[(border == border[:, :1]).all(axis=1), 0].astype(float)
    values, counts = np.unique(grays[(grays <= 0) | (grays >= HIGH_FILL)], return_counts=True)
    is_common = counts.max(initial=0) >= max(4, len(border) / 50)
    return float(values[counts.argmax()]) if is_common else None


def _is_frame(frame: np.ndarray, scene: np.ndarray, hull: np.ndarray) -> bool:
    """A frame touches the scene all along. A background touches its objects here and there."""
    rim = hull & _next_to(frame)
    return bool(frame.sum() > min(frame.shape) / 2 and scene[rim].sum() > rim.sum() / 2)


def _is_abrupt(beside: np.ndarray, sample: np.ndarray, value: float) -> bool:
    """Beside a fill, the scene has its ordinary values. Beside a shadow, it fades into black."""
    step = np.median(np.abs(beside.astype(float) - value))
    small, usual = np.percentile(np.abs(sample - value), [10, 50])
    return bool(step >= small and step > usual / 4)


def _border(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])


def _next_to(mask: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, 1)
    return padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]


def _joined_to_border(mask: np.ndarray) -> np.ndarray:
    from scipy.ndimage import label

    parts, _ = label(mask)
    return np.isin(parts, _border(parts), kind="table") & mask


def _convex_hull(mask: np.ndarray) -> np.ndarray:
    """Found from each row's two ends, which is several times as fast as scikit-image's hull."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.arange(mask.shape[1])
    left = _convex_envelope(rows, mask.argmax(axis=1)[rows])
    right = columns[-1] - _convex_envelope(rows, mask[:, ::-1].argmax(axis=1)[rows])
    hull = np.zeros(mask.shape, bool)
    hull[rows[0] : rows[-1] + 1] = (left[:, None] <= columns) & (columns <= right[:, None])
    return hull


def _convex_envelope(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """The highest convex curve below the points, at each whole x. Its slopes never fall."""
    from scipy.optimize import isotonic_regression

    slopes = np.diff(np.interp(np.arange(xs[0], xs[-1] + 1), xs, ys))
    return np.cumsum([ys[0], *isotonic_regression(slopes).x]).round(6)
