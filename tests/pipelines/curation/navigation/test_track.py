import json
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import invented_rows, store

from seasift.pipelines import Location, Navigation, UsageError
from seasift.pipelines.curation.navigation.track import Track

START = datetime(2025, 3, 13, 14)
COLUMNS = ["latitude", "longitude", "altitude", "depth", "heading", "navigation", "utc"]


def at(seconds):
    return START + timedelta(seconds=seconds)


@pytest.fixture
def join(tmp_path):
    """Joins logs, given as {name: text}, to frames 10 s apart. Gives columns, and `notes`."""
    made = []

    def join(logs, keys=("a/1.jpg", "a/2.jpg"), frames=None, **options):
        count = len(keys)
        usual = {"taken_at": [at(10 * n) for n in range(count)], "key": list(keys)}
        usual |= {"latitude": [None] * count, "longitude": [None] * count}
        made.append(out := tmp_path / f"out{len(made)}")
        store(out, invented_rows(count, **usual | (frames or {})))
        for name, text in logs.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        navigation = Navigation(files=[tmp_path / name for name in logs], **options)
        track = Track.load(navigation, Location.of(out))
        rows = pa.table(track.scan(["key", *COLUMNS])).sort_by("key")
        return rows.to_pydict() | {"notes": " ".join(track.notes)}

    return join


def test_each_frame_takes_the_nearest_row_within_the_tolerance(tmp_path):
    store(tmp_path, invented_rows(20, taken_at=[at(7 * n) for n in range(20)]))

    @given(st.sets(st.integers(-10, 150), min_size=1), st.integers(0, 12))
    def check(seconds, tolerance):
        lines = [f"{at(second)},{100 + second}" for second in seconds]
        (tmp_path / "log.csv").write_text("\n".join(["time,depth", *lines]))
        options = Navigation(files=[tmp_path / "log.csv"], tolerance=tolerance)
        rows = pa.table(Track.load(options, Location.of(tmp_path)).scan(["key", "depth"]))
        for frame, depth in enumerate(rows.sort_by("key")["depth"].to_pylist()):
            distance, second = min((abs(second - 7 * frame), second) for second in seconds)
            assert depth == (100 + second if distance <= tolerance else None)

    check()


@pytest.mark.parametrize(
    "spelling",
    [
        "2025-03-13T14:00:10Z",
        "2025-03-14 00:00:10+10:00",
        "2025:03:13 14:00:10",
        "2025/03/13 14:00:10.2",
        "20250313T140010",
        "13/03/2025 14:00:10",
        "3/13/2025 2:00:10 PM",
        "13.03.2025 14:00:10 UTC",
        "13-Mar-2025 14:00:10",
        "1741874410",
        "1741874410000",
        "45729.583449",
    ],
)
def test_times_are_read_as_people_spell_them(join, spelling):
    assert join({"log.csv": f"time,depth\n{spelling},5"})["depth"] == [None, 5]


def test_a_log_saved_by_a_spreadsheet_needs_no_mapping(join):
    log = "Dive 4\n\nDate;Time (UTC);Lat (deg);LON;Depth [m]\n"
    log += "13.03.2025;14:00:00;-44,5;190,25;7,5\n;;;;"
    found = join({"log.csv": log})
    assert [found[name][0] for name in ("latitude", "longitude", "depth")] == [-44.5, -169.75, 7.5]


def test_a_column_called_date_may_hold_the_time_or_only_the_day(join):
    assert join({"log.csv": f"Date,depth\n{at(10)},5"})["depth"] == [None, 5]
    assert join({"log.csv": "Date,file,depth\n2025-03-13,1.jpg,5"})["depth"] == [5, None]


def test_a_date_that_could_be_either_way_round_is_refused_until_its_format_is_given(join):
    log, frames = (
        {"log.csv": "time,depth\n01/02/2025 14:00:00,5"},
        {"taken_at": [datetime(2025, 2, 1, 14)] * 2},
    )
    with pytest.raises(UsageError, match=r"line 2: '01/02/2025 14:00:00' could .*--time-format"):
        join(log, frames=frames)
    assert join(log, frames=frames, time_format="%d/%m/%Y %H:%M:%S")["depth"] == [5, 5]


@pytest.mark.parametrize(
    ("logged", "frames", "options"),
    [
        ("03:00:00", {}, {"time_zone": "Australia/Hobart"}),
        ("19:30:00", {}, {"time_zone": "-5:30"}),
        ("04:00:00", {"utc_offset": ["+10:00"] * 2}, {}),
        ("13:00:00", {"utc_offset": ["+10:00"] * 2}, {"time_zone": "UTC+1"}),
        ("16:00:00", {}, {"log_time_zone": "+02:00"}),
        ("13:58:20", {}, {"clock_offset": -100}),
    ],
)
def test_zones_and_a_wrong_clock_are_allowed_for(join, logged, frames, options):
    log = {"log.csv": f"time,depth\n2025-03-13 {logged},5"}
    assert join(log, frames=frames, **options)["depth"] == [5, None]


def test_times_copied_from_the_images_need_no_zone(join):
    log = {"log.csv": "DateTimeOriginal,depth\n2025:03:13 14:00:00,5"}
    found = join(log, time_zone="+10", clock_offset=60)
    assert (found["depth"], found["utc"][0]) == ([5, None], datetime(2025, 3, 13, 4, 1))


def test_a_frame_never_takes_the_other_cameras_row(join):
    log = f"time,serial,depth\n{at(0)},75.0,1\n{at(1)},95.0,2\n{at(10)},75.0,3"
    assert join({"log.csv": log}, frames={"camera_serial": ["095"] * 2})["depth"] == [2, None]


def test_each_measurement_comes_from_the_nearest_row_that_has_it(join):
    logs = {
        "usbl.csv": f"time,lat,lon,depth\n{at(0)},0,0,9\n{at(2)},-44,147,\n{at(10)},,,-999",
        "altimeter.csv": f"time,altitude\n{at(0)},0\n{at(1)},2.5",
    }
    found = join(logs, frames={"latitude": [-40, -41], "longitude": [140, 141]})
    assert (found["latitude"], found["longitude"]) == ([-44, -41], [147, 141])
    assert (found["depth"], found["altitude"]) == ([9, None], [2.5, None])


def test_a_column_of_zeros_is_not_recorded_and_negative_depths_are_depths(join):
    found = join({"log.csv": "file,altitude,depth\n1.jpg,0,-20\n2.jpg,0,-21"})
    assert (found["altitude"], found["depth"]) == ([None, None], [20, 21])
    assert "altitude is always 0" in found["notes"]


def test_columns_can_be_named_and_left_out(join):
    log = {"log.csv": "Foto,Pres,depth,alt\n1.jpg,7,900,12"}
    found = join(log, columns={"name": "foto", "depth": "Pres", "altitude": ""})
    assert (found["depth"], found["altitude"]) == ([7, None], [None, None])
    with pytest.raises(UsageError, match="depth=Druck"):
        join(log, columns={"name": "foto", "depth": "Druck"})


@pytest.mark.parametrize(
    "name", ["a/2.jpg", "2.JPG", "D:\\cruise\\a\\2.jpg", "./stills/2.jpg", "2"]
)
def test_a_name_wins_over_a_time(join, name):
    found = join({"log.csv": f"filename,time,depth\n{name},{at(500)},5\n,{at(10)},6"})
    assert (found["depth"], found["navigation"]) == ([None, 5], [None, "name"])


def test_a_name_that_every_dive_has_is_never_guessed(join):
    keys, log = (
        ["a/1.jpg", "a/2.jpg", "a/3.jpg", "b/1.jpg", "b/2.jpg"],
        "file,depth\n1.jpg,1\n2.jpg,2\n3.jpg,3",
    )
    found = join({"log.csv": log}, keys)
    assert found["depth"] == [None] * 5
    assert "could mean several frames" in found["notes"]
    assert join({"survey/b/log.csv": log}, keys)["depth"] == [None, None, None, 1, 2]
    assert join({"log.csv": "file,depth\nb/1.jpg,1\nb/3.jpg,3"}, keys)["depth"] == [None] * 3 + [
        1,
        None,
    ]


@pytest.mark.parametrize("one_log", [True, False])
def test_a_name_that_the_logs_give_to_two_dives_is_settled_by_time_or_not_at_all(join, one_log):
    def logs(header, *rows):
        texts = ["\n".join(rows)] if one_log else rows
        return {f"{n}.csv": f"{header}\n{text}" for n, text in enumerate(texts)}

    timed = logs("file,time,depth", f"1.jpg,{at(-3600)},1", f"1.jpg,{at(0)},2")
    assert join(timed, ["second/1.jpg"])["depth"] == [2]
    found = join(logs("file,depth", "1.jpg,1", "1.jpg,2"), ["second/1.jpg"])
    assert found["depth"] == [None]
    assert "more than once" in found["notes"]
    assert join(logs("file,depth", "1.jpg,2", "1.jpg,2"), ["second/1.jpg"])["depth"] == [2]


def test_logs_of_different_instruments_may_both_name_a_frame(join):
    found = join({"a.csv": "file,depth\n1.jpg,7", "b.csv": "file,altitude\n1.jpg,2"})
    assert (found["depth"][0], found["altitude"][0], found["notes"]) == (7, 2, "")


def test_a_name_logged_on_another_day_is_another_frames_unless_the_clock_was_wrong(join):
    log = {"log.csv": f"file,time,depth\n1.jpg,{at(200_000)},5"}
    found = join(log)
    assert found["depth"] == [None, None]
    assert "--column time=" in found["notes"]
    assert join(log, columns={"time": ""})["depth"] == [5, None]
    assert join(log, clock_offset=190_000)["depth"] == [5, None]


def test_a_file_that_has_moved_does_not_make_its_own_name_doubtful(join):
    keys, frames = ["new/1.jpg", "old/1.jpg"], {"present": [True, False]}
    assert join({"log.csv": "file,depth\n1.jpg,5"}, keys, frames)["depth"][0] == 5


def test_a_pattern_names_many_logs_and_what_they_share_is_said_once(tmp_path):
    store(tmp_path / "out", invented_rows(1))
    (logs := tmp_path / "logs [2025]").mkdir()
    for name in ("1.csv", "2.csv", "._1.csv", "notes.txt"):
        (logs / name).write_text(f"time,depth,altitude\n{START},5,0" * name[0].isdigit())
    track = Track.load(Navigation(files=[logs / "*.csv"]), Location.of(tmp_path / "out"))
    assert [matcher.log.file.name for matcher in track.matchers] == ["1.csv", "2.csv"]
    [note] = track.notes
    assert "1.csv and 1 more: altitude is always 0" in note
    with pytest.raises(UsageError, match="No log matches"):
        Track.load(Navigation(files=[logs / "*.gpx"]), Location.of(tmp_path / "out"))


def test_two_vehicles_at_one_time_each_keep_to_the_log_in_their_folder(join):
    logs = {
        "survey/a/log.csv": f"time,depth\n{at(2)},1",
        "survey/b/log.csv": f"time,depth\n{at(0)},2",
    }
    assert join(logs, ["a/1.jpg", "b/1.jpg", "c/1.jpg"], {"taken_at": [START] * 3})["depth"] == [
        1,
        2,
        None,
    ]


def test_gpx_gives_positions_in_utc_and_no_altitude(join):
    gpx = """<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg><trkpt lat="1" lon="1"/>
    <trkpt lat="-36.5" lon="175.5"><ele>9</ele><time>2025-03-13T14:00:09</time></trkpt>
    </trkseg></trk></gpx>"""
    found = join({"track.gpx": gpx}, log_time_zone="+3")
    assert (found["latitude"], found["altitude"]) == ([None, -36.5], [None, None])


def test_ifdo_gives_images_by_name_and_video_by_time(join):
    header = {"image-meters-above-ground": 2, "image-datetime-format": "%d/%m/%Y %H%M%S"}
    items = {
        "1.jpg": {"image-altitude-meters": -4000, "image-camera-yaw-degrees": -90},
        "v.mp4": [
            {"image-datetime": "13/03/2025 135000", "image-altitude-meters": -1},
            {"image-datetime": "13/03/2025 140010", "image-altitude-meters": -4001},
        ],
    }
    ifdo = json.dumps({"image-set-header": header, "image-set-items": items})
    found = join({"set.json": ifdo}, ["1.jpg", "v.mp4/000610000ms"])
    assert (found["depth"], found["altitude"]) == ([4000, 4001], [2, 2])
    assert (found["heading"], found["navigation"]) == ([270, None], ["name", "time"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("log.csv", "1,SU-11327,2012,9,19\n1,SU-11327,2012,9,20", "header row"),
        ("log.csv", "", "header row"),
        ("log.csv", "time,lat\n2025-03-13 14:00:00,5", "only one of latitude and longitude"),
        ("log.csv", "file,lat,lon\n1.jpg,147,-44", "line 2: lat is 147"),
        ("log.csv", "time,depth\n14:00:00,5", "line 2: '14:00:00' is not a date and time"),
        ("log.csv", "time,depth\n2025-03-13,5", "not a date and time"),
        ("log.csv", "file,depth\n1.jpg,deep", "line 2: depth is 'deep'"),
        ("log.gpx", "<gpx><trk>", "not valid GPX"),
        ("log.gpx", "<gpx/>", "no point with a time"),
        ("log.json", "[1]", "not an iFDO"),
        ("log.yaml", "a: [", "not a valid iFDO"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(join, name, text, cause):
    with pytest.raises(UsageError, match=cause):
        join({name: text})


def test_every_real_ifdo_gives_positions(data, tmp_path):
    store(tmp_path, invented_rows(1))
    for file in data.glob("formats/ifdo/examples/*/*.json"):
        assert "latitude" in Track.load(Navigation(files=[file]), Location.of(tmp_path)).logged


def test_a_divers_camera_on_local_time_finds_the_real_gps_track(data, tmp_path):
    store(tmp_path, invented_rows(1, taken_at=[datetime(2012, 9, 19, 11, 44, 3)]))
    options = Navigation(files=list(data.glob("survey/diver/*.gpx")), time_zone="Pacific/Auckland")
    [row] = pa.table(Track.load(options, Location.of(tmp_path)).scan(COLUMNS)).to_pylist()
    assert row["navigation"] == "time"
    assert (row["latitude"], row["longitude"]) == pytest.approx((-36.19, 175.3), abs=0.05)
