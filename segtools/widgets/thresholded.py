"""Explorers whose result is a score, which a slider turns into a mask within the browser."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from segtools.plots.layers import Raster, Selection
from segtools.resizing import resample_labels
from segtools.widgets.explorer import Explorer
from segtools.widgets.machinery.experiment import Crop


class ThresholdedExplorer(Explorer):
    """The mask is `score > threshold`. The browser follows the slider named "threshold"."""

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

    def selected(self, scores: np.ndarray) -> np.ndarray:
        return scores <= self.threshold if self.inverted else scores > self.threshold

    def labels_in(self, result: np.ndarray) -> np.ndarray:
        return self.selected(result)

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        # Averaging would smooth the noise away, and promise a cleaner mask than the download.
        return resample_labels(image, shape)

    def selection(self, scores: np.ndarray) -> Selection:
        """A layer that follows the slider with no help from Python."""
        ticks = np.array(self.controls["threshold"].positions, float)
        return Selection(scores, self.threshold, ticks, inverted=self.inverted)

    def magnified(self, layer: Raster, crop: Crop, patient: bool) -> Raster | None:
        if isinstance(layer, Selection) and layer.ticks is not None:
            for name, scores in self.segmentations(self.preview).items():
                if np.may_share_memory(scores, layer.scores):  # scores are quick at full size
                    return layer.showing(crop(self.segmentations(self.result)[name]))
        return super().magnified(layer, crop, patient)

    def summary(self, scores: np.ndarray) -> str:
        """How much is selected, and how well if the truth is known."""
        mask = self.selected(scores)
        share = np.count_nonzero(mask) / mask.size
        return f"{share:.1%} selected{self.subject.iou(mask, with_dice=True)}"
