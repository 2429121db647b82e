"""Counting, beside the usual watershed: python -m benchmarks.objects [FOLDER …] [--unseen FOLDER …]

Each FOLDER is one set of images. It holds `NAME.png` with a `NAME-truth.png` that has one value per
object, or a `counts.csv` of `name,count`. With no folder, only large scenes are timed.
"""

import argparse
import csv
import io
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed

from benchmarks.measure import peak_megabytes, seconds, table
from segtools import count_objects, load_image, load_labels, object_scores, scattered_nuclei

Pairs = list[tuple[np.ndarray, np.ndarray | int]]
Method = Callable[[np.ndarray], np.ndarray]
MIN_DISTANCES = (5, 9, 15, 30)
# A simulated tile of so many nuclei, its shape and their diameter, and how it is repeated.
SCENES = {
    "12 megapixels, 20-pixel nuclei": (210, (500, 500), 20, (6, 8)),
    "12 megapixels, 10-pixel nuclei": (210, (500, 500), 10, (6, 8)),
    "64 × 256 × 256 voxels": (100, (64, 128, 128), 18, (1, 2, 2)),
}


def usual_watershed(image: np.ndarray, min_distance: int, sign: int = 1) -> np.ndarray:
    """Smoothing, Otsu and a distance watershed. `sign` is -1 for dark objects."""
    gray = image.mean(axis=-1) if image.shape[2:] == (3,) else image.astype(float)
    smooth = ndimage.gaussian_filter(sign * gray, 1)
    mask = smooth > threshold_otsu(smooth)
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, min_distance, exclude_border=False)
    markers = np.zeros(mask.shape, np.int32)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return watershed(-distance, markers, mask=mask)


def ours(image: np.ndarray) -> np.ndarray:
    return count_objects(image).labels


def load_pairs(folder: Path) -> Pairs:
    if (folder / "counts.csv").exists():
        rows = csv.DictReader((folder / "counts.csv").read_text("utf-8").splitlines())
        return [(load_image(folder / f"{row['name']}.png"), int(row["count"])) for row in rows]
    if not (truths := sorted(folder.glob("*-truth.png"))):
        raise FileNotFoundError(f"{folder} has no NAME-truth.png, and no counts.csv.")
    return [(load_image(t.with_name(t.name.replace("-truth", ""))), load_labels(t)) for t in truths]


def score(labels: np.ndarray, truth: np.ndarray | int) -> float:
    """F1 at IoU 0.5, or with only a count to go by, 1 less its relative error."""
    if isinstance(truth, int):
        return max(0, 1 - abs(int(labels.max()) - truth) / truth)
    return object_scores(labels, truth).f1


def trial(method: Method, pairs: Pairs) -> tuple[float, float, float]:
    """The mean score, and the milliseconds per image: on the clock, and on all cores together."""
    start = time.perf_counter(), time.process_time()
    found = [method(image) for image, _ in pairs]
    took = 1000 * np.subtract((time.perf_counter(), time.process_time()), start) / len(pairs)
    return float(np.mean([*map(score, found, (truth for _, truth in pairs))])), *took.tolist()


def as_jpeg(image: np.ndarray) -> np.ndarray:
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=90)
    return load_image(file.getvalue())


def changes(pairs: Pairs) -> list[float]:
    """The mean change of the count in percent, under a crop of one pixel and under a mild JPEG."""
    versions = ((image, image[1:, 1:], as_jpeg(image)) for image, _ in pairs)
    counts = np.array([[ours(each).max() for each in three] for three in versions])
    return (100 * abs(counts[:, 1:] - counts[:, :1]) / counts[:, :1].clip(1)).mean(axis=0).tolist()


def real_rows(groups: dict[str, Sequence[Path]]) -> Iterator[list[object]]:
    peers = [
        partial(usual_watershed, min_distance=d, sign=s) for d in MIN_DISTANCES for s in (1, -1)
    ]
    for group, folders in groups.items():
        rows = []
        for folder in folders:
            pairs = load_pairs(folder)
            change = changes(pairs)  # first, so that nothing is compiled while it is timed
            mine, *took = trial(ours, pairs)
            theirs, *peer_took = max(trial(peer, pairs) for peer in peers)
            rows.append([mine, theirs, *change, took[0], *np.divide(peer_took, took)])
            yield [f"{folder.name} ({len(pairs)})", *rows[-1]]
        if rows:
            yield [f"**Mean, {group}**", *np.mean(rows, axis=0).tolist()]


def large_scene(name: str) -> np.ndarray:
    count, shape, diameter, repeats = SCENES[name]
    tile, _ = scattered_nuclei(count, shape, diameter=diameter)
    widths = [(0, length * (times - 1)) for length, times in zip(shape, repeats, strict=True)]
    return np.pad(tile, widths, "symmetric")


def count_and_measure(name: str) -> Callable[[], object]:
    image = large_scene(name)
    return lambda: count_objects(image).table


def large_rows() -> Iterator[list[object]]:
    for name in SCENES:
        image = large_scene(name)
        took, peer = seconds(count_and_measure(name)), seconds(partial(usual_watershed, image, 7))
        yield [
            name,
            count_objects(image).count,
            took,
            peak_megabytes(count_and_measure, name),
            peer,
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--unseen", nargs="*", type=Path, default=[], help="sets to report apart")
    options = parser.parse_args()
    if options.folders or options.unseen:
        header = ["Set", "Score", "Watershed's", "Crop, %", "JPEG, %", "ms", "Times as fast"]
        header.append("The same, in processor time")
        rows = real_rows({"designed on": options.folders, "unseen": options.unseen})
        table("Real images; the watershed has its best polarity and min_distance", header, rows)
    header = ["Simulated scene", "Objects", "s, with the table", "MB", "Watershed, s"]
    table("Large scenes", header, large_rows())
