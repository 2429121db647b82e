"""A student's work, as a file and as code.

The file is a ZIP of `work.json` and plain `.npy` arrays. It holds pixels but nothing else of the
photo's file but its geometry, and reading it runs no code. The work of further explorers is listed
under "others", with arrays in numbered folders.
"""

import base64
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from segtools.files import Geometry, geometry_of
from segtools.shapes import Shape, as_json, from_json
from segtools.widgets.machinery.subject import Source
from segtools.widgets.wire import Json

VERSION = 1
MAX_BYTES, MAX_JSON_BYTES = 1_000_000_000, 30_000_000  # unpacked
_ARRAYS = ("image", "truth", "rgba")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, AttributeError)


class _Refusal(ValueError):
    """A sound file that cannot be used, as opposed to a damaged one."""


@dataclass(frozen=True, eq=False)
class Work:
    """All that a student has put into an explorer of some `kind`.

    In a lesson's file, `origin` tells which: the "lesson", the "place", and the "example"'s digest.
    """

    kind: str
    source: Source
    shapes: tuple[Shape, ...] = ()
    settings: Json = field(default_factory=dict)
    picked: tuple[int, ...] | None = None
    origin: Json = field(default_factory=dict)

    def equals(self, other: "Work") -> bool:
        return self.source is other.source and self.as_json() == other.as_json()

    def digest(self) -> str:
        """The same for explorers that start alike, whatever the values of their controls."""
        return digest_of(f"{self.kind} {self.shapes} {list(self.settings)}", self.source.image)

    def as_json(self) -> Json:
        """Everything but the image."""
        return {
            "version": VERSION,
            "explorer": self.kind,
            "shapes": [as_json(shape) for shape in self.shapes],
            "settings": self.settings,
            "picked": self.picked,
        }

    @classmethod
    def from_json(cls, facts: Json, source: Source) -> "Work":
        shapes = tuple(from_json(shape) for shape in facts["shapes"])
        picked = None if facts["picked"] is None else tuple(map(int, facts["picked"]))
        settings, origin = dict(facts["settings"]), dict(facts.get("origin", {}))
        return cls(str(facts["explorer"]), source, shapes, settings, picked, origin)


def digest_of(text: str, image: np.ndarray) -> str:
    digest = hashlib.sha256(f"{text} {image.dtype} {image.shape}".encode())
    digest.update(np.ascontiguousarray(image).data)
    return digest.hexdigest()[:24]


def work_bytes(*works: Work, compress: bool = True) -> bytes:
    """The contents of a work file."""
    first, *others = map(_facts_of, works)
    text, buffer = json.dumps(first | {"others": others}), io.BytesIO()
    arrays = {
        _member(number, name): array
        for number, work in enumerate(works)
        for name in _ARRAYS
        if (array := getattr(work.source, name)) is not None
    }
    _check_size(sum(array.nbytes + 128 for array in arrays.values()) + len(text), len(text))
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        archive.writestr("work.json", text)
        for name, array in arrays.items():
            with archive.open(name, "w") as member:
                np.save(member, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def read_works(file: Path | BinaryIO) -> list[Work]:
    """What `work_bytes` wrote."""
    with refusing_damage(), zipfile.ZipFile(file) as archive:
        total = sum(member.file_size for member in archive.infolist())
        _check_size(total, archive.getinfo("work.json").file_size)
        first = json.loads(archive.read("work.json"))
        if first["version"] > VERSION:
            raise _Refusal("This work was saved by a newer segtools. Upgrade, and load it again.")
        return [
            Work.from_json(facts, _read_source(archive, number, facts))
            for number, facts in enumerate([first, *first.get("others", [])])
        ]


def work_for(example: Work, works: Sequence[Work]) -> Work:
    """Of a file's works, the one that started from `example`, or else the only one of its kind."""
    fitting, digest = [work for work in works if work.kind == example.kind], example.digest()
    if not fitting:
        raise ValueError(f"This work belongs in a {works[0].kind}, not a {example.kind}.")
    first, *others = [work for work in fitting if work.origin.get("example") == digest] or fitting
    if others:
        lesson = first.origin.get("lesson") or "another notebook"
        raise ValueError(f"This work belongs in the explorers of {lesson}. Press Load work there.")
    return first


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turn whatever a damaged file causes into one sentence."""
    try:
        yield
    except _Refusal:
        raise
    except (*_DAMAGE, ValueError, RuntimeError, MemoryError, OverflowError) as error:
        raise ValueError(
            "This is not a file from Save work, or it is damaged. To use a photo, press Upload."
        ) from error


def _member(number: int, name: str) -> str:
    return f"{number}/{name}.npy" if number else f"{name}.npy"


def _facts_of(work: Work) -> Json:
    source, geometry = work.source, work.source.geometry and work.source.geometry.as_json()
    about = {"name": source.name, "details": source.details, "geometry": geometry}
    return work.as_json() | about | {"origin": work.origin}


def _read_source(archive: zipfile.ZipFile, number: int, facts: Json) -> Source:
    arrays: Json = {}
    for name in _ARRAYS:
        if _member(number, name) in archive.namelist():
            with archive.open(_member(number, name)) as member:
                arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
    if any(array.dtype.kind not in "biuf" for array in arrays.values()):
        raise TypeError("An array does not hold numbers.")
    geometry, name = _geometry_in(facts, arrays["image"].shape), Path(facts["name"]).name
    return Source(name=name, details=dict(facts["details"]), geometry=geometry, **arrays)


def _geometry_in(facts: Json, shape: tuple[int, ...]) -> Geometry | None:
    """Earlier files have none, but some hold a blank label file, or a pixel's size."""
    if "geometry" in facts:
        return facts["geometry"] and Geometry.from_json(facts["geometry"])
    details = facts["details"]
    if blank := details.get("blank") or details.get("place"):
        return geometry_of(base64.b64decode(blank))
    if {"spacing", "unit"} <= details.keys():
        spacing = details["spacing"]
        return Geometry(shape[: len(spacing)]).with_size(spacing, details["unit"])
    return None


def _check_size(total: int, text: int) -> None:
    if total > MAX_BYTES or text > MAX_JSON_BYTES:
        raise _Refusal(
            f"The work is too large: the limit is {MAX_BYTES / 1e6:,.0f} MB unpacked, of which "
            f"{MAX_JSON_BYTES / 1e6:g} MB for the drawing."
        )
