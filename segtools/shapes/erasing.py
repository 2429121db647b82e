"""What an eraser does to the strokes that it traces."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from segtools.shapes import OnSlice, Shape, Stroke, paint
from segtools.shapes.lines import near_segment


def with_shape(shapes: tuple[Shape, ...], new: Shape, size: tuple[int, ...]) -> tuple[Shape, ...]:
    """The drawing after a gesture. An eraser takes out the whole width of what it follows.

    No hand traces a stroke exactly, and the hairline that it would leave still acts as a seed.
    """
    if getattr(new.shape if isinstance(new, OnSlice) else new, "label", 1) != 0:
        return *shapes, new
    left = tuple(piece for shape in shapes for piece in _pieces_left(shape, new))
    labels = paint(np.zeros(size, np.uint8), left, size)
    return left if np.array_equal(paint(labels.copy(), [new], size), labels) else (*left, new)


def _pieces_left(shape: Shape, eraser: Shape) -> list[Any]:
    if isinstance(shape, OnSlice) and isinstance(eraser, OnSlice):
        if (shape.axis, shape.index) != (eraser.axis, eraser.index):
            return [shape]
        return [replace(shape, shape=each) for each in _pieces_left(shape.shape, eraser.shape)]
    if not (isinstance(shape, Stroke) and isinstance(eraser, Stroke)):
        return [shape]
    if shape.label == 0 or shape.radius > 1.5 * eraser.radius:  # a fine eraser is for trimming
        return [shape]

    reach = eraser.radius + shape.radius / 2
    path, is_corner = _sampled(np.asarray(shape.points), reach / 4)
    trace = np.asarray(eraser.points)
    sides = itertools.pairwise([trace[0], *trace])
    near = np.any([near_segment(path[:, 0], path[:, 1], *side, reach) for side in sides], axis=0)
    if near.all():
        return []
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    traced = np.zeros(len(path), bool)
    for run in np.ma.clump_masked(np.ma.array(along, mask=near)):
        traced[run] = np.ptp(along[run]) > 3 * reach  # more than a dab or a crossing
    if not traced.any():
        return [shape]
    pieces = []
    for run in np.ma.clump_unmasked(np.ma.array(along, mask=traced)):
        if np.ptp(along[run]) > reach:  # shorter ends were meant to go too
            is_corner[[run.start, run.stop - 1]] = True
            pieces.append(replace(shape, points=path[run][is_corner[run]].round(2)))
    return pieces


def _sampled(corners: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Points along a path, at most `spacing` apart, and which of them are its corners."""
    lengths = np.linalg.norm(np.diff(corners, axis=0), axis=1)
    spacing = max(spacing, lengths.sum() / 20_000, 0.01)
    places = np.append(0, np.ceil(lengths / spacing).clip(1).cumsum())
    steps = np.arange(places[-1] + 1)
    path = np.column_stack([np.interp(steps, places, axis) for axis in corners.T])
    return path, np.isin(steps, places)
