"""TIFF files. tifffile decodes the samples, and the tags say what they mean.

A file holds slices, most often one to a page. A slice is a picture, or a set of measured bands.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from segtools.files.geometry import upright
from segtools.files.geotiff import is_georeferenced
from segtools.files.opening import CAMERA_RAW, COMPLEX, Refusal, check_declared_size
from segtools.files.photos import flatten, from_inks, is_ramp, read_photo, to_srgb
from segtools.inputs import value_range, with_no_data
from segtools.inputs.arrays import as_supported_type
from segtools.inputs.transparency import is_opacity, opaque_value

_GRAY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_SENSOR = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_FAX_OR_OLD_JPEG = (2, 3, 4, 6)
_GDAL_OPAQUE = (255, 4095, 32767, 65535)


@dataclass(frozen=True)
class Slice:
    """One two-dimensional image in a TIFF file."""

    page: TiffPage
    depth: int = 0  # which of the slices that share the page
    mask: TiffPage | None = None  # a page that is 0 where there is no data

    def samples(self) -> np.ndarray:
        """The samples in the file's own order."""
        page, file = self.page, self.page.parent.filehandle
        check_declared_size((page.imagelength, page.imagewidth, page.size // _area(page)))
        if page.dtype is None or page.dtype.kind == "c":
            raise Refusal(COMPLEX)
        if np.add(page.dataoffsets, page.databytecounts).max() > file.size:
            raise EOFError("pixels are missing")  # tifffile would pad the rest with black
        if self.depth < page.imagedepth:
            return page.asarray(squeeze=False)[:, self.depth]
        # ImageJ describes only the first slice of a large stack, and the rest follow it.
        file.seek(page.dataoffsets[0] + self.depth * page.nbytes)
        samples = file.read_array(page.parent.byteorder + page.dtype.char, page.size)
        return samples.reshape(page.shaped)[:, 0]

    def stored(self) -> np.ndarray:
        """The samples upright, `(H, W, S)`."""
        page = self.page
        samples = np.moveaxis(self.samples(), 0, -1).reshape(page.imagelength, page.imagewidth, -1)
        return upright(samples, page.tags.valueof("Orientation", 1))

    def bands(self, chosen: Sequence[int]) -> np.ndarray:
        """Some of the samples as measurements, `(H, W, len(chosen))`, with NaN for no data."""
        stored = self.stored()
        values = _as_light(stored[..., list(chosen)], self.page)
        return with_no_data(values, self._missing(stored, chosen))

    def picture(self, file: BinaryIO) -> np.ndarray:
        """Gray or RGB as a viewer shows it, but with NaN for no data."""
        page = self.page
        is_video = page.photometric == PHOTOMETRIC.YCBCR and page.subsampling not in (None, (1, 1))
        if page.compression in _FAX_OR_OLD_JPEG or (is_video and not _is_jpeg(page)):
            return flatten(read_photo(file, page.index))  # only Pillow has these decoders
        stored = self.stored()
        count = page.samplesperpixel - len(_extras(page))
        colors = _gray_or_rgb(stored[..., :count], page)
        missing = self._missing(stored, range(count))
        if _has_alpha(page) and not _marks_no_data(stored[..., -1], page):
            alpha = stored[..., -1:]
            if _extras(page)[-1] == EXTRASAMPLE.ASSOCALPHA:
                colors = _unweighted(colors, alpha)
            elif not _is_transparency(alpha[..., 0]):  # writers call any fourth band opacity
                return self.bands(range(page.samplesperpixel))
            colors = np.dstack([colors, _as_light(alpha, page, invert=False)])
        return with_no_data(flatten(colors), missing)

    def _missing(self, stored: np.ndarray, bands: Sequence[int]) -> np.ndarray:
        missing = declared_no_data(stored[..., list(bands)], self.page)
        if _has_alpha(self.page) and _marks_no_data(stored[..., -1], self.page):
            missing |= stored[..., -1] == 0
        if self.mask is not None:
            missing |= Slice(self.mask).stored()[..., 0] == 0
        return missing


def slices_of(tiff: TiffFile) -> list[Slice]:
    """The file's full-size slices, without thumbnails and overviews."""
    pages = [page.aspage() for page in tiff.pages]
    nested = [each.aspage() for each in pages[0].pages or ()]
    if pages[0].is_dng or any(page.photometric in _SENSOR for page in pages + nested):
        raise Refusal(CAMERA_RAW)
    full = [page for page in pages if not (page.is_reduced or page.is_mask)]
    full = full or [max(pages + nested, key=_area)]
    if len(full) > 1:
        return [Slice(page, depth) for page in full for depth in range(page.imagedepth)]
    page = full[0]
    masks = [
        each for each in pages if each.is_mask and each is not page and _area(each) == _area(page)
    ]
    count = page.imagedepth
    if len(pages) == 1 and not nested and tiff.series[0].is_truncated:
        count = tiff.series[0].size // page.size
    return [Slice(page, depth, *masks[:1]) for depth in range(count)]


def array_of_channels(tiff: TiffFile) -> np.ndarray | None:
    """An `(H, W, C)` array that was saved with no word of its axes, and so as a page per row."""
    if not tiff.is_shaped or tiff.series[0].axes != "QYX":
        return None
    rows, columns, channels = shape = tiff.series[0].shape
    if channels > 32 or 2 * channels > min(rows, columns):
        return None
    check_declared_size(shape)
    check_whole_stack(tiff, slices_of(tiff))
    return as_supported_type(tiff.series[0].asarray())


def check_whole_stack(tiff: TiffFile, slices: list[Slice]) -> None:
    """tifffile reads what there is of a file that was cut short, and pads or drops the rest."""
    file = tiff.filehandle
    file.seek(tiff.pages.next_page_offset)
    leads_on = any(file.read(tiff.tiff.offsetsize))
    if leads_on or (tiff.imagej_metadata or {}).get("images", 0) > len(slices):
        raise EOFError("slices are missing")
    slices[-1].stored()


def band_count(page: TiffPage) -> int:
    """How many samples a pixel has, apart from a band that marks no data."""
    return page.samplesperpixel - (_has_alpha(page) and is_georeferenced(page.tags))


def is_picture(page: TiffPage) -> bool:
    """Whether the samples make up one picture, and are not separate measurements."""
    others = len(_extras(page)) - _has_alpha(page)
    if page.photometric in _GRAY:
        return page.samplesperpixel - _has_alpha(page) == 1
    # A photo editor stores a saved selection as an unspecified fourth channel, which viewers skip.
    is_selection = page.bitspersample == 8 and len(_extras(page)) == 1
    return others == 0 or (is_selection and not is_georeferenced(page.tags))


def declared_no_data(samples: np.ndarray, page: TiffPage) -> np.ndarray:
    """True where `samples`, with bands last, hold the value that the file declares as no data."""
    text = page.tags.valueof("GDAL_NODATA")
    if not text:
        return np.zeros(samples.shape[:-1], bool)
    value = np.float64(text.replace(",", "."))
    if samples.dtype.kind == "f":  # the tag may give the lowest float to six digits only
        found = np.isclose(samples, value, rtol=1e-5 if abs(value) > 1e30 else 1e-7, atol=0)
    else:
        found = samples == value
    # In 8 bits no value is spare: with 0 declared, pure red is still a color.
    return np.asarray(found.all(axis=-1) if samples.dtype == np.uint8 else found.any(axis=-1))


def _area(page: TiffPage) -> int:
    return page.imagelength * page.imagewidth


def _is_measured(page: TiffPage) -> bool:
    """In a microscopist's file, a palette or an inverted gray only says how to show the values."""
    return page.parent.is_imagej or page.parent.is_ome


def _is_jpeg(page: TiffPage) -> bool:
    return page.compression in (COMPRESSION.JPEG, COMPRESSION.JPEG_LOSSY, COMPRESSION.ALT_JPEG)


def _extras(page: TiffPage) -> tuple[int, ...]:
    """What each sample after the colors is for. Some writers leave that tag out."""
    if page.extrasamples or page.photometric != PHOTOMETRIC.RGB:
        return page.extrasamples
    count = page.samplesperpixel - 3
    return (EXTRASAMPLE.UNASSALPHA,) if count == 1 else (EXTRASAMPLE.UNSPECIFIED,) * count


def _has_alpha(page: TiffPage) -> bool:
    return any(extra in _ALPHA for extra in _extras(page)[-1:])


def _marks_no_data(alpha: np.ndarray, page: TiffPage) -> bool:
    """On a map or beside measurements, an opacity band says where there is data."""
    opaque, in_a_picture = float(alpha.max()), 1 if alpha.dtype.kind == "f" else opaque_value(alpha)
    if opaque not in (in_a_picture, *_GDAL_OPAQUE) or not is_opacity(alpha, opaque):
        return False
    is_deep_gray = page.photometric in _GRAY and page.bitspersample > 8
    return is_georeferenced(page.tags) or is_deep_gray or opaque != in_a_picture


def _is_transparency(alpha: np.ndarray) -> bool:
    """Even where it is partial, drawn opacity is free of the noise that a measurement has."""
    repeats = max(np.sum((each[1:] == each[:-1]) & (each[1:] > 0)) for each in (alpha, alpha.T))
    is_drawn = alpha.dtype == np.uint8 and repeats > 0.9 * np.count_nonzero(alpha)
    return is_opacity(alpha, opaque_value(alpha)) or bool(is_drawn)


def _unweighted(colors: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Colors that were stored multiplied by their opacity."""
    opaque = opaque_value(alpha)
    plain = colors * (np.float32(opaque) / np.where(alpha > 0, alpha, 1))
    return (plain if colors.dtype.kind == "f" else plain.round().clip(0, opaque)).astype(
        colors.dtype
    )


def _as_light(samples: np.ndarray, page: TiffPage, invert: bool = True) -> np.ndarray:
    """Samples in a supported type, in which more is brighter."""
    bits, kind = page.bitspersample, samples.dtype.kind
    if kind in "bu" and isinstance(bits, int) and bits < 8:
        samples, bits = (samples * np.uint16(255) // (2**bits - 1)).astype(np.uint8), 8
    if not (invert and page.photometric == PHOTOMETRIC.MINISWHITE) or _is_measured(page):
        return as_supported_type(samples)
    if kind in "bu":
        return as_supported_type(2**bits - 1 - samples)
    values = as_supported_type(samples)
    values = values.astype(np.result_type(values.dtype, np.float32))
    black, white = value_range(values)
    # Floats that swing about zero, such as phases, have no white. Writers leave the tag at 0.
    return values if kind == "f" and black < -white / 2 else black + white - values


def _gray_or_rgb(samples: np.ndarray, page: TiffPage) -> np.ndarray:
    if page.photometric == PHOTOMETRIC.PALETTE:
        if _is_measured(page) or is_ramp(page.colormap.T):
            return as_supported_type(samples)
        palette = page.colormap.T
        if page.bitspersample <= 8:  # some writers leave 8-bit colors unscaled
            palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        samples = palette.take(samples[..., 0].astype(np.uint16), axis=0)
    elif page.photometric == PHOTOMETRIC.SEPARATED:
        return from_inks(samples, page.iccprofile)
    elif page.photometric in _LAB:
        return _from_lab(samples, signed=page.photometric == PHOTOMETRIC.CIELAB)
    elif page.photometric == PHOTOMETRIC.YCBCR and not (_is_jpeg(page) and page.planarconfig == 1):
        samples = _from_ycbcr(samples)
    else:
        samples = _as_light(samples, page)
    return to_srgb(samples, page.iccprofile)


def _from_lab(samples: np.ndarray, signed: bool) -> np.ndarray:
    from skimage.color import lab2rgb

    lab = samples.astype(np.float32)
    if samples.dtype.kind != "f":
        levels = 256**samples.itemsize
        lab %= levels
        lab[..., 0] *= 100 / (levels - 1)
        # a* and b* are stored in two's complement, or else with an offset.
        lab[..., 1:] = (lab[..., 1:] + signed * levels / 2) % levels * 256 / levels - 128
    with warnings.catch_warnings(action="ignore"):  # about colors that no screen can show
        return np.rint(255 * lab2rgb(lab)).astype(np.uint8)


def _from_ycbcr(samples: np.ndarray) -> np.ndarray:
    white = np.iinfo(samples.dtype).max
    to_rgb = np.array([[1, 1, 1], [0, -0.344136, 1.772], [1.402, -0.714136, 0]], np.float32)
    centered = samples - np.array([0, 1, 1], np.float32) * (white + 1) / 2
    return np.rint(centered @ to_rgb).clip(0, white).astype(samples.dtype)
