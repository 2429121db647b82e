"""Shorten a description by editing its graph, until no edit helps."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from segtools.snakes.laws import Model
from segtools.snakes.polygons.description import Description, price
from segtools.snakes.polygons.edits import DROP, EDITS, MERGE, SPLIT, try_edits
from segtools.snakes.polygons.graph import (
    HEAD,
    LEFT,
    OUTSIDE,
    RIGHT,
    TAIL,
    Box,
    pen_strokes,
    without_frame,
)
from segtools.snakes.polygons.moves import PIXELS, STROKES, TRIED, VACANT
from segtools.snakes.polygons.pruning import prune
from segtools.snakes.polygons.tables import SumTable, code_table

PATCH_SEGMENTS = 96
PATCH_MARGIN = 16  # pixels, or samples where the noise is correlated
MAX_ROUNDS = 12
ACTIONS = ("drop nodes", "move nodes", "merge nodes", "add nodes")

Report = Callable[[str, Description], None]


def descend(
    now: Description, model: Model, table: SumTable, report: Report, tick: Callable[[], None]
) -> Description:
    """Alternate between editing the graph and fitting the laws.

    `report` hears of every step, and `tick` is called often, to show progress.
    """
    for _ in range(MAX_ROUNDS):
        if now.measures[1] == 0:
            break
        before, codes, costs = now, code_table(model, now.sums), model.costs(now.sums)
        for edits in ((DROP,), EDITS):
            now = edit_until_settled(now, edits, table, codes, report, tick)
            while (pruned := prune(now, table, costs, edits == EDITS)) is not now:
                report("remove faces", now := pruned)
                tick()
        del codes
        # A gain below a nat per ten segments no longer shows in the picture.
        if before.length - now.length < 1 + now.measures[1] / 10:
            break
    return now


def edit_until_settled(
    now: Description,
    edits: Sequence[int],
    table: SumTable,
    codes: np.ndarray,
    report: Report,
    tick: Callable[[], None],
) -> Description:
    """Try consecutive kinds of edit until all fail on every segment, cheapest kind first."""
    work = np.column_stack([now.graph, np.zeros(len(now.graph))])
    sums = np.vstack([now.sums, np.zeros_like(now.sums[0])])  # the last row is OUTSIDE's
    totals = totals_of(now, table)
    while (edit := max(int(work[:, TRIED].min()), edits[0])) in edits:
        work[:, TRIED] = np.maximum(work[:, TRIED], edit)
        accepted = 0
        for group in _groups(_middles(work[work[:, TRIED] == edit])):
            patch, rest, known = _cut_out(work, group, table)
            chosen = np.flatnonzero(_within(_middles(patch), group))
            patch = np.vstack([patch, np.full((len(chosen) * (edit == SPLIT), TRIED + 1), VACANT)])
            accepted += try_edits(edit, patch, chosen, known, codes, totals, table, sums)
            work = np.vstack([rest, patch[patch[:, TRIED] != VACANT]])
            tick()
        if accepted:
            graph = work[:, :TRIED].copy()
            if edit == MERGE:  # which may have joined two junctions
                totals[STROKES] = pen_strokes(without_frame(graph))
            now = price(graph, sums[:-1].copy(), tuple(totals[STROKES:PIXELS]), table)
            report(ACTIONS[edit], now)
    return now


def totals_of(now: Description, table: SumTable) -> np.ndarray:
    """The running totals that the kernels keep. The pixels' code length counts from zero."""
    return np.array([0, *now.measures, table.data.size, table.code.area], float)


def frame_of(table: SumTable) -> Box:
    return -0.5, -0.5, table.data.shape[0] - 0.5, table.data.shape[1] - 0.5


def _groups(points: np.ndarray) -> Iterator[np.ndarray]:
    """Boxes, as two corners, that each hold a few of the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    if len(points) <= PATCH_SEGMENTS:
        yield np.array([low, high])
    else:
        for half in np.array_split(points[np.argsort(points[:, np.argmax(high - low)])], 2):
            yield from _groups(half)


def _cut_out(
    work: np.ndarray, box: np.ndarray, table: SumTable
) -> tuple[np.ndarray, np.ndarray, Box]:
    """The segments that edits in a box may touch, the other segments, and the area known."""
    frame = frame_of(table)
    if len(work) <= 2 * PATCH_SEGMENTS:
        return work, work[:0], frame
    tails, heads = work[:, TAIL:HEAD], work[:, HEAD:LEFT]
    low, high = np.minimum(tails, heads), np.maximum(tails, heads)
    inner = np.minimum(work[:, LEFT], work[:, RIGHT]) != OUTSIDE

    def touching(box: np.ndarray) -> np.ndarray:
        overlap = (high >= box[0]) & (low <= box[1])
        return overlap[:, 0] & overlap[:, 1]

    for _ in range(3):  # a merge refits the neighbors of a neighbor
        near = touching(box) & inner
        box = np.array([np.vstack([box, low[near]]).min(0), np.vstack([box, high[near]]).max(0)])
    margin = PATCH_MARGIN * table.code.area**0.5
    box = np.clip([box[0] - margin, box[1] + margin], frame[:2], frame[2:])
    near = touching(box)
    return work[near], work[~near], tuple(box.ravel())


def _middles(graph: np.ndarray) -> np.ndarray:
    return (graph[:, TAIL:HEAD] + graph[:, HEAD:LEFT]) / 2


def _within(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.all((points >= box[0]) & (points <= box[1]), axis=1)
