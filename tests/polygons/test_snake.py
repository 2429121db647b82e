"""The polygon snake through its public interface."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from scipy import ndimage
from skimage import data
from skimage.draw import polygon2mask

import segtools as st
from segtools.exercises.polygon_scenes import LAYOUTS

SCENE = st.polygon_scene(7, seed=3)
IMAGE = st.noisy_image(SCENE.mask, distance=0.5)
BOX = [(30, 30), (30, 100), (100, 100), (100, 30)]
seeds = some.integers(0, 10**6)


def blobs(seed, regions, size=64):
    """Tangled regions, with junctions, islands and borders."""
    fields = np.random.default_rng(seed).standard_normal((regions, size, size))
    return ndimage.gaussian_filter(fields, (0, 5, 5)).argmax(axis=0)


def error(found, truth):
    orders = itertools.permutations(range(truth.max() + 1))
    return min(np.mean(np.array(order)[found - 1] != truth) for order in orders)


def shoelace(ring):
    x, y = np.transpose(ring)
    return (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def on_a_side(result):
    """The pixels whose center lies exactly on a side. These may go either way."""
    tails, heads = (result.nodes[result.segments] @ [1, 1j]).T
    found = np.zeros(result.labels.shape, bool)
    centers = np.tensordot([1, 1j], np.indices(found.shape), 1)
    for tail, head in zip(tails, heads, strict=True):
        box = tuple(
            slice(math.ceil(min(ends)), math.floor(max(ends)) + 1)
            for ends in ((tail.real, head.real), (tail.imag, head.imag))
        )
        found[box] |= ((centers[box] - tail) * (head - tail).conjugate()).imag == 0
    return found


def assert_planar(graph):
    """Segments meet only at shared nodes, by solving for each pair's crossing in fractions."""
    low = np.minimum(graph[:, :2], graph[:, 2:4])
    high = np.maximum(graph[:, :2], graph[:, 2:4])
    close = np.all((low[:, None] <= high) & (high[:, None] >= low), axis=2)
    for i, j in np.argwhere(np.triu(close, 1)):
        a, b, c, d = (np.array([*map(Fraction, p)]) for p in graph[[i, j], :4].reshape(4, 2))
        u, v, w = b - a, d - c, c - a
        determinant, off_line = u[0] * v[1] - u[1] * v[0], w[0] * u[1] - w[1] * u[0]
        if determinant:
            s, t = (w[0] * v[1] - w[1] * v[0]) / determinant, off_line / determinant
            assert not (0 <= s <= 1 and 0 <= t <= 1) or {s, t} <= {0, 1}
        elif off_line == 0:
            first, last = sorted([w @ u, (d - a) @ u])
            assert last <= 0 or first >= u @ u


@pytest.mark.parametrize("noise", ["gaussian", "gamma", "poisson", "variance"])
@pytest.mark.parametrize("nodes", [5, 11, 16])
def test_finds_the_corners(noise, nodes):
    scene = st.polygon_scene(nodes, seed=nodes)
    result = st.polygon_snake(st.noisy_image(scene.mask, noise, 0.5))
    assert len(result.nodes) == len(result.segments) == nodes
    assert st.anmp(result.mask, scene.mask) < 1.5
    differs = polygon2mask(scene.mask.shape, result.nodes) != result.mask
    assert not differs[~on_a_side(result)].any()


@pytest.mark.parametrize(
    ("noise", "distance", "nodes", "seed"),
    [
        pytest.param("gaussian", 1.0, 16, 1013, id="upright side"),
        pytest.param("gamma", 1.0, 12, 1019, id="side along a column of pixels"),
        pytest.param("gaussian", 1.0, 12, 1017, id="slanted side"),
        pytest.param("gamma", 0.5, 8, 1006, id="notch"),
        pytest.param("poisson", 1.0, 8, 1013, id="shallow notch"),
        pytest.param("gamma", 0.5, 12, 1004, id="notch by a corner"),
    ],
)
def test_no_spare_node_stays_on_a_straight_side(noise, distance, nodes, seed):
    image = st.noisy_image(st.polygon_scene(nodes, seed=seed).mask, noise, distance, seed=seed)
    assert len(st.polygon_snake(image).nodes) == nodes


@pytest.mark.parametrize("law", ["gaussian", "gamma", "poisson"])
def test_parametric_laws(law):
    result = st.polygon_snake(st.noisy_image(SCENE.mask, law, 0.5), law=law)
    assert len(result.nodes) == 7
    assert result.laws[2].mean == pytest.approx(st.noise_laws(law, 0.5)[1].mean, rel=0.05)


def test_sixteen_nodes_and_five_steps():
    result = st.polygon_snake(st.five_step_image(st.polygon_scene(16).mask))
    assert (len(result.nodes), result.laws[1].steps) == (16, 5)
    assert {state.stage for state in result.history} >= {0, 1, 2}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (0, 2, 1)])
def test_three_regions(layout, order):
    truth = st.three_region_scene(layout, seed=sum(order[1:])).labels
    result = st.polygon_snake(st.noisy_regions(np.array(order)[truth]), regions=3)
    assert error(result.labels, truth) < 0.005


def test_regions_share_one_junction_and_end_on_the_border():
    result = st.polygon_snake(st.noisy_regions(st.three_region_scene("border").labels), regions=3)
    degrees = np.bincount(result.segments.ravel())
    assert sorted(degrees) == [1, 1, 1, 3]
    assert np.isin(result.nodes[degrees == 1], [-0.5, 127.5]).any(axis=1).all()
    assert sorted(map(sorted, result.segment_labels.tolist())) == [[1, 2], [1, 3], [2, 3]]


def test_a_small_third_region_is_not_overlooked():
    truth = st.polygon_scene(6, 256).labels.copy()
    truth[4:20, 4:20] = 2
    assert error(st.polygon_snake(st.noisy_regions(truth), regions=3).labels, truth) < 0.002


def test_correlated_noise():
    scene = st.polygon_scene(6, 256)
    result = st.polygon_snake(st.noisy_image(scene.mask, distance=0.5, blur=1.5))
    assert len(result.nodes) == 6


@pytest.mark.parametrize("regions", [2, 3])
@pytest.mark.parametrize("blur", [0, 1.5])
def test_pure_noise_has_no_contour(regions, blur):
    result = st.polygon_snake(st.noisy_image(SCENE.mask, distance=0, blur=blur), regions=regions)
    assert not result.found and result.nodes.shape == result.segments.shape == (0, 2)
    assert np.all(result.labels == 1) and "one region" in repr(result)


@settings(max_examples=12)
@given(seeds, some.integers(2, 5))
def test_every_step_is_planar_and_the_description_shortens(seed, regions):
    image = st.noisy_regions(blobs(seed, regions), 1.5, seed=seed)
    result = st.polygon_snake(image, regions=regions)
    # Edits gain under the laws that were held for them. Under its own, a state may lose a little.
    ends = {state.stage: state.description_length for state in result.history}
    assert np.all(np.diff(list(ends.values())) < 1e-6)
    for state in result.history[::-1][:7:3]:
        assert_planar(state.graph)


@pytest.mark.parametrize("regions", [2, 4])
def test_geojson_of_a_photograph_paints_the_labels(regions, tmp_path):
    result = st.polygon_snake(data.coins()[:200], regions=regions)
    assert_planar(result.graph)
    collection = result.to_geojson(tmp_path / "coins.json", origin="center")
    assert json.loads((tmp_path / "coins.json").read_text()) == collection
    painted, area = np.zeros(result.labels.shape, int), 0
    for feature in collection["features"]:
        for number, ring in enumerate(feature["geometry"]["coordinates"]):
            assert ring[0] == ring[-1] and len(set(map(tuple, ring))) == len(ring) - 1 >= 3
            assert (shoelace(ring) > 0) == (number == 0)
            inside = polygon2mask(painted.shape, np.fliplr(ring) - [1e-9, 1e-6])
            painted += int(np.sign(shoelace(ring))) * feature["properties"]["label"] * inside
            area += shoelace(ring)
    assert area == pytest.approx(painted.size)
    assert not (painted != result.labels)[~on_a_side(result)].any()


def test_the_description_length_follows_the_formulas():
    nodes = SCENE.outlines[0]
    mine = st.describe_polygon(IMAGE, nodes, law="gaussian", correlation=1)
    m_y, m_x = np.abs(nodes - np.roll(nodes, 1, axis=0)).mean(axis=0)
    formula = math.log(128**2) + 2 * math.log(7) + 7 * math.log((2 * math.e) ** 2 * m_x * m_y)
    assert mine.contour_length == pytest.approx(formula)
    regions = IMAGE[SCENE.mask], IMAGE[~SCENE.mask]
    saving = IMAGE.size * np.log(IMAGE.var()) - sum(r.size * np.log(r.var()) for r in regions)
    whole = mine.one_region_length - math.log(IMAGE.size)
    assert whole - mine.data_length == pytest.approx(saving / 2, rel=1e-5)


def test_a_result_and_its_own_nodes_have_the_same_length():
    result = st.polygon_snake(IMAGE)
    again = st.describe_polygon(IMAGE, result.nodes)
    assert again.description_length == pytest.approx(result.description_length, abs=1)
    assert st.describe_polygon(IMAGE, BOX).description_length > result.description_length + 100


def test_length_against_the_number_of_nodes():
    states = st.vary_node_count(st.polygon_snake(IMAGE), 6)
    assert [len(state.nodes) for state in states] == list(range(3, 14))
    assert len(min(states, key=lambda state: state.description_length).nodes) == 7


@pytest.mark.parametrize(
    "start",
    [
        BOX,
        [*BOX, BOX[0]],
        [(-20, 30), (-20, 100), (100, 100), (100, 30)],
        [(60, 60), (60, 70), (70, 65)],
        polygon2mask((128, 128), BOX),
        IMAGE > 125,
    ],
)
def test_starts_that_point_at_the_object(start):
    assert st.anmp(st.polygon_snake(IMAGE, start).mask, SCENE.mask) < 1


def test_a_start_in_the_background_selects_the_background():
    assert st.anmp(~st.polygon_snake(IMAGE, [(0, 0), (0, 15), (15, 0)]).mask, SCENE.mask) < 1


def test_descent_alone_starts_from_the_given_nodes():
    result = st.polygon_snake(IMAGE, BOX, search=False)
    assert set(map(tuple, result.history[0].nodes)) == set(BOX)
    assert len(result.nodes) == 7


def test_a_label_image_keeps_its_labels():
    truth = np.array([7, 3, 12])[st.three_region_scene().labels]
    rough = truth[::16, ::16].repeat(16, 0).repeat(16, 1)
    result = st.polygon_snake(st.noisy_regions(st.three_region_scene().labels), rough, regions=3)
    assert np.mean(result.labels != truth) < 0.005
    assert list(result.laws) == [3, 7, 12]


def test_storage_does_not_matter():
    stored = IMAGE.round().astype(np.uint8)
    stored.flags.writeable = False
    labels = st.polygon_snake(stored).labels
    for same in (stored / 255, stored.astype(np.uint16) * 257, np.asfortranarray(stored)):
        assert np.array_equal(st.polygon_snake(same).labels, labels)


@pytest.mark.parametrize("shape", [(1, 1), (1, 60), (60, 1), (3, 3), (40, 40)])
@pytest.mark.parametrize("law", ["steps", "gaussian", "gamma", "poisson"])
def test_constant_images(shape, law):
    assert np.array_equal(st.polygon_snake(np.full(shape, 9), law=law).labels, np.ones(shape))


def test_one_row_and_no_noise():
    row = np.arange(80)[None] >= 50
    assert np.array_equal(st.polygon_snake(row * 200).mask, row)
    assert np.array_equal(st.polygon_snake(SCENE.mask * 200).mask, SCENE.mask)


def test_shows_as_a_picture():
    assert st.polygon_snake(IMAGE)._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [(10, 10), (90, 90), (10, 90), (90, 10)]}, "crosses or touches itself"),
        ({"start": [(10, 10), (50, 50), (90, 90)]}, "crosses or touches itself"),
        ({"start": [(10, 10), (90, 90)]}, "three different nodes"),
        ({"start": [(10, 10), (90, 90), (5,)]}, "pairs"),
        ({"start": [(10, 10), (90, 90), (5, np.nan)]}, "NaN"),
        ({"start": [(-9, -9), (-9, -5), (-5, -5)]}, "empty"),
        ({"start": np.ones((128, 128), bool)}, "whole image"),
        ({"start": np.ones((9, 9), bool)}, "shapes differ"),
        ({"start": BOX, "regions": 3}, "label image with 3"),
        ({"start": st.three_region_scene().labels}, "regions=3"),
        ({"regions": 1}, "at least 2"),
        ({"regions": 2.5}, "whole number"),
        ({"regions": 500}, "at most 64"),
        ({"law": "cauchy"}, "must be one of"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        st.polygon_snake(IMAGE, **options)


def test_color_and_too_few_pixels_are_explained():
    with pytest.raises(ValueError, match="hue"):
        st.polygon_snake(data.coffee())
    with pytest.raises(ValueError, match="cannot hold"):
        st.polygon_snake(np.eye(2), regions=5)


def test_clean_blobs_are_found():
    blobs = data.binary_blobs(128, rng=1)
    mask = st.polygon_snake(blobs).labels == 2
    assert max(st.iou(mask, blobs), st.iou(~mask, blobs)) > 0.97


def test_the_search_keeps_an_outline_that_pays_only_with_fewer_steps():
    rows, columns = np.indices((160, 200))
    dots = (rows % 12 < 3) & (columns % 12 < 3)
    image = np.random.default_rng(0).normal(dots, 0.1)
    assert st.iou(st.polygon_snake(image, dots).labels == 2, dots) > 0.95


def test_an_outline_is_not_given_up_for_a_stronger_split():
    square = np.pad(np.ones((30, 30), bool), [(50, 50), (20, 130)])
    image = np.random.default_rng(0).normal(4.0 * (np.arange(180) > 90) + 2 * square)
    assert st.iou(st.polygon_snake(image, square).labels == 2, square) > 0.9


@pytest.mark.parametrize("law", ["steps", "gaussian"])
def test_one_pixel_is_start_enough(law):
    image = np.random.default_rng(0).normal(SCENE.mask, 0.1)
    start = np.zeros_like(SCENE.mask)
    start[tuple(np.argwhere(ndimage.binary_erosion(SCENE.mask, iterations=9))[0])] = True
    assert st.iou(st.polygon_snake(image, start, law=law).labels == 2, SCENE.mask) > 0.98


def test_a_hot_pixel_does_not_shock_the_gaussian_law():
    image = IMAGE.copy()
    image[5, 5] = 65535
    assert st.iou(st.polygon_snake(image, law="gaussian").labels == 2, SCENE.mask) > 0.98
