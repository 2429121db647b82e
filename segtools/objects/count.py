"""Count and measure separate objects, with nothing to tune."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools import inputs
from segtools.fast.progress import interruptible
from segtools.objects import voting
from segtools.objects.edits import keep_only
from segtools.objects.ellipses import ball_diameter
from segtools.objects.measuring import Table, measure_objects
from segtools.objects.search import Parts, Search
from segtools.objects.views import Field, View
from segtools.regions import around, maxima, quantile
from segtools.resizing import resample, resample_labels
from segtools.results import Result

MAX_PIXELS = 50_000_000
WORKING_DIAMETER = 16  # pixels: enough to see a neck
BLUR = 0.65  # a Gaussian's σ, in those pixels
LEEWAY = 1.5  # diameters within this factor count as the same
LIKENESS = 0.45  # the least, of a part to the voters, in width, edge and shape together
FLAT = 1.4  # an object whose peak is at most this times its mean has a flat top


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
        search, is_kept, size = _most_voted(field, diameter)
    else:
        search, is_kept, size = _like(field, _marked(example, valid, "example")[box], diameter)
    labels = np.zeros(valid.shape, np.int32)
    labels[box] = _outlined(field, search, is_kept)

    names = "flattened", "foreground", "distance", "basins", "merged"
    stages = {name: getattr(search.parts, name) for name in names}
    sought = f"{search.view.name} objects, {size / field.finest:.0f} pixels wide"
    words = sought if size else "round objects of any size", _note(search.parts, is_kept)
    scale = diameter or size, tuple(pixel.tolist()), unit
    return CountedObjects(image.copy(), labels, *scale, stages, *words, roi)


def _most_voted(field: Field, diameter: float | None) -> tuple[Search, np.ndarray, float]:
    """The search for what gets most votes, which of its parts are objects, and their diameter."""
    search = voting.elect(field)
    size, small = (search.typical_diameter(q) * (voting.support(search) > 0) for q in (0.5, 0.25))
    if diameter and not diameter / LEEWAY < size < diameter * LEEWAY:
        size = small = diameter
        search = max(_searches(field, size), key=lambda each: voting.support_at(each, size))
    elif size:
        view = search.view
        del search  # on a large image, this frees much memory
        (search,) = _searches(field, size, view)
        size = search.typical_diameter()  # more exact than on the small copy
        small = min(small, size)
    return search, _is_object(search, small or np.inf), size


def _like(
    field: Field, example: np.ndarray, diameter: float | None
) -> tuple[Search, np.ndarray, float]:
    """The same, for the view in which a part best matches the example."""

    def match(search: Search) -> float:
        return voting.overlaps(search, example).max(initial=0) ** 4 * search.parts.votes.sum()

    size = diameter or field.finest * float(ball_diameter(example.sum(), field.ndim))
    search = max(_searches(field, size), key=match)
    if not (overlaps := voting.overlaps(search, example)).any():
        return search, overlaps > 0, size
    sizes, part = search.parts.diameter * search.step, int(overlaps.argmax())
    size = diameter or max(float(sizes[part]), size / LEEWAY)
    is_like = (sizes < 2 * size) & ((sizes > size / 2) | search.parts.is_cut)
    is_like &= voting.has_color_of(field, search, part) & _is_object(search, size / LEEWAY)
    return search, is_like | (overlaps > 0.5), size


def _searches(field: Field, diameter: float, view: View | None = None) -> Iterator[Search]:
    """In one view or in all, at the scale that suits a diameter."""
    step = diameter / WORKING_DIAMETER
    blur = BLUR * min(step / field.finest, 1)  # small objects are not enlarged, but blurred less
    step = max(step, field.finest)
    for each in [view] if view else field.views(field.grid(step)):
        yield Search(field, each, step, 2 * diameter, blur)


def _is_object(search: Search, small: float) -> np.ndarray:
    """Whether each part is enough like the smaller and fainter voters. A bit of a rim is not."""
    parts = search.parts
    width = np.minimum(parts.width * search.step / small, 1)
    edge = np.minimum(parts.edge / quantile(parts.edge, parts.votes, 0.25), 1)
    shape = np.where(parts.is_cut, np.cbrt(parts.roundness), parts.roundness)  # the rest is unseen
    # What far outshines the voters, as a scale bar or lettering does, must be the rounder.
    edge *= np.where(parts.edge > 2 * quantile(parts.edge, parts.votes, 0.75), shape, 1)
    return np.sqrt(width * edge * parts.region_fit) * np.cbrt(shape) > LIKENESS


def _outlined(field: Field, search: Search, is_kept: np.ndarray) -> np.ndarray:
    """Labels at full size. Each outline runs at its own object's level."""
    parts, shape = search.parts, field.valid.shape
    # A flat object ends at half its height. A dome fades out lower.
    peak = quantile(maxima(parts.labels.ravel(), parts.flattened.ravel())[1:], parts.votes)
    level = min(FLAT / peak ** (2 / field.ndim), 1) ** 3 / 2
    core = around(np.minimum, parts.foreground)  # a dark spot in there is no hole
    margin = (np.where(core, 1, parts.flattened) - level) * parts.height
    # The working copy lacks detail and the image is noisy, so the outline follows their mean.
    threshold = resample(search.tree.smooth - 2 * margin, shape)
    inside = (field.seen(search.view, shape) > threshold) & field.valid
    labels = keep_only(parts.labels, np.append(False, is_kept))
    labels = np.where(parts.foreground, labels, around(np.maximum, labels))
    labels = resample_labels(labels, shape, field.ndim) * inside
    is_left = np.bincount(labels[inside], minlength=1) > 0
    return labels if is_left[1:].all() else keep_only(labels, is_left)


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
