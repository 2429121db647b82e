"""What follows from knowing which of two labels is the background: it is class 1.

The photo's frame is probably background, and so is a hole that has the background's colors.
"""

import numpy as np
from scipy import ndimage

from segtools.cutout.graph import PixelGraph
from segtools.fast.pieces import seeded_pieces

# The prior probability that the frame is background, and the posterior that a hole needs.
LIKELY = 0.8
# The frame may move the outline only to where it keeps this share of its contrast.
LEAST_CONTRAST = 0.7
FAINT = 0.08  # a frame of less weight is not worth that check, which takes a second walk
BLUR = 2.5  # pixels; so that noise does not pass for contrast
SMALLEST_HOLE = 20  # pixels


def has_background(classes: np.ndarray, n_classes: int) -> bool:
    """Whether there are just two classes. A small copy may have lost the seeds of one."""
    return n_classes == 2 and all((classes == each).any() for each in (1, 2))


def walk_with_frame(graph: PixelGraph, by_color: np.ndarray, trust: float) -> np.ndarray:
    """The guided walk, with the photo's frame as a faint background stroke.

    That keeps the object from flooding the side that no background stroke reaches. The frame fades
    as background strokes surround the object. Bayes' rule discounts it where it has the object's
    colors, as at a portrait's shoulders. It is dropped if it would move the outline off an edge,
    as from a horizon into the sky.
    """
    classes = graph.classes
    if not has_background(classes, graph.n_classes):
        return graph.walk(by_color, trust)
    as_background = LIKELY * by_color[0] / (LIKELY * by_color[0] + (1 - LIKELY) * by_color[1])
    frame = outermost(graph.valid) * as_background * one_sidedness(classes) ** 2
    framed = graph.walk(graph.posterior(classes, frame), trust, frame=frame)
    if frame.max() < FAINT:
        return framed
    plain = graph.walk(by_color, trust)
    before, after = outline_contrasts(graph, plain, framed)
    return framed if after >= LEAST_CONTRAST * before else plain


def reopen_holes(
    graph: PixelGraph, by_color: np.ndarray, walked: np.ndarray, connected: np.ndarray
) -> np.ndarray:
    """Give back to the background those of its islands that have its own colors."""
    if not has_background(graph.classes, graph.n_classes):
        return connected
    holes = ndimage.label((walked == 1) & (connected == 2))[0]
    areas = np.bincount(holes.ravel())
    posterior = np.bincount(holes.ravel(), by_color[0].ravel()) / areas.clip(1)
    is_real = (posterior > LIKELY) & (areas > SMALLEST_HOLE)
    return np.where(is_real[holes] & (holes > 0), 1, connected)


def outermost(valid: np.ndarray) -> np.ndarray:
    """The first and last valid pixel of each row and column."""
    rows, columns = valid.shape
    found = np.zeros_like(valid)
    for flipped, marks in [(valid, found), (valid[::-1, ::-1], found[::-1, ::-1])]:
        marks[np.arange(rows), flipped.argmax(axis=1)] = True
        marks[flipped.argmax(axis=0), np.arange(columns)] = True
    return found & valid


def one_sidedness(classes: np.ndarray) -> float:
    """0 if the background's strokes surround the object's evenly, and 1 if they lie one way.

    It is the length of the mean of the unit vectors from the object's center to those strokes.
    """
    offsets = np.argwhere(classes == 1) - np.argwhere(classes == 2).mean(axis=0)
    directions = offsets / np.linalg.norm(offsets, axis=1, keepdims=True).clip(1)
    return float(np.linalg.norm(directions.mean(axis=0)))


def outline_contrasts(graph: PixelGraph, *walks: np.ndarray) -> list[float]:
    """For each walk, the mean difference in blurred color across the outline that it leads to."""
    blurred = ndimage.gaussian_filter(graph.coordinates, (0, BLUR, BLUR))
    contrasts = []
    for probabilities in walks:
        inside = seeded_pieces(probabilities[1] > 0.5, graph.classes == 2)
        labels = (2 - seeded_pieces(~inside, graph.classes == 1)) * graph.valid  # with no islands
        steps = [
            (colors[:, 1:] - colors[:, :-1])[:, sides[1:] * sides[:-1] == 2]
            for colors, sides in [(blurred, labels), (blurred.swapaxes(1, 2), labels.T)]
        ]
        lengths = np.linalg.norm(np.hstack(steps), axis=0)
        contrasts.append(float(lengths.sum()) / max(len(lengths), 1))
    return contrasts
