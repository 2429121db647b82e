"""A method at work on an explorer's image: its result, the panels that show it, and its files."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from segtools.files import cutout_png, mask_bytes
from segtools.files.pictures import PALETTE, palette_png_bytes
from segtools.inputs import as_viewed, check_choice, has_no_data, valid_pixels
from segtools.plots.layers import Layer, Photo, Raster, Regions, Selection
from segtools.plots.panels import Chart, Panel, Picture
from segtools.resizing import enlarge_mask, resample_labels
from segtools.results import Result
from segtools.shapes import check_on_image
from segtools.widgets.machinery.sketch import Sketch, read_only
from segtools.widgets.machinery.workspace import Workspace
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Drawing, Frame
from segtools.widgets.work import work_bytes

Files = dict[str, Callable[[], bytes]]
STOPPED = "Stopped before the end. Your drawing is kept: draw or move a control to go on."


class Hint(ValueError):
    """There is no result yet, through no mistake. It shows as a message, and not as an error."""


class Experiment(Workspace):
    """The part of an explorer that runs a method. `view.py` shows it in a browser."""

    tools: Sequence[str | Tool] = ("rectangle", "lasso", "polygon", "brush", "eraser")
    label_names: Sequence[str] = ("ROI",)
    first_color: ClassVar[int] = 0  # the position in the palette of label 1's paint
    solves_at_full_size: ClassVar[bool] = True
    display_controls: ClassVar[Sequence[str]] = ()  # moving these does not call `solve` again

    _solutions: Mapping[bool, tuple[object, Any]] = {}  # at working size, and at full size
    _frames: Sequence[Frame] = ()
    _full_labels: np.ndarray | None = None  # of the frames, while one pans over them
    _error, _is_stale = "", True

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

    def chart_clicked(self, chart: Chart, x: float, y: float) -> None:
        """Follow a click on a chart, for instance by setting `picked`."""

    # What the next cell reads.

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

    def download(self, kind: str = "mask") -> tuple[str, bytes]:
        """The name and the contents of the file that the button "Save `kind`" gives."""
        with self.lock:
            files = {Path(name).stem: (name, make) for name, make in self.files().items()}
            files["work"] = "work.segtools", lambda: work_bytes(self.work)
            check_choice(kind, "A download", files)
            name, make = files[kind]
            return self.file_name(name), make()

    # What a subclass builds on.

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
        if labels.dtype == bool:
            large = enlarge_mask(labels, self.subject.size)
        else:
            large = resample_labels(labels, self.subject.size)
            if len(values := np.unique(labels)) <= len(PALETTE):  # each takes a pass
                for value in values:
                    large[enlarge_mask(labels == value, self.subject.size)] = value
        return large * valid_pixels(self.image) if has_no_data(self.image) else large

    def mask_files(
        self,
        labels: Callable[[], np.ndarray],
        name: str = "",
        background: Callable[[], int] | None = None,
    ) -> Files:
        """A mask and a cut-out of full-size `labels`, for `files`. `name` tells several apart."""
        suffix = self.geometry.suffix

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
            if each.max() <= 2 and np.array_equal(inside, each == each.max()):
                return self.label_file(inside, suffix)
            has_colors = suffix == ".png" and each.max() <= 255
            return palette_png_bytes(each) if has_colors else self.label_file(each, suffix)

        def cut_out() -> bytes:
            rgba, inside = self.subject.source.rgba, found()[1] & valid_pixels(self.image)
            return cutout_png(self.subject.shown if rgba is None else as_viewed(rgba), inside)

        return {f"{name} mask{suffix}".strip(): mask, f"{name} cut-out.png".strip(): cut_out}

    def label_file(self, labels: np.ndarray, suffix: str) -> bytes:
        """A full-size mask or labels as `save_mask` writes them, with the image's geometry."""
        return mask_bytes(labels, suffix, like=self.geometry)

    def file_name(self, ending: str) -> str:
        """A download's name: the image's own, and then `ending`."""
        return self.subject.name + "-" + re.sub(r"[^\w.]+", "-", ending).strip("-").lower()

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

    # How it runs.

    def _enter(self, sketch: Sketch) -> None:
        self.drop_results()
        super()._enter(sketch)

    def _note_change(self, was_stopped: bool) -> None:
        self._is_stale = True
        if was_stopped:  # redrawing would start the stopped work again
            self._show_no_result(STOPPED)

    def _solution(self, full_size: bool) -> Any:
        with self.lock:
            key = [v for name, v in self.settings.items() if name not in self.display_controls]
            if self._solutions.get(full_size, (None,))[0] != key:
                others = {size: each for size, each in self._solutions.items() if size != full_size}
                self._solutions = others
                check_on_image(self.shapes, self.subject.size)
                image = self.image if full_size else self.subject.working
                drawing = self._sketch.full_drawing() if full_size else self.working_drawing
                self._solutions = others | {full_size: (key, self.solve(image, drawing))}
            return self._solutions[full_size][1]

    def _draw_frames(self) -> None:
        self._full_labels = None
        try:
            shown = self.show(self.preview)
            self._frames, self._error = [shown] if isinstance(shown, Frame) else shown, ""
            self._is_stale = False
        except ValueError as refusal:
            if isinstance(refusal, Hint) or self._is_unfinished():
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
        tint = Drawing(drawing, opacity=0.25 if len(self.label_names) == 1 else 0.75)
        tint.colors[1:] = np.roll(tint.colors[1:], -self.first_color, axis=0)
        return tint


def _object_in(labels: np.ndarray, background: int = 1) -> np.ndarray:
    return labels if labels.dtype == bool else labels > background
