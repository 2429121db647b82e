"""Snakes on real images: on a feature of a photo, and on radar."""

from typing import ClassVar

import numpy as np

from segtools import SnakeResult, brightness, decibels, mean_and_otsu, statistical_snake
from segtools.features import FEATURES
from segtools.plots.layers import Heat, Regions
from segtools.plots.panels import Picture
from segtools.snakes.laws import LAWS
from segtools.widgets.controls import choice
from segtools.widgets.snakes import StartExplorer, by_rank, feature_of
from segtools.widgets.wire import Frame, Json

AREAS = ("estimated", "1", "2", "4", "8", "16", "32", "64")


class FeatureExplorer(StartExplorer):
    """Segment a feature of any image with the default snake, beside another for comparison.

    `compare` is "plain", for the paper's model, or a parametric law. Draw on an object to point at
    it. `result` and `mask` come from the default snake. Each snake's mask has its own download.
    """

    default_controls: ClassVar = {
        "feature": choice("feature", FEATURES, "brightness"),
        "compare": choice("compare with", ("plain", *LAWS[1:]), "gaussian"),
    }

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> SnakeResult:
        gray, other = feature_of(image, self.settings["feature"]), self.settings["compare"]
        law = "steps" if other == "plain" else other
        start = drawing > 0 if drawing.any() else None
        try:
            self._rival = statistical_snake(gray, start, law=law, plain=True).mask
            self._refusal = ""
        except ValueError as refusal:
            self._rival, self._refusal = np.zeros(gray.shape, bool), f" {refusal}"
        return super().solve(gray, drawing)

    def segmentations(self, result: SnakeResult) -> Json:
        return {"default": result.mask, self.settings["compare"]: self._rival}

    def show(self, result: SnakeResult) -> Json:
        name, other = self.settings["feature"], self.settings["compare"]
        title = "The paper's plain model" if other == "plain" else f"{other.title()} laws"
        return {
            f"{name.replace('_', ' ').capitalize()}, by rank": by_rank(result.image),
            title + ("" if self._rival.any() else ": no object"): self._rival,
            "The default snake" + ("" if result.found else ": no object"): result.mask,
            "": result.reason + self._refusal,
        }

    def call(self) -> str:
        return self.call_on(f"{self.settings['feature']}(image)")


class RadarExplorer(StartExplorer):
    """Segment a radar image, shown in decibels, beside a 5 × 5 mean with Otsu's threshold.

    The image holds intensities, or decibels if any value is negative. The menu sets the speckle's
    correlation area.
    """

    default_controls: ClassVar = {"correlation": choice("correlation area", AREAS)}

    @property
    def arguments(self) -> Json:
        area = self.settings["correlation"]
        return {} if area == "estimated" else {"correlation": int(area)}

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return brightness(image)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> SnakeResult:
        return super().solve(decibels(image), drawing)

    def show(self, result: SnakeResult) -> Frame:
        scene = Heat(result.image, "dB", *np.nanpercentile(result.image, [2, 99]), colormap="gray")
        threshold = mean_and_otsu(result.image)
        if np.mean(threshold == result.mask) < 0.5:  # show the same side in both panels
            threshold = ~threshold
        title = "The snake" if result.found else "The snake: no object"
        panels = [
            Picture("Point at land or water", scene, Regions(self.working_drawing)),
            Picture("5 × 5 mean and Otsu", scene, Regions(threshold, opacity=0.22, label=2)),
            Picture(title, scene, Regions(result.mask, opacity=0.22, label=2)),
        ]
        return Frame(panels, f"{result.reason} Correlation area: {result.correlation:.3g}.", 3)

    def call(self) -> str:
        return self.call_on("decibels(image)")
