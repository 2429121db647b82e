"""Photo formats, as a viewer shows them. Pillow decodes all but 16-bit PNG, which it truncates."""

from contextlib import suppress
from typing import BinaryIO

import imagecodecs
import numpy as np
import pillow_heif
from numpy.typing import DTypeLike
from PIL import ExifTags, Image, ImageOps

from segtools.files.geometry import upright
from segtools.inputs import Refusal, as_viewed, check_size

pillow_heif.register_heif_opener()

FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "GIF", "BMP", "TIFF")
_PNG_BIT_DEPTH_OFFSET = 24


def read_photo(file: BinaryIO, frame: int = 0) -> np.ndarray:
    """Upright gray or sRGB samples, `(H, W, C)`. A second or fourth channel is opacity."""
    file.seek(_PNG_BIT_DEPTH_OFFSET)
    is_deep = file.read(1) == b"\x10"
    with _open_checked(file, frame) as photo:
        profile = photo.info.get("icc_profile")
        if photo.format == "PNG" and is_deep:
            orientation = photo.getexif().get(ExifTags.Base.Orientation, 1)
            file.seek(0)
            samples = np.atleast_3d(imagecodecs.png_decode(file.read()))
            return upright(to_srgb(samples, profile), orientation)
        ImageOps.exif_transpose(photo, in_place=True)
        if photo.mode == "CMYK":
            return from_inks(np.asarray(photo), profile)
        mode = "L" if photo.mode in ("1", "L", "LA") else "RGB"
        if photo.mode == "P" and is_ramp(np.reshape(photo.getpalette() or [0] * 3, (-1, 3))):
            photo.putpalette(np.arange(256, dtype=np.uint8).repeat(3).tobytes())
            mode = "L"
        mode += "A" if photo.has_transparency_data else ""
        samples = np.array(photo if photo.mode == mode else photo.convert(mode))
        return to_srgb(np.atleast_3d(samples), profile)


def read_png_labels(file: BinaryIO) -> np.ndarray:
    """The numbers that a PNG stores, `(H, W, C)`: palette indices are not turned into colors."""
    with _open_checked(file) as photo:
        if photo.format != "PNG":
            raise Refusal(f"Labels are read from PNG, TIFF or NIfTI, and this is {photo.format}.")
        if photo.mode in ("P", "1"):
            return np.atleast_3d(np.array(photo))
    return read_photo(file)


def photo_shape(file: BinaryIO) -> tuple[int, int]:
    """The rows and columns of the upright picture."""
    with Image.open(file, formats=FORMATS) as photo:
        is_sideways = photo.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return photo.size if is_sideways else (photo.height, photo.width)


def is_ramp(palette: np.ndarray) -> bool:
    """Whether `(n, 3)` colors run evenly from black to one hue, as a stain's look-up table does."""
    error = np.abs(palette - np.linspace(0, palette[-1], len(palette))).max()
    return bool(len(palette) >= 256 and np.ptp(palette[-1]) and error < 0.01 * palette.max())


def flatten(samples: np.ndarray) -> np.ndarray:
    """Gray or RGB, each with or without opacity, to `(H, W)` or `(H, W, 3)`."""
    if samples.shape[2] in (2, 4):
        return as_viewed(samples)
    return samples[..., 0] if samples.shape[2] == 1 else samples


def to_srgb(samples: np.ndarray, profile: bytes | None) -> np.ndarray:
    """Convert colors in place. Gray and float values are measurements, and are left alone."""
    if profile and samples.shape[2] >= 3 and samples.dtype.kind == "u":
        with suppress(imagecodecs.CmsError):  # viewers, too, ignore a profile that does not fit
            samples[..., :3] = _through_profile(samples[..., :3], profile, "rgb", samples.dtype)
    return samples


def from_inks(cmyk: np.ndarray, profile: bytes | None) -> np.ndarray:
    """sRGB from cyan, magenta, yellow and black."""
    full = np.iinfo(cmyk.dtype).max if cmyk.dtype.kind == "u" else 1
    if profile:
        with suppress(imagecodecs.CmsError):  # the library takes floats as percentages
            return _through_profile(cmyk * 100 if full == 1 else cmyk, profile, "cmyk")
    colors = (full - cmyk[..., :3]) * (1 - cmyk[..., 3:] / np.float32(full))
    return (colors if full == 1 else np.rint(colors)).astype(cmyk.dtype)


def from_lab(lab: np.ndarray, is_signed: bool) -> np.ndarray:
    """sRGB from L*, a* and b*. The last two are stored with a sign, or else with an offset."""
    if is_signed and lab.dtype.kind != "f":
        unsigned = lab.view(f"u{lab.itemsize}")
        lab = unsigned + np.array([0, 1, 1], unsigned.dtype) * (256**lab.itemsize // 2)
    return _through_profile(lab, imagecodecs.cms_profile("lab4"), "lab")


def from_ycbcr(samples: np.ndarray) -> np.ndarray:
    photo = Image.frombytes("YCbCr", samples.shape[1::-1], samples.tobytes())
    return np.array(photo.convert("RGB"))


def _open_checked(file: BinaryIO, frame: int = 0) -> Image.Image:
    with Image.open(file, formats=FORMATS) as photo:
        check_size((photo.height, photo.width))
        photo.verify()  # a PNG's checksums, which decoding skips
    photo = Image.open(file, formats=FORMATS)
    photo.seek(frame)
    return photo


def _through_profile(
    samples: np.ndarray, profile: bytes, space: str, dtype: DTypeLike = np.uint8
) -> np.ndarray:
    srgb = imagecodecs.cms_profile("srgb")
    return imagecodecs.cms_transform(
        samples.copy(), profile, srgb, colorspace=space, outcolorspace="rgb", outdtype=dtype
    )
