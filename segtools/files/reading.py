"""Read a picture as a viewer shows it, a volume as it was measured, or labels as saved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from segtools.fast.progress import interruptible
from segtools.files.geometry import Volume
from segtools.files.nifti import open_nifti, read_nifti, read_nifti_labels
from segtools.files.opening import Source, opened, pick
from segtools.files.photos import flatten, read_photo, read_png_labels
from segtools.files.places import Like, geometry_of, laid_on
from segtools.files.stacks import Stack, pick_bands
from segtools.inputs import Refusal, as_count, as_supported_type, with_no_data


@interruptible
def load_image(
    path_or_bytes: Source,
    *,
    plane: int | None = None,
    bands: Sequence[int] | Literal["all"] | None = None,
) -> np.ndarray:
    """Read a JPEG, PNG, HEIC, WebP, AVIF, GIF, BMP or TIFF file.

    The picture comes upright and in sRGB. Transparency is laid over white, or over gray where
    white would hide the picture, and `save_cutout` restores it. An animation gives its first frame.

    Parameters
    ----------
    path_or_bytes : path or bytes
        The file's name, or its contents.
    plane : int, optional
        Which page or band to take from a TIFF that has several, counting from 0.
    bands : "all" or sequence of int, optional
        Which bands or pages to take as channels, such as `[3, 2, 1]`. They are not blended.

    Returns
    -------
    ndarray
        `(H, W)` for gray, `(H, W, 3)` for color, or `(H, W, C)`; uint8, uint16 or float, as stored.
        If the file declares pixels to have no data, it is float, with NaN there.
    """
    if plane is not None and bands is not None:
        raise ValueError("Give plane or bands, not both.")
    plane = None if plane is None else as_count(plane, "plane", low=0)
    if bands is not None and not (isinstance(bands, str) and bands == "all"):
        if np.ndim(bands) != 1 or len(bands) == 0:
            raise ValueError(f'bands must be "all" or a list such as [3, 2, 1], not {bands!r}.')
        bands = [as_count(band, "A band", low=0) for band in bands]
    with opened(path_or_bytes) as (kind, file):
        if kind == "nifti":
            raise Refusal("The file is NIfTI. Read it with load_volume.")
        if kind == "tiff":
            pixels = Stack(file).plane(plane) if bands is None else Stack(file).bands(bands)
        elif bands is None:
            pick(plane, 1, "plane", "load_image(file)")
            pixels = flatten(read_photo(file))
        else:
            pixels = read_photo(file)
            pixels = pixels[..., pick_bands(bands, pixels.shape[2])]
    return (pixels[..., 0] if pixels.shape[2:] == (1,) else pixels).copy()


@interruptible
def load_volume(path_or_bytes: Source, *, time: int | None = None) -> Volume:
    """Read a TIFF stack (ImageJ, OME or plain) or a NIfTI file (.nii or .nii.gz).

    Slices come in the file's order, and are not resampled. NIfTI's axes (i, j, k) become
    (column, row, plane).

    Parameters
    ----------
    path_or_bytes : path or bytes
        The file's name, or its contents.
    time : int, optional
        Which volume to take from a time series, counting from 0.
    """
    time = None if time is None else as_count(time, "time", low=0)
    with opened(path_or_bytes) as (kind, file):
        if kind == "photo":
            raise Refusal("The file is not a TIFF stack or NIfTI. Read a picture with load_image.")
        if kind == "nifti":
            image = open_nifti(file)
            values, header = read_nifti(image, time), image.header
        else:
            values, header = with_no_data(*Stack(file).volume(time)), None
    values = as_supported_type(values[..., 0] if values.shape[3] == 1 else values)
    geometry = replace(geometry_of(path_or_bytes), shape=values.shape[:3])
    return Volume(np.require(values, None, ["C", "W"]), *geometry.voxel_size, header, geometry)


@interruptible
def load_labels(path_or_bytes: Source, *, like: Like | None = None) -> np.ndarray:
    """Read whole-number labels from a gray or palette PNG, a TIFF or a NIfTI file.

    Parameters
    ----------
    path_or_bytes : path or bytes
        Whatever `save_mask` or an explorer wrote, or a label image from another program.
    like : path, bytes or Volume, optional
        The scan or the map that they were drawn on. The labels are turned to lie as its array
        does, or refused if they do not cover the same place.

    Returns
    -------
    ndarray of int
        `(H, W)`, or `(Z, H, W)` for a volume. A saved Boolean mask holds 0 and 255, so
        `load_labels(path) > 0` is that mask. Pixels with no data get label 0.
    """
    own, image = geometry_of(path_or_bytes), None if like is None else geometry_of(like)
    with opened(path_or_bytes) as (kind, file):
        if kind == "tiff":
            samples, missing = Stack(file).volume()
            samples[missing] = 0
        else:
            samples = read_nifti_labels(file) if kind == "nifti" else read_png_labels(file)[None]
        labels = _one_number_each(samples)
        return labels.reshape(own.shape) if image is None else laid_on(labels, own, image)


def _one_number_each(samples: np.ndarray) -> np.ndarray:
    # Editors save gray as RGB, and add an opacity that says nothing.
    if samples.shape[-1] in (2, 4) and np.ptp(samples[..., -1]) == 0:
        samples = samples[..., :-1]
    labels = np.nan_to_num(samples[..., 0], posinf=np.inf, neginf=np.inf)
    is_whole = labels.dtype.kind != "f" or (np.abs(labels).max() < 2**31 and not np.any(labels % 1))
    if not is_whole or np.any(samples[..., 1:] != samples[..., :1]):
        raise Refusal(
            "The file holds colors, channels or fractions, and labels are whole numbers, one to a "
            "pixel. Open a picture with load_image; save labels as a gray or palette image."
        )
    fits = labels.max() < 2**31 and labels.min() >= -(2**31)
    return labels.astype(np.int32 if fits else int, order="C")
