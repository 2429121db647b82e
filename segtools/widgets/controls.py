"""An explorer's controls. They only hold and check a value: the canvas draws them."""

from collections.abc import Iterable, Mapping
from inspect import Parameter
from numbers import Integral, Real
from typing import Any

import numpy as np

from segtools.inputs import as_number

MOST_POSITIONS = 256  # so that a browser can apply any threshold to one byte per pixel


class Control:
    """A value with a description. Move it with `Explorer.set`. None awaits `fit_controls`."""

    def __init__(self, description: str, value: object = False) -> None:
        self.description, self.disabled = description, False
        self.value: Any = None if value is None else self.checked(value)

    def checked(self, value: Any) -> Any:
        """The value as the control would hold it. A ValueError says why it cannot."""
        raise NotImplementedError

    @property
    def argument(self) -> Any:
        """What the value stands for, in a call of a function."""
        return self.value

    def looks(self) -> dict[str, Any]:
        """What the browser needs to draw it."""
        kind = type(self).__name__.lower()
        return {"kind": kind, "description": self.description, "disabled": self.disabled}


class Slider(Control):
    """A number. The handle stops at `options`, and any number within `limits` can be typed."""

    def __init__(
        self,
        description: str,
        value: float | None,
        options: Iterable[float],
        whole: bool = False,
        limits: tuple[float, float] | None = None,
    ) -> None:
        self.steps, self.whole = sorted(np.asarray(step).item() for step in options), whole
        self.limits = limits or (self.min, self.max)
        super().__init__(description, value)

    @property
    def min(self) -> float:
        return self.steps[0]

    @property
    def max(self) -> float:
        return self.steps[-1]

    @property
    def positions(self) -> list[float]:
        """The steps with the value among them. On a full slider it replaces the nearest."""
        steps = set(self.steps)
        if self.value not in steps and len(steps) == MOST_POSITIONS:
            steps.remove(min(steps, key=lambda step: abs(step - self.value)))
        return sorted({*steps, self.value})

    def checked(self, value: Any) -> float:
        number = as_number(value, self.description, *self.limits)
        if self.whole and not number.is_integer():
            raise ValueError(f"{self.description} must be a whole number, not {number:g}.")
        nearest = min(self.steps, key=lambda step: abs(step - number), default=number)
        if abs(nearest - number) <= 1e-12 * abs(nearest):  # 114.99999999999999 means 115
            number = nearest
        return int(number) if self.whole else number

    def set_range(
        self, low: float, high: float, step: float, limits: tuple[float, float] | None = None
    ) -> None:
        """Lay the steps out anew, and bring the value within reach."""
        self.steps, self.limits = _evenly(float(low), float(high), step), limits or (low, high)
        self.value = min(max(self.value or 0, self.limits[0]), self.limits[1])

    def looks(self) -> dict[str, Any]:
        return super().looks() | {"positions": self.positions if self.steps else []}


class Choice(Control):
    """A menu, on its first option unless `value` is given. A mapping's keys are the options."""

    def __init__(self, description: str, options: Iterable[object], value: object = None) -> None:
        self.options = tuple(options)
        self._meanings = options if isinstance(options, Mapping) else {}
        super().__init__(description, self.options[0] if value is None else value)

    def checked(self, value: Any) -> Any:
        if value not in self.options:
            raise ValueError(f"{self.description} must be one of {self.options}, not {value!r}.")
        return self.options[self.options.index(value)]

    @property
    def argument(self) -> Any:
        return self._meanings.get(self.value, self.value)

    def looks(self) -> dict[str, Any]:
        return super().looks() | {"options": list(self.options)}


class Checkbox(Control):
    """A box to tick."""

    def checked(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{self.description} must be True or False, not {value!r}.")
        return bool(value)


stepped_slider, choice, checkbox = Slider, Choice, Checkbox


def slider(
    description: str, value: float | None, low: float, high: float, step: float = 1
) -> Slider:
    """A linear slider, of whole numbers if the value and the step are."""
    whole = isinstance(value, int) and isinstance(step, int)
    return Slider(description, value, _evenly(low, high, step), whole)


def number_box(description: str, value: float, low: float, high: float) -> Slider:
    """A number to type, with no handle."""
    return Slider(description, value, (), limits=(low, high))


def abbreviated(name: str, short: Any, default: Any) -> Control:
    """The control that `short` stands for in `ipywidgets.interact`, at a function's `default`."""
    match short:
        case bool():
            return checkbox(name, default if isinstance(default, bool) else short)
        case tuple([Real(), Real()] | [Real(), Real(), Real()]):
            return _range_slider(name, default, *short)
        case list() | tuple() | range() | Mapping() | np.ndarray() if len(short):
            options = {**short} if isinstance(short, Mapping) else {_name_of(x): x for x in short}
            starts = [key for key, each in options.items() if np.array_equal(each, default)]
            if not starts and default is not Parameter.empty:
                options = {_name_of(default): default} | options
            return choice(name, options, *starts[:1])
    raise ValueError(
        f"{name}={short!r} is not a control. Give a range such as (0, 100) or (0, 1, 0.05), a "
        "list of options, or True or False."
    )


def _range_slider(name: str, default: Any, low: Any, high: Any, step: Any = None) -> Slider:
    if not low < high or not np.isfinite(high - low) or not (step is None or step > 0):
        raise ValueError(f"The range of {name} must run from low to high, in positive steps.")
    start: Any = default if isinstance(default, Real) else None
    whole = all(isinstance(each, Integral | None) for each in (low, high, step, start))
    step = step or (1 if whole else 10 ** np.floor(np.log10((high - low) / 20)))
    count = int((high - low) / step + 1e-9)
    multiples = range(0, count + 1, -(-(count + 1) // MOST_POSITIONS))
    steps = [low + k * step if whole else float(f"{low + k * step:.12g}") for k in multiples]
    start = steps[len(steps) // 2] if start is None else start
    return Slider(name, start, steps, whole, (min(low, start), max(high, start)))


def _name_of(option: object) -> object:
    """An option as a work file can hold it."""
    option = option.item() if isinstance(option, np.generic) else option
    is_plain = isinstance(option, str | int | float)
    return option if is_plain else getattr(option, "__name__", str(option))


def _evenly(low: float, high: float, step: float) -> list[float]:
    count = round((high - low) / step)
    inner = [low + (high - low) * k / count for k in range(1, count)]
    return [low, *inner, high] if count else [low]
