"""Work that comes back by itself when its cell runs again, with all that Undo and Redo lead to.

It is kept in a folder beside the notebook, under the cell's id and the image that the cell gives.
Only gestures in a browser are kept, and only a browser tells the kernel a cell's id, so a notebook
that a build, a test or a grader runs always starts from its own code.

A notebook writes and deletes its own files alone. A copy of it starts from the original's.
"""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from segtools.files import write_atomically
from segtools.widgets.machinery import places
from segtools.widgets.machinery.history import UNDO_STEPS, History, Step
from segtools.widgets.machinery.sketch import Source
from segtools.widgets.wire import Json
from segtools.widgets.work import (
    Work,
    digest_of,
    read_works,
    refusing_damage,
    shape_as_json,
    shape_from_json,
    work_bytes,
)

_KERNEL = secrets.token_hex(2)
_written_here: dict[Path, tuple[str, dict[str, Source]]] = {}  # each record's text and photos


class Recalled(NamedTuple):
    """The work as it was `left`, and with every argument that was `edited` in the cell since."""

    left: Work
    edited: Work
    history: History


class Memory:
    """The work of the explorer at one `place`, whose code gives it the `example`.

    `check` readies a stored image for that explorer.
    """

    def __init__(
        self, place: places.Place, example: Work, check: Callable[[Source], Source]
    ) -> None:
        self._notebook, self._example, self._check = place.notebook, example, check
        self._cell = digest_of(place.name, example.source.image)
        owner = f".{digest_of(place.notebook)[:8]}" if place.notebook else ""
        self._path = places.FOLDER / f"{self._cell}{owner}.json"
        self._text = ""  # of the record, when this explorer last knew it
        self._photos: dict[str, Source] = {}  # by file name
        # A notebook that is here already cannot be a copy of the work to come.
        beside = [path.name for path in places.FOLDER.parent.glob("*.ipynb")]
        self._beside = beside if place.notebook in beside else []

    def recall(self) -> Recalled | None:
        photos: dict[str, Source] = {}
        with refusing_damage():
            if self._path.exists():
                self._text = self._path.read_text("utf-8")
                # Another kernel may have written since. This one goes on with its own work.
                if (own := _written_here.get(self._path)) and own[0] != self._text:
                    self._text, photos = own
                facts = json.loads(self._text)
                self._beside = facts.get("beside", [])
            elif not (facts := self._inherited()):
                return None
            left, history = self._read(facts, photos)
            then, now = Work.from_json(facts["example"], self._example.source), self._example
        edits = {name: new for name, new in now.settings.items() if then.settings.get(name) != new}
        shapes = left.shapes if then.shapes == now.shapes else now.shapes
        picked = left.picked if then.picked == now.picked else now.picked
        edited = replace(left, shapes=shapes, settings=left.settings | edits, picked=picked)
        return Recalled(left, edited, history)

    def keep(self, work: Work, history: History) -> Path | None:
        """Write the work down: a photo once, and the drawing at each change.

        If that replaces another kernel's work, return the file in which that was put aside.
        """
        steps = [*history.past, *history.undone]
        known = {source: name for name, source in self._photos.items() if self._owns(name)}
        names = {
            source: known.get(source) or f"{self._path.stem}-{secrets.token_hex(4)}.zip"
            for source in {work.source, *(step.source for step in steps)} - {self._example.source}
        }
        text = json.dumps(self._facts(work, history, names))
        on_disk = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        if text == self._text and on_disk:
            return None
        places.make_folder()
        aside = self._put_aside(on_disk) if on_disk not in ("", self._text) else None
        for source, name in names.items():
            if not (places.FOLDER / name).exists():
                photo = Work(work.kind, source, (), {}, None)
                write_atomically(places.FOLDER / name, work_bytes(photo, compress=False))
        write_atomically(self._path, text.encode())
        self._text, self._photos = text, {name: source for source, name in names.items()}
        _written_here[self._path] = self._text, self._photos
        for path in places.FOLDER.glob(f"{self._path.stem}-*.zip"):
            if path.name not in self._photos:
                path.unlink(missing_ok=True)
        return aside

    def _owns(self, photo: str) -> bool:
        return photo.startswith(f"{self._path.stem}-")

    def _inherited(self) -> Json | None:
        """The newest record of a notebook from which this one may have been copied or renamed."""
        records = places.FOLDER.glob(f"{self._cell}*.json")
        for path in sorted(records, key=lambda path: path.stat().st_mtime, reverse=True):
            facts = json.loads(path.read_text("utf-8"))
            is_there = (places.FOLDER.parent / facts.get("notebook", "")).is_file()
            if not (is_there and self._notebook in facts["beside"]):
                return facts
        return None

    def _facts(self, work: Work, history: History, names: dict[Source, str]) -> Json:
        """Steps share most of their shapes, so they hold positions in one list."""
        shapes = {id(each): each for step in history.past + history.undone for each in step.shapes}
        positions = {key: position for position, key in enumerate(shapes)}

        def listed(steps: list[Step]) -> list[object]:
            return [
                [
                    names.get(step.source),
                    [positions[id(each)] for each in step.shapes],
                    step.settings,
                ]
                for step in steps
            ]

        return {
            "notebook": self._notebook,
            "beside": self._beside,
            "photo": names.get(work.source),
            "work": work.as_json(),
            "example": self._example.as_json(),
            "shapes": [shape_as_json(shape) for shape in shapes.values()],
            "history": [listed(history.past), listed(history.undone)],
        }

    def _read(self, facts: Json, at_hand: dict[str, Source]) -> tuple[Work, History]:
        def source_of(photo: str | None) -> Source:
            if photo and photo not in self._photos:
                stored = (
                    at_hand.get(photo) or read_works(places.FOLDER / Path(photo).name)[0].source
                )
                self._photos[photo] = self._check(stored)
            return self._photos[photo] if photo else self._example.source

        work = Work.from_json(facts["work"], source_of(facts["photo"]))
        if "history" not in facts:
            return work, History(_steps_to(work, self._example))
        shapes = [shape_from_json(shape) for shape in facts["shapes"]]
        past, undone = (
            [
                Step(source_of(photo), tuple(shapes[k] for k in drawn), settings)
                for photo, drawn, settings in steps
            ]
            for steps in facts["history"]
        )
        return work, History(past, undone)

    def _put_aside(self, text: str) -> Path | None:
        path = places.FOLDER.parent / f"other-window-{self._cell[:4]}{_KERNEL}.segtools"
        with suppress(ValueError), refusing_damage():
            write_atomically(path, work_bytes(self._read(json.loads(text), {})[0]))
            return path
        return None


def _steps_to(work: Work, example: Work) -> list[Step]:
    """A past for work that was stored without one: the example, and then a shape at a time."""
    given = len(example.shapes)
    adds_to_example = work.source is example.source and work.shapes[:given] == example.shapes
    counts = range(given + 1 if adds_to_example else 0, len(work.shapes))
    strokes = [Step(work.source, work.shapes[:count]) for count in counts]
    start = Step(example.source, example.shapes, None if adds_to_example else example.settings)
    return [start, *strokes][-UNDO_STEPS:]
