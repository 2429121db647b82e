"""A start means the thing that it points at, and whatever is like it."""

import numpy as np
from scipy import ndimage

from segtools.regions import means_and_maxima
from segtools.resizing import resample, working_shape
from segtools.snakes.blocks import Blocks
from segtools.snakes.edges import widened
from segtools.snakes.levels import Levels
from segtools.snakes.masks import boundary_length, enlarge

# To be like the start, a block needs this share of the evidence that is typical in it.
# With less, some background gets in, the object's law widens, and the rest follows.
EVIDENCE_SHARE = 0.65
UNLIKE = 4  # standard deviations from the start's mean rank, or times its height
MOST_UNLIKE = 0.2  # of an object's pixels
FLOODED_PIXELS = 1 << 17


def pointed_at(blocks: Blocks, labels: np.ndarray) -> np.ndarray:
    """The pixels that a start points at.

    A loose outline holds some background too. If much of the start stands out from its
    surroundings, only that part is meant. A stroke is too thin to be an outline.
    """
    side = blocks.finest
    covered = labels[::side, ::side] == 1
    reach = 1 + round(np.count_nonzero(covered) / (boundary_length(covered) + 1) / 2)
    nearby = blocks.histogram(ndimage.maximum_filter(covered, 2 * reach + 1), side)
    inner = blocks.histogram(covered, side)
    part = covered & (
        blocks.relabel(np.array([nearby - inner, inner]), side, EVIDENCE_SHARE).labels == 1
    )
    inner = blocks.histogram(part, side)
    large = reach > 1 and 3 * np.count_nonzero(part) > np.count_nonzero(covered)
    if large and blocks.saving(np.array([nearby - inner, inner]), part, side) > 0:
        return enlarge(part, side, labels.shape) & (labels == 1)
    return labels == 1


def blocks_like(blocks: Blocks, meant: np.ndarray) -> np.ndarray:
    """Labels of all that looks like the `meant` pixels, on the finest blocks that beat one region.

    The blocks that save most could show some other, stronger split.
    """
    histograms = blocks.guess(meant, 1, 2).histograms
    guesses = (blocks.relabel(histograms, side, EVIDENCE_SHARE) for side in blocks.counts)
    return next((blocks.pixels(each) for each in guesses if each.saving > 0), meant.view(np.uint8))


def is_like(levels: Levels, mask: np.ndarray, meant: np.ndarray) -> bool:
    """Whether the `mask` holds most of the `meant` pixels, and little that is plainly unlike."""
    if not mask[meant].mean() > 0.5:
        return False
    ranks, start = levels.ranks(), levels.histograms(meant, 2)[1]
    squares = (ranks - np.average(ranks, weights=start)) ** 2
    is_unlike = squares > UNLIKE**2 * np.average(squares, weights=start)
    return bool(np.average(is_unlike, weights=levels.histograms(mask, 2)[1]) < MOST_UNLIKE)


def of_its_height(flat: np.ndarray, objects: np.ndarray, meant: np.ndarray) -> np.ndarray:
    """Those of the `objects` that stand out about as much as the one that is `meant`."""
    labels = ndimage.label(objects)[0]
    inside, around = (
        means_and_maxima(each, flat)[0] for each in (labels, widened(labels, 3) * ~objects)
    )
    ratios = (inside - around) / np.median((inside - around)[labels[meant & objects] - 1])
    return np.append(False, (ratios > 1 / UNLIKE) & (ratios < UNLIKE))[labels]


def of_its_gray(flat: np.ndarray, meant: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All that is nearer in gray to the thing that is `meant` than to what lies around it."""
    smooth = ndimage.gaussian_filter(flat, 1, truncate=3)
    level = np.median(smooth[meant])
    least = max(np.quantile(np.abs(smooth[meant] - level), 0.9), 1 / 255)
    shape = working_shape(flat.shape, FLOODED_PIXELS)
    offsets = resample(smooth - level, shape)
    thing = _thing_around(np.abs(offsets), resample(meant, shape) > 0, least)
    reach = 2 + round(np.count_nonzero(thing) ** 0.5 / 16)
    around = offsets[widened(thing, 2 * reach) & ~widened(thing, reach)]
    # It may be brighter than its surroundings, or darker, or lie between the two. On a side where
    # nothing adjoins it, the likeness ends at twice its height.
    sides = [side[side > least] for side in (-around, around)]
    gaps = [np.quantile(side, 0.25) / 2 if len(side) > len(around) / 10 else None for side in sides]
    below, above = (max(gap or 2 * (other or 0), least) for gap, other in (gaps, gaps[::-1]))
    darker, brighter = smooth < level - below, smooth > level + above
    # A blurred edge between something darker and something brighter passes through every gray.
    like = ~(darker | brighter | widened(darker, 2) & widened(brighter, 2))
    if None in gaps:
        return flat, like
    return -np.maximum((level - flat) / below, (flat - level) / above), like


def _thing_around(distance: np.ndarray, start: np.ndarray, least: float) -> np.ndarray:
    """Flood outward from the `start`, to the outline where the `distance` from its gray jumps most.

    A jump counts as a ratio, so a strong edge between two other things counts for little.
    """
    logs = np.log(distance + least)
    slopes = np.log(ndimage.morphological_gradient(logs, 3) + 1e-3)

    def flooded(tolerance: float) -> np.ndarray:
        parts = ndimage.label(distance <= tolerance)[0]
        return np.isin(parts, parts[start]) & (parts > 0) | start

    def jump(flood: np.ndarray) -> float:
        outline = widened(flood) & ~flood
        return slopes[outline].mean() if outline.any() and flood.mean() < 0.95 else -np.inf

    return max(map(flooded, np.geomspace(least, max(distance.max(), least), 12)), key=jump)
