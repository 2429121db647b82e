"""Object against background, by the minimum cut of Boykov and Jolly's energy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.cutout.stages import color_posterior
from segtools.fast.cuts.grid import grid_cut
from segtools.fast.progress import interruptible
from segtools.inputs import as_number, as_seeded
from segtools.results import Result
from segtools.walker.weights import edge_weights

MAX_PIXELS = 4_000_000
SMOOTHNESS, BETA = 100.0, 0.2
LEAST_PROBABILITY = 0.01  # the strokes are a small sample, so no color is ruled out


@dataclass(frozen=True, eq=False, repr=False)
class GraphCutResult(Result):
    """What `graph_cut` found.

    Attributes
    ----------
    labels : (H, W) array
        The two labels of the seeds, and 0 where there is no data.
    mask : (H, W) array of bool
        True on the object, which has the higher label.
    gains : (H, W) array
        How much less each pixel's color costs as object than as background, in nats.
    """

    image: np.ndarray
    labels: np.ndarray
    mask: np.ndarray
    gains: np.ndarray

    def __repr__(self) -> str:
        return f"<GraphCutResult: {self.mask.mean():.1%} object>"


@interruptible
def graph_cut(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    smoothness: float = SMOOTHNESS,
    beta: float = BETA,
    colors: bool = True,
) -> GraphCutResult:
    """The labeling that keeps the seeds and has the least energy, Σ D_p + λ Σ w_pq [x_p ≠ x_q].

    D is minus the log of `color_posterior`, and w are the `edge_weights` of the four neighbors.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        At most 4 megapixels.
    seeds : (H, W) array of int
        0 is unmarked. Of two positive labels, the higher is the object.
    smoothness : float
        λ: the cost of one pixel's length of boundary, where the image is flat.
    beta : float
        How much cheaper a boundary is along an edge of the image.
    colors : bool
        If False, D is 0, and the cut goes by the seeds and the edges alone.

    References
    ----------
    .. [1] Y. Boykov and M.-P. Jolly, "Interactive graph cuts for optimal boundary and region
       segmentation of objects in N-D images", ICCV, 2001.
    """
    image, seeds = as_seeded(image, seeds, MAX_PIXELS)
    smoothness = as_number(smoothness, "smoothness", 0, 1e4)
    label_values = np.unique(seeds[seeds > 0])
    if len(label_values) != 2:
        raise ValueError(
            f"A cut needs seeds of two labels, background and object, not {len(label_values)}."
        )

    # 1. The terminal links. Only the difference between a pixel's two costs matters.
    gains = np.zeros(seeds.shape, np.float32)
    if colors:
        costs = -np.log(np.fmax(color_posterior(image, seeds), LEAST_PROBABILITY))
        gains = costs[0] - costs[1]
    terminal = np.where(seeds == 0, gains, -np.inf)
    terminal[seeds == label_values[1]] = np.inf

    # 2. The links between neighbors.
    down, across = (smoothness * weights for weights in edge_weights(image, beta=beta))

    # 3. The minimum cut, through the maximum flow. Solving for the background gives it the ties.
    mask = ~grid_cut(down, across, -terminal)
    labels = np.where(mask, *label_values[::-1]) * (seeds >= 0)
    return GraphCutResult(image, labels, mask, gains)
