"""What to look for: the view and the size that get most votes, or those that were asked for.

Each answer is a search at that size, which of its parts are objects, and their diameter.
"""

from collections.abc import Iterator

import numpy as np

from segtools.fast.threads import in_parallel
from segtools.objects.ellipses import ball_diameter
from segtools.objects.outlining import is_object
from segtools.objects.search import Search
from segtools.objects.views import Field, View
from segtools.regions import around, means_and_maxima
from segtools.resizing import resample

VOTE_PIXELS = 150_000  # the first vote is held on a copy of at most this size
WIDEST = 0.15  # of the image's side. Far larger things may be a dish, a table or the light
QUORUM = 0.15  # the least vote that shows an object. A clean disk 12 pixels wide casts about 1
CLEAR = 5  # so many quorums, for objects so many pixels wide, make a closer look needless
HUE_SHARE = 0.8  # of its votes. Cameras blur hue, so brightness outlines the same things better
WORKING_DIAMETER = 16  # pixels: enough to see a neck
SUITS = 14, 24  # pixels: with objects this wide, the vote's own copy will do
BLUR = 0.65  # a Gaussian's σ, in those pixels
LEEWAY = 1.5  # diameters within this factor count as the same
SAME_COLOR = 0.9  # the least cosine between an object's contrast and the example's

Choice = tuple[Search, np.ndarray, float]


def most_voted(field: Field, diameter: float | None) -> Choice:
    """What gets most votes. A `diameter` overrules that if they are not about the same."""
    search = _elect(field)
    size, small = (search.typical_diameter(q) * (_support(search) > 0) for q in (0.5, 0.25))
    if diameter and not diameter / LEEWAY < size < diameter * LEEWAY:
        size = small = diameter
        search = max(_searches(field, size), key=lambda each: _support_at(each, size))
    elif size and not SUITS[0] < min(size, LEEWAY * small) / search.step < SUITS[1]:
        view = search.view
        del search  # on a large image, this frees much memory
        (search,) = _searches(field, min(size, LEEWAY * small), view)
        size = search.typical_diameter()  # more exact than on the small copy
        small = min(small, size)
    return search, is_object(search, small or np.inf), size


def most_like(field: Field, example: np.ndarray, diameter: float | None) -> Choice:
    """What is like the part that best matches the example, in any view."""

    def match(search: Search) -> float:
        return _overlaps(search, example).max(initial=0) ** 4 * search.parts.votes.sum()

    size = diameter or field.finest * float(ball_diameter(example.sum(), field.ndim))
    search = max(_searches(field, size), key=match)
    if not (overlaps := _overlaps(search, example)).any():
        return search, overlaps > 0, size
    sizes, part = search.parts.diameter * search.step, int(overlaps.argmax())
    size = diameter or max(float(sizes[part]), size / LEEWAY)
    is_like = (sizes < 2 * size) & ((sizes > size / 2) | search.parts.is_cut)
    is_like &= _has_color_of(search, part) & is_object(search, size / LEEWAY)
    return search, is_like | (overlaps > 0.5), size


def _searches(field: Field, diameter: float, view: View | None = None) -> Iterator[Search]:
    """In one view or in all, at the scale that suits a diameter."""
    step = diameter / WORKING_DIAMETER
    blur = BLUR * min(step / field.finest, 1)  # small objects are not enlarged, but blurred less
    step = max(step, field.finest)
    for each in [view] if view else field.views(field.grid(step)):
        yield Search(field, each, step, 2 * diameter, blur)


def _elect(field: Field) -> Search:
    """Vote on a small copy, and on larger ones until the outcome is clear."""
    side = field.finest * np.count_nonzero(field.valid) ** (1 / field.ndim)
    shrink = max((field.valid.size / VOTE_PIXELS) ** (1 / field.ndim), 2)
    steps = (field.finest * np.geomspace(shrink, 1, round(np.log2(shrink)) + 1)).tolist()
    best = None
    for step in steps:
        best = _best_view(field, step, WIDEST * side, best)
        if _support(best) > CLEAR * QUORUM and best.typical_diameter() > CLEAR * step:
            break
    # With nothing small and round, there may still be one large object.
    return best if best and _support(best) else _best_view(field, steps[0], side, None)


def _best_view(field: Field, step: float, widest: float, best: Search | None) -> Search:
    views = field.views(field.grid(step))

    def judged(view: View) -> tuple[float, Search]:
        search = Search(field, view, step, widest)
        return search.promise(), search

    # The larger copies take turns, to save memory.
    rivals = map(judged, views) if best else sorted(in_parallel(judged, views), key=lambda r: -r[0])
    for promise, rival in rivals:
        # Cutting regions into parts takes time, which a hopeless rival is spared.
        if best is None or (promise > _support(best) and _support(rival) > _support(best)):
            best = rival
    assert best
    return best


def _support(search: Search) -> float:
    """The sum of the votes, if any of them is more than noise would cast."""
    votes, share = search.parts.votes, HUE_SHARE if search.view.name == "colored" else 1
    return float(share * votes.sum() * (votes.max(initial=0) > QUORUM))


def _support_at(search: Search, diameter: float) -> float:
    """The sum of the votes, of which each counts less the farther its size is from `diameter`."""
    ratios = search.parts.diameter * search.step / diameter
    return float(search.parts.votes @ np.minimum(ratios, 1 / ratios) ** 4)


def _overlaps(search: Search, example: np.ndarray) -> np.ndarray:
    """Each part's IoU with the example."""
    labels = search.parts.labels
    drawn = resample(example, labels.shape).ravel()
    shared = np.bincount(labels.ravel(), drawn)[1:]
    return shared / (np.bincount(labels.ravel())[1:] + drawn.sum() - shared)


def _has_color_of(search: Search, part: int) -> np.ndarray:
    """Whether each part differs from the ground in the same direction of color as that one."""
    labels, mask = search.parts.labels, search.parts.labels > 0
    channels = search.field.channels(mask.shape, search.view.absorbs)
    ground = around(np.maximum, around(np.maximum, mask)) & ~mask
    colors = np.array([means_and_maxima(labels, each)[0] for each in channels])
    contrast = colors - channels[:, ground].mean(axis=1, keepdims=True)
    contrast /= np.linalg.norm(contrast, axis=0).clip(1e-9)
    return (contrast[:, part] @ contrast > SAME_COLOR) | (len(channels) == 1)
