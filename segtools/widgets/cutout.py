"""Explorers for cutting out from strokes, and for comparing all the methods."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools import CutOut, WalkerResult, cut_out, guided_walker
from segtools.course.comparison import Trial, compare_methods
from segtools.features import FEATURES
from segtools.files.pictures import PALETTE
from segtools.metrics import iou
from segtools.plots.layers import YELLOW, Heat, Regions, Selection
from segtools.plots.panels import Picture
from segtools.resizing import resample_labels
from segtools.snakes.laws import LAWS
from segtools.widgets.controls import checkbox, choice, stepped_slider
from segtools.widgets.explorer import Explorer, Files, Hint, ImageSource, Shapes
from segtools.widgets.functions import FunctionExplorer
from segtools.widgets.wire import Frame

STAGES = ("final", "color", "guided", "connected", "refitted")
TRUSTS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000, 10_000, 1_000_000)
PAINT_BOTH = "Paint a stroke on the background, then choose object and paint on it."
PAINT_THE_OTHER = "Now paint with the other label: both background and object need a stroke."


class StrokeExplorer(Explorer):
    """What the explorers share in which one paints the background and the object."""

    tools = ("brush", "eraser", "lasso", "rectangle")
    label_names: Sequence[str] = ("background", "object")
    takes_any_channels = True
    working_pixels = 250_000

    def check_painted(self, drawing: np.ndarray) -> None:
        if not drawing.any():
            raise Hint(PAINT_BOTH)

    def sharpened(self, preview: np.ndarray) -> CutOut:
        """The preview's labels at full size, with the same pieces and an outline that fits them."""
        seeds = self.seeds
        # A speck that the eraser left may exist at one size only.
        is_usable = np.isin(preview[preview > 0], np.unique(seeds[seeds > 0])).all()
        return cut_out(self.image, seeds, draft=preview if is_usable else None)

    def score(self, mask: np.ndarray) -> list[str]:
        """The score as a phrase, if the truth is known."""
        truth = self.subject.working_truth
        return (
            []
            if truth is None
            else [f"IoU {iou(resample_labels(mask, truth.shape), truth > 0):.3f}"]
        )

    def summary(self, result: WalkerResult, mask: np.ndarray) -> str:
        if len(result.label_values) == 1:
            return PAINT_THE_OTHER
        summary = ", ".join([f"{mask.mean():.1%} kept", *self.score(mask)])
        if (lowest := result.label_values[0]) > 1:
            summary += f". With no background stroke, {self.label_names[lowest - 1]} is left out."
        return summary


class SeededExplorer(StrokeExplorer, FunctionExplorer):
    """One method on strokes. The labels and the files are its own, whatever `outputs` shows."""

    labels_in, background_in, files = Explorer.labels_in, Explorer.background_in, Explorer.files

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> Any:
        self.check_painted(drawing)
        return super().solve(image, drawing)

    def heat(self, values: np.ndarray, name: str, low: float, high: float, colormap: str) -> Heat:
        """A map at the working size, also of a result at full size."""
        small = resample_labels(values, self.subject.working_size)
        return Heat(small, name, low, high, colormap=colormap)


class CutOutExplorer(StrokeExplorer):
    """Paint the background and the object, correct with more strokes, and save the cut-out.

    A large photo is previewed small. `result` and the downloads sharpen that preview's outline
    at full size, so they hold the same pieces. `mask` and the downloads are of the stage on show.
    """

    label_names = ("background", "object", "object 2", "object 3")
    display_controls = ("stage",)

    def __init__(
        self, image: ImageSource, shapes: Shapes = (), *, truth: ArrayLike | None = None
    ) -> None:
        super().__init__(image, shapes, truth=truth, controls={"stage": choice("stage", STAGES)})

    @property
    def labels(self) -> np.ndarray:
        """The segmentation at the stage on show."""
        if self.settings["stage"] == "final":
            return super().labels
        return self.enlarged(self.labels_in(self.preview))

    def labels_in(self, result: CutOut) -> np.ndarray:
        stage = result.steps.get(self.settings["stage"], result.labels)
        return resample_labels(stage, result.labels.shape)

    def files(self) -> Files:
        stage = self.settings["stage"]
        return self.mask_files(lambda: self.labels, "" if stage == "final" else stage)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> CutOut:
        self.check_painted(drawing)
        if image.shape == self.subject.working.shape:
            return cut_out(image, drawing)
        return self.sharpened(self.preview.labels)

    def show(self, result: CutOut) -> Frame:
        labels = self.labels_in(result)
        mask = labels > result.label_values[0]
        objects = labels * mask
        tints = [Regions(objects, opacity=0.25)] if objects.max() > 2 else []
        panels = [
            self.drawing_panel("Paint here", Regions(objects, opacity=0)),
            Picture("Cut-out", self.subject.photo, Selection(mask), *tints),
        ]
        return Frame(panels, self.summary(result, mask))

    def call(self) -> str:
        stage = self.settings["stage"]
        return "cut_out(image, seeds)" + (".labels" if stage == "final" else f'.steps["{stage}"]')


class GuidedWalkerExplorer(SeededExplorer):
    """Slide from a walker that ignores the color model to one that heeds nothing else."""

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        trust: float = 1,
        truth: ArrayLike | None = None,
    ) -> None:
        controls = {"trust": stepped_slider("trust", trust, TRUSTS)}
        super().__init__(guided_walker, image, shapes, truth=truth, controls=controls)

    def outputs(self, result: WalkerResult) -> dict[str, Any]:
        chance = result.probabilities[1:].sum(axis=0)
        return {
            "Probability of the object": self.heat(chance, "probability", 0, 1, "viridis"),
            "Cut-out": result.mask,
            "": self.summary(result, result.mask),
        }


class MethodsExplorer(StrokeExplorer):
    """Every method on the same strokes, with its time, and its IoU if there is a `truth`.

    `result` is what `compare_methods` returns at the working size. `mask` is the cut-out's.
    """

    working_pixels = 50_000
    solves_at_full_size = False

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        feature: str = "brightness",
        law: str = "steps",
        polygons: bool = True,
        truth: ArrayLike | None = None,
    ) -> None:
        self._methods: list[str] = []  # those with a result on screen
        controls = {
            "feature": choice("threshold and snakes see", FEATURES, feature),
            "law": choice("snakes' law", LAWS, law),
            "polygons": checkbox("polygon snake", polygons),
        }
        super().__init__(image, shapes, truth=truth, controls=controls)

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> dict[str, Trial]:
        self.check_painted(drawing)
        return compare_methods(image, drawing, **self.settings)

    def labels_in(self, result: dict[str, Trial]) -> np.ndarray:
        return result["Cut-out"].mask

    def files(self) -> Files:
        files: Files = {}
        for name in self._methods:
            files |= self.mask_files(lambda name=name: self.enlarged(self.result[name].mask), name)
        return {name: make for name, make in files.items() if "cut-out.png" not in name}

    def show(self, result: dict[str, Trial]) -> Frame:
        panels = [self.drawing_panel("Paint here")]
        times, refused = [], {}
        self._methods = [name for name, trial in result.items() if not trial.refusal]
        outline, best = [], ""
        if (truth := self.subject.working_truth) is not None:
            outline = [Regions(truth > 0, opacity=0, label=PALETTE.index(YELLOW) + 1)]
            best = max(result, key=lambda name: iou(result[name].mask, truth > 0))
        for name, trial in result.items():
            facts = ["no result"] if trial.refusal else self.score(trial.mask)
            title = ": ".join([name, *facts]) + (" ★" if name == best else "")
            panels.append(Picture(title, self.subject.photo, Selection(trial.mask), *outline))
            if trial.refusal:
                refused[name] = trial.refusal.split(". ")[0].rstrip(".")
            else:
                times.append(f"{name} {float(f'{1000 * trial.seconds:.2g}'):g} ms")
        notes = [f"{name}: {reason}." for name, reason in refused.items()]
        if best:
            notes.insert(0, f"★ {best} has the best IoU. The true outline is yellow.")
        return Frame(panels, f"{' · '.join(times)}\n{' '.join(notes)}".strip(), columns=4)

    def call(self) -> str:
        size = "  # on a smaller copy" if self.subject.is_reduced else ""
        options = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        return f"compare_methods(image, seeds, {options}){size}"
