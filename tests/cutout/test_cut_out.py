from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from segtools import Stroke, cut_out, iou, rasterize, sample


def disk(shape, center, radius):
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows - center[0], columns - center[1]) <= radius


def paint(labels, colors, noise=8):
    clean = np.array(colors)[labels]
    grain = np.random.default_rng(0).normal(0, noise, clean.shape)
    return (clean + grain).clip(0, 255).astype(np.uint8)


def twins(side=120):
    """Two red disks on green, with a stroke in the left one only."""
    shape = side, 2 * side
    left, right = (disk(shape, (side / 2, x * side), 0.3 * side) for x in (0.5, 1.5))
    seeds = np.zeros(shape, int)
    seeds[3, 5:-5], seeds[side // 2, side // 2 - 9 : side // 2 + 9] = 1, 2
    return paint((left | right) * 1, [(60, 130, 70), (190, 70, 60)]), seeds, left, right


def test_a_like_colored_object_without_a_stroke_is_left_out():
    image, seeds, left, right = twins()
    result = cut_out(image, seeds)
    assert iou(result.labels == 2, left) > 0.99
    assert iou(result.steps["color"] == 2, left | right) > 0.99


def test_a_correction_changes_only_the_piece_that_it_touches():
    image, seeds, left, right = twins()
    before = cut_out(image, seeds).labels
    seeds[60, 180] = 2
    after = cut_out(image, seeds).labels
    assert iou(after != before, right) > 0.99
    assert iou(after == 2, left | right) > 0.99


def test_stripes_do_not_stop_the_walker():
    shape = 150, 150
    truth = disk(shape, (75, 75), 55)
    stripes = truth * (1 + np.arange(150) // 6 % 2)
    seeds = np.zeros(shape, int)
    seeds[3], seeds[75, 65:85] = 1, 2
    image = paint(stripes, [(60, 130, 70), (200, 50, 50), (230, 220, 90)])
    assert iou(cut_out(image, seeds).labels == 2, truth) > 0.99


def test_a_large_photo_with_hairline_strokes_is_exact_at_full_resolution():
    rows, columns = np.ogrid[:1100, :1400]
    angle = np.arctan2(rows - 550, columns - 700)
    truth = np.hypot(rows - 550, columns - 700) < 350 + 6 * np.sin(60 * angle)
    seeds = np.zeros(truth.shape, np.uint8)
    seeds[41, 100:1300], seeds[551, 600:800] = 1, 2
    labels = cut_out(paint(truth * 1, [(60, 130, 70), (190, 70, 60)]), seeds).labels
    assert np.count_nonzero((labels == 2) != truth) < 20


@pytest.mark.parametrize("zoom", [1, 3])
def test_sharpening_makes_no_specks_and_no_pinholes(zoom):
    photo = ndimage.zoom(sample("coffee"), (zoom, zoom, 1), order=1)
    photo = photo + np.random.default_rng(0).normal(0, 4, photo.shape)
    lines = [(1, [(20, 130), (30, 30), (300, 30)]), (1, [(60, 520), (370, 480)])]
    lines.append((2, [(170, 130), (110, 290), (320, 290)]))
    strokes = [Stroke(np.multiply(points, zoom), 4 * zoom, label) for label, points in lines]
    result = cut_out(photo, rasterize(strokes, photo.shape))
    for label in (1, 2):
        before, after = (each == label for each in (result.steps["refitted"], result.labels))
        assert ndimage.label(after)[1] <= ndimage.label(before)[1]


def test_a_small_hole_survives_the_sharpening():
    outer, inner = (disk((120, 200), (75, 90), radius) for radius in (40, 3.5))
    image = paint((outer & ~inner) * 1, [(60, 130, 70), (190, 70, 60)])
    assert np.array_equal(cut_out(image, one_stroke_each((120, 200))).mask, outer & ~inner)


def test_eight_labels_that_touch_the_border_come_back_by_name():
    names = np.array([3, 7, 8, 20, 21, 50, 99, 1000])
    blocks = np.arange(8).reshape(2, 4).repeat(131, 0).repeat(97, 1)
    corners = [(r, g, b) for r in (70, 180) for g in (70, 180) for b in (70, 180)]
    seeds = np.zeros(blocks.shape, int)
    seeds[60::131, 40::97] = names.reshape(2, 4)
    result = cut_out(paint(blocks, corners), seeds)
    assert np.mean(result.labels == names[blocks]) > 0.999
    assert np.array_equal(result.label_values, names)


def test_gray_regions_that_differ_in_texture_alone():
    truth = disk((160, 160), (80, 80), 50)
    image = 0.5 + np.random.default_rng(1).normal(size=truth.shape) * np.where(truth, 0.1, 0.02)
    seeds = np.zeros(truth.shape, int)
    seeds[5:8, 10:150], seeds[79:82, 60:100] = 1, 2
    result = cut_out(image, seeds)
    assert iou(result.steps["color"] == 2, truth) > 0.95
    assert iou(result.labels == 2, truth) > 0.85  # walkers drain out of the rough side's rim
    assert np.array_equal(cut_out(np.dstack([image] * 3), seeds).labels, result.labels)


def test_of_three_labels_none_is_special():
    image, seeds, left, right = twins()
    seeds[60, 170:190] = 3
    renamed = np.array([0, 3, 1, 2])
    result = cut_out(image, seeds)
    assert np.array_equal(cut_out(image, renamed[seeds]).labels, renamed[result.labels])
    assert iou(result.mask, left | right) > 0.99


def one_stroke_each(shape=(150, 200)):
    seeds = np.zeros(shape, int)
    seeds[50:100, 20:23], seeds[60:90, 118:121] = 1, 2
    return seeds


def test_the_object_does_not_flood_the_side_that_has_no_stroke():
    truth = disk((150, 200), (75, 120), 35)
    regions = np.where(truth, 2, np.arange(200) > 100)
    image = paint(regions, [(60, 130, 70), (170, 110, 120), (190, 70, 60)])
    assert iou(cut_out(image, one_stroke_each()).mask, truth) > 0.98


@pytest.mark.parametrize(("noise", "shading"), [(8, 0), (60, 0), (4, 0.5)])
def test_an_object_may_fill_one_side_of_the_photo(noise, shading):
    rows, columns = np.mgrid[:150, :200]
    truth = columns > 75 + 10 * np.sin(rows / 15)
    image = paint(truth * 1, [(90, 130, 60), (120, 160, 200)], noise)
    image = image + shading * rows[..., None]
    assert iou(cut_out(image, one_stroke_each()).mask, truth) > 0.97


def test_thin_faint_parts_survive_the_sharpening():
    rows, columns = np.mgrid[-160:160, -240:240]
    radius, turn = np.hypot(rows, columns), np.arctan2(rows, columns)
    wheel = (radius < 30) | ((radius < 140) & (np.abs(np.sin(4 * turn)) * radius < 10))
    seeds = np.zeros(wheel.shape, int)
    seeds[40:280, 20:28], seeds[150:170, 230:250] = 1, 2
    image = paint(wheel * 1, [(110, 125, 160), (150, 110, 150)])
    assert iou(cut_out(image, seeds).mask, wheel) > 0.9


def test_shoulders_that_reach_the_frame_are_kept():
    head, shoulders = disk((150, 200), (60, 100), 35), disk((150, 200), (200, 100), 110)
    seeds = np.zeros(head.shape, int)
    seeds[10:13, 30:170], seeds[50:96, 99:102] = 1, 2
    colors = [(60, 130, 70), (220, 170, 150), (250, 250, 250)]
    image = paint(np.where(head, 1, 2 * shoulders), colors)
    seeds[96:99, 100] = 2
    assert iou(cut_out(image, seeds).mask, head | shoulders) > 0.98


@pytest.mark.parametrize(("color", "is_hole"), [((60, 130, 70), True), ((70, 90, 200), False)])
def test_only_a_patch_in_the_color_of_the_background_is_a_hole(color, is_hole):
    outer, inner = (disk((150, 200), (75, 90), radius) for radius in (50, 15))
    image = paint(outer * 1 + inner, [(60, 130, 70), (190, 70, 60), color])
    assert iou(cut_out(image, one_stroke_each()).mask, outer & ~(inner & is_hole)) > 0.99


@pytest.mark.parametrize("turn", [np.fliplr, np.flipud, lambda array: array.swapaxes(0, 1)])
@pytest.mark.parametrize("name", ["astronaut", "camera"])
def test_a_mirror_image_has_the_mirrored_answer(name, turn):
    image = sample(name)[:400]
    strokes = [Stroke([(20, 20), (300, 10)], label=1), Stroke([(90, 220), (350, 150)], label=2)]
    seeds = rasterize(strokes, image.shape)
    assert iou(turn(cut_out(turn(image), turn(seeds)).mask), cut_out(image, seeds).mask) > 0.999


@pytest.mark.parametrize("fill", [np.nan, -9999, 0])
@pytest.mark.parametrize("side", [90, 200])
def test_no_data_and_padding_have_no_say(side, fill):
    image, seeds, left, _ = twins(side)
    padded = np.pad(image[..., 0] + 1000.0, 9, constant_values=fill)
    result = cut_out(padded, np.pad(seeds, 9))
    assert iou(result.mask, np.pad(left, 9)) > 0.99
    assert np.all(result.labels[:9] == (0 if np.isnan(fill) else 1))


def test_a_stroke_on_padding_makes_it_data():
    _, seeds, left, _ = twins()
    assert np.array_equal(cut_out(np.where(left, 40.0, -1000), seeds).mask, left)


def test_what_lies_under_a_negative_seed_has_no_say():
    image, seeds, *_ = twins(150)
    seeds[40:90, 100:130] = -1
    spoiled = np.where(seeds[..., None] < 0, 1e9, image)
    assert np.array_equal(cut_out(spoiled, seeds).labels, cut_out(image, seeds).labels)


def test_hot_pixels_have_no_say_even_under_a_stroke():
    image, seeds, left, _ = twins()
    image = image[..., 0] + np.uint16(1000)
    image[[3, 60, 100], [50, 60, 200]] = 65535
    assert iou(cut_out(image, seeds).mask, left) > 0.99


def test_a_hole_stays_open_where_other_pixels_have_no_data():
    outer, inner = (disk((150, 200), (75, 90), radius) for radius in (50, 15))
    image = paint((outer & ~inner) * 1, [(60, 130, 70), (190, 70, 60)]).astype(float)
    image[:4, :4] = np.nan
    assert iou(cut_out(image, one_stroke_each()).mask, outer & ~inner) > 0.99


@pytest.mark.parametrize("count", [2, 4, 6, 40])
def test_one_telling_channel_among_many_in_larger_units(count):
    _, seeds, left, _ = twins(80)
    bands = np.random.default_rng(0).normal(5000, 300, (*left.shape, count))
    bands[..., -1] = bands[..., -1] / 3000 + left
    assert iou(cut_out(bands, seeds).mask, left) > 0.97


@pytest.mark.parametrize(
    "store",
    [
        lambda image: image.astype(np.uint16) * 257,
        lambda image: image.astype(np.int64),
        lambda image: image.astype(np.float32),
        lambda image: image / 255,
        lambda image: (image / 255).astype(np.float16),
        lambda image: np.asfortranarray(image),
        lambda image: image.repeat(2, 1)[:, ::2],
        lambda image: np.dstack([image, np.full(image.shape[:2], 255, np.uint8)]),
    ],
)
def test_storage_has_no_say(store):
    image, seeds, *_ = twins(150)
    stored = store(image)
    stored.flags.writeable = seeds.flags.writeable = False
    expected = cut_out(image, seeds).probabilities
    assert np.array_equal(cut_out(stored, seeds).probabilities, expected)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e30, 0), (0.1, -40)])
def test_measurements_in_any_unit(scale, offset):
    image, seeds, left, _ = twins()
    assert iou(cut_out(image[..., 0] * scale + offset, seeds).labels == 2, left) > 0.99


@given(
    shape=st.sampled_from([(1, 1), (1, 9), (9, 1), (2, 2), (30, 40), (1, 40_000), (190, 210)]),
    channels=st.sampled_from([(), (3,), (5,)]),
    levels=st.sampled_from([1, 2, 256]),
    n_labels=st.integers(1, 5),
    seeded=st.sampled_from([0.001, 0.1, 1]),
    masked=st.sampled_from([0, 0, 0.05, 0.6]),
)
def test_what_holds_for_any_input(shape, channels, levels, n_labels, seeded, masked):
    random = np.random.default_rng(0)
    image = random.integers(levels, size=shape + channels).astype(np.uint8)
    seeds = 3 * random.integers(1, n_labels + 1, shape) * (random.random(shape) < seeded)
    seeds[random.random(shape) < masked] = -4
    seeds[0, 0] = 3
    result = cut_out(image, seeds)

    pieces = ndimage.label(seeds >= 0)[0]
    is_reached = np.isin(pieces, pieces[seeds > 0])
    assert np.array_equal(result.labels > 0, is_reached)
    assert np.array_equal(result.labels[seeds > 0], seeds[seeds > 0])
    assert result.probabilities.shape == (len(np.unique(seeds[seeds > 0])), *shape)
    assert result.probabilities.min() >= 0
    assert np.allclose(result.probabilities.sum(axis=0), is_reached, atol=1e-4)
    best = result.label_values[result.probabilities.argmax(axis=0)]
    assert np.array_equal(best * is_reached, result.labels)


def test_a_thin_masked_wall_holds_in_a_large_image():
    seeds = np.zeros((500, 900), int)
    seeds[:, [301, 602]] = -1
    seeds[250, 295], seeds[250, 595] = 1, 2
    labels = cut_out(np.zeros(seeds.shape), seeds).labels
    assert np.all(labels == np.repeat([1, 0, 2, 0], [301, 1, 300, 298]))


def test_a_draft_keeps_its_pieces_and_gains_a_sharp_outline():
    image, seeds, left, right = twins(300)
    draft = 1 + (left | right)[3::6, 3::6]
    assert np.count_nonzero(cut_out(image, seeds, draft=draft).labels != 1 + (left | right)) < 10
    with pytest.raises(ValueError, match="seeded label"):
        cut_out(image, seeds, draft=draft + 1)
    with pytest.raises(ValueError, match="larger than"):
        cut_out(image, seeds, draft=np.ones((301, 5), int))


def test_threads_agree():
    image, seeds, *_ = twins(200)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: cut_out(image, seeds).probabilities, range(3))
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize(
    ("image", "seeds", "message"),
    [
        (np.zeros((4, 4)), np.zeros((4, 4), int), "no seeds"),
        (np.zeros((4, 4)), np.ones((4, 5), int), "shapes differ"),
        (np.full((4, 4), np.nan), np.ones((4, 4), int), "data"),
        (np.zeros((5, 6, 7, 8)), np.ones((5, 6), int), "shape"),
        (np.zeros((20, 20)), np.arange(400).reshape(20, 20), "fewer labels"),
        (np.broadcast_to(np.uint8(0), (10_000, 10_000)), np.ones((4, 4), int), "Downscale"),
    ],
)
def test_bad_input_is_named(image, seeds, message):
    with pytest.raises(ValueError, match=message):
        cut_out(image, seeds)


def test_the_result_shows_as_a_picture():
    result = cut_out(*twins()[:2])
    assert result._repr_png_().startswith(b"\x89PNG")
    assert repr(result) == "CutOut(120 × 240 pixels, labels [1, 2])"
