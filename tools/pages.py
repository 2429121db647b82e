"""A notebook in the browser and the explorers in it, driven as a student would."""

import ast
import base64
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Locator, Page

Point = tuple[float, float]

_NOTEBOOK = "window.jupyterapp.shell.currentWidget"
_KERNEL = f"{_NOTEBOOK}.sessionContext.session.kernel"

# For a moment after a cell fails or is interrupted, the kernel aborts what it is sent.
_EVALUATE = f"""async (value) => {{
  const request = {{ code: "", store_history: false, user_expressions: {{ value }} }};
  for (let attempt = 0; attempt < 100; attempt++) {{
    const {{ content }} = await {_KERNEL}.requestExecute(request).done;
    if (!content.status.startsWith("abort")) return content.user_expressions.value;
    await new Promise((resume) => setTimeout(resume, 50));
  }}
  throw Error("The kernel aborts every request.");
}}"""

_REPLACE_CELLS = f"""(sources) => {{
  const cells = {_NOTEBOOK}.content.model.sharedModel;
  cells.insertCells(0, sources.map((source) => ({{ cell_type: "code", source }})));
  cells.deleteCellRange(sources.length, cells.cells.length);
}}"""

_LOSE_REQUESTS = """() => {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    const text = typeof data === "string" ? data : new TextDecoder().decode(data);
    if (!text.includes('"comm_msg"')) send.call(this, data);
  };
  window.mendConnection = () => void (WebSocket.prototype.send = send);
}"""

# Runs within the page: the time from an input event to the first frame that shows a change.
_WATCH = """(holder, trigger) => {
  const look = () => {
    const picture = holder.querySelector("canvas, img");
    if (!picture?.getContext) return picture?.complete ? [picture.src] : null;
    const { data } = picture.getContext("2d").getImageData(0, 0, picture.width, picture.height);
    return new Uint32Array(data.buffer);
  };
  const before = look();
  window.latency = new Promise((resolve) => document.addEventListener(trigger, (event) => {
    const compare = () => {
      const [now, after] = [performance.now(), look() ?? []];
      for (let i = 0; i < after.length; i++) {  // a callback for each pixel would slow the page
        if (after[i] !== before[i]) return resolve(now - event.timeStamp);
      }
      requestAnimationFrame(compare);
    };
    requestAnimationFrame(compare);
  }, { once: true, capture: true }));
}"""


def outcome(page: Page, function: str, argument: object = None) -> Any:
    """What the promise from a JavaScript `function` resolves to.

    Chromium holds a resolved promise only weakly until it has reported it, and JupyterLab's own
    microtasks can start a garbage collection in between. So the promise that Playwright waits for
    settles in a task of its own.
    """
    alone = "() => new Promise((resume) => setTimeout(resume))"
    return page.evaluate(f"(argument) => ({function})(argument).finally({alone})", argument)


class NotebookPage:
    """One open notebook. `errors` collects uncaught JavaScript errors."""

    def __init__(self, page: Page, name: str) -> None:
        self.page, self.name = page, name
        self.errors: list[str] = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    def wait_until_ready(self) -> None:
        # Until the layout is restored, another page's notebook may be the current one.
        self.page.wait_for_function("window.jupyterapp")
        outcome(self.page, "async () => { await jupyterapp.restored; }")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        kernel = _KERNEL.replace(".", "?.")
        is_ours = f"{_NOTEBOOK}?.context?.path === {json.dumps(self.name)}"
        self.page.wait_for_function(f"{is_ours} && {kernel}?.connectionStatus === 'connected'")
        self.evaluate("0")

    def command(self, name: str, **arguments: object) -> None:
        """Execute one of JupyterLab's commands, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        outcome(self.page, script, [name, arguments])

    def run_all(self) -> None:
        """Run every cell, and fail if one raises."""
        self.command("notebook:run-all-cells")
        self.evaluate("0")
        failures = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        if failures.count():
            raise RuntimeError(failures.first.inner_text())

    def replace_cells(self, sources: Sequence[str]) -> None:
        """Start afresh with other code, which is much quicker than a new page and kernel."""
        self.evaluate("get_ipython().reset()")
        self.errors.clear()
        self.page.evaluate(_REPLACE_CELLS, sources)

    def kernel(self, method: str) -> None:
        """Call "restart" or "interrupt" on the kernel."""
        outcome(self.page, f"async () => {{ await {_KERNEL}.{method}(); }}")

    def evaluate(self, expression: str) -> Any:
        """The value of a Python expression in the kernel, through JSON. Arrays become lists."""
        value = f"__import__('json').dumps({expression}, default=lambda a: a.tolist())"
        answer = outcome(self.page, _EVALUATE, value)
        if answer["status"] != "ok":
            raise RuntimeError(f"{expression} raised {answer['ename']}: {answer['evalue']}")
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def explorer(self, index: int = 0) -> "ExplorerPage":
        return ExplorerPage(self, self.page.locator(".segtools-explorer").nth(index))

    def milliseconds(self, holder: Locator, trigger: str, act: Callable[[], object]) -> float:
        """From the `trigger` event that `act` causes, to a change of the picture in `holder`."""
        holder.evaluate(_WATCH, trigger)
        act()
        never = "new Promise((_, fail) => setTimeout(fail, 60000, 'the picture did not change'))"
        return outcome(self.page, f"() => Promise.race([window.latency, {never}])")

    @contextmanager
    def losing_requests(self) -> Iterator[None]:
        """Drop what widgets send to the kernel, as a bad connection might."""
        self.page.evaluate(_LOSE_REQUESTS)
        try:
            yield
        finally:
            self.page.evaluate("window.mendConnection()")

    def shut_down(self) -> None:
        outcome(self.page, f"async () => {{ await {_NOTEBOOK}?.sessionContext?.shutdown(); }}")


class ExplorerPage:
    """One explorer. Points are (row, column) in its full-size image."""

    def __init__(self, notebook: NotebookPage, root: Locator) -> None:
        self.notebook, self.page, self.root = notebook, root.page, root
        root.locator(".segtools-panel canvas").first.wait_for()
        root.evaluate("element => element.scrollIntoView({ block: 'center' })")

    def settle(self) -> None:
        """Wait until Python has answered everything that was sent."""
        self.root.locator(".segtools-canvas:not([aria-busy='true'])").wait_for()

    def text(self, part: str) -> str:
        """The "message", "error", "note", "pointer" or "call" line."""
        return self.root.locator(f".segtools-{part}").text_content() or ""

    def press(self, button: str) -> None:
        self.root.get_by_role("button", name=button, exact=True).click()
        self.settle()

    def on_screen(self, point: Point, panel: int = 0) -> Point:
        """The (x, y) of a point in the browser's window."""
        area = self.root.locator(".segtools-area").nth(panel)
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        size, part = (json.loads(area.get_attribute(f"data-{name}")) for name in ("size", "part"))
        down, across = (
            ((place + 0.5) / side - start) / span
            for place, side, (start, span) in zip(point, size, part, strict=True)
        )
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def hold(self, points: Sequence[Point], panel: int = 0) -> None:
        """Press at the first point and move through the rest, without letting go."""
        first, *rest = (self.on_screen(point, panel) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for spot in rest:
            self.page.mouse.move(*spot)

    def drag(self, points: Sequence[Point], panel: int = 0) -> None:
        self.hold(points, panel)
        self.page.mouse.up()
        self.settle()

    def click(self, point: Point, panel: int = 0) -> None:
        self.drag([point], panel)

    def control(self, description: str) -> Locator:
        """A control, by the text of its label."""
        return self.root.locator(
            f".segtools-control[data-description={json.dumps(description, ensure_ascii=False)}]"
        )

    def handle(self, description: str) -> Locator:
        """A slider's handle."""
        return self.control(description).get_by_role("slider")

    def type(self, description: str, text: str) -> None:
        """Type into the box beside a slider."""
        box = self.control(description).get_by_role("textbox")
        box.press("Control+a")
        box.press_sequentially(text)
        box.press("Enter")
        self.settle()

    def slide(self, description: str, steps: int) -> None:
        """Move a slider with the arrow keys."""
        self.handle(description).focus()
        for _ in range(abs(steps)):
            self.page.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.settle()

    def choose(self, description: str, option: str) -> None:
        self.control(description).locator("select").select_option(label=option)
        self.settle()

    def upload(self, name: str, contents: bytes, button: str = "Upload") -> None:
        with self.page.expect_file_chooser() as chooser:
            self.root.get_by_role("button", name=button).click()
        chooser.value.set_files({"name": name, "mimeType": "image/jpeg", "buffer": contents})
        self.settle()

    def download(self, kind: str = "mask") -> tuple[str, bytes]:
        with self.page.expect_download() as download:
            self.press(f"Save {kind}")
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def touch(self, *moments: Sequence[Point], panel: int = 0) -> None:
        """Put fingers down, move them, and lift them. Each moment holds one point for each."""
        spots = [[self.on_screen(point, panel) for point in moment] for moment in moments]
        session = self.page.context.new_cdp_session(self.page)
        landings = [spots[0][:count] for count in range(1, len(spots[0]) + 1)]
        phases = [("Start", landings), ("Move", spots[1:]), ("End", [[]])]
        for phase, each in [(phase, each) for phase, all_ in phases for each in all_]:
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(each)]
            event = {"type": f"touch{phase}", "touchPoints": fingers}
            session.send("Input.dispatchTouchEvent", event)
        outcome(self.page, "() => new Promise(requestAnimationFrame)")
        self.settle()

    def part(self, panel: int = 0) -> list[list[float]]:
        """The start and the span of the rows and of the columns in view, as fractions."""
        return json.loads(self.root.locator(".segtools-area").nth(panel).get_attribute("data-part"))

    def canvas(self, panel: int) -> Locator:
        return self.root.locator(".segtools-panel canvas").nth(panel)

    def pixels(self, panel: int) -> np.ndarray:
        """The RGB pixels of a panel's rasters, as shown."""
        url = self.canvas(panel).evaluate("canvas => canvas.toDataURL()")
        return np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB"))

    def milliseconds(self, panel: int, trigger: str, act: Callable[[], object]) -> float:
        """From the `trigger` event that `act` causes, to the frame in which the panel changes."""
        area = self.root.locator(".segtools-area").nth(panel)
        latency = self.notebook.milliseconds(area, trigger, act)
        self.settle()
        return latency
