"""An explorer's state: a photo, a drawing, controls, and the result that follows from them.

Nothing here knows of a browser. `view.py` shows the state, and turns gestures into calls on it.
"""

import io
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from segtools.files import cutout_png, load_image, mask_png, write_atomically
from segtools.files.pictures import palette_png_bytes
from segtools.inputs import (
    as_channels,
    as_count,
    as_image,
    as_labels,
    as_rgba,
    as_viewed,
    check_choice,
    has_no_data,
    valid_pixels,
)
from segtools.plots.layers import Layer, Photo, Raster, Regions, Selection
from segtools.plots.panels import Chart, Panel, Picture
from segtools.resizing import enlarge_mask, resample_labels, shrink
from segtools.results import Result
from segtools.shapes import OnSlice, Shape, Shapes, as_shapes, check_on_image
from segtools.shapes.erasing import without_traced
from segtools.widgets.controls import Control
from segtools.widgets.sketch import Sketch, Source, Subject, read_only
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Frame
from segtools.widgets.work import Json, Work, as_code, read_work, work_bytes

if TYPE_CHECKING:
    from segtools.widgets.canvas import Canvas
    from segtools.widgets.view import View

__all__ = ["Explorer", "Files", "Hint", "ImageSource", "Shapes"]

ImageSource = ArrayLike | str | PathLike[str] | bytes
Files = dict[str, Callable[[], bytes]]
UNDO_STEPS = 100
STOPPED = "Stopped before the end. Your drawing is kept: draw or move a control to go on."


class Hint(ValueError):
    """There is no result yet, through no mistake. It shows as a message, and not as an error."""


@dataclass(frozen=True)
class _Step:
    """A state that Undo or Redo leads to. A stroke leaves the settings alone, and has None."""

    sketch: Sketch
    settings: Json | None = None


class Explorer:
    """An image to draw on, with a method that answers each gesture and each control.

    Large photos are explored at a working size. `image`, `shapes`, `roi`, `seeds`, `labels` and
    `mask` always speak of the full size, and so do downloads.

    A subclass passes its controls to the constructor and defines `solve` and `show`.
    docs/explorers.md describes the rest.
    """

    tools: Sequence[str | Tool] = ("rectangle", "lasso", "polygon", "brush", "eraser")
    label_names: Sequence[str] = ("ROI",)
    dimensions: ClassVar[int] = 2
    takes_any_channels: ClassVar[bool] = False
    working_pixels: ClassVar[int] = 400_000
    solves_at_full_size: ClassVar[bool] = True
    display_controls: ClassVar[Sequence[str]] = ()  # moving these does not call `solve` again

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
        self._depth = 0
        self._picked: tuple[int, ...] | None = None
        self._undone: list[_Step] = []
        self._history: list[_Step] = []
        self._solutions: dict[bool, tuple[object, Any]] = {}
        self._frames: Sequence[Frame] = ()
        self._full_labels: np.ndarray | None = None  # of the frames, while one pans over them
        self._error, self._is_stale = "", True
        self._view: View | None = None
        self._sketch = Sketch(self._open(image, truth=truth), as_shapes(shapes))
        self.fit_controls()
        self.example = self.work

    # What a subclass defines.

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        """Run the method. `drawing` holds the painted labels, and 0 elsewhere."""
        raise NotImplementedError

    def show(self, result: Any) -> Frame | Sequence[Frame]:
        """The panels for a result at working size. Several frames make a replay."""
        raise NotImplementedError

    def labels_in(self, result: Any) -> np.ndarray:
        """The segmentation within a result: a Boolean mask, or labels."""
        return result.labels

    def background_in(self, result: Any) -> int:
        """The highest label that is not part of `mask`."""
        if isinstance(result, Result):
            return int(result.labels[~result.mask].max(initial=0))  # type: ignore[attr-defined]
        return 1

    def call(self) -> str:
        """The line of Python that equals the current settings."""
        return ""

    def files(self) -> Files:
        """What can be saved: each file's name, and a function that makes its contents."""
        return self.mask_files(lambda: self.labels)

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

    def empty_panels(self, before: Sequence[Panel]) -> list[Panel]:
        """What to show with no result. The panels from `before` keep their places, blank, so that
        the photo does not jump under the pen."""
        if self.dimensions == 3:
            planes = [each.plane for each in before if isinstance(each, Picture) and each.plane]
            middles = {axis: side // 2 for axis, side in enumerate(self.subject.size)}
            indices = middles | {a: min(i, self.subject.size[a] - 1) for a, i in planes}
            return [self.slice_panel("Draw here", axis, index) for axis, index in indices.items()]
        nothing = Selection(np.zeros(self.subject.working_size, bool))
        others = [
            Picture("", self.subject.photo, nothing)
            if isinstance(panel, Picture)
            else Chart("", panel.xlabel, panel.ylabel, aspect=panel.aspect)
            for panel in before[1:]
        ]
        return [self.drawing_panel("Draw here"), *others]

    def fit_controls(self) -> None:
        """Adapt to a new image, for instance the controls' ranges."""

    def setting_changed(self, name: str) -> None:
        """Follow a control that has moved."""

    def drawing_changed(self) -> None:
        """Follow a change of the drawing or of the image."""

    def pixel_picked(self) -> None:
        """Follow a click on a picture, which is in `picked`."""

    def chart_clicked(self, chart: Chart, x: float, y: float) -> None:
        """Follow a click on a chart, for instance by setting `picked`."""

    # What the next cell reads and sets.

    @property
    def image(self) -> np.ndarray:
        """The image, at full size. Setting it to an array or a file clears the drawing."""
        return self.subject.image

    @image.setter
    def image(self, image: ImageSource) -> None:
        self.upload(image)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """What is drawn, in order. To draw without a mouse, set it to shapes or to seeds."""
        return self._sketch.shapes

    @shapes.setter
    def shapes(self, shapes: Shapes) -> None:
        self._go_to(_Step(Sketch(self.subject, as_shapes(shapes))))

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
    def result(self) -> Any:
        """What the method returned: at full size, or at working size if `call` says so."""
        result = self._solution(self.subject.is_reduced and self.solves_at_full_size)
        return read_only(result) if isinstance(result, np.ndarray) else result

    @property
    def labels(self) -> np.ndarray:
        """The segmentation."""
        return self.enlarged(self.labels_in(self.result))

    @property
    def mask(self) -> np.ndarray:
        """True on the object, as in the result's own `mask`."""
        return _object_in(self.labels, self.background_in(self.result))

    @property
    def has_result(self) -> bool:
        """Whether `result`, `labels` and `mask` can be read. If not, the screen says why."""
        try:
            _ = self.result
        except ValueError:
            return False
        return True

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
    def frames(self) -> Sequence[Frame]:
        """What is on screen. Several frames make a replay, which rests on the last."""
        with self.lock:
            if self._is_stale:
                self._draw_frames()
            return self._frames

    @property
    def message(self) -> str:
        """The text under the panels."""
        return self.frames[-1].message

    @property
    def error(self) -> str:
        """The sentence that says why there is no result, if there is none."""
        return self._error if self.frames else ""

    # What the buttons do.

    def upload(self, image: ImageSource, name: str = "image") -> None:
        """Go on with another image, and an empty drawing."""
        self._go_to(_Step(Sketch(self._open(image, name))))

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
                self._go_to(_Step(sketch))

    def press(self, button: str) -> None:
        """Press one of the subclass's own buttons."""
        check_choice(button, "A button", self.buttons)
        with self.changing():
            self.buttons[button]()

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        """Take back the last change to the drawing, or the last upload, load or reset."""
        self._retrace(self._history, self._undone)

    def redo(self) -> None:
        """Take back an undo."""
        self._retrace(self._undone, self._history)

    def reset(self) -> None:
        """Return to the image, the drawing and the settings that the cell's code gave."""
        self.work = self.example

    def download(self, kind: str = "mask") -> tuple[str, bytes]:
        """The name and the contents of the file that the button "Save `kind`" gives."""
        with self.lock:
            files = {Path(name).stem: (name, make) for name, make in self.files().items()}
            files["work"] = "work.segtools", lambda: work_bytes(self.work)
            check_choice(kind, "A download", files)
            name, make = files[kind]
            return self.file_name(name), make()

    def save_work(self, path: str | PathLike[str]) -> None:
        """Write the image, the drawing and the settings to one file."""
        write_atomically(path, work_bytes(self.work))

    def load_work(self, path: str | PathLike[str] | bytes) -> None:
        """Go on from a file that `save_work`, or the button, wrote."""
        work = read_work(io.BytesIO(path) if isinstance(path, bytes) else Path(path).expanduser())
        if work.kind != type(self).__name__:
            raise ValueError(f"This work belongs in a {work.kind}, not a {type(self).__name__}.")
        self.work = work

    @property
    def work(self) -> Work:
        """The image, the drawing, the settings and the picked pixel. Setting it can be undone."""
        kind, source = type(self).__name__, self.subject.source
        return Work(kind, source, self.shapes, self.settings, self._picked)

    @work.setter
    def work(self, work: Work) -> None:
        subject, source = self.subject, work.source
        if source is self.example.source and source is not subject.source:
            subject = Subject(source, self.dimensions, self.working_pixels, self.reduce)
        elif source is not subject.source:  # it comes from a file, and is checked like any image
            subject = self._subject_of(source)
        with self.changing():
            self._go_to(_Step(Sketch(subject, work.shapes), work.settings))
            with suppress(ValueError):
                self.picked = work.picked
            self._set_usable(work.settings)  # a pick may have moved a control

    # What a subclass builds on.

    @property
    def subject(self) -> Subject:
        """The image's working copy, its layer and its truth."""
        return self._sketch.subject

    @property
    def working_drawing(self) -> np.ndarray:
        """The painted labels at working size."""
        return self._sketch.working_drawing

    @property
    def preview(self) -> Any:
        """The result at working size, which `show` gets."""
        return self._solution(full_size=False)

    def drawing_panel(self, title: str, *layers: Layer) -> Picture:
        """The photo with the drawing on it."""
        return Picture(title, self.subject.photo, self._tint(self.working_drawing), *layers)

    def slice_panel(
        self, title: str, axis: int, index: int, *layers: Layer, aspect: float | None = None
    ) -> Picture:
        """One slice of a volume, with `layers` and the drawing on it. It can be painted on."""
        shown, values, drawing = (
            np.moveaxis(volume, axis, 0)[index]
            for volume in (self.subject.shown, self.subject.working, self.working_drawing)
        )
        layers = Photo(shown, values), *layers, self._tint(drawing)
        return Picture(title, *layers, aspect=aspect, plane=(axis, index))

    def enlarged(self, labels: np.ndarray) -> np.ndarray:
        """A mask or labels at the image's full size, with 0 where there is no data."""
        if labels.shape == self.subject.size:
            return labels.copy()
        grow = enlarge_mask if labels.dtype == bool else resample_labels
        large = grow(labels, self.subject.size)
        return large * valid_pixels(self.image) if has_no_data(self.image) else large

    def mask_files(
        self,
        labels: Callable[[], np.ndarray],
        name: str = "",
        background: Callable[[], int] | None = None,
    ) -> Files:
        """A mask and a cut-out of full-size `labels`, for `files`. `name` tells several apart."""

        def found() -> tuple[np.ndarray, np.ndarray]:
            each = labels()
            inside = _object_in(
                each, background() if background else self.background_in(self.result)
            )
            if not inside.any():
                raise ValueError("Nothing is selected, so the file would be blank.")
            return each, inside

        def mask() -> bytes:
            each, inside = found()
            return palette_png_bytes(each) if each.max() > 2 else mask_png(inside)

        def cut_out() -> bytes:
            rgba, inside = self.subject.source.rgba, found()[1] & valid_pixels(self.image)
            return cutout_png(self.subject.shown if rgba is None else as_viewed(rgba), inside)

        return {f"{name} mask.png".strip(): mask, f"{name} cut-out.png".strip(): cut_out}

    def file_name(self, ending: str) -> str:
        """A download's name: the image's own, and then `ending`."""
        return self.subject.name + "-" + re.sub(r"[^\w.]+", "-", ending).strip("-").lower()

    def swap_image(self, image: np.ndarray, name: str) -> None:
        """Put another image of the same size under the drawing. Undo does not bring the old one."""
        old, new = self.subject, self._open(image, name, self.subject.truth)
        for steps in (self._history, self._undone):
            steps[:] = [
                _Step(Sketch(new, step.sketch.shapes))
                if step.sketch.subject is old and step.settings is None
                else step
                for step in steps
            ]
        with self.changing():
            self._enter(_Step(Sketch(new, self.shapes)))

    def magnified(
        self, layer: Raster, crop: Callable[[np.ndarray], np.ndarray], patient: bool
    ) -> Raster | None:
        """A layer of the working size at full size, as far as `crop` keeps, for a zoomed picture.

        It is None if there is no such layer, or if that takes a solve and `patient` is False.
        """
        if layer is self.subject.photo:
            return Photo(crop(self.subject.shown), crop(self.image))
        if isinstance(layer, Regions) and layer.indices is self.working_drawing:
            return self._tint(crop(self._sketch.full_drawing()))
        if not patient or self.error or not isinstance(layer, Regions | Selection):
            return None
        with suppress(ValueError):  # an empty drawing has no result
            small = self.labels_in(self.preview)
            for view in (np.asarray, _object_in, lambda labels: labels * (labels > 1)):
                if np.array_equal(layer.showing(view(small)).indices, layer.indices):
                    self._full_labels = (
                        self.labels if self._full_labels is None else self._full_labels
                    )
                    return layer.showing(view(crop(self._full_labels)))
        return None

    def drop_results(self) -> None:
        """Free the solutions. They are found again if they are needed."""
        self._solutions, self._full_labels = {}, None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Group changes, so that the screen is redrawn once, after the last."""
        with self.lock:
            self._depth += 1
            try:
                yield
                self._is_stale = True
            except KeyboardInterrupt:  # redrawing would start the stopped work again
                self._show_no_result(STOPPED)
                raise
            except Exception:
                self._is_stale = True
                raise
            finally:
                self._depth -= 1
                if self._depth == 0:
                    for listener in self.listeners:
                        listener()

    # How a notebook shows it.

    @property
    def view(self) -> "View":
        """The link to the browser. What the explorer holds when it is made is the `example`."""
        from segtools.widgets.view import View  # an explorer that is never shown needs no widget

        if self._view is None or self._view.is_closed:
            self.example = self.work
            self._history.clear()
            self._view = View(self)
            self._view.redraw()
        return self._view

    @property
    def widget(self) -> "Canvas":
        """The ipywidget, for a layout of your own."""
        return self.view.canvas

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell to explore>"

    def _ipython_display_(self) -> None:
        self.view.display()

    def _repr_mimebundle_(self, **_: object) -> tuple[Json, Json]:
        return self.view.bundle()

    # How it runs.

    def _open(
        self, source: ImageSource, name: str = "image", truth: ArrayLike | None = None
    ) -> Subject:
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
        return self._subject_of(Source(image, name, known, rgba, details))

    def _subject_of(self, source: Source) -> Subject:
        image, truth = self.prepare(as_channels(source.image, ndim=self.dimensions)), source.truth
        size = image.shape[: self.dimensions]
        if truth is not None:
            truth = as_labels(truth, size, "truth", self.dimensions == 3).astype(truth.dtype)
        checked = replace(source, image=image, truth=truth)
        return Subject(checked, self.dimensions, self.working_pixels, self.reduce)

    def _go_to(self, step: _Step) -> None:
        with self.changing():
            if step.sketch.subject is not self.subject:  # one photo back, to bound the memory
                self._history = [old for old in self._history if old.sketch.subject is self.subject]
            self._history = [*self._history[1 - UNDO_STEPS :], self._way_back_from(step)]
            self._undone = []
            self._enter(step)

    def _retrace(self, steps: list[_Step], other_way: list[_Step]) -> None:
        with self.changing():
            if steps:
                other_way.append(self._way_back_from(steps[-1]))
                self._enter(steps.pop())

    def _way_back_from(self, step: _Step) -> _Step:
        moves_controls = step.settings is not None or step.sketch.subject is not self.subject
        return _Step(self._sketch, self.settings if moves_controls else None)

    def _enter(self, step: _Step) -> None:
        previous, self._sketch = self._sketch, step.sketch
        previous.drop_painting()
        self.drop_results()
        if self.subject is not previous.subject:
            self._picked = None
            self.fit_controls()
        self.drawing_changed()
        self._set_usable(step.settings or {})

    def _set_usable(self, settings: Json) -> None:
        usable = {}
        for name, value in settings.items():
            with suppress(KeyError, TypeError, ValueError):  # it may not suit this image
                usable[name] = self.controls[name].checked(value)
        self.set(**usable)

    def _solution(self, full_size: bool) -> Any:
        with self.lock:
            key = [v for name, v in self.settings.items() if name not in self.display_controls]
            if self._solutions.get(full_size, (None,))[0] != key:
                self._solutions.pop(full_size, None)
                check_on_image(self.shapes, self.subject.size)
                image = self.image if full_size else self.subject.working
                drawing = self._sketch.full_drawing() if full_size else self.working_drawing
                self._solutions[full_size] = key, self.solve(image, drawing)
            return self._solutions[full_size][1]

    def _draw_frames(self) -> None:
        self._full_labels = None
        try:
            shown = self.show(self.preview)
            self._frames, self._error = [shown] if isinstance(shown, Frame) else shown, ""
            self._is_stale = False
        except Hint as hint:
            self._show_no_result("", str(hint))
        except ValueError as refusal:
            if self._is_unfinished():
                self._show_no_result("", str(refusal))
            else:
                self._show_no_result(str(refusal))
        except MemoryError:
            self._show_no_result("There is not enough memory for this. Use a smaller image.")
        except BaseException as error:
            stopped = isinstance(error, KeyboardInterrupt)
            self._show_no_result(STOPPED if stopped else f"Stopped by {error!r}.")
            raise

    def _is_unfinished(self) -> bool:
        """An empty canvas is no mistake, and nor is the first of the two labels that are needed."""
        if not self.shapes:
            return bool(self.tools)
        highest = self.working_drawing.max()
        has_one = highest > 0 and np.isin(self.working_drawing, (0, highest)).all()
        return len(self.label_names) > 1 and bool(has_one)

    def _show_no_result(self, error: str, message: str = "") -> None:
        before = self._frames[-1] if self._frames else Frame(())
        self._frames = [Frame(self.empty_panels(before.panels), message, before.columns)]
        self._error, self._is_stale = error, False

    def _tint(self, drawing: np.ndarray) -> Regions:
        return Regions(drawing, opacity=0.25 if len(self.label_names) == 1 else 0.75)


def _object_in(labels: np.ndarray, background: int = 1) -> np.ndarray:
    return labels if labels.dtype == bool else labels > background
