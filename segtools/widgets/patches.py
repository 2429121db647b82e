"""Explorers for features: what they see, and what they add to a cut-out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segtools import CutOut, cut_out, feature_colors, feature_similarity, learned_features
from segtools.plots.layers import YELLOW, Dots, Heat, Photo, Selection
from segtools.plots.panels import Picture
from segtools.widgets.cutout import StrokeExplorer
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.wire import Frame

Describer = Callable[[np.ndarray], np.ndarray]


class _DescribedExplorer(Explorer):
    working_pixels = 250_000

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

    def fit_controls(self) -> None:
        self._features: np.ndarray | None = None
        self._colors: np.ndarray | None = None

    @property
    def features(self) -> np.ndarray:
        """What `describe` makes of the image. It is called once for each image."""
        with self.lock:
            if self._features is None:
                try:
                    self._features = self._describe(self.image)
                except (ImportError, OSError) as error:  # it says what to install or download
                    raise ValueError(str(error)) from error
            return self._features

    def colors_panel(self, *marks: Dots) -> Picture:
        """The features' main directions as red, green and blue."""
        if self._colors is None:
            self._colors = feature_colors(self.features, self.subject.working_size)
        return Picture("Features as colors", Photo(self._colors), *marks)


class SimilarityExplorer(_DescribedExplorer):
    """Click a patch, and see which others have features like its own.

    `describe` is a function from an image to its features. `result` is the similarity.
    """

    tools = ("pick",)
    solves_at_full_size = False

    def __init__(
        self,
        image: ImageSource,
        point: tuple[int, int] | None = None,
        *,
        describe: Describer = learned_features,
    ) -> None:
        super().__init__(image, describe=describe)
        self.picked = point

    @property
    def point(self) -> tuple[int, ...]:
        """The pixel that was clicked last, and at first the center."""
        return self.picked or (self.image.shape[0] // 2, self.image.shape[1] // 2)

    @property
    def result(self) -> np.ndarray:
        """Each pixel's similarity to `point`, from −1 to 1."""
        return feature_similarity(self.features, self.image.shape, self.point)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> np.ndarray:
        return feature_similarity(self.features, image.shape, self.subject.to_working(self.point))

    def pixel_picked(self) -> None:
        self.drop_results()

    def labels_in(self, result: np.ndarray) -> np.ndarray:
        return self.result > 0.5

    def files(self) -> Files:
        return {}

    def show(self, result: np.ndarray) -> Frame:
        dot = Dots.through([self.subject.to_working(self.point)], YELLOW, size=9, ringed=True)
        panels = [
            Picture("Click here", self.subject.photo, dot),
            self.colors_panel(dot),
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

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Pair:
        self.check_painted(drawing)
        if image.shape == self.subject.working.shape:
            return Pair(cut_out(image, drawing), cut_out(image, drawing, features=self.features))
        by_color, preview = self.preview
        return Pair(by_color, self.sharpened(preview.labels))

    def labels_in(self, result: Pair) -> np.ndarray:
        return result.with_features.labels

    def background_in(self, result: Pair) -> int:
        return int(result.with_features.label_values[0])

    def show(self, result: Pair) -> Frame:
        panels = [self.drawing_panel("Paint here")]
        for title, each in zip(("Color alone", "With features"), result, strict=True):
            scored = ": ".join([title, *self.score(each.mask)])
            panels.append(Picture(scored, self.subject.photo, Selection(each.mask)))
        return Frame([*panels, self.colors_panel()], self.summary(each, each.mask), columns=2)

    def call(self) -> str:
        return "cut_out(image, seeds, features=features).labels"
