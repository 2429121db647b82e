"""Check the start that a user gives, and make it the snake's first state."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_labels, as_mask
from segtools.snakes.polygons.contour import PolygonContour
from segtools.snakes.polygons.drawn import as_polygon, polygon_graph
from segtools.snakes.results import SnakeState
from segtools.snakes.stages import Snake


def start_from_mask(snake: Snake, start: ArrayLike) -> tuple[SnakeState, np.ndarray]:
    """The first state, and each pixel's region as it was drawn."""
    labels = snake.view.apply(as_mask(start, snake.view.shape, "start")).astype(np.uint8, "C")
    _check_regions(labels[snake.model.levels.valid], snake.regions)
    return snake.begin(labels), labels


def start_from_polygons(snake: Snake, start: ArrayLike) -> tuple[SnakeState, np.ndarray]:
    """The same for a polygon's nodes, a mask, or a label image, which keeps its labels."""
    if _looks_like_nodes(start, snake.view.shape):
        state = start_from_nodes(snake, start)
        _check_regions(state.contour.labels()[snake.model.levels.valid], snake.regions)
        return state, state.contour.labels()
    drawn = snake.view.apply(as_labels(start, snake.view.shape, "start"))
    names = _check_regions(drawn[snake.model.levels.valid], snake.regions)
    if names.tolist() in ([0, 1], [0, 255]):
        return start_from_mask(snake, start)
    labels = np.searchsorted(names[:-1], drawn).astype(np.uint8, "C")
    return replace(snake.begin(labels), names=names), labels


def start_from_nodes(snake: Snake, nodes: ArrayLike) -> SnakeState:
    ends = snake.view.apply_to_points(as_polygon(nodes).reshape(-1, 2, 2))
    edges = (ends[:, ::-1] if snake.view.mirrors else ends).reshape(-1, 4)
    shape = snake.model.levels.index.shape
    return snake.state(PolygonContour(polygon_graph(edges, shape), shape, snake.model.area))


def _check_regions(labels: np.ndarray, regions: int) -> np.ndarray:
    """The values of a start, over the pixels with data. There must be one for each region."""
    values = np.unique(labels)
    if len(values) == 1:
        raise ValueError(
            f"The start {'covers the whole image' if values[0] else 'is empty'}, counting only "
            "pixels with data. Mark a part of the object and leave some background, or omit the "
            "start to have it chosen for you."
        )
    if len(values) != regions:
        advice = f"Pass regions={len(values)}, or give" if len(values) <= 16 else "Give"
        raise ValueError(
            f"The start divides the image into {len(values)} regions, but regions={regions}. "
            f"{advice} a label image with {regions} different values. The value 0 counts as one."
        )
    return values


def _looks_like_nodes(start: ArrayLike, shape: tuple[int, ...]) -> bool:
    try:
        return np.shape(start)[1:] == (2,) and np.shape(start) != shape
    except ValueError:  # a ragged list
        return True
