"""What a student puts into an explorer: an image, a drawing and settings, and their history."""

import io
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from segtools.files import Geometry, Volume, geometry_of, load_image, write_atomically
from segtools.inputs import (
    as_channels,
    as_count,
    as_image,
    as_labels,
    as_rgba,
    as_viewed,
    check_choice,
)
from segtools.resizing import shrink
from segtools.shapes import OnSlice, Shape, Shapes, as_shapes
from segtools.shapes.erasing import without_traced
from segtools.widgets.controls import Control
from segtools.widgets.machinery.history import History, Step
from segtools.widgets.machinery.sketch import Sketch, Source, Subject
from segtools.widgets.wire import Json
from segtools.widgets.work import Work, as_code, read_works, work_bytes, work_for

ImageSource = ArrayLike | str | PathLike[str] | bytes


class Workspace:
    """The part of an explorer that knows of no method and of no browser."""

    dimensions: ClassVar[int] = 2
    takes_any_channels: ClassVar[bool] = False
    working_pixels: ClassVar[int] = 400_000

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        truth: ArrayLike | None = None,
        controls: Mapping[str, Control] | None = None,
        buttons: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        self.controls: dict[str, Any] = dict(controls or {})
        self.buttons = dict(buttons or {})
        self.listeners: list[Callable[[], None]] = []  # called after each change
        self.lock = threading.RLock()  # JupyterLab may deliver gestures while a cell runs
        self.history = History()
        self._depth = 0
        self._picked: tuple[int, ...] | None = None
        self._sketch = Sketch(self._subject_of(self._open(image, truth=truth)), as_shapes(shapes))
        self.fit_controls()
        self.example = self.work

    # What a subclass may define.

    def read(self, source: ImageSource) -> tuple[ArrayLike, Json]:
        """The array in a file or an argument, and the facts that become `subject.details`."""
        if not isinstance(source, str | PathLike | bytes):
            return source, {}
        if self.takes_any_channels:
            with suppress(ValueError):  # unless it is one picture, it may be a stack of bands
                return load_image(source), {}
            return load_image(source, bands="all"), {}
        return load_image(source), {}

    def prepare(self, image: np.ndarray) -> np.ndarray:
        """Convert a new image, of any number of channels, or refuse it with a ValueError."""
        return image if self.takes_any_channels or self.dimensions == 3 else as_image(image)

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """The working copy of a large image."""
        return shrink(image, shape)

    def fit_controls(self) -> None:
        """Adapt to a new image, for instance the controls' ranges."""

    def setting_changed(self, name: str) -> None:
        """Follow a control that has moved."""

    def drawing_changed(self) -> None:
        """Follow a change of the drawing or of the image."""

    def pixel_picked(self) -> None:
        """Follow a click on a picture, which is in `picked`."""

    # What the next cell reads and sets.

    @property
    def image(self) -> np.ndarray:
        """The image, at full size. Setting it to an array or a file clears the drawing."""
        return self.subject.image

    @image.setter
    def image(self, image: ImageSource) -> None:
        self.upload(image)

    @property
    def geometry(self) -> Geometry:
        """The scale and the place of the image's file, which downloads keep."""
        return self.subject.source.geometry or Geometry(self.subject.size)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """What is drawn, in order. To draw without a mouse, set it to shapes or to seeds."""
        return self._sketch.shapes

    @shapes.setter
    def shapes(self, shapes: Shapes) -> None:
        self._go_to(Sketch(self.subject, as_shapes(shapes)))

    @property
    def code(self) -> str:
        """The drawing as Python that runs when pasted. It names the shapes `drawn`."""
        return as_code(self.shapes)

    @property
    def seeds(self) -> np.ndarray:
        """The drawing as labels, with 0 where nothing is drawn."""
        return self._sketch.full_drawing().astype(np.int16)  # signed, so that -1 can mask

    @property
    def roi(self) -> np.ndarray:
        """True wherever something is drawn."""
        return self._sketch.full_drawing() > 0

    @property
    def picked(self) -> tuple[int, ...] | None:
        """The pixel that was clicked last, as (row, column), or (plane, row, column)."""
        return self._picked

    @picked.setter
    def picked(self, point: Sequence[int] | None) -> None:
        if point is not None:
            names = ("plane", "row", "column")[-self.dimensions :]
            places = zip(point, names, self.subject.size, strict=True)
            point = tuple(as_count(place, name, 0, side - 1) for place, name, side in places)
        with self.changing():
            self._picked = point
            if point is not None:
                self.pixel_picked()

    @property
    def settings(self) -> Json:
        """The value of each control, by name."""
        return {name: control.value for name, control in self.controls.items()}

    def set(self, **settings: object) -> None:
        """Move controls by name, as in `explorer.set(threshold=0.2)`."""
        for name in settings:
            check_choice(name, "A setting", self.controls)
        values = {name: self.controls[name].checked(value) for name, value in settings.items()}
        with self.changing():
            moved = [name for name in values if self.controls[name].value != values[name]]
            for name in moved:
                self.controls[name].value = values[name]
            for name in moved:
                self.setting_changed(name)

    @property
    def work(self) -> Work:
        """The image, the drawing, the settings and the picked pixel. Setting it can be undone."""
        kind, source = type(self).__name__, self.subject.source
        return Work(kind, source, self.shapes, self.settings, self._picked)

    @work.setter
    def work(self, work: Work) -> None:
        if work.source not in (self.example.source, self.subject.source):
            source, given = self.checked(work.source), self.example.source
            is_given = source.name == given.name and np.array_equal(source.image, given.image, True)
            work = replace(work, source=given if is_given else source)
        with self.changing():
            sketch = self._sketch_of(work)
            self.history.leave(self._step_back(moves_controls=True), work.source)
            self._enter_work(sketch, work)

    # What the buttons do.

    def upload(self, image: ImageSource, name: str = "image") -> None:
        """Go on with another image, and an empty drawing."""
        self._go_to(Sketch(self._subject_of(self._open(image, name))))

    def draw(self, shape: Shape) -> None:
        """Add a shape, as a gesture does. A stroke with label 0 removes the strokes it traces."""
        with self.lock:
            sketch = self._sketch
            if getattr(shape.shape if isinstance(shape, OnSlice) else shape, "label", 1) == 0:
                sketch = Sketch(self.subject, without_traced(self.shapes, shape))
                erased = sketch.plus(shape)
                if not np.array_equal(erased.full_drawing(), sketch.full_drawing()):
                    sketch = erased
            else:
                sketch = sketch.plus(shape)
            if sketch.shapes != self.shapes:
                self._go_to(sketch)

    def press(self, button: str) -> None:
        """Press one of the subclass's own buttons."""
        check_choice(button, "A button", self.buttons)
        with self.changing():
            self.buttons[button]()

    @property
    def can_undo(self) -> bool:
        return bool(self.history.past)

    @property
    def can_redo(self) -> bool:
        return bool(self.history.undone)

    def undo(self) -> None:
        """Take back the last change to the drawing, or the last upload, load or reset."""
        self._retrace(self.history.past, self.history.undone)

    def redo(self) -> None:
        """Take back an undo."""
        self._retrace(self.history.undone, self.history.past)

    def reset(self) -> None:
        """Return to the image, the drawing and the settings that the cell's code gave."""
        self.work = self.example

    def save_work(self, path: str | PathLike[str]) -> None:
        """Write the image, the drawing and the settings to one file."""
        write_atomically(path, work_bytes(self.work))

    def load_work(self, path: str | PathLike[str] | bytes) -> None:
        """Go on from a file that `save_work`, or the button, wrote."""
        file = io.BytesIO(path) if isinstance(path, bytes) else Path(path).expanduser()
        self.work = work_for(self.example, read_works(file))

    # What a subclass builds on.

    @property
    def subject(self) -> Subject:
        """The image's working copy, its layer and its truth."""
        return self._sketch.subject

    @property
    def working_drawing(self) -> np.ndarray:
        """The painted labels at working size."""
        return self._sketch.working_drawing

    def swap_image(self, image: np.ndarray, name: str) -> None:
        """Put another image of the same size under the drawing. Undo does not bring the old one."""
        old = self.subject
        source = replace(self._open(image, name, old.truth), geometry=old.source.geometry)
        new = self._subject_of(source)
        new.serial_number = old.serial_number  # the zoom stays too
        self.history.swap(old.source, source)
        with self.changing():
            self._enter(Sketch(new, self.shapes))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Group changes, so that the screen is redrawn once, after the last."""
        with self.lock:
            self._depth, was_stopped = self._depth + 1, False
            try:
                yield
            except KeyboardInterrupt:
                was_stopped = True
                raise
            finally:
                self._note_change(was_stopped)
                self._depth -= 1
                if self._depth == 0:
                    for listener in self.listeners:
                        listener()

    # What the view needs.

    @property
    def holds_upload(self) -> bool:
        """Whether the image is one that the notebook's code did not give. Those have no truth."""
        return self.subject.source is not self.example.source and self.subject.truth is None

    @property
    def is_at_example(self) -> bool:
        is_same_image = self.subject.source is self.example.source
        return is_same_image and self.work.as_json() == self.example.as_json()

    def resume(self, work: Work, history: History) -> None:
        """Go on from remembered work, as if it had never been left."""
        with self.changing():
            sketch = self._sketch_of(work)
            self.history = history
            self._enter_work(sketch, work)

    def checked(self, source: Source) -> Source:
        """An image from outside, made ready for this explorer."""
        image, truth = self.prepare(as_channels(source.image, ndim=self.dimensions)), source.truth
        size = image.shape[: self.dimensions]
        if truth is not None:
            truth = as_labels(truth, size, "truth", self.dimensions == 3).astype(truth.dtype)
        fits = source.geometry and source.geometry.shape[-2:] == size[-2:]  # unless it was cropped
        return replace(source, image=image, truth=truth, geometry=source.geometry if fits else None)

    # How it runs.

    def _open(
        self, source: ImageSource, name: str = "image", truth: ArrayLike | None = None
    ) -> Source:
        if isinstance(source, str | PathLike):
            name = Path(source).stem
        array, details = self.read(source)
        image = as_channels(array, ndim=self.dimensions)
        rgba = as_rgba(image) if self.dimensions == 2 else None
        if rgba is image:
            image = as_viewed(image)
        if not isinstance(source, str | PathLike | bytes):  # the caller may change their array
            image, rgba = image.copy(), None if rgba is None else rgba.copy()
        known = None if truth is None else np.asarray(truth)
        geometry = None
        if isinstance(source, str | PathLike | bytes | Volume):
            with suppress(ValueError):  # a subclass may read a format of its own
                geometry = geometry_of(source)
        return self.checked(Source(image, name, known, rgba, details, geometry))

    def _subject_of(self, source: Source) -> Subject:
        return Subject(source, self.dimensions, self.working_pixels, self.reduce)

    def _sketch_of(self, state: Step | Work) -> Sketch:
        is_current = state.source is self.subject.source
        return Sketch(self.subject if is_current else self._subject_of(state.source), state.shapes)

    def _go_to(self, sketch: Sketch) -> None:
        with self.changing():
            source = sketch.subject.source
            self.history.leave(self._step_back(source is not self.subject.source), source)
            self._enter(sketch)

    def _retrace(self, steps: list[Step], other_way: list[Step]) -> None:
        with self.changing():
            if steps:
                sketch, step = self._sketch_of(steps[-1]), steps.pop()
                other_way.append(self._step_back(step.settings is not None))
                self._enter(sketch)
                self._set_usable(step.settings or {})

    def _step_back(self, moves_controls: bool) -> Step:
        return Step(self.subject.source, self.shapes, self.settings if moves_controls else None)

    def _enter(self, sketch: Sketch) -> None:
        previous, self._sketch = self._sketch, sketch
        if self.subject is not previous.subject:
            self._picked = None
            self.fit_controls()
        self.drawing_changed()

    def _enter_work(self, sketch: Sketch, work: Work) -> None:
        self._enter(sketch)
        self._set_usable(work.settings)
        with suppress(ValueError):
            self.picked = work.picked
        self._set_usable(work.settings)  # a pick may have moved a control

    def _set_usable(self, settings: Json) -> None:
        usable = {}
        for name, value in settings.items():
            with suppress(KeyError, TypeError, ValueError):  # it may not suit this image
                usable[name] = self.controls[name].checked(value)
        self.set(**usable)

    def _note_change(self, was_stopped: bool) -> None:
        """Called before the listeners are."""
