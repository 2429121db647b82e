"""The edits that a polygon snake tries on a segment, and the rule by which it keeps one."""

import numpy as np

from segtools.fast.compiling import kernel, subroutine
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


@subroutine(inline="always")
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
    if edit == MOVE:
        if variant == 2:
            align(trial, box, node, other, prices)
        else:
            fit_node(trial, box, node, prices)
        return _gain(patch, trial, prices) > prices.least_gain
    if edit == SPLIT:
        if patch[i].left == OUTSIDE or patch[i].right == OUTSIDE:
            return False
        node += (other - node) * 0.5
        trial[spare] = trial[i]
        trial[i].head = trial[spare].tail = node
        trial[i].tried = trial[spare].tried = 0
    # A notch in a straight side gains only once all its nodes are gone, so a near miss goes on.
    for joins in range(NOTCH_NODES):
        if edit == MERGE:  # which is costly, so a node only tries its nearest neighbor
            nearest = _nearest(trial, node)
            if (joins == 0 and nearest != other) or not can_slide(trial, box, node, nearest):
                return False
            node = _join(trial, box, node, nearest, prices)
        node = _refit_around(edit, patch, trial, box, node, prices)
        gain = _gain(patch, trial, prices)
        if edit == SPLIT or not -NEAR_MISS < gain <= prices.least_gain:
            break
    return gain > prices.least_gain


@subroutine(inline="always")
def _join(patch: np.ndarray, box: Box, node: complex, other: complex, prices: Prices) -> complex:
    """Slide a node onto its neighbor `other`, and return where the joined node ends.

    If the node lay on a straight side, that side is now only slightly tilted, and is aligned at
    once. Fitted first, the joined node would leave a good corner to make up for the tilt.
    """
    own, joined = segments_at(patch, node, node), other
    slide(patch, node, other)
    for i in range(len(own)):
        far = own[i].head
        if far != other and abs(turn(far, other, node)) < STRAIGHT * abs(far - other):
            joined = align(patch, box, joined, far, prices)
    return joined


@subroutine()
def _nearest(patch: np.ndarray, node: complex) -> complex:
    """The far end of a node's shortest segment."""
    own = segments_at(patch, node, node)
    nearest = own[0].head
    for i in range(len(own)):
        if abs(own[i].head - node) < abs(nearest - node):
            nearest = own[i].head
    return nearest


@subroutine(inline="always")
def _refit_around(
    edit: int, patch: np.ndarray, trial: np.ndarray, box: Box, node: complex, prices: Prices
) -> complex:
    """Fit a changed node of `trial` and then its neighbors, and return where the node ends.

    Judged before the neighbors have adapted, spare nodes seem to be needed.
    """
    node = fit_node(trial, box, node, prices)
    own, samples = segments_at(trial, node, node), 0.0
    for i in range(len(own)):
        samples += abs(own[i].head - node) / prices.sample
    hopeless = samples * (HOPELESS_MERGE if edit == MERGE else HOPELESS_SPLIT)
    if _gain(patch, trial, prices) > prices.least_gain - hopeless:
        for i in range(len(own)):
            own[i].head = fit_node(trial, box, own[i].head, prices)
        node = fit_node(trial, box, node, prices)
        for i in range(len(own)):
            node = align(trial, box, node, own[i].head, prices)
    return node


@subroutine()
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
