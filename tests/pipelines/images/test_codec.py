import io
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from seasift.pipelines.images import (
    MAX_PIXELS,
    SUFFIXES,
    Metadata,
    UnreadableError,
    count_pages,
    decode,
    encode,
)

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "PPM"]
DEPTHS = {"12bit.cropped.tif": 12, "12in16bit.tif": 10, "bayer_rggb_12in16.tif": 12}
DEPTHS |= {"rgb_12in16_lsb.png": 12, "rgb_12in16_lsb.tif": 12}
DEPTHS |= dict.fromkeys(["16bit.cropped.tif", "16bit.MM.cropped.tif", "16bit.deflate.tif"], 10)


def images(folder):
    return [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES]


def independently_read(path):
    """By Pillow, or by OpenCV for deep colour, which Pillow cuts to its high byte."""
    with Image.open(path) as image:
        if path.name == "g4_orientation_6.tif":  # Pillow turns TIFF upright.
            return np.rot90(np.asarray(image.convert("L")))
        if image.mode == "F":
            return np.asarray(image).clip(0) / np.asarray(image).max() * 255
        if image.mode.startswith("I"):
            return np.asarray(image) / (2 ** DEPTHS.get(path.name, 16) - 1) * 255
        if path.name in DEPTHS or path.name == "tiff_16bit_RGBa.tiff":
            deep = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., 2::-1]
            return deep / (2 ** DEPTHS.get(path.name, 16) - 1) * 255
        return np.asarray(image.convert("RGBA"))[..., :3]


def test_every_real_file_has_the_pixels_that_another_reader_finds(data, capfd):
    survey = [images(folder)[0] for folder in (data / "survey").iterdir() if images(folder)]
    samples = [path for path in images(data / "formats") if path.parent.name != "truncated"]
    assert len(samples) > 60 and len(survey) >= 5
    for path in samples + survey:
        picture = decode(path.read_bytes())
        assert capfd.readouterr().err == "", path
        pixels, expected = picture.pixels, independently_read(path)
        capfd.readouterr()
        assert pixels.dtype == np.uint8 and pixels.flags.writeable and pixels.flags.c_contiguous
        assert (picture.height, picture.width) == pixels.shape[:2] == expected.shape[:2], path
        difference = np.atleast_3d(pixels).astype(np.int16) - np.atleast_3d(expected)
        assert np.abs(difference).max() <= 2, path
        assert not picture.damaged, path


@pytest.mark.parametrize("image_format", ["PNG", "TIFF", "BMP", "PPM"])
def test_grey_stays_grey_and_colour_stays_rgb(scene, saved, image_format):
    for pixels in scene, scene[..., 0], scene[:1, :1], scene[:1, :, 0], scene[:, :1]:
        np.testing.assert_array_equal(decode(saved(pixels, image_format)).pixels, pixels)


def test_lossless_webp_is_exact(scene, saved):
    np.testing.assert_array_equal(decode(saved(scene, "WEBP", lossless=True)).pixels, scene)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<html>Access denied</html>", "not an image"), (bytes(99), "not an image")],
)
def test_what_is_not_an_image_says_so(content, cause):
    assert count_pages(content) == 1
    with pytest.raises(UnreadableError, match=cause):
        decode(content)


@pytest.mark.parametrize("image_format", FORMATS[1:])
def test_a_file_cut_short_is_never_padded(scene, saved, image_format):
    content = saved(scene, image_format)
    with pytest.raises(UnreadableError, match="cut short"):
        decode(content[: len(content) * 3 // 4])


def test_damage_inside_a_png_is_an_error(scene, saved):
    content = saved(scene, "PNG")
    with pytest.raises(UnreadableError, match="checksum"):
        decode(content[:900] + bytes(50) + content[950:])


def test_too_many_pixels_are_refused_from_the_header(scene, saved):
    side = 16_000
    assert 200e6 <= MAX_PIXELS < side**2

    def claiming(image_format, layout, *, extra=(), **options):
        content = saved(scene, image_format, **options)
        stated = struct.pack(layout, *extra, *((64, 96) if image_format == "JPEG" else (96, 64)))
        return content.replace(stated, struct.pack(layout, *extra, side, side), 1)

    tiff = saved(scene, "TIFF")
    for code, size in (256, 96), (257, 64):
        tiff = tiff.replace(*(struct.pack("<HHII", code, 4, 1, n) for n in (size, side)))
    files = [claiming("JPEG", ">BHH", extra=[8]), claiming("PNG", ">II"), claiming("BMP", "<II")]
    for content in [*files, claiming("WEBP", "<HH"), tiff, b"P5 16000 16000 255\n"]:
        with pytest.raises(UnreadableError, match="16000 × 16000 pixels, over the limit"):
            decode(content)


def test_a_picture_of_200_megapixels_is_read(recwarn):
    content = cv2.imencode(".jpg", np.zeros((10_000, 20_000), np.uint8))[1].tobytes()
    picture = decode(content, at_least=(512, 384))
    assert (picture.width, picture.height) == (20_000, 10_000)
    assert not recwarn


@pytest.mark.parametrize("image_format", FORMATS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=st.lists(st.tuples(st.integers(2, 400), st.integers(0, 255)), max_size=4))
def test_bad_bytes_give_a_picture_or_a_cause_and_no_noise(
    scene, saved, capfd, image_format, changes
):
    content = bytearray(saved(scene, image_format))
    for place, value in changes:
        content[place] = value
    try:
        picture = decode(bytes(content), page=count_pages(bytes(content)) - 1)
        assert picture.pixels.shape[:2] == (picture.height, picture.width)
    except UnreadableError as error:
        assert str(error)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("image_format", "tolerance"), [("png", 0), ("jpeg", 3)])
def test_written_pixels_are_what_another_reader_finds(scene, image_format, tolerance):
    for pixels in scene, scene[..., 1], scene[::2, ::-1], scene[:1, :1]:
        image = Image.open(io.BytesIO(encode(pixels, image_format)))
        assert image.format == image_format.upper()
        assert np.asarray(image).shape == pixels.shape
        assert np.abs(np.asarray(image, int) - pixels).mean() <= tolerance


@pytest.mark.parametrize("image_format", ["jpeg", "png"])
@pytest.mark.parametrize("source", FORMATS[:4])
def test_the_colour_profile_is_kept_where_it_fits_the_pixels(scene, saved, source, image_format):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    metadata = decode(saved(scene, source, icc_profile=profile)).metadata

    def written(pixels):
        return Image.open(io.BytesIO(encode(pixels, image_format, metadata))).info

    assert written(scene)["icc_profile"] == profile
    assert "icc_profile" not in written(scene[..., 0])


def test_a_profile_of_many_segments_is_kept(data):
    path = data / "formats/pillow/icc_profile_big.jpg"
    picture = decode(path.read_bytes())
    copy = Image.open(io.BytesIO(encode(picture.pixels, "jpeg", picture.metadata)))
    assert copy.info["icc_profile"] == Image.open(path).info["icc_profile"]


def test_a_bad_optional_png_chunk_costs_only_itself(scene):
    content = encode(scene, "png", Metadata(camera_serial="A1"))
    not_a_profile = b"iCCPname\0\0junk"
    chunk = struct.pack(">I14sI", 10, not_a_profile, zlib.crc32(not_a_profile))
    picture = decode((content[:33] + chunk + content[33:]).replace(b"A1\0", b"A2\0", 1))
    np.testing.assert_array_equal(picture.pixels, scene)
    assert picture.metadata == Metadata()


def test_threads_get_the_same_results(scene, saved):
    def round_trip(content):
        picture = decode(content)
        return encode(picture.pixels, "jpeg", picture.metadata), encode(picture.pixels, "png")

    files = [saved(np.roll(scene, n, 0), kind) for n in range(20) for kind in FORMATS]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, files)) == list(map(round_trip, files))


def test_the_codec_imports_nothing_heavy():
    program = "import sys, seasift.pipelines.images; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "ray", "duckdb"} & set(modules)
