"""Masks, labels and cut-outs, as files that other programs open."""

import gzip
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segtools.fast.progress import interruptible
from segtools.files.atomic import write_atomically
from segtools.files.calibration import tiff_bytes
from segtools.files.geometry import Geometry
from segtools.files.nifti import nifti_bytes
from segtools.files.pictures import png_bytes, to_8_bit
from segtools.files.places import Like, check_place_is_read, geometry_of
from segtools.inputs import as_channels, as_labels, as_mask, as_rgba, check_size, valid_pixels
from segtools.inputs.transparency import opaque_value

_MASK_SUFFIXES = (".png", ".ome.tif", ".ome.tiff", ".tif", ".tiff", ".nii", ".nii.gz")


def save_mask(path: str | PathLike[str], mask: ArrayLike, *, like: Like | None = None) -> None:
    """Write a Boolean mask as 0 and 255, or whole-number labels as they are.

    An existing file is replaced only once the new one is complete. `load_labels` reads it back.

    Parameters
    ----------
    path : path
        Its ending sets the format: .png, .tif, .ome.tif, .nii or .nii.gz. A PNG holds one plane,
        with labels from 0 to 65535.
    mask : (H, W) or (Z, H, W) array_like
        The mask or the labels.
    like : path, bytes or Volume, optional
        The file that was segmented. Its place on the map or in the scanner, and its pixel size,
        are carried over, so that the two line up in QGIS, Fiji or a medical viewer.
    """
    suffix = _suffix(path, _MASK_SUFFIXES)
    try:
        write_atomically(path, mask_bytes(mask, suffix, like=like))
    except ValueError as error:
        raise ValueError(f"{Path(path).name} was not saved. {error}") from None


def save_cutout(path: str | PathLike[str], image: ArrayLike, mask: ArrayLike) -> None:
    """Write an 8-bit PNG of `image` that is transparent outside the Boolean `mask`.

    What was transparent in the image, or had no data, is transparent too.
    """
    _suffix(path, (".png",))
    write_atomically(path, cutout_png(image, mask))


@interruptible
def mask_bytes(mask: ArrayLike, suffix: str, *, like: Like | None = None) -> bytes:
    """The bytes that `save_mask` writes to a name that ends in `suffix`."""
    labels = _in_smallest_type(mask)
    geometry = Geometry(labels.shape) if like is None else geometry_of(like)
    _check_fit(labels.shape, geometry)
    if suffix.endswith((".tif", ".tiff")):
        return tiff_bytes(labels, geometry, ome=suffix.startswith(".ome"))
    is_kept = geometry.suffix == ".png" if suffix == ".png" else geometry.orientation == 1
    if geometry.is_on_map or not is_kept:
        raise ValueError(f"A {suffix} would lose the place or scale. Save as {geometry.suffix}.")
    if suffix != ".png":
        contents = nifti_bytes(labels, geometry)
        return gzip.compress(contents, 3, mtime=0) if suffix == ".nii.gz" else contents
    if labels.ndim > 2 or labels.dtype not in (np.uint8, np.uint16):
        raise ValueError(
            "A PNG holds one plane of labels from 0 to 65535, and these have shape "
            f"{labels.shape} and run from {labels.min()} to {labels.max()}. Save them as .tif."
        )
    return png_bytes(labels)


@interruptible
def cutout_png(image: ArrayLike, mask: ArrayLike) -> bytes:
    """The bytes that `save_cutout` writes."""
    photo = as_channels(image)
    opacity = (as_mask(mask, photo.shape) & valid_pixels(photo)) * np.uint8(255)
    if (rgba := as_rgba(photo)) is not None:
        alpha = rgba[..., 3] / np.float32(opaque_value(rgba[..., 3]))
        opacity = np.where(opacity, np.rint(255 * alpha), 0).astype(np.uint8)
        # Half-clear pixels take their own colors, or the ground would leave a pale fringe.
        shown = np.atleast_3d(photo)[..., :3]
        photo = np.where(alpha[..., None] < 1, rgba[..., : shown.shape[2]], shown)
    pixels = np.dstack([to_8_bit(photo, stretch=False), opacity])
    # Blank the colors too, or the file would still hold what was cut away.
    pixels *= opacity[..., None] > 0
    return png_bytes(pixels)


def _suffix(path: str | PathLike[str], allowed: tuple[str, ...]) -> str:
    if not isinstance(path, str | PathLike):
        raise TypeError('The file name comes first, as in save_mask("mask.png", mask).')
    name = Path(path).name
    if suffix := next(filter(name.lower().endswith, allowed), None):
        return suffix
    raise ValueError(f"To keep every pixel exact, {name} must end in {' or '.join(allowed)}.")


def _in_smallest_type(mask: ArrayLike) -> np.ndarray:
    check_size(np.shape(mask), ndim=3)  # or it could not be loaded again
    if np.asarray(mask).dtype == bool:
        return as_mask(mask, None, volume=True) * np.uint8(255)
    labels = as_labels(mask, None, "mask", volume=True)
    low, high = labels.min(), labels.max()
    for dtype in (np.uint8, np.uint16, np.int32, np.uint32):  # Fiji opens no wider type
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return labels.astype(dtype, copy=False)
    raise ValueError(f"Labels from {low} to {high} do not fit in 32 bits. Renumber them first.")


def _check_fit(shape: tuple[int, ...], geometry: Geometry) -> None:
    check_place_is_read(geometry)
    (planes, *plane), (own_planes, *own_plane) = (1, *shape)[-3:], (1, *geometry.shape)[-3:]
    # A plane of a TIFF stack has no place to lose, and a plane of a scan has.
    is_free = not geometry.scanner and 1 in (planes, own_planes)
    is_bare = geometry == Geometry(geometry.shape)  # its last axis may be channels
    fits = plane == own_plane and (planes == own_planes or is_free)
    if not (fits or (is_bare and shape == geometry.shape[:2])):
        raise ValueError(
            f"The mask has shape {shape} and the source has {geometry.shape}, so they would not "
            "line up. Save a mask of the whole image, at full size."
        )
