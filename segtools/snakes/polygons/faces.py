"""The faces of a graph: the connected pieces of each region, with their holes."""

from typing import NamedTuple

import numpy as np

from segtools.snakes.polygons.graph import HEAD, LEFT, OUTSIDE, TAIL, numbered_nodes


class Face(NamedTuple):
    """One piece of a region. Its rings index `sides(graph)`, and the outer ring comes first."""

    region: int
    rings: list[np.ndarray]


def sides(graph: np.ndarray) -> np.ndarray:
    """Every segment, then every segment reversed. Each side belongs to the region on its left."""
    return np.concatenate([graph, graph[:, [2, 3, 0, 1, 5, 4]]])


def trapezoids(segments: np.ndarray) -> np.ndarray:
    """Each segment's share in the area on its left, by the shoelace formula."""
    tail_row, tail_column, head_row, head_column = segments[:, :LEFT].T
    return (tail_row - head_row) * (tail_column + head_column) / 2


def faces(graph: np.ndarray) -> list[Face]:
    """All faces inside the frame. No ring touches itself, though a hole may touch its shell."""
    both = sides(graph)
    shares = trapezoids(both)
    rings = [ring for ring in _rings(both) if both[ring[0], LEFT] != OUTSIDE]
    areas = [shares[ring].sum() for ring in rings]
    by_area = [(areas[i], rings[i]) for i in np.argsort(areas)]
    found = [Face(int(both[ring[0], LEFT]), [ring]) for area, ring in by_area if area > 0]
    shells = np.concatenate([face.rings[0] for face in found])
    owners = np.repeat(np.arange(len(found)), [len(face.rings[0]) for face in found])
    regions, outlines = both[shells, LEFT], both[shells, :LEFT]
    for hole in (ring for area, ring in by_area if area <= 0):
        side = both[hole[0]]
        crossed = crossed_from((side[TAIL:HEAD] + side[HEAD:LEFT]) / 2, outlines)
        around = np.bincount(owners[crossed & (regions == side[LEFT])]) % 2
        found[around.argmax()].rings.append(hole)  # the smallest shell around it
    return found


def _rings(both: np.ndarray) -> list[np.ndarray]:
    """Walk round each face, always taking the sharpest left turn, and cut off every loop."""
    tails, heads = numbered_nodes(both)[1].T
    steps = both[:, HEAD:LEFT] - both[:, TAIL:HEAD]
    order = np.lexsort([np.arctan2(steps[:, 1], steps[:, 0]), tails])
    first, degree = np.searchsorted(tails[order], tails), np.bincount(tails)[tails]
    clockwise = order[first + (np.argsort(order) - first - 1) % degree]
    following = dict(enumerate(np.roll(clockwise, len(both) // 2).tolist()))
    tails, heads, rings = tails.tolist(), heads.tolist(), []
    for side in range(len(both)):
        path: list[int] = []
        reached: dict[int, int] = {}
        while side in following:
            reached[tails[side]] = len(path)
            path.append(side)
            if heads[side] in reached:
                start = reached[heads[side]]
                rings.append(np.array(path[start:]))
                for done in path[start:]:
                    del reached[tails[done]]
                del path[start:]
            side = following.pop(side)
    return rings


def crossed_from(point: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Which segments a ray crosses on its way from `point` along the row."""
    (tail_row, tail_column, head_row, head_column) = (segments - np.tile(point, 2)).T
    spans = (tail_row > 0) != (head_row > 0)
    return spans & ((tail_row * head_column > head_row * tail_column) == (tail_row > 0))
