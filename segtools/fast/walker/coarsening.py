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
    """Unknown nodes, their edges to earlier nodes, and their edges to the seeds.

    Node i's edges are numbers `starts[i]` up to `starts[i + 1]` in `ends` and `weights`, and
    `leaks[i]` is its total weight to seeds. Node 0, the *ground*, has no edges and stays at 0.
    """

    starts: ndarray
    ends: ndarray
    weights: ndarray
    leaks: ndarray

    def degrees(self) -> ndarray:
        """Each node's total weight."""
        degrees = self.leaks.copy()
        _add_edges(self.starts, self.ends, self.weights, degrees)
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
    leader = np.where(graph.leaks > masses / 2, GROUNDED, ALONE).astype(np.int32)
    leader[0] = GROUNDED
    shares, nearest = np.zeros(len(masses), np.float32), own.copy()
    _match(*graph[:3], (1 / masses).astype(np.float32), least, leader, shares, nearest)

    # A node that is left over joins its nearest neighbor's pair, unless it would outweigh it.
    left = np.flatnonzero(leader == ALONE)
    host = nearest[left]
    joins = (shares[left] > least) & (leader[host] >= 0) & (masses[left] <= 2 * masses[host])
    leader[left] = np.where(joins, leader[host], left)
    return np.cumsum(leader == own, dtype=np.uint32)[np.maximum(leader, 0)]


def _merged(graph: Graph, groups: ndarray, count: int) -> Graph:
    starts, leaks = np.zeros(count + 1, np.uint32), np.bincount(groups, graph.leaks, count)
    ends, weights = np.empty_like(graph.ends), np.empty_like(graph.weights)
    _merge(*graph[:3], groups, starts, ends, weights, leaks, np.full(count, -1, np.int32))
    return Graph(starts, ends[: starts[-1]].copy(), weights[: starts[-1]].copy(), leaks)


@kernel()
def _add_edges(starts: ndarray, ends: ndarray, weights: ndarray, degrees: ndarray) -> None:
    for i in range(len(degrees)):
        for edge in range(starts[i], starts[i + 1]):
            degrees[i] += weights[edge]
            degrees[ends[edge]] += weights[edge]


@kernel()
def _match(
    starts: ndarray,
    ends: ndarray,
    weights: ndarray,
    inverse_masses: ndarray,
    least: float,
    leader: ndarray,
    shares: ndarray,
    nearest: ndarray,
) -> None:
    """Pair each free node with its best free neighbor, and note its best neighbor of all."""
    for i in range(len(leader) - 1, 0, -1):
        to_beat, partner = least, ALONE
        for edge in range(starts[i], starts[i + 1]):
            j = ends[edge]
            share = weights[edge] * (inverse_masses[i] + inverse_masses[j])
            if share > to_beat and leader[j] == ALONE:
                to_beat, partner = 1.01 * share, j  # rounding must not break up a regular pattern
            if share > shares[i]:
                shares[i], nearest[i] = share, j
            if share > shares[j]:
                shares[j], nearest[j] = share, i
        if leader[i] == ALONE and partner != ALONE:
            leader[i] = leader[partner] = partner


@kernel()
def _merge(
    starts: ndarray,
    ends: ndarray,
    weights: ndarray,
    groups: ndarray,
    new_starts: ndarray,
    new_ends: ndarray,
    new_weights: ndarray,
    new_leaks: ndarray,
    place: ndarray,
) -> None:
    """Sort the edges between groups by their later group, and add up those that run in parallel."""
    for i in range(len(groups)):
        for edge in range(starts[i], starts[i + 1]):
            a, b = groups[i], groups[ends[edge]]
            new_starts[max(a, b) + 1] += a != b
    n = 0
    for group in range(len(place)):
        new_starts[group + 1], n = n, n + new_starts[group + 1]
    for i in range(len(groups)):
        for edge in range(starts[i], starts[i + 1]):
            a, b = groups[i], groups[ends[edge]]
            if a != b:
                at = new_starts[max(a, b) + 1]
                new_ends[at], new_weights[at] = min(a, b), weights[edge]
                new_starts[max(a, b) + 1] += 1

    n = read = 0
    for group in range(len(place)):
        for edge in range(read, new_starts[group + 1]):
            other, weight = new_ends[edge], new_weights[edge]
            if other == 0:
                new_leaks[group] += weight
            elif place[other] >= new_starts[group]:  # this group has an edge to it already
                new_weights[place[other]] += weight
            else:
                new_ends[n], new_weights[n], place[other] = other, weight, n
                n += 1
        read, new_starts[group + 1] = new_starts[group + 1], n
