"""A student's own function under the mouse, and what a whole notebook does with its work."""

import io
import shutil

import numpy as np
from PIL import Image

from segtools import sample

CELLS = [
    "import numpy as np\nfrom segtools import *\nfrom segtools.widgets import *",
    "def brighter(image, roi, margin=10):\n"
    "    return {'Mine': image > image[roi].mean() + margin, 'Other': sample('coffee')}\n"
    "e = explore(brighter, sample('coins'), margin=(0, 100)); e",
    "sky = np.full((200, 300, 3), (86, 180, 233), np.uint8)\nw = explore(random_walker, sky); w",
]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def edit_and_run(notebook, source):
    old = notebook.explorer().root.element_handle()
    cell = "jupyterapp.shell.currentWidget.content.model.cells.get(1)"
    notebook.page.evaluate(f"(source) => {cell}.sharedModel.setSource(source)", source)
    notebook.run_all()
    old.wait_for_element_state("hidden")
    return notebook.explorer()


def test_an_edited_function_keeps_the_work(notebook):
    explorer = notebook.explorer()
    assert "Draw" in explorer.text("message") and not explorer.text("error")
    explorer.drag([(2, 2), (20, 60)])
    explorer.slide("margin", 5)
    assert explorer.root.locator(".segtools-area").nth(2).get_attribute("data-size") == "null"
    state = notebook.evaluate("[e.code, e.settings]")
    explorer = edit_and_run(notebook, CELLS[1].replace(".mean()", ".maen()"))
    assert "line 2 of brighter" in explorer.text("error") and "maen() +" in explorer.text("error")
    explorer = edit_and_run(notebook, CELLS[1].replace(".mean()", ".max()"))
    assert notebook.evaluate("[e.code, e.settings]") == state and not explorer.text("error")
    assert notebook.evaluate("np.array_equal(e.mask, e.image > e.image[e.roi].max() + 15)")


def test_polygon_corners_are_redone_and_a_double_click_leaves_none(notebook):
    explorer, corners = (
        notebook.explorer(),
        [(50, 50), (50, 150), (100, 200), (150, 150), (150, 50)],
    )
    explorer.press("Polygon")
    for corner in corners:
        explorer.click(corner)
    for button in ["Undo"] * 5 + ["Redo"] * 5:
        explorer.press(button)
    notebook.page.mouse.dblclick(*explorer.on_screen(corners[0]))
    explorer.settle()
    np.testing.assert_allclose(notebook.evaluate("e.shapes[-1].points"), corners, atol=1.5)
    assert explorer.root.locator(".segtools-node").count() == 0


def test_a_stroke_shows_on_its_own_color_and_a_new_photo_starts_afresh(notebook):
    explorer = notebook.explorer(1)
    explorer.drag([(30, 30), (30, 200)])
    assert explorer.pixels(0).sum(axis=2).min() < 150
    explorer.press("object")
    explorer.press("Zoom in")
    explorer.upload("cat.png", png(sample("chelsea")[:200, :300]))
    assert explorer.part() == [[0, 1], [0, 1]]
    explorer.drag([(30, 30), (30, 200)])
    assert notebook.evaluate("w.seeds.max()") == 1


def test_a_copy_of_the_notebook_and_a_file_for_the_whole_of_it(lab):
    def state(notebook):
        return notebook.evaluate("[e.code, e.image.shape, w.code]")

    with lab.open(CELLS) as notebook:
        notebook.run_all()
        fresh = state(notebook)
        notebook.explorer().upload("camera.png", png(sample("camera")[:200, :200]))
        for index in (0, 1):
            notebook.explorer(index).drag([(30, 30), (60, 90)])
        done, (name, saved) = state(notebook), notebook.explorer().download("work")
        assert name == "test-work.segtools"
    copy = shutil.copy(path := lab.folder / notebook.name, path.with_name("copy.ipynb"))
    with lab.reopen(
        f"{copy.parent.name}/{copy.name}",
    ) as second:
        second.run_all()
        assert state(second) == done
        for index in (0, 1):
            second.explorer(index).press("Reset")
        assert state(second) == fresh
        second.explorer(1).upload(name, saved, "Load work")
        assert state(second) == done
        second.explorer().press("Reset")
    with lab.reopen(notebook.name) as notebook:
        notebook.run_all()
        assert state(notebook) == done
        notebook.explorer().press("Undo")
        assert notebook.evaluate("[e.shapes, e.image.shape]") == [[], [200, 200]]
