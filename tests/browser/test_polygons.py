import io

import numpy as np
from PIL import Image

from segtools import sample

SETUP = """\
import segtools as st
from segtools.widgets import NodeExplorer, PolygonExplorer
image = st.noisy_image(st.polygon_scene(7, seed=3).mask)
box = st.Polygon([(35, 35), (35, 95), (95, 95), (95, 35)])"""


def test_edit_nodes_then_watch_the_snake(run):
    notebook = run([SETUP, "e = NodeExplorer(image, box); e"])
    explorer = notebook.explorer()
    before = notebook.evaluate("e.result.description_length")
    explorer.drag([(35, 35), (30, 30), (25, 28)])
    assert np.allclose(notebook.evaluate("e.nodes[0]"), (25, 28), atol=1)
    assert notebook.evaluate("e.result.description_length") < before

    explorer.drag([(95, 65), (105, 65), (115, 65)])
    assert "You: 5 nodes" in explorer.text("message")
    explorer.drag([(115, 65), (60, 65), (10, 65)])
    assert "crosses" in explorer.text("error")
    explorer.page.mouse.dblclick(*explorer.on_screen((10, 65)))
    explorer.settle()
    assert "You: 4 nodes" in explorer.text("message") and not explorer.text("error")

    explorer.press("Run from here")
    assert "search=False" in explorer.text("call")
    explorer.root.get_by_text("7 nodes. Pixels").wait_for()
    explorer.press("Take the snake's nodes")
    assert "level with" in explorer.text("message")
    assert notebook.errors == []


def test_three_regions_of_an_uploaded_photo(run):
    file = io.BytesIO()
    Image.fromarray(sample("coffee").repeat(2, 0).repeat(2, 1)).save(file, "JPEG", quality=95)
    notebook = run([SETUP, "e = PolygonExplorer(image); e"])
    explorer = notebook.explorer()
    explorer.upload("cup.jpg", file.getvalue())
    explorer.choose("feature", "hue")
    explorer.choose("regions", "3")
    assert "3 of 3 regions" in explorer.text("message")

    explorer.drag([(560, 260), (560, 460), (680, 460), (680, 300)])  # a lasso on the saucer
    assert "2 of 2 regions" in explorer.text("message")
    mask = np.array(Image.open(io.BytesIO(explorer.download("mask")[1]))) > 0
    assert mask.shape == (800, 1200) and mask[600, 400] and not mask[400, 1080]
    assert notebook.errors == []
