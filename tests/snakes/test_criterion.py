"""The code lengths, the steps and the cuts, each against brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from segtools import contour_length, noisy_image, scene
from segtools.fast.snakes.maxflow import minimum_cut
from segtools.snakes.free.cuts import cut
from segtools.snakes.free.grid import Grid
from segtools.snakes.laws import LAWS, prepare
from segtools.snakes.levels import rank_levels
from segtools.snakes.steps import StepModel, best_steps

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
    fit, levels = model.fit(labels, 3), len(np.unique(image))
    assert fit.data_length == pytest.approx(entropy)
    price = sum(math.log(region.size) for region in regions) / 2 + math.log(levels)
    assert fit.law_length == pytest.approx((levels - 1) * price)


def test_on_equally_full_levels_the_data_length_is_the_formula_with_step_widths():
    rng = np.random.default_rng(0)
    image = rng.permutation(np.arange(1024) % 256).reshape(32, 32).astype(np.uint8)
    labels, bounds = rng.random((32, 32)) < image / 255, np.array([0, 10, 100, 256])
    model = StepModel(rank_levels(image), 1.0, bounds)
    expected = 0
    for region in (image[labels], image[~labels]):
        counts = np.histogram(region, bounds - 0.5)[0]
        expected -= np.sum(counts * np.log(np.maximum(counts, 1) / region.size / np.diff(bounds)))
    assert model.fit(labels, 2).data_length == pytest.approx(expected)


@pytest.mark.parametrize("law", ["gaussian", "gamma", "poisson"])
def test_parametric_data_lengths_are_scipys_likelihoods(law):
    image, labels = counts_and_labels(0, (60, 60))
    image = np.minimum(image, 18)  # so that no level is missing, and each is 1 wide
    model = prepare(image, law, correlation=1, looks=3 if law == "gamma" else None)
    fit, expected = model.fit(labels, 3), 0
    for label, fitted in enumerate(fit.laws):
        values = image[labels == label]
        logs = {
            "gaussian": stats.norm.logpdf(values, values.mean(), values.std()),
            "gamma": stats.gamma.logpdf(values, 3, scale=values.mean() / 3),
            "poisson": stats.poisson.logpmf(values, values.mean()),
        }[law]
        assert np.log(fitted.density(values)) == pytest.approx(logs, rel=1e-5)
        expected -= logs.sum()
    assert fit.data_length == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("law", LAWS)
def test_the_evidence_predicts_the_change_in_length_when_a_pixel_moves(law):
    image, labels = counts_and_labels(1, (200, 200), 2)
    model = prepare(image, law, correlation=2)
    before = model.fit(labels, 2)
    pixel = tuple(np.argwhere((labels == 0) & (image == 11))[0])
    labels[pixel] = 1
    saved = before.data_length - model.fit(labels, 2).data_length
    assert saved == pytest.approx(model.evidence(before)[0][pixel], abs=1e-3)


@given(seeds, st.sampled_from([1.0, 3.0]))
def test_best_steps_beat_every_other_partition(seed, area):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=(20, 20))
    image = np.where(labels, *rng.choice(6, (2, 20, 20)) ** [[[1]], [[2]]] % 6)
    levels = rank_levels(image.astype(np.uint8))

    def length(bounds):
        fit = StepModel(levels, area, np.array(bounds)).fit(labels, 2)
        return fit.data_length + fit.law_length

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


@given(seeds, st.sampled_from([2, 8, 30]))
def test_minimum_cut_matches_scipys_maximum_flow(seed, spread):
    rng = np.random.default_rng(seed)
    grid = Grid(np.zeros((14, 17), np.uint8), np.zeros((14, 17)), 1.0)
    (band,) = grid.bands(rng.choice(np.flatnonzero(grid.sides), 25), 1)
    neighbors, count = grid.positions(grid.neighbors(band), band).T.copy(), len(band)
    gains = rng.normal(0, spread, count).astype(np.int32)
    capacities = rng.integers(9, size=(count, count))
    capacities = np.take_along_axis(np.minimum(capacities, capacities.T), neighbors, 1)
    graph = np.zeros((count + 2, count + 2), np.int32)
    nodes, directions = np.nonzero(neighbors >= 0)
    graph[nodes, neighbors[nodes, directions]] = capacities[nodes, directions]
    graph[count, :count], graph[:count, count + 1] = gains.clip(0), (-gains).clip(0)
    inside = np.append(minimum_cut(neighbors, capacities, gains), [True, False])
    flow = maximum_flow(csr_array(graph), count, count + 1).flow_value
    assert graph[inside][:, ~inside].sum() == flow


@given(seeds)
def test_a_cut_finds_the_best_labels_for_its_band(seed):
    rng = np.random.default_rng(seed)
    mask, gains = rng.random((5, 5)) < 0.5, rng.normal(size=(5, 5))
    grid, center = Grid(mask, gains, 1.0), rng.integers(25)
    (band,) = grid.bands(np.flatnonzero(grid.sides)[[center]], 1)
    free = np.abs(np.indices((5, 5)).T - divmod(center, 5)).T.max(axis=0) <= 1

    def energy(labels):
        trial = mask.copy()
        trial[free] = labels
        return contour_length(trial) - gains[trial].sum()

    best = min(map(energy, itertools.product([False, True], repeat=len(band))))
    cut(grid, band)
    assert energy(grid.mask()[free]) == pytest.approx(best, abs=1e-4)
    assert np.array_equal(grid.mask()[~free], mask[~free])


@pytest.mark.parametrize("distance", [0, 0.3, 1])
def test_correlation_area_is_the_blurs_and_not_the_objects(distance):
    def area(blur):
        image = noisy_image(scene(shape=(166, 230)), "gamma", distance, blur=blur)
        return prepare(image).area

    assert area(0) == 1
    for blur in (0.7, 1, 2):
        assert area(blur) == pytest.approx(4 * math.pi * blur**2, rel=0.3)


@pytest.mark.parametrize("looks", [1, 4, 30])
def test_the_number_of_looks_is_estimated(looks):
    image = np.random.default_rng(0).gamma(looks, 1 + 4 * scene(shape=(200, 300)))
    assert prepare(image, "gamma").looks == pytest.approx(looks, rel=0.15)
