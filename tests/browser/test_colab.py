"""The explorers under Colab's own widget manager.

SEGTOOLS_COLAB_MANAGER names a folder with a build of googlecolab/colab-cdn-widget-manager, and a
`host.py` whose `Host` runs it against a local kernel.
"""

import importlib
import io
import json
import os
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from segtools import widgets
from tools.lessons import ROOT
from tools.pages import ExplorerPage

FOLDER = os.environ.get("SEGTOOLS_COLAB_MANAGER")
LIMIT = 512 * 1024
pytestmark = pytest.mark.skipif(not FOLDER, reason="SEGTOOLS_COLAB_MANAGER is not set")

SETUP = f"""
import inspect, json, sys
sys.path.insert(0, {str(ROOT)!r})
import numpy as np
from segtools import *
from segtools.widgets import *
photo = sample("coffee")[::10, ::10]
marks = [Rectangle(0, 0, 3, 20, 1), Rectangle(12, 25, 18, 33, 2)]
box = Polygon([(5, 18), (5, 40), (30, 40), (30, 18)])
volume = np.stack([photo[..., 0]] * 6)
def brighter(image, roi, margin=10, by=np.mean, inverted=False):
    return (image.mean(axis=2) > by(image[roi]) + margin) != inverted
def example_of(kind):
    if kind is explore:
        return explore(brighter, photo, box, margin=(0, 20), by=[np.mean, np.max], inverted=False)
    names = inspect.signature(kind).parameters
    shapes = marks if len(kind.label_names) > 1 else box
    if kind.dimensions == 3:
        shapes = [OnSlice(0, 2, mark) for mark in marks]
    given = dict(image=photo, volume=volume, shapes=shapes, describe=texture_features)
    given["evolve"] = lambda image, start: [start - 0.5]
    return kind(**{{name: value for name, value in given.items() if name in names}})
"""
WEIGH_MESSAGES = """() => {
  const { feed } = window;
  window.largest = 0;
  window.feed = (...message) => {
    window.largest = Math.max(window.largest, JSON.stringify(message).length);  // as base 64
    feed(...message);
  };
}"""
# Within the page, since the host dawdles after each exchange that Python waits for.
SWEEP = """(control, [indices, awaited]) => {
  const root = control.closest(".segtools-canvas");
  const [input, box] = control.querySelectorAll("input, select");
  const answered = async () => {
    while (root.ariaBusy === "true") await new Promise((go) => setTimeout(go, 5));
  };
  window.readouts = null;
  (async () => {
    const readouts = [];
    for (const index of indices) {
      if (input.type === "checkbox") input.click();
      else {
        input[box ? "value" : "selectedIndex"] = index;
        input.dispatchEvent(new Event(box ? "input" : "change"));
      }
      if (awaited.includes(index)) await answered();
      readouts.push(input.type === "checkbox" ? input.checked : box ? +box.value : input.value);
    }
    window.readouts = readouts;
  })();
}"""


class ColabExplorer(ExplorerPage):
    def settle(self):
        while self.root.locator("[aria-busy='true']").count():
            self.notebook.pump(0.01)


@pytest.fixture(scope="module")
def host(driver, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER)
        module = importlib.import_module("host")
        shared = SimpleNamespace(chromium=driver.chromium, stop=lambda: None)
        patch.setattr(module, "sync_playwright", lambda: SimpleNamespace(start=lambda: shared))
        with module.Host(tmp_path_factory.mktemp("colab"), limit=LIMIT) as host:
            host.page.evaluate(WEIGH_MESSAGES)
            host.run(SETUP)
            yield host


def show(host, code):
    host.errors.clear()
    host.run(f"e = {code}; e")
    assert not host.errors
    return ColabExplorer(host, host.page.locator(".segtools-explorer"))


def ask(host, expression, first=""):
    return json.loads(host.run(f"{first}\nprint(json.dumps({expression}))"))


@pytest.mark.parametrize("name", widgets.__all__)
def test_every_control_at_every_position(host, name):
    explorer = show(host, f"example_of({name})")
    # The kernel notes each value that it is given, and so one question checks every sweep.
    listen = (
        "seen, draw = [], e.on_change; e.on_change = lambda s: (seen.append(e.settings), draw(s))"
    )
    describe = "{n: [c.looks(), getattr(c, 'steps', 0), c.value] for n, c in e.controls.items()}"
    controls, expected = ask(host, describe, listen), {}
    for setting, (looks, steps, first) in controls.items():
        values = {"slider": steps, "choice": looks.get("options"), "checkbox": [not first, first]}
        if not (values := values[looks["kind"]]):
            continue  # a box to type in
        # The first move takes a value between two steps off a slider. The last goes back.
        home = values.index(first) if first in values else len(values) // 2
        indices = [0, 1] if looks["kind"] == "checkbox" else [0, *range(len(values)), home]
        awaited = [0, home, len(values) - 1, *range(0, len(values), 1 + len(values) // 16)]
        explorer.control(looks["description"]).evaluate(SWEEP, [indices, awaited])
        while (readouts := host.page.evaluate("readouts")) is None:
            host.pump(0.01)
        shown = [values[index] for index in indices]
        as_text = list(map(str, shown))
        assert readouts == (as_text if looks["kind"] == "choice" else pytest.approx(shown, 1e-5))
        expected[setting] = {values[index] for index in awaited}
    seen = ask(host, "seen")
    for setting, values in expected.items():
        assert values <= {settings[setting] for settings in seen}, setting
    assert not host.errors and host.page.evaluate("largest") <= LIMIT


def test_keys_and_typing_move_a_slider(host):
    explorer = show(host, "WalkerExplorer(photo, marks)")
    explorer.type("β", "3")
    assert "beta=3" in explorer.text("call")
    explorer.slide("β", 1)
    assert ask(host, "e.settings['beta']") == 5


def test_a_12_megabyte_photo_goes_up_and_its_cut_out_comes_down(host):
    rng = np.random.default_rng(0)
    disc = np.hypot(*np.ogrid[-1500:1500, -2000:2000]) < 1200
    photo = np.array([[30, 60, 170], [170, 50, 30]], np.uint8)[disc.view(np.uint8)]
    photo += rng.integers(0, 60, photo.shape, np.uint8)
    file = io.BytesIO()
    Image.fromarray(photo).save(file, "JPEG", quality=98, subsampling=2)
    assert file.tell() > 10e6

    explorer = show(host, "CutOutExplorer(photo)")
    explorer.upload("disc.jpg", file.getvalue())
    explorer.drag([(100, 100), (100, 3900)])
    explorer.press("object")
    explorer.drag([(1500, 1500), (1500, 2500)])
    name, contents = explorer.download("cut-out")
    kept = np.asarray(Image.open(io.BytesIO(contents)))[..., 3] > 0
    assert name == "disc-cut-out.png" and np.mean(kept != disc) < 0.002 and len(contents) > 5e6
    assert not host.errors and host.page.evaluate("largest") <= LIMIT

    before = ask(host, "[e.image.shape, e.code]")
    show(host, "CutOutExplorer(photo)")
    assert ask(host, "[e.image.shape, e.code]") == before
