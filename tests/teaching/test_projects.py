"""The projects' automatic points tell careful work from a pasted lesson, and from one call."""

import pytest

from benchmarks.projects import SHARES, share

LIMITS = {"careful": (0.85, 1), "pasted": (0, 0.6), "one call": (0, 0.4)}


@pytest.mark.parametrize("kind", LIMITS)
@pytest.mark.parametrize("student", range(3))
@pytest.mark.parametrize("project", SHARES)
def test_points_follow_the_care_taken(project, student, kind):
    least, most = LIMITS[kind]
    assert least <= share(project, student, kind) <= most
