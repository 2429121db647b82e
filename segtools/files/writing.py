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
from segtools.files.geotiff import geo_tags
from segtools.files.opening import Source, opened
from segtools.files.photos import read_photo, upright
from segtools.files.pictures import png_bytes, to_8_bit
from segtools.files.spacing import tiff_spacing
from segtools.files.tiffs import slices_of
from segtools.files.volumes import Volume, nifti_bytes, nifti_volume, open_nifti
from segtools.inputs import as_channels, as_labels, as_mask, as_rgba, valid_pixels
from segtools.inputs.transparency import opaque_value

_MASK_SUFFIXES = (".png", ".ome.tif", ".ome.tiff", ".tif", ".tiff", ".nii", ".nii.gz")
_Tags = list[tuple[Any, ...]]


def save_mask(
    path: str | PathLike[str], mask: ArrayLike, *, like: Source | Volume | None = None
) -> None:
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
def mask_bytes(mask: ArrayLike, suffix: str, *, like: Source | Volume | None = None) -> bytes:
    """The bytes that `save_mask` writes to a name that ends in `suffix`."""
    labels = _in_smallest_type(mask)
    source, tags = (Volume(labels), []) if like is None else _placed_like(labels, like)
    if suffix.endswith((".tif", ".tiff")):
        return _tiff_bytes(labels, source, tags, ome=suffix.startswith(".ome"))
    if tags or (suffix == ".png" and source.unit):
        raise ValueError(f"A {suffix} file would lose the source's place or scale. Save as .tif.")
    if suffix != ".png":
        contents = nifti_bytes(labels, source)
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
    if np.asarray(mask).dtype == bool:
        return as_mask(mask, None, volume=True) * np.uint8(255)
    labels = as_labels(mask, None, "mask", volume=True)
    low, high = labels.min(), labels.max()
    for dtype in (np.uint8, np.uint16, np.int32, np.uint32):  # Fiji opens no wider type
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return labels.astype(dtype, copy=False)
    raise ValueError(f"Labels from {low} to {high} do not fit in 32 bits. Renumber them first.")


def _placed_like(labels: np.ndarray, like: Source | Volume) -> tuple[Volume, _Tags]:
    """The labels with the spacing of `like`, and the tags that place it on a map."""
    tags: _Tags = []
    if isinstance(like, Volume):
        source, shape = like, like.values.shape[:3]
    else:
        with opened(like) as (file, kind):
            if kind == "nifti":
                image = open_nifti(file)
                source, shape = nifti_volume(labels, image.header), (*image.shape, 1)[2::-1]
            elif kind == "tiff":
                with tifffile.TiffFile(file) as tiff:
                    page, series = slices_of(tiff)[0].page, tiff.series[0]
                    plane = np.broadcast_to(0, (page.imagelength, page.imagewidth))
                    shape = upright(plane, page.tags.valueof("Orientation", 1)).shape
                    if "Z" in series.axes:
                        shape = (series.shape[series.axes.index("Z")], *shape)
                    source, tags = Volume(labels, *tiff_spacing(tiff)), geo_tags(page)
            else:
                source, shape = Volume(labels), read_photo(file).shape[:2]
    shared = min(labels.ndim, len(shape))  # one plane may be saved like its stack
    if labels.shape[-shared:] != shape[-shared:]:
        raise ValueError(
            f"The mask has shape {labels.shape} and the source has {shape}, so they would not "
            "line up. Save a mask of the whole image, at full size."
        )
    return source, tags


def _tiff_bytes(labels: np.ndarray, source: Volume, tags: _Tags, ome: bool) -> bytes:
    depth, height, width = source.spacing
    axes = "ZYX"[-labels.ndim :]
    options: dict[str, Any] = {"metadata": None, "extratags": tags}
    if ome:
        options["metadata"] = {"axes": axes}
        for axis, size in zip("ZYX", source.spacing if source.unit else (), strict=False):
            options["metadata"] |= {f"PhysicalSize{axis}": size}
            options["metadata"] |= {f"PhysicalSize{axis}Unit": source.unit}
    elif not tags:
        # Written out here, since tifffile's ImageJ mode refuses 32-bit labels, which Fiji opens.
        lines = {"ImageJ": "1.11a", "min": labels.min(), "max": labels.max()}
        if labels.ndim == 3:
            lines |= {"images": len(labels), "slices": len(labels), "spacing": depth}
        if source.unit:
            lines["unit"] = {"µm": "micron", "Å": "\\u00C5"}.get(source.unit, source.unit)
        options["description"] = "".join(f"{key}={value}\n" for key, value in lines.items())
        options |= {"resolution": (1 / width, 1 / height), "resolutionunit": "none"}
    file = io.BytesIO()
    tifffile.imwrite(file, labels, photometric="minisblack", compression="zlib", ome=ome, **options)
    return file.getvalue()
