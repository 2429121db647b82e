"""The canvas under a real mouse, on a non-square photo shown at another size than its own."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from skimage.draw import polygon2mask

from segtools import gaussian_likelihood, load_image, rasterize, sample

PHOTO = sample("coffee")
SHAPE = PHOTO.shape[:2]
CELLS = [
    "import numpy as np\nfrom segtools import Rectangle, sample\n"
    "from segtools.widgets import GaussianExplorer, ThresholdExplorer",
    "e = GaussianExplorer(sample('coffee')); e",
    "other = GaussianExplorer(sample('chelsea'), Rectangle(100, 150, 130, 190)); other",
    "gray = ThresholdExplorer([[0, 255]]); gray",
]
# Two colors at random, but for a corner of one. No working copy can show such detail.
LARGE = (
    "np.array([[200, 60, 30], [60, 200, 30]], np.uint8)[np.random.default_rng(0).integers("
    "0, 2, (3000, 4000), np.uint8) * (np.arange(3000) > 700)[:, None]]"
)
CORNERS = [(50.3, 80.6), (120.7, 410.2), (330.4, 350.9), (200.1, 250.3), (290.2, 60.7)]


@pytest.fixture(scope="module")
def notebook(shared):
    """On a touch screen. The cells run once, and `explorer` starts each test with a new photo."""
    shared.replace_cells(CELLS)
    shared.run_all()
    session = shared.page.context.new_cdp_session(shared.page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    yield shared
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
    assert not [error for error in shared.errors if "blob:" in error]


@pytest.fixture
def explorer(notebook):
    notebook.evaluate("[setattr(e, 'image', sample('coffee')), e.set(threshold=0.05)]")
    explorer = notebook.explorer()
    explorer.root.locator("[data-shape='[400,600]']").wait_for()
    explorer.press("Rectangle")
    return explorer


def array(notebook, expression, shape=SHAPE):
    packed = np.frombuffer(
        bytes.fromhex(notebook.evaluate(f"np.packbits({expression}).data.hex()")), np.uint8
    )
    return np.unpackbits(packed)[: shape[0] * shape[1]].reshape(shape) > 0


def encoded(pixels, kind, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()


def assert_shows(explorer, mask):
    """The veil is bluish, and nothing that these tests select is."""
    pixels = explorer.pixels(1).astype(int)
    rows, columns = (
        ((np.arange(shown) + 0.5) * stored / shown).astype(int)
        for shown, stored in zip(pixels.shape, mask.shape, strict=False)
    )
    is_veil = (pixels[..., 2] >= 140) & (pixels[..., 2] > pixels[..., 0]) & (pixels[..., 2] < 185)
    np.testing.assert_array_equal(~is_veil, mask[np.ix_(rows, columns)])


def test_rectangle(notebook, explorer):
    explorer.drag([(300, 420), (200, 300), (41, 77)])
    expected = np.zeros(SHAPE, bool)
    expected[41:301, 77:421] = True
    np.testing.assert_array_equal(array(notebook, "e.roi"), expected)


def test_a_shape_dragged_off_the_image_is_clipped(notebook, explorer):
    explorer.drag([(350, 500), (430, 640)])
    assert notebook.evaluate("[e.roi.sum(), e.roi[350:, 500:].all()]") == [50 * 100, True]


@pytest.mark.parametrize("tool", ["Lasso", "Polygon"])
def test_outlines(notebook, explorer, tool):
    explorer.press(tool)
    if tool == "Lasso":
        explorer.drag(CORNERS)
    else:
        for corner in [*CORNERS, CORNERS[0]]:
            explorer.click(corner)
    (points,) = notebook.evaluate("[shape.points for shape in e.shapes]")
    np.testing.assert_allclose(points, CORNERS, atol=0.01)
    np.testing.assert_array_equal(array(notebook, "e.roi"), polygon2mask(SHAPE, np.array(points)))


def test_brush_eraser_undo_and_clear(notebook, explorer):
    explorer.press("Brush")
    explorer.drag([(100.3, 100.3), (100.3, 300.3)])
    radius = notebook.evaluate("e.shapes[0].radius")
    assert radius == pytest.approx(5 * SHAPE[1] / explorer.canvas(0).bounding_box()["width"], 0.01)
    pixels = np.indices(SHAPE).reshape(2, -1).T
    path = [(100.3, column) for column in [100.3, *range(101, 301), 300.3]]
    painted = (cdist(pixels, path).min(axis=1) <= radius).reshape(SHAPE)
    np.testing.assert_array_equal(array(notebook, "e.roi"), painted)
    explorer.press("Eraser")
    explorer.click((100.3, 200.3))
    (radius,) = notebook.evaluate("[shape.radius for shape in e.shapes[1:]]")
    erased = (cdist(pixels, [(100.3, 200.3)]) <= radius).reshape(SHAPE)
    np.testing.assert_array_equal(array(notebook, "e.roi"), painted & ~erased)
    explorer.press("Undo")
    explorer.press("Clear")
    assert "ROI is empty" in explorer.text("message") and not explorer.text("error")
    explorer.page.keyboard.press("Control+z")
    explorer.settle()
    np.testing.assert_array_equal(array(notebook, "e.roi"), painted)


@pytest.mark.parametrize("pointer", ["touch", "pen"])
def test_touch_and_pen(notebook, explorer, pointer):
    session = explorer.page.context.new_cdp_session(explorer.page)
    spots = [explorer.on_screen(point) for point in [(50, 60), (150, 200), (250, 400), (250, 400)]]
    for (x, y), phase in zip(spots, [0, 1, 1, 2], strict=True):
        if pointer == "touch":
            kind = ["touchStart", "touchMove", "touchEnd"][phase]
            touches = [{"x": x, "y": y}] if phase < 2 else []
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        else:
            kind = ["mousePressed", "mouseMoved", "mouseReleased"][phase]
            event = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
            session.send("Input.dispatchMouseEvent", event)
    explorer.settle()
    assert notebook.evaluate("[e.roi.sum(), e.roi[50:251, 60:401].all()]") == [201 * 341, True]


def test_hover_and_click_name_the_pixel(notebook, explorer):
    explorer.drag([(300, 130), (345, 200)])
    explorer.click((123, 456))
    red, green, blue = PHOTO[123, 456].tolist()
    explorer.page.mouse.move(*explorer.on_screen((123, 456), panel=1))
    assert explorer.text("pointer") == f"row 123, column 456 · RGB {red}, {green}, {blue}"
    assert f"r = {red / (red + green + blue):.3f}" in explorer.text("message")


def test_200_rapid_slider_moves_end_on_the_right_picture(notebook, explorer):
    explorer.drag([(300, 130), (345, 200)])
    explorer.handle("threshold").focus()
    for key in (
        (["ArrowLeft"] * 22 + ["ArrowRight"] * 22) * 4 + ["ArrowLeft"] * 3 + ["ArrowRight"] * 21
    ):
        explorer.page.keyboard.press(key)
    explorer.settle()
    assert notebook.evaluate("e.threshold") == 0.5
    assert explorer.text("call").endswith("> 0.5")
    assert_shows(explorer, gaussian_likelihood(PHOTO, array(notebook, "e.roi")) > 0.5)
    assert notebook.evaluate("other.threshold") == 0.05


def test_the_threshold_needs_no_python(notebook, explorer):
    explorer.drag([(300, 130), (345, 200)])
    score = gaussian_likelihood(PHOTO, array(notebook, "e.roi"))
    with notebook.losing_requests():
        for _ in range(5):
            explorer.handle("threshold").press("ArrowRight")
        assert explorer.text("call").endswith("> 0.05")  # Python drew nothing
        assert_shows(explorer, score > 0.1)
    explorer.root.get_by_text("> 0.1").wait_for()


def test_a_lost_request_is_explained_repeated_and_applied_once(notebook, explorer):
    with notebook.losing_requests():
        explorer.hold([(300, 130), (345, 200)])
        explorer.page.mouse.up()
        explorer.root.get_by_text("Python is not answering").wait_for()
    explorer.root.get_by_text("selected").wait_for()
    assert notebook.evaluate("len(e.shapes)") == 1 and not explorer.text("error")


def test_a_lost_answer_is_sent_again(notebook, explorer):
    notebook.evaluate("setattr(e.widget, '_send', lambda *message, **more: None)")
    explorer.hold([(300, 130), (345, 200)])
    explorer.page.mouse.up()
    while notebook.evaluate("e.widget._answers != {} and len(e.shapes)") != 1:
        pass
    notebook.evaluate("[e.lock.acquire(), delattr(e.widget, '_send'), e.lock.release()]")
    explorer.root.get_by_text("selected").wait_for()
    assert_shows(explorer, array(notebook, "e.mask"))
    assert notebook.evaluate("len(e.shapes)") == 1


def test_typed_values_apply_or_are_explained(notebook, explorer):
    explorer.drag([(300, 130), (345, 200)])
    box = explorer.control("threshold").get_by_role("textbox")
    explorer.type("threshold", "0,123")
    assert notebook.evaluate("e.threshold") == 0.123 and box.input_value() == "0.123"
    assert_shows(explorer, gaussian_likelihood(PHOTO, array(notebook, "e.roi")) > 0.123)
    for text, cause in [("100", "at most 1"), ("many", "must be a number")]:
        explorer.type("threshold", text)
        assert cause in explorer.text("error") and box.input_value() == "0.123"
    explorer.slide("threshold", 1)
    assert notebook.evaluate("e.threshold") == 0.14 and not explorer.text("error")


def test_undo_takes_back_one_corner_and_redo_a_shape(notebook, explorer):
    explorer.press("Polygon")
    for corner in CORNERS[:4]:
        explorer.click(corner)
    explorer.press("Undo")
    explorer.page.keyboard.press("Control+z")
    explorer.click(CORNERS[4])
    explorer.page.keyboard.press("Enter")
    explorer.slide("threshold", 1)
    for keys, count in [("Control+z", 0), ("Control+Shift+z", 1)]:
        explorer.page.keyboard.press(keys)
        explorer.settle()
        assert notebook.evaluate("len(e.shapes)") == count
    points = notebook.evaluate("e.shapes[0].points")
    np.testing.assert_allclose(points, [*CORNERS[:2], CORNERS[4]], atol=0.01)


def test_a_roughly_traced_stroke_is_erased_whole(notebook, explorer):
    explorer.press("Brush")
    explorer.drag([(100, 100), (120, 300), (250, 400)])
    explorer.press("Eraser")
    explorer.drag([(108, 104), (112, 210), (128, 298), (240, 398)])
    assert notebook.evaluate("len(e.shapes)") == 0


def test_the_copied_code_runs_and_a_panel_saves(notebook, explorer):
    explorer.press("Lasso")
    explorer.drag(CORNERS)
    explorer.press("Copy as code")
    names = {}
    exec(explorer.root.get_by_label("Code").input_value(), names)
    np.testing.assert_array_equal(rasterize(names["drawn"], SHAPE) > 0, array(notebook, "e.roi"))
    with explorer.page.expect_download() as download:
        explorer.root.get_by_label("Save panel").nth(1).click()
    assert download.value.suggested_filename == "image-gaussian-panel.png"
    shown = explorer.pixels(1)
    saved = Image.open(download.value.path()).convert("RGB").resize(shown.shape[1::-1])
    assert np.abs(np.asarray(saved).astype(int) - shown).mean() < 10


def test_fingers_pinch_and_scroll_without_painting(notebook, explorer):
    explorer.touch(*([(200, 300 - gap), (200, 300 + gap)] for gap in (40, 60, 90, 120)))
    (_, rows), (start, span) = explorer.part()
    assert rows == span == pytest.approx(1 / 3, abs=0.02) == start
    assert explorer.part(1) == explorer.part()
    explorer.press("Fit")
    top = explorer.root.bounding_box()["y"]
    explorer.touch(*([(row, 300)] for row in range(380, 0, -40)), panel=1)
    assert explorer.root.bounding_box()["y"] < top and notebook.evaluate("len(e.shapes)") == 0


def test_the_wheel_zooms_to_single_pixels_of_twelve_megapixels(notebook):
    notebook.evaluate(f"setattr(other, 'image', {LARGE})")
    explorer = notebook.explorer(1)
    explorer.root.locator("[data-shape='[3000,4000]']").wait_for()
    explorer.drag([(100, 100), (600, 600)])
    explorer.page.mouse.move(*explorer.on_screen((1501, 2003)), steps=3)
    while explorer.part()[0][1] > 0.004:
        explorer.page.mouse.wheel(0, -150)
    explorer.settle()
    (top, span), (left, _) = explorer.part()
    row, column = round((top + span / 2) * 3000), round((left + span / 2) * 4000)
    assert abs(row - 1501) < 12 and abs(column - 2003) < 12
    red, green, blue = notebook.evaluate(f"other.image[{row}, {column}]")
    explorer.page.mouse.move(*explorer.on_screen((row, column)))
    assert explorer.text("pointer") == f"row {row}, column {column} · RGB {red}, {green}, {blue}"
    explorer.press("Brush")
    explorer.click((row, column))
    assert notebook.evaluate("np.argwhere(other.roi[700:])") == [[row - 700, column]]

    # The result shows the full-size mask, which is what a download holds.
    shown = explorer.pixels(1)
    places = [
        (start + (np.arange(side) + 0.5) / side * span) * size
        for start, side, size in [(top, shown.shape[0], 3000), (left, shown.shape[1], 4000)]
    ]
    # A screen pixel that is centered on the line between two of the photo's may show either.
    clear = [abs(each - each.round()) > 0.01 for each in places]
    rows, columns = (each[kept].astype(int) for each, kept in zip(places, clear, strict=True))
    shown = shown[np.ix_(*clear)]
    part = f"[{rows[0]}:{rows[-1] + 1}, {columns[0]}:{columns[-1] + 1}]"
    mask = np.array(notebook.evaluate(f"other.mask{part}"))[
        np.ix_(rows - rows[0], columns - columns[0])
    ]
    assert 0.05 < mask.mean() < 0.95
    np.testing.assert_array_equal(shown[..., 2] < 100, mask)

    explorer.press("Move")
    explorer.drag([(row, column), (row, column - 3)])
    assert explorer.part()[1][0] == pytest.approx(left + 3 / 4000, abs=1e-5)


def test_upload_a_rotated_phone_photo_and_download_its_mask(notebook, explorer):
    stored = np.full((1500, 2000, 3), (40, 90, 200), np.uint8)
    stored[:, :800] = 220, 60, 30
    exif = Image.Exif()
    exif[0x0112] = 6  # the left edge is the top
    explorer.upload("Été.JPG", encoded(stored, "JPEG", exif=exif))
    assert notebook.evaluate("e.image.shape") == [2000, 1500, 3]
    explorer.drag([(100, 200), (500, 900)])
    name, contents = explorer.download()
    mask = load_image(contents)
    assert name == "Été-mask.png" and mask.shape == (2000, 1500)
    assert (mask[:790] == 255).all() and not mask[810:].any()
    with Image.open(io.BytesIO(explorer.download("cut-out")[1])) as cutout:
        np.testing.assert_array_equal(np.asarray(cutout)[..., 3], mask)
    explorer.press("Undo")
    explorer.press("Undo")
    assert notebook.evaluate("e.image.shape") == [*SHAPE, 3]


def test_upload_past_the_servers_message_limit(notebook, explorer):
    pixels = np.random.default_rng(0).integers(0, 256, (1900, 2100, 3), np.uint8)
    explorer.upload("large.bmp", encoded(pixels, "BMP"))
    assert notebook.evaluate("e.image.sum(axis=(0, 1))") == pixels.sum(axis=(0, 1)).tolist()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [(b"just words", "not an image"), (b"", "empty"), (encoded(PHOTO[..., 0], "PNG"), "is gray")],
    ids=["text", "empty", "gray"],
)
def test_a_bad_upload_keeps_the_drawing(notebook, explorer, contents, cause):
    explorer.drag([(300, 130), (345, 200)])
    name = "<img src=x onerror=window.hit=1>.jpg"
    explorer.upload(name, contents)
    assert explorer.text("error").startswith(name) and cause in explorer.text("error")
    assert explorer.root.locator("img").count() == 0
    assert notebook.evaluate("e.roi.sum()") == 46 * 71


def test_uploading_mid_drawing_drops_only_the_unfinished_shape(notebook, explorer):
    explorer.press("Polygon")
    for corner in CORNERS[:3]:
        explorer.click(corner)
    explorer.upload("small.png", encoded(PHOTO[:90, :50], "PNG"))
    triangle = [(10.3, 10.3), (70.3, 12.3), (40.3, 40.3)]
    for corner in [*triangle, triangle[0]]:
        explorer.click(corner)
    np.testing.assert_allclose(
        notebook.evaluate("[s.points for s in e.shapes]"), [triangle], atol=0.01
    )


def test_it_fits_a_laptop_and_follows_the_dark_theme(notebook, explorer):
    def ink():
        label = explorer.root.locator(".segtools-axes text").first
        return int(label.evaluate("text => getComputedStyle(text).fill").split(",")[1])

    explorer.drag([(300, 130), (345, 200)])
    assert explorer.root.bounding_box()["height"] < 640
    assert explorer.root.evaluate("root => root.scrollWidth <= root.clientWidth")
    assert ink() < 80
    for theme, is_light in [("Dark", False), ("Light", True)]:
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        body = explorer.page.locator(f"body[data-jp-theme-light='{str(is_light).lower()}']")
        body.wait_for(state="attached")
        explorer.page.locator("#jupyterlab-splash").wait_for(state="detached")
        assert ink() < 80 if is_light else ink() > 180


def test_the_picture_follows_a_slider_that_an_upload_moves(notebook):
    explorer = notebook.explorer(2)
    for turn in range(3):
        explorer.slide("threshold", 5)
        ramp = np.tile(np.arange(150 + 20 * turn, 256, dtype=np.uint8), (60, 1))
        explorer.upload("ramp.png", encoded(ramp, "PNG"))
        assert_shows(explorer, ramp > notebook.evaluate("gray.threshold"))
