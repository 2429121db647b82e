"""Snakes on real images: on a feature of a photo, and on radar."""

import numpy as np

from segtools import SnakeResult, decibels, mean_and_otsu, statistical_snake
from segtools.features import FEATURES
from segtools.plots.layers import Heat, Photo, Regions, Selection
from segtools.plots.panels import Picture
from segtools.resizing import resample_labels
from segtools.snakes.laws import LAWS
from segtools.snakes.levels import rank_levels
from segtools.widgets.controls import choice
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.wire import Frame

AREAS = ("estimated", "1", "2", "4", "8", "16", "32", "64")


class _RealImageExplorer(Explorer):
    """The result is a snake's, and whatever is drawn points at its object."""

    label_names = ("start",)
    solves_at_full_size = False

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        return resample_labels(image, shape)  # averaging would change the laws of the noise

    def labels_in(self, result: SnakeResult) -> np.ndarray:
        return result.mask

    def _start(self) -> np.ndarray | None:
        return self.working_drawing > 0 if self.working_drawing.any() else None

    def _call_on(self, feature: str, options: str = "") -> str:
        image = "smaller_image" if self.subject.is_reduced else "image"
        return f"statistical_snake({feature}({image}){', start' if self.shapes else ''}{options})"


class FeatureExplorer(_RealImageExplorer):
    """Segment a feature of any image with the default snake, beside another for comparison.

    `compare` is "plain", for the paper's model, or a parametric law. Draw on an object to point at
    it. `result` and `mask` come from the default snake. Each snake's mask has its own download.
    """

    display_controls = ("compare",)

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        feature: str = "brightness",
        compare: str = "gaussian",
    ) -> None:
        controls = {
            "feature": choice("feature", FEATURES, feature),
            "compare": choice("compare with", ("plain", *LAWS[1:]), compare),
        }
        super().__init__(image, shapes, controls=controls)

    def files(self) -> Files:
        rival = self.mask_files(lambda: self.enlarged(self._rival().mask), self.settings["compare"])
        return self.mask_files(lambda: self.labels, "default") | rival

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> SnakeResult:
        return statistical_snake(FEATURES[self.settings["feature"]](image), self._start())

    def show(self, result: SnakeResult) -> Frame:
        name, other = self.settings["feature"], self.settings["compare"]
        title = "The paper's plain model" if other == "plain" else f"{other.title()} laws"
        message = _chosen_terms(result)
        if name in ("hue", "saturation") and np.nanmin(result.image) == np.nanmax(result.image):
            message = f"The {name} is the same everywhere. For a gray image, pick another feature."
        try:
            rival = self._outcome(title, self._rival())
        except ValueError as refusal:
            nothing = Selection(np.zeros_like(result.mask))
            rival, message = (
                Picture(f"{title} do not apply", self.subject.photo, nothing),
                str(refusal),
            )
        levels = rank_levels(result.image)
        by_rank = Photo(levels.lookup((255 * levels.ranks()).astype(np.uint8)), result.image)
        panels = [
            self.drawing_panel("Point at an object"),
            Picture(f"{name.replace('_', ' ').capitalize()}, by rank", by_rank),
            rival,
            self._outcome("The default snake", result),
        ]
        return Frame(panels, message)

    def call(self) -> str:
        return self._call_on(self.settings["feature"])

    def _rival(self) -> SnakeResult:
        other, feature = self.settings["compare"], self.preview.image
        law = "steps" if other == "plain" else other
        return statistical_snake(feature, self._start(), law=law, plain=True)

    def _outcome(self, title: str, result: SnakeResult) -> Picture:
        title += "" if result.found else ": no object"
        return Picture(title, self.subject.photo, Selection(result.mask))


class RadarExplorer(_RealImageExplorer):
    """Segment a radar image, shown in decibels, beside a 5 × 5 mean with Otsu's threshold.

    The image holds intensities, or decibels if any value is negative. The menu sets the speckle's
    correlation area.
    """

    def __init__(self, image: ImageSource, shapes: Shapes = ()) -> None:
        super().__init__(image, shapes, controls={"correlation": choice("correlation area", AREAS)})

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return FEATURES["brightness"](image)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> SnakeResult:
        return statistical_snake(decibels(image), self._start(), correlation=self._area())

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
        return Frame(panels, _chosen_terms(result), columns=3)

    def call(self) -> str:
        area = self._area()
        return self._call_on("decibels", "" if area is None else f", correlation={area}")

    def _area(self) -> int | None:
        area = self.settings["correlation"]
        return None if area == "estimated" else int(area)


def _chosen_terms(result: SnakeResult) -> str:
    return f"{result.reason} Correlation area: {result.correlation:.3g}."
