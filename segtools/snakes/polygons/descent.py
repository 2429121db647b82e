"""Shorten a description by editing its graph, until no edit helps."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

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
WATCHED_SEGMENTS, WATCHED_PIXELS = 24, 256 * 256  # up to here, each segment is a step to replay
MAX_ROUNDS = 12
SETTLED_LAWS = 1e-3  # nats per pixel that fitting the laws anew would gain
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
        codes, costs = code_table(model, now.sums), model.costs(now.sums)
        for edits in ((DROP,), EDITS):
            now = settled = edit_until_settled(now, edits, table, codes, report, tick)
            while (pruned := prune(now, table, costs, edits == EDITS)) is not now:
                report("remove faces", now := pruned)
                tick()
        del codes
        refit_gain = np.sum(now.sums * (costs - model.costs(now.sums)))
        if now is settled and refit_gain * model.code.area < SETTLED_LAWS * model.data.size:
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
    """Take turns with some kinds of edit, until all have failed on every segment."""
    work = np.column_stack([now.graph, np.zeros(len(now.graph))])
    sums = np.vstack([now.sums, np.zeros_like(now.sums[0])])  # the last row is OUTSIDE's
    totals = totals_of(now, table)
    for edit in itertools.cycle(edits):
        untried = ~work[:, TRIED].astype(int) & sum(1 << kind for kind in edits)
        if not untried.any():
            break
        for boxes, rows in _steps(work, np.flatnonzero(untried & 1 << edit), table):
            accepted = 0
            for box in boxes:
                patch, chosen, rest, known = _cut_out(work, box, table)
                chosen = chosen[rows]
                if edit == SPLIT:
                    patch = np.vstack([patch, np.full((len(chosen), TRIED + 1), VACANT)])
                accepted += try_edits(edit, patch, chosen, known, codes, totals, table, sums)
                work = np.concatenate([rest, patch[patch[:, TRIED] != VACANT]])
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


def _steps(
    work: np.ndarray, waiting: np.ndarray, table: SumTable
) -> list[tuple[Iterable[np.ndarray | None], slice]]:
    """The boxes and the rows that each step edits. The box None is the whole graph."""
    if len(work) <= WATCHED_SEGMENTS and table.data.size <= WATCHED_PIXELS:
        return [([None], slice(row, row + 1)) for row in waiting[::-1]]
    if len(waiting) == 0:
        return []
    whole = len(work) <= 2 * PATCH_SEGMENTS
    return [([None] if whole else _boxes(_middles(work[waiting])), slice(None))]


def _boxes(points: np.ndarray) -> Iterator[np.ndarray]:
    low, high = points.min(axis=0), points.max(axis=0)
    if len(points) <= PATCH_SEGMENTS:
        yield np.array([low, high])
    else:
        for half in np.array_split(points[np.argsort(points[:, np.argmax(high - low)])], 2):
            yield from _boxes(half)


def _cut_out(
    work: np.ndarray, box: np.ndarray | None, table: SumTable
) -> tuple[np.ndarray, np.ndarray, np.ndarray, Box]:
    """The patch that edits in a box may touch, its rows in the box, the rest, and its extent.

    Crossing tests scan the patch alone, which keeps an edit's cost apart from the graph's size.
    """
    frame = frame_of(table)
    if box is None:
        return work, np.arange(len(work)), work[:0], frame
    tails, heads = work[:, TAIL:HEAD], work[:, HEAD:LEFT]
    low, high = np.minimum(tails, heads), np.maximum(tails, heads)
    inner = np.minimum(work[:, LEFT], work[:, RIGHT]) != OUTSIDE
    known = box
    for _ in range(2):  # an edit refits the neighbors too
        near = _overlap(low, high, known) & inner
        reached = np.vstack([known, low[near], high[near]])
        known = np.array([reached.min(axis=0), reached.max(axis=0)])
    margin = PATCH_MARGIN * table.code.area**0.5
    known = np.clip([known[0] - margin, known[1] + margin], frame[:2], frame[2:])
    near = _overlap(low, high, known)
    middles = _middles(work[near])
    chosen = np.flatnonzero(_overlap(middles, middles, box))
    return work[near], chosen, work[~near], tuple(known.ravel())


def _middles(graph: np.ndarray) -> np.ndarray:
    return (graph[:, TAIL:HEAD] + graph[:, HEAD:LEFT]) / 2


def _overlap(low: np.ndarray, high: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Which of many boxes, given by their corners, overlap one box."""
    by_axis = (high >= box[0]) & (low <= box[1])
    return by_axis[:, 0] & by_axis[:, 1]
