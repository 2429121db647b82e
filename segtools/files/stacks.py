"""How a TIFF file's slices make up planes, bands or a volume."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile

from segtools.files.geometry import upright
from segtools.files.opening import REASONS, pick
from segtools.files.tiffs import Slice
from segtools.inputs import Refusal, as_supported_type, check_size

VOLUME = "volume"  # the name of a TIFF document that is a stack, though it may have one plane
_HOW = (
    'load_image(file, plane=0). Or take them as channels, with bands="all" or bands=[0, 1], '
    "or as a volume, with load_volume(file)"
)


class Stack:
    """A file's full-size `slices`, and its first image as an array with `axes` and a `shape`.

    The axes have tifffile's letters: T for time, C for channels, S for samples and Q if unnamed.
    """

    def __init__(self, tiff: TiffFile) -> None:
        self.tiff, self.series, self.slices = tiff, tiff.series[0], _full_size_slices(tiff)
        self.axes, self.shape, self.page = self.series.axes, self.series.shape, self.slices[0].page
        self.own = [each for each in self.slices if each.page.shape == self.page.shape]
        if tiff.is_ome and not self.series.is_truncated:  # its description puts the pages in order
            pages = (page for page in self.series if page is not None and page.parent is tiff)
            self.own = [Slice(page.aspage()) for page in pages]
        elif self.series.size != len(self.own) * self.page.size // self.page.imagedepth:
            # It was written a page at a time.
            self.axes, self.shape = "Z" + self.page.axes, (len(self.own), *self.page.shape)
        elif self.axes == "QQYX" and self.shape[3] < self.shape[1]:
            self.axes = "ZYXC"

    @property
    def size(self) -> tuple[int, ...]:
        """`(H, W)` or `(Z, H, W)`, as stored."""
        size = tuple(self.shape[axis] for axis in _space(self.axes))
        has_depth = "slices" in (self.tiff.imagej_metadata or {})
        has_depth |= self.page.tags.valueof("DocumentName") == VOLUME
        return (1, *size)[-3:] if has_depth else size

    def plane(self, index: int | None) -> np.ndarray:
        """One picture, or one band of measurements."""
        if self._is_page_per_row():
            return self.bands([pick(index, self.shape[2], "plane", _HOW)])
        planes = [(each, band) for each in self.slices for band in each.planes]
        chosen, band = planes[pick(index, len(planes), "plane", _HOW)]
        return chosen.picture() if band is None else chosen.bands([band])

    def bands(self, wanted: Sequence[int] | str) -> np.ndarray:
        """Bands or pages as channels."""
        if self._is_page_per_row():
            values = self.volume()[0].reshape(self.shape)
            return as_supported_type(values)[..., pick_bands(wanted, self.shape[2])]
        stored = [(each, band) for each in self.slices for band in range(each.band_count)]
        chosen = [stored[index] for index in pick_bands(wanted, len(stored))]
        if len(sizes := {each.size for each, _ in chosen}) > 1:
            raise Refusal("The file's pages differ in size. Pick one: load_image(file, plane=0).")
        check_size((*sizes.pop(), len(chosen)))
        by_slice = groupby(chosen, key=lambda pair: pair[0])
        return np.dstack([each.bands([band for _, band in pairs]) for each, pairs in by_slice])

    def volume(self, time: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Upright `(Z, H, W, C)` samples as stored, and where the file declares no data."""
        self._check_whole(time)
        axes, shape = self.axes, self.shape
        planes = np.argwhere(np.ones((len(self.own), self.page.shaped[0])))  # some share a page
        if "T" in axes and ("Z" in axes or time is not None):
            at = axes.index("T")
            time = pick(time, shape[at], "time point")
            planes = planes.reshape(*shape[: at + 1], -1)[..., time, :].reshape(-1, 2)
            axes, shape = axes.replace("T", ""), shape[:at] + shape[at + 1 :]
        else:
            pick(time, 1, "time point")
        space = _space(axes)
        size = (1, *(shape[axis] for axis in space))[-3:]
        check_size((*size, math.prod(shape) // math.prod(size)), ndim=3)
        if self.series.size == math.prod(shape):
            values = self.series.asarray()
        else:
            values = np.stack([self.own[index].samples()[band] for index, band in planes])
        values = np.moveaxis(values.reshape(shape), space, range(len(space))).reshape(*size, -1)
        values = upright(values, self.slices[0].orientation, axis=1)
        return values, self.slices[0].declared_no_data(values)

    def _is_page_per_row(self) -> bool:
        """tifffile saves an `(H, W, C)` array so, and most often with no word of its axes."""
        is_narrow = self.axes == "QYX" and self.shape[2] <= min(32, min(self.shape[:2]) / 2)
        return self.tiff.is_shaped and (is_narrow or self.axes == "YXC")

    def _check_whole(self, time: int | None) -> None:
        """tifffile reads what there is of a file that was cut short, and pads or drops the rest."""
        tiff, count = self.tiff, len(self.slices)
        tiff.filehandle.seek(tiff.pages.next_page_offset)
        leads_on = any(tiff.filehandle.read(tiff.tiff.offsetsize))
        if leads_on or (tiff.imagej_metadata or {}).get("images", 0) > count:
            raise EOFError("slices are missing")
        self.slices[-1].samples()
        if len(self.own) < count and len(self.series) == 1 and not tiff.is_ome:
            raise Refusal("The file's pages differ in size, so they do not make up a volume.")
        if len(self.own) < len(self.series) and (time is not None or None in list(self.series)):
            raise Refusal("Some planes are missing, or in other files. Save them as one stack.")


def pick_bands(wanted: Sequence[int] | str, count: int) -> list[int]:
    if isinstance(wanted, str):
        return list(range(count))
    return [pick(band, count, "band", "load_image(file, bands=[0])") for band in wanted]


def _full_size_slices(tiff: TiffFile) -> list[Slice]:
    """Thumbnails and overviews are left out."""
    pages = [page.aspage() for page in tiff.pages]
    nested = [each.aspage() for each in pages[0].pages or ()]
    from_sensor = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
    if pages[0].is_dng or any(page.photometric in from_sensor for page in pages + nested):
        raise Refusal(REASONS["raw"])
    full = [page for page in pages if not (page.is_reduced or page.is_mask)]
    if len(full) > 1:
        return [Slice(page, depth) for page in full for depth in range(page.imagedepth)]
    page = max(full or pages + nested, key=lambda each: each.imagewidth)
    masks = [each for each in pages if each.is_mask and each.imagewidth == page.imagewidth]
    count = tiff.series[0].size // page.size if tiff.series[0].is_truncated else page.imagedepth
    return [Slice(page, depth, masks[0] if full and masks else None) for depth in range(count)]


def _space(axes: str) -> list[int]:
    """Writers may leave the depth unnamed, or call it time. Channels and samples are never it."""
    depth = "Z" if "Z" in axes else [axis for axis in axes if axis not in "YXCS"]
    return [axes.index(axis) for axis in (*depth[:1], "Y", "X")]
