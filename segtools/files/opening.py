"""Open a file by name or contents, tell its format, and put the decoders' errors in plain words."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from segtools.inputs import MAX_PIXELS, check_size

Source = str | PathLike[str] | bytes | bytearray | memoryview

CAMERA_RAW = (
    "This is a camera's raw file, which has yet to be developed into a picture. "
    "Export it from a photo editor as a TIFF or a JPEG."
)
COMPLEX = "The file holds complex numbers. Export their magnitude instead."
_UNREAD = {
    "empty": "The file is empty. Save or download it again.",
    "folder": "This is a folder. Give one file, or make a stack of its slices in Fiji.",
    "raw": CAMERA_RAW,
    "dicom": "This is DICOM, which is not read here. Convert its folder to NIfTI (.nii.gz) first, "
    "with dcm2niix or in 3D Slicer.",
}
_SIGNATURES = [  # format, offset, bytes. The first match counts.
    ("raw", 0, (b"II*\0\x10\0\0\0CR", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FUJIFILM")),
    ("raw", 4, (b"ftypcrx ",)),
    ("tiff", 0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    ("nifti", 0, (b"\x1f\x8b",)),  # no other format that we read comes gzipped
    ("nifti", 4, (b"n+2\0",)),
    ("nifti", 344, (b"n+1\0",)),
    ("dicom", 128, (b"DICM",)),
]


class Refusal(ValueError):
    """A sound file that cannot be used as asked, as opposed to a damaged one."""


@contextmanager
def opened(source: Source) -> Iterator[tuple[BinaryIO, str]]:
    """Yield the open file and its format: "tiff", "nifti", or "photo" for Pillow to try."""
    if not isinstance(source, str | PathLike | bytes | bytearray | memoryview):
        raise TypeError(f"Give a file's name or its bytes, not {type(source).__name__}.")
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and not path.exists():
        raise FileNotFoundError(f"There is no file {path.name} in {path.absolute().parent}.")
    with _in_plain_words(f"{path.name}: " if path else ""):
        if path and path.is_dir():
            kinds = (_format(each) for each in path.rglob("*") if each.is_file())
            raise Refusal(_UNREAD["dicom" if "dicom" in islice(kinds, 20) else "folder"])
        if (kind := _format(source)) in _UNREAD:
            raise Refusal(_UNREAD[kind])
        with _open(source) as file:
            yield file, kind


def sidecar(source: Source, has_own_place: bool) -> str | None:
    """The ending of the file beside an image from which a GIS takes its place, if there is one."""
    if not isinstance(source, str | PathLike):
        return None
    path = Path(source).expanduser()
    notes = Path(f"{path}.aux.xml")
    if notes.is_file() and re.search(rb"<(GeoTransform|GCPList|SRS)\b", notes.read_bytes()):
        return ".aux.xml"
    worlds = (f"{path.suffix[:2]}{path.suffix[-1:]}w", f"{path.suffix}w", ".wld")
    endings = [case(each) for each in worlds if "." in each for case in (str.lower, str.upper)]
    return next((e for e in endings if not has_own_place and path.with_suffix(e).is_file()), None)


@contextmanager
def refusing() -> Iterator[None]:
    """Within `opened`, let the input rules speak for themselves: the file is not damaged."""
    try:
        yield
    except ValueError as error:
        raise Refusal(str(error)) from None


def check_declared_size(shape: tuple[int, ...], ndim: int = 2) -> None:
    """Refuse too large an image before it is decoded."""
    with refusing():
        check_size(shape, MAX_PIXELS, ndim)


def check_time(time: int | None, count: int) -> None:
    if time is None or time >= count:
        raise Refusal(
            f"The file holds {count} time point{'s' * (count > 1)}. Pick one, from 0 to "
            f"{count - 1}, with load_volume(file, time=0)."
        )


def _open(source: Source) -> BinaryIO:
    is_path = isinstance(source, str | PathLike)
    return Path(source).expanduser().open("rb") if is_path else io.BytesIO(source)  # type: ignore[arg-type]


def _format(source: Source) -> str:
    with _open(source) as file:
        header = file.read(352)
    matches = (name for name, start, marks in _SIGNATURES if header.startswith(marks, start))
    return next(matches, "photo" if header else "empty")


@contextmanager
def _in_plain_words(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ValueError(f"{name}{refusal}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ValueError(
            f"{name}The image is larger than the limit of {MAX_PIXELS / 1e6:g} megapixels. "
            "Downscale it first, in a photo editor."
        ) from None
    except UnidentifiedImageError:
        raise ValueError(
            f"{name}The file is not an image that can be read here, or it is damaged. "
            "Use a JPEG, PNG, HEIC, WebP, AVIF, GIF, BMP or TIFF file."
        ) from None
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # each decoder has errors of its own
        raise ValueError(
            f"{name}The file is damaged or cut short. Save or download it again."
        ) from error
