"""`cut_out` beside GrabCut and Segment Anything, on photos with strokes and true masks.

    python -m benchmarks.cutout [FOLDER ...] [--learned] [--constants]

`benchmarks.scribbles` describes a folder. Every other photo, in order of name, was used in the
design, so the two halves are scored apart. `--learned` adds DINOv2 and SAM 2.1, and needs the
`learned` extra. `--constants` moves each constant both ways. With no folder, sizes are timed.
"""

import argparse
import functools
import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import cv2
import numpy as np
from scipy import ndimage
from skimage import data, draw

from benchmarks.measure import cold_seconds, peak_megabytes, seconds, table
from benchmarks.scribbles import Photo, load_photos
from segtools import cut_out, learned_features

Method = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Each constant is tried at its value divided and multiplied by this factor.
FACTORS = {
    "colors.RIDGE": 3,
    "colors.BIN_WIDTH": 1.5,
    "graph.UNSEEN": 3,
    "graph.CONTRAST": 1.5,
    "graph.TRUST": 2,
    "graph.FRAME_STROKES": 2,
    "graph.FRAME_TIE": 3,
    "background.LIKELY": 1.1,
    "background.LEAST_CONTRAST": 1.15,
    "cut.DOUBT": 5,
    "cut.WORKING_PIXELS": 2,
    "outline.BAND": 1.6,
}


def ours(image: np.ndarray, seeds: np.ndarray, features: np.ndarray | None = None) -> np.ndarray:
    return cut_out(image, seeds, features=features).labels


def swapped(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """With the backdrop as the object, which then touches the frame as a sky does."""
    return 3 - ours(image, np.array([0, 2, 1])[seeds])


def grab_cut(image: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    mask = np.array([cv2.GC_PR_BGD, cv2.GC_BGD, cv2.GC_FGD], np.uint8)[seeds]
    cv2.setRNGSeed(0)
    cv2.grabCut(image, mask, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)
    return 1 + np.isin(mask, [cv2.GC_FGD, cv2.GC_PR_FGD])


class Scores:
    """IoUs and times, by method and by kind of strokes."""

    def __init__(self, photos: list[Photo]) -> None:
        self.photos, self.kinds = photos, list(photos[0].strokes)
        self.ious: dict[tuple[str, str], list[float]] = {}
        self.seconds: dict[str, list[float]] = {}

    def timed(self, name: str, function: Callable[..., Any], *arguments: object) -> Any:
        start = time.perf_counter()
        answer = function(*arguments)
        self.seconds.setdefault(name, []).append(time.perf_counter() - start)
        return answer

    def add(self, name: str, photo: Photo, kind: str, labels: np.ndarray) -> None:
        self.ious.setdefault((name, kind), []).append(photo.score(labels))

    def run(self, methods: dict[str, Method]) -> None:
        for photo in self.photos:
            for kind, seeds in photo.strokes.items():
                for name, method in methods.items():
                    self.add(name, photo, kind, self.timed(name, method, photo.image, seeds))

    def run_networks(self) -> None:
        from benchmarks import segment_anything as sam

        for photo in self.photos:
            features = self.timed("learned_features", learned_features, photo.image)
            embeddings = self.timed("SAM's encoder", sam.encode, photo.image)
            for kind, seeds in photo.strokes.items():
                name = "cut_out with features"
                self.add(name, photo, kind, self.timed(name, ours, photo.image, seeds, features))
                for prompt, mask in sam.masks(embeddings, seeds).items():
                    self.add(f"SAM, {prompt}", photo, kind, 1 + mask)

    def report(self, title: str) -> None:
        halves = {"design": np.s_[::2], "other": np.s_[1::2]}
        columns = [(kind, half) for kind in self.kinds for half in halves]
        rows = (
            [name, *(np.mean(self.ious[name, kind][halves[half]]) for kind, half in columns)]
            for name in dict.fromkeys(name for name, _ in self.ious)
        )
        table(f"{title}: mean IoU", ["Method", *map(", ".join, columns)], rows)
        times = ([name, np.median(each)] for name, each in self.seconds.items())
        table(f"{title}: median time", ["Call", "Seconds"], times)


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


def move_constants(scores: Scores) -> None:
    for name, factor in FACTORS.items():
        module, constant = f"segtools.cutout.{name}".rsplit(".", 1)
        shipped = getattr(importlib.import_module(module), constant)
        for value in (type(shipped)(shipped / factor), type(shipped)(shipped * factor)):
            with mock.patch(f"{module}.{constant}", value):
                scores.run({f"{constant} = {value:.3g}": ours})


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
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--learned", action="store_true")
    parser.add_argument("--constants", action="store_true")
    arguments = parser.parse_args()

    if not arguments.folders:
        table("cut_out by size", ["Image", "Labels", "Seconds", "MB"], sizes())
        setup = "import numpy as np; from segtools import cut_out"
        cold = cold_seconds(setup, "cut_out(np.eye(99), np.eye(99) + np.eye(99, k=9) * 2)")
        print(f"\nFirst call with no numba cache: {cold:.1f} s")
    for folder in arguments.folders:
        scores = Scores(load_photos(folder))
        scores.run({"cut_out": ours, "cut_out, labels swapped": swapped})
        scores.run({"OpenCV grabCut, 5 iterations": grab_cut})
        if arguments.learned:
            scores.run_networks()
        if arguments.constants:
            move_constants(scores)
        scores.report(folder)
        dabs = np.mean([list(corrections(photo, 3)) for photo in scores.photos], axis=0)
        rows = ([count, score, 100 * spoiled] for count, (score, spoiled) in enumerate(dabs))
        table(f"{folder}: corrections", ["Dabs", "Mean IoU", "% of pixels spoiled"], rows)


if __name__ == "__main__":
    main()
