import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from seasift.pipelines.images import Metadata, decode, encode

GREY = np.full((8, 16), 128, np.uint8)
NOON = "2024:05:01 12:00:00"


def block(main=(), photo=(), gps=(), endian="<"):
    exif = Image.Exif()
    exif.endian = endian
    exif.update(main)
    exif.update(
        {code: dict(tags) for code, tags in ((IFD.Exif, photo), (IFD.GPSInfo, gps)) if tags}
    )
    return exif.tobytes()


def jpeg_with(exif):
    file = io.BytesIO()
    Image.fromarray(GREY).save(file, "JPEG", exif=exif)
    return file.getvalue()


def read_by_pillow(content):
    exif = Image.open(io.BytesIO(content)).getexif()
    return exif, exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)


def degrees(gps, code):
    angle = sum(float(part) / 60**place for place, part in enumerate(gps[code]))
    return -angle if gps[code - 1] in "SW" else angle


@pytest.mark.parametrize(
    ("name", "time", "latitude", "longitude", "serial"),
    [
        ("towed/025/IMG_0001.JPG", "2018-11-26 10:00:11.61", -44.25889, 147.09855, "075012000115"),
        ("auv/*_3006.jpg", "2024-06-27 06:18:48.9787", 28.09361, -90.94993, "190004006"),
        ("lagoon/*.jpeg", "2022-10-19 12:14:08.666665", -9.40057, 46.20600, "C3331353136675"),
        ("diver/P1000361.JPG", "2012-09-19 11:27:56", None, None, None),
    ],
)
def test_real_cameras_give_time_place_and_serial(data, name, time, latitude, longitude, serial):
    metadata = decode(next((data / "survey").glob(name)).read_bytes()).metadata
    assert (metadata.taken_at, metadata.utc_offset) == (datetime.fromisoformat(time), None)
    assert (metadata.latitude, metadata.longitude) == pytest.approx((latitude, longitude), abs=1e-5)
    assert metadata.camera_serial == serial


@pytest.mark.parametrize("image_format", ["jpeg", "png"])
def test_a_copy_keeps_the_cameras_tags_but_no_picture_of_the_original(data, image_format):
    content = (data / "survey/towed/025/IMG_0001.JPG").read_bytes()
    copy = encode(GREY, image_format, decode(content).metadata)
    main, photo, gps = read_by_pillow(content)
    new_main, new_photo, new_gps = read_by_pillow(copy)
    assert new_main[Base.Model] == main[Base.Model]
    assert new_gps == gps
    assert set(photo) - set(new_photo) <= {IFD.MakerNote, IFD.Interop, Base.ComponentsConfiguration}
    assert new_photo.items() <= photo.items()
    assert main.get_ifd(IFD.IFD1) and not new_main.get_ifd(IFD.IFD1)
    assert b"\xff\xd8\xff" not in copy[1:]


@pytest.mark.parametrize("image_format", ["jpeg", "png"])
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("source", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_travels_from_every_format_to_every_format(scene, saved, source, endian, image_format):
    photo = {Base.DateTimeOriginal: NOON, Base.SubsecTimeOriginal: "05", Base.FNumber: 2.5}
    photo |= {Base.OffsetTimeOriginal: "+10:00", Base.BodySerialNumber: "007\0\0\0\0"}
    gps = {1: "S", 2: (44.0, 15.0, 0.0), 3: "W", 4: (7.0, 30.0, 36.0), GPS.GPSAltitude: 738.5}
    picture = decode(saved(scene, source, exif=block({Base.Orientation: 6}, photo, gps, endian)))
    assert picture.pixels.shape == scene.shape
    assert picture.metadata == Metadata(
        taken_at=datetime(2024, 5, 1, 12, 0, 0, 50_000),
        utc_offset="+10:00",
        latitude=-44.25,
        longitude=-7.51,
        camera_serial="007",
        orientation=6,
    )
    main, new_photo, new_gps = read_by_pillow(encode(scene, image_format, picture.metadata))
    assert main[Base.Orientation] == 6 and Base.StripOffsets not in main
    assert {code: new_photo[code] for code in photo} == photo
    assert new_gps == gps


@pytest.mark.parametrize("orientation", range(9))
def test_orientation_is_kept_and_never_applied(data, orientation):
    path = data / f"formats/orientation/Landscape_{orientation}.jpg"
    picture = decode(path.read_bytes(), at_least=(1, 1))
    assert (picture.width, picture.height) == Image.open(path).size
    assert picture.metadata.orientation == orientation
    main, _, _ = read_by_pillow(encode(picture.pixels, "jpeg", picture.metadata))
    assert main[Base.Orientation] == orientation


@given(
    taken_at=st.datetimes(),
    latitude=st.floats(-90, 90),
    longitude=st.floats(0.001, 180) | st.floats(-180, -0.001),
    orientation=st.integers(1, 8),
    image_format=st.sampled_from(["jpeg", "png"]),
)
def test_metadata_made_from_keywords_is_written(
    taken_at, latitude, longitude, orientation, image_format
):
    metadata = Metadata(
        taken_at=taken_at,
        utc_offset="-03:30",
        latitude=latitude,
        longitude=longitude,
        camera_serial="A1",
        orientation=orientation,
    )
    content = encode(GREY, image_format, metadata)
    main, photo, gps = read_by_pillow(content)
    stamp = f"{photo[Base.DateTimeOriginal]}.{photo.get(Base.SubsecTimeOriginal, 0)}"
    assert datetime.strptime(stamp, "%Y:%m:%d %H:%M:%S.%f") == taken_at
    assert (photo[Base.OffsetTimeOriginal], photo[Base.BodySerialNumber]) == ("-03:30", "A1")
    assert (degrees(gps, 2), degrees(gps, 4)) == pytest.approx((latitude, longitude), abs=1e-9)
    assert main.get(Base.Orientation, 1) == orientation
    assert decode(content).metadata.taken_at == taken_at


def test_changed_fields_win_over_the_cameras_tags():
    gps = {1: "S", 2: (1.0, 0.0, 0.0), 3: "E", 4: (2.0, 0.0, 0.0)}
    original = decode(jpeg_with(block({Base.DateTime: NOON, Base.Make: "Acme"}, gps=gps))).metadata
    changed = replace(original, taken_at=None, latitude=3.5)
    main, photo, gps = read_by_pillow(encode(GREY, "jpeg", changed))
    assert main[Base.Make] == "Acme" and Base.DateTime not in main and not photo
    assert (degrees(gps, 2), degrees(gps, 4)) == (3.5, 2)


@pytest.mark.parametrize(
    ("photo", "taken_at", "utc_offset"),
    [
        ({Base.DateTimeOriginal: NOON + "\0" * 9}, "2024-05-01 12:00", None),
        ({Base.DateTimeOriginal: "2024-05-01T12:00:00.5+02:00"}, "2024-05-01 12:00:00.5", "+02:00"),
        (
            {Base.DateTimeOriginal: NOON, Base.OffsetTimeOriginal: "   :  "},
            "2024-05-01 12:00",
            None,
        ),
        ({Base.DateTimeOriginal: NOON, Base.OffsetTime: "+09:00"}, "2024-05-01 12:00", None),
        ({Base.DateTimeOriginal: "0000:00:00 00:00:00"}, "2025-01-01", None),
        (
            {Base.DateTimeDigitized: NOON, Base.SubsecTimeDigitized: "2"},
            "2024-05-01 12:00:00.2",
            None,
        ),
    ],
)
def test_the_best_clock_is_used_and_never_mixed_with_a_later_edit(photo, taken_at, utc_offset):
    metadata = decode(jpeg_with(block({Base.DateTime: "2025:01:01 00:00:00"}, photo))).metadata
    assert (metadata.taken_at, metadata.utc_offset) == (
        datetime.fromisoformat(taken_at),
        utc_offset,
    )


@pytest.mark.parametrize(
    "gps", [{2: (0.0,) * 3, 4: (0.0,) * 3}, {2: (95.0,) * 3, 4: (1.0,) * 3}, {2: (1.0,) * 3}]
)
def test_no_fix_or_an_impossible_one_is_no_position(gps):
    assert decode(jpeg_with(block(gps=gps))).metadata == Metadata()


def test_bulky_tags_never_push_out_the_time(scene, saved):
    photo = {Base.DateTimeOriginal: NOON} | dict.fromkeys(range(50_000, 50_030), "x" * 4000)
    metadata = decode(saved(scene, "PNG", exif=block(photo=photo))).metadata
    assert read_by_pillow(encode(scene, "jpeg", metadata))[1][Base.DateTimeOriginal] == NOON


@given(st.data())
def test_bad_metadata_never_makes_a_frame_unreadable(draws):
    gps = {1: "S", 2: (1.0, 2.0, 3.0), 3: "E", 4: (4.0, 5.0, 6.0)}
    exif = bytearray(block({Base.Orientation: 3}, {Base.DateTimeOriginal: NOON}, gps))
    places = st.integers(6, len(exif) - 1)
    for place, value in draws.draw(st.dictionaries(places, st.integers(0, 255))).items():
        exif[place] = value
    picture = decode(jpeg_with(bytes(exif[: draws.draw(st.just(len(exif)) | places)])))
    assert not picture.damaged and (picture.pixels == GREY).all()
    assert decode(encode(GREY, "jpeg", picture.metadata)).metadata == picture.metadata
