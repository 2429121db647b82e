"""What a snake returns: its result, and the states on the way there."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np

from segtools.files import Like, write_atomically
from segtools.resizing import resample_labels
from segtools.results import Result
from segtools.snakes.criterion import Contour, Fit, Law, Model
from segtools.snakes.geojson import feature_collection
from segtools.snakes.polygons.faces import faces, sides
from segtools.snakes.polygons.graph import (
    HEAD,
    LEFT,
    TAIL,
    nodes_in_order,
    rasterize,
    without_frame,
)
from segtools.snakes.view import View


@dataclass(frozen=True, eq=False, repr=False)
class SnakeState:
    """The contour at one moment, with its laws and its description length in nats.

    Attributes
    ----------
    stage : int
        0 for the start, 1 while the contour is first fitted, 2 when the steps have just been
        chosen, and 3 while the contour is fitted again.
    action : str
        What led here, such as "move nodes".
    """

    stage: int
    action: str
    contour: Contour
    model: Model
    view: View  # from the image to what the contour and the model see
    names: np.ndarray  # the label of each of the contour's regions
    shape: tuple[int, ...]  # of `labels`. If it is not the image's, the contour is scaled to it.

    @classmethod
    def of(cls, state: "SnakeState", **more: Any) -> Self:
        """The same state, as a subclass with `more` attributes."""
        return cls(*(getattr(state, field.name) for field in fields(SnakeState)), **more)

    @cached_property
    def fit(self) -> Fit:
        return self.model.fit(self.contour.labels(), len(self.names))

    @property
    def data_length(self) -> float:
        """Δ_S."""
        return self.fit.data_length

    @property
    def law_length(self) -> float:
        """Δ_P."""
        return self.fit.law_length

    @property
    def contour_length(self) -> float:
        """Δ_C."""
        return self.contour.length

    @property
    def description_length(self) -> float:
        """Δ = Δ_S + Δ_P + Δ_C."""
        return self.data_length + self.law_length + self.contour_length

    @property
    def found(self) -> bool:
        """Whether there is more than one region."""
        return bool(np.count_nonzero(self.fit.sizes) > 1)

    @property
    def laws(self) -> Any:
        """The laws outside and inside the mask. Each has a `density(values)`."""
        return tuple(self.fit.laws[region] for region in np.argsort(self.names))

    @property
    def labels(self) -> np.ndarray:
        """`(H, W)`: the label of the region that holds each pixel's center, or 0 for no data."""
        return self._painted(self.names)

    @property
    def mask(self) -> np.ndarray:
        """`(H, W)`: everything but the lowest label. With two regions, that is the object."""
        return self._painted(self.names != self.names.min())

    @cached_property
    def graph(self) -> np.ndarray:
        """The contour's segments in the image's rows and columns. See `polygons.graph`."""
        graph = self.contour.graph
        ends = self.view.undo_on_points(graph[:, :LEFT].reshape(-1, 2))
        if self.shape != self.view.shape:
            ends = (ends + 0.5) * self.shape / self.view.shape - 0.5
        regions = graph[:, LEFT:][:, ::-1] if self.view.mirrors else graph[:, LEFT:]
        return np.hstack([ends.reshape(-1, 4), regions])

    def polygons(self) -> list[tuple[int, list[np.ndarray]]]:
        """Each connected piece as its label and its rings of (row, column) nodes, holes last."""
        corners = sides(self.graph)[:, TAIL:HEAD]
        pieces = [
            (int(self.names[face.region]), [corners[ring] for ring in face.rings])
            for face in faces(self.graph)
        ]
        return sorted(pieces, key=lambda piece: piece[0])

    def to_geojson(
        self,
        path: str | PathLike[str] | None = None,
        *,
        like: Like | None = None,
        origin: str = "corner",
    ) -> dict[str, Any]:
        """A FeatureCollection with one Polygon per connected piece, also saved if given a path.

        Positions are [x, y] in pixels, from the top left `origin`: the image's "corner", as in
        QuPath, ImageJ and GDAL, or the first pixel's "center". With `like`, the GeoTIFF that the
        image came from, they are that file's map coordinates instead.
        """
        collection = feature_collection(self.polygons(), like, origin)
        if path is not None:
            write_atomically(path, json.dumps(collection).encode())
        return collection

    def _painted(self, values: np.ndarray) -> np.ndarray:
        """An image with one of `values` for each region, and 0 where there is no data."""
        valid = self.model.levels.valid
        if self.shape == self.view.shape:
            return self.view.undo(values[self.contour.labels()] * valid)
        valid = resample_labels(self.view.undo(valid), self.shape)
        return np.resize(values, 256)[rasterize(self.graph, self.shape)] * valid

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._summary()}, {self.description_length:,.0f} nats)"

    def _summary(self) -> str:
        if not self.found:
            return "no object: one region is the shorter description"
        share = self.fit.sizes[self.names.argmax()] / self.fit.sizes.sum()
        return f"object on {100 * share:.3g}% of the image"


@dataclass(frozen=True, eq=False, repr=False)
class SnakeResult(SnakeState, Result):
    """The state in which a snake ended. It has the attributes of a `SnakeState`, and these.

    Attributes
    ----------
    one_region_length : float
        The description length with no contour at all.
    history : tuple of SnakeState
        The way from the start, for replay.
    reason : str
        Why the step in `answered_by` gave the answer, and what the start did.
    edge_width : int
        How many pixels a blurred edge takes to rise. 0 unless half height answered.
    """

    State: ClassVar[type[SnakeState]] = SnakeState

    image: np.ndarray
    one_region_length: float
    history: tuple[SnakeState, ...]
    reason: str
    edge_width: int

    @property
    def answered_by(self) -> str:
        """The step that gave the answer: "plain", "shading" or "half height"."""
        return "half height" if self.edge_width else "shading" if self.shading_degree else "plain"

    @property
    def correlation(self) -> float:
        """The noise's correlation area, in pixels."""
        return self.model.area

    @property
    def shading_degree(self) -> int:
        """The degree of the shading's polynomial. 0 for no shading."""
        return self.model.levels.shading.degree

    @property
    def shading(self) -> np.ndarray:
        """`(H, W)`: the smooth surface, of mean 0. The laws are those of `image - shading`."""
        levels = self.model.levels
        surface = levels.shading.surface(levels.index.shape).astype(float)
        return self.view.undo(levels.shading.unit * surface)

    @cached_property
    def labels(self) -> np.ndarray:
        """`(H, W)`: the label of the region that holds each pixel's center, or 0 for no data."""
        return super().labels

    @cached_property
    def mask(self) -> np.ndarray:
        """`(H, W)`: everything but the lowest label. With two regions, that is the object."""
        return super().mask

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        return self.image, self.mask

    def _repr_png_(self) -> bytes | None:  # type: ignore[override]
        # With nothing to outline, a notebook shows the sentence of `__repr__` instead.
        return super()._repr_png_() if self.found else None


class PolygonState(SnakeState):
    """A `SnakeState` that has nodes, and any number of regions."""

    @property
    def laws(self) -> dict[int, Law]:
        """The law of each label that has pixels. Each has a `density(values)`."""
        used = (region for region in np.argsort(self.names) if self.fit.sizes[region])
        return {int(self.names[region]): self.fit.laws[region] for region in used}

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

    @cached_property
    def _numbered(self) -> tuple[np.ndarray, np.ndarray]:
        return nodes_in_order(without_frame(self.graph))

    def _summary(self) -> str:
        if not self.found:
            return "one region, no contour"
        return f"{len(self.laws)} of {len(self.names)} regions, {len(self.nodes)} nodes"


class PolygonResult(PolygonState, SnakeResult):
    """A `SnakeResult` that has the attributes of a `PolygonState` too."""

    State = PolygonState
    history: tuple[PolygonState, ...]

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(np.argsort(self.names))
        return self.image, self._painted(np.where(order, order + 1, 0).astype(np.uint8))

    def _shown_segments(self) -> np.ndarray:
        return self.nodes[self.segments]
