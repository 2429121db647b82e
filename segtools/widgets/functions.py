"""Any function as an explorer: its signature gives the tools, and its return value the panels."""

import inspect
import linecache
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from segtools.widgets.controls import abbreviated, checkbox
from segtools.widgets.explorer import Explorer, Hint, ImageSource, Shapes
from segtools.widgets.machinery.outputs import segmentation_of
from segtools.widgets.wire import Json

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
    return FunctionExplorer(function, image, shapes, controls)


class MethodExplorer(Explorer):
    """Calls `function` with the image, the drawing, and the controls that it has parameters for."""

    function: Callable[..., Any]
    drawn_as: tuple[str, ...] = ("roi", "seeds")  # all but seeds get the drawing as a mask
    takes_any_channels = True
    solves_at_full_size = False
    prompt = "Draw on the image to begin."

    @cached_property
    def _defaults(self) -> Json:
        return {k: each.default for k, each in inspect.signature(self.function).parameters.items()}

    @property
    def _drawn(self) -> list[str]:
        return [name for name in self.drawn_as if name in self._defaults]

    @property
    def _name(self) -> str:
        return getattr(self.function, "__name__", "function")

    @property
    def arguments(self) -> Json:
        """What the controls pass to the function."""
        return {k: control.argument for k, control in self.controls.items() if k in self._defaults}

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        drawn = {k: drawing.astype(np.int16) if k == "seeds" else drawing > 0 for k in self._drawn}
        if drawing.any():
            return self.function(image, **drawn, **self.arguments)
        if any(self._defaults[name] is not None for name in drawn):
            raise Hint(self.prompt)
        return self.function(image, **self.arguments)

    def call(self) -> str:
        return self.call_on("image")

    def call_on(self, image: str) -> str:
        """The line for `call`, with other code in place of the image."""
        drawn = [name for name in self._drawn if self.shapes or self._defaults[name] is not None]
        is_next = list(self._defaults)[1 : 1 + len(drawn)] == drawn
        drawn = [name if is_next else f"{name}={name}" for name in drawn]
        return self.code_line(self._name, image, *drawn, **self.arguments)


class FunctionExplorer(MethodExplorer):
    """What `explore` returns. `result` is what the function returned.

    `mask` and `labels` are those of the first segmentation in it. A large photo is reduced for the
    function, and the segmentation enlarged, unless the box "full size" is ticked.
    """

    def __init__(
        self, function: Callable, image: ImageSource, shapes: Shapes, controls: Json
    ) -> None:
        self.function, signature = function, inspect.signature(function)
        try:
            signature.bind(image, **dict.fromkeys(self._drawn), **controls)
        except TypeError as error:
            raise TypeError(
                f"{self._name}{signature} cannot be explored: {error}. The image comes first, and "
                "each other parameter is roi or seeds, has a default, or has a control."
            ) from None
        if "seeds" in self._drawn:
            self.tools = "brush", "eraser", "lasso"
            self.label_names = "background", "object", "label 3", "label 4"
        elif not self._drawn:
            self.tools, self.drawing_title = (), "Image"
        made = {  # a control that goes to **kwargs has no default yet
            name: abbreviated(name, short, self._defaults.setdefault(name, signature.empty))
            for name, short in controls.items()
        }
        super().__init__(image, shapes, controls=made)

    @property
    def solves_at_full_size(self) -> bool:  # type: ignore[override]
        return self.settings.get(FULL_SIZE, False)

    @property
    def preview(self) -> Any:
        return self._solution(self.solves_at_full_size)

    def fit_controls(self) -> None:
        self.controls.pop(FULL_SIZE, None)
        if self.subject.is_reduced:
            is_modest = np.prod(self.subject.size) <= 3 * self.working_pixels
            self.controls[FULL_SIZE] = checkbox(FULL_SIZE, is_modest)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        try:
            result = super().solve(np.array(image), drawing)  # the function may write on its copy
        except (MemoryError, Hint):
            raise
        except Exception as error:
            raise self._explained(error) from error
        if result is ... or result is None:
            raise Hint(f"{self._name} returns nothing yet. Finish it, and run this cell again.")
        return result

    def show(self, result: Any) -> Json:
        outputs, shares = _outputs(result), []
        for title, found in self.segmentations(result).items():
            mask = self.labels_in(found) > self.background_in(found)
            shares.append(f"{title}: {np.count_nonzero(mask) / mask.size:.1%} selected.")
        has_words = any(np.isscalar(output) for output in outputs.values())
        return outputs if has_words else {"": " ".join(shares)} | outputs

    def segmentations(self, result: Any) -> Json:
        sizes = self.subject.size, self.subject.working_size
        outputs = _outputs(result).items()
        return {title: each for title, each in outputs if np.shape(self.labels_in(each)) in sizes}

    def labels_in(self, result: Any) -> np.ndarray:
        return segmentation_of(result, self.image)

    def background_in(self, result: Any) -> int:
        if isinstance(result, np.ndarray):  # objects count from 1, unless that is a seed's label
            return int("seeds" in self._drawn and self.labels_in(result).max() > 1)
        return super().background_in(result)

    def _explained(self, error: Exception) -> ValueError:
        """An error of the function, with the last line of the student's own code that it passed."""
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


def _outputs(result: Any) -> Json:
    outputs = result if isinstance(result, Mapping) else {"Result": result}
    return {str(title): output for title, output in outputs.items()}
