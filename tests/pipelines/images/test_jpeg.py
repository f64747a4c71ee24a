import io

import cv2
import imagecodecs
import numpy as np
import pytest
from PIL import Image

from seasift.pipelines.images import UnreadableError, count_pages, decode, encode

TABLES, SCAN, END = b"\xff\xdb", b"\xff\xda", b"\xff\xd9"


def zero_scan_parameters(content):
    start = content.index(SCAN) + 11
    return content[:start] + bytes(3) + content[start + 3 :]


QUIRKS = {
    "none": lambda content: content,
    "bytes between segments": lambda content: content.replace(TABLES, b"stray" + TABLES, 1),
    "bytes before the scan": lambda content: content.replace(SCAN, bytes(3) + SCAN, 1),
    "a few bytes before the end": lambda content: content[:-2] + b"left over bytes" + END,
    "zeros before the end": lambda content: content[:-2] + bytes(4000) + END,
    "a trailer": lambda content: content + b"telemetry" * 99,
    "an unknown JFIF version": lambda content: content.replace(b"JFIF\0\1", b"JFIF\0\3", 1),
    "zeroed scan parameters": zero_scan_parameters,
}
DAMAGE = {
    "cut short": lambda content: content[:-1500],
    "cut and closed": lambda content: content[:-1500] + END,
    "a lost block": lambda content: content[:1500] + content[2012:],
    "a repeated block": lambda content: content[:2012] + content[1500:],
    "a zeroed block": lambda content: content[:1500] + bytes(512) + content[2012:],
    "a zeroed tail": lambda content: content[:1500] + bytes(20_000) + END,
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_harmless_quirks_change_nothing(scene, saved, capfd, quirk):
    content = saved(scene, "JPEG", quality=95)
    picture = decode(QUIRKS[quirk](content))
    assert not picture.damaged
    np.testing.assert_array_equal(picture.pixels, Image.open(io.BytesIO(content)))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("at_least", [None, (12, 8)])
@pytest.mark.parametrize("quirk", ["none", "bytes between segments", "zeroed scan parameters"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_found_even_behind_a_quirk(scene, saved, capfd, damage, quirk, at_least):
    content = DAMAGE[damage](QUIRKS[quirk](saved(scene, "JPEG", quality=95)))
    assert decode(content, at_least=at_least).damaged
    assert capfd.readouterr().err == ""


def test_a_progressive_file_cut_between_scans_is_damaged(scene, saved):
    content = saved(scene, "JPEG", progressive=True)
    assert decode(content[: content.rindex(SCAN)]).damaged


def test_a_real_truncated_file_is_damaged_and_keeps_its_time(data):
    content = (data / "formats/truncated/p82pkvoqn3.JPG").read_bytes()
    picture = decode(content)
    assert picture.damaged
    assert f"{picture.metadata.taken_at:%F %T}" == "2007-04-08 14:35:05"
    np.testing.assert_array_equal(picture.pixels, decode(content).pixels)


def test_a_file_cut_in_its_header_is_unreadable(scene, saved):
    with pytest.raises(UnreadableError, match="before its picture starts"):
        decode(saved(scene, "JPEG")[:300])


@pytest.mark.parametrize("sampling", [0x111111, 0x211111, 0x121111, 0x221111, 0x411111])
def test_every_usual_subsampling_is_read(scene, sampling):
    content = cv2.imencode(".jpg", scene, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling])[1].tobytes()
    np.testing.assert_array_equal(decode(content).pixels, Image.open(io.BytesIO(content)))


@pytest.mark.parametrize(
    ("at_least", "shape"),
    [((1, 1), (8, 12)), ((24, 16), (16, 24)), ((25, 16), (32, 48)), ((10, 33), (63, 95))],
)
def test_reduced_decoding_stays_large_enough_and_reports_the_stored_grid(
    scene, saved, at_least, shape
):
    picture = decode(saved(scene[:63, :95], "JPEG"), at_least=at_least)
    assert picture.pixels.shape[:2] == shape
    assert (picture.width, picture.height) == (95, 63)
    np.testing.assert_allclose(picture.pixels.mean((0, 1)), scene.mean((0, 1)), atol=3)


def test_a_lossless_jpeg_is_read_whole_even_if_less_would_do(scene):
    content = imagecodecs.jpeg8_encode(scene[..., 0].copy(), lossless=True)
    np.testing.assert_array_equal(decode(content, at_least=(1, 1)).pixels, scene[..., 0])


def test_mpo_is_one_frame_and_its_copy_points_to_no_other(data):
    content = (data / "formats/pillow/frozenpond.mpo").read_bytes()
    picture = decode(content)
    copy = encode(picture.pixels, "jpeg", picture.metadata)
    assert count_pages(content) == 1
    assert b"MPF\0" in content and b"MPF\0" not in copy


@pytest.mark.parametrize(("source", "options"), [("PNG", {}), ("JPEG", {"subsampling": "4:4:4"})])
def test_a_laser_dot_of_two_pixels_stays_red(saved, source, options):
    seabed = np.full((32, 32, 3), (60, 110, 120), np.uint8)
    seabed[9:11, 9:11] = 255, 30, 30
    picture = decode(saved(seabed, source, quality=100, **options))
    copy = np.asarray(Image.open(io.BytesIO(encode(picture.pixels, "jpeg", picture.metadata))))
    np.testing.assert_allclose(copy[9:11, 9:11], seabed[9:11, 9:11], atol=25)


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
def test_a_copy_holds_colour_as_finely_as_its_original(scene, saved, subsampling):
    content = saved(scene, "JPEG", subsampling=subsampling)
    picture = decode(content)
    copy = encode(picture.pixels, "jpeg", picture.metadata)
    assert Image.open(io.BytesIO(copy)).layer == Image.open(io.BytesIO(content)).layer
