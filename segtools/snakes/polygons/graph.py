"""A polygonal contour as a planar graph, and the pixels that it encloses.

A graph is a float array with one row per segment: its tail (row, column), its head (row, column),
and the regions on its left and right, seen walking from tail to head across the picture. Ends
with equal coordinates are one node. The image's frame belongs to the graph, with OUTSIDE on one
side, so every region is closed, whether it touches the border or not.

Pixel centers have whole coordinates, so the frame runs from −0.5 to rows − 0.5 and columns − 0.5.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from segtools.fast.snakes.segments import OUTSIDE
from segtools.shapes.lines import scan

TAIL, HEAD, LEFT, RIGHT = 0, 2, 4, 5


def without_frame(graph: np.ndarray) -> np.ndarray:
    """The segments that Δ_C counts. The image's frame needs no describing."""
    return graph[(graph[:, LEFT] != OUTSIDE) & (graph[:, RIGHT] != OUTSIDE)]


def relabeled(graph: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """The graph with region u replaced by `regions[u]`, less the segments that part nothing."""
    both_sides = np.append(regions, OUTSIDE)[graph[:, LEFT:].astype(int)]
    return np.hstack([graph[:, :LEFT], both_sides])[both_sides[:, 0] != both_sides[:, 1]]


def numbered_nodes(graph: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `(n, 2)` nodes, and the numbers of each segment's tail and head as a `(p, 2)` array."""
    ends = np.ascontiguousarray(graph[:, :LEFT]).view(np.complex128)
    nodes, numbers = np.unique(ends.ravel(), return_inverse=True)
    return np.column_stack([nodes.real, nodes.imag]), numbers.reshape(-1, 2)


def nodes_in_order(graph: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`numbered_nodes`, depth first from any loose ends, so that they follow the outlines."""
    nodes, ends = numbered_nodes(graph)
    neighbors: list[list[int]] = [[] for _ in nodes]
    for tail, head in ends.tolist():
        neighbors[tail].append(head)
        neighbors[head].append(tail)
    seen: dict[int, None] = {}
    waiting = sorted(range(len(nodes)), key=lambda node: len(neighbors[node]) == 1)
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += neighbors[node]
    order = np.array(list(seen), int)
    return nodes[order], np.argsort(order)[ends]


def pen_strokes(graph: np.ndarray) -> int:
    """How many strokes draw the segments, with none drawn twice.

    By Euler's theorem a connected piece takes one stroke per two nodes of odd degree, and a
    single stroke if it has none.
    """
    nodes, ends = numbered_nodes(graph)
    links = coo_array((np.ones(len(ends)), tuple(ends.T)), (len(nodes), len(nodes)))
    piece = connected_components(links, directed=False)[1]
    odd_nodes = np.bincount(piece, np.bincount(ends.ravel()) % 2)
    return int(np.maximum(odd_nodes // 2, 1).sum())


def rasterize(graph: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The region that holds each pixel's center, as uint8. Beyond the frame that is 255."""
    regions, runs = scan(graph, shape, (graph[:, LEFT] - graph[:, RIGHT]).astype(int))
    return np.repeat((OUTSIDE + regions).astype(np.uint8), runs).reshape(shape)
