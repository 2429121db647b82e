"""Open an image as a photo viewer shows it."""

from collections.abc import Sequence
from itertools import groupby
from typing import BinaryIO, Literal

import numpy as np
from tifffile import TiffFile

from segtools.fast.progress import interruptible
from segtools.files.opening import Refusal, Source, check_declared_size, opened
from segtools.files.photos import flatten, read_photo
from segtools.files.tiffs import Slice, array_of_channels, band_count, is_picture, slices_of
from segtools.inputs import as_count
from segtools.inputs.transparency import TransparentPicture

Bands = Sequence[int] | Literal["all"]


@interruptible
def load_image(
    path_or_bytes: Source, *, plane: int | None = None, bands: Bands | None = None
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
    wanted = _checked_bands(bands)
    with opened(path_or_bytes) as (file, kind):
        if kind == "nifti":
            raise Refusal("The file is a volume or an archive. Read NIfTI with load_volume.")
        if kind == "tiff":
            pixels = _read_plane(file, plane) if wanted is None else _read_bands(file, wanted)
        elif wanted is None:
            _choose_plane(plane, 1)
            pixels = flatten(read_photo(file))
        else:
            samples = read_photo(file)
            pixels = samples[..., _choose_bands(wanted, samples.shape[2])]
    pixels = pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
    if isinstance(pixels, TransparentPicture):
        return pixels.copy()
    return np.require(pixels, requirements=["C", "W"])


def _read_plane(file: BinaryIO, plane: int | None) -> np.ndarray:
    with TiffFile(file) as tiff:
        if (array := array_of_channels(tiff)) is not None:
            return array[..., _choose_plane(plane, array.shape[2])]
        planes = [
            (each, band)
            for each in slices_of(tiff)
            for band in ([None] if is_picture(each.page) else range(band_count(each.page)))
        ]
        chosen, band = planes[_choose_plane(plane, len(planes))]
        return chosen.picture(file) if band is None else chosen.bands([band])


def _read_bands(file: BinaryIO, wanted: Bands) -> np.ndarray:
    with TiffFile(file) as tiff:
        if (array := array_of_channels(tiff)) is not None:
            return array[..., _choose_bands(wanted, array.shape[2])]
        stored = [(each, band) for each in slices_of(tiff) for band in range(band_count(each.page))]
        chosen = [stored[index] for index in _choose_bands(wanted, len(stored))]
        check_declared_size((*_common_shape([each for each, _ in chosen]), len(chosen)))
        by_slice = groupby(chosen, key=lambda pair: pair[0])
        return np.dstack([each.bands([band for _, band in pairs]) for each, pairs in by_slice])


def _common_shape(slices: list[Slice]) -> tuple[int, int]:
    shapes = {(each.page.imagelength, each.page.imagewidth) for each in slices}
    if len(shapes) > 1:
        raise Refusal("The file's pages differ in size. Pick one, with load_image(file, plane=0).")
    return shapes.pop()


def _checked_bands(bands: Bands | None) -> Bands | None:
    if bands is None or (isinstance(bands, str) and bands == "all"):
        return bands
    if np.ndim(bands) != 1 or len(bands) == 0:
        raise ValueError(f'bands must be "all" or a list such as [3, 2, 1], not {bands!r}.')
    return [as_count(band, "A band", low=0) for band in bands]


def _choose_bands(wanted: Bands, count: int) -> list[int]:
    if isinstance(wanted, str):
        return list(range(count))
    if max(wanted) >= count:
        raise Refusal(f"bands must be from 0 to {count - 1} for this file, not {max(wanted)}.")
    return list(wanted)


def _choose_plane(plane: int | None, count: int) -> int:
    if plane is None and count > 1:
        raise Refusal(
            f"The file holds {count} planes (pages or bands). Pick one, from 0 to {count - 1}, "
            'with load_image(file, plane=0). Take them as channels with bands="all" or '
            "bands=[0, 1], or as a volume with load_volume(file)."
        )
    if plane is not None and plane >= count:
        raise Refusal(f"plane must be from 0 to {count - 1} for this file, not {plane}.")
    return plane or 0
