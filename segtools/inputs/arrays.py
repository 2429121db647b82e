"""Checks of images, masks, labels and seeds."""

import math
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs.no_data import has_no_data, valid_pixels, with_no_data
from segtools.inputs.transparency import TransparentPicture, as_rgba, as_viewed, opaque_value

MAX_PIXELS = 80_000_000
MAX_VALUES = 4 * MAX_PIXELS  # over all channels
_AXES = {2: "rows, columns", 3: "planes, rows, columns"}


class Refusal(ValueError):
    """Input that is sound but cannot be used as asked, as opposed to a damaged file."""


def check_size(shape: tuple[int, ...], max_pixels: int = MAX_PIXELS, ndim: int = 2) -> None:
    """Refuse an image with more than `max_pixels` pixels, and say how to shrink it."""
    pixels = math.prod(shape[:ndim])
    if pixels > max_pixels:
        steps = ", ".join([f"::{math.ceil((pixels / max_pixels) ** (1 / ndim))}"] * ndim)
        unit, how = ("megapixels", "in a photo editor or ") if ndim == 2 else ("million voxels", "")
        raise Refusal(
            f"The image has {' × '.join(map(str, shape[:ndim]))} pixels, and the limit here is "
            f"{max_pixels / 1e6:.3g} {unit}. Downscale it first, {how}with image[{steps}]."
        )
    if math.prod(shape) > MAX_VALUES:
        raise Refusal(
            f"The image has shape {shape}, and the limit is {MAX_VALUES / 1e6:g} million values. "
            "Downscale it first, or take fewer channels or time points."
        )


def as_channels(image: ArrayLike, max_pixels: int = MAX_PIXELS, ndim: int = 2) -> np.ndarray:
    """An `(H, W)` or `(H, W, C)` array of uint8, uint16, float32 or float64, or such a volume.

    Values keep their units. A pixel that is masked, NaN or infinite in any channel has no data,
    and becomes NaN in all. A fourth channel is dropped only if it says that all is opaque.
    """
    array = _as_numbers(image, "image")
    if array.shape[ndim:] == (1,):
        array = array[..., 0]
    if array.ndim not in (ndim, ndim + 1):
        advice = " For a stack, pass one plane, such as stack[0]." if array.ndim > ndim else ""
        raise ValueError(
            f"The image must have shape ({_AXES[ndim]}) for gray or ({_AXES[ndim]}, channels) "
            f"for color, not {array.shape}.{advice}"
        )
    if array.size == 0:
        raise ValueError(f"The image is empty: its shape is {array.shape}.")
    check_size(array.shape, max_pixels, ndim)
    array = _mark_no_data(array, ndim)
    if array.shape[ndim:] == (4,) and np.nanmin(array[..., 3]) == opaque_value(array[..., 3]):
        return array[..., :3]
    return array


def as_image(image: ArrayLike, max_pixels: int = MAX_PIXELS) -> np.ndarray:
    """Like `as_channels`, for a method that needs gray or RGB. Transparency is as in a viewer."""
    array = as_channels(image, max_pixels)
    if array.shape[2:] in [(), (3,)]:
        return array
    if as_rgba(array) is not None:
        return as_viewed(array)
    raise ValueError(
        f"This method needs a gray or an RGB image, and this one has shape {array.shape}, that is "
        f"{array.shape[2]} channels. Pick one, as in image[..., 0], or three, as in "
        "image[..., :3]; from a stack, pick stack[0]. random_walker and cut_out use any number."
    )


def as_color(image: ArrayLike, max_pixels: int = MAX_PIXELS) -> np.ndarray:
    """Like `as_image`, for a method that needs color."""
    array = as_image(image, max_pixels)
    if array.ndim == 2 or (_only_channel(array) is not None and not _is_flat(array)):
        raise ValueError(
            "This method needs a color image, and this one is gray, or has one channel in use. "
            "For such images use random_walker or statistical_snake, if need be on a feature "
            "such as gradient_energy(image) or diagonal_difference(image)."
        )
    return array


def as_gray(image: ArrayLike, max_pixels: int = MAX_PIXELS) -> np.ndarray:
    """Like `as_image`, for a method that needs one value per pixel."""
    array = as_image(image, max_pixels)
    if array.ndim == 2:
        return array
    if (channel := _only_channel(array)) is not None:
        return array[..., channel]
    raise ValueError(
        "This method needs one value per pixel, and this image has color. Choose a feature "
        "first: brightness(image), hue(image), saturation(image), gradient_energy(image) or "
        "diagonal_difference(image)."
    )


def as_mask(
    mask: ArrayLike, shape: tuple[int, ...] | None, name: str = "mask", volume: bool = False
) -> np.ndarray:
    """A Boolean array that fits an image of `shape`. It may come as 0 and 1, or 0 and 255.

    It is `(H, W)`, or with `volume` either that or `(Z, H, W)`. Masked entries are False.
    """
    array = np.ma.filled(_as_marks(mask, shape, name, volume), 0)
    if array.dtype == bool:
        return array
    inside = array != 0
    if array.min() < 0 or np.count_nonzero(inside & (array != array.max())):
        raise ValueError(
            f"The {name} must be True or False at each pixel, but it holds several values. "
            "Make it with a comparison, such as labels == 2 or score > 0.5."
        )
    return inside


def as_labels(
    labels: ArrayLike, shape: tuple[int, ...] | None, name: str = "labels", volume: bool = False
) -> np.ndarray:
    """Like `as_mask`, for whole numbers. Masked entries are 0."""
    array = np.ma.filled(_as_marks(labels, shape, name, volume), 0)
    if array.dtype.kind in "iu":
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "f" and (np.any(array % 1) or np.abs(array).max() >= 2.0**31):
        raise ValueError(f"The {name} must be whole numbers, such as 0, 1 and 2.")
    return array.astype(np.int32)


def as_seeds(seeds: ArrayLike, shape: tuple[int, ...], volume: bool = False) -> np.ndarray:
    """Labels with at least one seed: 0 is unmarked, and a negative number takes the pixel out."""
    array, hidden = as_labels(seeds, shape, "seeds", volume), np.ma.getmask(seeds)
    # A mask that hides every unmarked pixel is there to show the strokes alone.
    is_overlay = hidden.any() and array[~hidden].all()
    array = array * ~hidden if is_overlay else _taking_out(array, hidden)
    if array.max() <= 0:
        raise ValueError("There are no seeds. Mark some pixels with a label: 1, 2 and so on.")
    return array


def as_seeded(
    image: ArrayLike, seeds: ArrayLike, max_pixels: int = MAX_PIXELS, volume: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """`as_channels` and `as_seeds` together: the image is NaN just where the seeds are negative.

    With `volume`, the image has as many axes of space as the seeds have.
    """
    ndim = 3 if volume and _as_numbers(seeds, "seeds").ndim == 3 else 2
    array = as_channels(image, max_pixels, ndim)
    marks = as_seeds(seeds, array.shape, volume)
    if has_no_data(array):
        marks = _taking_out(marks, ~valid_pixels(array, ndim))
        if marks.max() <= 0:
            raise ValueError("There are no seeds on pixels that have data. Mark some that do.")
    return with_no_data(array, marks < 0), marks


def _taking_out(seeds: np.ndarray, missing: np.ndarray | np.bool_) -> np.ndarray:
    if not missing.any():
        return seeds
    return np.where(missing, -1, seeds.astype(np.int64) if seeds.dtype.kind == "u" else seeds)


def _as_numbers(value: ArrayLike, name: str) -> np.ndarray:
    if isinstance(value, str | bytes | PathLike):
        raise TypeError(f"The {name} must be an array. To read a file, call load_image first.")
    if getattr(value, "mode", None) in ("P", "CMYK", "YCbCr", "LAB", "HSV"):  # a Pillow image
        raise TypeError(f'The {name} is not stored as gray or RGB. Call .convert("RGB") on it.')
    if type(value).__module__ == "segtools.shapes":
        raise TypeError(
            f"The {name} must be an array. Make one with rasterize(shape, image.shape)."
        )
    keeps_more = isinstance(value, np.ma.MaskedArray | TransparentPicture)
    array = np.asanyarray(value) if keeps_more else np.asarray(value)
    if array.dtype.kind not in "biuf":
        found = f"{array.dtype} values" if isinstance(value, np.ndarray) else type(value).__name__
        raise TypeError(f"The {name} must be an array of real numbers, not {found}.")
    return array


def _as_marks(
    value: ArrayLike, shape: tuple[int, ...] | None, name: str, volume: bool
) -> np.ndarray:
    array = _as_numbers(value, name)
    ndim = 3 if volume and array.ndim == 3 else 2
    if shape is not None and array.shape != shape[:ndim]:
        raise ValueError(
            f"The shapes differ: the {name} should have shape {shape[:ndim]}, that is "
            f"({_AXES[len(shape[:ndim])]}), not {array.shape}."
        )
    if array.ndim != ndim or array.size == 0:
        raise ValueError(f"The {name} must have shape ({_AXES[ndim]}), not {array.shape}.")
    check_size(array.shape, MAX_PIXELS if ndim == 2 else MAX_VALUES, ndim)
    if array.dtype.kind == "f" and not np.isfinite(np.ma.filled(array, 0)).all():
        raise ValueError(
            f"NaN or infinity found in the {name}. Only the image may hold them: put NaN there "
            "to take pixels out."
        )
    return array


def _mark_no_data(array: np.ndarray, ndim: int) -> np.ndarray:
    """Convert to a supported type, with NaN in all channels of a pixel that lacks any."""
    missing: np.ndarray | np.bool_ = np.ma.getmask(array)
    array = as_supported_type(np.ma.filled(array, 0))
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        missing = missing | ~np.isfinite(array)
    if not missing.any():
        return array
    missing = missing.any(axis=-1) if array.ndim > ndim else missing
    if missing.all():
        raise ValueError("The image has no data: every pixel is NaN, infinity or masked.")
    return with_no_data(array, np.asarray(missing))


def as_supported_type(array: np.ndarray) -> np.ndarray:
    """The same values as uint8, uint16, float32 or float64."""
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype in (np.uint8, np.uint16, np.float32, np.float64):
        return array
    if array.dtype == np.float16:
        return _widen_half(array)
    if array.dtype == bool:
        return array.astype(np.float32)
    if array.dtype.kind in "iu" and array.min() >= 0 and (high := array.max()) <= 65535:
        return array.astype(np.uint8 if high <= 255 else np.uint16)
    return array.astype(np.float32 if array.itemsize <= 2 else np.float64)


def _widen_half(array: np.ndarray) -> np.ndarray:
    """float16 holds k/255 only roughly. Restore those values where that is what it holds."""
    wide = array.astype(np.float32)
    restored = np.rint(wide * 255) / 255
    return restored if np.array_equal(restored.astype(np.float16), array, equal_nan=True) else wide


def _is_flat(image: np.ndarray) -> bool:
    """One value, apart from black: too plain to be a gray photo mistaken for a color one."""
    return not np.any((np.abs(image) > 0) & (image != np.nanmax(image)))


def _only_channel(image: np.ndarray) -> int | None:
    """The channel that says it all, if gray was saved as RGB, or one stain as, say, green.

    Such an image has equal channels, apart from any that are black throughout.
    """
    # One pixel, or else a sparse sample, settles most color images.
    center = image[len(image) // 2, image.shape[1] // 2].tolist()
    if len({value for value in center if abs(value) > 0}) > 1:
        return None
    for part in (image[:: len(image) // 8 + 1, :: image.shape[1] // 8 + 1], image):
        lit = [k for k in range(3) if np.any(np.abs(part[..., k]) > 0)] or [0]
        first = part[..., lit[0]]
        if not all(np.array_equal(first, part[..., k], equal_nan=True) for k in lit[1:]):
            return None
    return lit[0]
