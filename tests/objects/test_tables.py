import csv

import numpy as np
import pytest
from skimage.measure import regionprops

from segtools import measure_objects, object_scores, save_table, scattered_nuclei
from segtools.objects.edits import add_object, delete_objects, merge_objects, split_objects


@pytest.mark.parametrize(("shape", "spacing"), [((90, 120), (0.5, 2)), ((30, 50, 50), (2, 1, 1))])
def test_measurements_agree_with_scikit_image(shape, spacing):
    image, labels = scattered_nuclei(8, shape)
    labels *= 1000
    table = measure_objects(labels, image, spacing=spacing)
    regions = regionprops(labels, image, spacing=spacing)
    assert table["label"].tolist() == [region.label for region in regions]
    for column, expected in {
        "area" if len(shape) == 2 else "volume": [r.area for r in regions],
        "diameter": [r.equivalent_diameter_area for r in regions],
        "mean_intensity": [r.intensity_mean for r in regions],
        "column": [r.coords[:, -1].mean() for r in regions],
        "on_border": [r.coords.min() == 0 or (r.coords + 1 == shape).any() for r in regions],
    }.items():
        assert table[column].tolist() == pytest.approx(expected), column
    # scikit-image takes pixels for points, where we take them for squares.
    assert table["length"] == pytest.approx([r.axis_major_length for r in regions], rel=0.05)


def test_a_mask_is_not_mistaken_for_one_object():
    with pytest.raises(ValueError, match="own number"):
        measure_objects(np.eye(4, dtype=bool))


@pytest.mark.parametrize("min_iou", [0.5, 0.75])
def test_scores_agree_with_brute_force(min_iou):
    _, truth = scattered_nuclei(25, (120, 120))
    labels = np.roll(truth, 2, axis=0) // 2 * 7 * (truth != 9) + (np.roll(truth, 1, 1) == 3)
    found, real = np.unique(labels)[1:], np.unique(truth)[1:]
    masks = [(labels == a, truth == b) for a in found for b in real]
    matched = sum((a & b).sum() / (a | b).sum() > min_iou for a, b in masks)
    scores = object_scores(labels, truth, min_iou)
    assert (scores.matched, scores.extra, scores.missed) == (
        matched,
        len(found) - matched,
        len(real) - matched,
    )
    assert scores.f1 == 2 * matched / (len(found) + len(real))


def test_an_even_merge_matches_neither_object():
    scores = object_scores([[1, 1, 1, 1, 0, 2]], [[1, 1, 2, 2, 0, 3]])
    assert (scores.precision, scores.recall, scores.f1) == (1 / 2, 1 / 3, 2 / 5)


def saved_rows(path, table):
    save_table(path, table)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_table_reads_back(tmp_path):
    table = {"file": 'é, "a"\n;=b.png', "area": [1.25, np.nan], "shift": [-3, 4], "unit": "µm"}
    assert saved_rows(tmp_path / "a.csv", table) == [
        ["file", "area", "shift", "unit"],
        [table["file"], "1.25", "-3", "µm"],
        [table["file"], "", "4", "µm"],
    ]


@pytest.mark.parametrize(
    "name", ["=1+1.png", "+a", "-a", "@a", "\t=a", "007", "1E5", "3-4", "MARCH1", "TRUE", "'a"]
)
def test_names_stay_text_in_a_spreadsheet(tmp_path, name):
    assert saved_rows(tmp_path / "a.csv", {name: [name]}) == [[f"'{name}"]] * 2


def test_a_bad_table_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    assert saved_rows(path, {"file": "001.png"}) == [["file"], ["001.png"]]
    with pytest.raises(ValueError, match="one length"):
        save_table(path, {"a": [1], "b": [1, 2]})
    assert "001.png" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("edit", "drawn", "expected"),
    [
        (split_objects, [2, 3], [1, 1, 1, 4, 4, 4, 0, 2, 2, 0, 3]),
        (split_objects, [0], [1, 1, 1, 1, 1, 1, 0, 2, 2, 0, 3]),
        (merge_objects, [5, 6, 7], [1, 1, 1, 1, 1, 1, 0, 1, 1, 0, 2]),
        (add_object, [8, 9], [1, 1, 1, 1, 1, 1, 0, 2, 2, 4, 3]),
        (add_object, [6, 7, 8, 9], [1, 1, 1, 1, 1, 1, 0, 2, 2, 0, 3]),
        (delete_objects, [6, 7], [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 2]),
    ],
)
def test_edits(edit, drawn, expected):
    labels = np.array([[1, 1, 1, 1, 1, 1, 0, 2, 2, 0, 3]])
    labels.flags.writeable = False
    assert edit(labels, np.isin(np.arange(11), drawn)[None]).tolist() == [expected]


def test_a_saved_mask_is_measured_part_by_part():
    assert measure_objects(np.uint8([[255, 255, 0, 255]]))["area"].tolist() == [2, 1]
    assert measure_objects(np.uint8([[7, 7, 0, 7]]))["area"].tolist() == [3]
