"""The code lengths, the steps and the cuts, each against brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from segtools import contour_length, noisy_image, scene
from segtools.snakes.contour import LOG_8
from segtools.snakes.criterion import add_pixel, data_length, law_length, pixel_cost
from segtools.snakes.cuts import CAPACITIES, cut_band
from segtools.snakes.grid import Grid
from segtools.snakes.laws import LAWS, best_steps, prepare, step_model
from segtools.snakes.levels import rank_levels
from segtools.snakes.maxflow import minimum_cut

seeds = st.integers(0, 2**32 - 1)


def counts_and_labels(seed, shape=(12, 15), regions=3):
    rng = np.random.default_rng(seed)
    labels = rng.integers(regions, size=shape)
    return rng.poisson(6 + 3 * labels) + 1.0, labels


@given(seeds)
def test_with_a_step_per_level_the_data_length_is_the_regions_entropy(seed):
    image, labels = counts_and_labels(seed)
    model = prepare(image, steps=256, correlation=1)
    regions = [image[labels == label] for label in range(3)]
    entropy = sum(r.size * stats.entropy(np.unique(r, return_counts=True)[1]) for r in regions)
    sums, levels = model.sums(labels, 3), len(np.unique(image))
    assert data_length(model.code, sums) == pytest.approx(entropy)
    price = sum(math.log(region.size) for region in regions) / 2 + math.log(levels)
    assert law_length(model.code, sums) == pytest.approx((levels - 1) * price)


def test_on_equally_full_levels_the_data_length_is_the_formula_with_step_widths():
    rng = np.random.default_rng(0)
    image = rng.permutation(np.arange(1024) % 256).reshape(32, 32).astype(np.uint8)
    labels, bounds = rng.random((32, 32)) < image / 255, np.array([0, 10, 100, 256])
    model = step_model(rank_levels(image), bounds, 1.0)
    expected = 0
    for region in (image[labels], image[~labels]):
        counts = np.histogram(region, bounds - 0.5)[0]
        expected -= np.sum(counts * np.log(np.maximum(counts, 1) / region.size / np.diff(bounds)))
    assert data_length(model.code, model.sums(labels, 2)) == pytest.approx(expected)


@pytest.mark.parametrize("law", ["gaussian", "gamma", "poisson"])
def test_parametric_data_lengths_are_scipys_likelihoods(law):
    image, labels = counts_and_labels(0, (60, 60))
    image = np.minimum(image, 18)  # so that no level is missing, and each is 1 wide
    model = prepare(image, law, correlation=1, looks=3 if law == "gamma" else None)
    sums, expected = model.sums(labels, 3), 0
    for label, fitted in enumerate(model.laws(sums)):
        values = image[labels == label]
        logs = {
            "gaussian": stats.norm.logpdf(values, values.mean(), values.std()),
            "gamma": stats.gamma.logpdf(values, 3, scale=values.mean() / 3),
            "poisson": stats.poisson.logpmf(values, values.mean()),
        }[law]
        assert np.log(fitted.density(values)) == pytest.approx(logs, rel=1e-5)
        expected -= logs.sum()
    assert data_length(model.code, sums) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("law", LAWS)
def test_pixel_costs_predict_the_change_in_length_when_a_pixel_moves(law):
    image, labels = counts_and_labels(1, (200, 200), 2)
    model = prepare(image, law, correlation=2)
    sums, kind = model.sums(labels, 2), model.code.kind
    costs, before = model.costs(sums), data_length(model.code, sums)
    pixel = tuple(np.argwhere((labels == 0) & (image == 11))[0])
    value = float(model.data[pixel])
    add_pixel(kind, sums, 0, value, -1.0)
    add_pixel(kind, sums, 1, value, 1.0)
    labels[pixel] = 1
    assert sums == pytest.approx(model.sums(labels, 2))
    predicted = pixel_cost(kind, costs, 1, value) - pixel_cost(kind, costs, 0, value)
    assert data_length(model.code, sums) - before == pytest.approx(predicted, abs=1e-3)


@given(seeds, st.sampled_from([1.0, 3.0]))
def test_best_steps_beat_every_other_partition(seed, area):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=(20, 20))
    image = np.where(labels, *rng.choice(6, (2, 20, 20)) ** [[[1]], [[2]]] % 6)
    levels = rank_levels(image.astype(np.uint8))

    def length(bounds):
        model = step_model(levels, np.array(bounds), area)
        sums = model.sums(labels, 2)
        return data_length(model.code, sums) + law_length(model.code, sums)

    inner = [cuts for size in range(6) for cuts in itertools.combinations(range(1, 6), size)]
    shortest = min(length([0, *cuts, 6]) for cuts in inner)
    assert length(best_steps(levels.histograms(labels, 2), area)) == pytest.approx(shortest)


@pytest.mark.parametrize("shape", [(50, 60), (600, 600)])
def test_levels_keep_order_and_ties_and_are_about_equally_full(shape):
    image = np.random.default_rng(0).exponential(size=shape).round(4)
    levels = rank_levels(image)
    assert np.array_equal(levels.counts, np.bincount(levels.index.ravel()))
    order = np.argsort(image, axis=None)
    rises = np.diff(levels.index.ravel()[order].astype(int))
    assert rises.min() == 0 and not rises[np.diff(image.ravel()[order]) == 0].any()
    assert levels.counts == pytest.approx(image.size / 256, rel=0.3)


def test_contour_length_of_a_circle_is_its_circumference():
    rows, columns = np.ogrid[:200, :200]
    disc = np.hypot(rows - 99.3, columns - 100.6) < 80
    assert contour_length(disc) == pytest.approx(2 * math.pi * 80, rel=0.01)
    assert contour_length(np.ones((5, 5), bool)) == 0


@given(seeds, st.sampled_from([500, 2000, 8000]))
def test_minimum_cut_matches_scipys_maximum_flow(seed, spread):
    rng = np.random.default_rng(seed)
    grid = Grid(prepare(np.zeros((14, 17))), 1.0, np.zeros((14, 17), bool), 1)
    ((cells, neighbors),) = grid.bands(rng.choice(14 * 17, 25), 1)
    count = len(cells)
    excess = rng.normal(0, spread, count).astype(np.int32)
    graph = np.zeros((count + 2, count + 2), np.int32)
    nodes, directions = np.nonzero(neighbors >= 0)
    graph[nodes, neighbors[nodes, directions]] = CAPACITIES[directions]
    graph[count, :count], graph[:count, count + 1] = excess.clip(0), (-excess).clip(0)
    inside = np.append(minimum_cut(neighbors, CAPACITIES, excess), [True, False])
    flow = maximum_flow(csr_array(graph), count, count + 1).flow_value
    assert graph[inside][:, ~inside].sum() == flow


@given(seeds, st.sampled_from([1, 2]))
def test_a_cut_finds_the_best_labels_for_its_band(seed, side):
    rng = np.random.default_rng(seed)
    mask = rng.random((5, 5)) < 0.5
    image = rng.normal(mask.repeat(side, 0).repeat(side, 1) * 1.0)[: 5 * side - side // 2]
    grid = Grid(prepare(image, "gaussian", correlation=1), 0.6, mask, side)
    gains = grid.gains(np.arange(25)).reshape(5, 5)
    ((cells, neighbors),) = grid.bands(np.array([rng.integers(25)]), 1)

    def energy(labels):
        trial = mask.copy()
        trial.flat[cells] = labels
        return contour_length(trial) - gains[trial].sum()

    best = min(map(energy, itertools.product([False, True], repeat=len(cells))))
    cut_band(grid, cells, neighbors)
    assert energy(grid.mask.flat[cells]) == pytest.approx(best, abs=0.01)
    assert grid.sums == pytest.approx(grid.model.sums(grid.pixels(), 2), abs=1e-6)


def test_misfits_point_at_a_missing_part_and_nowhere_else():
    truth = scene()
    missing = truth & (np.arange(115) > 80)
    grid = Grid(prepare(noisy_image(truth, distance=1)), LOG_8, truth & ~missing, 1)
    misfits = grid.misfits()
    assert misfits[missing].mean() > 0.5
    assert not misfits[~ndimage.binary_dilation(missing, iterations=16)].any()


@pytest.mark.parametrize("distance", [0, 0.3, 1])
def test_correlation_area_is_the_blurs_and_not_the_objects(distance):
    def area(blur):
        image = noisy_image(scene(shape=(166, 230)), "gamma", distance, blur=blur)
        return prepare(image).code.area

    assert area(0) == 1
    for blur in (0.7, 1, 2):
        assert area(blur) == pytest.approx(4 * math.pi * blur**2, rel=0.3)


@pytest.mark.parametrize("looks", [1, 4, 30])
def test_the_number_of_looks_is_estimated(looks):
    image = np.random.default_rng(0).gamma(looks, 1 + 4 * scene(shape=(200, 300)))
    assert prepare(image, "gamma").code.order == pytest.approx(looks, rel=0.15)
