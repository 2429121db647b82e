"""What every explorer inherits, tried on the color and threshold explorers without a browser."""

import base64
import inspect
import io
import json
from typing import ClassVar

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.filters import threshold_otsu

from segtools import (
    OnSlice,
    Rectangle,
    Stroke,
    back_project,
    gaussian_likelihood,
    load_labels,
    rasterize,
    sample,
    widgets,
)
from segtools.plots import Chart, Selection, show
from segtools.widgets import (
    BackProjectionExplorer,
    ColorComparisonExplorer,
    DrawingExplorer,
    GaussianExplorer,
    ThresholdExplorer,
    WalkerExplorer,
)
from segtools.widgets.controls import slider
from segtools.widgets.explorer import Explorer
from segtools.widgets.wire import Frame

PHOTO = sample("chelsea")[::3, ::3]
BOX = Rectangle(30, 50, 45, 70)
ROI = rasterize(BOX, PHOTO.shape) > 0


def test_the_next_cell_gets_what_the_call_line_says():
    explorer = BackProjectionExplorer(PHOTO, BOX, bins=100)
    explorer.set(threshold=0.123, smoothing=1, ratio=True)
    names = {"back_project": back_project, "image": explorer.image, "roi": explorer.roi}
    exec(explorer.call(), names)
    expected = back_project(PHOTO, ROI, bins=100, smoothing=1, ratio=True) > 0.123
    np.testing.assert_array_equal(explorer.mask, expected)
    np.testing.assert_array_equal(names["mask"], expected)


def test_comparison_saves_the_chosen_model():
    explorer = ColorComparisonExplorer(PHOTO, BOX)
    np.testing.assert_array_equal(explorer.mask, back_project(PHOTO, ROI) > 0.05)
    explorer.set(keep="Gaussian", view="score")
    np.testing.assert_array_equal(explorer.mask, gaussian_likelihood(PHOTO, ROI) > 0.05)


def test_a_large_photo_is_explored_small_and_handed_over_whole():
    photo = PHOTO.repeat(9, 0).repeat(9, 1)
    explorer = GaussianExplorer(photo, Rectangle(270, 450, 400, 630))
    assert explorer.subject.working.size <= 3 * explorer.working_pixels < photo.size
    np.testing.assert_array_equal(explorer.mask, gaussian_likelihood(photo, explorer.roi) > 0.05)


def test_an_explorer_owns_its_state():
    photo = PHOTO.copy()
    explorer, other = GaussianExplorer(photo, BOX), GaussianExplorer(photo, BOX)
    photo[:] = 0
    other.shapes = ()
    explorer.roi[:] = explorer.mask[:] = False
    np.testing.assert_array_equal(explorer.mask, gaussian_likelihood(PHOTO, ROI) > 0.05)


def test_errors_show_in_place_and_keep_the_drawing():
    photo = PHOTO * ~ROI[..., None]
    explorer = GaussianExplorer(photo, BOX)
    assert "all black" in explorer.error and explorer.shapes == (BOX,)
    with pytest.raises(ValueError, match="all black"):
        _ = explorer.mask
    with pytest.raises(ValueError, match="is gray"):
        explorer.image = sample("coins")
    explorer.shapes = [*explorer.shapes, Rectangle(0, 0, 9, 9)]
    assert not explorer.error and explorer.mask.any()
    explorer.undo()
    assert explorer.shapes == (BOX,)


@pytest.mark.parametrize("setting", [{"threshold": 2}, {"view": "x"}, {"colour": 1}, {"bins": 0}])
def test_bad_settings_are_refused(setting):
    explorer = BackProjectionExplorer(PHOTO, BOX)
    before = explorer.settings
    with pytest.raises(ValueError, match="must be"):
        explorer.set(**setting)
    assert explorer.settings == before


def test_only_what_changed_is_sent():
    explorer, sent = GaussianExplorer(PHOTO, BOX), set()
    explorer.widget.observe(lambda change: sent.add(change.name.split("_")[0]))
    explorer.threshold = 0.5
    assert not sent & {"photos", "rasters"} and "description" in sent
    explorer.shapes = Rectangle(0, 0, 9, 9)
    assert sent & {"photos", "rasters"} == {"rasters"}


def test_a_result_that_is_a_picture_does_not_resend_the_photo():
    explorer = widgets.explore(lambda image, shift=1: image // shift, PHOTO, shift=(1, 9))
    before = explorer.widget.manifest
    explorer.set(shift=2)
    changed = {name for name, store in explorer.widget.manifest.items() if store != before[name]}
    assert changed == {"other_photos", "description"}


@given(
    st.integers(0, 2**32),
    st.sampled_from([np.float32, np.float64]),
    st.sampled_from([(0, 1), (-3, 2), (1000, 1001), (-1e-9, 1e-9)]),
)
def test_the_browsers_threshold_is_exact(seed, dtype, limits):
    rng = np.random.default_rng(seed)
    ticks = np.linspace(*limits, 101)
    close = [np.nextafter(ticks.astype(dtype), dtype(side)) for side in (-np.inf, np.inf)]
    scores = np.r_[rng.uniform(*limits, 50), ticks, *close, np.nan, 0, -0.0].astype(dtype)[None]
    threshold = float(rng.choice(ticks))
    layer = Selection(scores, threshold, ticks)
    np.testing.assert_array_equal(layer.colors[layer.indices, 3] == 0, scores > threshold)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(16), 1 / 255, -1e4])
def test_threshold_is_in_the_images_units(scale):
    image = sample("coins") * scale
    explorer = ThresholdExplorer(PHOTO)
    explorer.image = image
    np.testing.assert_array_equal(explorer.mask, image > threshold_otsu(image))
    explorer.set(keep="darker", threshold=float(100 * scale))
    np.testing.assert_array_equal(explorer.mask, image <= 100 * scale)


def test_drawing_is_scored_against_the_truth():
    explorer = DrawingExplorer(PHOTO, Rectangle(30, 50, 37, 70), truth=ROI)
    assert explorer.message == "IoU 0.500, Dice 0.667"


def test_the_output_holds_the_widget_and_a_still_picture():
    explorer = GaussianExplorer(PHOTO, BOX)
    data, metadata = explorer._repr_mimebundle_()
    assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.widget.model_id
    assert Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).width > 600
    assert "r-g plane" in metadata["image/png"]["alt"] and "0x" not in data["text/plain"]


def test_a_sliders_rounding_error_does_not_shift_the_mask():
    explorer = ThresholdExplorer(sample("coins"))
    explorer.threshold = 114.99999999999999
    np.testing.assert_array_equal(explorer.mask, sample("coins") > 115)


def test_several_labels_download_in_color_and_keep_their_numbers():
    explorer = WalkerExplorer(PHOTO, [Rectangle(30 * k, 0, 30 * k, 99, k) for k in (1, 2, 3)])
    _, contents = explorer.download("mask")
    with Image.open(io.BytesIO(contents)) as saved:
        np.testing.assert_array_equal(saved, explorer.labels)
        assert np.asarray(saved.convert("RGB")).max(axis=2).min() > 100


@pytest.mark.parametrize("name", ["Gaussian", "BackProjection", "ColorComparison"])
def test_every_color_explorer_plots_the_roi(name):
    explorer = getattr(widgets, f"{name}Explorer")(sample("coffee"), Rectangle(300, 130, 345, 200))
    plane = explorer.frames[-1].panels[-1]
    assert "ROI" in [mark.label for mark in plane.marks]


def saved_pixels(explorer, kind):
    return np.asarray(Image.open(io.BytesIO(explorer.download(kind)[1])))


def test_each_color_model_has_its_own_file_and_is_handed_over():
    explorer, other = ColorComparisonExplorer(PHOTO, BOX, bins=16), sample("coffee")
    scores = {
        "Gaussian": gaussian_likelihood(PHOTO, ROI),
        "histogram": back_project(PHOTO, ROI, bins=16),
    }
    for kind, score in scores.items():
        name, contents = explorer.download(f"{kind} mask")
        assert name == f"image-{kind.lower()}-mask.png"
        np.testing.assert_array_equal(load_labels(contents) > 0, score > 0.05)
        explorer.set(keep=kind)
        np.testing.assert_array_equal(explorer.model.score(PHOTO), score)
    single = BackProjectionExplorer(PHOTO, BOX, bins=16)
    np.testing.assert_array_equal(single.model.score(other), explorer.model.score(other))
    tilted = GaussianExplorer(PHOTO, BOX, full_covariance=True)
    np.testing.assert_array_equal(tilted.model.score(PHOTO), tilted.result)


def test_a_dim_cut_out_looks_as_it_does_on_screen():
    explorer = DrawingExplorer(sample("coins").astype(np.uint16) + 3000, Rectangle(0, 0, 200, 200))
    saved = saved_pixels(explorer, "cut-out")[:201, :201, 0]
    np.testing.assert_array_equal(saved, explorer.subject.photo.pixels[:201, :201])
    assert np.ptp(saved) > 240


def test_a_blank_file_is_refused():
    explorer = WalkerExplorer(PHOTO, BOX)
    for kind in ("mask", "cut-out"):
        with pytest.raises(ValueError, match="Nothing is selected"):
            explorer.download(kind)


def test_transparency_reaches_the_cut_out_even_through_a_work_file():
    rgba = np.dstack([PHOTO, np.full(ROI.shape, 255, np.uint8)])
    rgba[:35, :, 3], rgba[35:38, :, 3] = 0, 128
    file = io.BytesIO()
    Image.fromarray(rgba).save(file, "PNG")
    explorer, later = DrawingExplorer(file.getvalue(), BOX), DrawingExplorer(PHOTO)
    later.load_work(explorer.download("work")[1])
    for each in (explorer, later):
        np.testing.assert_array_equal(saved_pixels(each, "cut-out")[..., 3], rgba[..., 3] * ROI)


def test_the_walker_opens_a_file_of_many_bands():
    bands, file = np.random.default_rng(0).random((6, 20, 30), np.float32), io.BytesIO()
    tifffile.imwrite(file, bands, photometric="minisblack")
    explorer = WalkerExplorer(file.getvalue(), Rectangle(0, 0, 3, 3))
    np.testing.assert_array_equal(explorer.image, np.moveaxis(bands, 0, -1))
    assert explorer.widget.manifest and not explorer.error


@pytest.mark.parametrize("keep", ["brighter", "darker"])
def test_bad_pixels_move_neither_the_slider_nor_otsus_threshold(keep):
    clean = sample("coins") * np.float32(3.7)
    spoiled = clean.copy()
    spoiled[:, :8], spoiled[100, 100] = np.nan, 1e9
    explorer = ThresholdExplorer(spoiled)
    explorer.set(keep=keep)
    assert explorer.threshold == pytest.approx(threshold_otsu(clean[:, 8:]), rel=0.01)
    assert explorer.controls["threshold"].max < 1100 and not explorer.mask[:, :8].any()
    assert set(explorer.subject.photo.pixels[:, :8].flat) == {96, 144}  # hatched, not black
    explorer.set(threshold=1e8, keep="brighter")
    assert explorer.mask.sum() == 1 and explorer.widget.manifest


def test_the_histogram_counts_the_whole_photo():
    explorer = ThresholdExplorer(np.tile(sample("coins"), (3, 3)))
    (chart,) = (panel for panel in explorer.frames[-1].panels if isinstance(panel, Chart))
    assert explorer.subject.is_reduced and np.sum(chart.marks[0].y) == 2 * explorer.image.size


def test_a_shape_off_the_image_is_explained():
    assert "(row, column)" in GaussianExplorer(PHOTO, Rectangle(130, 10, 140, 20)).error


def test_undo_brings_back_a_photo_with_its_threshold_and_redo_the_other():
    explorer = ThresholdExplorer(sample("coins"), threshold=33)
    explorer.image = sample("camera") / 255
    explorer.threshold = 0.9
    explorer.undo()
    assert explorer.threshold == 33 and explorer.image.dtype == np.uint8
    explorer.redo()
    assert explorer.threshold == 0.9 and not explorer.undone


def test_a_stopped_solve_says_so_and_does_not_start_again():
    class Slow(DrawingExplorer):
        runs = 0

        def solve(self, image, drawing):
            self.runs += 1
            if drawing.max() == 2:
                raise KeyboardInterrupt
            return drawing > 0

    explorer = Slow(PHOTO, BOX)
    assert explorer.widget.manifest
    with pytest.raises(KeyboardInterrupt):
        explorer.draw(Rectangle(0, 0, 5, 5, label=2))
    assert "Stopped" in explorer.error and explorer.runs == 2 and len(explorer.shapes) == 2
    explorer.undo()
    assert not explorer.error


@given(st.integers(0, 2**32))
def test_the_eraser_leaves_nothing_of_a_shakily_traced_stretch(seed):
    rng = np.random.default_rng(seed)
    path = np.column_stack([50 + rng.uniform(-15, 15, 8), np.linspace(5, 145, 8)])
    explorer = DrawingExplorer(PHOTO, Stroke(path, 4))
    before = explorer.roi
    explorer.draw(Stroke(path[2:6] + rng.uniform(-5, 5, (4, 2)), 6.5, label=0))
    assert not explorer.roi[:, 53:97].any() and not (explorer.roi & ~before).sum() > 3
    assert explorer.roi[:, :20].sum() >= before[:, :20].sum() - 3 > 0


def test_a_fine_eraser_trims_a_wide_stroke():
    wide, fine = Stroke([(50, 10), (50, 140)], 20), Stroke([(35, 10), (35, 140)], 2, label=0)
    explorer = DrawingExplorer(PHOTO, wide)
    explorer.draw(fine)
    np.testing.assert_array_equal(explorer.roi, rasterize([wide, fine], PHOTO.shape) > 0)


def test_declared_controls_become_arguments_of_each_explorer():
    class Plain(Explorer):
        default_controls: ClassVar = {"level": slider("level", 20, 0, 255)}

        def solve(self, image, drawing):
            return image[..., 0] > self.settings["level"]

        def show(self, result):
            return {"Red": result}

    assert list(inspect.signature(Plain).parameters) == ["image", "shapes", "truth", "level"]
    explorer = Plain(PHOTO, level=150)
    assert Plain(PHOTO).settings == {"level": 20} and explorer.frames[-1].panels[1].title == "Red"
    np.testing.assert_array_equal(explorer.mask, PHOTO[..., 0] > 150)
    with pytest.raises(ValueError, match="level"):
        Plain(PHOTO, levle=150)


def test_a_volume_is_painted_on_any_slice():
    class Slices(Explorer):
        dimensions = 3

        def solve(self, image, drawing):
            return drawing

        def show(self, result):
            return Frame([self.slice_panel("", axis, 2) for axis in range(3)])

    explorer, later = Slices(np.zeros((5, 6, 7))), Slices(np.ones((3, 3, 3)))
    stroke = {"gesture": "rectangle", "points": [[1, 2], [3, 4]], "label": 2, "plane": [1, 2]}
    explorer.view.respond([{"type": "draw", **stroke}])
    assert explorer.shapes == (OnSlice(1, 2, Rectangle(1, 2, 3, 4, 2)),)
    expected = np.zeros((5, 6, 7))
    expected[1:4, 2, 2:5] = 2
    later.load_work(explorer.download("work")[1])
    np.testing.assert_array_equal(later.seeds, expected)


def test_no_message_is_too_large_for_colab(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    explorer, sizes = GaussianExplorer(PHOTO, BOX), []

    def weigh(data, buffers=None):
        sizes.append(len(json.dumps(data)) + sum(map(len, buffers or [])) * 4 / 3)

    monkeypatch.setattr(explorer.widget, "_send", weigh)
    explorer.image, explorer.shapes = noise, Rectangle(0, 0, 600, 600)
    explorer.widget.show({"description": b"", "photos": np.random.default_rng(0).bytes(2_000_000)})
    explorer.widget.send_state("photos_0")  # with no kernel, ipywidgets 7 sends only on demand
    assert explorer.widget.has_trait("photos_7")
    assert 256 * 1024 < max(sizes) < 512 * 1024
    assert len(json.dumps(explorer._repr_mimebundle_())) < 512 * 1024


def test_an_enlarged_preview_labels_no_pixel_without_data():
    image = np.ones((900, 1100))
    image[np.add(*np.ogrid[:900, :1100]) < 401] = np.nan
    explorer = DrawingExplorer(image)
    for kind in (bool, np.uint8):
        large = explorer.enlarged(np.ones(explorer.subject.working_size, kind))
        assert large.dtype == kind and np.array_equal(large, np.isfinite(image))


def test_show_says_what_it_takes():
    with pytest.raises(TypeError, match="takes panels"):
        show(PHOTO, caption="", alt="")
