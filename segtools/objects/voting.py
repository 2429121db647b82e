"""What to look for: the view and the size that get most votes, or those that were asked for."""

import numpy as np

from segtools.fast.threads import in_parallel
from segtools.objects.search import Search
from segtools.objects.views import Field
from segtools.regions import around, means
from segtools.resizing import resample

VOTE_PIXELS = 150_000  # the first vote is held on a copy of at most this size
WIDEST = 0.15  # of the image's side. Far larger things may be a dish, a table or the light
QUORUM = 0.15  # the least vote that shows an object. A clean disk 12 pixels wide casts about 1
CLEAR = 5  # so many quorums, for objects so many pixels wide, make a closer look needless
SAME_COLOR = 0.9  # the least cosine between an object's contrast and the example's


def elect(field: Field) -> Search:
    """Vote on a small copy, and on larger ones until the outcome is clear."""
    side = field.finest * np.count_nonzero(field.valid) ** (1 / field.ndim)
    shrink = max((field.valid.size / VOTE_PIXELS) ** (1 / field.ndim), 2)
    steps = (field.finest * np.geomspace(shrink, 1, round(np.log2(shrink)) + 1)).tolist()
    best = None
    for step in steps:
        best = _best_view(field, step, WIDEST * side, best)
        if support(best) > CLEAR * QUORUM and best.typical_diameter() > CLEAR * step:
            break
    # With nothing small and round, there may still be one large object.
    return best if best and support(best) else _best_view(field, steps[0], side, None)


def _best_view(field: Field, step: float, widest: float, best: Search | None) -> Search:
    for_each = map if best else in_parallel  # the larger copies take turns, to save memory
    views = field.views(field.grid(step))
    for rival in for_each(lambda view: Search(field, view, step, widest), views):
        # Cutting regions into parts takes time, which a hopeless rival is spared.
        if best is None or (rival.promise > support(best) and support(rival) > support(best)):
            best = rival
    assert best
    return best


def support(search: Search) -> float:
    """The sum of the votes, if any of them is more than noise would cast."""
    return float(search.parts.votes.sum() * (search.parts.votes.max(initial=0) > QUORUM))


def support_at(search: Search, diameter: float) -> float:
    """The sum of the votes, of which each counts less the farther its size is from `diameter`."""
    ratios = search.parts.diameter * search.step / diameter
    return float(search.parts.votes @ np.minimum(ratios, 1 / ratios) ** 4)


def overlaps(search: Search, example: np.ndarray) -> np.ndarray:
    """Each part's IoU with the example."""
    labels = search.parts.labels
    drawn = resample(example.astype(np.float32), labels.shape).ravel()
    shared = np.bincount(labels.ravel(), drawn)[1:]
    return shared / (np.bincount(labels.ravel())[1:] + drawn.sum() - shared)


def has_color_of(field: Field, search: Search, part: int) -> np.ndarray:
    """Whether each part differs from the ground in the same direction of color as that one."""
    labels, mask = search.parts.labels, search.parts.foreground
    channels = field.channels(mask.shape, search.view.absorbs)
    ground = around(np.maximum, around(np.maximum, mask)) & ~mask
    contrast = np.array([means(labels, each, mask) - each[ground].mean() for each in channels])
    contrast /= np.linalg.norm(contrast, axis=0).clip(1e-9)
    return (contrast[:, part] @ contrast > SAME_COLOR) | (len(channels) == 1)
