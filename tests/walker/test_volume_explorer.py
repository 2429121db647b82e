"""The explorer for volumes and its 3-D picture, driven from Python."""

import nibabel
import numpy as np
import pytest
import tifffile

import segtools as st
from segtools.plots import solid_view
from segtools.widgets import VolumeExplorer

BOX = np.zeros((8, 12, 16), np.uint8)
BOX[2:6, 3:8, 5:15] = 200  # 200 voxels
STROKES = [
    st.OnSlice(0, 0, st.Rectangle(0, 0, 0, 15, 1)),
    st.OnSlice(2, 9, st.Stroke([(3, 5)], 0.6, 2)),
]


@pytest.mark.parametrize(
    ("volume", "size"),
    [
        (BOX, "200 voxels"),
        (st.Volume(BOX, (5, 2, 1)), "200 voxels"),
        (st.Volume(BOX, (5, 2, 1), "mm"), "2 mL"),
        (st.Volume(BOX, (0.5, 0.2, 0.1), "cm"), "2 mL"),
        (st.Volume(BOX, (500, 200, 100), "nm"), "2 µm³"),
    ],
)
def test_sizes_come_in_a_fitting_unit(volume, size):
    explorer = VolumeExplorer(volume, STROKES)
    assert explorer.message == f"Label 2: {size}."
    np.testing.assert_array_equal(explorer.mask, BOX > 0)


def test_slices_keep_their_proportions_and_follow_a_pick_with_no_new_solve():
    explorer = VolumeExplorer(BOX, STROKES, spacing=(4, 1, 2))
    result = explorer.result
    explorer.picked = (3, 4, 5)
    slices = explorer.frames[-1].panels[:3]
    assert [panel.plane for panel in slices] == [(0, 3), (1, 4), (2, 5)]
    assert [panel.aspect for panel in slices] == pytest.approx([32 / 12, 1, 12 / 32])
    assert explorer.result is result
    names = {"random_walker": st.random_walker, "volume": BOX, "seeds": explorer.seeds}
    np.testing.assert_array_equal(eval(explorer.call(), names).probabilities, result.probabilities)
    explorer.shapes = ()
    assert len(explorer.frames[-1].panels) == 4 and not explorer.error


def test_reset_returns_to_the_given_spacing():
    explorer = VolumeExplorer(BOX, STROKES, spacing=(5, 2, 1), unit="mm")
    explorer.set(plane_spacing=10)
    assert explorer.message == "Label 2: 4 mL."
    explorer.reset()
    assert explorer.message == "Label 2: 2 mL."


def test_saved_labels_line_up_with_an_upload_even_after_a_restart(tmp_path):
    affine = np.array([[0, -2, 0, 30], [1.5, 0, 0, -7], [0, 0, 5, 11], [0, 0, 0, 1]])
    scan = nibabel.Nifti1Image(BOX.T, affine)
    scan.header["descrip"] = "a patient's name"
    first = VolumeExplorer(np.zeros((2, 2, 2)))
    first.upload(scan.to_bytes(), "scan")
    first.shapes = STROKES
    first.save_work(tmp_path / "work")

    second = VolumeExplorer(np.zeros((2, 2, 2)))
    second.load_work(tmp_path / "work")
    contents = second.download("NIfTI labels")[1]
    saved = nibabel.Nifti1Image.from_bytes(contents)
    np.testing.assert_allclose(saved.affine, affine)
    np.testing.assert_array_equal(saved.get_fdata().T, 1 + (BOX > 0))
    assert b"patient" not in contents
    assert st.load_volume(second.download("TIFF labels")[1]).spacing == pytest.approx((5, 2, 1.5))
    second.set(plane_spacing=3, unit="mm")
    saved = nibabel.Nifti1Image.from_bytes(second.download("NIfTI labels")[1])
    np.testing.assert_allclose(saved.affine, affine * [1, 1, 3 / 5, 1])
    assert saved.header.get_xyzt_units()[0] == "mm"


def test_a_stack_with_no_depth_is_measured_once_it_is_typed(tmp_path):
    about = {"axes": "ZYX", "unit": "nm"}
    tifffile.imwrite(tmp_path / "a.tif", BOX, imagej=True, resolution=(0.002,) * 2, metadata=about)
    explorer = VolumeExplorer(tmp_path / "a.tif", STROKES)
    assert explorer.message.startswith("Label 2: 200 voxels. The file gives no plane spacing")
    explorer.set(plane_spacing=2, unit="µm")
    assert explorer.message == "Label 2: 100 µm³."
    saved = st.load_volume(explorer.download("TIFF labels")[1])
    assert (saved.spacing, saved.unit) == (pytest.approx((2, 0.5, 0.5)), "µm")


def test_the_slice_that_is_painted_on_comes_first():
    explorer = VolumeExplorer(BOX, STROKES)
    for axis in (2, 1, 0):
        explorer.draw(st.OnSlice(axis, 0, st.Rectangle(0, 0, 1, 1, 1)))
        assert explorer.frames[-1].panels[0].plane[0] == axis
    result = explorer.result
    explorer.set(large="row")
    assert [panel.title for panel in explorer.frames[-1].panels[:2]] == ["Row 6", "Plane 4"]
    assert explorer.result is result


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 9, 8), (4, 5, 6, 2), (4, 5, 6, 3)])
def test_odd_volumes(shape):
    volume = np.random.default_rng(0).random(shape)
    explorer = VolumeExplorer(volume, st.OnSlice(0, 0, st.Rectangle(0, 0, 0, 0, 2)))
    assert "second one" in explorer.message
    np.testing.assert_array_equal(explorer.labels, np.full(shape[:3], 2))


def outline(picture):
    """The rows and columns that the solid covers."""
    pixels = picture.rasters[0].pixels
    return np.nonzero((pixels != pixels[0, 0]).any(axis=2))


@pytest.mark.parametrize("turn", [0, 75, 180])
def test_a_ball_in_thick_slices_looks_round(turn):
    z, y, x = np.mgrid[-30:31:3, -30:31, -30:31]
    rows, columns = outline(solid_view("", 2 * (z**2 + y**2 + x**2 < 27**2), (3, 1, 1), turn))
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), rel=0.1)
    assert len(rows) == pytest.approx(np.pi / 4 * np.ptp(rows) * np.ptp(columns), rel=0.1)


def test_the_view_is_upright_and_not_mirrored_and_shows_what_is_inside():
    labels = np.ones((30, 30, 30), int)
    labels[2:28, 2:28, 2:28], labels[5:10, 13:17, 5:10] = 2, 3
    pixels = solid_view("", labels, (1, 1, 1), turn=180).rasters[0].pixels.astype(int)
    # Seen from the last row, as plane 0 is on the screen, the first columns are on the left.
    rows, columns = np.nonzero(pixels[..., 1] > pixels[..., 0] + 10)  # label 3 is green
    assert len(rows) > 100 and max(rows.max(), columns.max()) < len(pixels) / 2
