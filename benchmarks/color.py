"""The two color models against OpenCV and plain NumPy: python -m benchmarks.color [SCRIBBLES]

With a folder of scribbled photos, it also measures each number of bins.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import peak_megabytes, seconds, table
from benchmarks.scribbles import OBJECT, load_photos
from segtools import back_project, gaussian_likelihood, sample

SIZES = {"0.3 MP": (480, 640), "12 MP": (3000, 4000)}


def scene(name: str, shape: tuple[int, int], dtype: str = "uint8") -> tuple[np.ndarray, np.ndarray]:
    """A sample photo at `shape`, and an ROI of a sixth of each side."""
    photo = cv2.resize(sample(name), shape[::-1], interpolation=cv2.INTER_CUBIC)
    roi = np.zeros(shape, bool)
    roi[shape[0] // 3 : shape[0] // 2, shape[1] // 3 : shape[1] // 2] = True
    scale = {"uint8": 1, "uint16": 257}.get(dtype, 1 / 255)
    return photo.astype(dtype) * np.dtype(dtype).type(scale), roi


def opencv(photo: np.ndarray, roi: np.ndarray, bins: int = 32) -> np.ndarray:
    hsv, ranges = cv2.cvtColor(photo, cv2.COLOR_RGB2HSV), [0, 180, 0, 256]
    counts = cv2.calcHist([hsv], [0, 1], roi.view(np.uint8), [bins, bins], ranges)
    return cv2.calcBackProject([hsv], [0, 1], counts, ranges, 255 / counts.max())


def plain_shares(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As one would first write it."""
    values = photo.astype(float)
    intensity = np.maximum(values.sum(axis=2), 1e-12)
    return values[..., 0] / intensity, values[..., 1] / intensity


def numpy_shares(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tuned: in float32, and without NumPy's slow sum over a short axis."""
    red, green, blue = np.moveaxis(photo.astype(np.float32, copy=False), 2, 0)
    intensity = np.maximum(red + green + blue, 1e-12)
    return red / intensity, green / intensity


def numpy_gaussian(shares: Callable, photo: np.ndarray, roi: np.ndarray) -> np.ndarray:
    u, v = ((share - share[roi].mean()) / share[roi].std() for share in shares(photo))
    return np.exp(-(u**2 + v**2) / 2)


def numpy_back_projection(shares: Callable, photo: np.ndarray, roi: np.ndarray) -> np.ndarray:
    i, j = (np.minimum((share * 32).astype(np.intp), 31) for share in shares(photo))
    cells = i * 32 + j
    counts = np.bincount(cells[roi], minlength=32 * 32).astype(np.float32)
    return (counts / counts.max())[cells]


def compared(ours: Callable, peer: Callable, *arguments: np.ndarray) -> list[float]:
    """Take turns, so that a spell of slow memory does not fall on one side alone."""
    ours(*arguments)
    turns = [[seconds(partial(call, *arguments), 0.2) for call in (ours, peer)] for _ in range(5)]
    mine, theirs = (1000 * np.median(turns, axis=0)).tolist()
    return [mine, theirs, theirs / mine]


def against_opencv() -> Iterator[list[object]]:
    for size, shape in SIZES.items():
        for name in ("coffee", "rocket"):
            for model in (gaussian_likelihood, back_project):
                yield [model.__name__, name, size, *compared(model, opencv, *scene(name, shape))]


def against_numpy() -> Iterator[list[object]]:
    pairs = (gaussian_likelihood, numpy_gaussian), (back_project, numpy_back_projection)
    for size, shape in SIZES.items():
        for dtype in ("uint16", "float32", "float64"):
            case = scene("astronaut", shape, dtype)
            for model, peer in pairs:
                ours, _, over_plain = compared(model, partial(peer, plain_shares), *case)
                over_tuned = compared(model, partial(peer, numpy_shares), *case)[2]
                yield [model.__name__, dtype, size, ours, over_plain, over_tuned]


def ready_call(model: Callable, dtype: str) -> Callable[[], object]:
    model(*scene("coffee", SIZES["0.3 MP"], dtype))
    return partial(model, *scene("coffee", SIZES["12 MP"], dtype))


def memory() -> Iterator[list[object]]:
    output = np.prod(SIZES["12 MP"]) * 4 / 1e6
    for model in (gaussian_likelihood, back_project):
        for dtype in ("uint8", "float32"):
            peak = peak_megabytes(ready_call, model, dtype)
            yield [model.__name__, dtype, peak, f"{peak / output - 1:+.0%}"]


def accuracy_by_bins(folder: Path) -> Iterator[list[object]]:
    """The object's strokes are the ROI. Each photo gets its best threshold."""
    thresholds = [0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7]
    photos = load_photos(folder)
    for bins in (8, 16, 24, 32, 48, 64, 128, 256):
        best = [
            max(photo.score(OBJECT * (score > threshold)) for threshold in thresholds)
            for photo in photos
            for seeds in photo.strokes.values()
            for score in [back_project(photo.image, seeds == OBJECT, bins=bins)]
        ]
        yield [bins, float(np.mean(best))]


def main() -> None:
    times = ["ms", "peer, ms", "times faster"]
    table(
        "Color models, 8-bit, against OpenCV", ["Call", "Photo", "Size", *times], against_opencv()
    )
    header = ["Call", "Type", "Size", "ms", "× plain NumPy", "× tuned float32 NumPy"]
    table("Color models, 16-bit and float", header, against_numpy())
    table("Color models, memory at 12 MP", ["Call", "Type", "MB", "over the output"], memory())
    if folder := sys.argv[1:]:
        table("Back-projection by bins", ["Bins", "Mean IoU"], accuracy_by_bins(Path(folder[0])))


if __name__ == "__main__":
    main()
