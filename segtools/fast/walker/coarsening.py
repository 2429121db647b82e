"""Graphs for the iterative solver, and how a smaller one is made by merging nodes into groups."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from segtools.fast.compiling import kernel

# Two groups may merge if the edge between them carries this much of their weight: its share of
# the one's, plus its share of the other's. Then their probabilities are bound to be alike. On a
# uniform grid that sum is 1/3, and the solver needs twice the steps at 0.1 as at 0.25.
LEAST_SHARE = 0.32
ROUNDS = 2  # of pairing, so that a group has about four nodes
ALONE, GROUNDED = -1, -2


class Graph(NamedTuple):
    """The edges among the unknown nodes, and each node's total weight to seeds, its *leak*.

    An edge joins a `later` node to an `earlier` one, and the edges are sorted by the later. Node 0,
    the *ground*, has no edges and stays at 0.
    """

    later: ndarray
    earlier: ndarray
    weights: ndarray
    leaks: ndarray

    def degrees(self) -> ndarray:
        """Each node's total weight."""
        degrees = self.leaks.copy()
        _add_edges(self[:3], degrees)
        degrees[0] = 1
        return degrees


def coarsen(graph: Graph, degrees: ndarray) -> tuple[ndarray, Graph]:
    """Each node's group, and the graph of the groups, which has at most half as many nodes.

    Each round pairs the groups of the round before (Y. Notay, "An aggregation-based algebraic
    multigrid method", ETNA 37, 2010). A group's mass is the sum of its nodes' degrees, so an
    island of strong edges is too heavy to be merged across its weak shore.
    """
    groups, masses = np.arange(len(degrees), dtype=np.uint32), degrees
    rounds, least = 0, LEAST_SHARE
    while rounds < ROUNDS or 2 * len(masses) > len(degrees):
        rounds += 1
        if rounds > ROUNDS:  # the graph resists, so settle for looser groups
            least /= 2
        pairs = _pair_up(graph, masses, least)
        masses = np.bincount(pairs, masses)
        groups, graph = pairs[groups], _merged(graph, pairs, len(masses))
    return groups, graph


def _pair_up(graph: Graph, masses: ndarray, least: float) -> ndarray:
    """Each node's new group. Those that are tied mostly to seeds join the ground."""
    own = np.arange(len(masses), dtype=np.int32)
    leader = np.where(graph.leaks > masses / 2, np.int32(GROUNDED), np.int32(ALONE))
    leader[0] = GROUNDED
    shares, nearest = np.zeros(len(masses), np.float32), own.copy()
    _match(graph[:3], (1 / masses).astype(np.float32), least, leader, shares, nearest)

    # A node that is left over joins its nearest neighbor's pair, unless it would outweigh it.
    left = np.flatnonzero(leader == ALONE)
    host = nearest[left]
    joins = (shares[left] > least) & (leader[host] >= 0) & (masses[left] <= 2 * masses[host])
    leader[left] = np.where(joins, leader[host], left)
    return np.cumsum(leader == own, dtype=np.uint32)[np.maximum(leader, 0)]


def _merged(graph: Graph, groups: ndarray, count: int) -> Graph:
    leaks, scratch = np.bincount(groups, graph.leaks, count), np.zeros((2, count + 1), np.uint32)
    edges = tuple(np.empty(len(each) + 1, each.dtype) for each in graph[:3])
    found = _merge(graph[:3], groups, edges, leaks, *scratch)
    later, earlier, weights = (each[1:found] for each in edges)
    return Graph(later, earlier, weights, leaks)


@kernel()
def _add_edges(edges: tuple, degrees: ndarray) -> None:
    later, earlier, weights = edges
    for edge in range(len(weights)):
        degrees[later[edge]] += weights[edge]
        degrees[earlier[edge]] += weights[edge]


@kernel()
def _match(
    edges: tuple,
    inverse_masses: ndarray,
    least: float,
    leader: ndarray,
    shares: ndarray,
    nearest: ndarray,
) -> None:
    """Pair each free node with its best free neighbor, and note its best neighbor of all."""
    (later, earlier, weights), to_beat, partner = edges, least, ALONE
    for edge in range(len(weights) - 1, -1, -1):
        i, j = later[edge], earlier[edge]
        share = weights[edge] * (inverse_masses[i] + inverse_masses[j])
        if (share > to_beat) & (leader[j] == ALONE):
            to_beat, partner = 1.01 * share, j  # rounding must not break up a regular pattern
        nearest[i], shares[i] = (j, share) if share > shares[i] else (nearest[i], shares[i])
        nearest[j], shares[j] = (i, share) if share > shares[j] else (nearest[j], shares[j])
        if edge == 0 or later[edge - 1] != i:
            if leader[i] == ALONE and partner != ALONE:
                leader[i] = leader[partner] = partner
            to_beat, partner = least, ALONE


@kernel()
def _merge(
    edges: tuple, groups: ndarray, merged: tuple, leaks: ndarray, starts: ndarray, place: ndarray
) -> np.uint64:
    """Sort the edges between groups into `merged`, and add up those that run in parallel.

    They fill it from entry 1 up to the one returned. Entry 0 takes the edges that are dropped.
    """
    (later, earlier, weights), (new_later, new_earlier, new_weights) = edges, merged
    for edge in range(len(weights)):
        a, b = groups[later[edge]], groups[earlier[edge]]
        starts[max(a, b)] += (a != b) & (min(a, b) > 0)
    end = 1
    for group in range(len(starts)):
        starts[group], end = end, end + starts[group]
    for edge in range(len(weights)):
        a, b = groups[later[edge]], groups[earlier[edge]]
        i, j = max(a, b), min(a, b)
        if j == 0:
            leaks[i] += weights[edge]
            continue
        at = starts[i] * np.uint32(i != j)
        new_later[at], new_earlier[at], new_weights[at] = i, j, weights[edge]
        starts[i] += i != j

    n, new_later[0] = np.uint64(1), 0
    for edge in range(1, end):
        i, j, weight = new_later[edge], new_earlier[edge], new_weights[edge]
        is_new = new_later[place[j]] != i  # `place` has the latest edge to each group
        at = place[j] = n if is_new else place[j]
        new_later[at], new_earlier[at] = i, j
        new_weights[at] = weight + new_weights[at] * np.float32(not is_new)
        n += np.uint64(is_new)
    return n
