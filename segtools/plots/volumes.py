"""A picture of labels in three dimensions, made by casting a ray from each of its pixels."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from segtools.files.pictures import PALETTE_RGB
from segtools.plots.layers import Photo
from segtools.plots.panels import Picture

RAYS, ZOOM = 120, 3  # rays across the picture, and its pixels per ray
TILT = np.radians(25)  # how far the eye is raised toward plane 0
GROUND, GLASS = 24, 0.4  # the background's gray, and the opacity of a label that hides another


def solid_view(
    title: str, labels: np.ndarray, spacing: Sequence[float], turn: float = 300
) -> Picture:
    """Every label but 1 as a lit solid, with plane 0 at the top, turned by `turn` degrees.

    The view is fitted to those labels. One that hides most of another is drawn like glass.
    """
    canvas = np.full((RAYS * ZOOM, RAYS * ZOOM, 3), GROUND, np.float32)
    seen = _as_seen(labels, np.asarray(spacing, float), np.radians(turn))
    if depths := {int(label): _depth(seen == label) for label in np.unique(seen[seen > 1])}:
        surfaces = [_lit_surface(label, depths) for label in depths]
        distances, colors = map(np.array, zip(*surfaces, strict=True))
        for layer in np.argsort(distances, axis=0)[::-1]:  # at each pixel, the farthest first
            color = np.take_along_axis(colors, layer[None, ..., None], axis=0)[0]
            canvas += (color[..., :3] - canvas) * color[..., 3:]
    picture = Picture(title, Photo(np.rint(canvas).astype(np.uint8)))
    picture.xlabel = picture.ylabel = ""
    return picture


def _as_seen(labels: np.ndarray, spacing: np.ndarray, turn: float) -> np.ndarray:
    """The labels on a cubic grid whose axes run down the picture, across it, and into it."""
    solid = labels > 1
    if not solid.any():
        return np.zeros((RAYS,) * 3, np.uint8)
    (box,) = ndimage.find_objects(solid.view(np.uint8))
    center = np.array([(side.start + side.stop - 1) / 2 for side in box])
    squares = sum(
        ((at - c) * h) ** 2 for at, c, h in zip(np.ogrid[box], center, spacing, strict=True)
    )
    radius = np.sqrt(np.max(squares, where=solid[box], initial=0)) + np.linalg.norm(spacing)

    axes = Rotation.from_euler("XY", [-turn - np.pi / 2, TILT]).as_matrix()
    matrix = 2 * radius / RAYS * axes / spacing[:, None]
    offset = center - matrix.sum(axis=1) * (RAYS - 1) / 2
    return ndimage.affine_transform(labels, matrix, offset, (RAYS,) * 3, None, 0, "grid-constant")


def _depth(solid: np.ndarray) -> np.ndarray:
    """How far each ray goes before it meets the solid, or infinity."""
    return np.where(solid.any(axis=2), solid.argmax(axis=2), np.inf)


def _lit_surface(label: int, depths: dict[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A label's smoothed depth and its RGBA color at each pixel of the picture."""
    hit = np.isfinite(depths[label])
    cover, total = (
        ndimage.gaussian_filter(each.repeat(ZOOM, 0).repeat(ZOOM, 1), ZOOM, output=np.float32)
        for each in (hit * 1.0, np.where(hit, depths[label], 0))
    )
    depth = total / np.maximum(cover, 1e-6)
    rise, run = np.gradient(depth, 1 / ZOOM)
    # Lambert's law, with the lamp above the viewer's left shoulder.
    light = ((0.8 - 0.45 * rise - 0.4 * run) / np.sqrt(1 + rise**2 + run**2)).clip(0)
    color = np.multiply.outer(0.3 + 0.75 * light, PALETTE_RGB[(label - 1) % len(PALETTE_RGB)])
    is_glass = any(
        np.mean((depths[label] < other)[np.isfinite(other)]) > 0.5 for other in depths.values()
    )
    opacity = (4 * cover - 1.5).clip(0, 1) * (GLASS if is_glass else 1)
    return depth, np.dstack([color.clip(0, 255), opacity])
