"""Marks for the random walker: numbers on a tiny grid, its edges, and walkers on their way."""

import numpy as np

from segtools import Walks
from segtools.files.pictures import PALETTE
from segtools.plots.layers import RED, WHITE, Dots, Heat, Line, Mark, Text
from segtools.plots.panels import Picture


def chance_map(chances: np.ndarray, name: str = "probability") -> Heat:
    """Probabilities from dark blue at 0 to yellow at 1."""
    return Heat(chances, name, 0, 1, colormap="cividis")


def chance_table(title: str, chances: np.ndarray, name: str = "probability") -> Picture:
    """A tiny grid of probabilities, each written on its pixel."""
    numbers = [
        Text(column, row, "black" if chance > 0.5 else WHITE, text=f"{chance:.2f}")
        for (row, column), chance in np.ndenumerate(chances)
    ]
    return Picture(title, chance_map(chances, name), *numbers)


def grid_edges(down: np.ndarray, across: np.ndarray) -> list[Line]:
    """A tiny grid's edges, each as thick as its weight."""
    return [
        Line.through([pixel, np.add(pixel, step)], RED, width=0.3 + 7 * float(weight))
        for weights, step in [(down, (1, 0)), (across, (0, 1))]
        for pixel, weight in np.ndenumerate(weights)
    ]


def walk_replay(walks: Walks, times: np.ndarray, **style: float) -> dict[float, list[Mark]]:
    """For each number of steps in `times`, the walkers and the trails behind them.

    A walker is white until it arrives, and then takes its label's color. Positions are nudged
    within their pixels, so that a step taken twice shows twice.
    """
    nudge = np.random.default_rng(0)
    paths = [path + nudge.uniform(-0.25, 0.25, path.shape) for path in walks.paths]
    replay = {}
    for time in times:
        trails: list[Mark] = []
        heads: dict[str, list[np.ndarray]] = {}
        for path, label, steps in zip(paths, walks.arrivals, walks.steps, strict=False):
            upto = len(path) if time >= steps else 1 + int(time * (len(path) - 1) // steps)
            color = PALETTE[(int(label) - 1) % len(PALETTE)] if label and time >= steps else WHITE
            trails.append(Line.through(path, color, upto=upto, **style))
            heads.setdefault(color, []).append(path[upto - 1])
        dots = [Dots.through(points, color, ringed=True) for color, points in heads.items()]
        replay[time] = [*trails, *dots, Dots.through(walks.paths[0][0], RED, size=8, ringed=True)]
    return replay
