"""Saving without loss: the old file stays whole until the new one is complete."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to. If nothing goes wrong, that file becomes `path`."""
    target = Path(path).expanduser().resolve()  # write through a link, and leave the link be
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent} to save {target.name} in.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{target} is read-only. Save under another name.")
    # The name ends as the target's does, since some writers choose the format by it.
    temporary = target.with_name(f".{secrets.token_hex(4)}-{target.name[-40:]}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if str(error.filename) != str(temporary):
            raise
        raise type(error)(f"{target} could not be saved: {error.strerror}.") from None
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: str | PathLike[str], data: bytes) -> None:
    """Write `data` to `path`, all or nothing."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)
