"""Counted objects beside a chart of their measurements, with corrections by hand."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from segtools import CountedObjects, count_objects, object_scores, rasterize
from segtools.files import mask_bytes
from segtools.files.tables import table_csv
from segtools.objects.edits import add_object, delete_objects, merge_objects, split_objects
from segtools.plots.layers import BLUE, RED, WHITE, Dots, Line, Mark, Photo, Regions, Text
from segtools.plots.panels import Chart, Picture
from segtools.resizing import resample_labels
from segtools.shapes import Shape
from segtools.widgets.controls import choice, number_box
from segtools.widgets.explorer import Explorer, Files, ImageSource, Shapes
from segtools.widgets.tools import Tool
from segtools.widgets.wire import Frame, Json

REGION, EXAMPLE = 5, 6
EDITS = {1: split_objects, 2: merge_objects, 3: add_object, 4: delete_objects}
MISSES = {
    1: "That split nothing: drag right across an object, from outside to outside.",
    2: "That merged nothing: drag from inside one object to inside another.",
    3: "That object is counted already. To outline it anew, delete it first.",
    4: "That deleted nothing: click inside an outline.",
}
UNITS = ("pixel", "nm", "µm", "mm", "cm", "m")
MEASURES = ("area", "diameter", "length", "width", "mean_intensity")
HISTOGRAM = "histogram"


class CountExplorer(Explorer):
    """Count objects, pick one in the picture or the chart, and correct the count by hand.

    A shape's label says what it does: 1 splits, 2 merges, 3 adds, 4 deletes, 5 is a region to count
    in, and 6 an example. `diameter` is in pixels. A file's own pixel size is used if it has one.
    Even a large image is counted at full size, so `result.table` is the table on screen.
    """

    tools = (
        Tool("Pick", "pick", "Click an object, in the picture or in the chart."),
        Tool("Region", "lasso", "Drag around the part to count in.", label=REGION),
        Tool("Example", "lasso", "Drag closely around one of the objects to count.", label=EXAMPLE),
        Tool("Split", "line", "Drag right across an object.", label=1),
        Tool("Merge", "line", "Drag from one object to another.", label=2),
        Tool("Add", "lasso", "Drag around a missed object.", label=3),
        Tool("Delete", "line", "Click an object, or drag over several.", label=4),
    )
    display_controls = ("x", "y")
    takes_any_channels = True
    solves_at_full_size = False  # the one solution is already at full size

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        diameter: float | None = None,
        spacing: float | None = None,
        unit: str = "µm",
        truth: ArrayLike | None = None,
    ) -> None:
        controls = {
            "channel": choice("channel", ["all"]),
            "spacing": number_box("pixel size", 1, 1e-9, 1e9),
            "unit": choice("unit", UNITS),
            "diameter": number_box("diameter in pixels, or 0 to find it", 0, 0, 1e5),
            "x": choice("chart", MEASURES),
            "y": choice("against", (HISTOGRAM, *MEASURES)),
        }
        super().__init__(image, shapes, truth=truth, controls=controls)
        self.set(diameter=diameter or 0)
        if spacing is not None:
            self.set(spacing=spacing, unit=unit)

    @property
    def selected(self) -> int:
        """The number of the picked object, or 0."""
        return 0 if self.picked is None else int(self.result.labels[self.picked])

    @property
    def _spacing(self) -> tuple[float, float]:
        return self._aspect * self.settings["spacing"], self.settings["spacing"]

    def fit_controls(self) -> None:
        # The last image's channel, pixel size and diameter would be silently wrong for this one.
        count = np.atleast_3d(self.image).shape[2]
        channels = ["all", *range(count)] if count > 1 else ["all"]
        self.controls["channel"] = choice("channel", channels, "all" if count in (1, 3) else 0)
        is_known = self.geometry.unit in UNITS
        height, width = self.geometry.spacing if is_known else (1, 1)
        self._aspect = height / width
        self.controls["spacing"].value, self.controls["diameter"].value = width, 0
        self.controls["unit"].value = self.geometry.unit if is_known else "pixel"
        self._question: object = None

    def setting_changed(self, name: str) -> None:
        if self.settings["unit"] == "pixel" and self.settings["spacing"] != 1:
            self.set(**({"spacing": 1} if name == "unit" else {"unit": "µm"}))

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> CountedObjects:
        settings, asked = self.settings, self._asked()
        diameter, channel, width = settings["diameter"], settings["channel"], settings["spacing"]
        if self._question != (question := (diameter, channel, asked)):
            counted = self.image if channel == "all" else self.image[..., channel]
            masks: Json = {name: rasterize(asked[name], counted.shape) > 0 for name in asked}
            self._found = count_objects(counted, **masks, diameter=diameter or None, spacing=(1, 1))
            self._question, self._miss = question, ""
            self._edited: tuple[tuple[Shape, ...], np.ndarray] = (), self._found.labels
            # Fluorescence seldom fills its 8 bits, and only other types are stretched to be seen.
            shown = resample_labels(counted, self.subject.working_size)
            self._photo = Photo(shown.astype(np.float32)) if shown.ndim == 2 else self.subject.photo
        return replace(
            self._found,
            image=self.image,
            labels=self._with_edits(),
            diameter=self._found.diameter * width,
            spacing=self._spacing,
            unit=self.settings["unit"],
        )

    def _asked(self) -> dict[str, tuple[Shape, ...]]:
        """The shapes that are arguments of `count_objects`: all regions, and the last example."""
        regions, examples = ([s for s in self.shapes if _label(s) == n] for n in (REGION, EXAMPLE))
        asked = {"roi": regions, "example": examples[-1:]}
        return {name: tuple(shapes) for name, shapes in asked.items() if shapes}

    def _with_edits(self) -> np.ndarray:
        """Replay the shapes, from where the last replay ended if they have only been added to."""
        shapes, (done, labels) = self.shapes, self._edited
        if shapes[: len(done)] != done:
            done, labels, self._miss = (), self._found.labels, ""
        for shape in shapes[len(done) :]:
            before, drawn = labels, rasterize(shape, labels.shape)
            for label, edit in EDITS.items():
                labels = edit(labels, where) if (where := drawn == label).any() else labels
            self._miss = MISSES.get(_label(shape), "") if labels.max() == before.max() else ""
        self._edited = shapes, labels
        return labels

    def show(self, result: CountedObjects) -> Frame:
        table, small = result.table, resample_labels(result.labels, self.subject.working_size)
        centers = np.column_stack([table["row"], table["column"]])
        names = list(map(str, table["label"]))
        marks: list[Mark] = [Text.through(self.subject.working_points(centers), WHITE, text=names)]
        if self.selected:
            radius = 0.75 * table["length"][self.selected - 1] / min(result.spacing) + 2
            turn = np.linspace(0, 2 * np.pi, 49)
            ring = centers[self.selected - 1] + radius * np.c_[np.sin(turn), np.cos(turn)]
            marks.append(Line.through(self.subject.working_points(ring), RED, width=3))
        asked = self.subject.drawing(sum(self._asked().values(), ()), small.shape)
        layers = self._photo, Regions(asked, opacity=0), Regions(small, opacity=0.1)
        picture = Picture(f"Count: {result.count}", *layers, *marks)
        return Frame([picture, self._chart(result)], self._summary(result))

    def _points(self) -> np.ndarray:
        """Where each object stands in the chart."""
        x, y = (self.result.table.get(self.settings[axis], 0) for axis in "xy")
        return np.column_stack(np.broadcast_arrays(x, y))

    def _chart(self, result: CountedObjects) -> Chart:
        x, y = self._points().T
        marks: list[Mark] = [Dots(x, y, BLUE, size=5)]
        if self.settings["y"] == HISTOGRAM:
            heights, edges = np.histogram(x[np.isfinite(x)], min(5 + len(x) // 8, 50))
            marks = [Line.histogram(edges, heights, BLUE), Dots(x, y, size=4)]
        if index := self.selected:
            point = x[index - 1 : index], y[index - 1 : index]
            marks.append(Dots(*point, RED, size=12, ringed=True, label=f"object {index}"))
        xlabel, ylabel = (self._named(self.settings[axis]) for axis in "xy")
        return Chart("Measurements", xlabel, ylabel, *marks)

    def _named(self, measure: str) -> str:
        unit = self.settings["unit"].replace("pixel", "px") + "²" * (measure == "area")
        unitless = {HISTOGRAM: "objects", "mean_intensity": "mean intensity"}
        return unitless.get(measure, f"{measure} ({unit})")

    def _summary(self, result: CountedObjects) -> str:
        text = f"{result.count} counted, {result.table['on_border'].sum()} cut by the border."
        text += f" Looked for {result.looked_for}"
        if (channel := self.settings["channel"]) != "all":
            text += f", in channel {channel} of the file's {self.image.shape[2]} channels or planes"
        text = f"{text}. {self._miss or result.note}".strip()
        if (truth := self.subject.truth) is not None:
            scores = object_scores(result.labels, truth)
            text += f" F1 {scores.f1:.3f}: {scores.extra} extra, {scores.missed} missed."
        if index := self.selected:
            values = (f"{self._named(m)} {result.table[m][index - 1]:.4g}" for m in MEASURES)
            text += f" Object {index}: {', '.join(values)}."
        return text

    def chart_clicked(self, chart: Chart, x: float, y: float) -> None:
        if self.result.count:
            offsets = (self._points() - (x, y)) / np.diff([chart.xlim, chart.ylim]).T
            nearest = np.nanargmin(np.hypot(*offsets.T))
            pixels = np.argwhere(self.result.labels == nearest + 1)
            self.picked = pixels[len(pixels) // 2].tolist()

    def files(self) -> Files:
        like = self.geometry.with_size(self._spacing, self.settings["unit"])
        return {
            "table.csv": lambda: table_csv({"file": self.subject.name, **self.result.table}),
            "labels.tif": lambda: mask_bytes(self.labels, ".tif", like=like),
        }

    def call(self) -> str:
        width, unit, diameter = (self.settings[name] for name in ("spacing", "unit", "diameter"))
        spacing = f"{width:g}" if self._aspect == 1 else f"({width * self._aspect:g}, {width:g})"
        options = "" if self.settings["channel"] == "all" else f"[..., {self.settings['channel']}]"
        options += "".join(f", {name}={name}" for name in self._asked())
        options += f", diameter={diameter * width:g}" if diameter else ""
        options += f', spacing={spacing}, unit="{unit}"' if unit != "pixel" else ""
        is_edited = any(_label(shape) in EDITS for shape in self.shapes)
        return f"count_objects(image{options})" + is_edited * "  # then your edits"


def _label(shape: Shape) -> int:
    return getattr(shape, "label", 0)  # an array of seeds has none of its own
