"""Remove the faces that do not pay for their outlines."""

import math

import numpy as np

from segtools.snakes.polygons.description import Description, describe
from segtools.snakes.polygons.faces import faces, sides
from segtools.snakes.polygons.graph import LEFT, OUTSIDE, relabeled
from segtools.snakes.polygons.tables import SumTable, region_sums


def prune(now: Description, table: SumTable, costs: np.ndarray, fitted: bool) -> Description:
    """Give faces to a neighboring region where that shortens the description.

    Until the nodes are `fitted`, a face is charged for no more than a triangle, the least that
    its outline may yet come to. `costs` are the model's, for the present laws.
    """
    strokes, segments = now.measures[:2]
    if segments == 0:
        return now
    regions, count = len(now.sums), len(now.graph)
    found = faces(now.graph)
    region_of = np.array([face.region for face in found])
    owners = np.full(2 * count, OUTSIDE)
    for number, face in enumerate(found):
        owners[np.concatenate(face.rings)] = number
    by_face = np.column_stack([now.graph[:, :LEFT], owners[:count], owners[count:]])
    face_costs = region_sums(by_face, table, len(found)) @ costs.T

    inner = sides(by_face)[:, LEFT:].astype(int)
    face, neighbor = inner[inner.min(axis=1) != OUTSIDE].T
    shared = np.zeros((len(found), regions))
    np.add.at(shared, (face, region_of[neighbor]), 1)
    per_stroke = math.log(max(table.data.size / table.code.area, 1) * segments)
    per_segment = (now.terms[2] - strokes * per_stroke) / segments
    saved = per_stroke + per_segment * (shared if fitted else np.minimum(shared, 3))
    own = face_costs[np.arange(len(found)), region_of, None]
    gains = np.where(shared > 0, saved + own - face_costs, 0)

    chosen = _apart(gains.max(axis=1), face, neighbor)
    while chosen:  # the gains are estimates, so the exact length has the last word
        renamed = region_of.copy()
        renamed[chosen] = gains[chosen].argmax(axis=1)
        pruned = describe(relabeled(by_face, renamed), table, regions)
        if pruned.length < now.length:
            return pruned
        chosen = chosen[: len(chosen) // 2]
    return now


def _apart(gains: np.ndarray, face: np.ndarray, neighbor: np.ndarray) -> list[int]:
    """The faces that gain, and gain more than every neighbor, best first."""
    order = np.argsort(-gains)
    rank = np.argsort(order)
    beaten = np.zeros(len(gains), bool)
    beaten[face[rank[neighbor] < rank[face]]] = True
    return order[(gains > 0)[order] & ~beaten[order]].tolist()
