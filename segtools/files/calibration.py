"""The scale and the place that a TIFF file states, read from a source and written with labels."""

import io
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import RESUNIT, imagej_description, imwrite

from segtools.files.geometry import Geometry, conversion, unit_named, upright
from segtools.files.geotiff import TAG_TYPES, ground_spacing, is_georeferenced, map_tags
from segtools.files.stacks import VOLUME, Stack

_INCHES = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 1 / 2.54}
_USUAL_DPI = (72, 96, 150, 180, 200, 240, 300, 350, 400, 600, 1200)
_PRINT_DPI = 1250  # cameras and editors write up to 1200 dots per inch, whatever the picture shows


def tiff_geometry(stack: Stack) -> Geometry:
    page, size, orientation = stack.page, stack.size, stack.slices[0].orientation
    geometry = Geometry(size, orientation=orientation, map_tags=map_tags(page))
    if "XResolution" in page.tags and page.resolutionunit in _INCHES and min(page.resolution) > 0:
        geometry = replace(geometry, resolution=[*page.resolution, int(page.resolutionunit)])
    geometry = _with_stated_size(geometry, stack)
    if orientation in (5, 6, 7, 8):
        shape = *size[:-2], size[-1], size[-2]
        geometry = replace(geometry, shape=shape, spacing=geometry.spacing[::-1])
    is_movie = "T" in stack.axes and "Z" not in stack.axes  # its frames lie no distance apart
    return replace(geometry, depth=None) if is_movie else geometry


def tiff_bytes(labels: np.ndarray, geometry: Geometry, ome: bool) -> bytes:
    """The labels are stored the way that the source is, since some programs never turn a TIFF."""
    orientation, axes = geometry.orientation, "ZYX"[-labels.ndim :]
    labels = upright(labels, {6: 8, 8: 6}.get(orientation, orientation), axis=labels.ndim - 2)
    height, width = geometry.spacing[:: -1 if orientation in (5, 6, 7, 8) else 1]
    depth, unit = geometry.depth, None if geometry.map_tags else geometry.unit
    options: dict[str, Any] = {"metadata": {"axes": axes}, "ome": ome}
    if geometry.resolution:
        *options["resolution"], options["resolutionunit"] = geometry.resolution
    if unit and (ome or geometry.resolution):  # ImageJ's own way would replace the resolution
        options["ome"] = True
        for axis, size in zip("ZYX", (depth, height, width), strict=True):
            stated = {f"PhysicalSize{axis}": size, f"PhysicalSize{axis}Unit": unit}
            options["metadata"] |= stated if size else {}
    elif not (ome or geometry.resolution or geometry.map_tags):
        # Described apart, since tifffile's ImageJ mode refuses 32-bit labels, which Fiji opens.
        stated = {"min": labels.min(), "max": labels.max(), "spacing": depth, "unit": unit}
        text = imagej_description(labels.shape, axes, **{k: v for k, v in stated.items() if v})
        text = text.replace("µm", "micron").replace("Å", "\\u00C5")
        options |= {"metadata": None, "description": text.encode()}
        options["resolution"] = 1 / width, 1 / height
        options["resolutionunit"] = {"inch": "inch", "cm": "centimeter"}.get(unit or "", "none")
    tags = [(name, TAG_TYPES[name], value) for name, value in geometry.map_tags.items()]
    tags += [("Orientation", "H", [orientation])] + [("DocumentName", "s", VOLUME)] * ("Z" in axes)
    options["extratags"] = [
        (name, kind, len(value), value.encode() if kind == "s" else value, True)
        for name, kind, value in tags
    ]
    imwrite(file := io.BytesIO(), labels, photometric="minisblack", compression="zlib", **options)
    return file.getvalue()


def _with_stated_size(geometry: Geometry, stack: Stack) -> Geometry:
    tiff, page = stack.tiff, stack.page
    if is_georeferenced(geometry.map_tags):
        on_ground = ground_spacing(geometry.map_tags)
        return replace(geometry, spacing=on_ground, unit="m") if on_ground else geometry
    pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels") if tiff.is_ome else None
    if pixels is not None and float(pixels.get("PhysicalSizeX", 0)) > 0:
        sizes = [float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
        return _sized(geometry, sizes, [pixels.get(f"PhysicalSize{a}Unit", "µm") for a in "ZYX"])
    height, width = (1 / (count or 1) for count in page.resolution[::-1])
    imagej, inches = tiff.imagej_metadata or {}, _INCHES.get(page.resolutionunit, 0)
    unit, depth = imagej.get("unit"), abs(float(imagej.get("spacing", 0)))
    if unit == "um" and page.resolutionunit == RESUNIT.CENTIMETER:  # ImageJ converts this pair
        return _sized(geometry, [depth, height * 1e4, width * 1e4], [unit] * 3)
    if (unit or depth) and not _is_for_print(1 / width, unit):
        units = [imagej.get(key, unit) for key in ("zunit", "yunit", "unit")]
        return _sized(replace(geometry, resolution=None), [depth, height, width], units)
    if 0 < width * inches < 1 / _PRINT_DPI:
        microns = inches * conversion("inch", "µm")
        return _sized(geometry, [0, height * microns, width * microns], ["µm"] * 3)
    return geometry


def _is_for_print(pixels: float, unit: str | None) -> bool:
    """ImageJ takes a print resolution for a calibration. In centimeters, a ruler's may be alike."""
    if unit == "cm":
        return bool(np.isclose(pixels * 2.54, _USUAL_DPI, rtol=0.005).any())
    return unit == "inch" and 70 < pixels < _PRINT_DPI


def _sized(geometry: Geometry, sizes: list[float], names: list) -> Geometry:
    """Each of depth, height and width has its own unit, and is 0 if it is not stated."""
    units = [unit_named(name) for name in names]
    depth, height, width = (s * conversion(u, units[2]) for s, u in zip(sizes, units, strict=True))
    return replace(geometry, spacing=(height or width, width), depth=depth or None, unit=units[2])
