"""Work that comes back by itself when its cell runs again, with all that Undo and Redo lead to.

It is kept in a folder beside the notebook, under the cell's id and the image that the cell gives.
Only gestures in a browser are kept, and only a browser tells the kernel a cell's id, so a notebook
that a build, a test or a grader runs always starts from its own code.

A notebook writes and deletes its own files alone. A copy of it starts from the original's.
"""

import json
import secrets
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from segtools.files import write_atomically
from segtools.shapes import as_json, from_json
from segtools.widgets.machinery import places
from segtools.widgets.machinery.subject import Source
from segtools.widgets.machinery.workspace import UNDO_STEPS, Step, Workspace
from segtools.widgets.wire import Json
from segtools.widgets.work import Work, digest_of, read_works, refusing_damage, work_bytes

_WELCOME_BACK = "Your earlier work is back. Reset returns to the example."
_KERNEL = secrets.token_hex(2)
# Each record as this kernel last wrote it, with its photos. Another may have written since.
_written_here: dict[Path, tuple[str, dict[str, Source]]] = {}


class Memory:
    """The remembered work of the explorer at one `place`."""

    def __init__(self, explorer: Workspace, place: places.Place) -> None:
        self._explorer, self._notebook = explorer, place.notebook
        self._cell = digest_of(place.name, explorer.example.source.image)
        owner = f".{zlib.crc32(place.notebook.encode()):08x}" if place.notebook else ""
        self._path = places.FOLDER / f"{self._cell}{owner}.json"
        self._text, self._photos = "", dict[str, Source]()
        # A notebook that is here already cannot be a copy of the work to come.
        beside = [path.name for path in places.FOLDER.parent.glob("*.ipynb")]
        self._beside = beside if place.notebook in beside else []

    def recall(self) -> str | None:
        """Go on from the work as it was left, if any, and return a sentence that says so."""
        explorer, now = self._explorer, self._explorer.example
        with refusing_damage():
            if not (facts := self._own_record() or self._inherited_record()):
                return None
            left, past, undone = self._read(facts)
            then = Work.from_json(facts["example"], now.source)
        explorer.enter(left)
        explorer.past, explorer.undone = past, undone
        edits = {name: x for name, x in now.settings.items() if then.settings.get(name, x) != x}
        shapes = left.shapes if then.shapes == now.shapes else now.shapes
        picked = left.picked if then.picked == now.picked else now.picked
        edited = Work(now.kind, left.source, shapes, explorer.settings | edits, picked)
        if edited.equals(replace(left, settings=explorer.settings)):
            return "" if explorer.work.equals(now) else _WELCOME_BACK
        try:
            explorer.work = edited
        except ValueError:  # the new arguments do not suit the remembered photo
            explorer.reset()
        return "The cell's new arguments are in use. Undo returns to your earlier work."

    def keep(self) -> str:
        """Write the work down: a photo once, and the drawing at each change.

        If that displaces another kernel's work, return a sentence that says where it went.
        """
        photos: dict[str, Source] = {}
        text = json.dumps(self._facts(photos))
        on_disk = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        if text == self._text and on_disk:
            return ""
        places.make_folder()
        note = self._put_aside(on_disk) if on_disk not in ("", self._text) else ""
        for name, source in photos.items():
            if not (places.FOLDER / name).exists():
                write_atomically(places.FOLDER / name, work_bytes(Work("", source), compress=False))
        write_atomically(self._path, text.encode())
        self._text, self._photos = _written_here[self._path] = text, photos
        for path in places.FOLDER.glob(f"{self._path.stem}-*.zip"):
            if path.name not in photos:
                path.unlink(missing_ok=True)
        return note

    def _own_record(self) -> Json | None:
        if not self._path.exists():
            return None
        self._text, own = self._path.read_text("utf-8"), _written_here.get(self._path)
        if own and own[0] != self._text:  # this kernel goes on with its own work
            self._text, self._photos = own
        facts = json.loads(self._text)
        self._beside = facts.get("beside", [])
        return facts

    def _inherited_record(self) -> Json | None:
        """The newest record of a notebook from which this one may have been copied or renamed."""
        records = places.FOLDER.glob(f"{self._cell}*.json")
        for path in sorted(records, key=lambda path: path.stat().st_mtime, reverse=True):
            facts = json.loads(path.read_text("utf-8"))
            is_there = (places.FOLDER.parent / facts.get("notebook", "")).is_file()
            if not (is_there and self._notebook in facts["beside"]):
                return facts
        return None

    def _facts(self, photos: dict[str, Source]) -> Json:
        """The record. The photos that it names are added to `photos`."""
        explorer = self._explorer
        # Drawings share most of their shapes, so each holds positions in one list.
        drawings = [step for step in explorer.past + explorer.undone if isinstance(step, tuple)]
        shapes = {id(shape): shape for drawing in drawings for shape in drawing}
        positions = {key: position for position, key in enumerate(shapes)}

        def whole(work: Work) -> Json:
            if work.source is explorer.example.source:
                return {"work": work.as_json(), "photo": None}
            photos[name := f"{self._path.stem}-{work.source.key}.zip"] = work.source
            return {"work": work.as_json(), "photo": name}

        def listed(step: Step) -> Json | list[int]:
            return whole(step) if isinstance(step, Work) else [positions[id(s)] for s in step]

        return whole(explorer.work) | {
            "past": list(map(listed, explorer.past)),
            "undone": list(map(listed, explorer.undone)),
            "shapes": list(map(as_json, shapes.values())),
            "example": explorer.example.as_json(),
            "notebook": self._notebook,
            "beside": self._beside,
        }

    def _read(self, facts: Json) -> tuple[Work, list[Step], list[Step]]:
        """The work, and the steps of Undo and of Redo."""
        work, example = self._work_in(facts), self._explorer.example
        if "past" not in facts:  # an earlier release kept none: go back a shape at a time
            drawings: list[Step] = [work.shapes[:count] for count in range(len(work.shapes))]
            adds = work.source is example.source and example.shapes in drawings
            steps = drawings[len(example.shapes) :] if adds else [example, *drawings]
            return work, steps[-UNDO_STEPS:], []
        shapes = [from_json(shape) for shape in facts["shapes"]]

        def step(each: Json | list[int]) -> Step:
            return self._work_in(each) if isinstance(each, dict) else tuple(shapes[k] for k in each)

        return work, list(map(step, facts["past"])), list(map(step, facts["undone"]))

    def _work_in(self, facts: Json) -> Work:
        if (name := facts["photo"]) and name not in self._photos:
            stored = read_works(places.FOLDER / Path(name).name)[0].source
            self._photos[name] = self._explorer.checked(replace(stored, key=name[-12:-4]))
        source = self._photos[name] if name else self._explorer.example.source
        return Work.from_json(facts["work"], source)

    def _put_aside(self, text: str) -> str:
        path = places.FOLDER.parent / f"other-window-{self._cell[:4]}{_KERNEL}.segtools"
        with suppress(ValueError), refusing_damage():
            write_atomically(path, work_bytes(self._work_in(json.loads(text))))
            return f"Another window has worked here too. Load work opens its work: {path.name}"
        return ""
