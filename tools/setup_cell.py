"""The cell that installs the package in Colab, and the badge that opens a lesson there."""

import re
import tomllib
from pathlib import Path

from segtools.teaching.handouts import INSTALL

PROJECT_FILE = Path(__file__).parent.parent / "pyproject.toml"

# A mere folder named segtools, such as a clone, is found too, but has no origin.
_SETUP = """\
# Set-up. It installs segtools where that is missing.
import importlib.metadata
import importlib.util
import os

os.environ["SEGTOOLS_NOTEBOOK"] = "{name}"  # Save work names its file so
REPOSITORY = "{address}"  # the course's git address
if not getattr(importlib.util.find_spec("segtools"), "origin", None):
    assert REPOSITORY, "Put the course's git address in REPOSITORY above, or ask for a handout."
{install}"""


def repository_address() -> str:
    """The address that `python -m tools.set_address` stored, or ""."""
    project = tomllib.loads(PROJECT_FILE.read_text("utf-8"))["project"]
    return project.get("urls", {}).get("Repository", "")


def setup_source(address: str, name: str) -> str:
    install = INSTALL.format(target="git+{REPOSITORY}")
    return _SETUP.format(address=address, name=name, install=install)


def badge(address: str, notebook: Path) -> str:
    """An "Open in Colab" badge, or "" unless the address is on GitHub, where Colab can read it."""
    match = re.fullmatch(r"https://github\.com/([^/]+/[^/]+?)(\.git)?/?", address)
    if not match:
        return ""
    colab = "https://colab.research.google.com"
    target = f"{colab}/github/{match[1]}/blob/main/{notebook.as_posix()}"
    return f"[![Open in Colab]({colab}/assets/colab-badge.svg)]({target})"
