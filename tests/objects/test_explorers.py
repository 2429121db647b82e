import csv
import io

import numpy as np
import pytest
import tifffile

import segtools
from segtools import Polygon, Rectangle, Stroke, load_labels, scattered_nuclei
from segtools.widgets import CountExplorer, FloodExplorer

ROWS, COLUMNS = np.indices((80, 150))
RADII = {25: 10, 70: 12, 120: 14}
DISKS = sum(np.hypot(ROWS - 40, COLUMNS - at) < r for at, r in RADII.items()).astype(np.uint8) * 200


def saved_table(explorer):
    return list(csv.DictReader(io.StringIO(explorer.download("table")[1].decode("utf-8-sig"))))


def test_edits_apply_in_order_and_survive(tmp_path):
    explorer = CountExplorer(DISKS)
    for shape, count in [
        (Stroke([(20, 120), (60, 120)], 0.5, label=1), 4),
        (Stroke([(40, 25), (40, 70)], 0.5, label=2), 3),
        (Polygon([(2, 2), (2, 12), (12, 12)], label=3), 4),
        (Stroke([(40, 25)], 0.5, label=4), 3),
    ]:
        explorer.draw(shape)
        assert explorer.labels.max() == len(saved_table(explorer)) == count
    assert not explorer.mask[40, 70] and explorer.labels[40, 112] != explorer.labels[40, 128]
    explorer.undo()
    assert explorer.labels[40, 25] == explorer.labels[40, 70] > 0

    explorer.save_work(tmp_path / "work.zip")
    other = CountExplorer(DISKS.T)
    other.load_work(tmp_path / "work.zip")
    assert np.array_equal(other.labels, explorer.labels)


@pytest.mark.parametrize("against", ["histogram", "length"])
def test_the_picture_and_the_chart_are_linked(against):
    explorer = CountExplorer(DISKS, spacing=0.5)
    explorer.set(y=against)
    explorer.chart_clicked(explorer.frames[-1].panels[1], np.pi * 6**2, 12)
    assert explorer.selected == explorer.labels[40, 70]
    explorer.picked = (40, 120)
    marked = explorer.frames[-1].panels[1].marks[-1]
    assert marked.points[0, 0] == pytest.approx(np.pi * 7**2, rel=0.03)
    assert "µm²" in explorer.message


def test_a_large_image_is_counted_and_saved_at_full_size():
    image = np.tile(np.pad(scattered_nuclei(30, (180, 180), diameter=14)[0], 10, "edge"), (4, 4))
    explorer = CountExplorer(image, spacing=0.5)
    assert explorer.subject.is_reduced and explorer.result.count > 400
    called = eval(explorer.call(), vars(segtools) | {"image": image})
    assert np.array_equal(load_labels(explorer.download("labels")[1]), called.labels)
    assert [float(row["area"]) for row in saved_table(explorer)] == called.table["area"].tolist()


def test_each_upload_brings_its_own_pixel_size_or_none():
    explorer, file = CountExplorer(DISKS, spacing=3), io.BytesIO()
    tifffile.imwrite(file, DISKS, imagej=True, resolution=(4, 2), metadata={"unit": "um"})
    explorer.upload(file.getvalue(), "=cells")
    row, pixels = saved_table(explorer)[0], np.sum(explorer.labels == 1)
    assert (row["file"], float(row["area"]), row["unit"]) == ("'=cells", pixels / 8, "µm")
    explorer.upload(DISKS)
    assert saved_table(explorer)[0]["unit"] == "pixel"


def test_an_empty_field_shows_and_saves():
    explorer = CountExplorer(np.zeros((40, 40)))
    explorer.chart_clicked(explorer.frames[-1].panels[1], 0, 0)
    assert explorer.message.startswith("0 counted") and saved_table(explorer) == []


def test_the_flood_grows_and_a_marker_makes_an_object():
    explorer = FloodExplorer(DISKS, min_distance=5)
    wet = [np.count_nonzero(stage) for stage in explorer.result.stages.values()]
    assert wet == sorted(wet) and wet[0] == 0 and explorer.labels.max() == 3
    explorer.draw(Stroke([(40, 130)], 0.5))
    assert explorer.labels.max() == 4 and len(explorer.frames) == len(wet)


def test_a_region_and_an_example_are_the_function_s_arguments():
    image = DISKS // 2 + 100
    image[np.hypot(ROWS - 12, COLUMNS - 95) < 8] = 0
    explorer = CountExplorer(image, [Rectangle(0, 50, 80, 150, label=5)])
    assert explorer.result.count == 2 and "bright objects" in explorer.message
    explorer.draw(Rectangle(4, 87, 20, 103, label=6))
    assert explorer.result.count == 1 and "dark objects" in explorer.message
    assert explorer.call() == "count_objects(image, roi=roi, example=example)"
    explorer.undo()
    assert explorer.result.count == 2


def test_one_channel_is_counted_and_named():
    explorer = CountExplorer(np.dstack([DISKS, DISKS * (COLUMNS < 45)]))
    assert explorer.result.count == 3 and "channel 0" in explorer.message
    explorer.set(channel=1)
    assert explorer.result.count == 1 and "mean_channel_0" in explorer.result.table
    assert explorer.call() == "count_objects(image[..., 1])"


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (Stroke([(40, 25), (40, 28)], 0.5), "split nothing"),
        (Rectangle(25, 10, 55, 40, 3), "already"),
    ],
)
def test_an_edit_that_misses_says_so(shape, words):
    explorer = CountExplorer(DISKS, [shape])
    assert explorer.result.count == 3 and words in explorer.message
