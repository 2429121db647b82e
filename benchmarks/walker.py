"""The random walker beside scikit-image's: time, accuracy, memory and quality.

    python -m benchmarks.walker [--full] [--scribbles FOLDER] [--hearts FOLDER]

`--full` runs the peer on strokes at 1024² and on threshold seeds at 2048², and adds 12 megapixels,
255 labels and 256³ voxels. `--hearts` takes .npz files with `image`, `seeds` and `truth` of shape
(Z, H, W), in which label 1 is the background and the spacing is (7, 1, 1).
"""

import argparse
import functools
import itertools
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import data, segmentation

import segtools as st
from benchmarks.measure import cold_seconds, peak_megabytes, seconds, table
from benchmarks.scribbles import STROKE_KINDS, load_photos

IMAGES = ("camera", "astronaut", "coins")
SIDES = (128, 512, 1024, 2048)
# The peer's default, its direct solve, and its fastest setting that is accurate at its default β.
PEER_MODES: dict[str, dict[str, object]] = {
    "default": {},
    "bf": {"mode": "bf"},
    "cg_mg": {"mode": "cg_mg", "tol": 1e-5},
}

Row = list[object]


def picture(name: str, rows: int, columns: int) -> np.ndarray:
    return np.array(Image.fromarray(getattr(data, name)()).resize((columns, rows)))


def strokes(image: np.ndarray, labels: int = 2) -> np.ndarray:
    """One bar per label, a hundredth of the image thick."""
    rows, columns = image.shape[:2]
    seeds = np.zeros((rows, columns), np.int32)
    for label in range(labels):
        top, left = rows * (2 * label + 1) // (2 * labels), columns * (1 + label % 2) // 5
        seeds[top : top + 1 + rows // max(100, 2 * labels), left : left + 2 * columns // 5] = (
            label + 1
        )
    return seeds


def peer(image: np.ndarray, seeds: np.ndarray, **options: object) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # about its own convergence
        axis = -1 if image.ndim > seeds.ndim else None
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
    for name, beta in zip((*IMAGES, "camera"), (0, 20, 130, 1e6), strict=True):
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
    for case in cases + full * [(3000, 4000, 2), (1250, 1250, 255)]:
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


def volume(name: str, side: int) -> tuple[np.ndarray, np.ndarray]:
    """A cube with seeds on one plane: the brain with three labels, or a simulated noisy ball.

    Or simulated smooth blobs, with seeds scattered through them.
    """
    seeds, middle = np.zeros((side,) * 3, np.int32), side // 2
    if name == "brain":
        samples = [st.sample("brain"), st.sample("brain_ventricles")]
        zoom = side / np.array(samples[0].shape)
        image, ventricles = (ndimage.zoom(each, zoom, order=1) for each in samples)
        lines = np.s_[int(0.41 * side), :: side // 8]
        seeds[lines] = 1 + (image[lines] > 0) + ventricles[lines]
        return image, seeds
    if name == "blobs":
        rng = np.random.default_rng(0)
        field = ndimage.gaussian_filter(rng.standard_normal(seeds.shape, np.float32), side / 25)
        return field / field.std(), (rng.random(seeds.shape) < 3e-4) * (1 + (field > 0))
    z, y, x = np.ogrid[:side, :side, :side]
    ball = (z - middle) ** 2 + (y - middle) ** 2 + (x - middle) ** 2 < (0.3 * side) ** 2
    seeds[middle, side // 20], seeds[middle, middle, side // 3 : -side // 3] = 1, 2
    return ball + np.random.default_rng(0).standard_normal(ball.shape, np.float32) / 4, seeds


def prepared_volume(name: str, side: int) -> Callable[[], object]:
    st.random_walker(*volume("ball", 20))
    return functools.partial(st.random_walker, *volume(name, side))


def volumes(full: bool) -> Iterator[Row]:
    for side in (50, 100, 256)[: 3 if full else 2]:
        for name in ("brain", "ball", "blobs"):
            ours = seconds(prepared_volume(name, side))
            theirs = functools.partial(peer, *volume(name, side)) if side <= 100 else None
            ratios = [
                seconds(functools.partial(theirs, **PEER_MODES[mode])) / ours if theirs else "–"
                for mode in ("default", "cg_mg")
            ]
            yield [f"{name} {side}³", ours, peak_megabytes(prepared_volume, name, side), *ratios]


def hearts(folder: str) -> Iterator[Row]:
    scans = [np.load(path) for path in sorted(Path(folder).glob("*.npz"))]
    methods: dict[str, Callable[..., np.ndarray]] = {
        "segtools": lambda *problem: st.random_walker(*problem, spacing=(7, 1, 1)).labels,
        "scikit-image": functools.partial(peer, spacing=(7, 1, 1)),
    }
    for name, method in methods.items():
        scores: dict[int, list[float]] = {1: [], 2: []}
        for scan, step in itertools.product(scans, scores):
            seeds, truth = np.zeros(scan["seeds"].shape, int), scan["truth"]
            seeds[::step] = scan["seeds"][::step]
            labels = method(scan["image"], seeds)
            scores[step] += [st.dice(labels == k, truth == k) for k in np.unique(truth)[1:]]
        yield [name, *(float(np.mean(each)) for each in scores.values())]


def quality(folder: str, full: bool) -> Iterator[Row]:
    photos = load_photos(folder)
    methods = {
        f"β = {beta}": lambda image, seeds, beta=beta: (
            st.random_walker(image, seeds, beta=beta).labels
        )
        for beta in ((5, 10, 20, 40, 130) if full else (20,))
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
    parser.add_argument("--hearts", metavar="FOLDER")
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
    table("Volumes", ["Volume", "Time, s", "MB", "× default", "× cg_mg"], volumes(arguments.full))
    if arguments.hearts:
        header = ["Method", "Strokes on every slice", "On every second slice"]
        table("Mean Dice on heart scans", header, hearts(arguments.hearts))
    if arguments.scribbles:
        table("Mean IoU", ["Method", *STROKE_KINDS], quality(arguments.scribbles, arguments.full))


if __name__ == "__main__":
    main()
