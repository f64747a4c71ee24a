import zipfile
from fractions import Fraction

import numpy as np
import pytest
from frames import fill, jpeg, tar_of, video_of, zip_of

from seasift.pipelines import Location
from seasift.pipelines.images import UnreadableError
from seasift.pipelines.sources import frames as limits
from seasift.pipelines.sources.frames import Piece, Reading
from seasift.pipelines.sources.reader import read, split
from seasift.pipelines.sources.source import Source

MEMBERS = {
    "a/1.jpg": jpeg(1),
    "b/1.JPG": jpeg(2),
    "潜/" + "long" * 40 + ".jpg": jpeg(3),
    "e.jpg": b"",
}


def contents(file, piece_bytes=1 << 40, interval=1.0):
    """Each key with its bytes, its picture or the text of its error; and the number of pieces."""
    source, reading = Source.open(Location.of(file)), Reading(interval=interval)
    (entry,) = source.entries([])
    pieces, found = split(source, Piece(entry, entry.size), reading, piece_bytes), {}
    for frame in (frame for piece in pieces for frame in read(source, piece, reading)):
        assert frame.key not in found
        try:
            found[frame.key] = frame.load()
        except UnreadableError as error:
            found[frame.key] = str(error)
    return found, len(pieces)


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    return Location.of(tmp_path if request.param == "disk" else request.getfixturevalue("s3"))


@pytest.mark.parametrize(
    ("name", "content", "pieces"),
    [
        ("d.tar", tar_of(MEMBERS), 4),
        ("d.TAR.GZ", tar_of(MEMBERS, "gz"), 1),
        ("gzipped.tar", tar_of(MEMBERS, "gz"), 1),
        ("d.tar.xz", tar_of(MEMBERS, "xz"), 1),
        ("d[1].zip", zip_of(MEMBERS), 4),
        ("stored.zip", zip_of(MEMBERS, zipfile.ZIP_STORED), 4),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_gives_its_members_whole_or_shared(folder, name, content, pieces):
    file = fill(folder, {name: content}) / name
    expected = {f"{name}/{member}": stored for member, stored in MEMBERS.items()}
    assert contents(file) == (expected, 1)
    assert contents(file, piece_bytes=1) == (expected, pieces)


def test_a_name_that_comes_twice_keeps_both_frames(tmp_path):
    fill(tmp_path, {"d.tar": tar_of([("./a.jpg", jpeg(1)), ("a.jpg", jpeg(2))])})
    assert contents(tmp_path / "d.tar")[0] == {"d.tar/a.jpg": jpeg(1), "d.tar/a.jpg/copy2": jpeg(2)}


@pytest.mark.parametrize("piece_bytes", [1, 1 << 40])
@pytest.mark.parametrize(
    "harm", ["cut in a member", "cut between members", "bad header", "cut gzip"]
)
def test_a_damaged_tar_gives_what_it_can_and_an_error(tmp_path, harm, piece_bytes):
    members = {"1.jpg": jpeg(1), "2.jpg": jpeg(2)}
    whole, packed, second = (
        tar_of(members),
        tar_of(members, "gz"),
        512 + -(-len(jpeg(1)) // 512) * 512,
    )
    damaged = {
        "cut in a member": whole[: second + 2000],
        "cut between members": whole[:second],
        "bad header": whole[:second] + b"?" * 512 + whole[second + 512 :],
        "cut gzip": packed[: len(packed) * 3 // 4],
    }
    found, _ = contents(fill(tmp_path, {"d.tar": damaged[harm]}) / "d.tar", piece_bytes)
    assert found.keys() == {"d.tar/1.jpg", "d.tar"}
    assert found["d.tar/1.jpg"] == jpeg(1) and "damaged or cut short" in found["d.tar"]


@pytest.mark.parametrize("piece_bytes", [1, 1 << 40])
def test_tars_joined_end_to_end_do_not_lose_frames_in_silence(tmp_path, piece_bytes):
    fill(tmp_path, {"d.tar": tar_of({"1.jpg": jpeg(1)}) + tar_of({"2.jpg": jpeg(2)})})
    found, _ = contents(tmp_path / "d.tar", piece_bytes)
    assert found["d.tar/1.jpg"] == jpeg(1) and "another archive" in found["d.tar"]


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_corrupt_compression_is_a_lasting_fault(tmp_path, compression):
    stored = bytearray(tar_of({"1.jpg": jpeg(1)}, compression))
    stored[100:200] = bytes(100)
    file = fill(tmp_path, {"d.tgz": stored}) / "d.tgz"
    assert "damaged" in contents(file)[0]["d.tgz"]


def test_a_corrupt_zip_member_is_an_error_alone(tmp_path):
    stored = bytearray(zip_of({"1.jpg": jpeg(1), "2.jpg": jpeg(2)}, zipfile.ZIP_STORED))
    stored[2000] ^= 1
    found, _ = contents(fill(tmp_path, {"d.zip": stored}) / "d.zip")
    assert "CRC" in found["d.zip/1.jpg"] and found["d.zip/2.jpg"] == jpeg(2)


@pytest.mark.parametrize(("name", "pack"), [("d.tar", tar_of), ("d.zip", zip_of)])
def test_a_member_past_the_size_limit_is_refused_alone(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    file = fill(tmp_path, {name: pack({"big.jpg": bytes(2 << 20), "ok.jpg": jpeg()})}) / name
    for piece_bytes in (1, 1 << 40):
        found, _ = contents(file, piece_bytes)
        assert "over the limit" in found[f"{name}/big.jpg"] and found[f"{name}/ok.jpg"] == jpeg()


def test_a_decompression_bomb_is_refused(tmp_path):
    fill(tmp_path, {"d.tar.bz2": tar_of({"a.jpg": bytes(80 << 20)}, "bz2")})
    assert "times its size" in contents(tmp_path / "d.tar.bz2")[0]["d.tar.bz2"]


@pytest.mark.parametrize("interval", [0.5, 4.5])
@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [
        ("v.mp4", "libx264", "mp4"),
        ("v.mts", "libx264", "mpegts"),
        ("v.mov", "prores_ks", "mov"),
        ("hevc.mp4", "libx265", "mp4"),
    ],
)
def test_video_gives_the_first_frame_of_each_interval(tmp_path, name, codec, container, interval):
    rate, count = Fraction(30000, 1001), 750
    file = fill(tmp_path, {name: video_of(count, rate, codec, container)}) / name
    numbers = [n for n in range(count) if n / rate // interval > (n - 1) / rate // interval]
    for piece_bytes, pieces in ((1 << 40, 1), (1, 3)):
        found, cut_into = contents(file, piece_bytes, interval)
        assert list(found) == [f"{name}/{int(1000 * n / rate):09}ms" for n in numbers]
        levels = [picture.pixels.mean() for picture in found.values()]
        assert levels == pytest.approx([20 + n % 200 for n in numbers], abs=4)
        assert cut_into == pieces


@pytest.mark.parametrize(("name", "container"), [("v.mkv", "matroska"), ("v.avi", "avi")])
def test_a_cut_video_is_told_from_a_whole_one(tmp_path, name, container):
    whole = video_of(250, 25, "mpeg4", container)
    assert name not in contents(fill(tmp_path, {name: whole}) / name)[0]
    found, _ = contents(fill(tmp_path, {name: whole[: len(whole) * 3 // 5]}) / name)
    assert "cut short" in found[name] and f"{name}/000001000ms" in found


def test_a_slow_time_lapse_is_not_taken_as_cut(tmp_path):
    found, _ = contents(fill(tmp_path, {"v.mp4": video_of(3, Fraction(1, 10))}) / "v.mp4")
    assert list(found) == [f"v.mp4/0000{tens}0000ms" for tens in range(3)]


@pytest.mark.parametrize(("name", "container"), [("v.avi", "avi"), ("v.mkv", "matroska")])
def test_a_video_whose_tags_are_not_utf8_is_read(tmp_path, name, container):
    clip = video_of(40, 25, container=container)
    assert b"Lavf" in clip
    found, _ = contents(fill(tmp_path, {name: clip.replace(b"Lavf", b"L\xe5vf")}) / name)
    assert [picture.width for picture in found.values()] == [96, 96]


def test_a_placeholder_date_in_a_videos_name_is_no_time(tmp_path):
    name = "a_99991231T235959Z.mp4"
    found, _ = contents(fill(tmp_path, {name: video_of(40, 25)}) / name)
    assert [picture.metadata.taken_at for picture in found.values()] == [None, None]


def test_clips_joined_end_to_end_do_not_lose_frames_in_silence(tmp_path):
    clip = video_of(250, 25, container="mpegts")
    found, _ = contents(fill(tmp_path, {"v.mts": clip + clip}) / "v.mts")
    assert len(found) == 11 and "starts again" in found["v.mts"]


def test_real_clips_are_read_alike_from_disk_and_s3_with_their_times(data, s3):
    clip = sorted((data / "video/mbari").glob("*.mp4"))[0]
    found, _ = contents(clip, interval=0.25)
    bucket = fill(Location.of(s3), {clip.name: clip.read_bytes()})
    remote, _ = contents(bucket / clip.name, interval=0.25)
    assert all(np.array_equal(found[key].pixels, remote[key].pixels) for key in found | remote)
    first, second, *_ = (picture.metadata for picture in found.values())
    assert first.taken_at.strftime("%Y%m%dT%H%M%S") in clip.name and first.utc_offset == "+00:00"
    assert (second.taken_at - first.taken_at).total_seconds() == pytest.approx(0.25, abs=0.04)


def test_a_playlist_named_as_a_video_opens_nothing(tmp_path):
    playlist = b"ffconcat version 1.0\nfile other.mp4\n"
    fill(tmp_path, {"v.mp4": playlist, "other.mp4": video_of(5), "cut.mp4": video_of(60)[:900]})
    for name in ("v.mp4", "cut.mp4"):
        ((key, error),) = contents(tmp_path / name)[0].items()
        assert key == name and "damaged" in error
