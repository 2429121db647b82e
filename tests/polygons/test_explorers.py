"""The polygon explorers, driven from Python."""

import json

import numpy as np
import pytest
import tifffile

import segtools as st
from segtools.resizing import resample_labels
from segtools.widgets import NodeExplorer, PolygonExplorer

SCENE = st.polygon_scene(7, seed=3)
IMAGE = st.noisy_image(SCENE.mask)
BOX = st.Polygon([(35, 35), (35, 95), (95, 95), (95, 35)])


def test_the_contest_scores_the_drawn_polygon():
    explorer = NodeExplorer(IMAGE, BOX)
    expected = st.describe_polygon(IMAGE, BOX.points).description_length
    assert explorer.result.description_length == expected
    assert np.array_equal(explorer.mask, explorer.roi)
    explorer.take_nodes()
    assert explorer.result.description_length == pytest.approx(
        explorer.rival.description_length, abs=1
    )


def test_a_run_that_beats_the_snake_becomes_its_best():
    explorer = NodeExplorer(IMAGE, BOX)
    explorer.rival = st.describe_polygon(IMAGE, BOX.points)
    explorer.run()
    first, *_, last = (frame.message for frame in explorer.frames)
    assert first.startswith("At the start") and "new best" in last and "shorter than" in last
    best = explorer.rival
    explorer.shapes = BOX
    explorer.take_nodes()
    assert len(explorer.nodes) == 7
    assert explorer.result.description_length == pytest.approx(best.description_length, abs=1)


def test_a_crossing_is_explained_and_the_drawing_stays():
    explorer = NodeExplorer(IMAGE, BOX)
    explorer.shapes = st.Polygon(np.array(BOX.points)[[0, 2, 1, 3]])
    assert "crosses" in explorer.error and len(explorer.nodes) == 4
    explorer.undo()
    assert explorer.error == ""


def test_nodes_speak_of_the_full_size():
    large = st.polygon_scene(5, 700)
    explorer = NodeExplorer(st.noisy_image(large.mask, distance=0.1))
    explorer.take_nodes()
    gaps = np.linalg.norm(explorer.nodes[:, None] - large.outlines[0], axis=2)
    assert gaps.min(axis=1).max() < 4
    assert st.iou(explorer.mask, large.mask) > 0.98


def test_painted_colors_set_the_regions():
    truth = st.three_region_scene("nested").labels
    explorer = PolygonExplorer(st.noisy_regions(truth))
    assert len(explorer.result.laws) == 2
    explorer.shapes = [st.Rectangle(35, 35, 95, 95), st.Rectangle(58, 58, 70, 70, label=2)]
    assert np.mean(explorer.labels != truth + 1) < 0.005
    assert "regions=3" in explorer.call()


def test_each_region_is_shown_in_the_color_of_its_paint():
    boxes = [st.Rectangle(35, 35, 95, 95), st.Rectangle(58, 58, 70, 70, label=2)]
    explorer = PolygonExplorer(st.noisy_regions(st.three_region_scene("nested").labels), boxes)
    paint, tint = (panel.rasters[-1] for panel in explorer.frames[-1].panels)
    for point in [(45, 64), (64, 64)]:
        assert np.array_equal(*(layer.colors[layer.indices[point], :3] for layer in (paint, tint)))


@pytest.mark.parametrize("feature", ["hue", "saturation"])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_gray_image_has_no_hue_and_says_so(feature, channels):
    gray = np.dstack([st.sample("coins")[::4, ::4]] * channels)
    assert "Choose another feature" in PolygonExplorer(gray, feature=feature).message


def test_a_large_photo_keeps_the_polygons_of_its_preview():
    photo = st.sample("coffee").repeat(3, axis=0).repeat(3, axis=1)
    explorer = PolygonExplorer(photo, feature="hue", regions=3)
    shown, labels = explorer.result, explorer.labels
    assert shown.shape == explorer.subject.working.shape[:2] != labels.shape == photo.shape[:2]
    assert np.mean(resample_labels(labels, shown.shape) == shown.labels) > 0.995
    assert np.allclose(
        (explorer.contour.nodes + 0.5) / labels.shape, (shown.nodes + 0.5) / shown.shape
    )


def test_both_polygons_can_be_saved_after_a_run():
    explorer = NodeExplorer(IMAGE, BOX)
    explorer.run()
    yours, snakes = (
        st.load_labels(explorer.download(f"{who} mask")[1]) for who in ("your", "snake")
    )
    assert np.array_equal(yours > 0, explorer.roi) and st.anmp(snakes > 0, SCENE.mask) < 1.5
    outlines = json.loads(explorer.download("snake outlines")[1])
    assert len(outlines["features"][1]["geometry"]["coordinates"][0]) == 7 + 1


def test_a_replay_begins_with_your_score_and_says_why_the_next_is_worse():
    explorer = NodeExplorer(IMAGE, BOX)
    score = explorer.message.split(":")[1].split(" is ")[0]
    explorer.run()
    first, second, *_, last = (frame.message for frame in explorer.frames)
    assert score in first and "not chosen its laws' steps" in second
    assert "not chosen" not in first + last


def test_the_other_panels_stay_while_sides_cross():
    explorer = NodeExplorer(IMAGE, BOX)
    titles = [panel.title for panel in explorer.frames[-1].panels]
    explorer.shapes = st.Polygon(np.array(BOX.points)[[0, 2, 1, 3]])
    assert [panel.title for panel in explorer.frames[-1].panels] == titles


def test_three_regions_are_saved_with_the_labels_on_screen():
    explorer = PolygonExplorer(st.noisy_regions(st.three_region_scene().labels), regions=3)
    assert np.array_equal(st.load_labels(explorer.download("mask")[1]), explorer.result.labels)


def test_the_outlines_of_a_geotiff_are_saved_on_its_map(tmp_path):
    place = [(33550, "d", 3, (10, 10, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    keys = (34735, "H", 12, (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633))
    tifffile.imwrite(tmp_path / "in.tif", IMAGE.astype("f4"), extratags=[*place, keys])
    outlines = json.loads(PolygonExplorer(tmp_path / "in.tif").download("outlines")[1])
    shell = np.array(outlines["features"][0]["geometry"]["coordinates"][0])
    assert outlines["crs"]["properties"]["name"] == "EPSG:32633"
    assert [*shell.min(axis=0), *shell.max(axis=0)] == [5e5, 4e6 - 1280, 5e5 + 1280, 4e6]
