"""The projects' automatic points tell careful work from a pasted lesson, and from one call."""

import runpy

import matplotlib.pyplot as plt
import numpy as np
import pytest

from benchmarks.projects import SHARES, SOURCE, key_of, model_answers, share
from segtools import count_objects
from segtools.exercises.scoring import KEY_VARIABLE

LIMITS = {"careful": (0.85, 1), "pasted": (0, 0.6), "one call": (0, 0.4)}


@pytest.mark.parametrize("kind", LIMITS)
@pytest.mark.parametrize("student", range(3))
@pytest.mark.parametrize("project", SHARES)
def test_points_follow_the_care_taken(project, student, kind):
    least, most = LIMITS[kind]
    assert least <= share(project, student, kind) <= most


@pytest.fixture(params=range(2))
def answers(request, tmp_path, monkeypatch):
    def answers(project, *starts):
        np.savez(tmp_path / "key.npz", **key_of(project, request.param))
        return model_answers(project, *starts)

    monkeypatch.setenv(KEY_VARIABLE, str(tmp_path / "key.npz"))
    monkeypatch.setattr(plt, "show", lambda: None)
    yield answers
    plt.close("all")


def test_the_sweep_of_cells_fails_on_both_sides_and_the_interval_finds_the_drug(answers):
    model = answers("cells", "def segment_cells", "levels =", "def whole_areas")
    scores = model["scores"]
    assert max(scores[0], scores[-1]) < 0.75 and max(scores) > 0.95
    assert model["low"] * model["high"] > 0


def test_both_rivals_of_coast_have_a_minimum_and_the_logarithm_has_the_lower(answers):
    answers("coast", "def find_land", "def coast_error", "near =", "widths =")
    intensity, logarithm = (line.get_ydata() for line in plt.gca().lines[:2])
    for errors in (intensity, logarithm):
        assert min(errors[0], errors[-1]) > 2 * min(errors)
    assert min(logarithm) < min(intensity)


def test_the_first_edition_of_cells_refuses_the_counter_as_its_handout_says(tmp_path, monkeypatch):
    folder = SOURCE / "cells" / "first_edition"
    make_key = runpy.run_path(str(folder / "make_key.py"))["make_key"]
    np.savez(tmp_path / "key.npz", **make_key(np.random.default_rng(0)))
    monkeypatch.setenv(KEY_VARIABLE, str(tmp_path / "key.npz"))
    score = runpy.run_path(str(folder / "cells.py"))["score_method"]
    with pytest.raises(ValueError, match="calls count_objects"):
        score(lambda image: count_objects(image).labels)
