import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import draw
from skimage.graph import MCP_Geometric
from skimage.transform import rescale

from segtools import (
    count_objects,
    load_image,
    load_labels,
    object_scores,
    sample,
    sample_folder,
    scattered_nuclei,
)
from segtools.objects.splitting import distance_to_background

IMAGE, TRUTH = scattered_nuclei(40, (201, 240))
FOUND = count_objects(IMAGE)


def disks(shape, *circles):
    image = np.zeros(shape)
    for row, column, radius in circles:
        image[draw.disk((row, column), radius, shape=shape)] = 1
    return image


def lattice(side, pitch, radius):
    centers = np.arange(pitch // 2, side, pitch)
    return disks((side, side), *((row, column, radius) for row in centers for column in centers))


@pytest.mark.parametrize(
    "change",
    [
        lambda coins: coins,
        lambda coins: 255 - coins,
        lambda coins: np.dstack([coins] * 3),
        lambda coins: rescale(coins, 0.5),
        lambda coins: coins + np.random.default_rng(0).normal(0, 10, coins.shape),
    ],
)
def test_there_are_24_coins(change):
    assert count_objects(change(sample("coins"))).count == 24


@pytest.mark.parametrize(
    ("name", "least"),
    [("crowded", 0.9), ("large", 0.85), ("small", 0.9), ("grainy", 0.8), ("stained", 0.65)],
)
def test_real_nuclei(name, least):
    labels = count_objects(load_image(sample_folder("nuclei") / f"{name}.png")).labels
    assert (
        object_scores(labels, load_labels(sample_folder("nuclei-truth") / f"{name}.png")).f1 > least
    )


@pytest.mark.parametrize(
    ("count", "shape", "diameter"),
    [(90, (256, 256), 20), (300, (400, 400), 10), (10, (500, 500), 80), (1, (200, 200), 20)],
)
def test_size_is_found_and_touching_nuclei_are_parted(count, shape, diameter):
    image, truth = scattered_nuclei(count, shape, diameter=diameter, seed=5)
    found = count_objects(image)
    assert object_scores(found.labels, truth).f1 > 0.94
    assert found.diameter == pytest.approx(diameter, rel=0.3)
    assert np.array_equal(np.unique(found.labels), np.arange(found.count + 1))


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize(
    ("image", "count"),
    [
        (disks((80, 80), (28, 28, 16), (44, 52, 20)), 2),
        (disks((100, 100), (50, 50, 42)), 1),
        (disks((300, 300), (170, 90, 50), (170, 220, 25), (30, 30, 8), (30, 60, 8)), 4),
        (lattice(240, 30, 14), 64),
        (lattice(200, 10, 2.5), 400),
        (lattice(180, 45, 16) - lattice(180, 45, 9), 16),
    ],
    ids=["overlapping", "huge", "mixed", "packed", "tiny", "rings"],
)
def test_drawn_shapes_are_counted_with_their_true_area(image, count, dark):
    found = count_objects(1 - image if dark else image)
    assert found.count == count
    assert found.mask.sum() == pytest.approx(ndimage.binary_fill_holes(image).sum(), rel=0.05)


def test_one_small_object_in_a_wide_noisy_field():
    image = np.random.default_rng(0).normal(100 * disks((300, 400), (80, 90, 4.5)), 8)
    assert count_objects(image).table["area"] == pytest.approx([64], rel=0.2)


def test_objects_that_differ_in_color_alone():
    image = np.where(lattice(120, 30, 9)[..., None], (200, 60, 60), (60, 200, 60))
    assert count_objects(image).count == 16


@pytest.mark.parametrize("seed", range(3))
def test_an_empty_field_has_no_objects(seed):
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[-1:1:200j, -1:1:240j]
    noise, vignette = rng.normal(size=x.shape), np.exp(-(x**2) - y**2)
    fields = {
        "constant": 0 * x,
        "noise": noise,
        "few photons": rng.poisson(0.1, x.shape),
        "ramp": 30 * x + noise,
        "clean vignette": vignette,
        "dark corners": 200 - 50 * (x**2 + y**2) + noise,
        "a strip of those": (200 - 15 * (x**2 + y**2) + 0.4 * noise)[::3],
        "bands": np.rint(100 + 10 * vignette).astype(np.uint8),
        "vignette": rng.poisson(200 * vignette),
        "blurred noise": ndimage.gaussian_filter(noise, 2),
        "hot pixels": np.where(rng.random(x.shape) < 2e-4, 4000, 100 + 3 * noise),
    }
    assert {name: n for name, field in fields.items() if (n := count_objects(field).count)} == {}
    assert len(count_objects(noise).table["area"]) == 0


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, np.transpose])
def test_a_mirrored_image_gives_the_mirrored_answer(turn):
    for image in (IMAGE, sample("coins")):
        expected = turn(count_objects(image).labels)
        assert object_scores(count_objects(turn(image)).labels, expected, 0.97).f1 == 1


@pytest.mark.parametrize(
    "stored",
    [IMAGE.astype(np.uint16) * 4 + 100, IMAGE / 255, IMAGE * 1e-12, IMAGE + 1e9, 255 - IMAGE],
)
def test_units_and_polarity_do_not_matter(stored):
    assert object_scores(count_objects(stored).labels, FOUND.labels, 0.97).f1 == 1


@pytest.mark.parametrize("fill", [np.nan, 0, -9999])
def test_a_frame_without_data_changes_nothing(fill):
    framed = count_objects(np.pad(IMAGE.astype(float), 30, constant_values=fill))
    assert np.array_equal(framed.labels, np.pad(FOUND.labels, 30))
    assert np.array_equal(framed.table["on_border"], FOUND.table["on_border"])


def test_masked_pixels_have_no_say_and_no_label():
    hidden = disks(IMAGE.shape, (100, 120, 40)) > 0
    found = count_objects(np.ma.array(np.where(hidden, 255, IMAGE), mask=hidden))
    assert not found.mask[hidden].any()
    assert object_scores(found.labels, FOUND.labels * ~hidden).f1 > 0.95


def test_hot_pixels_and_one_glaring_object_do_not_hide_the_rest():
    hot = IMAGE.astype(np.uint16)
    hot[17::50, 23::60] = 65535
    glaring = IMAGE + 5000 * (TRUTH == 7)
    for image in (hot, glaring):
        assert object_scores(count_objects(image).labels, FOUND.labels).f1 > 0.97


def test_volumes_with_thick_slices():
    volume, truth = scattered_nuclei(20, (48, 80, 80), diameter=16)
    assert object_scores(count_objects(volume).labels, truth).f1 > 0.95
    thick = count_objects(volume[::3], spacing=(1.5, 0.5, 0.5), unit="µm")
    assert object_scores(thick.labels, truth[::3]).f1 > 0.9
    assert thick.table["volume"].sum() == pytest.approx((truth > 0).sum() / 8, rel=0.15)
    assert thick._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("planes", [1, 2, 3, 5, 7])
def test_a_thin_stack_cuts_its_objects_short_and_they_still_count(planes):
    noise = np.random.default_rng(0).normal(0, 5, (planes, 200, 200))
    stack = 20 + 100 * ndimage.gaussian_filter(lattice(200, 40, 10), 1) + noise
    assert count_objects(stack, spacing=(1, 1, 1)).count == 25


def test_the_table_keeps_to_the_image_as_it_was():
    image = IMAGE.copy()
    found = count_objects(image)
    image[:] = 0
    assert np.array_equal(found.table["mean_intensity"], FOUND.table["mean_intensity"])


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 400), (1, 30, 30), (6, 20, 20, 3)])
def test_slivers_of_noise_work(shape):
    assert count_objects(np.random.default_rng(0).random(shape)).count == 0


@pytest.mark.parametrize(
    "options", [{"diameter": 0}, {"diameter": 1e4}, {"spacing": -1}, {"spacing": (1, 1, 1)}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        count_objects(IMAGE, **options)


@pytest.mark.parametrize("radius", [1.6, 2, 3])
def test_beads_of_a_few_pixels_are_no_specks(radius):
    rows, columns = np.indices((100, 100))
    beads = np.hypot(rows % 20 - 9.7, columns % 20 - 10.2) < radius
    assert count_objects(np.random.default_rng(0).normal(20 + 100 * beads, 3)).count == 25


def photographed(scene, noise=2):
    blurred = ndimage.gaussian_filter(np.asarray(scene, float), 1, axes=(0, 1))
    return np.random.default_rng(0).normal(blurred, noise).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("table", "agar", "colony"), [(20, 100, 170), (240, 150, 60)])
def test_a_dish_and_its_rim_are_not_counted(table, agar, colony):
    far = np.hypot(*(np.indices((320, 320)) - 160))
    colonies = np.pad(lattice(160, 40, 5), 80) > 0
    scene = np.select([colonies, far < 140, far < 145], [colony, agar, 200], table)
    assert count_objects(photographed(scene)).count == 16


def test_a_scale_bar_neither_hides_dim_objects_nor_counts():
    scene = np.pad(12 + 25 * lattice(200, 40, 9), [(0, 40), (0, 0)], "edge")
    scene[220:226, 90:190] = 255
    assert count_objects(photographed(scene)).count == 25


def test_chains_and_rafts_are_counted_and_their_gaps_are_not():
    chain = disks((120, 300), *((60 + 15 * np.sin(k / 2), 30 + 24 * k, 14) for k in range(11)))
    assert count_objects(photographed(60 + 120 * chain)).count == 11
    assert count_objects(photographed(60 + 120 * lattice(250, 25, 12))).count == 100


def test_a_roi_limits_the_count_and_marks_what_it_cuts():
    roi = np.zeros((160, 160), bool)
    roi[:, :100] = True
    found = count_objects(photographed(50 + 100 * lattice(160, 40, 10)), roi=roi)
    assert found.count == 12 and not found.mask[~roi].any()
    assert np.array_equal(found.table["on_border"], found.table["column"] > 80)


@pytest.mark.parametrize(
    ("ground", "first", "second", "radius"),
    [(120, 220, 30, 9), (40, 200, 200, 3), ((230, 230, 230), (190, 40, 40), (40, 60, 190), 9)],
    ids=["polarity", "size", "color"],
)
def test_an_example_chooses_between_two_kinds(ground, first, second, radius):
    kinds = lattice(200, 40, 9) > 0, np.pad(lattice(160, 40, radius), 20) > 0
    scene = np.full((200, 200, np.size(ground)), ground)
    scene[kinds[0]], scene[kinds[1]] = first, second
    for kind, center in zip(kinds, [(60, 60, 11), (80, 80, radius + 1)], strict=True):
        found = count_objects(photographed(scene), example=disks((200, 200), center) > 0)
        assert object_scores(found.labels, ndimage.label(kind)[0]).f1 == 1


def test_the_result_says_what_was_looked_for_and_why_it_found_nothing():
    found = count_objects(photographed(200 - 100 * lattice(160, 40, 7.2)), spacing=3)
    assert found.looked_for in [f"dark objects, {d} pixels wide" for d in (14, 15)]
    assert found.looked_for in repr(found) and not found.note
    assert "noise" in count_objects(photographed(np.full((90, 90), 50))).note


def test_a_true_diameter_changes_nothing_and_another_overrules_the_vote():
    assert np.array_equal(count_objects(IMAGE, diameter=20).labels, FOUND.labels)
    scene = 120 + 90 * lattice(240, 60, 16) - 90 * np.pad(lattice(180, 60, 4), 30)
    assert [count_objects(photographed(scene), diameter=d).count for d in (32, 8)] == [16, 9]


@pytest.mark.parametrize("name", ["roi", "example"])
def test_an_empty_or_misfitting_mask_is_refused(name):
    for mask in (np.zeros(IMAGE.shape, bool), np.ones((5, 5), bool)):
        with pytest.raises(ValueError, match=name):
            count_objects(IMAGE, **{name: mask})


@pytest.mark.parametrize("shape", [(40, 50), (9, 12, 15)])
def test_the_distance_is_that_of_the_shortest_path_between_neighbors(shape):
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), 2) > 0
    paths = MCP_Geometric(np.ones(shape)).find_costs(np.argwhere(~mask))[0]
    assert np.allclose(distance_to_background(mask), paths)


@pytest.mark.parametrize("text", ["50 um", "100 nm", "0.5 mm"])
@pytest.mark.parametrize("dark", [False, True])
def test_lettering_is_not_counted(text, dark):
    scene = np.pad(30 + 60 * lattice(240, 40, 7), [(0, 40), (0, 0)], "edge")
    picture = Image.fromarray(photographed(scene))
    ImageDraw.Draw(picture).text((120, 248), text, fill=255, font_size=22)
    assert count_objects(255 - np.array(picture) if dark else np.array(picture)).count == 36
