"""Explorers for features: what they see, and what they add to a cut-out."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segtools import CutOut, cut_out, feature_colors, feature_similarity, learned_features
from segtools.plots.layers import YELLOW, Dots, Heat, Photo
from segtools.plots.panels import Picture
from segtools.widgets.cutout import StrokeExplorer
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.wire import Frame, Json

Describer = Callable[[np.ndarray], np.ndarray]


class _DescribedExplorer(Explorer):
    working_pixels = 250_000
    solves_at_full_size = True
    _describe: Describer

    def fit_controls(self) -> None:
        size = self.subject.working_size
        self._features = cache(lambda: self._describe(self.image))
        self._colors = cache(lambda: Photo(feature_colors(self.features, size)))

    @property
    def features(self) -> np.ndarray:
        """What `describe` makes of the image. It is called once for each image."""
        try:
            return self._features()
        except (ImportError, OSError) as error:  # it says what to install or download
            raise ValueError(str(error)) from error


class SimilarityExplorer(_DescribedExplorer):
    """Click a patch, and see which others have features like its own.

    `describe` is a function from an image to its features. `result` is each pixel's similarity to
    `point`, from −1 to 1.
    """

    tools = ("pick",)

    def __init__(
        self,
        image: ImageSource,
        point: tuple[int, int] | None = None,
        *,
        describe: Describer = learned_features,
    ) -> None:
        self._describe = describe
        super().__init__(image)
        self.picked = point

    @property
    def point(self) -> tuple[int, ...]:
        """The pixel that was clicked last, and at first the center."""
        return self.picked or (self.image.shape[0] // 2, self.image.shape[1] // 2)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        point = self.point if image is self.image else self.subject.to_working(self.point)
        return feature_similarity(self.features, image.shape, point)

    def pixel_picked(self) -> None:
        self.drop_results()

    def labels_in(self, result: np.ndarray) -> np.ndarray:
        return result > 0.5

    def files(self) -> Files:
        return {}

    def show(self, result: np.ndarray) -> Frame:
        dot = Dots.through([self.subject.to_working(self.point)], YELLOW, size=9, ringed=True)
        panels = [
            Picture("Click here", self.subject.photo, dot),
            Picture("Features as colors", self._colors(), dot),
            Picture("Similarity to that patch", Heat(result, "cosine", -0.2, 1), dot),
        ]
        return Frame(panels, f"{np.mean(result > 0.5):.0%} of the image has a cosine above 0.5.")

    def call(self) -> str:
        return f"feature_similarity(features, image.shape, {self.point})"


class Pair(NamedTuple):
    """The cut-outs from the same strokes. `by_color` is at the working size."""

    by_color: CutOut
    with_features: CutOut


class FeatureCutOutExplorer(_DescribedExplorer, StrokeExplorer):
    """Cut out with and without features, from the same strokes.

    `describe` is a function from an image to its features. `mask` and the downloads use them.
    """

    function = staticmethod(cut_out)

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        describe: Describer = learned_features,
        truth: ArrayLike | None = None,
    ) -> None:
        self._describe = describe
        super().__init__(image, shapes, truth=truth)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Pair:
        if image is self.subject.working:
            by_color = super().solve(image, drawing)
            return Pair(by_color, cut_out(image, drawing, features=self.features))
        return Pair(self.preview.by_color, self.sharpened(self.preview.with_features.labels))

    def segmentations(self, result: Pair) -> dict[str, CutOut]:
        return {"": result.with_features}

    def show(self, result: Pair) -> Json:
        masks = {"Color alone": result.by_color.mask, "With features": result.with_features.mask}
        scored = {title + self.subject.iou(mask, ": "): mask for title, mask in masks.items()}
        return scored | {
            "Features as colors": self._colors(),
            "": self.summary(result.with_features),
        }

    def call(self) -> str:
        return "cut_out(image, seeds, features=features).labels"
