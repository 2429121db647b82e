"""Explorers for polygon snakes: a contest over nodes, and the snake on any photo."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from segtools import PolygonResult, PolygonState, describe_polygon, polygon_snake
from segtools.features import FEATURES, brightness
from segtools.plots.layers import BLUE, ORANGE, Dots, Line, Regions
from segtools.plots.panels import Chart, Panel, Picture
from segtools.plots.polygons import polygon_layers
from segtools.shapes import Polygon
from segtools.snakes.laws import LAWS
from segtools.widgets.controls import checkbox, choice
from segtools.widgets.explorer import Files, ImageSource, Shapes
from segtools.widgets.snakes import MOST_FRAMES, StartExplorer, by_rank, feature_of, replayed
from segtools.widgets.wire import Frame, Json

TIE = 1.0  # nats


class _ContourExplorer(StartExplorer):
    """Solves a large photo at the working size, and enlarges the polygons that it showed."""

    @property
    def contour(self) -> PolygonState:
        """The polygons of `result`, with their nodes in the full-size image's pixels."""
        return self._at_full_size(self.result)

    def _at_full_size(self, result: PolygonResult) -> PolygonState:
        return replace(result.history[-1], shape=self.image.shape[:2])

    @property
    def labels(self) -> np.ndarray:
        """The segmentation. Its sides are straight at any size."""
        return self.contour.labels

    def segmentations(self, result: PolygonResult) -> dict[str, PolygonResult]:
        return {"": result}

    def files(self) -> Files:
        return self._files_of(lambda: self.result)

    def _files_of(self, result: Callable[[], PolygonResult], name: str = "") -> Files:
        def outlines() -> bytes:
            like = self.geometry if self.geometry.is_on_map else None
            return json.dumps(self._at_full_size(result()).to_geojson(like=like)).encode()

        masks = self.mask_files(lambda: self._at_full_size(result()).labels, name)
        return masks | {f"{name} outlines.geojson".strip(): outlines}


class NodeExplorer(_ContourExplorer):
    """Drag, add and delete a polygon's nodes, and try to describe the image more briefly than
    the snake does.

    `result` is your polygon's `describe_polygon`, and `rival` is the snake's best result so far.
    Both use the paper's plain model.
    """

    tools = ("nodes", "polygon")
    label_names = ("polygon",)
    working_pixels = 256 * 256

    def __init__(self, image: ImageSource, shapes: Shapes = ()) -> None:
        self._descent: PolygonResult | None = None
        buttons = {"Run from here": self.run, "Take the snake's nodes": self.take_nodes}
        super().__init__(image, shapes, buttons=buttons)

    @property
    def nodes(self) -> np.ndarray:
        """Your polygon's `(n, 2)` rows and columns."""
        if not self.shapes or not isinstance(self.shapes[-1], Polygon):
            raise ValueError("Choose the polygon tool, and click the corners of a polygon.")
        return np.array(self.shapes[-1].points)

    @cached_property
    def rival(self) -> PolygonResult:
        """The snake's best result so far."""
        return polygon_snake(self.subject.working, plain=True)

    @property
    def _target(self) -> PolygonResult:
        """What scores are measured against. A replay keeps the best from before it."""
        return self.rival if self._descent is None else self._earlier_best

    def run(self) -> None:
        """Let the snake descend from your polygon, and replay its steps. It keeps a new best."""
        with self.changing():
            _ = self.preview  # a polygon that crosses itself is refused here
            image, self._earlier_best = self.subject.working, self.rival
            self._descent = polygon_snake(image, self._working_nodes(), plain=True, search=False)
            if self._descent.description_length < self.rival.description_length - TIE:
                self.rival = self._descent

    def take_nodes(self) -> None:
        """Replace your polygon by the longest outline of the snake's best result."""
        shells = [rings[0] for label, rings in self.rival.polygons() if label == 2]
        if not shells:
            raise ValueError("The snake found no object in this image.")
        self.shapes = Polygon((max(shells, key=len) + 0.5) / self._scale() - 0.5)

    def prepare(self, image: np.ndarray) -> np.ndarray:
        return brightness(super().prepare(image))

    def fit_controls(self) -> None:
        vars(self).pop("rival", None)  # it belongs to the image before
        self._attempts: list[PolygonState] = []

    def drawing_changed(self) -> None:
        self._descent = None

    def files(self) -> Files:
        snake = self._files_of(lambda: self._descent or self.rival, "snake")
        return self._files_of(lambda: self.result, "your") | snake

    def empty_panels(self, before: Sequence[Panel]) -> list[Panel]:
        """While the sides cross, the snake's best and the earlier attempts stay in view."""
        if len(before) < 2 or "rival" not in vars(self):
            return super().empty_panels(before)
        return [Picture("Yours", self.subject.photo), self._rival_panel(), self._chart([])]

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> PolygonResult:
        nodes = self._working_nodes()
        try:
            yours = describe_polygon(image, nodes)
        except ValueError as refusal:
            if "crosses" not in str(refusal):
                raise
            raise ValueError("One side crosses another. Drag the node back, or undo.") from None
        self._attempts = [*self._attempts[-MOST_FRAMES:], yours.history[-1]]
        return yours

    def show(self, result: PolygonResult) -> list[Frame]:
        yours = Picture("Yours", self.subject.photo, *polygon_layers(result, BLUE))
        if self._descent is None:
            panels = [yours, self._rival_panel(), self._chart([])]
            return [Frame(panels, self._score("You", result))]
        # The snake's own first state is your polygon too, but under laws that it has yet to refine.
        states = _sampled((result.history[-1], *self._descent.history[1:]))
        ending = "The snake stopped" + (" at a new best" if self.rival is self._descent else "")
        moments = ["At the start", *map(_moment, states[1:-1]), ending][-len(states) :]
        note = "\nThe snake has not chosen its laws' steps yet, so its laws cost more than yours."
        frames = []
        for upto, (moment, state) in enumerate(zip(moments, states, strict=True), start=1):
            outline = polygon_layers(state, ORANGE)
            snake = Picture("The snake, started from yours", self.subject.photo, *outline)
            message = self._score(moment, state) + note * (state.stage == 1)
            frames.append(Frame([yours, snake, self._chart(states, upto)], message))
        return frames

    def call(self) -> str:
        if self._descent is None:
            return self.code_line("describe_polygon", "image", "nodes")
        return self.code_line("polygon_snake", "image", "nodes", plain=True, search=False)

    def _rival_panel(self) -> Picture:
        return Picture("The snake's best", self.subject.photo, *polygon_layers(self.rival, ORANGE))

    def _scale(self) -> np.ndarray:
        return np.divide(self.subject.working.shape, self.image.shape)

    def _working_nodes(self) -> np.ndarray:
        return (self.nodes + 0.5) * self._scale() - 0.5

    def _score(self, who: str, state: PolygonState) -> str:
        behind = state.description_length - self._target.description_length
        verdict = f"{abs(behind):,.1f} nats {'longer' if behind > 0 else 'shorter'} than"
        best = "best" if self._descent is None else "earlier best"
        return (
            f"{who}: {len(state.nodes)} nodes. Pixels {state.data_length:,.0f} + laws "
            f"{state.law_length:,.0f} + contour {state.contour_length:,.0f} is "
            f"{'level with' if abs(behind) < TIE else verdict} the snake's {best} "
            f"({len(self._target.nodes)} nodes)."
        )

    def _chart(self, descent: list[PolygonState], upto: int | None = None) -> Chart:
        def places(states: list[PolygonState]) -> tuple[list[int], list[float]]:
            behind = [s.description_length - self._target.description_length for s in states]
            return [len(state.nodes) for state in states], behind

        marks = [
            Dots(*places(self._attempts), BLUE, size=5, opacity=0.4),
            Dots(*places(self._attempts[-1:]), BLUE, size=10, label="you"),
            Dots(*places([self._target]), ORANGE, size=10, label="the snake"),
            Line(*places(descent), ORANGE, upto=upto),
        ]
        counts, behind = places([*self._attempts[-5:], *descent, self._target])
        low, high = min(behind), max(*behind, 10)
        return Chart(
            "Lower is better",
            "nodes",
            "nats behind the snake",
            *marks,
            xlim=(0, max(counts) + 3),
            ylim=(low - (high - low) / 15, high + (high - low) / 3),
            aspect=1,
        )


class PolygonExplorer(_ContourExplorer):
    """Run the polygon snake on a feature of any photo, and replay its steps.

    With nothing drawn the start is automatic. Otherwise each color that you paint starts one
    region, and what you leave unpainted starts one more. `contour` holds the polygons at full size.
    """

    tools = ("lasso", "rectangle", "polygon", "brush", "eraser")
    label_names = ("first", "second", "third")
    first_color = 1  # paint 1 starts region 2, and shares its color
    working_pixels = 300_000
    default_controls: ClassVar = {
        "feature": choice("feature", FEATURES, "brightness"),
        "regions": choice("regions", range(2, 9), 2),
        "law": choice("law", LAWS, "steps"),
        "plain": checkbox("plain", False),
    }

    @property
    def _options(self) -> Json:
        colors = len(np.unique(self.working_drawing))
        regions = self.settings["regions"] if self.start is None else max(colors, 2)
        return {"regions": regions, "law": self.settings["law"], "plain": self.settings["plain"]}

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> PolygonResult:
        start = drawing + 1 if drawing.any() else None
        return polygon_snake(feature_of(image, self.settings["feature"]), start, **self._options)

    def show(self, result: PolygonResult) -> list[Frame]:
        start = self.drawing_panel("Draw a start, or leave it automatic")
        feature = by_rank(result.image)
        title = f"{self.settings['feature'].replace('_', ' ').capitalize()}, by rank"
        note = " Your colors set the number of regions." if self.working_drawing.any() else ""
        frames = []
        for state in _sampled(result.history):
            # At the end the regions take the colors that they have in the saved mask.
            is_last = state is result.history[-1]
            tint = [Regions(result.labels, opacity=0.35)] if is_last else []
            saved = result.one_region_length - state.description_length
            message = (
                f"{_moment(state)}: {len(state.laws)} of {len(state.names)} regions, "
                f"{len(state.nodes)} nodes, {saved:,.0f} nats saved.{note}"
            )
            found = Picture(title, feature, *tint, *polygon_layers(state))
            frames.append(
                Frame([start, found], f"{message} {result.reason}" if is_last else message)
            )
        return frames

    def call(self) -> str:
        start = ["seeds + 1"] if self.working_drawing.any() else []
        image = f"{self.settings['feature']}(image)"
        return self.code_line("polygon_snake", image, *start, **self._options)


def _moment(state: PolygonState) -> str:
    return "At the start" if state.action == "start" else f"After “{state.action}”"


def _sampled(history: tuple[PolygonState, ...]) -> list[PolygonState]:
    return [history[index] for index in replayed(len(history))]
