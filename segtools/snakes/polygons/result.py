"""What a polygon snake returns: its result, and the states on the way there."""

import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from segtools.pictures import overlay, png_bytes
from segtools.results import Result
from segtools.snakes.fitted import Law
from segtools.snakes.laws import Model
from segtools.snakes.polygons.faces import faces, sides
from segtools.snakes.polygons.graph import HEAD, LEFT, TAIL, numbered_nodes, without_frame
from segtools.snakes.polygons.tables import rasterize

PICTURE_SIDE = 512


@dataclass(frozen=True, eq=False, repr=False)
class PolygonState:
    """The contour at one moment, with its laws and its description length in nats.

    Attributes
    ----------
    stage : int
        0 for the start, 1 while the contour is first fitted, 2 when the steps have just been
        chosen, and 3 while the contour is fitted again.
    action : str
        What led here, such as "move nodes".
    laws : dict
        The law of each label that has pixels. Each has a `density(values)`.
    data_length, law_length, contour_length : float
        Δ_S, Δ_P and Δ_C. `description_length` is their sum.
    """

    stage: int
    action: str
    laws: dict[int, Law]
    data_length: float
    law_length: float
    contour_length: float
    graph: np.ndarray
    names: np.ndarray  # the label of each of the graph's regions
    shape: tuple[int, ...]

    @property
    def description_length(self) -> float:
        return self.data_length + self.law_length + self.contour_length

    @property
    def nodes(self) -> np.ndarray:
        """`(n, 2)` rows and columns, in order along each outline. The frame's corners are free."""
        return self._numbered[0]

    @property
    def segments(self) -> np.ndarray:
        """`(p, 2)` indices into `nodes`. No segment runs along the image's border."""
        return self._numbered[1]

    @property
    def segment_labels(self) -> np.ndarray:
        """`(p, 2)` labels to the left and right of each segment, seen from its first node."""
        return self.names[without_frame(self.graph)[:, LEFT:].astype(int)]

    @property
    def labels(self) -> np.ndarray:
        """`(H, W)`: the label of the region that holds each pixel's center."""
        return self.names[rasterize(self.graph, self.shape)]

    @property
    def mask(self) -> np.ndarray:
        """`(H, W)`: everything but the lowest label. With two regions, that is the object."""
        return self.labels != self.names.min()

    def polygons(self) -> list[tuple[int, list[np.ndarray]]]:
        """Each connected piece as its label and its rings of (row, column) nodes, holes last."""
        corners = sides(self.graph)[:, TAIL:HEAD]
        pieces = [
            (int(self.names[face.region]), [corners[ring] for ring in face.rings])
            for face in faces(self.graph)
        ]
        return sorted(pieces, key=lambda piece: piece[0])

    def to_geojson(self, path: str | PathLike[str] | None = None) -> dict[str, Any]:
        """A FeatureCollection with one Polygon per connected piece, also saved if given a path.

        Positions are [x, y] = [column, row] in pixels, whole at the pixels' centers. As RFC 7946
        asks, rings are closed, and in those axes shells run counterclockwise and holes clockwise.
        """
        features = [
            {
                "type": "Feature",
                "properties": {"label": label},
                "geometry": {
                    "type": "Polygon",
                    "coordinates": [np.flip([*ring, ring[0]]).tolist() for ring in rings],
                },
            }
            for label, rings in self.polygons()
        ]
        collection = {"type": "FeatureCollection", "features": features}
        if path is not None:
            Path(path).write_text(json.dumps(collection))
        return collection

    @cached_property
    def _numbered(self) -> tuple[np.ndarray, np.ndarray]:
        nodes, segments = numbered_nodes(without_frame(self.graph))
        order = _along_outlines(segments, len(nodes))
        return nodes[order], np.argsort(order)[segments]

    def __repr__(self) -> str:
        found = f"{len(self.laws)} of {len(self.names)} regions, {len(self.nodes)} nodes"
        if len(self.nodes) == 0:
            found = "one region, no contour"
        return f"{type(self).__name__}({found}, {self.description_length:,.0f} nats)"


@dataclass(frozen=True, eq=False, repr=False)
class PolygonResult(PolygonState, Result):
    """A polygonal segmentation. It has the attributes of a `PolygonState`, and these.

    Attributes
    ----------
    one_region_length : float
        The description length with no contour at all.
    correlation : float
        The noise's correlation area, in pixels.
    history : tuple of PolygonState
        The way from the start, for replay. No step lengthens the description.
    """

    image: np.ndarray
    one_region_length: float
    correlation: float
    history: tuple[PolygonState, ...]
    model: Model

    @property
    def found(self) -> bool:
        """Whether there is a contour."""
        return len(self.nodes) > 0

    def _repr_png_(self) -> bytes | None:  # type: ignore[override]
        if not self.found:
            return None  # a notebook shows the repr's sentence instead
        zoom = PICTURE_SIDE / max(self.shape)
        cells = np.ix_(*(np.arange(0, size - 1e-6, 1 / zoom).astype(int) for size in self.shape))
        ranks = np.argsort(np.argsort(self.names))[rasterize(self.graph, self.shape)[cells]]
        picture = Image.fromarray(overlay(self.image[cells], np.where(ranks, ranks + 1, 0)))
        pen, points = ImageDraw.Draw(picture), (self.nodes[:, ::-1] + 0.5) * zoom
        for ends in points[self.segments]:
            pen.line(ends.ravel().tolist(), "white", 2)
        for point in points:
            pen.circle(point.tolist(), 3, "white", "black")
        return png_bytes(np.asarray(picture))


def _along_outlines(segments: np.ndarray, count: int) -> np.ndarray:
    """The nodes depth first, so that a lone polygon's come in order round it."""
    neighbors: list[list[int]] = [[] for _ in range(count)]
    for tail, head in segments.tolist():
        neighbors[tail].append(head)
        neighbors[head].append(tail)
    seen: dict[int, None] = {}
    waiting = sorted(range(count), key=lambda node: len(neighbors[node]) == 1)
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen[node] = None
            waiting += neighbors[node]
    return np.array(list(seen), int)
