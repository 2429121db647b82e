"""Write the repository's address into every set-up cell and "Open in Colab" badge.

python -m tools.set_address ADDRESS
"""

import argparse
import re

import nbformat

from tools.lessons import SOURCES, generate, notebook_path
from tools.setup_cell import PROJECT_FILE

_URLS = re.compile(r"\n\[project\.urls\]\nRepository = .*\n")


def as_address(text: str) -> str:
    """A URL that pip can clone with no login, and that is safe within quotes in a notebook."""
    text = re.sub(r"^git@([\w.-]+):", r"https://\1/", text).rstrip("/")
    if not re.fullmatch(r"(https?://[\w.:-]+|file://)/[\w./~%+:-]+", text):
        raise argparse.ArgumentTypeError(
            "give the public address that git clones from, starting with https://, "
            "with no user name or token in it"
        )
    return text


def set_address(address: str) -> None:
    project = _URLS.sub("", PROJECT_FILE.read_text("utf-8"))
    PROJECT_FILE.write_text(f'{project}\n[project.urls]\nRepository = "{address}"\n', "utf-8")
    for source in SOURCES:
        for solved in (False, True):
            path = notebook_path(source, solved)
            notebook = nbformat.read(path, 4)
            for stored, fresh in zip(
                notebook.cells[:2], generate(source, solved).cells, strict=False
            ):
                stored.source = fresh.source  # the title and the set-up cell
            nbformat.write(notebook, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", type=as_address)
    set_address(parser.parse_args().address)
    print("Done. Commit pyproject.toml and notebooks/, and push.")
