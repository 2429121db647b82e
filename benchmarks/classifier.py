"""`fit_classifier` beside the forest recipe of scikit-image's gallery.

python -m benchmarks.classifier [FOLDER ...]

A folder holds like images, each with NAME-truth.png. With NAME-strokes.png, the truth's values
are the labels. Without, the truth is read as objects on a background of 0, and strokes are
simulated. With no folder, a stroke's delay and the memory for 12 megapixels are measured.
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage.feature import multiscale_basic_features
from skimage.morphology import skeletonize
from sklearn.ensemble import RandomForestClassifier

from benchmarks.measure import peak_megabytes, seconds, table
from segtools import Stroke, brightness, fit_classifier, iou, load_image, load_labels, sample
from segtools.widgets import explore

MOST_IMAGES = 8
Labeler = Callable[[np.ndarray], np.ndarray]


def simulated_strokes(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each label, its skeleton within six random windows of 40 pixels, three pixels wide."""
    seeds = np.zeros_like(truth)
    for label in np.unique(truth):
        skeleton, windows = skeletonize(truth == label), np.zeros(truth.shape, bool)
        windows.flat[rng.choice(np.flatnonzero(skeleton), 6)] = True
        stroke = ndimage.binary_dilation(skeleton & ndimage.maximum_filter(windows, 40))
        seeds[stroke & (truth == label)] = label
    return seeds


def read(folder: Path) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
    paths, rng = sorted(folder.glob("*-truth.png")), np.random.default_rng(0)
    images, truths, strokes = [], [], []
    for index in np.unique(np.linspace(0, len(paths) - 1, MOST_IMAGES).round().astype(int)):
        stem = str(paths[index]).removesuffix("-truth.png")
        truth, painted = load_labels(paths[index]), Path(f"{stem}-strokes.png")
        images.append(load_image(f"{stem}.png"))
        truths.append(truth if painted.exists() else 1 + (truth > 0))
        strokes.append(
            load_labels(painted) if painted.exists() else simulated_strokes(truths[-1], rng)
        )
    if len({image.ndim for image in images}) > 1:
        images = [brightness(image) for image in images]
    return images, truths, strokes


def ours(images: list[np.ndarray], strokes: list[np.ndarray]) -> Labeler:
    model = fit_classifier(images, strokes)
    return lambda image: model.segment(image).labels


def recipe(images: list[np.ndarray], strokes: list[np.ndarray]) -> Labeler:
    def features(image: np.ndarray) -> np.ndarray:
        axis = -1 if image.ndim == 3 else None
        found = multiscale_basic_features(image, edges=False, sigma_min=1, channel_axis=axis)
        return found.reshape(-1, found.shape[-1])

    x = [features(image)[seeds.ravel() > 0] for image, seeds in zip(images, strokes, strict=True)]
    forest = RandomForestClassifier(50, max_depth=10, max_samples=0.05, random_state=0)
    forest.fit(np.vstack(x), np.concatenate([seeds[seeds > 0] for seeds in strokes]))
    return lambda image: forest.predict(features(image)).reshape(image.shape[:2])


def compare(folders: list[Path]) -> Iterator[list[object]]:
    """Train on two images and score the others. The choice matters, so each pair takes a turn."""
    for folder in folders:
        images, truths, strokes = read(folder)
        ours(images[:1], strokes[:1])  # loads the compiled kernel
        turns = np.arange(len(images) // 2 * 2).reshape(2, -1).T
        scores, times = np.zeros((2, 2, len(turns)))
        for (m, method), (t, painted) in product(enumerate([ours, recipe]), enumerate(turns)):
            start = time.process_time()
            label = method([images[i] for i in painted], [strokes[i] for i in painted])
            pairs = [(label(images[i]), truths[i]) for i in range(len(images)) if i not in painted]
            times[m, t] = time.process_time() - start
            scores[m, t] = np.mean([iou(a == k, b == k) for a, b in pairs for k in np.unique(b)])
        yield [folder.name, *scores.mean(1), *times.mean(1), times[1].sum() / times[0].sum()]


def large() -> Callable[[], object]:
    image = np.tile(sample("astronaut"), (6, 8, 1))[:3000, :4000]
    seeds = np.zeros(image.shape[:2], np.uint8)
    seeds[20:30, :100], seeds[300:310, 100:200], seeds[100:110, 200:250] = 1, 2, 3
    fit_classifier(image[:400, :400], seeds[:400, :400])
    return lambda: fit_classifier(image, seeds).segment(image)


def after_a_stroke() -> float:
    strokes = [Stroke([(20 + 150 * k, 20), (20 + 150 * k, 300)], 4, k + 1) for k in range(3)]

    def retrain(image: np.ndarray, seeds: np.ndarray) -> object:
        return fit_classifier(image, seeds).segment(image)

    photo = sample("astronaut")
    return seconds(lambda: explore(retrain, photo, strokes).frames, budget=2)


if __name__ == "__main__":
    folders = [Path(each) for each in sys.argv[1:]]
    header = ["Folder", "Mean IoU", "Recipe's", "CPU seconds", "Recipe's", "Times faster"]
    if folders:
        table("Two images painted", header, compare(folders))
    else:
        rows = [
            ("Retrain and redraw 512² in color, seconds", after_a_stroke()),
            ("Train on and label 12 megapixels in color, MB", peak_megabytes(large)),
        ]
        table("Speed and memory", ["Task", "Measured"], rows)
