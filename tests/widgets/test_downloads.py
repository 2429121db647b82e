"""Each explorer saves what it shows, just as `save_mask` would."""

import inspect
import io

import numpy as np
import pytest
import tifffile
from PIL import Image

import segtools as st
from segtools import widgets

DISK = np.hypot(*np.ogrid[-20:20, -25:25]) < 11
PHOTO = np.where(DISK[..., None], (230, 150, 90), (20, 40, 60)).astype(np.uint8)
PHOTO += np.random.default_rng(0).integers(0, 9, PHOTO.shape, np.uint8)
INSIDE = st.Polygon([(15, 20), (15, 30), (25, 30), (25, 20)])
MARKS = [st.Rectangle(0, 0, 3, 49, 1), st.Rectangle(17, 22, 23, 28, 2)]
UTM = [  # a GeoTIFF's pixel size, tie point and reference system
    (33550, "d", 3, (10, 10, 0)),
    (33922, "d", 6, (0, 0, 0, 500_000, 4_000_000, 0)),
    (34735, "H", 12, (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32631)),
]
FILES = {
    "map": {"extratags": UTM},
    "micrograph": {"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}},
}
# These take no image, save no mask, or are tested with the volumes.
OTHERS = {"Noise", "Flood", "Similarity", "TinyWalk", "Volume"}
NAMES = [name for name in widgets.__all__ if name.removesuffix("Explorer") not in OTHERS]


def opened(name, image):
    if name == "explore":
        return widgets.explore(st.random_walker, image, MARKS)
    kind = getattr(widgets, name)
    shapes = MARKS if len(kind.label_names) > 1 else INSIDE
    given = {
        "shapes": () if name in ("CountExplorer", "PolygonExplorer") else shapes,
        "describe": lambda image: image[2::4, 2::4] / 255,
        "evolve": lambda image, start: [start - 0.5],
        "polygons": False,
    }
    taken = inspect.signature(kind).parameters
    return kind(image, **{key: value for key, value in given.items() if key in taken})


@pytest.mark.parametrize("name", NAMES)
def test_a_download_equals_save_mask_like_the_source(name, tmp_path):
    for file, tags in FILES.items():
        source, expected = tmp_path / f"{file}.tif", tmp_path / "expected.tif"
        tifffile.imwrite(source, PHOTO, **tags)
        explorer = opened(name, source)
        assert not explorer.error
        saved = [make() for kind, make in explorer.files().items() if kind.endswith(".tif")]
        for contents in saved:
            labels = st.load_labels(contents)
            st.save_mask(expected, labels > 0 if labels.max() == 255 else labels, like=source)
            assert contents == expected.read_bytes()
        assert any(np.array_equal(st.load_labels(each) > 0, explorer.mask) for each in saved)


@pytest.mark.parametrize("name", ["Walker", "CutOut", "GuidedWalker", "GraphCut", "FeatureCutOut"])
def test_the_lowest_label_is_left_out_of_a_cut_out(name):
    explorer = opened(f"{name}Explorer", PHOTO)
    explorer.shapes = MARKS[1]
    assert explorer.message and not explorer.error  # the first stroke is no mistake
    with pytest.raises(ValueError, match=r"Nothing is selected|two labels"):
        explorer.download("cut-out")
    explorer.draw(st.Rectangle(0, 0, 3, 49, 3))
    kept = np.asarray(Image.open(io.BytesIO(explorer.download("cut-out")[1])))[..., 3] > 0
    result = explorer.segmentations(explorer.result)[""]
    assert np.array_equal(kept, explorer.mask) and np.array_equal(kept, result.mask)
    assert st.iou(kept, ~DISK) > 0.9
