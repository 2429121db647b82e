"""Show that the snakes' constants lie on a plateau: halve and double each, one at a time.

Name some constants as arguments to try only those. Limits on size are left out, and so are the
constants of shading, soft edges and the correlation area, which these scenes do not call on.
"""

import importlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from unittest import mock

import numpy as np

import segtools as st
from benchmarks.measure import table
from segtools.course.synthetic.scenes import SCENES
from segtools.exercises.polygon_scenes import LAYOUTS

CONSTANTS = {
    "snakes.stages": ["SETTLED"],
    "snakes.blocks": ["BINS", "BLUR", "FEWEST_BLOCKS"],
    "snakes.search": ["DEVIATIONS", "WIDEST_BLUR", "ROUNDS"],
    "snakes.starts": ["MOST_BLOCKS"],
    "snakes.pointing": ["EVIDENCE_SHARE"],
    "snakes.free.contour": ["DOUBTFUL"],
    "snakes.free.level_set": ["MAX_SPEED", "PATIENCE"],
    "snakes.polygons.contour": ["LEAST_GAIN", "REPRICED_TURNS"],
    "fast.snakes.moves": ["FIRST_STEP", "LAST_STEP", "FIRST_SHIFT", "LAST_SHIFT", "SHALLOW"],
    "fast.snakes.edits": [
        "HOPELESS_MERGE",
        "HOPELESS_SPLIT",
        "NEAR_MISS",
        "NOTCH_NODES",
        "STRAIGHT",
    ],
}
NOISES = ("gaussian", "gamma", "poisson")
SNAKES = FREE, POLYGONS = [
    partial(snake, plain=True) for snake in (st.statistical_snake, st.polygon_snake)
]


def curved(**options: str) -> Iterator[float]:
    for seed, (name, noise) in enumerate(itertools.product(SCENES, NOISES)):
        image = st.noisy_image(st.scene(name), noise, (0.2, 0.3, 0.5)[seed // 2 % 3], seed=seed)
        yield st.anmp(FREE(image, **options).mask, st.scene(name))


def wrong_node_counts() -> Iterator[float]:
    for seed, (nodes, distance) in enumerate(itertools.product(range(5, 17), (0.3, 1))):
        mask = st.polygon_scene(nodes, seed=seed).mask
        result = POLYGONS(st.noisy_image(mask, NOISES[seed % 3], distance, seed=seed))
        yield 100 * (len(result.nodes) != nodes)


def three_regions() -> Iterator[float]:
    orders = np.array(list(itertools.permutations(range(3))))
    for seed, layout in enumerate(2 * LAYOUTS):
        truth = st.three_region_scene(layout, seed=seed).labels
        found = POLYGONS(st.noisy_regions(orders[seed % 6][truth], seed=seed), regions=3)
        yield min(100 * np.mean(order[found.labels - 1] != truth) for order in orders)


def pointed_at() -> Iterator[float]:
    """A disc beside a stronger split, from a dab, a patch and a loose outline."""
    rows, columns = np.indices((120, 160))
    away = np.hypot(rows - 60, columns - 40)
    for seed, (shift, radius) in enumerate(itertools.product((-2, 2, 6), (3, 8, 22))):
        image = np.random.default_rng(seed).normal(4.0 * (columns > 80) + shift * (away < 16))
        yield from (st.anmp(snake(image, away < radius).mask, away < 16) for snake in SNAKES)


def small_objects() -> Iterator[float]:
    rows, columns = np.indices((200, 240))
    one = np.hypot(rows - 60, columns - 170) < 9
    many = np.hypot(rows % 40 - 20, columns % 40 - 20) < 7
    fine = (rows % 16 < 5) & (columns % 16 < 5)
    for (truth, distance), snake in itertools.product([(one, 0.5), (many, 1), (fine, 4)], SNAKES):
        yield st.anmp(snake(st.noisy_image(truth, distance=distance)).mask, truth)


SCORES: dict[str, Callable[[], Iterable[float]]] = {
    "Cuts": curved,
    "Level set": lambda: curved(method="level_set"),
    "Node count": wrong_node_counts,
    "Three regions": three_regions,
    "Drawn start": pointed_at,
    "Small objects": small_objects,
}


def scores(module: str, name: str, factor: float) -> list[float]:
    """The errors and the CPU time with one constant scaled."""
    owner = importlib.import_module(f"segtools.{module}")
    value = getattr(owner, name)
    with mock.patch.object(owner, name, type(value)(value * factor)):
        for snake in SNAKES:
            snake(st.noisy_image(st.scene()))
        start = time.process_time()
        errors = [float(np.mean(list(score()))) for score in SCORES.values()]
    return [*errors, time.process_time() - start]


def scores_recompiled(*setting: object) -> list[float]:
    """A kernel keeps the constants that it was compiled with, so this takes a new Python."""
    code = f"from benchmarks.snake_constants import scores; print(scores{setting})"
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment))


def rows(chosen: list[str]) -> Iterator[list[object]]:
    yield ["as they are", "", *scores("snakes.stages", "SETTLED", 1)]
    for module, names in CONSTANTS.items():
        measure = scores_recompiled if module.startswith("fast") else scores
        for name, factor in itertools.product(names, (0.5, 2)):
            if name in chosen or not chosen:
                yield [name, f"× {factor}", *measure(module, name, factor)]


def main() -> None:
    chosen = [argument for argument in sys.argv[1:] if argument.isupper()]
    header = ["Constant", "Change", *SCORES, "Seconds"]
    table("The snakes' errors in %, with one constant changed", header, rows(chosen))


if __name__ == "__main__":
    main()
