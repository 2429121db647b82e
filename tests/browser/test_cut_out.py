import io

import numpy as np
from PIL import Image

from segtools import coffee_cup, iou

SETUP = """\
from segtools import coffee_cup
from segtools.exercises import cutout as check
from segtools.widgets import CutOutExplorer, GuidedWalkerExplorer, MethodsExplorer
photo, truth = coffee_cup()"""


def paint(explorer, label, points):
    explorer.root.locator(".segtools-label", has_text=label).first.click()
    explorer.drag(points)


def test_upload_paint_correct_download(run):
    photo, truth = (array.repeat(3, 0).repeat(3, 1) for array in coffee_cup())
    file = io.BytesIO()
    Image.fromarray(photo).save(file, "JPEG", quality=92)
    notebook = run([SETUP, "CutOutExplorer(photo[:50, :50])"])
    explorer = notebook.explorer()
    explorer.upload("cup.jpg", file.getvalue())
    paint(explorer, "background", [(60, 390), (90, 90), (990, 150)])
    assert "other label" in explorer.text("message")
    paint(explorer, "background", [(180, 1560), (1110, 1560)])
    paint(explorer, "object", [(120, 840), (420, 840), (600, 420), (930, 630)])
    paint(explorer, "background", [(840, 1095)])  # not the spoon

    name, contents = explorer.download("cut-out")
    kept = np.array(Image.open(io.BytesIO(contents)))[..., 3] > 0
    assert name == "cup-cut-out.png"
    assert iou(kept, truth) > 0.9 and not kept[780:900, 1040:1150].any()
    assert notebook.errors == []


def test_one_click_solves_the_correction_exercise(run):
    notebook = run([SETUP, "e = CutOutExplorer(photo, check.SHADOWED); e"])
    notebook.explorer().click((385, 180))
    assert notebook.evaluate("check.small_correction(e.shapes[-1]).status") == "right"


def test_trust_moves_the_picture(run):
    notebook = run([SETUP, "GuidedWalkerExplorer(photo, check.SHADOWED)"])
    explorer = notebook.explorer()
    before = explorer.pixels(2)
    explorer.slide("trust", 3)
    assert "trust=30" in explorer.text("call")
    assert not np.array_equal(explorer.pixels(2), before)


def test_a_feature_changes_the_snake_and_not_the_cut_out(run):
    notebook = run([SETUP, "MethodsExplorer(photo, check.SHADOWED, truth=truth)"])
    explorer = notebook.explorer()
    snake, cut_out = explorer.pixels(5), explorer.pixels(7)
    explorer.choose("threshold and snakes see", "saturation")
    assert not np.array_equal(explorer.pixels(5), snake)
    assert np.array_equal(explorer.pixels(7), cut_out)
    assert explorer.text("message").count(" ms") == 7


def test_a_click_moves_the_similarity_and_a_stroke_the_cut_outs(run):
    setup = f"{SETUP}\nfrom segtools import texture_features\nfrom segtools.widgets import *"
    similar = "e = SimilarityExplorer(photo, describe=texture_features); e"
    cut = "FeatureCutOutExplorer(photo, check.SHADOWED[:2], describe=texture_features)"
    notebook = run([setup, similar, cut])
    explorer = notebook.explorer(0)
    before = explorer.pixels(2)
    explorer.click((50, 550))
    assert not np.array_equal(explorer.pixels(2), before)
    explorer = notebook.explorer(1)
    paint(explorer, "object", [(60, 290), (300, 290)])
    assert "% kept" in explorer.text("message") and notebook.errors == []
