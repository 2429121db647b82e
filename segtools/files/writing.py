"""Masks, labels and cut-outs, as files that other programs open."""

import gzip
import io
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import ArrayLike

from segtools.fast.progress import interruptible
from segtools.files.atomic import write_atomically
from segtools.files.geometry import Geometry, upright
from segtools.files.geotiff import TAG_TYPES
from segtools.files.labels import VOLUME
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
    write_atomically(path, mask_bytes(mask, _suffix(path, _MASK_SUFFIXES), like=like))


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
        return _tiff_bytes(labels, geometry, ome=suffix.startswith(".ome"))
    is_kept = geometry.suffix == ".png" if suffix == ".png" else geometry.orientation == 1
    if geometry.is_on_map or not is_kept:
        better = ".nii" if geometry.scanner else ".tif"
        raise ValueError(
            f"A {suffix} file would lose the source's place or scale. Save as {better}."
        )
    if suffix != ".png":
        contents = nifti_bytes(labels, geometry)
        return gzip.compress(contents, 3, mtime=0) if suffix == ".nii.gz" else contents
    if labels.ndim > 2 or labels.dtype not in (np.uint8, np.uint16):
        raise ValueError(
            "A PNG holds one plane of labels from 0 to 65535, and these have shape "
            f"{labels.shape} and run from {labels.min()} to {labels.max()}. Save them as .tif."
        )
    return png_bytes(labels)


def mask_png(mask: ArrayLike) -> bytes:
    """`mask_bytes` for a PNG."""
    return mask_bytes(mask, ".png")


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
    for suffix in allowed:
        if name.lower().endswith(suffix):
            return suffix
    raise ValueError(
        f"The file name must end in {' or '.join(allowed)}, to keep every pixel exact, not {name}."
    )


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


def _tiff_bytes(labels: np.ndarray, geometry: Geometry, ome: bool) -> bytes:
    """The labels are stored the way that the source is, since some programs never turn a TIFF."""
    orientation, is_stack = geometry.orientation, labels.ndim == 3
    labels = upright(labels, {6: 8, 8: 6}.get(orientation, orientation), axis=labels.ndim - 2)
    height, width = geometry.spacing[:: -1 if orientation > 4 else 1]
    depth, unit = geometry.depth, None if geometry.map_tags else geometry.unit
    tags = [(name, TAG_TYPES[name], value) for name, value in geometry.map_tags.items()]
    tags += [("Orientation", "H", [orientation])] + [("DocumentName", "s", VOLUME)] * is_stack
    options: dict[str, Any] = {"metadata": {"axes": "ZYX"[-labels.ndim :]}, "ome": ome}
    if geometry.resolution:
        *options["resolution"], options["resolutionunit"] = geometry.resolution
    if unit and (ome or geometry.resolution):  # ImageJ's own way would replace the resolution
        options["ome"] = True
        for axis, size in zip("ZYX", (depth, height, width), strict=True):
            stated = {f"PhysicalSize{axis}": size, f"PhysicalSize{axis}Unit": unit}
            options["metadata"] |= stated if size else {}
    elif not (ome or geometry.resolution or geometry.map_tags):
        # Written out here, since tifffile's ImageJ mode refuses 32-bit labels, which Fiji opens.
        lines = {"ImageJ": "1.11a", "min": labels.min(), "max": labels.max()}
        if is_stack:
            lines |= {"images": len(labels), "slices": len(labels), "spacing": depth}
        lines["unit"] = unit and {"µm": "micron", "Å": "\\u00C5"}.get(unit, unit)
        text = "".join(f"{key}={value}\n" for key, value in lines.items() if value is not None)
        options = {"metadata": None, "description": text.encode(), "ome": False}
        options["resolution"] = 1 / width, 1 / height
        options["resolutionunit"] = {"inch": "inch", "cm": "centimeter"}.get(unit or "", "none")
    options["extratags"] = [
        (name, kind, len(value), value.encode() if kind == "s" else value, True)
        for name, kind, value in tags
    ]
    file = io.BytesIO()
    tifffile.imwrite(file, labels, photometric="minisblack", compression="zlib", **options)
    return file.getvalue()
