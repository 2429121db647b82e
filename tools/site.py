"""Build a static site of the lessons and the docs, with Sphinx and MyST-NB. No network is used.

python -m tools.site [FOLDER]
"""

import argparse
import base64
import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

ROOT = Path(__file__).parent.parent
_CONFIGURATION = """
project = html_title = "segtools"
author = copyright = "the segtools authors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc"]
html_theme = "furo"
nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # captions hold formulas
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
default_role = "code"
numpydoc_show_class_members = False
numpydoc_attributes_as_param_list = False
"""
_CONTENTS = """
```{toctree}
:caption: Lessons
:glob:
:hidden:
notebooks/*
```

```{toctree}
:caption: Manual
:glob:
:hidden:
docs/*
data/README
CHANGELOG
```
"""
_STILL_NOTE = (
    "*A still picture. To draw, drag and play, "
    "[open the lesson in Jupyter or Colab](../docs/installing.md).*"
)


def adapt_lesson(path: Path) -> None:
    """Rewrite a notebook for reading only: no set-up cell, and pictures with their alt text."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [c for c in notebook.cells if "setup" not in c.metadata.get("tags", [])]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    for number, output in enumerate(o for o in outputs if "image/png" in o.get("data", {})):
        # MyST-NB ignores an output's own alt text, but not that of a picture in Markdown.
        picture = path.with_name(f"{path.stem}-{number}.png")
        picture.write_bytes(base64.b64decode(output.data["image/png"]))
        alt = re.sub(r"([^\w\s])", r"\\\1", " ".join(output.metadata["image/png"]["alt"].split()))
        note = _STILL_NOTE if "Explorer" in output.data.get("text/plain", "") else ""
        output.data = {"text/markdown": f"![{alt}]({picture.name})\n\n{note}"}
    nbformat.write(notebook, path)


def build(folder: Path) -> int:
    """Return Sphinx's exit status. A warning, such as a dead link, is a failure."""
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary, "source")
        left_out = shutil.ignore_patterns("solutions", "source", ".*")
        for name in ("docs", "notebooks", "data"):
            shutil.copytree(ROOT / name, source / name, ignore=left_out)
        shutil.copy(ROOT / "CHANGELOG.md", source)
        for lesson in (source / "notebooks").glob("*.ipynb"):
            adapt_lesson(lesson)
        (source / "conf.py").write_text(_CONFIGURATION, "utf-8")
        readme = (ROOT / "README.md").read_text("utf-8")
        (source / "index.md").write_text(readme + _CONTENTS, "utf-8")
        built = Path(temporary, "html")
        status = build_main(["-q", "-W", "-d", f"{temporary}/trees", str(source), str(built)])
        shutil.copytree(built, folder, dirs_exist_ok=True)
    print(f"Open {folder / 'index.html'}")
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/site"))
    sys.exit(build(parser.parse_args().folder))
