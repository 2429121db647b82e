"""Open a file by name or contents, tell its format, and put the decoders' errors in plain words."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image, UnidentifiedImageError
from tifffile import TiffFile

from segtools.inputs import MAX_PIXELS, Refusal

Source = str | PathLike[str] | bytes | bytearray | memoryview

REASONS = {
    "empty": "The file is empty. Save or download it again.",
    "damaged": "The file is damaged or cut short. Save or download it again.",
    "unknown": "The file is not an image that can be read here, or it is damaged. "
    "Use a JPEG, PNG, HEIC, WebP, AVIF, GIF, BMP, TIFF or NIfTI file.",
    "huge": f"The image has over {MAX_PIXELS / 1e6:g} megapixels. Downscale it in a photo editor.",
    "folder": "This is a folder. Give one file: make a stack of its slices in Fiji or, if it "
    "holds DICOM, convert it to NIfTI (.nii.gz) with dcm2niix or in 3D Slicer.",
    "archive": "The file is an archive. Unpack it first. If it holds DICOM, convert that to NIfTI.",
    "complex": "The file holds complex numbers. Export their magnitude instead.",
    "raw": "This is a camera's raw file. Export it from a photo editor as a TIFF or a JPEG.",
    "dicom": "This is DICOM, which is not read here. Convert its folder to NIfTI (.nii.gz) first, "
    "with dcm2niix or in 3D Slicer.",
}
_SIGNATURES = [  # format, offset, bytes. The first match counts.
    ("raw", 0, (b"II*\0\x10\0\0\0CR", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FUJIFILM")),
    ("raw", 4, (b"ftypcrx ",)),
    ("tiff", 0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    ("nifti", 4, (b"n+2\0",)),
    ("nifti", 344, (b"n+1\0",)),
    ("dicom", 128, (b"DICM",)),
    ("archive", 0, (b"\x1f\x8b", b"PK\3\4")),
]


@contextmanager
def opened(source: Source) -> Iterator[tuple[str, Any]]:
    """Yield "tiff" and a TiffFile, "nifti" and a stream, or "photo" and a stream for Pillow."""
    if not isinstance(source, str | PathLike | bytes | bytearray | memoryview):
        raise TypeError(f"Give a file's name or its bytes, not {type(source).__name__}.")
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and not path.exists():
        raise FileNotFoundError(f"There is no file {path.name} in {path.absolute().parent}.")
    name = f"{path.name}: " if path else ""
    try:
        if path and path.is_dir():
            raise Refusal(REASONS["folder"])
        with path.open("rb") if path else io.BytesIO(source) as file:  # type: ignore[arg-type]
            kind, stream = _format(file)
            if kind in REASONS:
                raise Refusal(REASONS[kind])
            with TiffFile(file) if kind == "tiff" else stream as contents:
                yield kind, contents
    except Refusal as refusal:
        raise ValueError(f"{name}{refusal}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ValueError(name + REASONS["huge"]) from None
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # each decoder has errors of its own
        reason = "unknown" if isinstance(error, UnidentifiedImageError) else "damaged"
        raise ValueError(name + REASONS[reason]) from error


def pick(index: int | None, count: int, what: str, how: str = "load_volume(file, time=0)") -> int:
    """Which of a file's `count` planes, bands or time points to read. One alone needs no choice."""
    if count > 1 if index is None else index >= count:
        held = f"{count} {what}{'s' * (count > 1)}"
        raise Refusal(f"The file holds {held}. Pick from 0 to {count - 1}, as in {how}.")
    return index or 0


def _format(file: BinaryIO) -> tuple[str, Any]:
    """The format by the first bytes, and the file itself or, if it is NIfTI in gzip, its inside."""
    header = file.read(352)
    file.seek(0)
    inside: Any = gzip.GzipFile(fileobj=file, mode="rb")
    if header.startswith(b"\x1f\x8b") and _format(inside)[0] == "nifti":
        return "nifti", inside
    matches = (name for name, start, marks in _SIGNATURES if header.startswith(marks, start))
    return next(matches, "photo" if header else "empty"), file
