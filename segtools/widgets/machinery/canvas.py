"""The one custom widget. It carries scenes to the browser and events back, in small messages."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anywidget
import imagecodecs
import traitlets

from segtools.widgets.wire import Json, checksum

# Colab loses messages of about 1 MB, and may add a third to their size on the way.
PIECE_BYTES = 256 * 1024
MAX_UPLOAD_BYTES = 300_000_000
_STATIC = Path(__file__).parent / "static"

File = tuple[str, bytes]


class Canvas(anywidget.AnyWidget):
    """Panels with controls and a toolbar.

    A scene lives in traits, so that it shows at once even while the kernel is busy. Each store is
    cut into pieces, one to a trait, and `manifest` lists them once all are sent.

    The browser sends a batch of events and waits for the answer before it sends the next, so a
    slow kernel never builds up a queue. It repeats a request that goes unanswered. `respond`
    handles a batch, and may return a file for the browser to save.
    """

    # anywidget loads a single module, so the files are joined and share one scope.
    _esm = "\n".join(script.read_text("utf-8") for script in sorted(_STATIC.glob("*.js")))
    _css = (_STATIC / "canvas.css").read_text("utf-8")

    toolbar = traitlets.Dict().tag(sync=True)
    manifest = traitlets.Dict().tag(sync=True)

    def __init__(self, respond: Callable[[list[Json]], File | None], **toolbar: object) -> None:
        super().__init__(
            toolbar={"maxBytes": MAX_UPLOAD_BYTES, "pieceBytes": PIECE_BYTES} | toolbar
        )
        self._respond = respond
        self._arrived: dict[str, dict[int, bytes]] = {}  # the pieces of each window's upload
        self._answers: dict[str, Json] = {}  # the last one for each window that shows the widget
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return "Canvas()"

    def show(self, stores: Mapping[str, bytes]) -> None:
        """Replace what is shown. Each piece starts with its store's stamp, so none can be stale."""
        listed, changes = {}, dict[str, bytes]()
        for name, contents in stores.items():
            stamp, listed[name] = checksum(contents), self.manifest.get(name, {})
            if listed[name].get("stamp") != stamp:
                pieces = _pieces(bytes(imagecodecs.deflate_encode(contents, level=1)))
                listed[name] = {"stamp": stamp, "pieces": len(pieces)}
                changes |= {f"{name}_{k}": stamp.encode() + piece for k, piece in enumerate(pieces)}
        if added := [name for name in changes if not self.has_trait(name)]:
            self.add_traits(**{name: traitlets.Bytes().tag(sync=True) for name in added})
        batches: list[Json] = [{}]
        for name, piece in changes.items():
            if sum(map(len, batches[-1].values())) + len(piece) > 1.25 * PIECE_BYTES:
                batches.append({})
            batches[-1][name] = piece
        batches[-1]["manifest"] = listed
        for batch in batches:
            with self.hold_sync():
                for name, value in batch.items():
                    setattr(self, name, value)

    def _receive(self, _widget: object, request: Json, buffers: Sequence[memoryview]) -> None:
        sender = request["sender"]
        arrived = self._arrived.setdefault(sender, {})
        if self._answers.get(sender, {}).get("request") == request["request"]:
            if "events" in request:  # a repeat, which must not be applied twice
                self.send(self._answers[sender])
        elif "piece" in request:
            arrived[request["piece"]] = bytes(buffers[0])
        elif len(arrived) >= request["pieces"]:  # or else one was lost, and comes with the repeat
            if request["events"][-1]["type"] in ("upload", "load"):
                pieces = (arrived[number] for number in range(request["pieces"]))
                request["events"][-1]["contents"] = b"".join(pieces)
                arrived.clear()
            self._answer(request["events"], {"sender": sender, "request": request["request"]})

    def _answer(self, events: list[Json], answer: Json) -> None:
        self.send(answer | {"type": "heard"})
        try:
            if any(event["type"] == "resend" for event in events):
                for name, store in self.manifest.items():
                    for number in range(store["pieces"]):
                        self.send_state(f"{name}_{number}")
                self.send_state("manifest")
            events = [event for event in events if event["type"] not in ("resend", "part")]
            if events and (file := self._respond(events)):
                pieces = _pieces(file[1])
                for piece in pieces:
                    self.send(answer | {"type": "piece"}, buffers=[piece])
                answer |= {"filename": file[0], "pieces": len(pieces)}
        finally:
            answer |= {"type": "done", "description": self.manifest["description"]["stamp"]}
            self._answers[answer["sender"]] = answer
            self.send(answer)


def _pieces(data: bytes) -> list[bytes]:
    return [data[start : start + PIECE_BYTES] for start in range(0, len(data) or 1, PIECE_BYTES)]
