"""The snake explorers under a real mouse."""

import io

import numpy as np
from PIL import Image

from segtools import iou, scene

SETUP = "from segtools import *\nfrom segtools.widgets import *"


def test_a_drawn_start_picks_its_region_under_any_noise(run):
    notebook = run([SETUP, "e = NoiseExplorer(distance=0.5); e"])
    explorer = notebook.explorer()
    explorer.drag([(62, 85), (78, 110)])
    assert notebook.evaluate("anmp(~e.mask, scene())") < 4
    explorer.press("Clear")
    explorer.drag([(36, 56), (48, 68)])
    explorer.choose("noise", "shape")
    assert notebook.evaluate("anmp(e.mask, scene())") < 4
    assert "After smoothing" in explorer.text("message")
    explorer.choose("law", "gaussian")
    assert "No object" in explorer.text("message")
    explorer.choose("law", "poisson")
    assert "whole numbers" in explorer.text("error") and notebook.evaluate("len(e.shapes)") == 1


def test_the_replay_scrubs_and_plays(run):
    notebook = run([SETUP, "NoiseExplorer(Rectangle(36, 56, 48, 68), distance=0.5)"])
    explorer = notebook.explorer()
    last = explorer.pixels(0)
    explorer.root.locator(".segtools-player input").press("Home")
    explorer.root.get_by_text("Start:").wait_for()
    assert not np.array_equal(explorer.pixels(0), last)
    explorer.page.keyboard.press("ArrowRight")
    assert explorer.root.locator(".segtools-player input").input_value() == "1"
    explorer.press("Play")
    explorer.root.get_by_text("After smoothing").wait_for()
    explorer.root.get_by_role("button", name="Play", exact=True).wait_for()
    assert np.array_equal(explorer.pixels(0), last)


def test_a_large_upload_is_cut_out_by_its_hue_at_full_size(run):
    notebook = run([SETUP, "FeatureExplorer(sample('coins'))"])
    truth = scene("rings", (900, 1300))
    colors = np.where(truth[..., None], [200, 40, 40], [40, 140, 60])
    shade = np.linspace(0.4, 1, 1300)[:, None]
    file = io.BytesIO()
    pixels = np.random.default_rng(0).normal(colors * shade, 3).astype(np.uint8)
    Image.fromarray(pixels).save(file, "JPEG")
    explorer = notebook.explorer()
    explorer.upload("rings.jpg", file.getvalue())
    explorer.choose("feature", "hue")
    mask = np.asarray(Image.open(io.BytesIO(explorer.download("default mask")[1]))) > 0
    assert iou(mask, truth) > 0.97
