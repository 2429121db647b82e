"""Explorers whose result is a score, which a slider turns into a mask within the browser."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from segtools.metrics import dice, iou
from segtools.plots.layers import Selection
from segtools.resizing import resample_labels
from segtools.widgets.explorer import Explorer
from segtools.widgets.wire import Json


class ThresholdedExplorer(Explorer):
    """The mask is `score > threshold`. The slider named "threshold" has at most 256 positions."""

    display_controls: ClassVar[Sequence[str]] = ("threshold", "view")

    @property
    def threshold(self) -> float:
        """The slider's value."""
        return self.settings["threshold"]

    @threshold.setter
    def threshold(self, value: float) -> None:
        self.set(threshold=value)

    @property
    def inverted(self) -> bool:
        """Whether the mask is the other side, `score <= threshold`."""
        return False

    def labels_in(self, result: np.ndarray) -> np.ndarray:
        return (result > self.threshold) != self.inverted

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        # Averaging would smooth the noise away, and promise a cleaner mask than the download.
        return resample_labels(image, shape)

    def scene_details(self) -> Json:
        return {"threshold": self.threshold, "slider": self.controls["threshold"].model_id}

    def selection(self, scores: np.ndarray) -> Selection:
        """A layer that follows the slider with no help from Python."""
        slider = self.controls["threshold"]
        if hasattr(slider, "options"):
            ticks = np.array(slider.options, float)
        else:
            count = round((slider.max - slider.min) / slider.step) + 1
            ticks = np.linspace(slider.min, slider.max, count)
            ticks[np.abs(ticks - self.threshold).argmin()] = self.threshold  # it may be typed in
        return Selection(scores, self.threshold, ticks, inverted=self.inverted)

    def summary(self, scores: np.ndarray) -> str:
        """How much is selected, and how well if the truth is known."""
        mask, truth = ThresholdedExplorer.labels_in(self, scores), self.subject.working_truth
        share = f"{np.count_nonzero(mask) / mask.size:.1%} selected"
        if truth is None:
            return share
        return f"{share}, IoU {iou(mask, truth > 0):.3f}, Dice {dice(mask, truth > 0):.3f}"
