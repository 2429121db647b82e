"""Replay a statistical snake, on any gray image or on simulated noise."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from segtools import SnakeResult, anmp, statistical_snake
from segtools.course.synthetic.noise import NOISES, noisy_image
from segtools.course.synthetic.scenes import scene
from segtools.features import FEATURES, brightness, saturation
from segtools.plots.layers import Photo, Regions
from segtools.plots.panels import Picture
from segtools.plots.snakes import LawCharts, terms_charts
from segtools.resizing import resample_labels
from segtools.snakes.free.contour import METHODS
from segtools.snakes.laws import LAWS
from segtools.snakes.levels import rank_levels
from segtools.snakes.results import SnakeState
from segtools.snakes.steps import StepLaw
from segtools.widgets.controls import checkbox, choice, stepped_slider
from segtools.widgets.explorer import Hint, Shapes
from segtools.widgets.functions import MethodExplorer
from segtools.widgets.wire import Frame

MOST_FRAMES = 40
DISTANCES = (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2)
MOMENTS = {  # by the action that led there
    "start": "Start",
    "search": "After searching the whole image",
    "move the contour": "Fitting the contour",
    "choose steps": "Stage 2, choosing the steps",
    "smooth the outline": "After smoothing the outline",
}
STAGES = {1: "Stage 1, fitting the contour", 3: "Stage 3, fitting again"}


def replayed(moments: Sequence) -> list:
    """The moments that a replay shows. The first and the last are among them."""
    places = np.linspace(0, len(moments) - 1, min(len(moments), MOST_FRAMES))
    return [moments[round(place)] for place in places]


def feature_of(image: np.ndarray, name: str) -> np.ndarray:
    if name in ("hue", "saturation") and not saturation(image).any():
        raise Hint(f"This image is gray, so it has no {name}. Choose another feature.")
    return FEATURES[name](image)


def by_rank(feature: np.ndarray) -> Photo:
    """A feature as step laws see it. By value, a photo's hue can be nearly all black."""
    levels = rank_levels(feature)
    return Photo(levels.lookup((255 * levels.ranks()).astype(np.uint8)), feature)


class StartExplorer(MethodExplorer):
    """The result is a snake's, and whatever is drawn points at its object."""

    function: Any = staticmethod(statistical_snake)
    drawn_as = ("start",)
    label_names: tuple[str, ...] = ("start",)
    drawing_title = "Point at an object"
    takes_any_channels = False

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        return resample_labels(image, shape)  # averaging would change the laws of the noise

    def segmentations(self, result: Any) -> dict[str, Any]:
        return {"": result.mask}


class SnakeExplorer(StartExplorer):
    """Draw a start, then play the contour's way beside its laws and its description length.

    With nothing drawn, the start is automatic. A color image is reduced to its brightness.
    """

    default_controls: ClassVar = {
        "law": choice("law", LAWS, "steps"),
        "method": choice("method", list(METHODS), "cuts"),
        "search": checkbox("search", True),
        "plain": checkbox("plain", False),
    }
    working_pixels = 270_000  # each frame of the replay carries a mask

    def prepare(self, image: np.ndarray) -> np.ndarray:
        gray = brightness(image := super().prepare(image))
        is_whole = gray is not image and image.dtype.kind != "f"
        return gray.round().astype(image.dtype) if is_whole else gray

    def show(self, result: SnakeResult) -> list[Frame]:
        moments = replayed(range(len(result.history)))
        start = Regions(self.working_drawing, opacity=0)
        charts = LawCharts(result.image - result.shading if result.shading_degree else result.image)
        top = 1.25 * charts.peak(result.mask)
        frames = []
        for moment, terms in zip(moments, terms_charts(result, moments), strict=True):
            state = result.history[moment]
            mask, laws = state.mask, state.laws
            contour = Regions(mask, opacity=0.22, label=2)
            steps = f", q = {laws[0].steps}" if isinstance(laws[0], StepLaw) else ""
            panels = [
                Picture("Start (blue) and contour", self.subject.photo, start, contour),
                charts.chart(f"Histograms and laws{steps}", mask, laws, top),
                terms,
            ]
            frames.append(Frame(panels, self._summary(result, state)))
        return frames

    def _summary(self, result: SnakeResult, state: SnakeState) -> str:
        if state.action == "remove the contour":
            advice = "" if self.settings["search"] else " Tick search, or draw a larger start."
            return f"No object: one region is the shorter description.{advice}"
        moment = MOMENTS.get(state.action, state.action.capitalize())
        if state.action == "move the contour" and self.settings["law"] == "steps":
            moment = STAGES.get(state.stage, moment)
        saving = result.one_region_length - state.description_length
        text = (
            f"{moment}: {abs(saving):,.0f} nats "
            f"{'shorter' if saving > 0 else 'longer'} than one region."
        )
        truth = self.subject.working_truth
        if truth is not None and truth.any():
            error, swapped = anmp(state.mask, truth > 0), anmp(state.labels == 1, truth > 0)
            text += f" Error {error:.1f}%."
            if swapped < min(error, 50):
                text += (
                    " The sides are swapped: the snake takes the background for the object. "
                    f"The other way round, the error is {swapped:.1f}%."
                )
        return f"{text} {result.reason}" if state is result.history[-1] else text


class NoiseExplorer(SnakeExplorer):
    """A `SnakeExplorer` on a simulated image, whose noise and distance B can be changed.

    The `settings` are `noise` and `distance`, beside `law`, `method`, `search` and `plain`.
    """

    default_controls: ClassVar = SnakeExplorer.default_controls | {
        "noise": choice("noise", NOISES, "gaussian"),
        "distance": stepped_slider("B", 0.3, DISTANCES),
    }

    def __init__(self, shapes: Shapes = (), **settings: Any) -> None:
        super().__init__(scene(), shapes, truth=scene(), **settings)
        self._simulate()
        self.example = self.work

    def fit_controls(self) -> None:
        for name in ("noise", "distance"):  # an uploaded image brings its own noise
            self.controls[name].disabled = self.subject.truth is None

    def setting_changed(self, name: str) -> None:
        if name in ("noise", "distance"):
            self._simulate()

    def _simulate(self) -> None:
        noise, distance = self.settings["noise"], self.settings["distance"]
        name = f"simulated-{noise}-{distance:.10g}"
        if (truth := self.subject.truth) is not None and self.subject.name != name:
            self.swap_image(noisy_image(truth, noise, distance), name)
