"""What the color explorers show of a large photo is what they save."""

import re

import numpy as np
import pytest

from segtools import Polygon, Rectangle, load_labels, sample
from segtools.widgets import BackProjectionExplorer, ColorComparisonExplorer, GaussianExplorer

SMALL_ROIS = [
    Rectangle(1700, 700, 1750, 750),
    Rectangle(1701, 701, 1704, 704),
    Polygon([(1700, 700), (1700, 703), (1703, 703)]),
]


@pytest.fixture(scope="module")
def photo():
    """12 megapixels, with noise in which each pixel differs from its neighbors."""
    large = sample("astronaut")[:500, :500].clip(0, 243).repeat(6, 0).repeat(8, 1)
    return large + np.random.default_rng(0).integers(0, 13, large.shape, np.uint8)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (GaussianExplorer, {"threshold": 0.01, "full_covariance": True}),
        (BackProjectionExplorer, {"threshold": 0, "bins": 128}),
        (BackProjectionExplorer, {"threshold": 0.1, "bins": 64, "ratio": True, "smoothing": 1}),
    ],
)
def test_the_share_on_screen_is_that_of_the_saved_mask(photo, kind, options):
    explorer = kind(photo, **options)
    for roi in SMALL_ROIS:
        explorer.shapes = roi
        on_screen = float(re.search(r"([\d.]+)% selected", explorer.message)[1])
        assert on_screen == pytest.approx(100 * explorer.mask.mean(), abs=0.2)
    assert np.array_equal(load_labels(explorer.download("mask")[1]) > 0, explorer.mask)


def test_a_clicked_pixel_reports_its_own_numbers(photo):
    explorer = ColorComparisonExplorer(photo, SMALL_ROIS[0])
    for column in range(720, 726):
        explorer.picked = point = 1710, column
        r, g, _ = photo[point] / photo[point].sum()
        gaussian, histogram = explorer.result[:, *point]
        assert explorer.message.endswith(
            f"r = {r:.3f}, g = {g:.3f} and scores {gaussian:.2g} (Gaussian) "
            f"and {histogram:.2g} (Back-projection)."
        )


@pytest.mark.parametrize(("value", "words"), [(0, "is black"), (np.nan, "has no data")])
def test_a_pixel_without_color_says_why_it_scores_nothing(value, words):
    photo = sample("coffee")[::8, ::8] / 255
    photo[3, 4] = value
    explorer = GaussianExplorer(photo, Rectangle(10, 10, 20, 20))
    explorer.picked = 3, 4
    assert words in explorer.message and explorer.widget.manifest
