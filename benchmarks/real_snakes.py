"""The snakes on real and on spoiled images, against Otsu's threshold and Chan–Vese.

    python -m benchmarks.real_snakes [FOLDER or IMAGE ...]

Each FOLDER holds images, each with a `NAME-truth.png` that is 0 on the background. A pattern such
as `nuclei/fluorescent-*` takes a part of a folder. An IMAGE is only timed. Simulated
images and samples are always used.
"""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu, threshold_sauvola
from skimage.segmentation import chan_vese

import segtools as st
from benchmarks.measure import seconds, table
from segtools.course.synthetic.scenes import SCENES

SHAPE = (200, 280)
DRAWS = 5


def smooth_and_otsu(image: np.ndarray) -> np.ndarray:
    smooth = ndimage.gaussian_filter(image.astype(float), 1)
    return smooth > threshold_otsu(smooth)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Free contour": lambda image: st.statistical_snake(image).mask,
    "Polygons": lambda image: st.polygon_snake(image).mask,
    "plain=True": lambda image: st.statistical_snake(image, plain=True).mask,
    "Smoothing and Otsu": smooth_and_otsu,
}


def with_truth(folder: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """Gray images, and the masks of their objects."""
    folder, pattern = (folder, "*") if folder.is_dir() else (folder.parent, folder.name)
    truths = sorted(folder.glob(f"{pattern}-truth.png"))
    if not truths:
        raise FileNotFoundError(f"{folder} has no file {pattern}-truth.png.")
    images = (next(folder.glob(path.name.replace("-truth.png", ".*"))) for path in truths)
    return [
        (st.brightness(st.load_image(image)), st.load_labels(path) > 0)
        for image, path in zip(images, truths, strict=True)
    ]


def overlaps(image: np.ndarray, truth: np.ndarray) -> list[float]:
    """The IoU of each method. The thresholds are told which side is the object."""
    ours = [method(image) for method in list(METHODS.values())[:3]] + [st.half_height(image).mask]
    peers = smooth_and_otsu(image), image > threshold_sauvola(image, 51, r=128)
    is_dark = image[truth].mean() < image.mean()
    return [st.iou(mask, truth) for mask in [*ours, *(peer ^ is_dark for peer in peers)]]


def speed(images: dict[str, list[np.ndarray]]) -> Iterator[list[object]]:
    """Mean seconds for each group of images."""
    functions = st.statistical_snake, st.polygon_snake, chan_vese
    for name, group in images.items():
        free, polygons, peer = (
            float(np.mean([seconds(partial(function, image), 0) for image in group]))
            for function in functions
        )
        yield [name, free, polygons, peer, peer / free, peer / polygons]


def spoiled(truth: np.ndarray, fault: str, seed: int) -> np.ndarray:
    """A dark object on paper, with one of a real photo's faults."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, size) for size in truth.shape), indexing="ij")
    image = 160 - 60 * ndimage.gaussian_filter(1.0 * truth, 3 * (fault == "blur"))
    image *= (1 + 0.4 * (x**2 + y**2)) ** -2 if fault == "vignetting" else 1
    image += 80 * x * (fault == "ramp") + np.random.default_rng(seed).normal(0, 2, truth.shape)
    pixels = image.round().clip(0, 255).astype(np.uint8)
    if fault == "frame":
        pixels[:4] = pixels[-4:] = pixels[:, :4] = pixels[:, -4:] = 0
    if fault == "JPEG":
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=30)
        return np.array(Image.open(file))
    return pixels


def faults() -> Iterator[list[object]]:
    """The worst error over the scenes and draws, with the better of the two labelings."""
    inner = np.s_[4:-4, 4:-4]
    for fault in ("vignetting", "ramp", "blur", "JPEG", "frame"):
        errors = []
        for name in SCENES:
            truth = st.scene(name, SHAPE)
            for seed in range(DRAWS):
                image = spoiled(truth, fault, seed)
                masks = (method(image)[inner] for method in METHODS.values())
                errors.append([min(st.anmp(each, truth[inner]) for each in (m, ~m)) for m in masks])
        yield [fault, *np.max(errors, axis=0)]


def floods() -> Iterator[list[object]]:
    """Mean IoU of the darker region with the water."""
    methods = [*list(METHODS.values())[:3], st.mean_and_otsu]
    for texture in (1, 2, 3):
        scores = []
        for seed in range(DRAWS):
            image, water = st.flooded_fields(texture, seed=seed)
            masks = (method(image) for method in methods)
            dark = (m if image[m].sum() < image.mean() * m.sum() else ~m for m in masks)
            scores.append([st.iou(mask, water) for mask in dark])
        yield [texture, *np.mean(scores, axis=0)]


def main() -> None:
    names = "camera", "coins", "radar_coast"
    images = {name: [st.sample(name)] for name in names}
    files = [name for name in sys.argv[1:] if Path(name).is_file()]
    images |= {name: [st.brightness(st.load_image(name))] for name in files}
    sets = {name: with_truth(Path(name)) for name in sys.argv[1:] if name not in files}
    rows = ([name, *np.mean([overlaps(*each) for each in sets[name]], axis=0)] for name in sets)
    columns = ["Set", *list(METHODS)[:3], "half_height", "Otsu", "Sauvola"]
    table("Real images: mean IoU", columns, rows)
    images |= {name: [image for image, _ in cases[::3]] for name, cases in sets.items()}
    columns = ["Image", "Free contour", "Polygons", "chan_vese", "Free, times faster", "Polygons"]
    table("Real images: seconds", columns, speed(images))
    table("Simulated faults: worst error in % of the object", ["Fault", *METHODS], faults())
    columns = ["Land's texture, dB", *list(METHODS)[:3], "5 × 5 mean and Otsu"]
    table("Simulated floods: IoU of the water", columns, floods())


if __name__ == "__main__":
    main()
