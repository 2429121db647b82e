"""The one custom widget. It carries scenes to the browser and events back, in small messages."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anywidget
import traitlets

from segtools.widgets.wire import Json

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
        self._arrived: dict[str, dict[int, bytes]] = {}  # the pieces that precede a request
        self._uploads: dict[str, list[bytes]] = {}
        self._answers: dict[str, Json] = {}  # the last one for each window that shows the widget
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return "Canvas()"

    def show(self, stores: Mapping[str, Mapping[str, bytes]]) -> None:
        """Replace what is shown. Each piece starts with its store's stamp, so none can be stale."""
        listed, changes = {}, {}
        for name, store in stores.items():
            stamp = hashlib.sha256(" ".join(store).encode()).hexdigest()[:8]
            size = sum(map(len, store.values()))
            listed[name] = {"stamp": stamp, "pieces": max(1, -(-size // PIECE_BYTES))}
            if self.manifest.get("stores", {}).get(name) != listed[name]:
                for number, piece in enumerate(_pieces(b"".join(store.values()))):
                    changes[f"{name}_{number}"] = stamp.encode() + piece
        if added := [name for name in changes if not self.has_trait(name)]:
            self.add_traits(**{name: traitlets.Bytes().tag(sync=True) for name in added})
        batches: list[Json] = [{}]
        for name, piece in changes.items():
            if sum(map(len, batches[-1].values())) + len(piece) > 1.25 * PIECE_BYTES:
                batches.append({})
            batches[-1][name] = piece
        (description,) = stores["description"]
        batches[-1]["manifest"] = {"stores": listed, "description": description}
        for batch in batches:
            with self.hold_sync():
                for name, value in batch.items():
                    setattr(self, name, value)

    def _receive(self, _widget: object, request: Json, buffers: Sequence[memoryview]) -> None:
        sender = request["sender"]
        answer = {"type": "done", "sender": sender, "request": request["request"]}
        if self._answers.get(sender, {}).get("request") == request["request"]:
            if "events" in request:  # a repeat, which must not be applied twice
                self.send(self._answers[sender])
            return
        if "piece" in request:
            self._arrived.setdefault(sender, {})[request["piece"]] = bytes(buffers[0])
            return
        if len(self._arrived.get(sender, {})) < request["pieces"]:
            return  # one was lost, and will come with the repeat
        data = b"".join(piece for _, piece in sorted(self._arrived.pop(sender, {}).items()))
        self.send(answer | {"type": "heard"})
        try:
            events = [self._unwrapped(event, sender, data) for event in request["events"]]
            complete = [event for event in events if event is not None]
            if complete and (file := self._respond(complete)):
                pieces = _pieces(file[1])
                for piece in pieces:
                    self.send(answer | {"type": "piece"}, buffers=[piece])
                answer |= {"filename": file[0], "pieces": len(pieces)}
        finally:
            self._answers[sender] = answer | {"description": self.manifest["description"]}
            self.send(self._answers[sender])

    def _unwrapped(self, event: Json, sender: str, data: bytes) -> Json | None:
        """The event for `respond`, or None for one that concerns only the transport."""
        if event["type"] == "resend":
            for name, store in self.manifest["stores"].items():
                for number in range(store["pieces"]):
                    self.send_state(f"{name}_{number}")
            self.send_state("manifest")
            return None
        if "last" not in event:
            return event
        if event["first"]:
            self._uploads[sender] = []
        self._uploads[sender].append(data)
        return event | {"contents": b"".join(self._uploads.pop(sender))} if event["last"] else None


def _pieces(data: bytes) -> list[bytes]:
    return [data[start : start + PIECE_BYTES] for start in range(0, len(data) or 1, PIECE_BYTES)]
