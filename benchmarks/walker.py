"""The random walker beside scikit-image's: time, accuracy, memory and quality.

    python -m benchmarks.walker [--full] [--scribbles FOLDER]

`--full` runs the peer on strokes at 1024² and on threshold seeds at 2048², and adds 12 megapixels.
"""

import argparse
import functools
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from skimage import data, segmentation

import segtools as st
from benchmarks.measure import cold_seconds, peak_megabytes, seconds, table
from benchmarks.scribbles import STROKE_KINDS, load_photos

IMAGES = ("camera", "astronaut", "coins")
SIDES = (128, 512, 1024, 2048)
# The peer's default, its direct solve, and its fastest setting that is accurate at its default β.
PEER_MODES = {"default": {}, "bf": {"mode": "bf"}, "cg_mg": {"mode": "cg_mg", "tol": 1e-5}}

Row = list[object]


def picture(name: str, rows: int, columns: int) -> np.ndarray:
    return np.array(Image.fromarray(getattr(data, name)()).resize((columns, rows)))


def strokes(image: np.ndarray, labels: int = 2) -> np.ndarray:
    """One bar per label, a hundredth of the image thick."""
    rows, columns = image.shape[:2]
    seeds = np.zeros((rows, columns), np.int32)
    for label in range(labels):
        top, left = rows * (2 * label + 1) // (2 * labels), columns * (1 + label % 2) // 5
        seeds[top : top + 1 + rows // 100, left : left + 2 * columns // 5] = label + 1
    return seeds


def peer(image: np.ndarray, seeds: np.ndarray, **options: object) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # about its own convergence
        axis = -1 if image.ndim == 3 else None
        return segmentation.random_walker(image, seeds, channel_axis=axis, **options)


def speed(seeder: Callable[[np.ndarray], np.ndarray], peer_up_to: int) -> Iterator[Row]:
    for side in SIDES:
        for name in IMAGES:
            image = picture(name, side, side)
            seeds = seeder(image)
            ours = seconds(functools.partial(st.random_walker, image, seeds))
            ratios = [
                seconds(functools.partial(peer, image, seeds, **options)) / ours
                if side <= peer_up_to
                else "–"
                for options in PEER_MODES.values()
            ]
            yield [f"{name} {side}²", 100 * float(np.mean(seeds == 0)), 1000 * ours, *ratios]


def accuracy(side: int) -> Iterator[Row]:
    for name, beta in zip((*IMAGES, "camera"), (0, 5, 100, 1e6), strict=True):
        image = picture(name, side, side)
        seeds = strokes(image, 3)
        found = st.random_walker(image, seeds, beta=beta).probabilities
        exact = st.graph_probabilities(st.grid_graph(*st.edge_weights(image, beta=beta)), seeds)
        errors = np.abs(found - exact).max(), np.abs(found.sum(axis=0) - 1).max()
        yield [f"{name} {side}²", beta, *map(float, (*errors, found.min(), found.max()))]


def prepared(rows: int, columns: int, labels: int = 2, mode: str = "") -> Callable[[], object]:
    """Our call on strokes, or the peer's in `mode`, warmed up."""
    solve = functools.partial(peer, mode=mode) if mode else st.random_walker
    small, image = picture("camera", 64, 64), picture("camera", rows, columns)
    solve(small, strokes(small))
    return functools.partial(solve, image, strokes(image, labels))


def memory(peer_up_to: int) -> Iterator[Row]:
    for side in SIDES[1:]:
        theirs = peak_megabytes(prepared, side, side, 2, "bf") if side <= peer_up_to else "–"
        yield [f"{side}²", peak_megabytes(prepared, side, side), theirs]


def shapes(full: bool) -> Iterator[Row]:
    cases = [(64, 64, 2), (300, 400, 2), (950, 1265, 2), (16, 16384, 2), (512, 512, 8)]
    for case in cases + full * [(3000, 4000, 2)]:
        time = 1000 * seconds(prepared(*case))
        yield [f"{case[0]} × {case[1]}", case[2], time, peak_megabytes(prepared, *case)]


def other_calls() -> Iterator[Row]:
    image = picture("camera", 512, 512)
    seeds = strokes(image)
    st.release_walkers(image, seeds, (0, 0), max_steps=1)
    for name, call in {
        "threshold_seeds": lambda: st.threshold_seeds(image),
        "edge_weights": lambda: st.edge_weights(image),
        "release_walkers, 50": lambda: st.release_walkers(image, seeds, (256, 256), rng=0),
    }.items():
        yield [name, 1000 * seconds(call)]
    setup = (
        "import skimage.data; image = skimage.data.camera()\n"
        "from segtools import random_walker, threshold_seeds"
    )
    first = "random_walker(image, threshold_seeds(image))._repr_png_()"
    yield ["first picture, no numba cache", 1000 * cold_seconds(setup, first)]


def quality(folder: str, full: bool) -> Iterator[Row]:
    photos = load_photos(folder)
    methods = {
        f"β = {beta}": lambda image, seeds, beta=beta: (
            st.random_walker(image, seeds, beta=beta).labels
        )
        for beta in ((1, 3, 5, 8, 20) if full else (5,))
    }
    if full:
        methods["scikit-image, bf, β = 3000"] = functools.partial(peer, beta=3000, mode="bf")
    for name, method in methods.items():
        scores = [[p.score(method(p.image, p.strokes[k])) for k in STROKE_KINDS] for p in photos]
        yield [name, *np.mean(scores, axis=0).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--scribbles", metavar="FOLDER")
    arguments = parser.parse_args()
    peer_up_to = 1024 if arguments.full else 512

    prepared(64, 64)
    header = ["Image", "Unmarked, %", "Time, ms", *(f"× {mode}" for mode in PEER_MODES)]
    table("Strokes, and speed-up over scikit-image", header, speed(strokes, peer_up_to))
    table("Threshold seeds", header, speed(st.threshold_seeds, 2 * peer_up_to))
    header = ["Image", "β", "Worst error", "Worst sum − 1", "Least", "Greatest"]
    table("Probabilities against a refined float64 solve", header, accuracy(peer_up_to))
    table("Peak memory with strokes, MB", ["Size", "Ours", "bf"], memory(peer_up_to))
    table("Other shapes", ["Size", "Labels", "Time, ms", "MB"], shapes(arguments.full))
    table("Other calls at 512²", ["Call", "Time, ms"], other_calls())
    if arguments.scribbles:
        table("Mean IoU", ["Method", *STROKE_KINDS], quality(arguments.scribbles, arguments.full))


if __name__ == "__main__":
    main()
