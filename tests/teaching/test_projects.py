"""The projects' automatic points tell careful work from a pasted lesson, and from one call."""

import runpy

import numpy as np
import pytest

from benchmarks.projects import SHARES, SOURCE, share
from segtools import count_objects
from segtools.exercises.scoring import KEY_VARIABLE

LIMITS = {"careful": (0.85, 1), "pasted": (0, 0.6), "one call": (0, 0.4)}


@pytest.mark.parametrize("kind", LIMITS)
@pytest.mark.parametrize("student", range(3))
@pytest.mark.parametrize("project", SHARES)
def test_points_follow_the_care_taken(project, student, kind):
    least, most = LIMITS[kind]
    assert least <= share(project, student, kind) <= most


def test_the_first_edition_of_cells_refuses_the_counter_as_its_handout_says(tmp_path, monkeypatch):
    folder = SOURCE / "cells" / "first_edition"
    make_key = runpy.run_path(str(folder / "make_key.py"))["make_key"]
    np.savez(tmp_path / "key.npz", **make_key(np.random.default_rng(0)))
    monkeypatch.setenv(KEY_VARIABLE, str(tmp_path / "key.npz"))
    score = runpy.run_path(str(folder / "cells.py"))["score_method"]
    with pytest.raises(ValueError, match="calls count_objects"):
        score(lambda image: count_objects(image).labels)
