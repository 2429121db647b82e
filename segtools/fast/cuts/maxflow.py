"""The maximum flow on a grid, by Boykov and Kolmogorov's augmenting paths (IEEE TPAMI 26(9), 2004).

A node that prefers the inside starts with an excess, and one that prefers the outside with a
deficit. Trees grow from both kinds, on side 1 and side −1. Where two sides touch, excess flows from
the one root to the other. When no more can flow, the full edges between the sides are the cut.

On a photo this is several times faster than the push-relabel method, which wins on a snake's band.
"""

import numpy as np
from numpy import ndarray, uint32

from segtools.fast.compiling import kernel

UP, LEFT, RIGHT, DOWN = range(4)
BACK = 3  # the direction opposite d is d ^ BACK
ROOT, ORPHAN = 4, 5  # in place of the direction to a node's parent


def saturate(room: ndarray, excess: ndarray) -> ndarray:
    """Use up the edges' `room` until no `excess` can reach a deficit. True where a pixel cannot.

    `room` is `(H, W, 4)`. The first and last row have no edges, so that no step leaves the grid.
    """
    side, columns = np.sign(excess).astype(np.int8).ravel(), excess.shape[1]
    parent, scratch = np.full(len(side), ROOT, np.uint8), np.zeros((4, len(side) + 1), uint32)
    step = np.array([-columns, -1, 1, columns])
    _augment(step, room.reshape(-1, 4), excess.ravel(), side, parent, side != 0, *scratch)
    return side.reshape(excess.shape) >= 0


@kernel()
def _augment(
    step: ndarray,
    room: ndarray,
    excess: ndarray,
    side: ndarray,
    parent: ndarray,
    is_active: ndarray,
    active: ndarray,
    orphans: ndarray,
    depth: ndarray,
    checked: ndarray,
) -> None:
    """Grow the trees, send flow, and mend the trees, until no node is left in the `active` queue.

    A node's `depth` was its distance from its root at the time `checked`, which counts the paths.
    Nodes are unsigned numbers, which need no test for a negative index.
    """
    count, head, tail, now = len(side), 0, 0, 0
    for node in range(count):
        active[tail] = node
        tail += is_active[node]
    while head != tail:
        node, head = active[head], head + 1 if head < count else 0
        is_active[node], d = False, 0
        while d < 4 and side[node]:
            # 1. Grow. A free neighbor joins the tree, and one in it may find a shorter way here.
            other, sign = uint32(node + step[d]), side[node]
            is_open = (room[node, d] if sign > 0 else room[other, d ^ BACK]) > 0
            if not is_open or side[other] != -sign:
                if is_open and (
                    not side[other]
                    or (checked[other] <= checked[node] and depth[other] > depth[node] + 1)
                ):
                    if not side[other] and not is_active[other]:
                        is_active[other], active[tail] = True, other
                        tail = tail + 1 if tail < count else 0
                    side[other], parent[other] = sign, d ^ BACK
                    depth[other], checked[other] = depth[node] + 1, checked[node]
                d += 1
                continue

            # 2. Augment. The sides touch here, so there is a path from an excess to a deficit.
            giver, way = (node, d) if sign > 0 else (other, d ^ BACK)
            first, last = 0, _send(step, room, excess, parent, orphans, giver, way)
            now += 1

            # 3. Adopt. Each orphan takes the parent that is nearest a root, or else goes free.
            while first != last:
                orphan, first = orphans[first], first + 1 if first < count else 0
                sign, nearest = side[orphan], count
                for way in range(4):
                    other = uint32(orphan + step[way])
                    if side[other] != sign:
                        continue
                    if room[other, way ^ BACK] if sign > 0 else room[orphan, way]:
                        steps = _depth(step, parent, depth, checked, now, other)
                        if steps < nearest:
                            nearest, best = steps, way
                if nearest < count:
                    parent[orphan], checked[orphan], depth[orphan] = best, now, nearest + 1
                    continue
                side[orphan] = 0
                for way in range(4):
                    other = uint32(orphan + step[way])
                    if side[other] != sign:
                        continue
                    if parent[other] == way ^ BACK:
                        parent[other], orphans[last] = ORPHAN, other
                        last = last + 1 if last < count else 0
                    may_return = room[other, way ^ BACK] if sign > 0 else room[orphan, way]
                    if may_return and not is_active[other]:
                        is_active[other], active[tail] = True, other
                        tail = tail + 1 if tail < count else 0


@kernel(inline="always")
def _send(
    step: ndarray,
    room: ndarray,
    excess: ndarray,
    parent: ndarray,
    orphans: ndarray,
    giver: int,
    way: int,
) -> int:
    """Send all that the path through one edge can carry. Lists and counts the nodes cut off."""
    taker = uint32(giver + step[way])
    flow, cut_off = room[giver, way], 0
    for sign in range(1, -2, -2):
        at = giver if sign > 0 else taker
        while parent[at] != ROOT:
            up, above = parent[at], uint32(at + step[parent[at]])
            flow, at = min(flow, room[above, up ^ BACK] if sign > 0 else room[at, up]), above
        flow = min(flow, sign * excess[at])
    room[giver, way] -= flow
    room[taker, way ^ BACK] += flow
    for sign in range(1, -2, -2):
        at = giver if sign > 0 else taker
        while parent[at] != ROOT:
            up, above = parent[at], uint32(at + step[parent[at]])
            room[above, up ^ BACK] -= sign * flow
            room[at, up] += sign * flow
            if not (room[above, up ^ BACK] if sign > 0 else room[at, up]):
                parent[at], orphans[cut_off] = ORPHAN, at
                cut_off += 1
            at = above
        excess[at] -= sign * flow
        if not excess[at]:
            parent[at], orphans[cut_off] = ORPHAN, at
            cut_off += 1
    return cut_off


@kernel(inline="always")
def _depth(
    step: ndarray, parent: ndarray, depth: ndarray, checked: ndarray, now: int, node: uint32
) -> int:
    """A node's distance from its root, or the node count if it is cut off. Notes it on the way."""
    at, steps = node, 0
    while checked[at] != now and parent[at] < ROOT:
        at, steps = uint32(at + step[parent[at]]), steps + 1
    if parent[at] == ORPHAN:
        return len(parent)
    steps += depth[at] if checked[at] == now else 0
    left = steps
    while node != at:
        checked[node], depth[node] = now, left
        node, left = uint32(node + step[parent[node]]), left - 1
    return steps
