"""Where Undo and Redo lead."""

from dataclasses import dataclass, field, replace

from segtools.shapes import Shape
from segtools.widgets.machinery.sketch import Source
from segtools.widgets.wire import Json

UNDO_STEPS = 100


@dataclass(frozen=True)
class Step:
    """A state to go to. A stroke leaves the controls alone, and its `settings` are None."""

    source: Source
    shapes: tuple[Shape, ...]
    settings: Json | None = None


@dataclass
class History:
    """Two stacks of steps. The last of each is the nearest."""

    past: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)

    def leave(self, step: Step, for_source: Source) -> None:
        """Note the state before a change. Only one earlier photo is kept, to bound the memory."""
        if for_source is not step.source:
            self.past = [old for old in self.past if old.source is step.source]
        self.past, self.undone = [*self.past[1 - UNDO_STEPS :], step], []

    def swap(self, old: Source, new: Source) -> None:
        """Move the strokes that were made on one image to another."""
        for steps in (self.past, self.undone):
            steps[:] = [
                replace(step, source=new) if step.source is old and step.settings is None else step
                for step in steps
            ]
