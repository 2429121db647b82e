"""Cut an object out from strokes: decide on a small copy, then sharpen the outline."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.cutout.background import reopen_holes, walk_with_frame
from segtools.cutout.graph import PixelGraph, best_class, without_unreachable
from segtools.cutout.levels import to_levels
from segtools.cutout.outline import sharpen
from segtools.cutout.patches import feature_prior
from segtools.fast.cutout.pyramid import build_pyramid, odd_shape
from segtools.inputs import as_labels, border_fill, with_no_data
from segtools.walker.segment import WalkerResult, checked_problem

WORKING_PIXELS = 30_000
# How readily the first walker stops, and the second, whose evidence is better.
TRUST_IN_COLOR = 0.5, 2.0
TRUST_WITH_FEATURES = 10.0, 10.0
# The first walk can be wrong, so no label is ruled out for the second.
DOUBT = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class CutOut(WalkerResult):
    """What `cut_out` found.

    Attributes
    ----------
    labels : (H, W) array
        The seeds' own labels, and 0 where there is no data or no path to any seed.
    probabilities : (K, H, W) array of float32
        In ascending label order. They are 0 or 1 except near an outline.
    label_values : (K,) array
    steps : dict of str to array
        The labels at the working size after each stage: "color", "guided", "connected" and
        "refitted".
    """

    steps: dict[str, np.ndarray]


def cut_out(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    features: ArrayLike | None = None,
    draft: ArrayLike | None = None,
) -> CutOut:
    """Segment a photo from a few strokes, by their colors and by where they lie.

    A histogram of each label's colors guides a random walker [1]_, and pieces that touch no
    stroke of their label are given up. The histograms are then refitted to the result, as in
    GrabCut [2]_, for a second walk. Last, the outline is sharpened at full resolution.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    seeds : (H, W) array of int
        0 is unmarked, positive numbers are labels, and negative ones leave a pixel out. Of two
        labels, the lower is the background. Each separate piece of an object needs a stroke.
    features : (h, w, C) array, optional
        A description of the whole image at any resolution, with all channels in one unit, such
        as `texture_features` or `learned_features` give. Places that it describes alike tend to
        get the same label.
    draft : 2-D array of int, optional
        Labels found on a smaller copy, such as a preview. Only their outline is sharpened.

    Returns
    -------
    CutOut
        With `labels`, `mask` and `probabilities`. Every seed keeps its label.

    References
    ----------
    .. [1] L. Grady, "Multilabel Random Walker Image Segmentation Using Prior Models", CVPR 2005.
    .. [2] C. Rother, V. Kolmogorov and A. Blake, "GrabCut: Interactive Foreground Extraction
       Using Iterated Graph Cuts", SIGGRAPH 2004.
    """
    photo, label_values, classes = checked_problem(image, seeds)
    names, n_classes = np.insert(label_values, 0, 0), len(label_values)

    # Padding is no part of the scene, unless a stroke on it says so.
    padding = border_fill(photo)
    padding = padding & ~(classes[padding] > 0).any()
    classes = without_unreachable(np.where(padding, -1, classes) if padding.any() else classes)
    levels = to_levels(with_no_data(photo, padding), classes)

    if draft is None:
        pyramid = build_pyramid(levels, classes, odd_shape(classes.shape, WORKING_PIXELS))
        steps = _decide(PixelGraph(*pyramid[0], n_classes), features)
    else:
        steps = {"draft": _draft_classes(draft, classes, names)}
        pyramid = build_pyramid(levels, classes, steps["draft"].shape)

    found, probabilities = sharpen([*steps.values()][-1], pyramid, n_classes)
    found[padding] = probabilities[0, padding] = 1
    named = {stage: names[labels] for stage, labels in steps.items()}
    return CutOut(photo, names[found], probabilities, label_values, named)


def _decide(graph: PixelGraph, features: ArrayLike | None) -> dict[str, np.ndarray]:
    """The classes on the small copy, after each stage."""
    # What the colors under the strokes say, and what the features say.
    by_color = graph.posterior(graph.classes)
    prior = None if features is None else feature_prior(features, graph.classes, graph.n_classes)

    # A walker weighs that evidence against the edges of the image.
    if prior is None:
        trust, prior = TRUST_IN_COLOR, np.ones_like(by_color)
        first = walk_with_frame(graph, by_color, trust[0])
    else:
        trust = TRUST_WITH_FEATURES
        first = graph.walk(by_color * prior, trust[0])
    guided = best_class(first)
    connected = graph.absorb_islands(guided)

    # Learn the colors of the whole regions, and walk again.
    evidence = graph.posterior(connected) * prior * (first + DOUBT)
    second = best_class(graph.walk(evidence, trust[1]))
    refitted = reopen_holes(graph, by_color, second, graph.absorb_islands(second))
    color = best_class(by_color)
    return {"color": color, "guided": guided, "connected": connected, "refitted": refitted}


def _draft_classes(draft: ArrayLike, classes: np.ndarray, names: np.ndarray) -> np.ndarray:
    labels, shape = as_labels(draft, None, "draft"), classes.shape
    if np.any(np.greater(labels.shape, shape)):
        raise ValueError(f"The draft has shape {labels.shape}, larger than the image's {shape}.")
    if not np.isin(labels, names if classes.min() < 0 else names[1:]).all():
        raise ValueError(f"Each pixel of the draft must hold a seeded label: {names[1:].tolist()}.")
    return np.searchsorted(names, labels).astype(np.int32)
