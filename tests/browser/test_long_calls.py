"""A slow call shows that it is working, and can be interrupted."""

import pytest
from playwright.sync_api import expect

SETUP = """
import numpy as np, segtools as st, segtools.fast.progress
segtools.fast.progress.PATIENCE_SECONDS = 0.01  # so that a fast computer shows progress too
photo = np.tile(st.sample("camera"), (4, 4))
seeds = st.rasterize([st.Rectangle(0, 0, 3, 40), st.Rectangle(90, 90, 99, 99, 2)], photo.shape)
# A cut-out's steps are the tiles along its outline, so that must be long.
strokes = [st.Rectangle(10, 10, 60, 150), st.Rectangle(250, 40, 400, 120, 2)]
everywhere = np.tile(st.rasterize(strokes, (512, 512)), (4, 4))
small = np.s_[:128, :128]
def answers():
    return [st.random_walker(photo[small], seeds[small]).labels.sum(), st.hue(photo[small]).sum()]
before = answers()
graph = st.grid_graph(*st.edge_weights(photo[:400, :400]))
"""
CALLS = {
    "Random walker": "st.random_walker(photo, seeds)",
    "Cutting out": "st.cut_out(photo, everywhere)",
    "Statistical snake": "st.statistical_snake(photo)",
    "Polygon snake": "st.polygon_snake(photo)",
    "graph_probabilities": "st.graph_probabilities(graph, seeds[:400, :400])",
}


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open([SETUP, *(f"while True:\n    {call}" for call in CALLS.values())]) as opened:
        opened.command("notebook:run-cell")
        yield opened


@pytest.mark.parametrize("title", CALLS)
def test_progress_then_interrupt(notebook, title):
    cell = notebook.page.locator(".jp-CodeCell").nth(1 + list(CALLS).index(title))
    prompt = cell.locator(".jp-InputPrompt")
    prompt.click()
    notebook.page.keyboard.press("Control+Enter")
    output = cell.locator(".jp-OutputArea")
    output.get_by_text(f"{title}:").wait_for()
    notebook.kernel("interrupt")
    try:
        expect(prompt).not_to_contain_text("*", timeout=20_000)
    except AssertionError:  # Python drops the rare interrupt that lands in a finalizer
        notebook.kernel("interrupt")
        expect(prompt).not_to_contain_text("*", timeout=60_000)
    output.get_by_text("KeyboardInterrupt").first.wait_for()
    assert notebook.evaluate("answers() == before")
