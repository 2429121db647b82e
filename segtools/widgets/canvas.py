"""The one widget that every lesson draws on. It shows frames and reports gestures."""

from collections.abc import Callable, Sequence
from pathlib import Path

import anywidget
import traitlets

from segtools.pictures import PALETTE
from segtools.widgets.wire import Encoder, Frame, Json

MAX_UPLOAD_BYTES = 300_000_000
_STATIC = Path(__file__).parent / "static"
_SCRIPTS = ("host", "rasters", "panel", "layout", "gestures", "toolbar", "canvas")


class Canvas(anywidget.AnyWidget):
    """Panels with a toolbar.

    The browser sends a batch of events and waits for the answer before it sends the next, so a
    slow kernel never builds up a queue. `respond` handles a batch, and may return a file for the
    browser to save, as its name and its bytes.
    """

    # anywidget loads a single module, so the files are joined and share one scope.
    _esm = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    _css = (_STATIC / "canvas.css").read_text("utf-8")

    toolbar = traitlets.Dict().tag(sync=True)
    scene = traitlets.Dict().tag(sync=True)
    photos = traitlets.Dict().tag(sync=True)
    rasters = traitlets.Dict().tag(sync=True)
    vectors = traitlets.Dict().tag(sync=True)

    def __init__(
        self, respond: Callable[[list[Json]], tuple[str, bytes] | None], **toolbar: object
    ) -> None:
        super().__init__(toolbar={"palette": list(PALETTE), "maxBytes": MAX_UPLOAD_BYTES} | toolbar)
        self._respond = respond
        self._encoder = Encoder()
        self._upload: list[bytes] = []
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return "Canvas()"

    def show(self, frames: Sequence[Frame], **details: object) -> None:
        """Replace what is shown. Several frames make a replay."""
        encoded = self._encoder.encode(frames)
        with self.hold_sync():
            for name, store in self._encoder.stores.items():
                setattr(self, name, store)
            self.scene = {"frames": encoded, **details}

    def announce_change(self) -> None:
        """Have the browser ask for a new picture, behind any changes still on their way here."""
        self.send({"type": "changed"})

    def _receive(self, _widget: object, request: Json, buffers: Sequence[memoryview]) -> None:
        file = None
        try:
            events = [self._with_upload(event, buffers) for event in request["events"]]
            if complete := [event for event in events if event is not None]:
                file = self._respond(complete)
        finally:
            name, contents = file or (None, None)
            answer = {"type": "done", "request": request["request"], "filename": name}
            self.send(answer, buffers=[contents] if contents else None)

    def _with_upload(self, event: Json, buffers: Sequence[memoryview]) -> Json | None:
        """A file comes in pieces, since Jupyter drops the connection on a message over 10 MB."""
        if event["type"] != "upload":
            return event
        if event["first"]:
            self._upload = []
        self._upload += map(bytes, buffers)
        if not event["last"]:
            return None
        contents, self._upload = b"".join(self._upload), []
        return event | {"contents": contents}
