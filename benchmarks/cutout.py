"""`cut_out` beside GrabCut, watershed and scikit-image's walker, on photos with human strokes.

    python -m benchmarks.cutout FOLDER [--full]

`benchmarks.scribbles` describes the folder. By default the slow peers see every fifth photo.
`--full` gives them all, and cross-validates the constants.
"""

import argparse
import functools
import importlib
import itertools
import time
import warnings
from collections.abc import Callable, Iterator
from unittest import mock

import cv2
import numpy as np
from scipy import ndimage
from skimage import color, data, draw, filters, segmentation

from benchmarks.measure import cold_seconds, peak_megabytes, seconds, table
from benchmarks.scribbles import STROKE_KINDS, Photo, load_photos
from segtools import cut_out, random_walker, whitened_colors
from segtools.resizing import resample_labels

Method = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Each constant is tried at its value divided and multiplied by this factor.
FACTORS = {
    "colors.RIDGE": 3,
    "colors.BIN_WIDTH": 1.5,
    "colors.UNSEEN": 10,
    "walk.CONTRAST": 1.5,
    "walk.TRUST": 3,
    "cut.DOUBT": 5,
    "cut.WORKING_PIXELS": 2,
    "outline.BAND": 1.6,
}


def ours(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    return cut_out(image, seeds).labels


def grab_cut(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    mask = np.array([cv2.GC_PR_BGD, cv2.GC_BGD, cv2.GC_FGD], np.uint8)[seeds]
    cv2.setRNGSeed(0)
    cv2.grabCut(image, mask, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)
    return 1 + np.isin(mask, [cv2.GC_FGD, cv2.GC_PR_FGD])


def watershed(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """On the gradient in Lab, which serves it much better than that in gray or RGB."""
    gradient = filters.sobel(color.rgb2lab(image), axis=(0, 1))
    return segmentation.watershed(np.linalg.norm(gradient, axis=2), seeds)


def walker(image: np.ndarray, seeds: np.ndarray, **options: object) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # about its own convergence
        return segmentation.random_walker(image, seeds, channel_axis=2, **options)


def whitened_walker(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    return random_walker(whitened_colors(image), seeds).labels


def scores(method: Method, photos: list[Photo]) -> np.ndarray:
    """IoU by photo and by kind of strokes."""
    return np.array(
        [[p.score(method(p.image, p.strokes[kind])) for kind in STROKE_KINDS] for p in photos]
    )


def compare(methods: dict[str, Method], photos: list[Photo]) -> Iterator[list[object]]:
    for name, method in methods.items():
        start = time.perf_counter()
        found = scores(method, photos)
        yield [name, len(photos), *found.mean(axis=0), (time.perf_counter() - start) / found.size]


def in_gray(method: Method) -> Method:
    def on_gray(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return method(color.gray2rgb(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)), seeds)

    return on_gray


def stages(photos: list[Photo]) -> Iterator[list[object]]:
    found: dict[str, list[float]] = {}
    for photo, kind in itertools.product(photos, STROKE_KINDS):
        result = cut_out(photo.image, photo.strokes[kind])
        for name, labels in {**result.steps, "outline refined": result.labels}.items():
            enlarged = resample_labels(labels, photo.truth.shape)
            found.setdefault(name, []).append(photo.score(enlarged))
    for name, values in found.items():
        yield [name, *np.reshape(values, (-1, len(STROKE_KINDS))).mean(axis=0)]


def corrections(photo: Photo, count: int) -> Iterator[tuple[float, float]]:
    """Dab the middle of the worst mistake, again and again, starting from the sparse strokes.

    Yields the IoU, and the fraction of the photo that was right until this dab.
    """
    seeds, known = photo.strokes["sparse"].copy(), photo.truth != 128
    truth, was_wrong = 1 + (photo.truth == 255), known
    for _ in range(count + 1):
        labels = ours(photo.image, seeds)
        wrong = known & (labels != truth)
        yield photo.score(labels), np.mean(wrong & ~was_wrong)
        depth = ndimage.distance_transform_edt(np.pad(wrong, 1))[1:-1, 1:-1]
        middle = np.unravel_index(depth.argmax(), depth.shape)
        dab = draw.disk(middle, np.clip(depth.max(), 1, 6), shape=depth.shape)
        seeds[dab], was_wrong = truth[dab], wrong


def cross_validate(photos: list[Photo]) -> None:
    """Move each constant both ways. Then choose among these settings on all photos but one."""
    found = {"as shipped": scores(ours, photos)}
    for name, factor in FACTORS.items():
        module, constant = f"segtools.cutout.{name}".rsplit(".", 1)
        shipped = getattr(importlib.import_module(module), constant)
        for value in (type(shipped)(shipped / factor), type(shipped)(shipped * factor)):
            with mock.patch(f"{module}.{constant}", value):
                found[f"{constant} = {value:.3g}"] = scores(ours, photos)
    settings = np.array(list(found.values()))
    on_the_others = (settings.sum(axis=1, keepdims=True) - settings).sum(axis=2)
    found["chosen without the scored photo"] = settings[
        on_the_others.argmax(axis=0), np.arange(len(photos))
    ]
    rows = ([name, *values.mean(axis=0)] for name, values in found.items())
    table("Constants: mean IoU", ["Setting", *STROKE_KINDS], rows)


def prepare(shape: tuple[int, int], n_labels: int, kind: str) -> Callable[[], object]:
    """A grainy enlargement of the coffee photo, or pure noise, with one-pixel strokes."""
    grain = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    image = cv2.add(cv2.resize(data.coffee(), shape[::-1]), grain // 32)
    if kind == "noise":
        image = grain
    elif kind == "16-bit gray":
        image = image[..., 1] * np.uint16(257)
    elif kind == "float":
        image = image / 255
    seeds = np.zeros(shape, np.int32)
    for label in range(1, n_labels + 1):
        seeds[shape[0] // 3 : shape[0] // 2, (label - 1) * shape[1] // n_labels] = label
    cut_out(data.coffee()[:64, :64], np.eye(64, dtype=int))
    return functools.partial(cut_out, image, seeds)


def sizes() -> Iterator[list[object]]:
    large = 3000, 4000
    cases = [(shape, 2, "8-bit") for shape in [(64, 64), (950, 1265), (40, 30_000), large]]
    cases += [(large, 8, "8-bit"), (large, 2, "16-bit gray"), (large, 2, "float")]
    for case in [*cases, (large, 8, "noise")]:
        (rows, columns), n_labels, kind = case
        timed = seconds(prepare(*case))
        yield [f"{rows} × {columns}, {kind}", n_labels, timed, peak_megabytes(prepare, *case)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="without it, only sizes are timed")
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()

    table("cut_out by size", ["Image", "Labels", "Seconds", "MB"], sizes())
    setup = "import numpy as np; from segtools import cut_out"
    cold = cold_seconds(setup, "cut_out(np.eye(99), np.eye(99) + np.eye(99, k=9) * 2)")
    print(f"\nFirst call with no numba cache: {cold:.1f} s")
    if arguments.folder is None:
        return

    photos = load_photos(arguments.folder)
    fast = {"cut_out": ours, "OpenCV grabCut, 5 iterations": grab_cut, "watershed": watershed}
    fast["our random_walker, on whitened colors"] = whitened_walker
    slow = {
        "scikit-image random_walker": walker,
        "the same, β = 3000, exact": functools.partial(walker, beta=3000, mode="bf"),
        "cut_out, in gray": in_gray(ours),
        "grabCut, in gray": in_gray(grab_cut),
    }
    rows = itertools.chain(
        compare(fast, photos), compare(slow, photos[:: 1 if arguments.full else 5])
    )
    table("Mean IoU", ["Method", "Photos", *STROKE_KINDS, "Seconds per photo"], rows)
    table("Mean IoU after each stage", ["Stage", *STROKE_KINDS], stages(photos))
    dabs = np.mean([list(corrections(photo, 5)) for photo in photos], axis=0)
    rows = ([count, score, 100 * spoiled] for count, (score, spoiled) in enumerate(dabs))
    table("Corrections", ["Dabs", "Mean IoU", "% of pixels spoiled"], rows)
    if arguments.full:
        cross_validate(photos)


if __name__ == "__main__":
    main()
