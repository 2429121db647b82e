import io
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from segtools import load_image, save_cutout, save_mask
from segtools.samples import CREDITS, sample

RGB = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 60]]], np.uint8)
RGB = RGB.repeat(16, 0).repeat(24, 1)
DEEP = np.arange(32 * 48, dtype=np.uint16).reshape(32, 48) * 41


def pillow_bytes(pixels, kind, **options):
    buffer = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def tiff_bytes(pixels, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def assert_looks_like(image, expected):
    assert image.shape == expected.shape
    assert np.abs(image.astype(float) - expected).mean() < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF"])
def test_formats_by_content_not_by_name(kind, tmp_path):
    path = tmp_path / "Café 写真.JPG"
    path.write_bytes(pillow_bytes(RGB, kind))
    for source in (path, str(path), path.read_bytes(), memoryview(path.read_bytes())):
        image = load_image(source)
        assert_looks_like(image, RGB)
        assert image.dtype == np.uint8 and image.flags.writeable


def test_heic():
    """The stored file is RGB, encoded by libheif."""
    assert_looks_like(load_image(Path(__file__).with_name("four_colors.heic")), RGB)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(orientation):
    reference = Image.fromarray(RGB)
    reference.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(reference))
    for kind in ("JPEG", "PNG", "WEBP", "TIFF"):
        assert_looks_like(load_image(pillow_bytes(RGB, kind, exif=turned(orientation))), upright)
    deep = RGB * np.uint16(257)
    tag = [(274, "H", 1, orientation)]
    np.testing.assert_array_equal(load_image(tiff_bytes(deep, extratags=tag)) // 257, upright)
    gray = pillow_bytes(deep[..., 0].copy(), "PNG", exif=turned(orientation))
    np.testing.assert_array_equal(load_image(gray) // 257, upright[..., 0])


def test_profile_is_converted_to_srgb():
    linear = imagecodecs.cms_profile(
        "rgb",
        whitepoint=[0.3127, 0.329, 1],
        primaries=[0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1],
        gamma=1.0,
    )
    expected = 255 * (1.055 * (RGB / 255) ** (1 / 2.4) - 0.055)
    assert_looks_like(load_image(pillow_bytes(RGB, "PNG", icc_profile=linear)), expected)
    deep = load_image(tiff_bytes(RGB * np.uint16(257), iccprofile=linear))
    assert_looks_like(deep / 257, expected)
    assert_looks_like(load_image(pillow_bytes(RGB, "PNG", icc_profile=b"broken")), RGB)


def test_cmyk_palette_and_animation():
    image = Image.fromarray(RGB)
    assert_looks_like(load_image(pillow_bytes(image.convert("CMYK"), "JPEG")), RGB)
    assert_looks_like(load_image(pillow_bytes(image.quantize(8), "TIFF")), RGB)
    for kind in ("GIF", "WEBP", "PNG"):
        movie = pillow_bytes(image, kind, save_all=True, append_images=[ImageOps.invert(image)])
        assert_looks_like(load_image(movie), RGB)


def ink_profile():
    """The smallest ICC profile for CMYK: a table of L*a*b* for each mix of full inks."""
    mixes, ramp = np.indices((2, 2, 2, 2)).reshape(4, -1).T, bytes(range(256))
    effects = [(-70, -30, -40), (-80, 60, 0), (-15, -5, 70), (-90, -25, -30)]  # all four: black
    corners = ((255, 128, 128) + mixes @ effects).astype(np.uint8)
    table = b"mft1" + struct.pack(">4x4B9i", 4, 3, 2, 0, *np.eye(3, dtype=int).ravel() << 16)
    table += ramp * 4 + corners.tobytes() + ramp * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def test_inks_go_through_their_profile():
    inks, profile = Image.fromarray((RGB > 128) * np.uint8(255)).convert("CMYK"), ink_profile()
    srgb = ImageCms.createProfile("sRGB")
    expected = np.array(ImageCms.profileToProfile(inks, io.BytesIO(profile), srgb, 0, "RGB"))
    assert_looks_like(load_image(pillow_bytes(inks, "JPEG", icc_profile=profile)), expected)
    for scale in (np.uint8(1), np.uint16(257), np.float32(1 / 255)):
        file = tiff_bytes(np.array(inks) * scale, photometric="separated", iccprofile=profile)
        assert_looks_like(load_image(file), expected)


def test_transparency_lies_over_white():
    pixels = np.array([[[0, 100, 200, 255], [0, 100, 200, 51], [9, 9, 9, 0]]], np.uint8)
    expected = np.array([[[0, 100, 200], [204, 224, 244], [255, 255, 255]]])
    np.testing.assert_array_equal(load_image(pillow_bytes(pixels, "PNG")), expected)
    gray = load_image(pillow_bytes(pixels[..., [1, 3]], "PNG"))
    np.testing.assert_array_equal(gray, expected[..., 1])
    deep = pixels * np.uint16(257)
    for file in (imagecodecs.png_encode(deep), tiff_bytes(deep, photometric="rgb")):
        np.testing.assert_array_equal(load_image(file), expected * 257)


@pytest.mark.parametrize(
    "pixels",
    [DEEP, np.dstack([DEEP, DEEP[::-1], DEEP // 2]), DEEP / np.float32(-7), DEEP / 3.0],
    ids=["gray16", "rgb16", "float32", "float64"],
)
def test_deep_values_are_kept(pixels):
    files = [tiff_bytes(pixels, compression="lzw"), tiff_bytes(pixels, byteorder=">")]
    if pixels.dtype == np.uint16:
        files.append(imagecodecs.png_encode(pixels))
    for file in files:
        np.testing.assert_array_equal(load_image(file), pixels, strict=True)


def test_signed_and_planar_tiffs():
    signed = DEEP.astype(np.int32) - 1000
    np.testing.assert_array_equal(load_image(tiff_bytes(signed)), signed)
    planar = tiff_bytes(np.moveaxis(RGB * np.uint16(257), 2, 0), photometric="rgb", planarconfig=2)
    np.testing.assert_array_equal(load_image(planar) // 257, RGB)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("layout", [None, "separate", "contig"])
@pytest.mark.parametrize("count", [2, 5])
def test_stacks_and_bands_ask_for_a_plane(dtype, layout, count):
    planes = np.stack([RGB[..., 0] // (k + 1) for k in range(count)]).astype(dtype)
    stored = np.moveaxis(planes, 0, 2) if layout == "contig" else planes
    file = tiff_bytes(stored, photometric="minisblack", planarconfig=layout)
    with pytest.raises(ValueError, match=rf"{count} planes.*plane=0"):
        load_image(file)
    with pytest.raises(ValueError, match=f"from 0 to {count - 1}"):
        load_image(file, plane=count)
    np.testing.assert_array_equal(load_image(file, plane=1), planes[1], strict=True)


@pytest.mark.parametrize("flavor", ["imagej", "ome"])
def test_microscope_stacks(flavor):
    file = tiff_bytes(np.stack([DEEP + k for k in range(6)]), **{flavor: True})
    np.testing.assert_array_equal(load_image(file, plane=4), DEEP + 4)


def test_a_fourth_channel_leaves_the_colors_alone():
    selection = tiff_bytes(np.dstack([RGB, RGB[..., 0]]), photometric="rgb", extrasamples=[0])
    np.testing.assert_array_equal(load_image(selection), RGB)
    radiance = RGB / np.float32(20)
    opaque = tiff_bytes(np.dstack([radiance, np.ones_like(radiance[..., 0])]), photometric="rgb")
    np.testing.assert_array_equal(load_image(opaque), radiance)


def test_a_thumbnail_is_not_a_second_plane():
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as tiff:
        tiff.write(RGB)
        tiff.write(RGB[::8, ::8], subfiletype=1)
    np.testing.assert_array_equal(load_image(buffer.getvalue()), RGB)


@pytest.mark.parametrize("side", [9_200, 12_000, 100_000])
def test_a_small_file_that_declares_a_huge_image(side):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    png = b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", zlib.compress(b"\0"))
    buffer = io.BytesIO(tiff_bytes(DEEP, metadata=None))
    with tifffile.TiffFile(buffer) as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages.first.tags[tag].overwrite(side)
    for file in (png, buffer.getvalue()):
        with pytest.raises(ValueError, match=r"80 megapixels.*Downscale"):
            load_image(file)


NOISE = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
FILES = [
    pillow_bytes(NOISE, kind) for kind in ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
]
FILES += [tiff_bytes(DEEP, compression="lzw"), tiff_bytes(DEEP), imagecodecs.png_encode(DEEP)]


@pytest.mark.parametrize("file", FILES, ids=range(len(FILES)))
@given(st.floats(0.001, 0.7))
def test_truncated_files_are_refused(file, fraction):
    with pytest.raises(ValueError, match=r"damaged|empty"):
        load_image(file[: int(len(file) * fraction)])


def test_other_refusals(tmp_path):
    with pytest.raises(ValueError, match="empty"):
        load_image(b"")
    with pytest.raises(ValueError, match="not an image"):
        load_image(b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n")
    with pytest.raises(FileNotFoundError):
        load_image(tmp_path / "absent.png")
    with pytest.raises(TypeError, match="name or its bytes"):
        load_image(RGB)


def test_masks_and_labels_survive_saving(tmp_path):
    path, mask = tmp_path / "mask.PNG", RGB[..., 0] > 100
    save_mask(path, mask)
    np.testing.assert_array_equal(load_image(path), mask * 255)
    save_mask(path, mask * 700 + 3)
    np.testing.assert_array_equal(load_image(path), mask * 700 + 3)
    for bad in (mask * 0.5, mask - 2, RGB):
        with pytest.raises(ValueError):
            save_mask(path, bad)
    np.testing.assert_array_equal(load_image(path), mask * 700 + 3)
    with pytest.raises(ValueError, match=r"\.png"):
        save_mask(tmp_path / "photo.jpg", mask)


@pytest.mark.parametrize("image", [RGB, RGB[..., 1], RGB / 255, RGB[..., 1] / 255])
def test_a_cutout_holds_nothing_of_what_was_cut_away(image, tmp_path):
    mask = RGB[..., 0] > 100
    save_cutout(tmp_path / "cut.png", image, mask)
    with Image.open(tmp_path / "cut.png") as saved:
        pixels = np.asarray(saved.convert("RGBA"))
    np.testing.assert_array_equal(pixels[..., 3], mask * 255)
    np.testing.assert_array_equal(pixels[..., 1], mask * RGB[..., 1])


@pytest.mark.parametrize("name", CREDITS)
def test_samples_load(name):
    assert min(sample(name).shape[:2]) > 70


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 1), (5, 3), (5, 4), (300, 200)])
def test_noise_of_any_shape_is_saved(shape, tmp_path):
    photo = np.random.default_rng(0).integers(0, 256, (3, *shape[::-1]), np.uint8).T
    save_mask(tmp_path / "mask.png", photo[..., 0])
    save_cutout(tmp_path / "cut.png", photo, np.ones(shape, bool))
    np.testing.assert_array_equal(load_image(tmp_path / "mask.png"), photo[..., 0])
    np.testing.assert_array_equal(load_image(tmp_path / "cut.png"), photo)
