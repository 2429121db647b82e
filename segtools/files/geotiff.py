"""Where a GeoTIFF lies on the map. `tags` holds its tags by name."""

from typing import Any

import numpy as np
from tifffile import TiffPage

Tags = dict[str, Any]
_SCALE, _TIE_POINTS, _MATRIX = "ModelPixelScaleTag", "ModelTiepointTag", "ModelTransformationTag"
_KEYS, _TEXT = "GeoKeyDirectoryTag", "GeoAsciiParamsTag"
TAG_TYPES = {_KEYS: "H", _TEXT: "s"} | dict.fromkeys(
    [_SCALE, _TIE_POINTS, _MATRIX, "GeoDoubleParamsTag", "RPCCoefficientTag"], "d"
)
# The keys in the directory, and some of their values.
_MODEL, _RASTER_TYPE, _GEOGRAPHIC_CRS, _PROJECTED_CRS = 1024, 1025, 2048, 3072
_PROJECTION, _METHOD, _LINEAR_UNIT = 3074, 3075, 3076
_PROJECTED, _GEOGRAPHIC, _PIXEL_IS_POINT, _USER_DEFINED, _METER = 1, 2, 2, 32767, 9001
_METERS = {_METER: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_UTM = {*range(32601, 32661), *range(32701, 32761), *range(25828, 25839), *range(26901, 26924)}
# Transverse and oblique Mercator, conic and azimuthal maps are true to scale near their center.
_LOCAL_METHODS = (1, 3, 8, 9, 10, 11, 16, 18)
# These EPSG systems span the world, a polar cap or a continent, and stretch the ground by over 3%.
_STRETCHED = {
    *(3349, 3388, 3395, 3752, 3785, 3832, 3857, 3994),  # Mercator
    *(3410, 3786, 3975, 4087, 4088, 6933, 8857, 8858, 8859, 32662, 32663),  # other world maps
    *(3031, 3032, 3408, 3409, 3411, 3412, 3413, 3973, 3974, 3976, 3995, 3996),  # polar
    *(*range(3571, 3577), 5041, 5042, *range(5936, 5941), 6931, 6932, 9354, 32661, 32761),
    *(2163, 3034, 3347, 3348, 3978, 3979, 5530, 5633, 5634, 5635, 5880, 9311),  # continents
    *(*range(10592, 10604), *range(27701, 27708), 29100, 29101),
}


def map_tags(page: TiffPage) -> Tags:
    """The tags that place the page, as text and lists."""
    tags = {name: page.tags[name].value for name in TAG_TYPES if name in page.tags}
    return {name: each if name == _TEXT else np.ravel(each).tolist() for name, each in tags.items()}


def is_georeferenced(tags: Tags) -> bool:
    return _TIE_POINTS in tags or _MATRIX in tags


def epsg_code(tags: Tags) -> int | None:
    keys = _keys(tags)
    code = keys.get(_GEOGRAPHIC_CRS if keys.get(_MODEL) == _GEOGRAPHIC else _PROJECTED_CRS)
    return code if code and code < _USER_DEFINED else None


def ground_spacing(tags: Tags) -> tuple[float, float] | None:
    """A pixel's height and width in meters, if the map's lengths are those on the ground."""
    keys, code = _keys(tags), epsg_code(tags)
    # A file may leave the unit to its EPSG code, which can mean feet.
    meters = _METERS.get(keys.get(_LINEAR_UNIT, _METER if code in _UTM else 0))
    is_local = keys.get(_METHOD) in _LOCAL_METHODS or 16001 <= keys.get(_PROJECTION, 0) <= 16160
    is_true = code not in _STRETCHED if code else is_local
    if keys.get(_MODEL) != _PROJECTED or meters is None or not is_true:
        return None
    origin, below, beside = on_map(np.array([(0.0, 0.0), (1, 0), (0, 1)]), tags)
    height, width = np.linalg.norm([below - origin, beside - origin], axis=1) * meters
    return float(f"{height:.7g}"), float(f"{width:.7g}")


def on_map(points: np.ndarray, tags: Tags) -> np.ndarray:
    """(x, y) at each (row, column) of the image as it is stored."""
    # GeoTIFF counts (column, row) from the first pixel's corner, unless it says from its center.
    raster = points[..., ::-1] + (0 if _keys(tags).get(_RASTER_TYPE) == _PIXEL_IS_POINT else 0.5)
    if _MATRIX in tags:
        matrix = np.reshape(tags[_MATRIX], (4, 4))
        return raster @ matrix[:2, :2].T + matrix[:2, 3]
    ties = np.reshape(tags[_TIE_POINTS], (-1, 6))
    if _SCALE in tags:
        width, height = tags[_SCALE][:2]
        return (raster - ties[0, :2]) * (width, -height) + ties[0, 3:5]
    from scipy.interpolate import RBFInterpolator

    return RBFInterpolator(ties[:, :2], ties[:, 3:5])(raster.reshape(-1, 2)).reshape(points.shape)


def _keys(tags: Tags) -> dict[int, int]:
    """The keys whose values stand in the directory itself."""
    entries = np.reshape(tags.get(_KEYS, ()), (-1, 4))[1:].tolist()
    return {key: value for key, stored_in, _, value in entries if stored_in == 0}
