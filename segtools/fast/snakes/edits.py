"""The edits that a polygon snake tries on a segment, and the rule by which it keeps one."""

import numpy as np

from segtools.fast.compiling import kernel
from segtools.fast.snakes.moves import align, fit_node, segments_at, slide
from segtools.fast.snakes.planarity import Box, can_slide, turn
from segtools.fast.snakes.segments import OUTSIDE, VACANT, Prices, segment_cost

# DROP deletes a node. MERGE does too, and then refits the nodes around it.
DROP, MOVE, MERGE, SPLIT = EDITS = (0, 1, 2, 3)
VARIANTS = (2, 3, 2, 1)  # one for each end of the segment, and for MOVE a third for both
# To save time, the nodes around are not refitted if an edit is this many nats behind for
# each sample along the changed node's segments. The longer these are, the more a refit can gain.
HOPELESS_MERGE, HOPELESS_SPLIT = 1.0, 0.1
NEAR_MISS, NOTCH_NODES = 12.0, 3  # nats by which a merge may lose and go on, and the most it joins
STRAIGHT = 2.0  # pixels by which a node may lie off a straight side


@kernel()
def try_edits(
    edit: int, patch: np.ndarray, trial: np.ndarray, chosen: np.ndarray, box: Box, prices: Prices
) -> int:
    """Try one kind of edit on each chosen segment, and count those that are kept.

    The edit is made on `trial`, a copy of the patch. The patch must end with a vacant record
    for each segment that may be split.
    """
    kept = 0
    for number in range(len(chosen)):
        i, spare = chosen[number], len(patch) - 1 - number
        patch[i].tried = trial[i].tried = patch[i].tried | 1 << edit
        for variant in range(VARIANTS[edit]):
            keep = _try_edit(edit, variant, i, spare, patch, trial, box, prices)
            source, copy = (trial, patch) if keep else (patch, trial)
            for j in range(len(patch)):
                copy[j] = source[j]
            kept += keep
            if keep and edit != MOVE:
                break
    return kept


@kernel()
def _try_edit(
    edit: int,
    variant: int,
    i: int,
    spare: int,
    patch: np.ndarray,
    trial: np.ndarray,
    box: Box,
    prices: Prices,
) -> bool:
    """Edit segment i of `trial`, and say whether that has made it shorter than `patch`."""
    node, other = (patch[i].head, patch[i].tail) if variant == 1 else (patch[i].tail, patch[i].head)
    if node == VACANT:
        return False
    if edit == DROP:
        slide(trial, node, other)
        # The test for crossings is the slow one, so it comes last. A junction is never dropped.
        return (
            _gain(patch, trial, prices) > prices.least_gain
            and len(segments_at(patch, node, node)) == 2
            and can_slide(patch, box, node, other)
        )
    if edit == MOVE and variant == 2:
        align(trial, box, node, other, prices)
    elif edit == MOVE:
        fit_node(trial, box, node, prices)
    elif edit == MERGE:  # which is costly, so a node only tries its nearest neighbor
        return other == _nearest(patch, node) and _merge(patch, trial, box, node, prices)
    elif patch[i].left != OUTSIDE and patch[i].right != OUTSIDE:
        node += (other - node) * 0.5
        trial[spare] = trial[i]
        trial[i].head = trial[spare].tail = node
        trial[i].tried = trial[spare].tried = 0
        _refit_around(patch, trial, box, node, HOPELESS_SPLIT, prices)
    return _gain(patch, trial, prices) > prices.least_gain


@kernel(inline="always")
def _merge(patch: np.ndarray, trial: np.ndarray, box: Box, node: complex, prices: Prices) -> bool:
    """Join a node to its nearest neighbor, and say whether `trial` is then shorter than `patch`.

    A notch in a straight side has up to three nodes, and gains only once all are gone. So after
    a near miss, the joined node is merged again.
    """
    for _ in range(NOTCH_NODES):
        own = segments_at(trial, node, node)
        joined = nearest = _nearest(trial, node)
        if not can_slide(trial, box, node, joined):
            break
        slide(trial, node, joined)
        # If the node lay on a straight side, the side is only slightly tilted now. Unless it is
        # aligned first, the joined node leaves a good corner to make up for the tilt.
        for i in range(len(own)):
            far = own[i].head
            if far != nearest and abs(turn(far, joined, node)) < STRAIGHT * abs(far - joined):
                joined = align(trial, box, joined, far, prices)
        node = _refit_around(patch, trial, box, joined, HOPELESS_MERGE, prices)
        gain = _gain(patch, trial, prices)
        if not -NEAR_MISS < gain <= prices.least_gain:
            return gain > prices.least_gain
    return False


@kernel()
def _nearest(patch: np.ndarray, node: complex) -> complex:
    """The far end of a node's shortest segment."""
    own = segments_at(patch, node, node)
    nearest = own[0].head
    for i in range(len(own)):
        if abs(own[i].head - node) < abs(nearest - node):
            nearest = own[i].head
    return nearest


@kernel(inline="always")
def _refit_around(
    patch: np.ndarray, trial: np.ndarray, box: Box, node: complex, hopeless: float, prices: Prices
) -> complex:
    """Fit a changed node of `trial` and then its neighbors, and return where the node ends.

    Judged before the neighbors have adapted, spare nodes seem to be needed.
    """
    node = fit_node(trial, box, node, prices)
    own, samples = segments_at(trial, node, node), 0.0
    for i in range(len(own)):
        samples += abs(own[i].head - node) / prices.sample
    if _gain(patch, trial, prices) > prices.least_gain - hopeless * samples:
        for i in range(len(own)):
            own[i].head = fit_node(trial, box, own[i].head, prices)
        node = fit_node(trial, box, node, prices)
        for i in range(len(own)):
            node = align(trial, box, node, own[i].head, prices)
    return node


@kernel()
def _gain(patch: np.ndarray, trial: np.ndarray, prices: Prices) -> float:
    """By how many nats `trial` is shorter than `patch`, from the segments that differ."""
    gain = 0.0
    for i in range(len(patch)):
        old, new = patch[i], trial[i]
        if old.tail != new.tail or old.head != new.head:
            if old.tail != VACANT:
                gain += segment_cost(old.tail, old.head, old.left, old.right, prices)
            if new.tail != VACANT:
                gain -= segment_cost(new.tail, new.head, new.left, new.right, prices)
    return gain
