"""The scale and the place that a TIFF file states."""

from dataclasses import replace
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile, TiffPage

from segtools.files.geometry import Geometry, conversion, unit_named
from segtools.files.geotiff import ground_spacing, is_georeferenced, map_tags

_INCHES = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 1 / 2.54}
_PRINT_DPI = 1250  # cameras and editors write up to 1200 dots per inch, whatever the picture shows


def tiff_geometry(tiff: TiffFile, page: TiffPage, shape: tuple[int, ...]) -> Geometry:
    """`shape` is as stored, and has planes if the file is a stack."""
    stated = page.tags.valueof("Orientation")
    orientation = int(stated) if stated in range(1, 9) else 1
    geometry = Geometry(shape, orientation=orientation, map_tags=map_tags(page))
    if "XResolution" in page.tags and page.resolutionunit in _INCHES and min(page.resolution) > 0:
        geometry = replace(geometry, resolution=[*page.resolution, int(page.resolutionunit)])
    geometry = _with_stated_size(geometry, tiff, page)
    if orientation in (5, 6, 7, 8):
        return replace(
            geometry, shape=(*shape[:-2], *shape[:-3:-1]), spacing=geometry.spacing[::-1]
        )
    return geometry


def _with_stated_size(geometry: Geometry, tiff: TiffFile, page: TiffPage) -> Geometry:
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
    # ImageJ takes a print resolution for a calibration in inches, and saves it as one.
    if (unit or depth) and not (unit == "inch" and 1 / _PRINT_DPI < width < 1 / 70):
        units = [imagej.get(key, unit) for key in ("zunit", "yunit", "unit")]
        return _sized(replace(geometry, resolution=None), [depth, height, width], units)
    if 0 < width * inches < 1 / _PRINT_DPI:
        microns = inches * conversion("inch", "µm")
        return _sized(geometry, [0, height * microns, width * microns], ["µm"] * 3)
    return geometry


def _sized(geometry: Geometry, sizes: list[float], names: list) -> Geometry:
    """Each of depth, height and width has its own unit, and is 0 if it is not stated."""
    units = [unit_named(name) for name in names]
    depth, height, width = (s * conversion(u, units[2]) for s, u in zip(sizes, units, strict=True))
    return replace(geometry, spacing=(height or width, width), depth=depth or None, unit=units[2])
