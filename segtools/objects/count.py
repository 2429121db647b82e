"""Count and measure separate objects, with nothing to tune."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools import inputs
from segtools.fast.progress import interruptible
from segtools.objects import voting
from segtools.objects.measuring import Table, measure_objects
from segtools.objects.outlining import outlined
from segtools.objects.parts import Parts
from segtools.objects.views import Field
from segtools.results import Result

MAX_PIXELS = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class CountedObjects(Result):
    """What `count_objects` found.

    Attributes
    ----------
    labels : ndarray of int32
        0 on the background, and 1 to `count` on the objects.
    diameter : float
        The typical diameter that the search used, in the units of `spacing`.
    looked_for : str
        Such as "dark objects, 14 pixels wide".
    note : str
        Why the count is 0, or why most of what was seen is left out. Otherwise empty.
    stages : dict of ndarray
        "flattened", "foreground", "distance", "basins" and "merged", on the working grid.
    """

    image: np.ndarray
    labels: np.ndarray
    diameter: float
    spacing: tuple[float, ...]
    unit: str | None
    stages: dict[str, np.ndarray]
    looked_for: str
    note: str
    roi: np.ndarray | None

    @property
    def count(self) -> int:
        """The number of objects."""
        return int(self.labels.max())

    @property
    def mask(self) -> np.ndarray:
        """True on any object."""
        return self.labels > 0

    @cached_property
    def table(self) -> Table:
        """One row for each object. `measure_objects` describes the columns."""
        image = self.image if self.roi is None else inputs.with_no_data(self.image, ~self.roi)
        return measure_objects(self.labels, image, spacing=self.spacing, unit=self.unit)

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        plane = len(self.labels) // 2 if self.labels.ndim == 3 else ...
        return self.image[plane], self.labels[plane]

    def __repr__(self) -> str:
        text = f"{self.count} found. Looked for {self.looked_for}. {self.note}"
        return f"<CountedObjects: {text.strip()}>"


@interruptible
def count_objects(
    image: ArrayLike,
    *,
    roi: ArrayLike | None = None,
    example: ArrayLike | None = None,
    diameter: float | None = None,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
) -> CountedObjects:
    """Find, separate and number the roundish objects in an image or a volume.

    The objects may be bright, dark or colored, touch each other, and lie under uneven light. They
    should be 4 pixels wide or more. Every region above any threshold is judged against its own
    surroundings, and cut at its necks. The round parts vote for what to look for.

    Parameters
    ----------
    image : array_like
        `(H, W)` or `(Z, H, W)`, with one more axis for any channels. Of three axes, the last is
        taken for channels if it has at most four entries. A `spacing` of two or three
        numbers overrules that.
    roi : array_like of bool, optional
        Where to count.
    example : array_like of bool, optional
        A rough mask of one object. Only those of its color, and of half to twice its width, count.
    diameter : float, optional
        The objects' typical diameter, in the units of `spacing`, for when the vote is wrong.
    spacing : float or sequence of float, optional
        The size of a pixel, or its size along each axis. The table is in these units.
    unit : str, optional
        Their name, such as "µm", for the table.

    Returns
    -------
    CountedObjects
        With `labels`, `mask`, `count`, `table`, `looked_for`, `note`, `diameter` and `stages`.

    References
    ----------
    P. Salembier, A. Oliveras and L. Garrido, IEEE Transactions on Image Processing 7(4), 1998.
    """
    image, pixel, diameter = _checked(image, spacing, diameter)
    measured = inputs.measured_pixels(image, len(pixel))
    roi = None if roi is None else _marked(roi, measured, "roi")
    valid = measured if roi is None else roi
    box = (...,) if valid.all() else ndimage.find_objects(valid.view(np.uint8))[0]
    field = Field(inputs.with_no_data(image[box], ~measured[box]), valid[box], pixel)

    if example is None:
        search, is_kept, size = voting.most_voted(field, diameter)
    else:
        example = _marked(example, valid, "example")[box]
        search, is_kept, size = voting.most_like(field, example, diameter)
    found, labels = outlined(search, is_kept), np.zeros(valid.shape, np.int32)
    labels[box] = found

    parts = search.parts
    stages = {"flattened": parts.flattened, "foreground": parts.labels > 0}
    stages |= {"distance": parts.distance, "basins": parts.basins, "merged": parts.labels}
    sought = f"{search.view.name} objects, {size / field.finest:.0f} pixels wide"
    words = sought if size else "round objects of any size", _note(parts, is_kept)
    scale = diameter or size, tuple(pixel.tolist()), unit
    return CountedObjects(image.copy(), labels, *scale, stages, *words, roi)


def _note(parts: Parts, is_kept: np.ndarray) -> str:
    advice = "If that is wrong, outline one object as an example, or a region to count in."
    if not is_kept.any():
        return f"Nothing like that stands out from the noise. {advice}"
    if min(is_kept.mean(), np.average(is_kept, weights=parts.diameter**2)) < 0.5:
        return f"Left out {np.sum(~is_kept)} patches of another size, shape or contrast. {advice}"
    return ""


def _marked(mask: ArrayLike, valid: np.ndarray, name: str) -> np.ndarray:
    """The `valid` pixels of a mask, of which there must be some."""
    marked = inputs.as_mask(mask, valid.shape, name, volume=valid.ndim == 3) & valid
    if not marked.any():
        raise ValueError(f"The {name} must cover some of the pixels that are to be searched.")
    return marked


def _checked(
    image: ArrayLike, spacing: ArrayLike | None, diameter: float | None
) -> tuple[np.ndarray, np.ndarray, float | None]:
    """The image, the size of its pixels along each axis of space, and the diameter."""
    shape, given = np.shape(image), np.size(1 if spacing is None else spacing)
    is_volume = len(shape) > 3 or (len(shape) == 3 and given != 2 and (shape[2] > 4 or given == 3))
    ndim = 3 if is_volume else 2
    array = inputs.as_channels(image, MAX_PIXELS, ndim)
    pixel = np.array(inputs.as_spacing(spacing, ndim))
    if ndim == 2 and array.shape[2:] == (4,) and inputs.as_rgba(array) is not None:
        array = inputs.as_viewed(array)
    if diameter is not None:
        longest = max(shape[:ndim] * pixel)
        diameter = inputs.as_number(diameter, "diameter", 2 * pixel.min(), longest)
    return array, pixel, diameter
