"""The polygon snake's ideas one at a time, to try out by hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from segtools import PolygonResult, PolygonState
from segtools.fast.progress import interruptible, progress
from segtools.fast.snakes.edits import MERGE, MOVE, SPLIT
from segtools.fast.snakes.patches import edit_segments
from segtools.fast.snakes.segments import as_graph, as_records
from segtools.inputs import as_count, as_gray
from segtools.shapes.lines import crossings
from segtools.snakes.drawn import start_from_nodes
from segtools.snakes.laws import prepare
from segtools.snakes.polygons.contour import PolygonContour, running_totals
from segtools.snakes.polygons.drawn import as_polygon
from segtools.snakes.polygons.graph import without_frame
from segtools.snakes.stages import Snake, choose_steps
from segtools.snakes.view import View

MAX_SEGMENTS = 1000


def edge_sums(image: ArrayLike, nodes: ArrayLike) -> np.ndarray:
    """Each side's share in the sum of the pixels inside a polygon.

    Entry i belongs to the side from node i to the next. It adds up the rows' cumulative sums
    where that side crosses them: positive where rows leave the polygon, negative where they enter.
    A pixel whose center lies exactly on the outline counts on a top or left side only.
    """
    gray = as_gray(image)
    totals = np.pad(np.nancumsum(gray, axis=1, dtype=float), [(0, 0), (1, 0)])
    edges = as_polygon(nodes)
    side, rows, columns, signs = crossings(edges, gray.shape)
    return np.bincount(side, -signs * totals[rows, columns], len(edges))


@interruptible
def describe_polygon(
    image: ArrayLike,
    nodes: ArrayLike,
    *,
    law: str = "steps",
    steps: int | None = None,
    looks: float | None = None,
    correlation: float | None = None,
) -> PolygonResult:
    """Fit the laws to your own polygon, and measure its description length. No node moves.

    `nodes` are `(n, 2)` rows and columns. The keywords and the result are `polygon_snake`'s, so
    the two description lengths can be compared.
    """
    gray = as_gray(image)
    view = View.of(gray)
    model = prepare(view.apply(gray), law, steps=steps, looks=looks, correlation=correlation)
    snake = Snake(view, model, "polygons")
    state = choose_steps(start_from_nodes(snake, nodes))
    return snake.result(gray, [state], PolygonResult, "The polygon was given.")


def vary_node_count(result: PolygonResult, spread: int = 12) -> list[PolygonState]:
    """The contours with up to `spread` nodes fewer and more than a result's, fewest first.

    Nodes are removed or added one at a time, whatever that costs, where it costs least. Then
    all nodes are fitted again. The steps of the laws stay as they are.
    """
    spread = as_count(spread, "spread", 0, 200)
    if not 0 < len(result.segments) <= MAX_SEGMENTS:
        raise ValueError(
            f"This needs a contour of 1 to {MAX_SEGMENTS} segments, not {len(result.segments)}."
        )
    states = [PolygonState.of(result)]
    with progress("Varying the nodes", 2 * spread) as advance:
        for edit in (MERGE, SPLIT):
            states.reverse()
            for _ in range(spread):
                best = min(
                    _forced(edit, states[-1]),
                    key=lambda state: state.description_length,
                    default=None,
                )
                if best is None:
                    break
                states.append(_refitted(best))
                advance()
    return states


def _forced(edit: int, state: PolygonState) -> Iterator[PolygonState]:
    """The contours with one segment fewer or more."""
    contour = cast(PolygonContour, state.contour)
    prices = contour.prices(running_totals(state.model.evidence(state.fit)))
    prices, segments = prices._replace(least_gain=-np.inf), as_records(contour.graph)
    action = "add a node" if edit == SPLIT else "remove a node"
    for i in range(len(segments)):
        graph = as_graph(edit_segments(edit, segments, np.array([i]), prices)[0])
        if len(without_frame(graph)) != len(state.segments):
            yield replace(state, action=action, contour=replace(contour, graph=graph))


def _refitted(state: PolygonState) -> PolygonState:
    totals = running_totals(state.model.evidence(state.fit))
    for _, contour in cast(PolygonContour, state.contour).edited([MOVE], totals):
        state = replace(state, contour=contour)
    return state
