"""Random polygonal scenes. Their nodes have real coordinates, and scikit-image rasterizes them."""

import math
from dataclasses import dataclass

import numpy as np
from skimage.draw import polygon2mask

from segtools.course.synthetic.noise import Seed, draw_regions
from segtools.fast.progress import interruptible
from segtools.inputs import as_count, as_number, check_choice, check_size
from segtools.snakes.parametric import GaussianLaw
from segtools.snakes.steps import StepLaw

LAYOUTS = ("junction", "nested", "apart", "border")
LEAST_TURN = math.radians(35)
SHARPEST_CORNER = math.radians(40)


@dataclass(frozen=True, eq=False)
class PolygonScene:
    """A true segmentation: `labels` count from 0, and `outlines` are `(n, 2)` rows and columns."""

    labels: np.ndarray
    outlines: tuple[np.ndarray, ...]

    @property
    def mask(self) -> np.ndarray:
        return self.labels > 0


@interruptible
def polygon_scene(nodes: int = 9, size: int = 128, seed: Seed = 0) -> PolygonScene:
    """One random polygon with 3 to 20 clear corners, in a square image.

    A corner is clear if the outline turns there by at least 35° and by at most 140°, and both of
    its sides are at least a tenth of the image long.
    """
    shape = _square(size)
    unit = _clear_polygon(as_count(nodes, "nodes", 3, 20), np.random.default_rng(seed))
    outline = unit * size
    return PolygonScene(polygon2mask(shape, outline).astype(np.uint8), (outline,))


@interruptible
def three_region_scene(layout: str = "junction", size: int = 128, seed: Seed = 0) -> PolygonScene:
    """Three random polygonal regions. Each outline is painted over the ones before it.

    Parameters
    ----------
    layout : {"junction", "nested", "apart", "border"}
        Two objects that overlap, one inside the other, two apart, or three regions that meet at
        a point and run off the image.
    """
    check_choice(layout, "layout", LAYOUTS)
    shape, random = _square(size), np.random.default_rng(seed)
    first, second = (_clear_polygon(int(random.integers(4, 8)), random) - 0.5 for _ in range(2))
    if layout == "border":
        angles = 2 * np.pi * (np.arange(3) / 3 + random.random() + random.uniform(-0.05, 0.05, 3))
        center, rays = random.uniform(0.35, 0.65, 2), 10 * _directions(angles)
        units = [center + np.array([(0, 0), rays[i], rays[i + 1]]) for i in range(2)]
    elif layout == "nested":
        units = [first + 0.5, second * 0.38 + 0.5]
    else:
        scale, shift = (0.75, 0.13) if layout == "junction" else (0.55, 0.24)
        diagonal = shift * random.choice([-1, 1], 2)
        units = [first * scale + 0.5 + diagonal, second * scale + 0.5 - diagonal]
    outlines = tuple(unit * size for unit in units)
    labels = np.zeros(shape, np.uint8)
    for label, outline in enumerate(outlines, 1):
        labels[polygon2mask(shape, outline)] = label
    return PolygonScene(labels, outlines)


@interruptible
def noisy_regions(
    labels: np.ndarray, distance: float = 0.5, *, blur: float = 0.0, seed: Seed = 0
) -> np.ndarray:
    """Gaussian noise whose mean rises with the label, by a Bhattacharyya distance of `distance`."""
    gap = 16 * math.sqrt(8 * as_number(distance, "distance", 0, 10))
    laws = tuple(GaussianLaw(100 + label * gap, 16.0) for label in range(int(labels.max()) + 1))
    return draw_regions(labels, laws, blur=blur, seed=seed)


@interruptible
def five_step_image(mask: np.ndarray, seed: Seed = 0) -> np.ndarray:
    """An 8-bit image whose two regions follow step laws with five uneven steps, at B ≈ 0.3."""
    edges = np.array([0, 40, 97, 150, 203, 256]) - 0.5
    heights = np.array([(0.34, 0.06, 0.36, 0.07, 0.17), (0.06, 0.33, 0.09, 0.38, 0.14)])
    laws = tuple(StepLaw(edges, probabilities) for probabilities in heights)
    return np.rint(draw_regions(mask, laws, seed=seed)).clip(0, 255).astype(np.uint8)


def _square(size: int) -> tuple[int, int]:
    shape = (as_count(size, "size", 16),) * 2
    check_size(shape)
    return shape


def _directions(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _clear_polygon(nodes: int, random: np.random.Generator) -> np.ndarray:
    """A star-shaped polygon in the unit square. Nodes are drawn again until all are clear."""
    angles = 2 * np.pi * (np.arange(nodes) / nodes + random.random())
    points, unclear = np.zeros((nodes, 2)), np.ones(nodes, bool)
    while unclear.any():
        unclear |= random.random(nodes) < 0.1  # so that no neighbor blocks a node for good
        jitter = 2 * np.pi / nodes * random.uniform(-0.25, 0.25, nodes)
        drawn = random.uniform(0.2, 0.46, (nodes, 1)) * _directions(angles + jitter)
        points[unclear] = drawn[unclear]
        after = (np.roll(points, -1, axis=0) - points) @ [1, 1j]
        turns = np.abs(np.angle(after / np.roll(after, 1)))
        unclear = (turns < LEAST_TURN) | (turns > np.pi - SHARPEST_CORNER) | (np.abs(after) < 0.1)
    return points + 0.5
