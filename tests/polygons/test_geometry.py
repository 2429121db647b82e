"""Tables, tracing, faces and planarity, against brute force and scikit-image."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from skimage.draw import polygon2mask
from skimage.measure import label

import segtools as st
from segtools.fast.snakes import planarity, segments
from segtools.fast.snakes.edits import EDITS
from segtools.fast.snakes.patches import edit_segments
from segtools.fast.snakes.segments import FRAME_PRICE, Prices, as_graph, as_records
from segtools.snakes.polygons.contour import PolygonContour, running_totals
from segtools.snakes.polygons.drawn import as_polygon, polygon_graph
from segtools.snakes.polygons.faces import faces, sides, trapezoids
from segtools.snakes.polygons.graph import pen_strokes, rasterize, without_frame
from segtools.snakes.polygons.tracing import trace

# Only kernels can call these two.
can_slide = numba.njit(lambda patch, box, a, b: planarity.can_slide(patch, box, a, b))
segment_cost = numba.njit(lambda a, b, c, d, prices: segments.segment_cost(a, b, c, d, prices))

SHAPE = (37, 95)
seeds = some.integers(0, 10**6)


def random_polygon(seed):
    """Simple, with real coordinates, in either direction, and often partly off the image."""
    random = np.random.default_rng(seed)
    count = random.integers(4, 14)
    angles = 2 * np.pi * (np.arange(count) + random.uniform(0, 0.9, count)) / count
    rays = random.uniform(2, 50, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return (random.uniform(0, SHAPE) + rays)[:: random.choice([-1, 1])]


def random_labels(seed):
    random = np.random.default_rng(seed)
    return random.integers(random.integers(1, 5), size=random.integers(1, 12, 2))


@given(seeds)
def test_a_polygon_holds_the_pixels_that_scikit_image_gives_it(seed):
    nodes = random_polygon(seed)
    graph = polygon_graph(as_polygon(nodes), SHAPE)
    assert np.array_equal(rasterize(graph, SHAPE), polygon2mask(SHAPE, nodes))


@given(seeds)
def test_the_segments_costs_add_up_to_the_evidence_inside(seed):
    nodes, evidence = random_polygon(seed), np.random.default_rng(seed).normal(size=(1, *SHAPE))
    graph = polygon_graph(as_polygon(nodes), SHAPE)
    prices = Prices(running_totals(evidence), FRAME_PRICE, 0.0, 0.0, 0.0, 1.0)
    cost = sum(segment_cost(*segment[:4], prices) for segment in as_records(graph).tolist())
    inside = evidence[0][polygon2mask(SHAPE, nodes)].sum()
    assert FRAME_PRICE * len(graph) - cost == pytest.approx(inside, abs=1e-3)


@given(seeds, some.sampled_from(EDITS))
def test_a_kept_edit_gains_by_the_plain_formula(seed, edit):
    labels, shape = random_labels(seed), (70, 70)
    evidence = np.random.default_rng(seed).normal(size=(3, *shape))
    contour = PolygonContour(trace(np.resize(labels, (7, 7)), shape, 10), shape, 1.0)

    def length(contour):
        own = np.choose(contour.labels(), [0, *evidence]).sum()
        return contour.length + FRAME_PRICE * np.sum(contour.graph[:, 4:] < 0) - own

    everything, prices = np.arange(len(contour.graph)), contour.prices(running_totals(evidence))
    segments, kept = edit_segments(edit, as_records(contour.graph), everything, prices)
    assert length(PolygonContour(as_graph(segments), shape, 1.0)) <= length(contour) - 0.04 * kept


@given(seeds)
def test_edge_sums_add_up_to_the_pixels_inside(seed):
    nodes, image = random_polygon(seed), np.random.default_rng(seed).integers(256, size=SHAPE)
    shares = st.edge_sums(image, nodes)
    assert len(shares) == len(nodes)
    assert shares.sum() == image[polygon2mask(SHAPE, nodes)].sum()


def test_each_edge_sum_belongs_to_its_side():
    square = [(0.5, 1.5), (0.5, 4.5), (2.5, 4.5), (2.5, 1.5)]
    assert st.edge_sums(np.ones((6, 6)), square).tolist() == [0, 10, 0, -4]
    assert st.edge_sums(np.ones((6, 6)), square[::-1]).tolist() == [0, 10, 0, -4]


@given(seeds, some.sampled_from([1, 3, 5]))
def test_tracing_keeps_every_label(seed, cell):
    labels = random_labels(seed)
    shape = tuple(cell * size - seed % cell for size in labels.shape)
    found = rasterize(trace(labels, shape, cell), shape)
    centers = np.ix_(
        *(np.minimum(np.arange(0, size, cell) + cell // 2, size - 1) for size in shape)
    )
    assert np.array_equal(found[centers], labels)


@given(seeds)
def test_faces_tile_the_image(seed):
    labels = random_labels(seed)
    graph = trace(labels, labels.shape)
    found, shares = faces(graph), trapezoids(sides(graph))
    areas = [sum(shares[ring].sum() for ring in face.rings) for face in found]
    assert min(areas) > 0
    assert sum(areas) == pytest.approx(labels.size)
    fewest, most = (label(labels + 1, connectivity=c).max() for c in (2, 1))
    assert fewest <= len(found) <= most


def test_holes_go_to_the_smallest_shell_around_them():
    rings = np.abs(np.mgrid[-5:6, -5:6]).max(axis=0) % 2
    graph = trace(rings, rings.shape)
    assert [len(face.rings) for face in faces(graph)] == [1, 2, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("rows", "strokes"),
    [
        (["000", "000"], 0),
        (["000", "010", "000"], 1),
        (["00000", "01010", "00000"], 2),
        (["0000", "0120", "0000"], 1),  # a figure θ
        (["12", "00"], 2),  # a T with three ends on the border
        (["01", "23"], 2),
    ],
)
def test_pen_strokes(rows, strokes):
    labels = np.array([[int(digit) for digit in row] for row in rows])
    assert pen_strokes(without_frame(trace(labels, labels.shape))) == strokes


def test_a_node_neither_crosses_nor_jumps_over_anything():
    shape, frame = (40, 40), (-0.5 - 0.5j, 39.5 + 39.5j)
    triangle = polygon_graph(as_polygon([(5, 5), (5, 35), (10, 20)]), shape)
    island = without_frame(polygon_graph(as_polygon([(15, 12), (16, 12), (16, 13)]), shape))
    graph, apex = as_records(np.vstack([triangle, island])), 10 + 20j
    assert can_slide(graph, frame, apex, 14 + 20j)
    assert not can_slide(graph, frame, apex, 2 + 20j)  # through the opposite side
    assert not can_slide(graph, frame, apex, 38 + 20j)  # the island would be swallowed
    assert not can_slide(graph, frame, apex, 5 + 5j)  # two sides would coincide
    assert not can_slide(graph, frame, frame[0], -0.5 + 1j)  # a corner of the frame
