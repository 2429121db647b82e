"""What all explorers share: a photo, a drawing, controls, and the result that follows from them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

from segtools.files import cutout_png, load_image, mask_png
from segtools.inputs import as_count, as_image, as_labels, check_choice
from segtools.pictures import palette_png_bytes
from segtools.plots.figures import draw_figure, picture_bundle
from segtools.plots.layers import Layer, Regions, Selection
from segtools.plots.panels import Chart, Picture
from segtools.resizing import enlarge_mask, resample_labels, shrink
from segtools.shapes import Polygon, Shape, as_shapes
from segtools.widgets.canvas import Canvas
from segtools.widgets.controls import set_value, value_of
from segtools.widgets.sketch import Sketch, Subject, read_only, shape_from
from segtools.widgets.wire import Frame, Json

ImageSource = ArrayLike | str | PathLike[str] | bytes
Shapes = Shape | Iterable[Shape]
UNDO_STEPS = 100
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Explorer:
    """An image to draw on, with a method that answers each gesture and each control.

    Large photos are explored at a working size. `image`, `shapes`, `roi`, `seeds`, `labels` and
    `mask` always speak of the full size, and so do downloads.

    A subclass passes its controls to the constructor and defines `solve` and `show`.
    docs/contributing.md describes the rest.
    """

    tools: ClassVar[Sequence[str]] = ("rectangle", "lasso", "polygon", "brush", "eraser")
    label_names: ClassVar[Sequence[str]] = ("ROI",)
    downloads: ClassVar[Sequence[str]] = ("mask", "cut-out")
    working_pixels: ClassVar[int] = 400_000
    solves_at_full_size: ClassVar[bool] = True
    display_controls: ClassVar[Sequence[str]] = ()  # these change the picture, not the result

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        truth: ArrayLike | None = None,
        controls: Mapping[str, ipywidgets.Widget] | None = None,
        buttons: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        self.controls = dict(controls or {})
        self.error = ""  # the sentence that the widget shows, if any
        self._buttons = dict(buttons or {})
        self._lock = threading.RLock()  # JupyterLab may deliver gestures while a cell runs
        self._depth = 0
        self._picked: tuple[int, int] | None = None
        self._history: deque[tuple[Subject, tuple[Shape, ...]]] = deque(maxlen=UNDO_STEPS)
        self._solutions: dict[bool, tuple[object, Any]] = {}
        self._frames: Sequence[Frame] = ()
        self._sketch = Sketch(self._subject_from(image, truth=truth), as_shapes(shapes))
        self.canvas = Canvas(
            self._respond,
            tools=list(self.tools),
            labels=list(self.label_names),
            buttons=list(self._buttons),
            downloads=list(self.downloads),
        )
        row = ipywidgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = ipywidgets.VBox([row, self.canvas]).add_class("segtools-explorer")
        self.widget.add_class(type(self).__name__)
        with self._change():
            self.fit_controls()
        for control in self.controls.values():
            control.observe(self._control_changed, "value")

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

    def call(self) -> str:
        """The line of Python that equals the current settings."""
        return ""

    def prepare(self, image: np.ndarray) -> np.ndarray:
        """Convert a new image for this method, or refuse it with a ValueError."""
        return image

    def reduce(self, image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """The working copy of a large image."""
        return shrink(image, shape)

    def fit_controls(self) -> None:
        """Adapt the controls' ranges to a new image."""

    def scene_details(self) -> Json:
        """Anything more that the browser should know."""
        return {}

    # What the next cell reads and sets.

    @property
    def image(self) -> np.ndarray:
        """The image, at full size. Setting it to an array or a file clears the drawing."""
        return self.subject.image

    @image.setter
    def image(self, image: ImageSource) -> None:
        self._go_to(Sketch(self._subject_from(image)))

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """What is drawn, in order. Set it to draw without a mouse."""
        return self._sketch.shapes

    @shapes.setter
    def shapes(self, shapes: Shapes) -> None:
        self._go_to(Sketch(self.subject, as_shapes(shapes)))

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
        with self._lock:
            result = self._solution(self.subject.is_reduced and self.solves_at_full_size)
        return read_only(result) if isinstance(result, np.ndarray) else result

    @property
    def labels(self) -> np.ndarray:
        """The segmentation."""
        found = self.labels_in(self.result)
        if found.dtype == bool:
            return enlarge_mask(found, self.image.shape)
        return resample_labels(found, self.image.shape).copy()

    @property
    def mask(self) -> np.ndarray:
        """True on the object. Of several labels, 1 is the background."""
        return _object_in(self.labels)

    @property
    def picked(self) -> tuple[int, int] | None:
        """The pixel that was clicked last, as (row, column)."""
        return self._picked

    @picked.setter
    def picked(self, point: tuple[int, int] | None) -> None:
        if point is not None:
            rows, columns = self.image.shape[:2]
            row, column = point
            point = as_count(row, "row", 0, rows - 1), as_count(column, "column", 0, columns - 1)
        with self._change():
            self._picked = point

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each control, by name."""
        return {name: value_of(control) for name, control in self.controls.items()}

    def set(self, **settings: object) -> None:
        """Move controls by name, as in `explorer.set(threshold=0.2)`."""
        with self._change():
            for name, value in settings.items():
                check_choice(name, "A setting", self.controls)
                set_value(self.controls[name], value)

    def undo(self) -> None:
        """Take back the last change to the drawing, or the last upload."""
        if self._history:
            with self._change():
                self._enter(Sketch(*self._history.pop()))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell to explore>"

    def _repr_mimebundle_(self, **_: object) -> tuple[Json, Json]:
        """The live widget, and a still picture for readers that cannot run it."""
        frame = self._frames[-1]
        titles = "; ".join(panel.title for panel in frame.panels)
        alt = f"Still picture of an interactive explorer: {titles}."
        data, metadata = picture_bundle(draw_figure(frame.panels, frame.columns), alt)
        live, host_metadata = self.canvas._repr_mimebundle_() or ({}, {})
        view = live[_WIDGET_VIEW] | {"model_id": self.widget.model_id}
        return data | {_WIDGET_VIEW: view, "text/plain": repr(self)}, metadata | host_metadata

    # What `show` builds on.

    @property
    def subject(self) -> Subject:
        """The image's working copy, its layer and its truth."""
        return self._sketch.subject

    @property
    def working_drawing(self) -> np.ndarray:
        """The painted labels at working size."""
        return self._sketch.working_drawing

    def drawing_panel(self, title: str, *layers: Layer) -> Picture:
        """The photo with the drawing on it."""
        opacity = 0.25 if len(self.label_names) == 1 else 0.75
        drawing = Regions(self.working_drawing, opacity=opacity)
        return Picture(title, self.subject.photo, drawing, *layers)

    # How it runs.

    def _subject_from(
        self, source: ImageSource, name: str = "image", truth: ArrayLike | None = None
    ) -> Subject:
        if isinstance(source, str | PathLike | bytes):
            name = name if isinstance(source, bytes) else Path(source).stem
            image = self.prepare(as_image(load_image(source)))
        else:
            image = self.prepare(as_image(source)).copy()
        if truth is not None:
            truth = as_labels(truth, image.shape, "truth").astype(np.asarray(truth).dtype)
        return Subject(image, name, truth, self.working_pixels, self.reduce)

    def _go_to(self, sketch: Sketch) -> None:
        with self._change():
            if sketch.subject is not self.subject:  # undo reaches back one photo, to bound memory
                kept = [entry for entry in self._history if entry[0] is self.subject]
                self._history = deque(kept, maxlen=UNDO_STEPS)
            self._history.append((self.subject, self.shapes))
            self._enter(sketch)

    def _enter(self, sketch: Sketch) -> None:
        previous, self._sketch = self._sketch, sketch
        self._solutions.clear()
        if sketch.subject is not previous.subject:
            self._picked = None
            self.fit_controls()

    def _solution(self, full_size: bool) -> Any:
        key = [value for name, value in self.settings.items() if name not in self.display_controls]
        if self._solutions.get(full_size, (None,))[0] != key:
            image = self.image if full_size else self.subject.working
            drawing = self._sketch.full_drawing() if full_size else self.working_drawing
            self._solutions[full_size] = key, self.solve(image, drawing)
        return self._solutions[full_size][1]

    @contextmanager
    def _change(self) -> Iterator[list[str]]:
        """Redraw once, after the outermost change. Sentences put in the list show as errors."""
        with self._lock:
            problems: list[str] = []
            self._depth += 1
            try:
                yield problems
            finally:
                self._depth -= 1
                if self._depth == 0:
                    self._redraw(problems)

    def _redraw(self, problems: list[str]) -> None:
        hint = ""
        try:
            shown = self.show(self._solution(full_size=False))
            self._frames = [shown] if isinstance(shown, Frame) else shown
        except BaseException as error:
            expected = isinstance(error, ValueError)
            if expected and not self.shapes:
                hint = str(error)  # an empty canvas is not a mistake
            else:
                problems.append(str(error) if expected else f"Stopped by {error!r}.")
            self._frames = [self._frame_without_result(hint)]
            if not expected:
                raise
        finally:
            self.error = problems[0] if problems else ""
            last = self.shapes[-1] if self.shapes else None
            self.canvas.show(
                self._frames,
                error=self.error,
                call=self.call(),
                shape=list(self.image.shape[:2]),
                subject=self.subject.serial_number,
                name=self.subject.name,
                canUndo=bool(self._history),
                nodes=np.asarray(last.points).tolist() if isinstance(last, Polygon) else [],
                **self.scene_details(),
            )

    def _frame_without_result(self, message: str) -> Frame:
        """Keep the other panels' places, so that the photo does not jump under the pen."""
        before = self._frames[-1] if self._frames else Frame(())
        nothing = Selection(np.zeros(self.subject.photo.shape, bool))
        others = [
            Picture("", self.subject.photo, nothing)
            if isinstance(panel, Picture)
            else Chart("", panel.xlabel, panel.ylabel, aspect=panel.aspect)
            for panel in before.panels[1:]
        ]
        return Frame([self.drawing_panel("Draw here"), *others], message, before.columns)

    def _control_changed(self, change: Any) -> None:
        if any("value" in control._property_lock for control in self.controls.values()):
            self.canvas.announce_change()  # one was moved in the browser, where more may follow
        else:
            with self._change():
                pass

    def _respond(self, events: list[Json]) -> tuple[str, bytes] | None:
        file = None
        with self._change() as problems:
            for event in events:
                try:
                    file = self._handle(event) or file
                except (ValueError, MemoryError) as error:
                    about = f"{event['name']}: " if event["type"] == "upload" else ""
                    problems.append(f"{about}{error}")
        return file

    def _handle(self, event: Json) -> tuple[str, bytes] | None:
        if event.get("subject", self.subject.serial_number) != self.subject.serial_number:
            return None  # a gesture on a photo that has since been replaced
        match event["type"]:
            case "draw":
                self._go_to(self._sketch.plus(shape_from(event)))
            case "nodes" if self.shapes:
                self.shapes = (*self.shapes[:-1], Polygon(event["points"], self.shapes[-1].label))
            case "pick":
                self.picked = event["point"]
            case "undo":
                self.undo()
            case "clear" if self.shapes:
                self.shapes = ()
            case "button":
                self._buttons[event["name"]]()
            case "upload":
                self._go_to(Sketch(self._subject_from(event["contents"], Path(event["name"]).stem)))
            case "download":
                return f"{self.subject.name}-{event['name']}.png", self._png(event["name"])
        return None

    def _png(self, kind: str) -> bytes:
        if kind == "cut-out":
            return cutout_png(self.image, self.mask)
        labels = self.labels
        return palette_png_bytes(labels) if labels.max() > 2 else mask_png(_object_in(labels))


def _object_in(labels: np.ndarray) -> np.ndarray:
    return labels if labels.dtype == bool else labels > 1
