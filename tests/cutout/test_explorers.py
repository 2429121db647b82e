import io

import numpy as np
import pytest
from PIL import Image

from segtools import Stroke, coffee_cup, cut_out, iou, load_labels
from segtools.exercises.cutout import SHADOWED
from segtools.resizing import resample_labels
from segtools.widgets import (
    CutOutExplorer,
    FeatureCutOutExplorer,
    GuidedWalkerExplorer,
    MethodsExplorer,
    SimilarityExplorer,
)


def test_the_stage_on_show_is_the_one_that_is_saved():
    photo, truth = coffee_cup()
    explorer = CutOutExplorer(photo, SHADOWED, truth=truth)
    before = explorer.show(explorer.result).message
    explorer.set(stage="color")
    assert explorer.show(explorer.result).message != before
    stage = resample_labels(cut_out(photo, explorer.seeds).steps["color"], photo.shape)
    name, contents = explorer.download("color mask")
    assert name == "image-color-mask.png" and np.array_equal(explorer.labels, stage)
    assert np.array_equal(load_labels(contents) > 0, stage > 1)


def test_the_full_size_result_holds_what_the_preview_shows():
    photo = coffee_cup()[0].repeat(2, 0).repeat(2, 1)
    strokes = [Stroke(np.multiply(s.points, 2), 1, s.label) for s in SHADOWED]
    explorer = CutOutExplorer(photo, strokes)
    preview = cut_out(explorer.subject.working, explorer.working_drawing).labels
    assert np.array_equal(explorer.result.steps["draft"], preview)
    assert iou(explorer.mask, resample_labels(preview, photo.shape) == 2) > 0.98
    marked = explorer.seeds > 0
    assert np.array_equal(explorer.labels[marked], explorer.seeds[marked])


@pytest.mark.parametrize("kind", [CutOutExplorer, GuidedWalkerExplorer, MethodsExplorer])
@pytest.mark.parametrize("shape", [(1, 30), (20, 30), (20, 30, 3)])
def test_a_drawing_from_nothing_on_a_flat_image(kind, shape):
    explorer = kind(np.zeros(shape))
    assert "choose object" in explorer.message
    explorer.shapes = Stroke([(0, 2)], 1, label=2)
    explorer.shapes += (Stroke([(0, 27)], 1, label=1),)
    assert explorer.error == ""
    assert explorer.mask[0, 2] and not explorer.mask[0, 27]


DISK = np.hypot(*np.ogrid[-300:300, -300:300]) < 150
DABS = [Stroke([(30, 30), (30, 570)], 8, 1), Stroke([(300, 260), (300, 340)], 8, 2)]


def saved_mask(explorer, kind):
    return np.array(Image.open(io.BytesIO(explorer.download(kind)[1])).convert("L")) > 0


def test_the_comparison_stars_the_best_method_and_saves_each():
    noisy = DISK + np.random.default_rng(0).normal(0, 1.5, DISK.shape)
    explorer = MethodsExplorer(noisy, DABS, polygons=False, truth=DISK)
    (starred,) = (panel.title for panel in explorer.frames[-1].panels if "★" in panel.title)
    best = starred.split(":")[0]
    assert iou(saved_mask(explorer, f"{best} mask"), DISK) > 0.9
    assert iou(saved_mask(explorer, "Threshold mask"), DISK) < 0.8


def test_features_are_computed_once_for_each_image_and_saved_at_full_size():
    shapes = []

    def describe(image):
        shapes.append(image.shape)
        return DISK[7::15, 7::15]

    explorer = FeatureCutOutExplorer(np.zeros(DISK.shape), DABS[:1], describe=describe)
    assert "other label" in explorer.message
    explorer.draw(DABS[1])
    assert (
        iou(saved_mask(explorer, "mask"), DISK)
        > 0.75
        > iou(explorer.preview.by_color.mask, DISK[50:-50, 50:-50])
    )
    explorer.image = np.zeros((200, 200))
    explorer.shapes = Stroke([(5, 5)])
    assert not explorer.error and shapes == [(600, 600), (200, 200)]


def test_a_click_shows_the_patches_that_are_alike():
    explorer = SimilarityExplorer(np.zeros(DISK.shape), describe=lambda _: DISK[10::20, 10::20])
    assert iou(explorer.mask, DISK) > 0.9 and "19%" in explorer.message
    explorer.picked = 5, 590
    assert iou(explorer.mask, ~DISK) > 0.9 and "81%" in explorer.message


def test_a_missing_model_is_a_sentence_in_the_explorer():
    def describe(image):
        raise ImportError("Install torch.")

    assert FeatureCutOutExplorer(DISK, DABS, describe=describe).error == "Install torch."
