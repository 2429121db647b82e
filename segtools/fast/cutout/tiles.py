"""Redo the outline of a labeling one tile at a time, on all cores."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import find_objects

from segtools.fast.progress import progress
from segtools.fast.threads import in_parallel

# A tile is solved with a margin, so that its neighbors' outlines meet its own.
TILE, MARGIN = 256, 12

Window = tuple[slice, ...]


def tiles(shape: tuple[int, ...]) -> list[Window]:
    """Windows of about TILE² pixels that cover the image. A thin image gets long ones."""
    rows, columns = shape[:2]
    height, width = (TILE**2 // min(side, TILE) for side in (columns, rows))
    return [(down, across) for down in _split(rows, height) for across in _split(columns, width)]


def _split(length: int, step: int) -> list[slice]:
    count = 2 * (length // (2 * step)) + 1  # an odd number of parts can be mirror-symmetric
    ends = [round(length * part / count) for part in range(count + 1)]
    return list(map(slice, ends, ends[1:]))


def for_each_tile(redo: Callable[[Window, Window], None], band: np.ndarray) -> None:
    """Call `redo(window, core)` for each tile that `band` crosses.

    `image[window]` holds the tile's part of the band with a margin, and `[core]` cuts that off.
    """

    def visit(tile: Window) -> None:
        for box in find_objects(band[tile].view(np.uint8)):
            ends = [
                np.add(at.start, (side.start, side.stop))
                for at, side in zip(tile, box, strict=True)
            ]
            window = tuple(slice(max(0, start - MARGIN), stop + MARGIN) for start, stop in ends)
            core = tuple(slice(*(end - side.start)) for end, side in zip(ends, window, strict=True))
            redo(window, core)
            advance()

    with progress("Cutting out") as advance:
        in_parallel(visit, [tile for tile in tiles(band.shape) if band[tile].any()])
