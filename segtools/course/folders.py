"""Apply one measurement to every image of a folder."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TypeVar

Measurement = TypeVar("Measurement")


def measure_folder(
    folder: str | PathLike[str], measure: Callable[[Path], Measurement]
) -> dict[str, Measurement]:
    """What `measure(path)` returns for each file of a folder, by the file's name.

    A file that cannot be read or measured is skipped, and a printed line says which and why.
    """
    measurements = {}
    for path in sorted(Path(folder).expanduser().iterdir()):
        if path.is_file() and not path.name.startswith("."):
            try:
                measurements[path.name] = measure(path)
            except (ValueError, OSError) as error:
                print(f"Skipped {path.name}: {error}")
    return measurements
