"""Move a free contour as a level set: ∂φ/∂t = |∇φ| (r + log 8 · div(∇φ / |∇φ|)), φ > 0 inside."""

import math
from collections.abc import Iterator

import numpy as np

from segtools.snakes.free.grid import MARGIN, Grid
from segtools.snakes.masks import boundary_length

FAR = MARGIN + 1  # |φ| beyond the band
TIME_STEP = 0.2  # the curvature term is stable up to 0.25
MAX_SPEED = 3.0
PATIENCE = 4  # rounds that may pass with no gain


def move_by_level_set(grid: Grid) -> Iterator[None]:
    """Advance the front by a pixel or two at a time."""
    phi = grid.sides * np.float32(FAR)
    gained, best, idle = 0.0, -math.inf, 0
    while idle < PATIENCE and len(seeds := grid.contour()):
        moved = 0
        for band in grid.bands(seeds, MARGIN):
            speed = grid.gains[band].clip(-MAX_SPEED, MAX_SPEED)
            steps = int(2 / TIME_STEP / max(np.abs(speed).mean(), 0.2)) + 4
            crossed = band[grid.assign(band, _evolve(grid, phi, band, speed, steps))]
            gained += float(grid.gains[crossed] @ grid.sides[crossed])
            moved += len(crossed)
        length = boundary_length(grid.mask())
        idle = 0 if gained - length > best + max(0.5, length / 500) else idle + 1
        best = max(best, gained - length)
        if moved:
            yield


def _evolve(
    grid: Grid, phi: np.ndarray, band: np.ndarray, speed: np.ndarray, steps: int
) -> np.ndarray:
    """Take some time steps on a band, and return which of its pixels end up inside."""
    around = grid.neighbors(band)
    around = np.where(grid.sides.take(around) == 0, band, around)  # φ is level across the border
    _reset_to_distance(phi, band, around[[1, 6, 3, 4]])
    sign = np.sign(speed)
    for _ in range(steps):
        here = phi.take(band)
        northwest, north, northeast, west, east, southwest, south, southeast = (
            phi.take(around) - here
        )
        dy, dx = (south - north) / 2, (east - west) / 2
        dyy, dxx = south + north, east + west
        dxy = (southeast - southwest - northeast + northwest) / 4
        # The curvature times |∇φ|. The small terms decide where φ is flat, as on a lone pixel.
        bending = dxx * (dy**2 + 0.005) - 2 * dx * dy * dxy + dyy * (dx**2 + 0.005)
        bending /= dx**2 + dy**2 + 0.01
        # For r, |∇φ| is taken on the side from which the front arrives.
        vertical = np.maximum(np.maximum(sign * north, sign * south), 0)
        horizontal = np.maximum(np.maximum(sign * west, sign * east), 0)
        phi[band] = here + TIME_STEP * (speed * np.sqrt(vertical**2 + horizontal**2) + bending)
    return phi[band] > 0


def _reset_to_distance(phi: np.ndarray, band: np.ndarray, around: np.ndarray) -> None:
    """Make |φ| the distance to the front again, without moving the front.

    A pixel next to the front gets |φ| / |∇φ|. The others solve |∇φ| = 1, a layer at a time.
    """
    sign = np.where(phi[band] > 0, np.float32(1), np.float32(-1))
    distance = sign * phi[band]
    for layer in range(FAR + 1):
        north, south, west, east = sign * phi.take(around)
        a, b = np.minimum(north, south), np.minimum(west, east)
        nearest, crossing = np.minimum(a, b), np.maximum(2 - (a - b) ** 2, 0)
        if layer == 0:
            distance /= np.hypot(np.maximum(distance - a, 0), np.maximum(distance - b, 0)) + 1e-9
        marched = np.where(crossing > 1, (a + b + np.sqrt(crossing)) / 2, nearest + 1)
        phi[band] = sign * np.where(nearest > 0, marched, distance).clip(1e-6, FAR)
