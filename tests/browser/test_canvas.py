"""The canvas under a real mouse, on a non-square photo shown at less than its size."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from skimage.draw import polygon2mask

from segtools import gaussian_likelihood, load_image, sample

PHOTO = sample("coffee")
SHAPE = PHOTO.shape[:2]
CELLS = [
    "import numpy as np\nfrom segtools import Rectangle, sample\n"
    "from segtools.widgets import GaussianExplorer",
    "e = GaussianExplorer(sample('coffee')); e",
    "other = GaussianExplorer(sample('chelsea'), Rectangle(100, 150, 130, 190)); other",
]
BROWSER = {"has_touch": True}
CORNERS = [(50.3, 80.6), (120.7, 410.2), (330.4, 350.9), (200.1, 250.3), (290.2, 60.7)]


@pytest.fixture
def explorer(notebook):
    notebook.evaluate("[setattr(e, 'image', sample('coffee')), e.set(threshold=0.05)]")
    explorer = notebook.explorer()
    explorer.press("Rectangle")
    assert explorer.canvas(0).bounding_box()["width"] < SHAPE[1]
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
    radius = 5 * SHAPE[1] / explorer.canvas(0).bounding_box()["width"]
    pixels = np.indices(SHAPE).reshape(2, -1).T
    path = [(100.3, column) for column in [100.3, *range(101, 301), 300.3]]
    painted = (cdist(pixels, path).min(axis=1) <= radius).reshape(SHAPE)
    np.testing.assert_array_equal(array(notebook, "e.roi"), painted)
    explorer.press("Eraser")
    explorer.click((100.3, 200.3))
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
    assert notebook.evaluate("[other.threshold, len(other.shapes)]") == [0.05, 1]


def test_the_threshold_needs_no_python(notebook, explorer):
    explorer.drag([(300, 130), (345, 200)])
    score = gaussian_likelihood(PHOTO, array(notebook, "e.roi"))
    notebook.evaluate("e._lock.acquire() and setattr(e, '_depth', 1) or e._lock.release()")
    explorer.slide("threshold", 5)
    notebook.evaluate("setattr(e, '_depth', 0)")
    assert explorer.text("call").endswith("> 0.05")  # Python drew nothing
    assert_shows(explorer, score > 0.1)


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
    assert explorer.root.bounding_box()["height"] < 520
    assert explorer.root.evaluate("root => root.scrollWidth <= root.clientWidth")
    assert ink() < 80
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    explorer.page.locator("body[data-jp-theme-light='false']").wait_for(state="attached")
    explorer.page.locator("#jupyterlab-splash").wait_for(state="detached")
    assert ink() > 180


def test_the_picture_follows_a_slider_that_an_upload_moves(lab):
    cell = "import segtools.widgets as w; e = w.ThresholdExplorer([[0, 255]]); e"
    with lab.open([cell]) as notebook:
        notebook.run_all()
        explorer = notebook.explorer()
        for turn in range(3):
            explorer.slide("threshold", 5)
            ramp = np.tile(np.arange(150 + 20 * turn, 256, dtype=np.uint8), (60, 1))
            explorer.upload("ramp.png", encoded(ramp, "PNG"))
            assert_shows(explorer, ramp > notebook.evaluate("e.threshold"))


def test_rerun_reload_and_restart(lab):
    with lab.open(CELLS[:2]) as notebook:
        notebook.run_all()
        notebook.explorer().drag([(10, 10), (50, 50)])
        notebook.run_all()
        notebook.explorer().drag([(300, 130), (345, 200)])
        assert notebook.evaluate("len(e.shapes)") == 1
        before = notebook.explorer().pixels(1)

        notebook.command("docmanager:save")
        notebook.page.reload()
        notebook.wait_until_ready()
        explorer = notebook.explorer()
        np.testing.assert_array_equal(explorer.pixels(1), before)
        explorer.drag([(10, 10), (50, 50)])
        assert notebook.evaluate("len(e.shapes)") == 2

        notebook.kernel("restart")
        explorer.root.get_by_text("Run the cells again").wait_for()
        notebook.run_all()
        notebook.explorer().drag([(10, 10), (50, 50)])
        assert notebook.evaluate("e.roi.sum()") == 41 * 41
