"""Ask a file for its scale and its place, and lay labels on it."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segtools.files.calibration import tiff_geometry
from segtools.files.geometry import Geometry, PixelSize, Volume, conversion
from segtools.files.geotiff import epsg_code, is_georeferenced, on_map
from segtools.files.nifti import nifti_geometry, nifti_header, stated_header
from segtools.files.opening import Source, opened
from segtools.files.photos import photo_shape
from segtools.files.stacks import Stack
from segtools.inputs import Refusal

Like = Source | Volume | Geometry


def geometry_of(source: Like) -> Geometry:
    """The geometry of a file, from its header alone, or of a `Volume`."""
    if isinstance(source, Geometry):
        return source
    if isinstance(source, Volume):
        shape = np.shape(source.values)[:3]
        read = source.geometry or (nifti_geometry(source.header) if source.header else None)
        geometry = replace(read or Geometry(shape), shape=shape)
        if read and (1, *read.shape)[-3:] != shape:
            geometry = Geometry(shape, is_crop=bool(read.scanner or read.is_on_map))
        return geometry.with_size(source.spacing, source.unit)
    with opened(source) as (kind, file):
        if kind == "nifti":
            return nifti_geometry(stated_header(file))
        geometry = tiff_geometry(Stack(file)) if kind == "tiff" else Geometry(photo_shape(file))
    if isinstance(source, str | PathLike):
        return replace(geometry, sidecar=_sidecar(Path(source).expanduser(), geometry))
    return geometry


def _sidecar(path: Path, own: Geometry) -> str | None:
    """The ending of the file beside an image from which a GIS takes its place, if there is one."""
    notes = Path(f"{path}.aux.xml")
    if notes.is_file() and re.search(rb"<(GeoTransform|GCPList|SRS)\b", notes.read_bytes()):
        return ".aux.xml"
    worlds = (f"{path.suffix[:2]}{path.suffix[-1:]}w", f"{path.suffix}w", ".wld")
    endings = [case(each) for each in worlds if "." in each for case in (str.lower, str.upper)]
    return next((e for e in endings if not own.map_tags and path.with_suffix(e).is_file()), None)


def pixel_size(path_or_bytes: Source) -> PixelSize | None:
    """The true size of a pixel, if a TIFF or NIfTI file gives it, or else None.

    A resolution for a screen or a printer says nothing of the scene, and is ignored. So are the
    meters of a map that stretches the ground, such as Web Mercator.
    """
    geometry = geometry_of(path_or_bytes)
    return PixelSize(geometry.spacing, geometry.unit) if geometry.unit else None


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
    if geometry.is_crop:
        raise ValueError(
            "The volume is a crop, whose place in its file is unknown. Put the labels back into an "
            "array of the full size, or do without a place: Volume(values, spacing, unit)."
        )
    if geometry.sidecar:
        raise ValueError(
            f"The image's place on the map is in the {geometry.sidecar} file beside it, which is "
            "not read here. Export it as a GeoTIFF, from QGIS or with gdal_translate, and use that."
        )


def laid_on(labels: np.ndarray, own: Geometry, image: Geometry) -> np.ndarray:
    """Flip and swap the axes of `(Z, H, W)` labels. If either has no place, the shapes decide."""
    from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation

    shape, start, end = (1, *image.shape)[-3:], _affine(own), _affine(image)
    if start is not None and end is not None:
        start[:3] *= conversion(own.unit, image.unit) if own.scanner else 1
        to_image = np.linalg.solve(end, start)
        turns = io_orientation(to_image)
        error = to_image @ inv_ornt_aff(turns, labels.shape) - np.eye(4)
        # At its worst corner, the grid may be off by a tenth of a voxel, for rounding.
        is_off = (np.abs(error) @ (*shape, 1)).max() > 0.1
        if is_off or epsg_code(own.map_tags) != epsg_code(image.map_tags):
            raise Refusal(
                "The labels do not cover the same place as the image, pixel for pixel. Check that "
                "they belong to it, and export them with the image as the reference."
            )
        labels = apply_orientation(labels, turns)
    if labels.shape != shape:
        raise Refusal(f"The labels have shape {own.shape}, and the image has {image.shape}.")
    return np.ascontiguousarray(labels.reshape(image.shape))


def _affine(geometry: Geometry) -> np.ndarray | None:
    """From (plane, row, column, 1) to the scanner or the map."""
    if geometry.scanner.get("qform_code") or geometry.scanner.get("sform_code"):
        return nifti_header(geometry, geometry.shape).get_best_affine()[:, [2, 1, 0, 3]]
    if not is_georeferenced(geometry.map_tags):
        return None
    origin, below, beside = map_coordinates([(0, 0), (1, 0), (0, 1)], geometry)
    affine = np.eye(4)
    affine[1:3, 1:] = np.transpose([below - origin, beside - origin, origin])
    return affine
