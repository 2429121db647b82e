"""The watershed, replayed as a flood."""

import numpy as np

from segtools.exercises.flooding import Flood, flood_bright_objects
from segtools.plots.layers import RED, Dots, Heat, Regions
from segtools.plots.panels import Picture
from segtools.widgets.controls import slider
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Frame


class FloodExplorer(Explorer):
    """Watch the distance map of the bright objects fill from its peaks, and add markers to it."""

    tools = (Tool("Marker", "line", "Click an object to give it a marker."),)
    working_pixels = 40_000
    solves_at_full_size = False

    def __init__(self, image: ImageSource, shapes: Shapes = (), *, min_distance: int = 7) -> None:
        controls = {"min_distance": slider("min_distance", min_distance, 1, 40)}
        super().__init__(image, shapes, controls=controls)

    @property
    def mask(self) -> np.ndarray:
        """True on any object."""
        return self.labels > 0

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Flood:
        return flood_bright_objects(image, self.settings["min_distance"], drawing > 0)

    def show(self, result: Flood) -> list[Frame]:
        markers = Dots.through(np.argwhere(result.markers), RED, ringed=True)
        relief = Heat(result.distance, "distance (pixels)", colormap="gray")
        return [
            Frame(
                [
                    Picture("Basins", self.subject.photo, Regions(basins), markers),
                    Picture("The flood", relief, Regions(basins, opacity=0.7)),
                ],
                f"{result.markers.max()} markers. The water is at height {0 - level:.1f}.",
            )
            for level, basins in result.stages.items()
        ]

    def files(self) -> Files:
        return {}
