"""What an eraser does to the strokes that it traces."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from segtools.shapes import OnSlice, Shape, Stroke


def without_traced(shapes: tuple[Shape, ...], eraser: Shape) -> tuple[Shape, ...]:
    """Take out, over their whole width, the stretches of strokes that an eraser follows.

    No hand traces a stroke exactly, and the hairline that it would leave still acts as a seed.
    """
    return tuple(piece for shape in shapes for piece in _pieces_left(shape, eraser))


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
    near = _distances(path, np.asarray(eraser.points)) <= reach
    if near.all():
        return []
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    traced = np.zeros(len(path), bool)
    for first, last in _runs(near):
        if along[last] - along[first] > 3 * reach:  # more than a dab or a crossing
            traced[first : last + 1] = True
    if not traced.any():
        return [shape]
    pieces = []
    for first, last in _runs(~traced):
        if along[last] - along[first] > reach:  # shorter ends were meant to go too
            is_corner[[first, last]] = True
            points = path[first : last + 1][is_corner[first : last + 1]]
            pieces.append(replace(shape, points=points.round(2)))
    return pieces


def _sampled(corners: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Points along a path, at most `spacing` apart, and which of them are its corners."""
    lengths = np.linalg.norm(np.diff(corners, axis=0), axis=1)
    spacing = max(spacing, lengths.sum() / 20_000, 0.01)
    places = np.append(0, np.ceil(lengths / spacing).clip(1).cumsum())
    steps = np.arange(places[-1] + 1)
    path = np.column_stack([np.interp(steps, places, axis) for axis in corners.T])
    return path, np.isin(steps, places)


def _distances(points: np.ndarray, path: np.ndarray) -> np.ndarray:
    nearest = np.full(len(points), np.inf)
    for start, end in itertools.pairwise([path[0], *path]):
        side = end - start
        along = ((points - start) @ side / (side @ side or 1)).clip(0, 1)
        nearest = np.minimum(nearest, np.hypot(*(points - start - along[:, None] * side).T))
    return nearest


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The first and last position of each run of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(edges[::2], edges[1::2] - 1, strict=True))
