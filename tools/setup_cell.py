"""The cell that installs the package in Colab, and the badge that opens a lesson there."""

import base64
import re
import tomllib
from pathlib import Path

PROJECT_FILE = Path(__file__).parent.parent / "pyproject.toml"

# A mere folder named segtools, such as a clone, is found too, but has no origin.
_SETUP = """\
# Set-up. It does nothing where segtools is installed already.
import importlib.metadata
import importlib.util

REPOSITORY = "{address}"  # the course's git address
if not getattr(importlib.util.find_spec("segtools"), "origin", None):
    assert REPOSITORY, "Put the course's git address in REPOSITORY above, or ask for a handout."
{install}"""

_HANDOUT_SETUP = """\
# @title Set-up: run this cell first. It holds the course's package, and installs it if need be.
import base64
import importlib.metadata
import importlib.util
import pathlib
import tempfile

if not getattr(importlib.util.find_spec("segtools"), "origin", None):
    wheel = pathlib.Path(tempfile.mkdtemp(), "{name}")
    wheel.write_bytes(base64.b64decode("{contents}"))
{install}"""

# Colab has imported numpy and Pillow already, so an upgrade of either would need a restart.
_INSTALL = """\
    have = {{each.name: each.version for each in reversed([*importlib.metadata.distributions()])}}
    keep = " ".join(f"{{name}}=={{have[name]}}" for name in ("numpy", "pillow") if name in have)
    %pip install --quiet "{target}" {{keep}}
    importlib.invalidate_caches()"""


def repository_address() -> str:
    """The address that `python -m tools.set_address` stored, or ""."""
    project = tomllib.loads(PROJECT_FILE.read_text("utf-8"))["project"]
    return project.get("urls", {}).get("Repository", "")


def setup_source(address: str) -> str:
    return _SETUP.format(address=address, install=_INSTALL.format(target="git+{REPOSITORY}"))


def handout_setup_source(wheel_name: str, wheel: bytes) -> str:
    contents, install = base64.b64encode(wheel).decode(), _INSTALL.format(target="{wheel}")
    return _HANDOUT_SETUP.format(name=wheel_name, contents=contents, install=install)


def badge(address: str, notebook: Path) -> str:
    """An "Open in Colab" badge, or "" unless the address is on GitHub, where Colab can read it."""
    match = re.fullmatch(r"https://github\.com/([^/]+/[^/]+?)(\.git)?/?", address)
    if not match:
        return ""
    colab = "https://colab.research.google.com"
    target = f"{colab}/github/{match[1]}/blob/main/{notebook.as_posix()}"
    return f"[![Open in Colab]({colab}/assets/colab-badge.svg)]({target})"
