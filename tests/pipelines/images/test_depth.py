import struct
import zlib

import numpy as np
import pytest

from seasift.pipelines.images import decode


def ramp(peak, dtype=np.uint16):
    return np.linspace(0, peak, 256).round().astype(dtype).reshape(16, 16)


def assert_scaled(picture, depth, guessed, peak=255):
    assert (picture.bit_depth, picture.depth_guessed) == (depth, guessed)
    np.testing.assert_allclose(picture.pixels, ramp(peak, int), atol=1)


@pytest.mark.parametrize("image_format", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("depth", [10, 12, 14, 16])
def test_an_unstated_depth_is_guessed_and_says_so(saved, image_format, depth):
    assert_scaled(decode(saved(ramp(2**depth - 1), image_format)), depth, guessed=depth < 16)


def test_the_users_depth_keeps_a_dim_frame_dim(saved):
    assert_scaled(decode(saved(ramp(1023), "TIFF"), bit_depth=12), 12, False, peak=64)
    assert_scaled(decode(saved(ramp(4095), "TIFF"), bit_depth=16), 16, False, peak=16)


def test_the_users_depth_never_clips_and_leaves_8_bit_files_alone(saved):
    assert_scaled(decode(saved(ramp(4095) << 4, "TIFF"), bit_depth=12), 16, False)
    assert_scaled(decode(saved(ramp(16383), "TIFF"), bit_depth=12), 14, True)
    assert_scaled(decode(saved(ramp(255, np.uint8), "TIFF"), bit_depth=12), 8, False)


@pytest.mark.parametrize("bit_depth", [None, 14])
def test_a_depth_that_the_file_states_is_used(tiff, bit_depth):
    dim = ramp(1023)
    files = [
        tiff((dim, {"extratags": [(281, "H", 1, 4095)]})),
        tiff((dim, {"bitspersample": 12})),
        b"P5\n# camera 2\n16 16\n4095\n" + dim.astype(">u2").tobytes(),
        b"P2 16 16 4095\n" + " ".join(map(str, dim.flat)).encode(),
    ]
    for content in files:
        assert_scaled(decode(content, bit_depth=bit_depth), 12, False, peak=64)


def test_the_significant_bits_of_a_png_may_be_high_or_low(saved):
    def with_12_bits(samples):
        content = saved(samples, "PNG")
        chunk = struct.pack(">I5sI", 1, b"sBIT\x0c", zlib.crc32(b"sBIT\x0c"))
        return decode(content[:33] + chunk + content[33:])

    assert_scaled(with_12_bits(ramp(1023)), 12, False, peak=64)
    assert_scaled(with_12_bits(ramp(255) << 4), 16, False, peak=16)


def test_an_all_black_frame_needs_no_guess(saved):
    assert_scaled(decode(saved(ramp(0), "TIFF")), 16, False, peak=0)


def test_floats_run_from_0_to_1_and_may_have_holes(tiff):
    samples = ramp(255, np.float32) / 510
    samples[0, 0] = np.nan
    assert_scaled(decode(tiff((samples, {}))), 32, False, peak=127.5)


def test_negative_samples_are_black(tiff):
    samples = ramp(32767, np.int16)
    samples[0, 0] = -30_000
    assert_scaled(decode(tiff((samples, {}))), 15, False)
