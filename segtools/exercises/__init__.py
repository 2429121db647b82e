"""The checker. What one lesson alone needs lies beside its source, and is imported from here."""

import os
from pathlib import Path

from segtools.samples import bundled_folder

LESSON_VARIABLE = "SEGTOOLS_LESSON"  # the folder of an instructor's own lesson
_SOURCE = bundled_folder("notebooks") / "source"

__path__ += map(str, [_SOURCE, *sorted(_SOURCE.glob("[0-9]*"))])
if LESSON_VARIABLE in os.environ:
    __path__.insert(1, os.environ[LESSON_VARIABLE])
elif Path(f"{Path.cwd().name}.py").exists():  # its author has opened the source as a notebook
    __path__.insert(1, str(Path.cwd()))


def lesson_file(name: str) -> Path:
    """The path of an image, or of another file, that lies beside the lesson's source."""
    for folder in __path__[1:]:
        if (path := Path(folder, name)).exists():
            return path
    raise FileNotFoundError(f"The lesson has no file {name}. Has its set-up cell run?")
