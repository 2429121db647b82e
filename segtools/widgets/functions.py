"""Any function as an explorer: its signature gives the tools, and its return value the panels."""

import inspect
import linecache
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools.metrics import iou
from segtools.plots.layers import Raster, Regions, Selection
from segtools.widgets.controls import Control, abbreviated, checkbox
from segtools.widgets.explorer import Explorer, Files, Hint, ImageSource, Shapes
from segtools.widgets.machinery.outputs import caption_of, is_panel, panel_of, segmentation_of
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Frame

FULL_SIZE = "full size"  # not an identifier, so no parameter can have this name


def explore(
    function: Callable[..., Any], image: ImageSource, shapes: Shapes = (), **controls: object
) -> "FunctionExplorer":
    """Try a function under the mouse.

    Parameters
    ----------
    function : callable
        It is called as `function(image, ...)`. A parameter named `roi` receives the drawing as a
        mask, and one named `seeds` as labels. It returns a mask, labels, a picture, a score or a
        result, or a dictionary of these, which are shown side by side under their keys.
    image : array, path or a file's bytes
    shapes : shapes, or an array of seeds
        The drawing to start from.
    **controls
        For each parameter to play with: `(low, high)` or `(low, high, step)` for a slider, a list
        for a menu, or a Boolean for a box to tick. Each starts at the function's own default.

    Examples
    --------
    >>> from segtools import Rectangle, sample
    >>> def brighter(image, roi, margin=10):
    ...     return image > image[roi].mean() + margin
    >>> explorer = explore(brighter, sample("coins"), Rectangle(0, 0, 20, 20), margin=(0, 100))
    >>> explorer.mask.shape
    (303, 384)
    """
    if not callable(function):
        raise TypeError("explore takes a function first, as in explore(brighter, image).")
    return FunctionExplorer(function, image, shapes, controls=controls)


class FunctionExplorer(Explorer):
    """What `explore` returns. `result` is what the function returned.

    `mask` and `labels` are those of the first segmentation in it. A large photo is reduced for the
    function, and the segmentation enlarged, unless the box "full size" is ticked.
    """

    takes_any_channels = True
    solves_at_full_size = False

    def __init__(
        self,
        function: Callable[..., Any],
        image: ImageSource,
        shapes: Shapes = (),
        *,
        controls: Mapping[str, object] | None = None,
        truth: ArrayLike | None = None,
    ) -> None:
        self.function, self._name = function, getattr(function, "__name__", "function")
        signature = inspect.signature(function)
        self._drawn = [name for name in ("roi", "seeds") if name in signature.parameters]
        self._layers: dict[str, Raster] = {}  # of the segmentations on screen, by title
        try:
            signature.bind(image, **dict.fromkeys(self._drawn), **(controls or {}))
        except TypeError as error:
            raise TypeError(
                f"{self._name}{signature} cannot be explored: {error}. The image comes first, and "
                "each other parameter is roi or seeds, has a default, or has a control."
            ) from None
        defaults = {name: each.default for name, each in signature.parameters.items()}
        made: dict[str, Control] = {
            name: abbreviated(name, short, defaults.get(name))
            for name, short in (controls or {}).items()
        }
        super().__init__(image, shapes, truth=truth, controls=made)

    @cached_property
    def tools(self) -> tuple[str | Tool, ...]:  # type: ignore[override]
        if "seeds" in self._drawn:
            return "brush", "eraser", "lasso"
        return tuple(Explorer.tools) if self._drawn else ()

    @cached_property
    def label_names(self) -> tuple[str, ...]:  # type: ignore[override]
        has_seeds = "seeds" in self._drawn
        return ("background", "object", "label 3", "label 4") if has_seeds else ("ROI",)

    @property
    def arguments(self) -> dict[str, Any]:
        """What the controls pass to the function."""
        passed = self.controls.keys() - {FULL_SIZE, *self.display_controls}
        return {name: each.argument for name, each in self.controls.items() if name in passed}

    def outputs(self, result: Any) -> Mapping[str, Any]:
        """What to show of a result, by title."""
        return result if isinstance(result, Mapping) else {"Result": result}

    def fit_controls(self) -> None:
        self.controls.pop(FULL_SIZE, None)
        if self.subject.is_reduced and not self.solves_at_full_size:
            is_modest = np.prod(self.subject.size) <= 3 * self.working_pixels
            self.controls[FULL_SIZE] = checkbox(FULL_SIZE, bool(is_modest))

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        if self.settings.get(FULL_SIZE):
            image, drawing = np.asarray(self.image), self.seeds
        if self._drawn and not drawing.any():
            raise Hint("Draw on the image to begin.")
        drawn = {
            name: drawing > 0 if name == "roi" else drawing.astype(np.int16) for name in self._drawn
        }
        try:
            result = self.function(image.copy(), **drawn, **self.arguments)  # it may write on it
        except MemoryError:
            raise
        except Exception as error:
            raise self._explained(error) from error
        if result is ... or result is None:
            raise Hint(f"{self._name} returns nothing yet. Finish it, and run this cell again.")
        return result

    def show(self, result: Any) -> Frame:
        outputs = {str(title): output for title, output in self.outputs(result).items()}
        panels = {
            title: panel_of(title, output, self.subject)
            for title, output in outputs.items()
            if is_panel(output)
        }
        found = self._segmentations(result)
        self._layers = {title: panels[title].rasters[-1] for title in found}
        captions = [caption_of(title, outputs[title]) for title in outputs if title not in panels]
        captions = captions or [self._summary(title, each) for title, each in found.items()]
        drawn = self.drawing_panel("Draw here" if self._drawn else "Image")
        return Frame([drawn, *panels.values()], " ".join(captions), 3 if len(panels) > 3 else None)

    def labels_in(self, result: Any) -> np.ndarray:
        return segmentation_of(self._segmentation(result), self.image)

    def background_in(self, result: Any) -> int:
        return self._background_of(self._segmentation(result))

    def magnified(
        self, layer: Raster, crop: Callable[[np.ndarray], np.ndarray], patient: bool
    ) -> Raster | None:
        for title, shown in self._layers.items():
            if patient and layer is shown and isinstance(layer, Regions | Selection):
                return layer.showing(crop(self._labels_of(title)))
        return super().magnified(layer, crop, patient)

    def files(self) -> Files:
        files: Files = {}
        for title in self._layers:
            labels, background = partial(self._labels_of, title), partial(self._background, title)
            files |= self.mask_files(labels, title if len(self._layers) > 1 else "", background)
        return files

    def download(self, kind: str = "mask") -> tuple[str, bytes]:
        _ = self.frames  # only a result tells which files there are
        return super().download(kind)

    def call(self) -> str:
        options = [
            f"{name}={getattr(value, '__name__', None) or repr(value)}"
            for name, value in self.arguments.items()
        ]
        takes = list(inspect.signature(self.function).parameters)[1 : 1 + len(self._drawn)]
        drawn = self._drawn if takes == self._drawn else [f"{name}={name}" for name in self._drawn]
        size = "  # on a smaller copy" if self.settings.get(FULL_SIZE) is False else ""
        return f"{self._name}({', '.join(['image', *drawn, *options])}){size}"

    def _segmentations(self, result: Any) -> dict[str, Any]:
        """The outputs that are segmentations of this image."""
        sizes = self.subject.size, self.subject.working_size
        return {
            str(title): output
            for title, output in self.outputs(result).items()
            if np.shape(segmentation_of(output, self.image)) in sizes
        }

    def _segmentation(self, result: Any) -> Any:
        for output in self._segmentations(result).values():
            return output
        raise ValueError(f"{self._name} returns no mask or labels of this image. Use .result.")

    def _labels_of(self, title: str) -> np.ndarray:
        return self.enlarged(segmentation_of(self._segmentations(self.result)[title], self.image))

    def _background(self, title: str) -> int:
        return self._background_of(self._segmentations(self.result)[title])

    def _background_of(self, output: Any) -> int:
        if isinstance(
            output, np.ndarray
        ):  # objects count from 1, unless the seeds' 1 is among them
            return int("seeds" in self._drawn and output.max() > 1)
        return super().background_in(output)

    def _summary(self, title: str, output: Any) -> str:
        labels = segmentation_of(output, self.image)
        mask = labels if labels.dtype == bool else labels > self._background_of(output)
        summary = f"{title}: {np.count_nonzero(mask) / mask.size:.1%} selected"
        truth = (
            self.subject.truth if mask.shape == self.subject.size else self.subject.working_truth
        )
        return f"{summary}." if truth is None else f"{summary}, IoU {iou(mask, truth > 0):.3f}."

    def _explained(self, error: Exception) -> ValueError:
        """An error of the function, with the last line of the student's own code that it passed."""
        if isinstance(error, Hint):
            return error
        if "ellipsis" in str(error):
            return Hint("An exercise still gives `...`. Finish it, and run this cell again.")
        own = getattr(getattr(self.function, "func", self.function), "__globals__", {})
        lines = [
            f"line {number} of {frame.f_code.co_name}:\n"
            + linecache.getline(frame.f_code.co_filename, number).strip()
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is own and not own["__name__"].startswith("segtools.")
        ]
        if lines:
            return ValueError(f"{type(error).__name__}: {error}\nIn {lines[-1]}")
        return ValueError(str(error) if isinstance(error, ValueError) else repr(error))
