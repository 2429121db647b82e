"""The first explorers: one threshold, and drawing a mask by hand."""

from typing import ClassVar

import numpy as np

from segtools.features import brightness
from segtools.inputs import has_no_data, robust_range, valid_pixels, value_range
from segtools.plots.histograms import gray_histogram
from segtools.plots.layers import BLUE, Photo, Regions, Selection
from segtools.plots.panels import Chart, Picture
from segtools.thresholds import otsu_threshold
from segtools.widgets.controls import choice, slider
from segtools.widgets.explorer import Explorer
from segtools.widgets.thresholded import ThresholdedExplorer
from segtools.widgets.wire import Frame, Json


class ThresholdExplorer(ThresholdedExplorer):
    """Select the pixels whose brightness is above a threshold, beside the histogram.

    The threshold is in the image's own units, and starts at Otsu's unless given. Drawn regions
    get a histogram of their own, scaled to the same height. With a `truth` mask, the explorer
    reports IoU and Dice.
    """

    default_controls: ClassVar = {
        "threshold": slider("threshold", None, 0, 255),
        "keep": choice("keep", ["brighter", "darker"]),
    }

    @property
    def inverted(self) -> bool:
        return self.settings["keep"] == "darker"

    def use_otsu(self) -> None:
        """Move the slider to Otsu's threshold."""
        self.threshold = self._otsu

    def fit_controls(self) -> None:
        gray, control = brightness(self.image), self.controls["threshold"]
        low, high = black, white = value_range(self.image)
        if self.image.dtype != np.uint8:  # deep data often fills a small part of its range
            least, greatest = robust_range(gray)
            if 0 < greatest - least < (high - low) / 2:
                low, high = least, greatest
        # Outliers stay off the slider, but a threshold among them can be typed.
        limits = min(black, float(np.nanmin(gray))), max(white, float(np.nanmax(gray)))
        control.set_range(low, high, (high - low) / 255, limits)
        self._otsu = control.value = otsu_threshold(gray)
        self.buttons = {"Otsu": self.use_otsu}
        self._histogram = gray_histogram(gray, (low, high), label="all pixels")

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        return brightness(image)

    def show(self, result: np.ndarray) -> Frame:
        limits = self.controls["threshold"].min, self.controls["threshold"].max
        bars = [self._histogram]
        if self.working_drawing.any():
            drawn = gray_histogram(result[self.working_drawing > 0], limits, BLUE, "drawn, scaled")
            # True counts of a small region would lie flat on the axis.
            drawn.y = drawn.points[:, 1] * np.max(bars[0].y) / max(np.max(drawn.y), 1)
            bars.append(drawn)
        title, photo = "Selected", self.subject.photo
        if self.inverted:  # thin dark lines are hard to see in the veil
            title, photo = "Selected, in white", Photo(np.full(result.shape, 255, np.uint8), result)
        no_data = [Selection(valid_pixels(result))] if self.inverted and has_no_data(result) else []
        panels = [
            self.drawing_panel("Image"),
            Picture(title, photo, self.selection(result), *no_data),
            Chart("Histogram", "brightness", "pixels", *bars, threshold=self.threshold),
        ]
        return Frame(panels, self.summary(result))

    def call(self) -> str:
        gray = "image" if self.image.ndim == 2 else "brightness(image)"
        return f"mask = {gray} {'<=' if self.inverted else '>'} {self.threshold:.10g}"


class DrawingExplorer(Explorer):
    """Draw a mask by hand. With a `truth` mask, see what it misses, and its IoU and Dice."""

    takes_any_channels = True

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        return (drawing > 0) & valid_pixels(image)

    def show(self, result: np.ndarray) -> Json:
        if self.subject.working_truth is None:
            return {"Inside your mask": result, "": f"{result.mean():.1%} drawn"}
        truth, black = self.subject.working_truth > 0, Photo(np.zeros(result.shape, np.uint8))
        outcome = Regions(np.select([result & truth, result, truth], [1, 2, 4]), opacity=1)
        scores = self.subject.iou(result, "", with_dice=True)
        return {"errors": Picture("Pink: missed. Orange: extra.", black, outcome), "": scores}
