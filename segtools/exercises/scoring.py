"""What a hidden test needs: a way to report its points, and in a project, the student's key.

The key's arrays named `given_...` go into the student's handout, and the rest stay secret.
"""

import os
from numbers import Real
from pathlib import Path

import numpy as np
from IPython.display import publish_display_data

Key = dict[str, np.ndarray]
KEY_VARIABLE = "SEGTOOLS_KEY"
POINTS_TYPE = "application/x-segtools-points"


def report(value: object) -> None:
    """Tell the grader, whatever the notebook displays, of a test that ran to its last `value`.

    A number is that many points. Otherwise the test earns all, unless it ends in something false.
    """
    if isinstance(value, bool) or not isinstance(value, Real):
        value = "inf" if value is None or value else "0"
    publish_display_data({POINTS_TYPE: str(value)})


def load_key(path: Path | None = None) -> Key:
    """By default, the key of the student whose notebook is being graded."""
    with np.load(path or os.environ[KEY_VARIABLE]) as file:
        return dict(file)


def given(path: Path | None = None) -> Key:
    key = load_key(path)
    return {name.removeprefix("given_"): key[name] for name in key if name.startswith("given_")}
