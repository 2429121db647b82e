"""Every public function and option, on small, large, thin and deep images.

python -m benchmarks.functions [WORD]   # only the calls that contain WORD

A cell gives milliseconds and, in parentheses, how many times faster than the peer that is.
"""

import inspect
import sys
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import scipy.sparse.csgraph
import skimage
from PIL import Image, ImageOps

import segtools as st
from benchmarks.color import numpy_shares, opencv
from benchmarks.measure import cold_seconds, seconds, table

INPUTS = {
    "64²": ((64, 64), "uint8"),
    "1.2 MP": ((949, 1265), "uint8"),
    "12 MP": ((3000, 4000), "uint8"),
    "24 × 50,000": ((24, 50_000), "uint8"),
    "1.2 MP, 16-bit": ((949, 1265), "uint16"),
    "1.2 MP, float": ((949, 1265), "float64"),
}
ANY_SIZE, MEDIUM, TINY = 12_000_000, 1_300_000, 5_000

# Each call as it is typed, its peer if it has one, and the most pixels that it is timed on.
CALLS = [
    ("chromaticity(photo)", "numpy_shares(photo)", ANY_SIZE),
    ("gaussian_likelihood(photo, roi)", "opencv_8_bit(photo, roi)", ANY_SIZE),
    ("gaussian_likelihood(photo, everything)", "opencv_8_bit(photo, everything)", ANY_SIZE),
    ("gaussian_likelihood(photo, roi, full_covariance=True)", "opencv_8_bit(photo, roi)", ANY_SIZE),
    ("back_project(photo, roi)", "opencv_8_bit(photo, roi)", ANY_SIZE),
    ("back_project(photo, everything)", "opencv_8_bit(photo, everything)", ANY_SIZE),
    ("back_project(photo, roi, bins=256)", "opencv_8_bit(photo, roi, 256)", ANY_SIZE),
    ("back_project(photo, roi, smoothing=2, ratio=True)", "", ANY_SIZE),
    ("fit_gaussian(photo, roi)", "", ANY_SIZE),
    ("fit_histogram(photo, roi)", "", ANY_SIZE),
    ("brightness(photo)", "skimage.color.rgb2gray(photo)", ANY_SIZE),
    ("hue(photo)", "skimage.color.rgb2hsv(photo)", ANY_SIZE),
    ("saturation(photo)", "skimage.color.rgb2hsv(photo)", ANY_SIZE),
    ("gradient_energy(gray)", "skimage.filters.roberts(gray)", ANY_SIZE),
    ("diagonal_difference(gray)", "skimage.filters.roberts_pos_diag(gray)", ANY_SIZE),
    ("iou(roi, mask)", "(roi & mask).sum() / (roi | mask).sum()", ANY_SIZE),
    ("dice(roi, mask)", "2 * (roi & mask).sum() / (roi.sum() + mask.sum())", ANY_SIZE),
    ("anmp([roi], mask)", "", ANY_SIZE),
    ("white_count_error(roi, mask)", "", ANY_SIZE),
    ("black_and_white(seeds)", "", ANY_SIZE),
    ("contour_length(mask)", "skimage.measure.perimeter_crofton(mask)", ANY_SIZE),
    ("region_distance(gray, mask)", "", ANY_SIZE),
    ("rasterize(Polygon(nodes), shape)", "skimage.draw.polygon2mask(shape, nodes)", ANY_SIZE),
    ("rasterize(Stroke(nodes, 5), shape)", "", ANY_SIZE),
    ("load_image(jpeg)", "np.array(ImageOps.exif_transpose(Image.open(jpeg)))", ANY_SIZE),
    ("save_mask(png, mask)", "Image.fromarray(mask * np.uint8(255)).save(png)", ANY_SIZE),
    ("save_cutout(png, photo, mask)", "", ANY_SIZE),
    ("threshold_seeds(gray)", "", ANY_SIZE),
    ("edge_weights(photo)", "", ANY_SIZE),
    ("random_walker(photo, seeds)", "", ANY_SIZE),
    ("random_walker(photo, eight_labels, beta=50)", "", MEDIUM),
    ("release_walkers(photo, seeds, (9, 9), rng=0)", "", MEDIUM),
    ("count_arrivals(photo, seeds, walkers=1, rng=0)", "", TINY),
    ("grid_graph(*weights)", "", MEDIUM),
    ("laplacian(graph)", "scipy.sparse.csgraph.laplacian(graph).tocsr()", MEDIUM),
    ("step_probabilities(graph)", "", MEDIUM),
    ("walker_system(graph, seeds)", "", MEDIUM),
    ("solve_system(system)", "", TINY),
    ("graph_probabilities(graph, seeds)", "", TINY),
    ("statistical_snake(noisy)", "", ANY_SIZE),
    ("statistical_snake(gray)", "", ANY_SIZE),
    ("half_height(gray)", "", ANY_SIZE),
    ("remove_shading(gray)", "", MEDIUM),
    ("statistical_snake(noisy, roi)", "", MEDIUM),
    ("statistical_snake(noisy, law='gaussian')", "", MEDIUM),
    ("statistical_snake(noisy, law='gamma')", "", MEDIUM),
    ("statistical_snake(noisy, steps=256)", "", MEDIUM),
    ("statistical_snake(noisy, method='level_set')", "", MEDIUM),
    ("polygon_snake(noisy)", "", ANY_SIZE),
    ("polygon_snake(gray)", "", ANY_SIZE),
    ("polygon_snake(noisy, roi, law='gaussian')", "", MEDIUM),
    ("polygon_snake(gray, regions=3)", "", MEDIUM),
    ("describe_polygon(noisy, nodes)", "", ANY_SIZE),
    ("edge_sums(gray, nodes)", "", ANY_SIZE),
    ("vary_node_count(polygons)", "", TINY),
    ("cut_out(photo, seeds)", "", ANY_SIZE),
    ("cut_out(photo, eight_labels)", "", ANY_SIZE),
    ("cut_out(gray, seeds)", "", MEDIUM),
    ("whitened_colors(photo)", "", MEDIUM),
    ("color_posterior(photo, seeds)", "", MEDIUM),
    ("guided_walker(photo, seeds)", "", MEDIUM),
    ("keep_connected(mask + 1, seeds)", "", MEDIUM),
    ("compare_methods(photo, seeds)", "", MEDIUM),
    ("texture_features(photo)", "", ANY_SIZE),
    ("cut_out(photo, seeds, features=features)", "", ANY_SIZE),
    ("patch_vectors(features)", "", ANY_SIZE),
    ("patch_walk(features, seeds)", "", ANY_SIZE),
    ("feature_colors(features, shape)", "", ANY_SIZE),
    ("feature_similarity(features, shape, (9, 9))", "", ANY_SIZE),
    ("graph_cut(photo, seeds)", "", MEDIUM),
    ("fit_classifier(photo, seeds).segment(photo)", "", MEDIUM),
    ("count_objects(gray)", "", ANY_SIZE),
    ("measure_objects(eight_labels, gray)", "", ANY_SIZE),
    ("object_scores(eight_labels, seeds)", "", ANY_SIZE),
    ("decibels(noisy)", "", MEDIUM),
    ("mean_and_otsu(noisy)", "", MEDIUM),
    ("scene('clover', shape)", "", ANY_SIZE),
    ("noisy_image(mask, 'gamma')", "", MEDIUM),
    ("noisy_image(mask, 'poisson', blur=1)", "", MEDIUM),
    ("noisy_regions(mask + 1)", "", MEDIUM),
    ("five_step_image(mask)", "", MEDIUM),
    ("laser_speckle(mask)", "", MEDIUM),
    ("shaded_texture(mask)", "", MEDIUM),
    ("brushed_metal(mask)", "", MEDIUM),
]
# These take no image.
SMALL_CALLS = [
    "sample('astronaut')",
    "still_life()",
    "coffee_cup()",
    "polygon_scene()",
    "three_region_scene()",
    "bhattacharyya(*noise_laws('gamma', 0.3))",
    "flooded_fields()",
    "scattered_nuclei(40, (256, 256))",
    "load_labels(sample_folder('nuclei') / 'small.png')",
    "pixel_size(sample_folder('nuclei') / 'small.png')",
]
# benchmarks.cutout times the first. The others only pass a file to or from a library.
NOT_TIMED = {"learned_features", "load_volume", "map_coordinates", "save_table"}


def opencv_8_bit(photo: np.ndarray, roi: np.ndarray, bins: int = 32) -> np.ndarray:
    return opencv(photo if photo.dtype == np.uint8 else skimage.img_as_ubyte(photo), roi, bins)


class Names:
    """What the calls refer to, for one input. The costly ones are made on first use."""

    def __init__(self, shape: tuple[int, int], dtype: str, folder: Path) -> None:
        rgb = cv2.resize(st.sample("retina"), shape[::-1], interpolation=cv2.INTER_AREA)
        noise = np.random.default_rng(0).integers(0, 8, rgb.shape, np.uint8)
        rgb = cv2.add(rgb, noise)  # an enlarged photo would be unnaturally smooth
        self.scale = {"uint8": np.uint8(1), "uint16": np.uint16(257), "float64": 1 / 255}[dtype]
        self.shape, self.photo, self.gray = shape, rgb * self.scale, rgb[..., 1] * self.scale
        self.mask, self.everything = st.scene("clover", shape), np.ones(shape, bool)
        self.nodes = np.multiply(
            [(0.3, 0.1), (0.2, 0.8), (0.6, 0.5), (0.9, 0.6), (0.8, 0.2)], shape
        )
        self.roi = st.rasterize(st.Rectangle(*np.outer([0.3, 0.4], shape).ravel()), shape) > 0
        bars = [[(k / 9, 0.2), (k / 9, 0.5)] for k in range(1, 9)]
        strokes = [st.Stroke(np.multiply(bar, shape), 1, k) for k, bar in enumerate(bars, 1)]
        self.eight_labels = st.rasterize(strokes, shape)
        self.seeds = (self.eight_labels == 1) + 2 * (self.eight_labels == 5).view(np.int8)
        self.png, self.jpeg = folder / "out.png", folder / f"{shape}.jpg"
        Image.fromarray(rgb).save(self.jpeg)

    @cached_property
    def noisy(self) -> np.ndarray:
        return st.noisy_image(self.mask).round().clip(1, 255).astype(np.uint8) * self.scale

    @cached_property
    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        return st.edge_weights(self.photo)

    @cached_property
    def features(self) -> np.ndarray:
        return st.texture_features(self.photo)

    @cached_property
    def graph(self) -> object:
        return st.grid_graph(*self.weights)

    @cached_property
    def system(self) -> st.WalkerSystem:
        return st.walker_system(self.graph, self.seeds)

    @cached_property
    def polygons(self) -> st.PolygonResult:
        return st.polygon_snake(self.noisy)


def milliseconds(call: str, names: Names | None, warm_up: bool = True) -> float:
    code = compile(call, "<call>", "eval")
    scope = {"scipy": scipy, "ImageOps": ImageOps, "numpy_shares": numpy_shares} | globals()
    for name in code.co_names:
        if name in st.__all__ or hasattr(names, name):
            scope[name] = getattr(st if name in st.__all__ else names, name)
    if warm_up:
        eval(code, scope)
    return 1000 * seconds(lambda: eval(code, scope), budget=0.2)


def rows(calls: list[tuple[str, str, int]], folder: Path) -> Iterator[list[object]]:
    inputs = {label: Names(*description, folder) for label, description in INPUTS.items()}
    small = [Names((64, 64), dtype, folder) for dtype in ("uint8", "uint16", "float64")]
    for call, peer, most_pixels in calls:
        for names in small:  # compile for each type
            milliseconds(call, names)
        times, cells = {}, []
        for label, names in inputs.items():
            if names.mask.size > most_pixels:
                cells.append("")
                continue
            times[label] = ours = milliseconds(call, names, warm_up=False)
            ratio = f" ({milliseconds(peer, names, warm_up=False) / ours:.1f}×)" if peer else ""
            cells.append(f"{ours:.0f}{ratio}" if ours >= 10 else f"{ours:.2g}{ratio}")
        growth = times["12 MP"] / times["1.2 MP"] if "12 MP" in times else ""
        yield [f"`{call}`", f"`{peer}`".replace("|", r"\|") if peer else "", *cells, growth]


def main() -> None:
    typed = " ".join([call for call, _, _ in CALLS] + SMALL_CALLS)
    functions = [name for name in st.__all__ if inspect.isfunction(getattr(st, name))]
    if missing := {name for name in functions if f"{name}(" not in typed} - NOT_TIMED:
        sys.exit(f"Add a call to CALLS for {missing}.")
    chosen = [row for row in CALLS if "".join(sys.argv[1:]) in row[0]]
    with tempfile.TemporaryDirectory() as folder:
        header = ["Call", "Peer", *INPUTS, "12 over 1.2 MP"]
        table("Every function, ms", header, rows(chosen, Path(folder)))
    others = [[f"`{call}`", milliseconds(call, None)] for call in SMALL_CALLS]
    for statement in ("import segtools", "from segtools import *"):
        others.append([f"`{statement}`", 1000 * cold_seconds("", statement)])
    table("Other calls", ["Call", "ms"], others)


if __name__ == "__main__":
    main()
