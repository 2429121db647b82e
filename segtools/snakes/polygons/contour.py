"""The polygonal contour: its description length, and the edits that shorten it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segtools.fast.snakes.edits import DROP, EDITS, MOVE
from segtools.fast.snakes.patches import edit_segments
from segtools.fast.snakes.segments import VACANT, Prices, as_graph, as_records
from segtools.snakes.polygons.graph import HEAD, LEFT, TAIL, pen_strokes, rasterize, without_frame
from segtools.snakes.polygons.pruning import without_faces
from segtools.snakes.polygons.tracing import trace

ACTIONS = ("drop nodes", "move nodes", "merge nodes", "add nodes")
LEAST_GAIN = 0.05  # nats
REPRICED_TURNS = 12  # after which the prices stay, so that no two edits undo each other for ever
# Up to these sizes, each segment's edit is a move of its own, to be watched in a replay.
WATCHED_SEGMENTS, WATCHED_PIXELS = 24, 256 * 256
MOST_CRACKS = 1 << 17  # between pixels; a more ragged start is traced on larger cells


@dataclass(frozen=True, eq=False)
class PolygonContour:
    """A graph on an image of `shape`, in which `area` pixels make one independent sample."""

    graph: np.ndarray
    shape: tuple[int, ...]
    area: float
    is_fitted: bool = False  # it was traced along its edge, and needs only fewer nodes
    position_length = 0.0  # Δ_C includes it

    @classmethod
    def around(cls, labels: np.ndarray, side: int, area: float) -> "PolygonContour":
        """Trace labels that are constant on cells of `side` pixels. The edits do the rest."""
        cracks = np.count_nonzero(labels[1:] != labels[:-1])
        side *= math.ceil(max(labels.size**0.25 / 16, math.sqrt(cracks / MOST_CRACKS)) / side)
        middles = (np.arange(side // 2, n + side // 2, side).clip(max=n - 1) for n in labels.shape)
        return cls(trace(labels[np.ix_(*middles)], labels.shape, side), labels.shape, area)

    @cached_property
    def length(self) -> float:
        """Δ_C = n log N + (n + 1) log p + p [2 log 2e + log(m_x m_y)].

        The image has N samples. The contour takes n pen strokes and has p segments, whose mean
        width and height are m_x and m_y.
        """
        p, m_y, m_x = self._extents()
        if p == 0:
            return 0.0
        n, samples = pen_strokes(without_frame(self.graph)), math.prod(self.shape) / self.area
        starts = n * math.log(max(samples, 1)) + (n + 1) * math.log(p)
        return starts + p * (2 * math.log(2 * math.e) + math.log(m_x * m_y))

    def labels(self) -> np.ndarray:
        return rasterize(self.graph, self.shape)

    def moves(self, evidence: np.ndarray) -> Iterator[tuple[str, "PolygonContour"]]:
        """Edit the segments, and remove faces, until neither shortens the description."""
        totals, contour = running_totals(evidence), self
        del evidence
        # A traced outline is a staircase. Dropping nodes is the cheapest way to thin it out.
        for action, contour in self.edited([DROP], totals):
            yield action, contour
        if self.is_fitted and len(contour.graph) > 4 * WATCHED_SEGMENTS:
            # On hundreds of fitted nodes, more than one round would take long and move no outline.
            if pruned := contour._pruned(totals):
                yield "remove faces", (contour := pruned)
            yield from contour.edited([MOVE, DROP], totals, turns=2)
            return
        settled: PolygonContour | None = None
        while contour is not settled:
            for action, contour in contour.edited(EDITS, totals):  # noqa: B020
                yield action, contour
            settled = contour
            while pruned := contour._pruned(totals):
                yield "remove faces", (contour := pruned)

    def edited(
        self, edits: Sequence[int], totals: np.ndarray, turns: int | None = None
    ) -> Iterator[tuple[str, "PolygonContour"]]:
        """Take `turns` with some kinds of edit, or else until all have failed on every segment."""
        contour, segments = self, as_records(self.graph)
        watched = math.prod(self.shape) <= WATCHED_PIXELS
        for turn, edit in enumerate(itertools.islice(itertools.cycle(edits), turns)):
            if not np.any(~segments["tried"] & sum(1 << kind for kind in edits)):
                return
            if turn < REPRICED_TURNS:
                prices = contour.prices(totals)
            waiting = np.flatnonzero(~segments["tried"] & 1 << edit)
            for chosen in (
                waiting[:, None] if watched and len(segments) <= WATCHED_SEGMENTS else [waiting]
            ):
                segments, kept = edit_segments(edit, segments, chosen, prices)
                if kept:
                    yield ACTIONS[edit], (contour := replace(self, graph=as_graph(segments)))
            segments = segments[segments["tail"] != VACANT]

    def prices(self, totals: np.ndarray) -> Prices:
        """What one more segment, row or column adds to Δ_C: the derivatives of `length`.

        Δ_C is concave, so an edit that gains at these prices gains at least as much in truth.
        """
        p, *means = self._extents()
        sample, floored = math.sqrt(self.area), means.count(0.5)
        per_segment = math.log(4 * math.prod(means)) + floored + 2 / max(p, 1)
        per_row, per_column = (0.0 if mean == 0.5 else 1 / (mean * sample) for mean in means)
        return Prices(totals, per_segment, per_row, per_column, LEAST_GAIN, sample)

    def _extents(self) -> tuple[int, float, float]:
        """p, and the segments' mean extents m_y and m_x in samples.

        These are at least ½, or a contour of horizontal segments would cost minus infinity.
        """
        segments = without_frame(self.graph)
        spans = np.abs(segments[:, HEAD:LEFT] - segments[:, TAIL:HEAD]).sum(axis=0)
        m_y, m_x = np.maximum(spans / max(len(segments), 1) / math.sqrt(self.area), 0.5).tolist()
        return len(segments), m_y, m_x

    def _pruned(self, totals: np.ndarray) -> "PolygonContour | None":
        """A shorter description with fewer faces, if there is one."""
        p, m_y, m_x = self._extents()
        if p == 0:
            return None
        per_stroke = math.log(max(math.prod(self.shape) / self.area, 1) * p)
        per_segment = 2 * math.log(2 * math.e) + math.log(m_x * m_y)
        for graph, lost in without_faces(self.graph, totals, per_stroke, per_segment):
            if (pruned := replace(self, graph=graph)).length + lost < self.length:
                return pruned
        return None


def running_totals(evidence: np.ndarray) -> np.ndarray:
    """`(regions − 1, H, W + 1)`: entry [u − 1, row, c] sums r for region u over c pixels."""
    totals = np.zeros(np.add(evidence.shape, (0, 0, 1)), np.float32)
    np.cumsum(evidence, axis=2, out=totals[..., 1:])
    return totals
