"""Each explorer's downloads lie on the uploaded file, also after a work file has carried it."""

import json

import numpy as np
import pytest
import rasterio
import tifffile

import segtools as st
from segtools import widgets

ROWS, COLUMNS = np.indices((40, 56))
DISC = np.hypot(ROWS - 20, COLUMNS - 28) < 10
NOISE = np.random.default_rng(0).normal(0, 4, (*DISC.shape, 3))
COLOR = (np.where(DISC[..., None], (220, 150, 90), (30, 50, 70)) + NOISE).astype(np.uint8)
PLACE = rasterio.Affine(10, 0, 500_000, 0, -10, 4_000_000)
INSIDE, OUTSIDE = (15, 23, 25, 33), (1, 1, 4, 54)
EXPLORERS = {
    name: getattr(widgets, name)
    for name in """BackProjectionExplorer ColorComparisonExplorer CountExplorer CutOutExplorer
    DrawingExplorer FeatureExplorer GaussianExplorer GraphCutExplorer GuidedWalkerExplorer
    MethodsExplorer NodeExplorer PolygonExplorer RadarExplorer SnakeExplorer ThresholdExplorer
    TwoThresholdExplorer WalkerExplorer""".split()  # noqa: SIM905
} | {"explore": lambda image: widgets.explore(lambda image: image[..., 0] > 99, image)}


def a_map(path, crs="EPSG:32633"):
    with rasterio.open(path, "w", "GTiff", 56, 40, 3, crs, PLACE, "uint8") as file:
        file.write(np.moveaxis(COLOR, 2, 0))


def a_micrograph(path):
    tifffile.imwrite(path, COLOR, imagej=True, resolution=(2, 4), metadata={"unit": "um"})


def after_a_restart(make, source):
    first, second = make(COLOR), make(COLOR)
    first.upload(source.read_bytes(), source.stem)
    if len(first.label_names) > 1 and "brush" in first.tools:
        first.shapes = [st.Rectangle(*OUTSIDE, 1), st.Rectangle(*INSIDE, 2)]
    elif "polygon" in first.tools:
        first.shapes = st.Polygon([(15, 23), (15, 33), (25, 33), (25, 23)])
    elif "rectangle" in first.tools:
        first.shapes = st.Rectangle(*INSIDE)
    second.load_work(first.download("work")[1])
    _ = second.frames
    return second


@pytest.mark.parametrize("write", [a_map, a_micrograph])
@pytest.mark.parametrize("name", EXPLORERS)
def test_a_download_is_what_save_mask_writes(name, write, tmp_path):
    write(source := tmp_path / "source.tif")
    explorer = after_a_restart(EXPLORERS[name], source)
    kinds = [each.rsplit(".")[0] for each in explorer.files() if "mask" in each or "labels" in each]
    assert kinds
    for kind in kinds:
        file, contents = explorer.download(kind)
        st.save_mask(tmp_path / file, st.load_labels(contents, like=source), like=source)
        assert contents == (tmp_path / file).read_bytes()


def test_outlines_lie_on_the_map_or_are_refused(tmp_path):
    a_map(source := tmp_path / "map.tif")
    found = json.loads(after_a_restart(widgets.PolygonExplorer, source).download("outlines")[1])
    assert found["crs"]["properties"]["name"] == "EPSG:32633"
    nodes = np.array(found["features"][-1]["geometry"]["coordinates"][0])
    np.testing.assert_allclose(np.hypot(*(nodes - (500_285, 3_999_795)).T), 100, atol=25)

    a_map(source, "+proj=laea +lat_0=40 +lon_0=3 +datum=WGS84")
    explorer = after_a_restart(widgets.PolygonExplorer, source)
    with pytest.raises(ValueError, match="no EPSG code"):
        explorer.download("outlines")
