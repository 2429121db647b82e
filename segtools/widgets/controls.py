"""ipywidgets controls in one compact style, the same on versions 7 and 8."""

from collections.abc import Iterable
from typing import Any

import ipywidgets

from segtools.inputs import as_number


def slider(
    description: str, value: float, low: float, high: float, step: float = 1
) -> ipywidgets.Widget:
    """A linear slider, of whole numbers if the value and the step are."""
    whole = isinstance(value, int) and isinstance(step, int)
    kind = ipywidgets.IntSlider if whole else ipywidgets.FloatSlider
    control = kind(min=low, max=high, step=step, **_style(description, "330px"))
    set_value(control, value)
    control.readout_format = "d" if whole else ".5"
    return control


def stepped_slider(description: str, value: float, options: Iterable[float]) -> ipywidgets.Widget:
    """A slider over listed values, such as powers of two. A `value` in between joins them."""
    steps = sorted(options)
    width = "380px" if len(steps) > 30 else "215px"
    control = ipywidgets.SelectionSlider(options=steps, **_style(description, width))
    control.steps = steps
    set_value(control, value)
    return control


def choice(description: str, options: Iterable[object], value: object = None) -> ipywidgets.Widget:
    """A drop-down list, on its first option unless `value` is given."""
    control = ipywidgets.Dropdown(options=list(options), **_style(description, "max-content"))
    if value is not None:
        set_value(control, value)
    return control


def checkbox(description: str, value: bool = False) -> ipywidgets.Widget:
    """A box to tick."""
    return ipywidgets.Checkbox(bool(value), indent=False, **_style(description, "max-content"))


def value_of(control: ipywidgets.Widget) -> Any:
    """A control's value. A browser may send 114.99999999999999 for 115, a whole gray level off."""
    if not isinstance(control, ipywidgets.FloatSlider):
        return control.value
    span, steps = control.max - control.min, round((control.max - control.min) / control.step)
    tick = control.min + span * round((control.value - control.min) / control.step) / steps
    return tick if abs(control.value - tick) < 1e-9 * span else control.value


def set_value(control: ipywidgets.Widget, value: object) -> None:
    """Move a control. ipywidgets would silently clamp a value that is out of range."""
    if hasattr(control, "max") and not isinstance(value, tuple | list):
        as_number(value, control.description, control.min, control.max)
    if isinstance(control, ipywidgets.SelectionSlider) and value not in control.options:
        as_number(value, control.description, control.steps[0], control.steps[-1])
        control.options = sorted({*control.steps, value})
    if hasattr(control, "options") and value not in control.options:
        raise ValueError(f"{control.description} must be one of {control.options}, not {value!r}.")
    control.value = value


def set_range(control: ipywidgets.Widget, low: float, high: float, step: float) -> None:
    """Give a slider a new range, in an order that never puts its minimum above its maximum."""
    with control.hold_sync():
        control.max = max(high, control.max)
        control.min, control.max, control.step = low, high, step


def _style(description: str, width: str) -> dict[str, object]:
    return {
        "description": description,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": "1px 14px 1px 0"},
    }
