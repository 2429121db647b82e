"""Starts that a user gives: checking them, and turning them into a graph."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_labels
from segtools.snakes.polygons.faces import crossed_from, trapezoids
from segtools.snakes.polygons.graph import OUTSIDE
from segtools.snakes.polygons.planarity import first_crossing
from segtools.snakes.polygons.tables import rasterize
from segtools.snakes.polygons.tracing import trace

MAX_NODES = 10_000
FARTHEST = 1e9  # pixels
LONGEST_OUTLINE = 40  # in sides of the image: a start with more is noise, not a drawing


class Start(NamedTuple):
    """Regions numbered from 0, their names, and their outline unless it is too ragged."""

    labels: np.ndarray
    names: np.ndarray
    graph: np.ndarray | None


def as_start(start: ArrayLike, shape: tuple[int, ...], regions: int) -> Start:
    """Check a mask, a label image or a polygon's nodes."""
    graph, names = None, np.array([1, 2], np.uint8)
    if _looks_like_nodes(start, shape):
        graph = polygon_graph(as_polygon(start), shape)
        labels = rasterize(graph, shape)
    else:
        labels = as_labels(start, shape, "start")
    values = np.unique(labels)
    if len(values) == 1:
        raise ValueError(
            f"The start {'covers the whole image' if values[0] else 'is empty'}. Mark a part of "
            "each region, or omit the start to have it chosen for you."
        )
    if len(values) != regions:
        advice = f"Pass regions={len(values)}, or give" if len(values) <= 16 else "Give"
        raise ValueError(
            f"The start divides the image into {len(values)} regions, but regions={regions}. "
            f"{advice} a label image with {regions} different values. The value 0 counts as one."
        )
    if graph is None:
        names = names if np.asarray(start).dtype == bool else values
        labels = np.searchsorted(values, labels).astype(np.uint8)
        cracks = sum(np.count_nonzero(np.diff(labels, axis=axis)) for axis in range(2))
        if cracks <= LONGEST_OUTLINE * math.sqrt(labels.size):
            graph = trace(labels, shape)
    return Start(labels, names, graph)


def _looks_like_nodes(start: ArrayLike, shape: tuple[int, ...]) -> bool:
    try:
        return np.shape(start)[1:] == (2,) and np.shape(start) != shape
    except ValueError:  # a ragged list
        return True


def as_polygon(nodes: ArrayLike) -> np.ndarray:
    """The `(n, 4)` sides of a simple polygon, each with the inside on its left.

    They keep the nodes' order, so they point backward if the nodes run clockwise on the screen.
    """
    try:
        points = np.array(nodes, float)
    except (TypeError, ValueError):
        raise ValueError("A polygon must be a list of (row, column) pairs.") from None
    if points.ndim != 2 or points.shape[1] != 2 or len(points) > MAX_NODES:
        raise ValueError(
            f"A polygon must be a list of at most {MAX_NODES:,} (row, column) pairs, that is shape "
            f"(n, 2), not {points.shape}."
        )
    if not np.all(np.abs(points) < FARTHEST):
        raise ValueError("The polygon has a node that is NaN, infinite or absurdly far away.")
    edges = np.hstack([points, np.roll(points, -1, axis=0)])
    edges = edges[np.any(edges[:, :2] != edges[:, 2:], axis=1)]
    if len(edges) < 3:
        raise ValueError("A polygon needs at least three different nodes.")
    first, second = first_crossing(edges)
    if first >= 0:
        a, b = ("from ({:g}, {:g}) to ({:g}, {:g})".format(*edges[i]) for i in (first, second))
        raise ValueError(
            f"The polygon crosses or touches itself: the side {a} meets the side {b}. "
            "List the nodes in order round the outline."
        )
    return edges if trapezoids(edges).sum() > 0 else np.ascontiguousarray(edges[:, [2, 3, 0, 1]])


def polygon_graph(edges: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The graph with region 1 inside a polygon and region 0 round it, clipped to the image."""
    low, high = np.array([(0, 0), shape]) - 0.5
    inner = _clip(edges, low, high)
    corners = [low, high, (low[0], high[1]), (high[0], low[1])]
    ends = inner.reshape(-1, 2)
    stops = np.unique([*corners, *ends[np.any((ends == low) | (ends == high), axis=1)]], axis=0)
    center = (low + high) / 2
    stops = stops[np.argsort(np.arctan2(*(stops - center).T[::-1]))]
    frame = np.hstack([stops, np.roll(stops, -1, axis=0)])
    probes = np.clip((frame[:, :2] + frame[:, 2:]) / 2, low + 1e-7, high - 1e-7)
    covered = [crossed_from(probe, edges).sum() % 2 for probe in probes]
    return np.vstack(
        [
            np.column_stack([inner, np.ones(len(inner)), np.zeros(len(inner))]),
            np.column_stack([frame, covered, np.full(len(frame), OUTSIDE)]),
        ]
    )


def _clip(edges: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The parts of segments that lie inside a box, without those along its sides."""
    for axis in range(2):
        for bound, outward in ((low[axis], -1), (high[axis], 1)):
            beyond = (edges[:, axis::2] - bound) * outward
            kept = beyond.min(axis=1) < 0
            edges, beyond = edges[kept], beyond[kept]
            for end in range(2):
                cut = np.flatnonzero(beyond[:, end] > 0)
                share = beyond[cut, :1] / (beyond[cut, :1] - beyond[cut, 1:])
                points = edges[cut, :2] + share * (edges[cut, 2:] - edges[cut, :2])
                points[:, axis] = bound
                edges[cut, 2 * end : 2 * end + 2] = points
    return edges[np.any(edges[:, :2] != edges[:, 2:], axis=1)]
