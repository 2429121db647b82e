"""Find the faces whose evidence is worth less than their outlines cost."""

from collections.abc import Iterator

import numpy as np

from segtools.shapes.lines import crossings
from segtools.snakes.polygons.faces import faces, sides
from segtools.snakes.polygons.graph import LEFT, OUTSIDE, relabeled


def without_faces(
    graph: np.ndarray, totals: np.ndarray, per_stroke: float, per_segment: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Graphs in which such faces have joined a neighboring region, with the evidence lost by it.

    The prices are estimates, so ever fewer faces are proposed.
    """
    found = faces(graph)
    region_of = np.array([face.region for face in found])
    owners = np.full(2 * len(graph), OUTSIDE)
    for number, face in enumerate(found):
        owners[np.concatenate(face.rings)] = number
    by_face = np.column_stack([graph[:, :LEFT], *owners.reshape(2, -1)])
    evidence = _evidence_by_face(by_face, totals, len(found))
    lost = evidence[np.arange(len(found)), region_of, None] - evidence  # by face and new region

    pairs = sides(by_face)[:, LEFT:].astype(int)
    face, neighbor = pairs[pairs.min(axis=1) != OUTSIDE].T
    shared = np.zeros(lost.shape)  # segments
    np.add.at(shared, (face, region_of[neighbor]), 1)
    saved = per_stroke + per_segment * shared
    gains = np.where(shared > 0, saved - lost, 0)

    chosen = _best_among_neighbors(gains.max(axis=1), face, neighbor)
    while len(chosen):
        renamed = region_of.copy()
        renamed[chosen] = gains[chosen].argmax(axis=1)
        yield relabeled(by_face, renamed), lost[chosen, renamed[chosen]].sum()
        chosen = chosen[: len(chosen) // 2]


def _evidence_by_face(by_face: np.ndarray, totals: np.ndarray, count: int) -> np.ndarray:
    """`(faces, regions)`: the total where a row leaves a face, less the total where it enters."""
    segment, rows, columns, signs = crossings(by_face, totals.shape[1:])
    left, right = by_face[segment, LEFT:].astype(int).T + 1  # OUTSIDE becomes 0
    sums = [
        np.bincount(right, shares, count + 1) - np.bincount(left, shares, count + 1)
        for shares in signs * totals[:, rows, columns]
    ]
    return np.column_stack([np.zeros(count + 1), *sums])[1:]


def _best_among_neighbors(gains: np.ndarray, face: np.ndarray, neighbor: np.ndarray) -> np.ndarray:
    """The faces that gain, and gain more than every neighbor, best first."""
    order = np.argsort(-gains)
    rank = np.argsort(order)
    beaten = np.zeros(len(gains), bool)
    beaten[face[rank[neighbor] < rank[face]]] = True
    return order[(gains > 0)[order] & ~beaten[order]]
