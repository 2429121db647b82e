"""A method at work on an explorer's image: its result, the panels that show it, and its files."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from segtools.files import cutout_png, mask_bytes
from segtools.files.pictures import PALETTE, palette_png_bytes
from segtools.inputs import as_viewed, check_choice, has_no_data, valid_pixels
from segtools.plots.layers import Layer, Photo, Raster, Regions, Selection
from segtools.plots.panels import Chart, Panel, Picture
from segtools.resizing import resample, resample_labels
from segtools.results import Result
from segtools.shapes import check_on_image
from segtools.widgets.machinery.outputs import frame_of, panel_of
from segtools.widgets.machinery.subject import read_only
from segtools.widgets.machinery.workspace import Workspace
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Frame, Json
from segtools.widgets.work import work_bytes

Files = dict[str, Callable[[], bytes]]
Crop = Callable[[np.ndarray], np.ndarray]
STOPPED = "Stopped before the end. Your drawing is kept: draw or move a control to go on."


class Hint(ValueError):
    """There is no result yet, through no mistake. It shows as a message, and not as an error."""


class Experiment(Workspace):
    """The part of an explorer that runs a method. `view.py` shows it in a browser."""

    tools: Sequence[str | Tool] = ("rectangle", "lasso", "polygon", "brush", "eraser")
    label_names: Sequence[str] = ("ROI",)
    drawing_title = "Draw here"
    first_color: ClassVar[int] = 0  # the position in the palette of label 1's paint
    solves_at_full_size = True
    display_controls: ClassVar[Sequence[str]] = ()  # moving these does not call `solve` again

    _frames: Sequence[Frame] = ()
    _names: Sequence[str] = ("",)  # of the segmentations in the last result shown
    _solved_for: object = None
    _solutions: dict[bool, Any]  # at working size, and at full size

    # What a subclass defines.

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        """Run the method. `drawing` holds the painted labels, and 0 elsewhere."""
        raise NotImplementedError

    def show(self, result: Any) -> Frame | Sequence[Frame] | Json:
        """A result's panels, at working size: a frame, a replay, or outputs as in `explore`."""
        raise NotImplementedError

    def segmentations(self, result: Any) -> Mapping[str, Any]:
        """The segmentations within a result, by the names that their files get."""
        return {"": result}

    @property
    def kept(self) -> str:
        """The name of the segmentation that `labels` and `mask` give."""
        return next(iter(self.segmentations(self.result)), "")

    def labels_in(self, result: Any) -> np.ndarray:
        """A segmentation's Boolean mask, or its labels."""
        return result if isinstance(result, np.ndarray) else result.labels

    def background_in(self, result: Any) -> int:
        """A segmentation's highest label that is not part of `mask`."""
        if isinstance(result, Result):
            return int(result.labels[~result.mask].max(initial=0))  # type: ignore[attr-defined]
        return 1

    def call(self) -> str:
        """The line of Python that equals the current settings."""
        return ""

    def files(self) -> Files:
        """What can be saved: each file's name, and a function that makes its contents."""
        if len(self._names) == 1:
            return self.mask_files(lambda: self.labels)
        files: Files = {}
        for name in self._names:
            files |= self.mask_files(partial(self._labels_of, name), name)
        return files

    def empty_panels(self, before: Sequence[Panel]) -> list[Panel]:
        """What to show with no result. The panels from `before` keep their places, blank, so that
        the photo does not jump under the pen."""
        if self.dimensions == 3:
            planes = [each.plane for each in before if isinstance(each, Picture) and each.plane]
            middles = {axis: side // 2 for axis, side in enumerate(self.subject.size)}
            indices = middles | {a: min(i, self.subject.size[a] - 1) for a, i in planes}
            return [self.slice_panel("Draw here", axis, index) for axis, index in indices.items()]
        others = [
            Chart("", panel.xlabel, panel.ylabel, aspect=panel.aspect)
            if isinstance(panel, Chart)
            else panel_of("", np.zeros(self.subject.working_size, bool), self.subject)
            for panel in before[1:]
        ]
        return [self.drawing_panel(self.drawing_title), *others]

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
        return self._labels_of(self.kept)

    @property
    def mask(self) -> np.ndarray:
        """True on the object, as in the result's own `mask`."""
        return self._object_in(self.labels)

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
        return self.frames[-1].error

    def download(self, kind: str = "mask") -> tuple[str, bytes]:
        """The name and the contents of the file that the button "Save `kind`" gives."""
        if kind == "work":
            return self.file_name("work.segtools"), work_bytes(self.work)
        with self.lock:
            _ = self.frames  # only a result tells which files there are
            names = {Path(name).stem: name for name in self.files()}
            check_choice(kind, "A download", [*names, "work"])
            return self.file_name(names[kind]), self.files()[names[kind]]()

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
        volumes = self.subject.shown, self.subject.working, self.working_drawing
        shown, values, drawing = (np.moveaxis(volume, axis, 0)[index] for volume in volumes)
        layers = Photo(shown, values), *layers, self._tint(drawing)
        return Picture(title, *layers, aspect=aspect, plane=(axis, index))

    def code_line(self, function: str, *arguments: str, **options: object) -> str:
        """A line for `call`. It says so if `result` comes from a smaller copy."""
        named = [f"{name}={getattr(x, '__name__', repr(x))}" for name, x in options.items()]
        is_small = self.subject.is_reduced and not self.solves_at_full_size
        return f"{function}({', '.join([*arguments, *named])})" + is_small * "  # on a smaller copy"

    def enlarged(self, found: Any) -> np.ndarray:
        """A segmentation's mask or labels at full size, with 0 where there is no data."""
        if (labels := self.labels_in(found)).shape == self.subject.size:
            return labels.copy()
        large = resample_labels(labels, self.subject.size)
        if len(values := np.unique(labels)) <= len(PALETTE):  # rounding off takes a pass for each
            for value in values:
                np.copyto(large, value, where=resample(labels == value, large.shape) > 0.5)
        return large * valid_pixels(self.image) if has_no_data(self.image) else large

    def mask_files(self, labels: Callable[[], np.ndarray], name: str = "") -> Files:
        """A mask and a cut-out of full-size `labels`, for `files`. `name` tells several apart."""
        like, suffix = self.geometry, self.geometry.suffix

        def found() -> tuple[np.ndarray, np.ndarray]:
            if not (inside := self._object_in(each := labels(), name)).any():
                raise ValueError("Nothing is selected, so the file would be blank.")
            return each, inside

        def mask() -> bytes:
            each, inside = found()
            if each.max() <= 2 and np.array_equal(inside, each == each.max()):
                return mask_bytes(inside, suffix, like=like)
            has_colors = suffix == ".png" and each.max() <= 255
            return palette_png_bytes(each) if has_colors else mask_bytes(each, suffix, like=like)

        def cut_out() -> bytes:
            rgba, inside = self.subject.source.rgba, found()[1] & valid_pixels(self.image)
            return cutout_png(self.subject.shown if rgba is None else as_viewed(rgba), inside)

        return {f"{name} mask{suffix}".strip(): mask, f"{name} cut-out.png".strip(): cut_out}

    def file_name(self, ending: str) -> str:
        """A download's name: the image's own, and then `ending`."""
        return self.subject.name + "-" + re.sub(r"[^\w.]+", "-", ending).strip("-").lower()

    def magnified(self, layer: Raster, crop: Crop, patient: bool) -> Raster | None:
        """A layer of the working size at full size, as far as `crop` keeps, for a zoomed picture.

        It is None if there is no such layer, or if that takes a solve and `patient` is False.
        """
        if layer is self.subject.photo:
            return Photo(crop(self.subject.shown), crop(self.image))
        if isinstance(layer, Regions) and layer.indices is self.working_drawing:
            return self._tint(crop(self.drawing))
        if not patient or self.error or not isinstance(layer, Regions | Selection):
            return None
        with suppress(ValueError):  # an empty drawing has no result
            for name, found in self.segmentations(self.preview).items():
                small = resample_labels(self.labels_in(found), self.subject.working_size)
                for part in _parts(self.background_in(found)):
                    if np.array_equal(layer.showing(part(small)).indices, layer.indices):
                        return layer.showing(part(crop(self._labels_to_pan(name))))
        return None

    def drop_results(self) -> None:
        """Free the solutions. They are found again if they are needed."""
        self._solved_for, self._solutions, self._labels_to_pan = None, {}, cache(self._labels_of)

    def show_no_result(self, error: str, message: str = "") -> None:
        """Blank the results, and say why, until the next change."""
        before = self._frames[-1] if self._frames else Frame(())
        self._frames = [Frame(self.empty_panels(before.panels), message, before.columns, error)]
        self._is_stale = False

    # How it runs.

    def _solution(self, full_size: bool) -> Any:
        with self.lock:
            settings = [v for name, v in self.settings.items() if name not in self.display_controls]
            if self._solved_for != (problem := (self.subject, self.shapes, settings)):
                self._solved_for, self._solutions = problem, {}
            if full_size not in self._solutions:
                check_on_image(self.shapes, self.subject.size)
                image = self.image if full_size else self.subject.working
                drawing = self.drawing if full_size else self.working_drawing
                self._solutions[full_size] = self.solve(image, drawing)
            return self._solutions[full_size]

    def _labels_of(self, name: str) -> np.ndarray:
        if name not in (found := self.segmentations(self.result)):
            raise ValueError("The result holds no mask or labels of this image. Use .result.")
        return self.enlarged(found[name])

    def _object_in(self, labels: np.ndarray, name: str = "") -> np.ndarray:
        if labels.dtype == bool:
            return labels
        found = self.segmentations(self.result)
        return labels > self.background_in(found[name if name in found else self.kept])

    def _draw_frames(self) -> None:
        self._labels_to_pan = cache(self._labels_of)  # enlarged once for these frames
        try:
            shown = self.show(self.preview)
            if isinstance(shown, dict):
                shown = frame_of(self.drawing_panel(self.drawing_title), shown, self.subject)
            self._frames = [shown] if isinstance(shown, Frame) else shown
            self._names, self._is_stale = list(self.segmentations(self.preview)), False
        except ValueError as refusal:
            is_bug = not isinstance(refusal.__cause__, ValueError | None)
            is_hint = isinstance(refusal, Hint) or (self._is_unfinished() and not is_bug)
            self.show_no_result(*(["", str(refusal)] if is_hint else [str(refusal)]))
        except MemoryError:
            self.show_no_result("There is not enough memory for this. Use a smaller image.")
        except BaseException as error:
            stopped = isinstance(error, KeyboardInterrupt)
            self.show_no_result(STOPPED if stopped else f"Stopped by {error!r}.")
            raise

    def _is_unfinished(self) -> bool:
        """An empty canvas is no mistake, and nor is the first of the two labels that are needed."""
        painted = np.unique(self.working_drawing[self.working_drawing > 0])
        return len(painted) == 1 < len(self.label_names) if self.shapes else bool(self.tools)

    def _tint(self, drawing: np.ndarray) -> Regions:
        tint = Regions(drawing, opacity=0.25 if len(self.label_names) == 1 else 0.75)
        tint.colors[1:], tint.cased = np.roll(tint.colors[1:], -self.first_color, axis=0), True
        return tint


def _parts(background: int) -> list[Crop]:
    """What a layer may show of labels: all, the objects as one mask, or the objects apart."""
    return [np.asarray, lambda x: x > background, lambda x: x * (x > background)]
