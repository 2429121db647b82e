"""A contest with the polygon snake, for the shortest description."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from segtools import PolygonResult, PolygonState, describe_polygon, polygon_snake
from segtools.features import brightness
from segtools.plots.layers import BLUE, ORANGE, Dots, Line
from segtools.plots.panels import Chart, Panel, Picture
from segtools.plots.polygons import polygon_layers
from segtools.shapes import Polygon
from segtools.widgets.explorer import ImageSource, Shapes
from segtools.widgets.polygons import ContourExplorer, moment_of
from segtools.widgets.snakes import MOST_FRAMES, replayed
from segtools.widgets.wire import Frame

TIE = 1.0  # nats


class NodeExplorer(ContourExplorer):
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
            nodes = self.subject.working_points(self.nodes)
            self._descent = polygon_snake(image, nodes, plain=True, search=False)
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

    def segmentations(self, result: PolygonResult) -> dict[str, PolygonResult]:
        return {"your": result, "snake": self._descent or self.rival}

    def empty_panels(self, before: Sequence[Panel]) -> list[Panel]:
        """While the sides cross, the snake's best and the earlier attempts stay in view."""
        if len(before) < 2 or "rival" not in vars(self):
            return super().empty_panels(before)
        return [Picture("Yours", self.subject.photo), self._rival_panel(), self._chart([])]

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> PolygonResult:
        nodes = self.subject.working_points(self.nodes)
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
        states = replayed((result.history[-1], *self._descent.history[1:]))
        ending = "The snake stopped" + (" at a new best" if self.rival is self._descent else "")
        moments = ["At the start", *map(moment_of, states[1:-1]), ending][-len(states) :]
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
