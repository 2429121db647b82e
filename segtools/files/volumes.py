"""Volumes with their voxel size, from TIFF stacks and NIfTI files."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from tifffile import TiffFile

from segtools.fast.progress import interruptible
from segtools.files.geometry import Geometry, upright
from segtools.files.nifti import nifti_geometry, open_nifti, read_nifti
from segtools.files.opening import Refusal, Source, check_declared_size, check_time, opened, sidecar
from segtools.files.spacing import tiff_geometry
from segtools.files.tiffs import Slice, check_whole_stack, declared_no_data, slices_of
from segtools.inputs import as_count, with_no_data
from segtools.inputs.arrays import as_supported_type


@dataclass(frozen=True, eq=False)
class Volume:
    """A stack of slices, and the size of its voxels.

    Attributes
    ----------
    values : ndarray
        `(Z, H, W)`, or `(Z, H, W, C)` with channels. NaN where there is no data.
    spacing : tuple of float
        The distance between voxels along (plane, row, column).
    unit : str or None
        The spacing's unit, such as "mm" or "µm". It is None unless the file gives all three sizes.
    header : nibabel header or None
        A NIfTI file's header.
    geometry : Geometry or None
        The file's scale and place, which `save_mask(..., like=volume)` copies.
    """

    values: np.ndarray = field(repr=False)
    spacing: tuple[float, float, float] = (1.0, 1.0, 1.0)
    unit: str | None = None
    header: Any = field(default=None, repr=False)
    geometry: Geometry | None = field(default=None, repr=False)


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
    with opened(path_or_bytes) as (file, kind):
        if kind == "photo":
            raise Refusal("The file is not a TIFF stack or NIfTI. Read a picture with load_image.")
        if kind == "nifti":
            image = open_nifti(file)
            values, header = read_nifti(image, time), image.header
            geometry = nifti_geometry(header)
        else:
            with TiffFile(file) as tiff:
                values, header = with_no_data(*read_stack(tiff, time)), None
                geometry = stack_geometry(tiff, path_or_bytes)
    values = as_supported_type(values[..., 0] if values.shape[3] == 1 else values)
    geometry = replace(geometry, shape=values.shape[:3])
    return Volume(np.require(values, None, ["C", "W"]), *geometry.voxel_size, header, geometry)


def stack_geometry(tiff: TiffFile, source: Source) -> Geometry:
    slices, axes, shape = _layout(tiff)
    space = tuple(shape[axes.index(axis)] for axis in _space_of(axes))
    geometry = tiff_geometry(tiff, slices[0].page, space)
    depth = None if _space_of(axes)[0] == "T" else geometry.depth  # frames lie no distance apart
    return replace(geometry, depth=depth, sidecar=sidecar(source, bool(geometry.map_tags)))


def read_stack(tiff: TiffFile, time: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Upright `(Z, H, W, C)` samples as stored, and where the file declares no data."""
    slices, axes, shape = _layout(tiff)
    series, every = tiff.series[0], slices_of(tiff)
    check_whole_stack(tiff, every)
    if len(slices) < len(every) and len(series) == 1 and not tiff.is_ome:
        raise Refusal("The file's pages differ in size, so they do not make up a volume.")
    if len(slices) < len(series) and (time is not None or None in list(series)):
        raise Refusal("Some planes are missing, or in other files. Save them as one stack.")
    page = slices[0].page
    planes = np.argwhere(np.ones((len(slices), page.shaped[0])))  # a page may hold several
    if "T" not in axes or ("Z" not in axes and time is None):
        check_time(time or 0, 1)
    else:  # only the pages of one time point are read
        at = axes.index("T")
        check_time(time, shape[at])
        planes = planes.reshape(*shape[: at + 1], -1)[..., time, :].reshape(-1, 2)
        axes, shape = axes.replace("T", ""), shape[:at] + shape[at + 1 :]
    space = [axes.index(axis) for axis in _space_of(axes)]
    size = (1, *(shape[axis] for axis in space))[-3:]
    check_declared_size((*size, math.prod(shape) // math.prod(size)), ndim=3)
    if series.size == math.prod(shape):
        values = series.asarray().reshape(shape)
    else:
        values = np.stack([slices[index].samples()[band] for index, band in planes]).reshape(shape)
    values = np.moveaxis(values, space, range(len(space))).reshape(*size, -1)
    values = upright(values, page.tags.valueof("Orientation", 1), axis=1)
    return values, declared_no_data(values, page)


def _layout(tiff: TiffFile) -> tuple[list[Slice], str, tuple[int, ...]]:
    """The slices of the file's first image, tifffile's letter for each axis, and their lengths."""
    slices, series = slices_of(tiff), tiff.series[0]
    if tiff.is_ome and not series.is_truncated:  # its description puts the pages in order
        own = [Slice(page.aspage()) for page in series if getattr(page, "parent", None) is tiff]
        return own, series.axes, series.shape
    first = slices[0].page
    slices = [each for each in slices if each.page.shape == first.shape]
    if series.size != len(slices) * first.size // first.imagedepth:  # written a page at a time
        return slices, "Z" + first.axes, (len(slices), *first.shape)
    is_channels_last = series.axes == "QQYX" and series.shape[3] < series.shape[1]
    return slices, "ZYXC" if is_channels_last else series.axes, series.shape


def _space_of(axes: str) -> str:
    """Writers may leave the depth unnamed, or call it time. Channels and samples are never it."""
    others = "Z" if "Z" in axes else [axis for axis in axes if axis not in "YXCS"]
    return "".join(others[:1]) + "YX"
