"""Between an explorer and its canvas: gestures become calls, and frames become scenes."""

import io
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from segtools.files.pictures import PALETTE
from segtools.plots.figures import panel_png
from segtools.plots.layers import Raster
from segtools.plots.panels import Chart
from segtools.shapes import OnSlice, Polygon, lies_off
from segtools.widgets.machinery.canvas import Canvas, File
from segtools.widgets.machinery.experiment import STOPPED, Experiment
from segtools.widgets.machinery.lesson import lesson
from segtools.widgets.machinery.memory import Memory
from segtools.widgets.machinery.places import is_remembering, place_in_notebook
from segtools.widgets.tools import TOOLS, shape_from
from segtools.widgets.wire import Frame, Json, encode

_IN_COLAB = "Colab wipes its disk when the session ends. Press Save work to keep your work."
_COLAB_STORES = "Colab may store what an explorer shows, your image too, in the notebook."
_NOT_STORED = "Your image stays out of the saved notebook, unless a later cell shows it."

_views_by_output: dict[str, "View"] = {}


class View:
    """Keeps a canvas in step with an explorer, and remembers what the student does on it."""

    def __init__(self, explorer: Experiment) -> None:
        self.explorer, self.is_closed = explorer, False
        self._memory: Memory | None = None
        self._problem = self._note = ""
        self._window: Json | None = None  # what a zoomed browser looks at
        self._shown: Sequence[Frame] = ()
        self._revision, self._is_responding = 0, False
        if place := place_in_notebook(type(explorer).__name__):
            if earlier := _views_by_output.pop(place.output, None):
                earlier.close()  # the cell ran again, and has replaced that one's output
            if is_remembering():
                self._recall(Memory(explorer, place))
            if lesson.join(explorer, place):
                self._note = "This is the work from the file that you loaded."
                self._remember()
        tools = [TOOLS[tool] if isinstance(tool, str) else tool for tool in explorer.tools]
        self.canvas = Canvas(
            self.respond,
            kind=type(explorer).__name__,
            tools=[asdict(tool) for tool in tools],
            labels=list(explorer.label_names),
            buttons=list(explorer.buttons),
            chartsAnswer=type(explorer).chart_clicked is not Experiment.chart_clicked,
            palette=[*PALETTE[explorer.first_color :], *PALETTE[: explorer.first_color]],
        )
        explorer.on_change = self._changed
        if place:
            _views_by_output[place.output] = self

    def close(self) -> None:
        with self.explorer.lock:  # a last gesture may still be on its way to the disk
            self.explorer.on_change = lambda was_stopped: None
            self.is_closed, self._memory = True, None
            self.canvas.close()
            self.explorer.drop_results()  # IPython's Out keeps every explorer that it has shown

    # From the explorer to the browser.

    @property
    def holds_upload(self) -> bool:
        """Whether the image is one that the notebook's code did not give. Those have no truth."""
        source = self.explorer.subject.source
        return source is not self.explorer.example.source and source.truth is None

    def _changed(self, was_stopped: bool) -> None:
        if was_stopped:  # redrawing would start the stopped work again
            self.explorer.show_no_result(STOPPED)
        if not self._is_responding:  # a cell has changed the explorer
            self._problem = self._note = ""
        self.redraw()

    def redraw(self, patient: bool = False) -> None:
        with self.explorer.lock:
            try:
                _ = self.explorer.frames
            finally:  # a stopped solve leaves frames that say so
                self._send_scene(patient)

    def _send_scene(self, patient: bool) -> None:
        explorer, subject = self.explorer, self.explorer.subject
        if explorer.frames is not self._shown:
            self._shown, self._revision = explorer.frames, self._revision + 1
        if self._window and self._window["subject"] != subject.serial_number:
            self._window = None
        last = explorer.shapes[-1] if explorer.shapes else None
        has_nodes = "nodes" in explorer.tools and isinstance(last, Polygon)
        stores = encode(
            self._shown,
            lambda layer: self._magnified(layer, patient),
            revision=self._revision,
            error=self._problem or explorer.error,
            note=self._notes(),
            call=explorer.call(),
            shape=subject.size,
            subject=subject.serial_number,
            isReduced=subject.is_reduced,
            window=self._window,
            isSharp=patient,
            controls={name: control.looks() for name, control in explorer.controls.items()},
            settings=explorer.settings,
            files=[Path(name).stem for name in explorer.files()],
            canUndo=bool(explorer.past),
            canRedo=bool(explorer.undone),
            nodes=getattr(last, "points", ()) if has_nodes else (),
        )
        self.canvas.show(stores)

    def _notes(self) -> str:
        in_colab = "google.colab" in sys.modules
        about_image = (_COLAB_STORES if in_colab else _NOT_STORED) * self.holds_upload
        return " ".join(filter(None, [self._note, _IN_COLAB * in_colab, about_image]))

    def _magnified(self, layer: Raster, patient: bool) -> Raster | None:
        if self._window is None:
            return None
        (top, left, bottom, right), step = self._window["box"], self._window["step"]
        part = np.s_[top + step // 2 : bottom : step, left + step // 2 : right : step]
        return self.explorer.magnified(layer, lambda array: np.asarray(array)[part], patient)

    # From the browser to the explorer.

    def respond(self, events: list[Json]) -> File | None:
        """Apply a batch of events, and redraw once. The last may ask for a file."""
        *changes, last = events
        with self.explorer.lock:
            had_problem = self._problem
            if changes or last["type"] != "look":  # the browser looks by itself
                self._problem = ""
            is_request = last["type"] in ("download", "picture", "code", "look")
            if changes or not is_request:
                self._change(changes if is_request else events)
            file = self._attempt(last) if is_request else None
            if had_problem or self._problem or self._note or last["type"] == "look":
                self.redraw(patient=last["type"] == "look")
            return file

    def _change(self, events: list[Json]) -> None:
        self._note, self._is_responding = "", True
        try:
            with self.explorer.changing():
                for event in events:
                    self._attempt(event)
        finally:  # after the picture has left, so that the disk does not delay it
            self._is_responding = False
            self._remember()

    def _attempt(self, event: Json) -> File | None:
        serial_number = self.explorer.subject.serial_number
        if event.get("subject", serial_number) != serial_number:
            return None  # a gesture on a photo that has since been replaced
        try:
            return self._handle(event)
        except (ValueError, MemoryError) as error:
            about = f"{event['name']}: " if "contents" in event else ""
            self._problem = f"{about}{error}"
            return None

    def _handle(self, event: Json) -> File | None:
        explorer = self.explorer
        match event["type"]:
            case "draw":
                shape, plane = shape_from(event), event.get("plane")
                size = np.delete(explorer.subject.size, plane[:1] if plane else np.s_[:0])
                if not lies_off(shape, tuple(size)):
                    explorer.draw(OnSlice(plane[0], plane[1], shape) if plane else shape)
            case "nodes" if explorer.shapes:
                *others, polygon = explorer.shapes
                explorer.shapes = [*others, Polygon(event["points"], getattr(polygon, "label", 1))]
            case "pick":
                explorer.picked = event["point"]
            case "chart":
                if isinstance(chart := self._panel(event), Chart):
                    x = np.exp(event["x"]) if chart.xticks else event["x"]
                    explorer.chart_clicked(chart, float(x), event["y"])
            case "set":
                explorer.set(**{event["name"]: event["value"]})
            case "undo" | "redo" | "reset":
                getattr(explorer, event["type"])()
            case "clear" if explorer.shapes:
                explorer.shapes = ()
            case "button":
                explorer.press(event["name"])
            case "upload":
                explorer.upload(event["contents"], Path(event["name"]).stem)
            case "load":
                self._load(event["contents"])
            case "look":
                self._window = event if event["box"] else None
            case "download" if event["name"] == "work":
                return lesson.save(explorer)
            case "download":
                return explorer.download(event["name"])
            case "code":
                return "drawn.py", explorer.code.encode()
            case "picture":
                panel = self._panel(event)
                return explorer.file_name(f"{panel.title or 'picture'} panel.png"), panel_png(panel)
        return None

    def _panel(self, event: Json) -> Any:
        frame = self._shown[min(event["frame"], len(self._shown) - 1)]
        return frame.panels[min(event["panel"], len(frame.panels) - 1)]

    # Remembered work.

    def _recall(self, memory: Memory) -> None:
        self._memory = memory
        try:
            if (note := memory.recall()) is not None:
                self._note = note
                self._remember()
        except (ValueError, OSError):
            self._problem = "Your earlier work here could not be read, so this is the example."

    def _remember(self) -> None:
        try:
            self._note = (self._memory and self._memory.keep()) or self._note
        except (OSError, ValueError):
            self._note = "Your work cannot be kept in this folder. Press Save work to keep it."

    def _load(self, contents: bytes) -> None:
        loaded, self._note = lesson.load(io.BytesIO(contents), self.explorer)
        for view in _views_by_output.values():
            if view is not self and view.explorer in loaded:
                view._remember()
