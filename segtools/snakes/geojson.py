"""Outlines as GeoJSON, in pixels or on a map."""

from typing import Any

import numpy as np

from segtools.files import Like, map_coordinates, map_crs
from segtools.inputs import check_choice

ORIGINS = {"corner": 0.5, "center": 0.0}  # where each puts the first pixel's center


def feature_collection(
    pieces: list[tuple[int, list[np.ndarray]]],
    like: Like | None,
    origin: str,
) -> dict[str, Any]:
    """One Polygon for each label and its rings of (row, column) nodes, holes last."""
    check_choice(origin, "origin", ORIGINS)
    rings = [ring for _, own in pieces for ring in own]
    collection: dict[str, Any] = {"type": "FeatureCollection"}
    if like is None:
        collection["pixel_origin"] = origin
        positions = np.concatenate(rings)[:, ::-1] + ORIGINS[origin]
    else:
        positions = map_coordinates(np.concatenate(rings), like)
        if (crs := map_crs(like)) not in (None, "EPSG:4326"):  # which GeoJSON assumes
            collection["crs"] = {"type": "name", "properties": {"name": crs}}
    placed = iter(np.split(positions, np.cumsum([len(ring) for ring in rings])))
    features = [_feature(label, [next(placed) for _ in own]) for label, own in pieces]
    return collection | {"features": features}


def _feature(label: int, rings: list[np.ndarray]) -> dict[str, Any]:
    """As RFC 7946 asks, rings are closed, shells run counterclockwise and holes clockwise."""
    x, y = (rings[0] - rings[0][0]).T
    direction = 1 if x @ np.roll(y, -1) > y @ np.roll(x, -1) else -1
    closed = [np.vstack([ring, ring[0]])[::direction].tolist() for ring in rings]
    geometry = {"type": "Polygon", "coordinates": closed}
    return {"type": "Feature", "properties": {"label": label}, "geometry": geometry}
