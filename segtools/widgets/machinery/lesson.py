"""Save work and Load work, for all the explorers of a notebook at once."""

import itertools
from dataclasses import replace
from typing import BinaryIO

from segtools.widgets.machinery.experiment import Experiment
from segtools.widgets.machinery.places import Place
from segtools.widgets.wire import Json
from segtools.widgets.work import Work, read_works, work_bytes, work_for

# What must agree for work to find its explorer, the surest first. Cells can move, a cell's image
# can be changed, and the cells of two lessons can have the same id.
_MATCHES = (("example", "place"), ("example", "turn"), ("lesson", "place"))


class Lesson:
    """The explorers that this kernel shows."""

    def __init__(self) -> None:
        self._shown: dict[str, tuple[Experiment, Place]] = {}
        self._waiting: list[Work] = []  # loaded before their cells have run

    def join(self, explorer: Experiment, place: Place) -> bool:
        """Add an explorer, and say whether loaded work was waiting for it."""
        self._shown[place.output] = explorer, place
        return bool(self._waiting and self._hand_out({explorer: self._origins()[explorer]}))

    def save(self, pressed: Experiment) -> tuple[str, bytes]:
        """The name and the contents of one file with all that differs from the examples."""
        origins = self._origins()
        if pressed not in origins:
            return pressed.download("work")
        changed = [each for each in origins if not each.work.equals(each.example)] or [pressed]
        works = [replace(each.work, origin=origins[each]) for each in changed]
        name = origins[pressed]["lesson"] or pressed.subject.name
        return f"{name}-work.segtools", work_bytes(*works, *self._waiting)

    def load(self, file: BinaryIO, pressed: Experiment) -> tuple[list[Experiment], str]:
        """Give each work to its explorer. Return those explorers, and a sentence that says so."""
        self._waiting = works = read_works(file)
        origins, name = self._origins(), works[0].origin.get("lesson")
        loaded = self._hand_out(origins)
        if loaded or (name and name == origins.get(pressed, {}).get("lesson")):
            later = " The rest comes back when its cells run." * bool(self._waiting)
            return loaded, f"Explorers loaded: {len(loaded)} of {len(works)}.{later}"
        self._waiting, name = [], name or works[0].source.name
        pressed.work = work_for(pressed.example, works)
        return [pressed], f"This work ({name}) may be another explorer's. Undo takes it back."

    def _origins(self) -> dict[Experiment, Json]:
        """What tells each explorer from the others. Those that start alike take turns."""
        origins: dict[Experiment, Json] = {}
        examples = []
        for explorer, place in self._shown.values():
            examples.append(example := explorer.example.digest())
            origins[explorer] = {"lesson": place.lesson, "place": place.name}
            origins[explorer] |= {"example": example, "turn": examples.count(example)}
        return origins

    def _hand_out(self, origins: dict[Experiment, Json]) -> list[Experiment]:
        loaded = []
        for keys, (explorer, origin) in itertools.product(_MATCHES, origins.items()):
            for work in self._waiting:
                fits = all(origin[key] and origin[key] == work.origin.get(key) for key in keys)
                if fits and explorer not in loaded:
                    self._waiting = [each for each in self._waiting if each is not work]
                    explorer.work = work
                    loaded.append(explorer)
        return loaded


lesson = Lesson()
