"""Build a static site of the lessons and the docs, with Sphinx and MyST-NB. No network is used.

python -m tools.site [FOLDER]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

ROOT = Path(__file__).parent.parent
_CONFIGURATION = """
project = html_title = "segtools"
author = copyright = "the segtools authors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc"]
html_theme = "sphinx_book_theme"
nb_execution_mode = "off"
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
```
"""


def build(folder: Path) -> int:
    """Return Sphinx's exit status. A warning, such as a dead link, is a failure."""
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary, "source")
        left_out = shutil.ignore_patterns("solutions", ".*")
        for name in ("docs", "notebooks", "data"):
            shutil.copytree(ROOT / name, source / name, ignore=left_out)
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
