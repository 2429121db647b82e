"""The polygon snake's explorer."""

import json
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from segtools import PolygonResult, PolygonState, polygon_snake
from segtools.features import FEATURES
from segtools.plots.layers import Regions
from segtools.plots.panels import Picture
from segtools.plots.polygons import polygon_layers
from segtools.snakes.laws import LAWS
from segtools.widgets.controls import checkbox, choice
from segtools.widgets.explorer import Files
from segtools.widgets.snakes import StartExplorer, by_rank, feature_of, replayed
from segtools.widgets.wire import Frame, Json


class ContourExplorer(StartExplorer):
    """Solves a large photo at the working size, and enlarges the polygons that it showed."""

    function = staticmethod(polygon_snake)

    @property
    def contour(self) -> PolygonState:
        """The polygons of `result`, with their nodes in the full-size image's pixels."""
        return self._at_full_size(self.result)

    def _at_full_size(self, result: PolygonResult) -> PolygonState:
        return replace(result.history[-1], shape=self.image.shape[:2])

    def segmentations(self, result: PolygonResult) -> dict[str, PolygonResult]:
        return {"": result}

    def enlarged(self, found: PolygonResult) -> np.ndarray:
        return self._at_full_size(found).labels  # its sides are straight at any size

    def files(self) -> Files:
        def outlines(name: str) -> bytes:
            polygons = self._at_full_size(self.segmentations(self.result)[name])
            like = self.geometry if self.geometry.is_on_map else None
            return json.dumps(polygons.to_geojson(like=like)).encode()

        maps = {f"{name} outlines.geojson".strip(): partial(outlines, name) for name in self._names}
        return super().files() | maps


class PolygonExplorer(ContourExplorer):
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
    def arguments(self) -> Json:
        if not self.working_drawing.any():
            return super().arguments
        return super().arguments | {"regions": max(len(np.unique(self.working_drawing)), 2)}

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> PolygonResult:
        start = drawing + 1 if drawing.any() else None
        return polygon_snake(feature_of(image, self.settings["feature"]), start, **self.arguments)

    def show(self, result: PolygonResult) -> list[Frame]:
        start = self.drawing_panel("Draw a start, or leave it automatic")
        feature = by_rank(result.image)
        title = f"{self.settings['feature'].replace('_', ' ').capitalize()}, by rank"
        note = " Your colors set the number of regions." if self.working_drawing.any() else ""
        frames = []
        for state in replayed(result.history):
            # At the end the regions take the colors that they have in the saved mask.
            is_last = state is result.history[-1]
            tint = [Regions(result.labels, opacity=0.35)] if is_last else []
            saved = result.one_region_length - state.description_length
            message = (
                f"{moment_of(state)}: {len(state.laws)} of {len(state.names)} regions, "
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
        return self.code_line("polygon_snake", image, *start, **self.arguments)


def moment_of(state: PolygonState) -> str:
    return "At the start" if state.action == "start" else f"After “{state.action}”"
