"""An image's scale and place, as one small value that goes from its file to its labels' file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from segtools.inputs import as_count, as_spacing

METERS = {"Å": 1e-10, "nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "inch": 0.0254, "m": 1.0}
_NO_LENGTH = ("", "pixel", "pixels", "unknown", "reference frame")
_SPELLINGS = {"meter": "m", "\\u00C5": "Å"} | dict.fromkeys(
    ["um", "micron", "microns", "μm", "\\u00B5m"], "µm"
)


@dataclass(frozen=True)
class PixelSize:
    """The distance between pixels along (row, column), and its unit, such as "µm" or "m"."""

    spacing: tuple[float, ...]
    unit: str


@dataclass(frozen=True)
class Geometry:
    """All that labels need to lie on their image. What the file does not state is None or empty."""

    shape: tuple[int, ...]  # (H, W) or (Z, H, W), upright
    spacing: tuple[float, ...] = (1.0, 1.0)  # between rows, and between columns
    depth: float | None = None  # between planes
    unit: str | None = None
    orientation: int = 1  # how a TIFF stores the upright image
    resolution: list[float] | None = None  # a TIFF's pixels per inch or centimeter: x, y, unit
    map_tags: dict[str, Any] = field(default_factory=dict)  # of a GeoTIFF
    scanner: dict[str, Any] = field(default_factory=dict)  # fields of a NIfTI header
    sidecar: str | None = None  # the ending of a file beside the image that holds its place
    is_crop: bool = False  # of a scan or a map, so that its place is lost

    @property
    def voxel_size(self) -> tuple[tuple[float, float, float], str | None]:
        """The spacing and its unit. With no depth there is no unit, and voxels are deep as wide."""
        height, width = self.spacing
        return (self.depth or width, height, width), self.unit if self.depth else None

    @property
    def is_on_map(self) -> bool:
        return bool(self.map_tags or self.sidecar)

    @property
    def suffix(self) -> str:
        """The ending of the plainest format that keeps the scale and the place."""
        needs_tags = self.unit or self.is_on_map or self.orientation != 1
        return ".nii" if self.scanner else ".tif" if needs_tags else ".png"

    def with_size(self, spacing: Sequence[float], unit: str | None) -> "Geometry":
        """The same orientation and origin, with another size of pixel or of voxel."""
        sizes, unit = as_spacing(spacing, len(spacing)), unit_named(unit)
        own, own_unit = self.voxel_size if len(sizes) == 3 else (self.spacing, self.unit)
        is_comparable = unit == own_unit or {unit, own_unit} <= METERS.keys()
        if is_comparable and np.allclose(np.divide(sizes, own), conversion(own_unit, unit), atol=0):
            return self
        depth = sizes[0] if len(sizes) == 3 else None
        return replace(self, spacing=sizes[-2:], depth=depth, unit=unit, resolution=None)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, facts: dict[str, Any]) -> "Geometry":
        shape = tuple(as_count(side, "A side") for side in facts["shape"])
        return replace(cls(**facts), shape=shape, spacing=as_spacing(facts["spacing"], 2))


@dataclass(frozen=True, eq=False)
class Volume:
    """A stack of slices, and the size of its voxels.

    Attributes
    ----------
    values : ndarray
        `(Z, H, W)`, or `(Z, H, W, C)` with channels. NaN where there is no data.
    spacing : tuple of float
        The distance between voxels along (plane, row, column).
    unit : str or None
        The spacing's unit, such as "mm" or "µm". It is None unless the file gives all three sizes.
    header : nibabel header or None
        A NIfTI file's header.
    geometry : Geometry or None
        The file's scale and place, which `save_mask(..., like=volume)` copies.
    """

    values: np.ndarray = field(repr=False)
    spacing: tuple[float, float, float] = (1.0, 1.0, 1.0)
    unit: str | None = None
    header: Any = field(default=None, repr=False)
    geometry: Geometry | None = field(default=None, repr=False)


def unit_named(name: str | None) -> str | None:
    """One spelling for each unit of length."""
    return None if name is None or name in _NO_LENGTH else _SPELLINGS.get(name, name)


def conversion(old: str | None, new: str | None) -> float:
    """How many of the new unit make one of the old. It is 1 unless both are known."""
    return METERS[old] / METERS[new] if old in METERS and new in METERS else 1.0


def upright(pixels: np.ndarray, orientation: int, axis: int = 0) -> np.ndarray:
    """Undo one of the eight EXIF orientations. The rows are along `axis`, and the columns next."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(axis, axis + 1)
    if orientation in (3, 4, 7, 8):
        pixels = np.flip(pixels, axis)
    return np.flip(pixels, axis + 1) if orientation in (2, 3, 6, 7) else pixels
