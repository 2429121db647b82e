"""Checks for lesson 6."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from segtools import Polygon, describe_polygon, edge_sums, polygon_snake
from segtools.course.synthetic.noise import noisy_image
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.exercises.polygon_scenes import polygon_scene

_TABLE = np.array([0, 3, 4, 8, 9, 14, 23])

run_sum = FunctionExercise(
    solution=lambda table, first, last: table[last + 1] - table[first],
    cases=lambda: [(_TABLE, 1, 3), (_TABLE, 2, 2), (_TABLE, 0, 5)],
    random_case=lambda rng: (
        np.append(0, rng.integers(1, 10, 8).cumsum()),
        *np.sort(rng.integers(0, 8, 2)),
    ),
    hints=(
        "Subtract one entry of the table from another.",
        "The pixels up to and including column last are the first last + 1 pixels.",
    ),
    mistakes={
        "That leaves out the last pixel: table[last] stops just before it.": (
            lambda table, first, last: table[last] - table[first]
        ),
        "That leaves out the first pixel: table[first + 1] already includes it.": (
            lambda table, first, last: table[last + 1] - table[first + 1]
        ),
        "This table starts with a 0, so column c's running total is table[c + 1].": (
            lambda table, first, last: table[last] - table[first - 1]
        ),
        "The table holds running totals, not pixels. There is nothing left to add up.": (
            lambda table, first, last: table[first : last + 1].sum()
        ),
    },
    praise="Two look-ups, however long the run is.",
)

_POLYGONS = [
    np.array([(10.0, 10.0), (10.0, 70.0), (50.0, 30.0)]),
    np.array([(5.5, 20.0), (12.0, 61.5), (40.0, 55.0), (33.0, 41.0), (47.5, 8.0)]),
]


def _random_polygon(rng: np.random.Generator) -> np.ndarray:
    """Nodes in clockwise order, on an image of 40 × 40 pixels."""
    count = rng.integers(3, 7)
    angles = 2 * np.pi * (np.arange(count) + rng.uniform(0, 0.3, count)) / count
    return (20 + rng.uniform(11, 14, count) * [np.sin(angles), np.cos(angles)]).T.round(2)


def _closed(nodes: np.ndarray) -> np.ndarray:
    return np.abs(nodes - np.roll(nodes, 1, axis=0))


def _length(
    extents: np.ndarray, pixels: int, log: Callable[[float], float] = np.log, strokes: int = 1
) -> float:
    sides = len(extents)
    per_side = 2 * log(2 * np.e) + log(extents.mean(axis=0).prod())
    return strokes * log(pixels) + (strokes + 1) * log(sides) + sides * per_side


polygon_length = FunctionExercise(
    solution=lambda nodes, pixels: _length(_closed(nodes), pixels),
    cases=lambda: [(_POLYGONS[0], 6400), (_POLYGONS[1], 4096)],
    random_case=lambda rng: (_random_polygon(rng), int(rng.integers(2000, 10**6))),
    numpy_alone=True,
    hints=(
        "One closed polygon has n = 1, and as many sides as nodes.",
        "np.roll(nodes, 1, axis=0) gives the node before each node.",
        "The mean of np.abs(nodes - those) along axis 0 gives m_y and m_x.",
    ),
    mistakes={
        "The side from the last node back to the first is missing. Use np.roll.": (
            lambda nodes, pixels: _length(np.abs(np.diff(nodes, axis=0)), pixels)
        ),
        "np.diff gives p − 1 sides. The means need the one that closes the polygon too.": (
            lambda nodes, pixels: _length(
                np.broadcast_to(np.abs(np.diff(nodes, axis=0)).mean(axis=0), nodes.shape), pixels
            )
        ),
        "That is in bits. Nats need the natural logarithm, np.log.": (
            lambda nodes, pixels: _length(_closed(nodes), pixels, np.log2)
        ),
        "n is not the number of nodes. For one closed polygon, the pen is put down once.": (
            lambda nodes, pixels: _length(_closed(nodes), pixels, strokes=len(nodes))
        ),
    },
    praise="Doubling a polygon's size adds only log 4 per side. A free contour would cost double.",
)

_SCENE = polygon_scene(6, seed=11)
CLOSE_ENOUGH = 200  # nats; nodes that are each a pixel off cost about 140


def contest_image() -> np.ndarray:
    """The simulated image of the third exercise."""
    return noisy_image(_SCENE.mask, "gaussian", 0.2)


def _judge_polygon(drawn: Any) -> str:
    """`drawn` is an explorer's list of shapes, or the nodes themselves."""
    nodes = drawn[-1].points if isinstance(drawn[-1], Polygon) else drawn
    image = contest_image()
    yours, rival = describe_polygon(image, nodes), polygon_snake(image, plain=True)
    behind = yours.description_length - rival.description_length
    if behind <= CLOSE_ENOUGH:
        return ""
    counts = f"You have {len(yours.nodes)} nodes, and it has {len(rival.nodes)}."
    return f"Your description is {behind:.0f} nats longer than the snake's. {counts}"


close_to_the_snake = ValueExercise(
    _judge_polygon,
    mistakes=lambda: {
        "You have 3 nodes": _SCENE.outlines[0][::2],
        "You have 6 nodes": _SCENE.outlines[0] + 3,
        "You have 12 nodes": polygon_scene(12).outlines[0],
        "crosses or touches itself": _SCENE.outlines[0][[0, 3, 1, 4, 2, 5]],
    },
    hints=(
        "Press on a side to add a node, and double-click a node to delete it.",
        "When the count is right, nudge each node in turn, and keep what shortens the description.",
    ),
    praise="A node between long sides matters most: moving it sweeps the most pixels.",
)


def _smallest_bump(cost: float, gain: float, base: float) -> float:
    return 2 * cost / (gain * base)


smallest_bump = FunctionExercise(
    solution=lambda cost, distance, base: _smallest_bump(cost, 4 * distance, base),
    cases=lambda: [(7.0, 0.3, 20.0), (6.0, 1.0, 50.0)],
    random_case=lambda rng: tuple(rng.uniform([4, 0.05, 10], [10, 2, 80]).round(2)),
    hints=(
        "The pixels that change region form a triangle on the side.",
        "Set 4B times its area equal to the node's cost, and solve for the height.",
    ),
    mistakes={
        "The bump is a triangle, whose area is half of base times height.": (
            lambda cost, distance, base: _smallest_bump(cost, 8 * distance, base)
        ),
        "Each pixel gains 4 B nats, not B.": _smallest_bump,
    },
    praise="On a long side, a bend of under a pixel is worth a node.",
)


_AROUND = np.array([(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)])


def _sum_inside(evidence: np.ndarray, nodes: np.ndarray, k: int, place: np.ndarray) -> float:
    moved = nodes.copy()
    moved[k] = place
    return edge_sums(evidence, moved).sum()


def _best_place(
    evidence: np.ndarray, nodes: np.ndarray, k: int, step: int, shifts: np.ndarray = _AROUND
) -> np.ndarray:
    return max(nodes[k] + step * shifts, key=lambda place: _sum_inside(evidence, nodes, k, place))


def _compare_places(
    place: Any, best: np.ndarray, evidence: np.ndarray, nodes: np.ndarray, k: int, step: int
) -> str:
    """Two places can hold the same pixels, and either is then right."""
    if np.shape(place) != (2,) or not np.isclose(nodes[k] + step * _AROUND, place).all(1).any():
        return f"It returns {place!r}, which is not one of the nine places."
    got, most = (_sum_inside(evidence, nodes, k, each) for each in (place, best))
    return (
        ""
        if np.isclose(got, most)
        else f"Its place has a sum of {got:.1f}, and the best {most:.1f}."
    )


best_place = FunctionExercise(
    solution=_best_place,
    random_case=lambda rng: (
        rng.normal(size=(40, 40)),
        _random_polygon(rng),
        rng.integers(3),
        rng.integers(1, 3),
    ),
    compare=_compare_places,
    hints=(
        "Loop over down and across, each in (-step, 0, step).",
        "For each, copy nodes, shift row k of the copy, and take the sum inside.",
        "Remember the largest sum and its place. Sums can be negative, so start from -np.inf.",
    ),
    mistakes={
        "That is the place with the smallest sum. You want the largest.": (
            lambda evidence, *rest: _best_place(-evidence, *rest)
        ),
        "The node must be allowed to stay where it is.": (
            partial(_best_place, shifts=_AROUND[_AROUND.any(axis=1)])
        ),
    },
    praise="Repeat that for every node, with a shrinking step, and you have a polygon snake.",
)
