"""The counting and graph cut explorers under a real mouse."""

SETUP = "from segtools import *\nfrom segtools.widgets import *"


def test_pick_correct_and_save(run):
    notebook = run([SETUP, "coins = CountExplorer(sample('coins')); coins"])
    explorer = notebook.explorer()
    explorer.click((125, 205))
    assert f"Object {notebook.evaluate('coins.labels[125, 205]')}:" in explorer.text("message")
    for tool, points, count in [
        ("Split", [(90, 270), (150, 270)], 25),
        ("Merge", [(125, 45), (125, 100)], 24),
        ("Add", [(85, 170), (85, 190), (100, 190), (100, 170)], 25),
        ("Delete", [(195, 100), (195, 105)], 24),
    ]:
        explorer.press(tool)
        explorer.drag(points)
        assert explorer.text("message").startswith(f"{count} counted")
    explorer.type("pixel size", "0.5")
    name, table = explorer.download("table")
    assert name.endswith(".csv") and table.decode().count("µm") == 24


def test_paint_and_smooth(run):
    notebook = run([SETUP, "cut = GraphCutExplorer(sample('coins')); cut"])
    explorer = notebook.explorer()
    explorer.drag([(88, 10), (88, 290), (155, 300), (160, 10)])
    explorer.press("object")
    explorer.drag([(120, 197), (130, 213)])
    length = "(cut.mask[1:] != cut.mask[:-1]).sum()"
    smooth = notebook.evaluate(length)
    explorer.slide("smoothness λ", -7)
    assert notebook.evaluate(length) > smooth
    assert "smoothness=0," in explorer.text("call")
