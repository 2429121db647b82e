"""Values, scale and place go from a file to its labels, as rasterio and SimpleITK see them."""

import gzip
import io
import itertools
import json
import subprocess
import sys
from dataclasses import replace

import nibabel
import numpy as np
import pytest
import rasterio
import SimpleITK
import tifffile
from PIL import Image
from rasterio.warp import transform

import segtools as st
from segtools.files import Geometry, geometry_of, mask_bytes

STACK = np.random.default_rng(0).integers(0, 256, (5, 6, 8), np.uint8)
PLANE = STACK[0]
OBLIQUE = np.array([[0, -0.7, 0, 90], [0.6, 0, 4, -126], [0.8, 0, -3, -72], [0, 0, 0, 1]])
NORTH_UP = rasterio.Affine(10, 0, 500_000, 0, -20, 4_000_000)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def geotiff(name, crs="EPSG:32633", place=NORTH_UP, values=PLANE, **options):
    rows, columns = values.shape
    with rasterio.open(
        name, "w", "GTiff", columns, rows, 1, crs, place, "uint8", **options
    ) as file:
        file.write(values, 1)
    return name


def tiff(values, name="a.tif", **options):
    tifffile.imwrite(name, values, **{"photometric": "minisblack"} | options)
    return name


def scan(name="scan.nii", values=STACK, affine=OBLIQUE, unit="mm"):
    image = nibabel.Nifti1Image(values.T, affine)
    image.header.set_xyzt_units(unit)
    image.to_filename(name)
    return name


def save(name, labels, like):
    """By way of JSON, as in a work file."""
    geometry = Geometry.from_json(json.loads(json.dumps(geometry_of(like).as_json())))
    assert geometry == geometry_of(like)
    st.save_mask(name, labels, like=geometry)
    return name


def assert_same_in_itk(first, second):
    a, b = SimpleITK.ReadImage(first), SimpleITK.ReadImage(second)
    for fact in ("GetSize", "GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(b, fact)(), getattr(a, fact)(), rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(*map(SimpleITK.GetArrayFromImage, (a, b)))


# Values

GREEN = np.outer([0, 256, 0], np.arange(256)).astype(np.uint16)
MOTLEY = np.random.default_rng(1).integers(0, 65536, (3, 256), np.uint16)
IMAGEJ = {"description": "ImageJ=1.54f\n", "metadata": None}


@pytest.mark.parametrize(
    "options",
    [
        IMAGEJ | {"photometric": "palette", "colormap": MOTLEY},
        IMAGEJ | {"photometric": "miniswhite"},
        {"ome": True, "photometric": "miniswhite"},
        {"photometric": "palette", "colormap": GREEN},
    ],
)
def test_a_look_up_table_changes_no_value(options):
    source = tiff(PLANE, **options)
    for values in (st.load_image(source), st.load_image(source, bands="all")):
        np.testing.assert_array_equal(values, PLANE, strict=True)
    np.testing.assert_array_equal(st.load_volume(source).values[0], PLANE)


def test_a_map_or_a_metamorph_file_is_measured_as_stored():
    metamorph = {"software": "MetaSeries", "description": "<MetaData></MetaData>", "metadata": None}
    for source in (
        geotiff("map.tif", photometric="miniswhite"),
        tiff(PLANE, photometric="palette", colormap=MOTLEY, **metamorph),
    ):
        np.testing.assert_array_equal(st.load_image(source), PLANE)


def test_channels_that_were_saved_last():
    channels = np.moveaxis(STACK[:2], 0, 2)
    source = tiff(channels, metadata={"axes": "YXC"})
    np.testing.assert_array_equal(st.load_image(source, bands="all"), channels)
    np.testing.assert_array_equal(st.load_image(source, plane=1), STACK[1])
    np.testing.assert_array_equal(st.load_volume(source).values, channels[None])


def test_a_stain_saved_as_a_palette_png():
    picture = Image.fromarray(PLANE)
    picture.putpalette((GREEN.T >> 8).astype(np.uint8).tobytes())
    picture.save("a.png")
    np.testing.assert_array_equal(st.load_image("a.png"), PLANE)


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"axes": "CYX"}},
        {"imagej": True, "metadata": {"axes": "CYX"}},
        {"planarconfig": "separate"},
    ],
)
def test_declared_channels_are_not_planes(options):
    source = tiff(STACK, **options)
    np.testing.assert_array_equal(st.load_volume(source).values, np.moveaxis(STACK, 0, 2)[None])
    with pytest.raises(ValueError, match="channels"):
        st.load_labels(source)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2"])
def test_rescaled_labels_come_back_whole_and_probabilities_do_not(dtype):
    def stored(values):
        return nibabel.Nifti1Image(values.T, np.eye(4), dtype=dtype).to_bytes()

    np.testing.assert_array_equal(st.load_labels(stored(STACK % 8 * 1.0)), STACK % 8)
    with pytest.raises(ValueError, match="whole numbers"):
        st.load_labels(stored(STACK / 255))


# Scale


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize(
    ("crs", "longitude", "latitude", "is_known"),
    [
        ("EPSG:32633", 15, 52, True),
        ("EPSG:32633+5773", 15, 52, True),
        ("EPSG:27700", -1, 52, None),
        ("EPSG:2263", -74, 40.7, None),
        ("EPSG:2263+6360", -74, 40.7, None),
        ("+proj=tmerc +lon_0=13 +units=ft +datum=WGS84", 13, 52, True),
        ("+proj=merc +lon_0=5 +datum=WGS84", 13, 52, False),
        *((f"EPSG:{code}", 13, 62, False) for code in (3857, 3395, 4087, 6933, 3413, 4326)),
        *((f"EPSG:{code}", 13, 35, False) for code in (6931, 3408, 3575, 27701, 10592)),
        ("ESRI:102100", 13, 52, False),
        ("ESRI:54009", 100, 52, False),
    ],
)
def test_a_size_on_a_map_is_true_or_unknown(crs, longitude, latitude, is_known, version):
    (x,), (y,) = transform("EPSG:4326", crs, [longitude], [latitude])
    source = geotiff("a.tif", crs, rasterio.Affine(2, 0, x, 0, -3, y), GEOTIFF_VERSION=version)
    size = st.pixel_size(source)
    assert is_known in (None, size is not None)
    if size:
        here = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
        truth = np.hypot(*transform(crs, here, [x, x + 2], [y - 3, y]))
        np.testing.assert_allclose(size.spacing, truth, rtol=0.01)
    with rasterio.open(source) as a, rasterio.open(save("b.tif", PLANE, source)) as b:
        assert (b.crs, b.transform) == (a.crs, a.transform)


@pytest.mark.parametrize("dpi", [72, 96, 120, 180, 200, 254, 350, 400, 1200])
def test_a_print_resolution_is_no_size(dpi):
    for options in (
        {"resolution": (dpi, dpi), "resolutionunit": "inch"},
        {"resolution": (round(dpi / 2.54),) * 2, "resolutionunit": "centimeter"},
        {"resolution": (dpi, dpi), "imagej": True, "metadata": {"unit": "inch"}},
    ):
        assert st.pixel_size(tiff(PLANE, **options)) is None


def test_imagej_in_centimeters_may_mean_print_or_a_ruler():
    def size(pixels):
        options = {"resolution": (pixels, pixels), "resolutionunit": "centimeter"}
        return st.pixel_size(tiff(PLANE, imagej=True, metadata={"unit": "cm"}, **options))

    assert size(300 / 2.54) is size(118) is size(28.35) is None
    assert size(50).spacing == (0.02, 0.02)


def test_a_size_that_a_file_leaves_out_is_not_invented():
    contents = bytearray(mask_bytes(STACK, ".nii", like=scan()))
    contents[88:92] = bytes(4)  # the depth
    assert st.load_volume(contents).unit is None and st.pixel_size(contents).unit == "mm"
    contents[80:84] = bytes(4)  # the width
    assert st.pixel_size(contents) is None
    frame = {"PhysicalSizeX": 1, "PhysicalSizeXUnit": "reference frame"}
    assert st.pixel_size(tiff(PLANE, ome=True, metadata=frame)) is None


IN_CM = {"resolution": (40_000, 20_000), "resolutionunit": "centimeter"}
NO_DEPTH = [
    IN_CM,
    IN_CM | {"imagej": True, "metadata": {"axes": "ZYX", "unit": "um"}},
    {"imagej": True, "resolution": (4, 2), "metadata": {"axes": "ZYX", "unit": "um"}},
    {"imagej": True, "resolution": (4, 2), "metadata": {"axes": "TYX", "unit": "um", "spacing": 3}},
    {"ome": True, "metadata": {"axes": "ZYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5}},
]


@pytest.mark.parametrize("options", NO_DEPTH)
def test_a_stack_with_no_depth_has_no_unit_and_keeps_its_pixel_size(options):
    volume = st.load_volume(tiff(STACK, **options))
    assert volume.unit is None
    for name in ("b.tif", "b.ome.tif", "b.nii"):
        assert st.load_volume(save(name, STACK, volume)).unit is None
    for name in ("a.tif", "b.tif", "b.ome.tif"):
        size = st.pixel_size(name)
        assert (size.spacing, size.unit) == (pytest.approx((0.5, 0.25)), "µm")


# Place


@pytest.mark.parametrize("unit", ["mm", "meter", "micron", "unknown"])
@pytest.mark.parametrize("codes", [(0, 0), (1, 0), (0, 2), (1, 1), (1, 4)])
def test_labels_lie_on_a_scan_whichever_transform_counts(unit, codes):
    image = nibabel.Nifti1Image(STACK.T, None)
    image.set_qform(OBLIQUE, codes[0])
    image.set_sform(np.diag([-1, 1, 1, 1]) @ OBLIQUE, codes[1])
    image.header.set_xyzt_units(unit)
    image.to_filename("scan.nii")
    for like in ("scan.nii", st.load_volume("scan.nii")):
        assert_same_in_itk("scan.nii", save("labels.nii.gz", STACK, like))
        np.testing.assert_allclose(nibabel.load("labels.nii.gz").affine, image.affine, atol=1e-5)
        np.testing.assert_array_equal(st.load_labels("labels.nii.gz", like=like), STACK)


@pytest.mark.parametrize(("unit", "millimeters"), [("mm", 1), ("µm", 1e-3), ("cm", 10)])
def test_a_typed_size_keeps_the_orientation_and_the_origin(unit, millimeters):
    volume = replace(st.load_volume(scan()), spacing=(3, 2, 1), unit=unit)
    a, b = map(SimpleITK.ReadImage, ("scan.nii", save("labels.nii", STACK, volume)))
    np.testing.assert_allclose(b.GetSpacing(), np.multiply((1, 2, 3), millimeters), rtol=1e-6)
    np.testing.assert_allclose(b.GetDirection(), a.GetDirection(), atol=1e-6)
    np.testing.assert_allclose(b.GetOrigin(), a.GetOrigin(), rtol=1e-6)


@pytest.mark.parametrize("suffix", [".nii", ".tif", ".ome.tif"])
@pytest.mark.parametrize("options", [{}, {"resolution": (300, 150), "resolutionunit": "inch"}])
def test_labels_lie_on_a_plain_stack(suffix, options):
    assert_same_in_itk(tiff(STACK, **options), save(f"b{suffix}", STACK, "a.tif"))


@pytest.mark.parametrize("options", NO_DEPTH)
def test_nifti_labels_lie_on_a_stack_with_no_depth(options):
    assert_same_in_itk(tiff(STACK, **options), save("b.nii", STACK, "a.tif"))


@pytest.mark.parametrize("options", [IN_CM, {"imagej": True, "metadata": {"unit": "um"}}])
def test_labels_lie_on_a_micrograph(options):
    assert_same_in_itk(
        tiff(PLANE, **{"resolution": (4, 2)} | options), save("b.tif", PLANE, "a.tif")
    )


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_tiff(orientation):
    with tifffile.TiffFile(geotiff("upright.tif")) as file:
        tags = [tag.astuple() for tag in file.pages.first.tags if tag.code > 33000]
    turn = [(274, "H", 1, orientation, False)]
    source = tiff(PLANE, extratags=tags + turn)
    image = st.load_image(source)
    with rasterio.open(source) as a, rasterio.open(save("b.tif", image, source)) as b:
        assert b.transform == a.transform
        np.testing.assert_array_equal(b.read(), a.read())
        points = st.map_coordinates(np.argwhere(image >= 0), source)
        np.testing.assert_array_equal(np.ravel(list(a.sample(points))), image.ravel())
    np.testing.assert_array_equal(st.load_labels("b.tif"), image)
    np.testing.assert_array_equal(st.load_labels("upright.tif", like=source), image)
    assert st.pixel_size(source).spacing == ((10, 20) if orientation > 4 else (20, 10))

    if orientation > 1:
        with pytest.raises(ValueError, match=r"^b\.png was not saved.*Save as \.tif"):
            save("b.png", image, tiff(PLANE, extratags=turn))

    volume = st.load_volume(tiff(STACK, extratags=turn))
    np.testing.assert_array_equal(volume.values[0], image)
    np.testing.assert_array_equal(tifffile.imread(save("b.tif", volume.values, volume)), STACK)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_labels_are_turned_to_lie_on_the_scan(order):
    strokes = nibabel.load(scan("strokes.nii"))
    for flips in itertools.product((1, -1), repeat=3):
        turned = strokes.as_reoriented(np.transpose([order, flips])).to_bytes()
        np.testing.assert_array_equal(st.load_labels(turned, like=scan()), STACK)


def test_labels_from_another_place_are_refused():
    shifted = OBLIQUE + np.outer([0.5, 0, 0, 0], [0, 0, 0, 1])
    for labels, like in [
        (scan("shifted.nii", affine=shifted), scan()),
        (scan("larger.nii", affine=OBLIQUE * [2, 1, 1, 1]), scan()),
        (scan("short.nii", STACK[1:]), scan()),
        (tiff(STACK[:, 1:]), scan()),
        (geotiff("zone.tif", "EPSG:32634"), geotiff("map.tif")),
    ]:
        with pytest.raises(ValueError, match=f"{labels}: The labels"):
            st.load_labels(labels, like=like)


@pytest.mark.parametrize("suffix", [".nii", ".tif", ".png"])
def test_one_plane_of_a_scan_is_refused(suffix):
    for plane in (PLANE, STACK[2:3]):
        with pytest.raises(ValueError, match="line up"):
            st.save_mask(f"plane{suffix}", plane, like=scan(unit="unknown"))


def test_a_crop_of_a_scan_is_refused_until_its_place_is_given_up():
    crop = replace(st.load_volume(scan()), values=STACK[1:3])
    with pytest.raises(ValueError, match="crop"):
        save("b.nii", crop.values, crop)
    save("b.nii", crop.values, st.Volume(crop.values, crop.spacing, crop.unit))
    assert st.load_volume("b.nii").spacing == crop.spacing


@pytest.mark.parametrize(
    ("name", "beside"),
    [("a.tif", "a.tfw"), ("a.png", "a.PGW"), ("a.jpg", "a.wld"), ("a.tif", "a.tif.aux.xml")],
)
def test_a_place_in_another_file_is_not_dropped(name, beside, tmp_path):
    Image.fromarray(PLANE).save(name)
    (tmp_path / beside).write_text("<GeoTransform>" if "aux" in beside else "1\n0\n0\n-1\n5\n9\n")
    with pytest.raises(ValueError, match="gdal_translate"):
        save("b.tif", PLANE, name)


def test_a_geotiff_needs_no_world_file(tmp_path):
    (tmp_path / "a.tif.aux.xml").write_text("<PAMDataset><Histograms/></PAMDataset>")
    with rasterio.open(save("b.tif", PLANE, geotiff("a.tif", TFW="YES"))) as saved:
        assert saved.transform == NORTH_UP


# Damage and limits


@pytest.mark.parametrize("suffix", [".nii.gz", ".png", ".tif"])
def test_no_flipped_bit_gives_wrong_values(suffix):
    labels = np.random.default_rng(0).integers(0, 9, (200, 300))
    whole = mask_bytes(labels, suffix)
    for place in range(600, len(whole) - 20, len(whole) // 40):
        damaged = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        with pytest.raises(ValueError, match="damaged"):
            st.load_labels(damaged)


def test_the_limit_applies_to_one_time_point(monkeypatch):
    movie = np.stack([STACK // t for t in range(1, 5)])
    packed = gzip.compress(nibabel.Nifti1Image(movie.T, None).to_bytes())
    monkeypatch.setattr("segtools.inputs.arrays.MAX_VALUES", STACK.size)
    in_pages = {"photometric": "rgb", "planarconfig": "separate", "metadata": {"axes": "ZTYX"}}
    for source in (
        tiff(movie, imagej=True, metadata={"axes": "TZYX"}),
        tiff(movie.swapaxes(0, 1), "b.tif", **in_pages),
        packed,
    ):
        np.testing.assert_array_equal(st.load_volume(source, time=2).values, movie[2])
        with pytest.raises(ValueError, match="4 time points"):
            st.load_volume(source, time=4)


@pytest.mark.parametrize("suffix", [".tif", ".ome.tif", ".nii"])
@pytest.mark.parametrize("shape", [(1, 6, 8), (1, 1, 1), (6, 1), (3, 6, 1), (4, 2, 3), (2, 40_000)])
def test_labels_keep_their_shape(suffix, shape):
    labels = np.arange(np.prod(shape)).reshape(shape) % 7
    for like in (None, Geometry(shape, resolution=[72, 72, 2]), Geometry(shape, unit="nm")):
        saved = mask_bytes(labels, suffix, like=like)
        np.testing.assert_array_equal(st.load_labels(saved), labels.astype("i4"), strict=True)
        assert st.load_volume(saved).values.shape == (1, *shape)[-3:]


@pytest.mark.parametrize("read", [st.load_image, st.load_volume, st.load_labels, st.pixel_size])
def test_a_refusal_names_the_file(read, tmp_path):
    (tmp_path / "series").mkdir()
    jpeg = io.BytesIO()
    Image.fromarray(PLANE).save(jpeg, "JPEG")
    for name, contents, words in [
        ("series/IM1", bytes(128) + b"DICM" + bytes(99), "DICOM.*dcm2niix"),
        ("series.zip", b"PK\3\4" + bytes(99), "archive.*DICOM"),
        ("empty.png", b"", "empty"),
        ("short.tif", mask_bytes(STACK, ".tif")[:30], "damaged"),
        ("short.nii.gz", b"\x1f\x8b\x08", ""),
        ("short.jpg", jpeg.getvalue()[:30], ""),
    ]:
        (tmp_path / name).write_bytes(contents)
        with pytest.raises(ValueError, match=rf"^{name.split('/')[-1]}: Th.*{words}.*\.$"):
            read(name)
    with pytest.raises(ValueError, match=r"series: This is a folder.*DICOM.*dcm2niix"):
        read("series")
    with pytest.raises(FileNotFoundError, match=r"no file nowhere\.tif"):
        read("nowhere.tif")


def test_a_failed_save_does_not_name_the_temporary_file(tmp_path):
    (tmp_path / "mask.png").mkdir()
    with pytest.raises(OSError, match=r"[/\\]mask\.png could not be saved"):
        st.save_mask("mask.png", PLANE)


def test_results_import_no_decoder():
    code = "import segtools.results, sys; print({'tifffile', 'pillow_heif'} & sys.modules.keys())"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "set()"


def test_an_ome_image_in_several_files(tmp_path):
    parts = "".join(
        f'<TiffData FirstZ="{z}" PlaneCount="1"><UUID FileName="{z}.tif">urn:{z}</UUID></TiffData>'
        for z in range(5)
    )
    for z, plane in enumerate(STACK):
        text = (
            f'<?xml version="1.0"?><OME UUID="urn:{z}"><Image><Pixels DimensionOrder="XYZCT" '
            'Type="uint8" SizeX="8" SizeY="6" SizeZ="5" SizeC="1" SizeT="1" PhysicalSizeX="2">'
            f"{parts}</Pixels></Image></OME>"
        )
        tiff(plane, f"{z}.tif", description=text, metadata=None)
    np.testing.assert_array_equal(st.load_volume("2.tif").values, STACK)
    upload = (tmp_path / "2.tif").read_bytes()
    assert st.pixel_size(upload).spacing == (2, 2)
    with pytest.raises(ValueError, match="other files"):
        st.load_volume(upload)
