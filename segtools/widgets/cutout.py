"""Explorers for cutting out from strokes, and for comparing all the methods."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from segtools import CutOut, GraphCutResult, WalkerResult, cut_out, graph_cut, guided_walker
from segtools.graph_cuts import BETA, SMOOTHNESS
from segtools.plots.layers import Heat, Regions, Selection
from segtools.plots.panels import Picture
from segtools.resizing import resample_labels
from segtools.widgets.controls import checkbox, choice, stepped_slider
from segtools.widgets.explorer import Files
from segtools.widgets.functions import MethodExplorer
from segtools.widgets.wire import Frame, Json

STAGES = ("final", "color", "guided", "connected", "refitted")
TRUSTS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000, 10_000, 1_000_000)
SMOOTHNESSES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000)
BETAS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20)


class StrokeExplorer(MethodExplorer):
    """What the explorers share in which one paints the background and the object."""

    tools = ("brush", "eraser", "lasso", "rectangle")
    label_names: tuple[str, ...] = ("background", "object")
    drawing_title = "Paint here"
    prompt = "Paint a stroke on the background, then choose object and paint on it."
    working_pixels = 250_000

    def sharpened(self, preview: np.ndarray) -> CutOut:
        """The preview's labels at full size, with the same pieces and an outline that fits them."""
        seeds = self.seeds
        # A speck that the eraser left may exist at one size only.
        is_usable = np.isin(preview[preview > 0], np.unique(seeds[seeds > 0])).all()
        return cut_out(self.image, seeds, draft=preview if is_usable else None)

    def summary(self, result: WalkerResult) -> str:
        if len(result.label_values) == 1:
            return "Now paint with the other label: both background and object need a stroke."
        summary = f"{result.mask.mean():.1%} kept{self.subject.iou(result.mask)}"
        if (lowest := result.label_values[0]) > 1:
            summary += f". With no background stroke, {self.label_names[lowest - 1]} is left out."
        return summary


class CutOutExplorer(StrokeExplorer):
    """Paint the background and the object, correct with more strokes, and save the cut-out.

    A large photo is previewed small. `result` and the downloads sharpen that preview's outline
    at full size, so they hold the same pieces. `mask` and the downloads are of the stage on show.
    """

    function = staticmethod(cut_out)
    label_names = ("background", "object", "object 2", "object 3")
    default_controls: ClassVar = {"stage": choice("stage", STAGES)}
    display_controls = ("stage",)
    solves_at_full_size = True

    def solve(self, image: np.ndarray, drawing: np.ndarray) -> CutOut:
        is_preview = image is self.subject.working
        return super().solve(image, drawing) if is_preview else self.sharpened(self.preview.labels)

    def segmentations(self, result: CutOut) -> dict[str, CutOut]:
        if (stage := self.settings["stage"]) == "final":
            return {"": result}
        labels = self.preview.steps.get(stage, self.preview.labels)
        return {stage: replace(result, labels=resample_labels(labels, self.subject.working_size))}

    def files(self) -> Files:
        return self.mask_files(lambda: self.labels, self.settings["stage"].removeprefix("final"))

    def show(self, result: CutOut) -> Frame:
        (stage,) = self.segmentations(result).values()
        objects = stage.labels * stage.mask
        tints = [Regions(objects, opacity=0.25)] if objects.max() > 2 else []
        cut = Picture("Cut-out", self.subject.photo, Selection(stage.mask), *tints)
        drawn = self.drawing_panel(self.drawing_title, Regions(objects, opacity=0))
        return Frame([drawn, cut], self.summary(stage))

    def call(self) -> str:
        stage = self.settings["stage"]
        return super().call() + (".labels" if stage == "final" else f'.steps["{stage}"]')


class GuidedWalkerExplorer(StrokeExplorer):
    """Slide from a walker that ignores the color model to one that heeds nothing else."""

    function = staticmethod(guided_walker)
    default_controls: ClassVar = {"trust": stepped_slider("trust", 1, TRUSTS)}

    def show(self, result: WalkerResult) -> Json:
        chance = Heat(result.probabilities[1:].sum(axis=0), "probability", 0, 1)
        return {
            "Probability of the object": chance,
            "Cut-out": result.mask,
            "": self.summary(result),
        }


class GraphCutExplorer(StrokeExplorer):
    """Paint background and object, and see the cut beside what the colors alone say.

    A large photo is cut at the working size. `labels`, `mask` and the downloads then have the
    cut's outline redrawn on the full photo, as by the last stage of `cut_out`.
    """

    function = staticmethod(graph_cut)
    default_controls: ClassVar = {
        "smoothness": stepped_slider("smoothness λ", SMOOTHNESS, SMOOTHNESSES),
        "beta": stepped_slider("β", BETA, BETAS),
        "colors": checkbox("use colors", True),
    }

    def enlarged(self, found: GraphCutResult) -> np.ndarray:
        return (self.sharpened(found.labels) if self.subject.is_reduced else found).labels.copy()

    def show(self, result: GraphCutResult) -> Json:
        mask = result.mask
        length = sum(np.count_nonzero(np.diff(mask, axis=axis)) for axis in (0, 1))
        message = f"The object covers {mask.mean():.1%}, and the cut severs {length:,} links."
        return {
            "Minimum cut": mask,
            "Data term": Heat(result.gains, "gain as object (nats)", -5, 5, colormap="RdBu_r"),
            "": message + self.subject.iou(mask, " "),
        }
