import numpy as np
import pytest
from scipy import ndimage

from segtools import Rectangle, Stroke, graph_cut, load_labels, random_walker, sample
from segtools.plots import Heat, Photo, Regions, Selection
from segtools.widgets import explore

COINS = sample("coins")
CORNER = Rectangle(0, 0, 20, 20)
SEEDS = [Stroke([(5, 5), (5, 90)], 3, 1), Stroke([(50, 40), (55, 50)], 3, 2)]


def brighter(image, roi, margin=10):
    return image > image[roi].mean() + margin


def test_the_function_gets_the_drawing_and_the_controls():
    explorer = explore(brighter, COINS, CORNER, margin=(0, 100))
    assert explorer.settings == {"margin": 10}
    explorer.set(margin=30)
    expected = COINS[:21, :21].mean() + 30 < COINS
    assert np.array_equal(explorer.mask, expected)
    assert explorer.call() == "brighter(image, roi, margin=30)"
    assert np.array_equal(load_labels(explorer.download("mask")[1]) > 0, expected)
    assert f"{expected.mean():.1%}" in explorer.message


def test_a_result_keeps_its_own_mask():
    explorer = explore(random_walker, COINS, SEEDS, beta=(1, 100))
    assert np.array_equal(explorer.mask, explorer.result.mask)
    explorer.shapes = [Stroke(each.points, 3, each.label + 1) for each in SEEDS]
    assert np.array_equal(explorer.mask, explorer.result.mask)
    assert 0 < explorer.mask.mean() < 0.5


def test_controls_are_abbreviated_as_in_interact():
    def smooth(image, sigma=1.5, size=3, by=ndimage.median_filter, twice=False, mode="wrap"):
        return {"": repr((sigma, size, by.__name__, twice, mode))}

    filters = [ndimage.uniform_filter, ndimage.median_filter]
    explorer = explore(
        smooth, COINS, sigma=(0, 5), size=(1, 9, 2), by=filters, twice=False, mode=["edge", "wrap"]
    )
    assert explorer.tools == ()
    assert explorer.message == "(1.5, 3, 'median_filter', False, 'wrap')"
    assert explorer.controls["size"].positions == [1, 3, 5, 7, 9]
    assert explorer.controls["sigma"].positions == [k / 10 for k in range(51)]
    explorer.set(by="uniform_filter", twice=True)
    explorer.load_work(explorer.download("work")[1])
    assert explorer.message == "(1.5, 3, 'uniform_filter', True, 'wrap')"


@pytest.mark.parametrize(
    ("controls", "words"),
    [({"margn": (0, 9)}, "margn"), ({"margin": (9, 0)}, "low to high"), ({"margin": 3}, "range")],
)
def test_a_bad_control_is_named(controls, words):
    with pytest.raises((TypeError, ValueError), match=words):
        explore(brighter, COINS, **controls)


def test_each_kind_of_output_gets_its_panel():
    def everything(image):
        return {
            "gray": ndimage.median_filter(image, 3),
            "objects": ndimage.label(image > 120)[0],
            "mask": image > 120,
            "score": image / 255,
            "other": sample("coffee"),
            "yours": ...,
            "count": 24,
        }

    explorer = explore(everything, COINS)
    panels = explorer.frames[-1].panels[1:]
    kinds = [type(panel.rasters[-1]) for panel in panels]
    assert kinds == [Photo, Regions, Selection, Heat, Photo, Selection]
    assert panels[4].rasters[0].shape == sample("coffee").shape[:2]
    assert explorer.message == "count: 24."
    assert np.array_equal(explorer.mask, COINS > 120)
    saved = load_labels(explorer.download("objects mask")[1])
    assert np.array_equal(saved, ndimage.label(COINS > 120)[0])


def test_a_control_starts_at_the_functions_default():
    def method(image, level=5, inverted=True, mode="b"):
        return image > level

    explorer = explore(method, COINS, level=[1, 100], inverted=False, mode=("a", "b"))
    assert explorer.settings == {"level": 5, "inverted": True, "mode": "b"}


@pytest.mark.parametrize(
    ("output", "layer"),
    [
        ((COINS > 120) * np.uint8(255), Selection),
        (COINS.astype(int) * 2, Heat),
        (np.ma.masked_less(COINS, 100), Photo),
    ],
)
def test_whole_numbers_are_not_always_labels(output, layer):
    explorer = explore(lambda image: {"a": output, "found": output.any()}, COINS)
    assert type(explorer.frames[-1].panels[1].rasters[-1]) is layer
    assert explorer.message == "found: True"


def test_a_drawing_with_a_default_is_optional():
    explorer = explore(lambda image, roi=None: image > 120 if roi is None else roi, COINS)
    assert np.array_equal(explorer.mask, COINS > 120) and explorer.call() == "<lambda>(image)"
    explorer.draw(CORNER)
    assert np.array_equal(explorer.mask, explorer.roi)


def test_a_control_can_go_to_any_keyword():
    explorer = explore(lambda image, **options: image > options["level"], COINS, level=(0, 200))
    assert np.array_equal(explorer.mask, COINS > 100)


def test_an_error_shows_its_line_and_keeps_the_drawing():
    def broken(image, roi):
        image[roi] = 0
        return image[roi.T] > 3

    explorer = explore(broken, COINS, CORNER)
    assert explorer.error.startswith("IndexError")
    assert explorer.error.endswith("of broken:\nreturn image[roi.T] > 3")
    assert explorer.shapes == (CORNER,)
    assert np.array_equal(explorer.image, COINS)
    assert not explorer.has_result


def test_one_label_excuses_a_refusal_but_not_a_bug():
    assert not explore(lambda image, seeds: graph_cut(image, seeds), COINS, SEEDS[0]).error
    assert "AttributeError" in explore(lambda image, seeds: image.maen(), COINS, SEEDS[0]).error


@pytest.mark.parametrize(
    ("function", "shapes"),
    [(brighter, ()), (lambda image, roi: ..., CORNER), (lambda image, roi: ... > 3, CORNER)],
)
def test_no_drawing_and_no_answer_bring_a_hint(function, shapes):
    explorer = explore(function, COINS, shapes)
    assert explorer.message
    assert not explorer.error
    assert not explorer.has_result


@pytest.mark.parametrize("full_size", [False, True])
def test_a_large_photo_saves_what_it_shows(full_size):
    large = np.kron(COINS, np.ones((4, 4), np.uint8))
    explorer = explore(brighter, large, CORNER)
    explorer.set(**{"full size": full_size})
    assert (explorer.result.shape == large.shape) == full_size
    shown = explorer.frames[-1].panels[1].rasters[-1].indices.mean()
    saved = load_labels(explorer.download("mask")[1]) > 0
    assert saved.shape == large.shape
    assert saved.mean() == pytest.approx(shown, abs=0.005)
