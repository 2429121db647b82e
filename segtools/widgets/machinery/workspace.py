"""What a student puts into an explorer: an image, a drawing and settings, and their history."""

import copy
import inspect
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

from segtools import inputs
from segtools.files import Geometry, Volume, geometry_of, load_image, write_atomically
from segtools.resizing import shrink
from segtools.shapes import Shape, Shapes, as_code, as_shapes, check_fit
from segtools.shapes.erasing import with_shape
from segtools.widgets.controls import Control
from segtools.widgets.machinery.subject import Source, Subject
from segtools.widgets.wire import Json
from segtools.widgets.work import Work, read_works, work_bytes, work_for

ImageSource = ArrayLike | str | PathLike[str] | bytes
# Where Undo or Redo leads: to another drawing on the same image, or to other work altogether.
Step = tuple[Shape, ...] | Work
UNDO_STEPS = 100


class Workspace:
    """The part of an explorer that knows of no method and of no browser."""

    dimensions: ClassVar[int] = 2
    takes_any_channels: ClassVar[bool] = False
    working_pixels: ClassVar[int] = 400_000
    default_controls: ClassVar[Mapping[str, Control]] = {}  # each is a keyword of the constructor
    buttons: Mapping[str, Callable[[], None]] = {}

    def __init_subclass__(cls) -> None:
        """Let help, and the manual, list the controls among the arguments."""
        _, *own = inspect.signature(cls.__init__).parameters.values()
        if cls.__init__ is Workspace.__init__:
            own[3:] = [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=control.value)
                for name, control in cls.default_controls.items()
            ]
        cls.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        truth: ArrayLike | None = None,
        controls: Mapping[str, Control] | None = None,
        buttons: Mapping[str, Callable[[], None]] | None = None,
        **settings: Any,
    ) -> None:
        self.controls: Json = {**copy.deepcopy(self.default_controls), **(controls or {})}
        self.buttons = dict(buttons or self.buttons)
        self.on_change: Callable[[bool], None] = lambda was_stopped: None
        self.lock = threading.RLock()  # JupyterLab may deliver gestures while a cell runs
        self.past: list[Step] = []
        self.undone: list[Step] = []
        self._depth, self._is_stale = 0, True
        self._picked: tuple[int, ...] | None = None
        self.subject = self._subject_of(self._open(image, truth=truth))
        self._shapes = check_fit(as_shapes(shapes), self.subject.size)
        self.fit_controls()
        if given := {name: value for name, value in settings.items() if value is not None}:
            self.set(**given)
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
        return image if self.takes_any_channels or self.dimensions == 3 else inputs.as_image(image)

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
        return self._shapes

    @shapes.setter
    def shapes(self, shapes: Shapes) -> None:
        self._go_to(as_shapes(shapes))

    @property
    def code(self) -> str:
        """The drawing as Python that runs when pasted. It names the shapes `drawn`."""
        return as_code(self.shapes)

    @property
    def drawing(self) -> np.ndarray:
        """The painted labels at full size."""
        return self.subject.drawing(self.shapes, self.subject.size)

    @property
    def working_drawing(self) -> np.ndarray:
        """The painted labels at working size."""
        return self.subject.drawing(self.shapes, self.subject.working_size)

    @property
    def seeds(self) -> np.ndarray:
        """The drawing as labels, with 0 where nothing is drawn."""
        return self.drawing.astype(np.int16)  # signed, so that -1 can mask

    @property
    def roi(self) -> np.ndarray:
        """True wherever something is drawn."""
        return self.drawing > 0

    @property
    def picked(self) -> tuple[int, ...] | None:
        """The pixel that was clicked last, as (row, column), or (plane, row, column)."""
        return self._picked

    @picked.setter
    def picked(self, point: Sequence[int] | None) -> None:
        if point is not None:
            names = ("plane", "row", "column")[-self.dimensions :]
            places = zip(point, names, self.subject.size, strict=True)
            point = tuple(inputs.as_count(at, name, 0, side - 1) for at, name, side in places)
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
            inputs.check_choice(name, "A setting", self.controls)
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
        if work.source not in (self.example.source, self.subject.source):  # it is from a file
            source, given = self.checked(work.source), self.example.source
            is_given = source.name == given.name and np.array_equal(source.image, given.image, True)
            work = replace(work, source=given if is_given else source)
        self._go_to(work)

    # What the buttons do.

    def upload(self, image: ImageSource, name: str = "image") -> None:
        """Go on with another image, and an empty drawing."""
        self._go_to(Work(self.work.kind, self._open(image, name)))

    def draw(self, shape: Shape) -> None:
        """Add a shape, as a gesture does. A stroke with label 0 removes the strokes it traces."""
        with self.lock:
            if (shapes := with_shape(self.shapes, shape, self.subject.size)) != self.shapes:
                self._go_to(shapes)

    def press(self, button: str) -> None:
        """Press one of the subclass's own buttons."""
        inputs.check_choice(button, "A button", self.buttons)
        with self.changing():
            self.buttons[button]()

    def undo(self) -> None:
        """Take back the last change to the drawing, or the last upload, load or reset."""
        self._retrace(self.past, self.undone)

    def redo(self) -> None:
        """Take back an undo."""
        self._retrace(self.undone, self.past)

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

    # What a subclass, and the view, build on.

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
                self._depth, self._is_stale = self._depth - 1, True
                if self._depth == 0:
                    self.on_change(was_stopped)

    def swap_image(self, image: np.ndarray, name: str) -> None:
        """Put another image of the same size under the drawing. Undo does not bring the old one."""
        old = self.subject
        with self.changing():
            self.enter(replace(self.work, source=self._open(image, name, old.truth)))
            self.subject.serial_number = old.serial_number  # the zoom stays too

    def enter(self, step: Step) -> Step:
        """Change the state, with no entry in the history. Return the step that leads back."""
        with self.changing():
            back = self.work if isinstance(step, Work) else self.shapes
            work = step if isinstance(step, Work) else replace(self.work, shapes=step)
            is_new = work.source is not self.subject.source
            subject = self._subject_of(work.source) if is_new else self.subject
            self.subject, self._shapes = subject, check_fit(work.shapes, subject.size)
            if is_new:
                self._picked = None
                self.fit_controls()
            self.drawing_changed()
            if work is step:
                self._set_usable(work.settings)
                with suppress(ValueError):
                    self.picked = work.picked
                self._set_usable(work.settings)  # a pick may have moved a control
            return back

    def checked(self, source: Source) -> Source:
        """An image from outside, made ready for this explorer."""
        image = self.prepare(inputs.as_channels(source.image, ndim=self.dimensions))
        size, truth = image.shape[: self.dimensions], source.truth
        if truth is not None:
            truth = inputs.as_labels(truth, size, "truth", len(size) == 3).astype(truth.dtype)
        fits = source.geometry and source.geometry.shape[-2:] == size[-2:]  # unless it was cropped
        return replace(source, image=image, truth=truth, geometry=source.geometry if fits else None)

    # How it runs.

    def _open(
        self, source: ImageSource, name: str = "image", truth: ArrayLike | None = None
    ) -> Source:
        if isinstance(source, str | PathLike):
            name = Path(source).stem
        array, details = self.read(source)
        image = inputs.as_channels(array, ndim=self.dimensions)
        rgba = inputs.as_rgba(image) if self.dimensions == 2 else None
        if rgba is image:
            image = inputs.as_viewed(image)
        if not isinstance(source, str | PathLike | bytes):  # the caller may change their array
            image, rgba = image.copy(), None if rgba is None else rgba.copy()
        geometry = None
        if isinstance(source, str | PathLike | bytes | Volume):
            with suppress(ValueError):  # a subclass may read a format of its own
                geometry = geometry_of(source)
        known = None if truth is None else np.asarray(truth)
        return self.checked(Source(image, name, known, rgba, details, geometry))

    def _subject_of(self, source: Source) -> Subject:
        return Subject(source, self.dimensions, self.working_pixels, self.reduce)

    def _go_to(self, step: Step) -> None:
        with self.changing():
            left = self.subject.source
            self.past, self.undone = [*self.past[1 - UNDO_STEPS :], self.enter(step)], []
            if self.subject.source is not left:  # one earlier photo is kept, to bound the memory
                while any(isinstance(old, Work) and old.source is not left for old in self.past):
                    del self.past[0]

    def _retrace(self, steps: list[Step], other_way: list[Step]) -> None:
        with self.changing():
            if steps:
                other_way.append(self.enter(steps.pop()))

    def _set_usable(self, settings: Json) -> None:
        usable = {}
        for name, value in settings.items():
            with suppress(KeyError, TypeError, ValueError):  # it may not suit this image
                usable[name] = self.controls[name].checked(value)
        self.set(**usable)
