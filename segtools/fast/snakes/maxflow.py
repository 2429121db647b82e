"""Minimum cuts on a band of pixels, by pushing flow downhill in waves (Goldberg and Tarjan, 1988).

A node that prefers the inside starts with an excess, and one that prefers the outside with a
deficit. Excess flows toward the deficits until full edges stop it, and those edges are the cut.
"""

import numpy as np
from numpy import ndarray, uintp

from segtools.fast.compiling import kernel

RESOLUTION = 1 << 20  # the largest capacity, as an integer
DEGREE = 8
UNREACHED, CUT_OFF = 1 << 30, (1 << 30) + 1  # in place of a height: in this wave, and for good


def minimum_cut(neighbors: ndarray, capacities: ndarray, gains: ndarray) -> ndarray:
    """Which nodes are inside, to maximize their total `gains` less the `capacities` cut.

    `neighbors` is `(n, 8)`, and −1 where a node has none. The way back from a node's neighbor
    number d is that neighbor's number 7 − d. `capacities` is `(n, 8)` or `(8,)`. A gain may be
    infinite.
    """
    scale = RESOLUTION / (float(capacities.max(initial=0)) or 1.0)
    limit = (DEGREE + 1) * RESOLUTION  # more than a node's edges can carry changes nothing
    # Node 0 is added, with no edges, to stand for every missing neighbor.
    neighbors = np.pad((neighbors + 1).astype(np.uint32, order="C"), [(1, 0), (0, 0)])
    room = np.zeros(neighbors.shape, np.int32)
    np.multiply(np.rint(capacities * scale).astype(np.int32), neighbors[1:] > 0, out=room[1:])
    excess = np.rint(np.clip(np.append(0, gains) * scale, -limit, limit)).astype(np.int32)
    height, queue = np.zeros(len(room), np.int32), np.empty(len(room), np.uint32)
    while _wave(neighbors, room, excess, height, queue):
        pass
    return height[1:] >= UNREACHED


@kernel()
def _wave(
    neighbors: ndarray, room: ndarray, excess: ndarray, height: ndarray, queue: ndarray
) -> bool:
    """Find each node's distance from a deficit, and pass excess down. False if none can flow."""
    head = tail = 0
    for node in range(len(height)):
        if height[node] >= UNREACHED:
            height[node] = CUT_OFF
        elif excess[node] >= 0:
            touches = False
            for way in range(DEGREE):
                touches |= (room[node, way] > 0) & (excess[neighbors[node, way]] < 0)
            height[node], queue[uintp(tail)] = 1 if touches else UNREACHED, node
            tail += touches
    while head < tail:
        node, head = queue[uintp(head)], head + 1
        for way in range(DEGREE):
            other = neighbors[node, way]
            if height[other] == UNREACHED and room[other, DEGREE - 1 - way] > 0:
                height[other], queue[uintp(tail)] = height[node] + 1, other
                tail += 1

    has_flowed = False
    for place in range(tail - 1, -1, -1):  # from the highest node down
        node = queue[uintp(place)]
        for way in range(DEGREE):
            if not excess[node]:
                break
            other = neighbors[node, way]
            if height[other] < height[node] and room[node, way]:
                flow = excess[node] if excess[node] < room[node, way] else room[node, way]
                room[node, way] -= flow
                room[other, DEGREE - 1 - way] += flow
                excess[node] -= flow
                excess[other] += flow
                has_flowed = True
    return has_flowed
