"""Work outlasts a rerun, a restart and the night, and the notebook's keys keep their meaning."""

import io
import os
import subprocess
import sys

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import expect

from segtools import sample
from tools.lab import running_lab

CELLS = [
    "from segtools import *\nfrom segtools.widgets import *",
    "e = GaussianExplorer(sample('coffee'), Rectangle(300, 130, 345, 200))\n"
    "e.set(threshold=0.2)\ne",
    "twin = GaussianExplorer(sample('coffee'), Rectangle(300, 130, 345, 200)); twin",
]
STATE = "[e.image.shape, e.image.sum(), e.code, e.settings]"


def do_some_work(notebook):
    file = io.BytesIO()
    Image.fromarray(sample("chelsea")).save(file, "PNG")
    explorer = notebook.explorer()
    explorer.upload("cat.png", file.getvalue())
    explorer.drag([(100, 150), (130, 190)])
    explorer.slide("threshold", -3)
    return explorer


def rerun(notebook, act):
    """Wait until what `act` runs has replaced the first explorer."""
    old = notebook.explorer().root.element_handle()
    act()
    old.wait_for_element_state("hidden")
    notebook.evaluate("0")
    return notebook.explorer()


def test_work_is_there_after_the_server_restarts(driver, tmp_path):
    with running_lab(driver, home=tmp_path) as lab, lab.open(CELLS) as notebook:
        notebook.run_all()
        shown, state = do_some_work(notebook).pixels(1), notebook.evaluate(STATE)
        notebook.page.keyboard.press("Control+s")
        while not nbformat.read(lab.folder / notebook.name, 4).cells[-1].outputs:
            notebook.page.wait_for_timeout(200)
        expect(notebook.page.locator(".jp-mod-current.jp-mod-dirty")).to_have_count(0)

    # A build or a grader that runs the notebook in the same folder gets the example.
    path = lab.folder / notebook.name
    document = nbformat.read(path, 4)
    document.cells.append(nbformat.v4.new_code_cell("assert e.image.shape == (400, 600, 3)"))
    nbformat.write(document, path.with_name("copy.ipynb"))
    run = "import nbclient, nbformat; nbclient.execute(nbformat.read('copy.ipynb', 4))"
    variables = os.environ | {"JUPYTER_PATH": str(tmp_path / "data")}
    subprocess.run([sys.executable, "-c", run], cwd=path.parent, env=variables, check=True)

    with running_lab(driver, home=tmp_path) as lab, lab.reopen(notebook.name) as notebook:
        cell = notebook.page.locator(".jp-CodeCell").nth(1)
        cell.get_by_text("model not found").wait_for(state="attached")
        expect(cell.get_by_text("model not found")).to_be_hidden()
        expect(cell.get_by_text("Run All Cells")).to_be_visible()
        expect(cell.get_by_role("img", name="Still picture")).to_be_visible()

        notebook.run_all()
        explorer = notebook.explorer()
        assert notebook.evaluate(STATE) == state and "is back" in explorer.text("note")
        np.testing.assert_array_equal(explorer.pixels(1), shown)
        expect(cell.get_by_role("img", name="Still picture")).to_be_hidden()
        assert notebook.evaluate("twin.image.shape") == [400, 600, 3]

        explorer.press("Reset")
        assert notebook.evaluate("[e.image.shape, e.threshold]") == [[400, 600, 3], 0.2]
        explorer.press("Undo")
        assert notebook.evaluate(STATE) == state


def test_keys_reruns_reloads_and_dead_kernels(lab):
    with lab.open(CELLS[:2]) as notebook:
        page = notebook.page
        notebook.run_all()
        explorer = do_some_work(notebook)
        explorer.control("show").locator("select").focus()
        for key in ["r", "b", "d", "d", "ArrowDown"]:
            page.keyboard.press(key)
        explorer.settle()
        assert page.locator(".jp-CodeCell").count() == page.locator(".jp-Cell").count() == 2
        state = notebook.evaluate(STATE)
        assert state[-1]["view"] == "score"

        explorer.control("threshold").get_by_role("textbox").fill("0.321")
        state[-1]["threshold"] = 0.321
        explorer = rerun(notebook, lambda: page.keyboard.press("Shift+Enter"))
        assert notebook.evaluate(STATE) == state
        name, saved = explorer.download("work")
        before = explorer.pixels(1)

        notebook.command("docmanager:save")
        page.reload()
        notebook.wait_until_ready()
        np.testing.assert_array_equal(notebook.explorer().pixels(1), before)

        notebook.kernel("restart")
        page.get_by_text("Run the cells again").wait_for()
        explorer = rerun(notebook, notebook.run_all)
        assert notebook.evaluate(STATE) == state
        explorer.press("Reset")
        explorer.upload(name, saved, "Load work")
        assert notebook.evaluate(STATE) == state and name == "test-work.segtools"

        notebook.shut_down()
        explorer.hold([(10, 10), (50, 50)])
        page.mouse.up()
        expect(explorer.root.get_by_role("alert")).to_contain_text(
            "the cells again", timeout=30_000
        )
