"""Explorers for the two color models, with the r-g plane beside the photo."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from segtools import GaussianModel, HistogramModel, fit_gaussian, fit_histogram
from segtools.color import DEFAULT_BINS, chromaticity_of
from segtools.inputs import as_color
from segtools.plots.color_planes import MOST_DOTS, color_plane, ellipse, histogram_cells, pixel_dots
from segtools.plots.layers import INK, ORANGE, YELLOW, Dots, Heat, Layer
from segtools.plots.panels import Chart, Picture
from segtools.widgets.controls import checkbox, choice, stepped_slider
from segtools.widgets.thresholded import ThresholdedExplorer
from segtools.widgets.wire import Frame

Models = Mapping[str, GaussianModel | HistogramModel]
GAUSSIAN, HISTOGRAM = "Gaussian", "histogram"
TITLES = {GAUSSIAN: "Gaussian", HISTOGRAM: "Back-projection"}
FITS: dict[str, Any] = {GAUSSIAN: fit_gaussian, HISTOGRAM: fit_histogram}
FUNCTIONS = {GAUSSIAN: "gaussian_likelihood", HISTOGRAM: "back_project"}
DOTS_ON_BINS = 80  # more would hide the bins
# Scores fall off quickly, so the slider moves by ratios: round numbers, 18 to a factor of ten.
_MANTISSAS = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
THRESHOLDS = (0, *(float(f"{m}e{power}") for power in range(-4, 0) for m in _MANTISSAS), 1)
THRESHOLD = stepped_slider("threshold", 0.05, THRESHOLDS)
BINS = stepped_slider("bins", DEFAULT_BINS, [2, 4, 8, 16, 24, 32, 48, 64, 128, 256], whole=True)
VIEW = choice("show", ["selection", "score"])


class _ColorExplorer(ThresholdedExplorer):
    """Fits each model at full size, so that a preview's scores are those of the saved mask."""

    methods: ClassVar[Mapping[str, tuple[str, ...]]]  # each with the controls that it takes

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return as_color(image)

    @property
    def model(self) -> GaussianModel | HistogramModel:
        """The model of the ROI that gives `mask`. Its `score` applies to other photos."""
        return self._models()[self.kept]

    @property
    def kept(self) -> str:
        return self.settings.get("keep", next(iter(self.methods)))

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        scores = [model.score(image) for model in self._models().values()]
        return scores[0] if len(scores) == 1 else np.stack(scores)

    def segmentations(self, result: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.methods, result.reshape(-1, *result.shape[-2:]), strict=True))

    def show(self, result: np.ndarray) -> Frame:
        models = self._models()
        scores = {TITLES[name]: each for name, each in self.segmentations(result).items()}
        picked = self.subject.working_points(self.picked or np.empty((0, 2)))
        ring = Dots.through(picked, YELLOW, ringed=True)
        pictures = [
            Picture(title, Heat(score, "score", 0, 1), ring)
            if self.settings["view"] == "score"
            else Picture(title, self.subject.photo, self.selection(score), ring)
            for title, score in scores.items()
        ]
        drawn = self.drawing_panel("Draw an ROI, or click a pixel", ring)
        message = " ".join(f"{title}: {self.summary(score)}." for title, score in scores.items())
        if self.picked:
            message += f"\nPixel {self.picked} {_fate(self.image[self.picked], models)}."
        return Frame([drawn, *pictures, self._plane(models)], message)

    def call(self) -> str:
        calls = []
        for method in self.methods:
            options = "".join(f", {name}={x}" for name, x in self._options(method).items() if x)
            calls.append(f"{FUNCTIONS[method]}(image, roi{options}) > {self.threshold:.10g}")
        return f"mask = {calls[0]}" if len(calls) == 1 else ", ".join(calls)

    def _options(self, method: str) -> dict[str, Any]:
        return {name: self.settings[name] for name in self.methods[method]}

    def _models(self) -> Models:
        roi = self.roi
        return {each: FITS[each](self.image, roi, **self._options(each)) for each in self.methods}

    def _plane(self, models: Models) -> Chart:
        pixels = self.subject.working[self.working_drawing > 0]
        if len(pixels) < MOST_DOTS:  # the working copy holds few of a small ROI's pixels
            pixels = self.image[self.roi]
        few = pixels[:: len(pixels) // DOTS_ON_BINS + 1]
        layers: list[Layer] = [
            pixel_dots(self.subject.working, INK, "photo", opacity=0.25),
            pixel_dots(few, ORANGE, opacity=1) if HISTOGRAM in models else pixel_dots(pixels),
        ]
        for model in models.values():
            if isinstance(model, GaussianModel):
                layers.append(ellipse(model, self.threshold, label=GAUSSIAN))
            else:
                layers.append(histogram_cells(model))
        if self.picked:
            r, g = chromaticity_of(self.image[self.picked][None])[0]
            layers.append(Dots(r, g, YELLOW, ringed=True, label="pixel"))
        return color_plane("The r-g plane", *layers)


def _fate(pixel: np.ndarray, models: Models) -> str:
    """What the models make of one pixel."""
    r, g = chromaticity_of(pixel[None])[0]
    if np.isnan(pixel).any():
        return "has no data, so it scores 0"
    if np.isnan(r):
        return "is black: no chromaticity, so it scores 0"
    scores = [
        f"{model.score(pixel[None, None]).item():.2g}" + f" ({TITLES[name]})" * (len(models) > 1)
        for name, model in models.items()
    ]
    return f"lands at r = {r:.3f}, g = {g:.3f} and scores {' and '.join(scores)}"


class GaussianExplorer(_ColorExplorer):
    """Draw an ROI and threshold `gaussian_likelihood`. `result` is the score of each pixel."""

    methods: ClassVar = {GAUSSIAN: ("full_covariance",)}
    default_controls: ClassVar = {
        "threshold": THRESHOLD,
        "full_covariance": checkbox("full covariance"),
        "view": VIEW,
    }


class BackProjectionExplorer(_ColorExplorer):
    """Draw an ROI and threshold `back_project`. `result` is the score of each pixel."""

    methods: ClassVar = {HISTOGRAM: ("bins", "smoothing", "ratio")}
    default_controls: ClassVar = {
        "threshold": THRESHOLD,
        "bins": BINS,
        "smoothing": stepped_slider("smoothing", 0, [0, 0.5, 1, 2, 4, 8]),
        "ratio": checkbox("ratio"),
        "view": VIEW,
    }


class ColorComparisonExplorer(_ColorExplorer):
    """Both color models on one ROI. `result` stacks their scores, the Gaussian's first.

    `mask` and `model` follow the setting `keep`. Each model's mask has its own download.
    """

    methods: ClassVar = {GAUSSIAN: (), HISTOGRAM: ("bins",)}
    default_controls: ClassVar = {
        "threshold": THRESHOLD,
        "bins": BINS,
        "keep": choice("keep", [HISTOGRAM, GAUSSIAN]),
        "view": VIEW,
    }
    display_controls = ("threshold", "view", "keep")
