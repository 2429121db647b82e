"""A graph cut with a live smoothness."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools import GraphCutResult, graph_cut
from segtools.graph_cuts import BETA, SMOOTHNESS
from segtools.widgets.controls import checkbox, stepped_slider
from segtools.widgets.cutout import PAINT_THE_OTHER, SeededExplorer
from segtools.widgets.explorer import Hint, ImageSource, Shapes

SMOOTHNESSES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000)
BETAS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20)


class GraphCutExplorer(SeededExplorer):
    """Paint background and object, and see the cut beside what the colors alone say.

    A large photo is cut at the working size. `labels`, `mask` and the downloads then have the
    cut's outline redrawn on the full photo, as by the last stage of `cut_out`.
    """

    def __init__(
        self,
        image: ImageSource,
        shapes: Shapes = (),
        *,
        smoothness: float = SMOOTHNESS,
        beta: float = BETA,
        truth: ArrayLike | None = None,
    ) -> None:
        controls = {
            "smoothness": stepped_slider("smoothness λ", smoothness, SMOOTHNESSES),
            "beta": stepped_slider("β", beta, BETAS),
            "colors": checkbox("use colors", True),
        }
        super().__init__(graph_cut, image, shapes, truth=truth, controls=controls)

    def check_painted(self, drawing: np.ndarray) -> None:
        super().check_painted(drawing)
        if len(np.unique(drawing[drawing > 0])) == 1:
            raise Hint(PAINT_THE_OTHER)

    def enlarged(self, labels: np.ndarray) -> np.ndarray:
        return labels.copy() if labels.shape == self.subject.size else self.sharpened(labels).labels

    def outputs(self, result: GraphCutResult) -> dict[str, Any]:
        mask = result.mask
        length = sum(np.count_nonzero(np.diff(mask, axis=axis)) for axis in (0, 1))
        message = f"The object covers {mask.mean():.1%}, and the cut severs {length:,} links."
        return {
            "Minimum cut": mask,
            "Data term": self.heat(result.gains, "gain as object (nats)", -5, 5, "RdBu_r"),
            "": " ".join([message, *self.score(mask)]),
        }
