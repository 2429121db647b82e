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
MARGIN_VOTES = 10  # as many as about three clear disks have


def rough_objects(flat: np.ndarray, grays: Grays) -> np.ndarray:
    """The mask of the objects in an image that is `flat`: without its shading."""
    is_bright = None
    for pixels in min(flat.size, MOST_PIXELS) // np.array([4, 1]):
        shape = working_shape(flat.shape, max(pixels, 1))
        image, valid = resample(flat, shape), resample(grays.valid, shape) > 0.25
        shares = _margin_shares(image, valid) if is_bright is None else {is_bright: 1}
        options = []
        for side, share in shares.items():
            view = image if side else _darkness(image, grays)
            regions, votes = _regions(view, valid, min(grays.gray_level, 1 / 255))
            # Dark regions vote twice, since the white gaps in stained tissue are round too.
            options.append((MARGIN_VOTES * share + (1 if side else 2) * votes, side, regions))
        _, is_bright, regions = max(options)
        mask = _clear_ones(regions)
        if np.count_nonzero(mask) > THIN * boundary_length(mask):
            break
    return resample(mask, flat.shape) > 0.5


def _margin_shares(image: np.ndarray, valid: np.ndarray) -> dict[bool, float]:
    """The share of the margin that is background, if the objects are bright and if they are dark.

    The background lies on the other side of the edges' gray. Under a fifth rules a side out.
    """
    squares = (around(np.maximum, image) - around(np.minimum, image)) ** 2 * valid + 1e-30
    darker = float(np.mean(image[margin_of(valid)] < np.average(image, weights=squares)))
    return {side: share for side, share in ((True, darker), (False, 1 - darker)) if share >= 0.2}


def _darkness(image: np.ndarray, grays: Grays) -> np.ndarray:
    """Ink and stains absorb light, so their amount is its logarithm: the optical density."""
    if grays.low < -grays.span / 10:  # too far below 0 for light with a little noise
        return -image
    light = np.maximum(image + np.float32(grays.low / grays.span), 0)
    return -np.log(light + light.mean() / 10 + 1e-9)


def _regions(view: np.ndarray, valid: np.ndarray, gray_level: float) -> tuple[Regions, float]:
    """The bright regions, and their votes: more for a round and clear one, whatever its size."""
    tree = ComponentTree(view, valid, rounding=float(np.ptp(view)) * gray_level / 3)
    is_background = tree.area > 2 / 3 * valid.sum()
    found = tree.best(tree.area * (tree.edge - 1) ** 2 * ~is_background)
    roundness = np.minimum(np.pi / 4 * found.width**2 / found.area, 1)
    return found, float(np.log(found.edge) @ roundness**2)


def _clear_ones(found: Regions) -> np.ndarray:
    """The regions whose edge is nearer to the typical one than to the noise's, in logarithms.

    Each counts about as its area, so a few bright ones do not set the standard.
    """
    if len(found.area) == 0:
        return found.labels > 0
    logs = np.log(found.edge)
    typical = np.quantile(logs, 0.5, weights=found.area * logs, method="inverted_cdf")
    return np.r_[False, logs > typical / 2][found.labels]
