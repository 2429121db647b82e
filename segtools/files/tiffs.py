"""One slice of a TIFF file. tifffile decodes the samples, and the tags say what they mean."""

from collections.abc import Sequence

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

from segtools.files import photos
from segtools.files.geometry import upright
from segtools.files.geotiff import is_georeferenced
from segtools.files.opening import REASONS
from segtools.inputs import Refusal, as_supported_type, check_size, value_range, with_no_data
from segtools.inputs.transparency import is_opacity, opaque_value

_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_FAX_OR_OLD_JPEG, _JPEG = (2, 3, 4, 6), (7, 33007, 34892)  # kinds of compression
_GDAL_OPAQUE = (255, 4095, 32767, 65535)
# In a microscopist's file, a palette or an inverted gray only says how to show the values.
_MICROSCOPY = {"imagej", "ome", "lsm", "stk", "metaseries", "micromanager"}


class Slice:
    """A picture, or a set of measured bands. Most often it has a page to itself.

    `depth` tells apart the slices that share a page. The page `mask` is 0 where there is no data.
    """

    def __init__(self, page: TiffPage, depth: int = 0, mask: TiffPage | None = None) -> None:
        self.page, self.depth, self.mask = page, depth, mask
        self.size = page.imagelength, page.imagewidth
        self.orientation = int(page.tags.valueof("Orientation", 1))
        self.is_gray = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
        is_jpeg = page.compression in _JPEG and page.planarconfig == 1  # it is decoded to RGB
        self.is_ycbcr = page.photometric == PHOTOMETRIC.YCBCR and not is_jpeg
        self.extras = page.extrasamples  # what each sample after the colors is for
        if page.photometric == PHOTOMETRIC.RGB and not self.extras:  # some writers do not say
            count = page.samplesperpixel - 3
            self.extras = (EXTRASAMPLE.UNASSALPHA if count == 1 else 0,) * count
        self.has_alpha = any(extra in _ALPHA for extra in self.extras[-1:])
        self.is_map = is_georeferenced(page.tags)
        self.band_count = page.samplesperpixel - (self.has_alpha and self.is_map)

    @property
    def planes(self) -> Sequence[int | None]:
        """The bands, if they are separate measurements, or else None for the one picture."""
        if self.is_gray:
            is_picture = self.page.samplesperpixel - self.has_alpha == 1
        else:  # a photo editor stores a selection as a fourth channel, which viewers skip
            is_selection = self.page.bitspersample == 8 and len(self.extras) == 1
            is_picture = len(self.extras) == self.has_alpha or (is_selection and not self.is_map)
        return [None] if is_picture else range(self.band_count)

    def samples(self) -> np.ndarray:
        """The samples in the file's own order."""
        page, file = self.page, self.page.parent.filehandle
        check_size((*self.size, page.samplesperpixel, page.imagedepth))
        if page.dtype is None or page.dtype.kind == "c":
            raise Refusal(REASONS["complex"])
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
        return upright(np.moveaxis(self.samples(), 0, -1).reshape(*self.size, -1), self.orientation)

    def bands(self, chosen: list[int]) -> np.ndarray:
        """Some of the samples as measurements, `(H, W, len(chosen))`, with NaN for no data."""
        stored = self.stored()
        return with_no_data(self._as_light(stored[..., chosen]), self._missing(stored, chosen))

    def picture(self) -> np.ndarray:
        """Gray or RGB as a viewer shows it, but with NaN for no data."""
        page = self.page
        is_video = self.is_ycbcr and page.subsampling not in (None, (1, 1))
        if is_video or page.compression in _FAX_OR_OLD_JPEG:  # only Pillow has these decoders
            return photos.flatten(photos.read_photo(page.parent.filehandle, page.index))
        stored, count = self.stored(), page.samplesperpixel - len(self.extras)
        colors, alpha = self._gray_or_rgb(stored[..., :count]), stored[..., -1]
        if self.has_alpha and not self._marks_no_data(alpha):
            if self.extras[-1] == EXTRASAMPLE.ASSOCALPHA:
                colors = _unweighted(colors, alpha[..., None])
            elif not _is_transparency(alpha):  # writers call any fourth band opacity
                return self.bands(list(range(page.samplesperpixel)))
            colors = np.dstack([colors, as_supported_type(alpha)])
        return with_no_data(photos.flatten(colors), self._missing(stored, slice(count)))

    def declared_no_data(self, samples: np.ndarray) -> np.ndarray:
        """True where `samples`, with bands last, hold the value that stands for no data."""
        if not (text := self.page.tags.valueof("GDAL_NODATA")):
            return np.zeros(samples.shape[:-1], bool)
        value = np.float64(text.replace(",", "."))
        if samples.dtype.kind == "f":  # the tag may give the lowest float to six digits only
            found = np.isclose(samples, value, rtol=1e-5 if abs(value) > 1e30 else 1e-7, atol=0)
        else:
            found = samples == value
        # In 8 bits no value is spare: with 0 declared, pure red is still a color.
        return np.asarray(found.all(axis=-1) if samples.dtype == np.uint8 else found.any(axis=-1))

    def _missing(self, stored: np.ndarray, bands: list[int] | slice) -> np.ndarray:
        missing = self.declared_no_data(stored[..., bands])
        if self.has_alpha and self._marks_no_data(stored[..., -1]):
            missing |= stored[..., -1] == 0
        return missing if self.mask is None else missing | (Slice(self.mask).stored()[..., 0] == 0)

    def _marks_no_data(self, alpha: np.ndarray) -> bool:
        """On a map or beside measurements, an opacity band says where there is data."""
        opaque, usual = float(alpha.max()), 1 if alpha.dtype.kind == "f" else opaque_value(alpha)
        if opaque not in (usual, *_GDAL_OPAQUE) or not is_opacity(alpha, opaque):
            return False
        return self.is_map or (self.is_gray and self.page.bitspersample > 8) or opaque != usual

    def _as_light(self, samples: np.ndarray) -> np.ndarray:
        """Samples in a supported type, in which more is brighter."""
        page, bits, kind = self.page, self.page.bitspersample, samples.dtype.kind
        if kind in "bu" and isinstance(bits, int) and bits < 8:
            samples, bits = (samples * np.uint16(255) // (2**bits - 1)).astype(np.uint8), 8
        is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE and not self.is_map
        if not is_inverted or page.parent.flags & _MICROSCOPY:
            return as_supported_type(samples)
        if kind in "bu":
            return as_supported_type(2**bits - 1 - samples)
        values = as_supported_type(samples) * np.float32(1)  # as floats
        black, white = value_range(values)
        # Floats that swing about zero, such as phases, have no white. Writers leave the tag at 0.
        return values if kind == "f" and black < -white / 2 else black + white - values

    def _gray_or_rgb(self, samples: np.ndarray) -> np.ndarray:
        page = self.page
        if page.photometric == PHOTOMETRIC.SEPARATED:
            return photos.from_inks(samples, page.iccprofile)
        if page.photometric in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB):
            return photos.from_lab(samples, is_signed=page.photometric == PHOTOMETRIC.CIELAB)
        if self.is_ycbcr:
            samples = photos.from_ycbcr(samples)
        if page.photometric != PHOTOMETRIC.PALETTE:
            return photos.to_srgb(self._as_light(samples), page.iccprofile)
        if page.parent.flags & _MICROSCOPY or photos.is_ramp(palette := page.colormap.T):
            return as_supported_type(samples)
        if page.bitspersample <= 8:  # some writers leave 8-bit colors unscaled
            palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        return photos.to_srgb(
            palette.take(samples[..., 0].astype(np.uint16), axis=0), page.iccprofile
        )


def _is_transparency(alpha: np.ndarray) -> bool:
    """Even where it is partial, drawn opacity is free of the noise that a measurement has."""
    repeats = max(np.sum((each[1:] == each[:-1]) & (each[1:] > 0)) for each in (alpha, alpha.T))
    is_drawn = alpha.dtype == np.uint8 and repeats > 0.9 * np.count_nonzero(alpha)
    return is_opacity(alpha, opaque_value(alpha)) or bool(is_drawn)


def _unweighted(colors: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Colors that were stored multiplied by their opacity."""
    opaque = opaque_value(alpha)
    plain = colors * (np.float32(opaque) / np.where(alpha > 0, alpha, 1))
    plain = plain if colors.dtype.kind == "f" else plain.round().clip(0, opaque)
    return plain.astype(colors.dtype)
