"""Ask a file for its scale and its place."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from tifffile import TiffFile

from segtools.files.geometry import Geometry, PixelSize
from segtools.files.geotiff import epsg_code, is_georeferenced, on_map
from segtools.files.nifti import nifti_geometry, open_nifti
from segtools.files.opening import Source, opened, sidecar
from segtools.files.photos import photo_shape
from segtools.files.volumes import Volume, stack_geometry

Like = Source | Volume | Geometry


def geometry_of(source: Like) -> Geometry:
    """The geometry of a file, from its header alone, or of a `Volume`."""
    if isinstance(source, Geometry):
        return source
    if isinstance(source, Volume):
        shape = np.shape(source.values)[:3]
        read = nifti_geometry(source.header) if source.header else source.geometry
        is_whole = read is not None and (1, *read.shape)[-3:] == shape  # a crop lies elsewhere
        geometry = replace(read, shape=shape) if read and is_whole else Geometry(shape)
        return geometry.with_size(source.spacing, source.unit)
    with opened(source) as (file, kind):
        if kind == "nifti":
            return nifti_geometry(open_nifti(file).header)
        if kind == "photo":
            return Geometry(photo_shape(file), sidecar=sidecar(source, False))
        with TiffFile(file) as tiff:
            return stack_geometry(tiff, source)


def pixel_size(path_or_bytes: Source) -> PixelSize | None:
    """The true size of a pixel, if a TIFF or NIfTI file gives it, or else None.

    A resolution for a screen or a printer says nothing of the scene, and is ignored. So are the
    meters of a map that stretches the ground, such as Web Mercator.
    """
    return geometry_of(path_or_bytes).pixel_size


def map_coordinates(points: ArrayLike, like: Like) -> np.ndarray:
    """Positions in an image, on the map of the GeoTIFF that it came from.

    Parameters
    ----------
    points : (..., 2) array_like
        (row, column), with pixel centers at whole numbers.
    like : path or bytes
        The GeoTIFF. One that has only ground control points is warped by a thin-plate spline.

    Returns
    -------
    (..., 2) ndarray
        (x, y) in the file's own reference system: easting and northing, or longitude and latitude.
    """
    positions, geometry = np.asarray(points, float), geometry_of(like)
    if positions.shape[-1:] != (2,):
        raise ValueError(f"The points must be (row, column) pairs, not shape {positions.shape}.")
    check_place_is_read(geometry)
    if not is_georeferenced(geometry.map_tags):
        raise ValueError("The file has no place on a map. Give the GeoTIFF that the image is from.")
    # The tags place the pixels as they are stored, before they were turned upright.
    flipped = [geometry.orientation in each for each in [(3, 4, 7, 8), (2, 3, 6, 7)]]
    positions = np.where(flipped, np.subtract(geometry.shape[-2:], 1) - positions, positions)
    stored = positions[..., ::-1] if geometry.orientation > 4 else positions
    return on_map(stored, geometry.map_tags)


def map_crs(like: Like) -> str | None:
    """A GeoTIFF's reference system, such as "EPSG:32633", as GeoJSON names it."""
    tags = geometry_of(like).map_tags
    if (code := epsg_code(tags)) is None and tags:
        raise ValueError(
            "The map's reference system has no EPSG code, so a GIS would misplace the outlines. "
            "Save the mask as a .tif, which keeps its place, and trace that in QGIS."
        )
    return f"EPSG:{code}" if code else None


def check_place_is_read(geometry: Geometry) -> None:
    if geometry.sidecar:
        raise ValueError(
            f"The image's place on the map is in the {geometry.sidecar} file beside it, which is "
            "not read here. Export it as a GeoTIFF, from QGIS or with gdal_translate, and use that."
        )
