"""Which objects there are, before they are outlined: the regions that stand out where they lie.

One threshold for the whole image would let a few bright objects hide all the dim ones.
"""

import numpy as np

from segtools.regions import ComponentTree, Regions, around
from segtools.resizing import resample, working_shape
from segtools.snakes.grays import Grays
from segtools.snakes.masks import boundary_length, margin_of

MOST_PIXELS = 1 << 21
THIN = 3.5  # area / perimeter, under which objects need the finer of two sizes
MARGIN_VOTES = 30  # as many as about ten clear disks have


def rough_objects(flat: np.ndarray, grays: Grays) -> np.ndarray:
    """The mask of the objects in an image that is `flat`: without its shading."""
    for pixels in min(flat.size, MOST_PIXELS) // np.array([4, 1]):
        shape = working_shape(flat.shape, max(pixels, 1))
        small, valid = resample(flat, shape), resample(grays.valid.astype(np.float32), shape) > 0.25
        mask = _clear_objects(small, valid, grays.low / grays.span)
        if np.count_nonzero(mask) > THIN * boundary_length(mask):
            break
    return resample(mask.astype(np.float32), flat.shape) > 0.5


def _clear_objects(image: np.ndarray, valid: np.ndarray, offset: float) -> np.ndarray:
    """The bright regions or the dark ones, less those whose edges are nearer to the noise's."""
    light = np.maximum(image + np.float32(offset), 0)
    # Ink and stains absorb light, so their amount is its logarithm: the optical density.
    dark = -np.log(light + light.mean() / 10 + 1e-9) if offset >= 0 else -image
    # The background is the side of the edges that has most of the margin. In a crowd neither has.
    # Then round regions vote, dark ones twice, since white gaps in stained tissue are round too.
    squares = (around(np.maximum, image) - around(np.minimum, image)) ** 2 * valid + 1e-30
    darker = np.mean(image[margin_of(valid)] < np.average(image, weights=squares))
    options = []
    for view, share, weight in ((image, darker, 1), (dark, 1 - darker, 2)):
        if share >= 0.2:
            regions, votes = _regions(view, valid)
            options.append((MARGIN_VOTES * share + weight * votes, regions))
    found = max(options, key=lambda option: option[0])[1]
    if len(found.area) == 0:
        return found.labels > 0
    # In logarithms the noise's slope is 0, and a region needs half of the typical edge's. Each
    # region counts about as its area, so a few bright ones do not set the standard.
    logs = np.log(found.edge)
    typical = np.quantile(logs, 0.5, weights=found.area * logs, method="inverted_cdf")
    return np.r_[False, logs > typical / 2][found.labels]


def _regions(view: np.ndarray, valid: np.ndarray) -> tuple[Regions, float]:
    """The bright regions, and their votes: more for a round and clear one, whatever its size."""
    rounding = float(np.ptp(view)) / 765  # a third of an 8-bit level
    tree = ComponentTree(view, valid, rounding)
    is_background = tree.area > 2 / 3 * valid.sum()
    found = tree.best(tree.area * (tree.edge - 1) ** 2 * ~is_background)
    roundness = np.minimum(np.pi / 4 * tree.width[found.nodes] ** 2 / found.area, 1)
    return found, float(np.log(found.edge) @ roundness**2)
