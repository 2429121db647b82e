"""The random walker on a volume: three linked slices to paint on, and the result as a solid."""

import math
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from segtools import Volume, WalkerResult, load_volume, random_walker
from segtools.files import mask_bytes
from segtools.files.geometry import METERS, Geometry, conversion
from segtools.inputs import as_spacing
from segtools.metrics import dice
from segtools.plots.layers import RED, Layer, Line, Regions
from segtools.plots.panels import Panel, Picture
from segtools.plots.volumes import solid_view
from segtools.shapes import OnSlice, Shape
from segtools.walker.weights import BETA
from segtools.widgets.controls import checkbox, choice, number_box, slider, stepped_slider
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.walker import BETAS
from segtools.widgets.wire import Frame, Json

AXES = ("plane", "row", "column")
SPACINGS = tuple(f"{axis}_spacing" for axis in AXES)
VOLUME_UNITS = {"unknown": (None, "voxels"), "mm": (0.001, "mL"), "µm": (1, "µm³")}
SIDE_ASPECTS = 1 / 3, 4  # a side view of 9 planes, or of 900, would be too thin to paint on


class VolumeExplorer(Explorer):
    """Paint up to four labels on any of three slices, and see them spread through the volume.

    The slice that is painted on is the large one. With the Pick tool, a click in one slice moves
    the other two to that voxel. Label 1 is the background, and the others are shown in 3-D.

    Parameters
    ----------
    volume : array, Volume or path
        A `Volume` or a file brings its own spacing and unit.
    shapes : `OnSlice` shapes, or an array of seeds
    spacing : three floats, optional
        The distance between voxels along (plane, row, column).
    unit : {"mm", "µm"}, optional
        The spacing's unit. Without one, sizes are given in voxels.
    slices : (plane, row, column), optional
        The slices to show first. By default they are the middle ones.
    truth : array, optional
        A mask that the highest label is compared with.
    """

    dimensions = 3
    tools = ("brush", "eraser", "lasso", "pick")
    label_names = ("label 1", "label 2", "label 3", "label 4")
    display_controls = (*AXES, "large", "turn", "unit", "result")

    def __init__(
        self,
        volume: ImageSource | Volume,
        shapes: Shapes = (),
        *,
        spacing: Sequence[float] | None = None,
        unit: str | None = None,
        beta: float = BETA,
        slices: Sequence[int] | None = None,
        truth: ArrayLike | None = None,
    ) -> None:
        self._solid = lru_cache(1)(
            lambda result, turn: solid_view("In 3-D", result.labels, self.spacing, turn)
        )
        controls = {
            **{axis: slider(axis, 0, 0, 1) for axis in AXES},
            "large": choice("large picture", AXES),
            "turn": slider("turn", 300, 0, 345, 15),
            "beta": stepped_slider("β", beta, BETAS),
            "result": checkbox("show result", True),
            **{name: number_box(name.replace("_", " "), 1, 1e-9, 1e9) for name in SPACINGS},
            "unit": choice("unit", list(VOLUME_UNITS)),
        }
        given: Json = {"unit": unit}
        if spacing is not None:
            given.update(zip(SPACINGS, as_spacing(spacing, 3), strict=True))
        if slices is not None:
            given.update(zip(AXES, slices, strict=True))
        super().__init__(volume, shapes, truth=truth, controls=controls, **given)  # type: ignore[arg-type]

    @property
    def spacing(self) -> tuple[float, ...]:
        """The distance between voxels along (plane, row, column)."""
        return tuple(self.settings[name] for name in SPACINGS)

    @property
    def geometry(self) -> Geometry:
        """The file's place, with the spacing and the unit that the controls hold."""
        stated, unit = self._stated_size(), self.settings["unit"]
        is_as_read = all(self.settings[name] == value for name, value in stated.items())
        return super().geometry if is_as_read else super().geometry.with_size(self.spacing, unit)

    def read(self, source: ImageSource | Volume) -> tuple[ArrayLike, Json]:
        volume = load_volume(source) if isinstance(source, str | PathLike | bytes) else source
        return volume.values if isinstance(volume, Volume) else volume, {}

    def fit_controls(self) -> None:
        for axis, side in zip(AXES, self.subject.size, strict=True):
            self.controls[axis].set_range(0, side - 1, 1)
            self.controls[axis].value = side // 2
        for name, value in (self._stated_size() | {"large": "plane"}).items():
            self.controls[name].value = self.controls[name].checked(value)

    def _stated_size(self) -> Json:
        """The file's spacing, in the nearer of our two units."""
        (spacing, voxel_unit), stated = super().geometry.voxel_size, super().geometry.unit
        unit = "µm" if conversion(stated, "mm") < 1 else "mm"
        lengths = [length * conversion(stated, unit) for length in spacing]
        values = *lengths, unit if voxel_unit in METERS else "unknown"
        return dict(zip((*SPACINGS, "unit"), values, strict=True))

    def draw(self, shape: Shape) -> None:
        with self.changing():
            super().draw(shape)
            if isinstance(shape, OnSlice):
                self.set(large=AXES[shape.axis])

    def pixel_picked(self) -> None:
        self.set(**dict(zip(AXES, self.picked or (), strict=True)))

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> WalkerResult:
        return random_walker(image, drawing, beta=self.settings["beta"], spacing=self.spacing)

    def show(self, result: WalkerResult) -> Frame:
        slices = self._slices(result.labels if self.settings["result"] else None)
        return Frame([*slices, self._solid(result, self.settings["turn"])], self._summary(result))

    def empty_panels(self, before: Sequence[Panel]) -> list[Panel]:
        return [*self._slices(None), solid_view("In 3-D", np.zeros((1, 1, 1)), self.spacing)]

    def _slices(self, labels: np.ndarray | None) -> list[Picture]:
        """The three slices, the large one first, each with lines where the others cross it."""
        panels, at, size = [], [self.settings[axis] for axis in AXES], self.subject.size
        for axis, name in enumerate(AXES):
            down, across = (other for other in range(3) if other != axis)
            # NaN lifts the pen between the two lines.
            xs = [-0.5, size[across] - 0.5, np.nan, at[across], at[across]]
            ys = [at[down], at[down], np.nan, -0.5, size[down] - 0.5]
            layers: list[Layer] = [Line(xs, ys, RED, width=1, opacity=0.6)]
            if labels is not None:
                layers.append(Regions(labels.take(at[axis], axis), opacity=0.15))
            aspect = size[across] * self.spacing[across] / (size[down] * self.spacing[down])
            shown = float(np.clip(aspect, *SIDE_ASPECTS)) if axis else aspect
            title = f"{name.capitalize()} {at[axis]}" + ("" if shown == aspect else ", stretched")
            panels.append(self.slice_panel(title, axis, at[axis], *layers, aspect=shown))
            panels[-1].xlabel, panels[-1].ylabel = AXES[across], AXES[down]
        large = AXES.index(self.settings["large"])
        panels[0], panels[large] = panels[large], panels[0]
        return panels

    def _summary(self, result: WalkerResult) -> str:
        if len(result.label_values) == 1:
            return "One label takes everything. Paint with a second one."
        scale, unit = VOLUME_UNITS[self.settings["unit"]]
        each = math.prod(self.spacing) * scale if scale else 1
        parts = []
        for label in result.label_values[result.label_values > 1]:
            amount = each * np.count_nonzero(result.labels == label)
            parts.append(f"Label {label}: {amount:{',.0f' if amount >= 100 else '.3g'}} {unit}.")
        if unit == "voxels" and self.geometry.unit:
            parts.append("The file gives no plane spacing: type it, and choose the unit.")
        if (truth := self.subject.truth) is not None:
            parts.append(f"Dice {dice(result.labels == result.label_values[-1], truth > 0):.3f}")
        return " ".join(parts)

    def files(self) -> Files:
        return {
            "NIfTI labels.nii": lambda: mask_bytes(self.labels, ".nii", like=self.geometry),
            "TIFF labels.tif": lambda: mask_bytes(self.labels, ".tif", like=self.geometry),
        }

    def call(self) -> str:
        spacing = ", ".join(f"{length:g}" for length in self.spacing)
        return f"random_walker(volume, seeds, beta={self.settings['beta']:g}, spacing=({spacing}))"
