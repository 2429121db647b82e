"""Saving without loss: the old file stays whole until the new one is complete."""

import os
import secrets
import shutil
from os import PathLike
from pathlib import Path


def write_atomically(path: str | PathLike[str], data: bytes, mode: int = 0o666) -> None:
    """Write `data` to `path`, all or nothing. A new file gets the permissions `mode` at most."""
    target = Path(path).expanduser().resolve()  # write through a link, and leave the link be
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent} to save {target.name} in.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{target} is read-only. Save under another name.")
    temporary = target.with_name(f".{secrets.token_hex(4)}-{target.name[-40:]}")
    try:
        temporary.touch(mode)
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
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
