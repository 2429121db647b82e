"""What a panel can hold: rasters, which stretch over it, and marks, which have coordinates."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from segtools.files.pictures import PALETTE, PALETTE_RGB, to_8_bit
from segtools.inputs import as_channels, has_no_data, valid_pixels

BLUE, ORANGE, GREEN, PINK, YELLOW, NAVY, RED, WHITE = PALETTE
HATCH = (96, 144)  # the grays of pixels with no data
INK = "ink"  # the text color of the current theme


class Photo:
    """An image as it looks. Hovering reads `values`, which are the image's unless given.

    Pixels with no data are hatched, so that they cannot be taken for black ones.
    """

    def __init__(self, image: ArrayLike, values: np.ndarray | None = None) -> None:
        checked = as_channels(image)
        self.pixels = to_8_bit(checked)
        self.values = checked if values is None else values
        self.shape = checked.shape[:2]
        if has_no_data(self.values):
            rows, columns = np.ogrid[: self.shape[0], : self.shape[1]]
            stripes = (rows + columns) // max(1, max(self.shape) // 80) % 2
            missing = ~valid_pixels(self.values)
            self.pixels = self.pixels.copy()
            np.atleast_3d(self.pixels)[missing] = np.take(HATCH, stripes[missing])[:, None]


class Indexed:
    """A raster of uint8 `indices` into 256 RGBA `colors`, which a browser can recolor at once."""

    indices: np.ndarray
    colors: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.indices.shape


class Regions(Indexed):
    """Positive labels, each tinted and outlined in its color. A mask counts as `label`."""

    cased = False  # with a dark edge, so that it shows on a photo of its own color

    def __init__(self, labels: ArrayLike, *, opacity: float = 0.3, label: int = 1) -> None:
        array = np.asarray(labels)
        if array.dtype == bool:
            array = array * np.uint8(label)
        elif array.dtype != np.uint8:  # 248 is a multiple of the palette's length
            array = np.where(array > 0, (array - 1) % 248 + 1, 0).astype(np.uint8)
        self.indices = array
        self.colors = np.zeros((256, 4), np.uint8)
        self.colors[1:, :3] = np.resize(PALETTE_RGB, (255, 3))
        self.colors[1:, 3] = round(255 * opacity)
        self.opacity, self.label = opacity, label

    def showing(self, labels: np.ndarray) -> "Regions":
        """Other labels in the same style."""
        return Regions(labels, opacity=self.opacity, label=self.label)


class Heat(Indexed):
    """Numbers from `low` to `high` through a color map, with a color bar. NaN is transparent.

    The limits default to those of the data.
    """

    def __init__(
        self,
        values: ArrayLike,
        name: str,
        low: float | None = None,
        high: float | None = None,
        *,
        colormap: str = "viridis",
        opacity: float = 1.0,
    ) -> None:
        from matplotlib import colormaps  # slow to import, and many explorers need none

        array = np.asarray(values, np.float32)
        self.name, self.colormap = name, colormap
        self.low = float(np.nan_to_num(np.nanmin(array) if low is None else low))
        self.high = float(np.nan_to_num(np.nanmax(array) if high is None else high))
        if self.high <= self.low:
            self.high = self.low + max(1.0, abs(self.low))
        steps = ((array - self.low) * (254 / (self.high - self.low)) + 1.5).clip(1, 255)
        self.indices = np.fmax(steps, 0).astype(np.uint8)
        self.colors = np.zeros((256, 4), np.uint8)
        self.colors[1:] = colormaps[colormap](np.linspace(0, 1, 255), alpha=opacity, bytes=True)


@dataclass(eq=False)
class Selection(Indexed):
    """Veil every pixel but those with `scores > threshold`, or the True pixels of a mask.

    `ticks` lists the thresholds that a slider can take, `threshold` among them. Each pixel's
    index counts the ticks below its score, so a browser applies any of them exactly, unaided.
    """

    # The veil is checkered and of a middle tone, so that dark and light both show against it.
    veil, square, contrast = (112, 118, 156, 232), 8, 18

    scores: ArrayLike
    threshold: float = 0.5
    ticks: np.ndarray | None = None
    inverted: bool = field(default=False, kw_only=True)

    def showing(self, scores: np.ndarray) -> "Selection":
        """Other scores under the same threshold."""
        return replace(self, scores=scores)

    @cached_property
    def indices(self) -> np.ndarray:  # type: ignore[override]
        if self.ticks is None:
            return (np.asarray(self.scores) > self.threshold).astype(np.uint8)
        return _count_ticks_below(np.asarray(self.scores), self.ticks[:255])

    @property
    def colors(self) -> np.ndarray:  # type: ignore[override]
        tick = 0 if self.ticks is None else np.abs(self.ticks - self.threshold).argmin()
        colors = np.zeros((256, 4), np.uint8)
        colors[(np.arange(256) > tick) == self.inverted] = self.veil
        return colors


def _count_ticks_below(scores: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """For each score, how many ticks it exceeds. NaN exceeds none."""
    if scores.dtype.kind == "u" and scores.itemsize <= 2:  # a look-up is several times faster
        return np.searchsorted(ticks, np.arange(256**scores.itemsize)).astype(np.uint8).take(scores)
    # NumPy compares a float32 array with a number in float32, so the ticks must match.
    ticks = ticks.astype(np.result_type(scores.dtype, np.float32))
    return np.searchsorted(ticks, np.fmax(scores, -np.inf)).astype(np.uint8)


@dataclass(eq=False)
class Mark:
    """Points to draw. On a picture, x is the column and y the row. `label` joins the legend."""

    x: ArrayLike
    y: ArrayLike
    color: str = INK
    _: KW_ONLY
    label: str = ""
    opacity: float = 1.0

    @classmethod
    def through(cls, points: ArrayLike, color: str = INK, **style: object) -> Self:
        """A mark on a picture, from (row, column) points."""
        rows, columns = np.asarray(points, float).reshape(-1, 2).T
        return cls(columns, rows, color, **style)  # type: ignore[arg-type]

    @property
    def points(self) -> np.ndarray:
        """`(n, 2)` pairs of x and y."""
        return np.column_stack([np.ravel(self.x), np.ravel(self.y)]).astype(float)


@dataclass(eq=False, kw_only=True)
class Line(Mark):
    """A path. NaN lifts the pen. A replay can share one path, drawn `upto` a number of points."""

    width: float = 2.0
    dashed: bool = False
    dotted: bool = False
    filled: bool = False
    upto: int | None = None

    @classmethod
    def histogram(
        cls, edges: ArrayLike, heights: ArrayLike, color: str = INK, **style: object
    ) -> Self:
        """The outline of bars that stand between `edges`, filled unless told otherwise."""
        style = {"filled": True, "width": 1.0, **style}
        y = np.pad(np.repeat(np.asarray(heights, float), 2), 1)
        return cls(np.repeat(edges, 2), y, color, **style)  # type: ignore[arg-type]


@dataclass(eq=False, kw_only=True)
class Dots(Mark):
    """Round dots, `size` screen pixels across. `ringed` ones stand out on any background."""

    size: float = 6.0
    ringed: bool = False


@dataclass(eq=False, kw_only=True)
class Text(Mark):
    """A few characters centered on each point: one string, or one for each point.

    They are left out while over `most` are in view.
    """

    text: str | Sequence[str]
    most = 200

    @property
    def texts(self) -> list[str]:
        return [self.text] * np.size(self.x) if isinstance(self.text, str) else list(self.text)


Raster = Photo | Indexed
Layer = Raster | Mark
