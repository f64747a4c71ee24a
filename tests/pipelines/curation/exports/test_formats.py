import csv
import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from frames import fill, jpeg, shots, tar_of
from ifdo import iFDO
from in_process import results_of
from invented import invented_rows, store
from jsonschema import Draft202012Validator
from PIL import Image
from pycocotools.coco import COCO
from referencing import Registry, Resource

from seasift.pipelines import Export, Location, Navigation, Rules, RunError, UsageError, select
from seasift.pipelines.curation.exports import tools
from seasift.pipelines.images import Metadata, encode

NAMES = ["d 1/b,é.jpg", "d 1/turned.jpg", "=1+1.jpg"]
ALL = Rules(verdicts=["keep", "review", "reject"])
FORMATS = [
    "list",
    "csv",
    "parquet",
    "files",
    "biigle",
    "ifdo",
    "coco",
    "cvat",
    "label-studio",
    "fiftyone",
]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A folder that holds `source`, its results in `out`, and a log."""
    folder = tmp_path_factory.mktemp("survey").resolve()
    taken = Metadata(taken_at=datetime(2024, 5, 6, 17, 8, 9, 500000), utc_offset="+10:00")
    files = [
        encode(shots()[0].raw, "jpeg", taken),
        encode(shots()[1].raw, "jpeg", Metadata(orientation=6)),
        jpeg(2),
    ]
    fill(folder / "source", dict(zip(NAMES, files, strict=True)))
    results_of(folder / "source", folder / "out")
    log = f'file,lat,lon,depth,altitude,yaw,area\n"{NAMES[0]}",-44.5,147.25,700,2.5,-10,4'
    (folder / "log.csv").write_text(log, encoding="utf-8")
    return folder


@pytest.fixture
def export(survey, tmp_path):
    def export(form, name="picks", rules=ALL, **options):
        logs = Navigation(files=[survey / "log.csv"])
        export.account = select(
            survey / "out", Export(tmp_path / name, form, **options), rules, logs
        )
        return tmp_path / name

    return export


def read_csv(file):
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def digest(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_tables_say_where_each_image_is(export, survey):
    first = pq.read_table(export(None, "picks.parquet")).to_pylist()[0]
    assert (first["key"], first["image"]) == (NAMES[0], str(survey / "source" / NAMES[0]))
    assert (first["depth"], first["utc"]) == (700, datetime(2024, 5, 6, 7, 8, 9, 500000))
    rows = read_csv(export(None, "picks.csv", images="enhanced"))
    assert [row["image"] for row in rows] == [str(survey / "out/enhanced" / name) for name in NAMES]


def test_a_name_stays_text_in_csv_and_still_leads_to_its_file(export, survey):
    rows = read_csv(export("csv"))
    assert rows[2]["key"] == "./=1+1.jpg"
    assert (survey / "source" / rows[2]["key"]).exists()
    assert rows[0]["latitude"] == "-44.5"


def test_biigle_gets_its_own_columns_signs_and_empty_cells(export):
    folder = export("biigle")
    assert (folder / "files.txt").read_text(encoding="utf-8").splitlines() == NAMES
    assert (folder / "metadata.csv").read_text(encoding="utf-8").splitlines() == [
        "filename,taken_at,lng,lat,gps_altitude,distance_to_ground,area,yaw",
        '"d 1/b,é.jpg",2024-05-06 17:08:09,147.25,-44.5,-700.0,2.5,4.0,350.0',
        "d 1/turned.jpg,,,,,,,",
        "=1+1.jpg,,,,,,,",
    ]
    assert sum("comma" in w or "spreadsheet" in w for w in export.account.warnings) == 2


def test_coco_loads_with_ids_that_outlast_the_selection(export):
    everything = COCO(export("coco")).imgs
    [one] = COCO(
        export("coco", "one", Rules(where="key LIKE '%turned%'", verdicts=ALL.verdicts))
    ).imgs.values()
    assert [image["file_name"] for image in everything.values()] == NAMES
    assert everything[one["id"]] == one
    assert (one["width"], one["height"]) == (480, 320)


def test_cvat_gets_the_size_as_shown(export):
    lines = (export("cvat") / "manifest.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines))[:4] == [
        {"version": "1.1"},
        {"type": "images"},
        {"name": "d 1/b,é", "extension": ".jpg", "width": 480, "height": 320},
        {"name": "d 1/turned", "extension": ".jpg", "width": 320, "height": 480},
    ]


def test_label_studio_gets_escaped_urls_in_files_that_it_can_take(
    export, survey, monkeypatch, tmp_path
):
    local = json.loads(export("label-studio").read_text())[2]["data"]
    assert local["image"] == "/data/local-files/?d=source/%3D1%2B1.jpg"
    assert f"DOCUMENT_ROOT={survey}," in export.account.notes[0]
    assert 0 <= local["quality"] <= 1
    monkeypatch.setattr(tools, "MOST_TASKS", 2)
    first = json.loads(
        export("label-studio", "t.json", base_url="https://example.org/a/").read_text()
    )
    assert first[0]["data"]["image"] == "https://example.org/a/d%201/b%2C%C3%A9.jpg"
    assert (len(first), len(json.loads((tmp_path / "t-2.json").read_text()))) == (2, 1)


def test_fiftyone_gets_paths_that_exist(export):
    rows = read_csv(export("fiftyone", copy=True) / "labels.csv")
    assert [Path(row["filepath"]).is_file() for row in rows] == [True] * 3


def test_fiftyone_loads_it_by_the_printed_call(export, monkeypatch, tmp_path):
    monkeypatch.setenv("FIFTYONE_DO_NOT_TRACK", "true")
    monkeypatch.setenv("FIFTYONE_DATABASE_DIR", str(tmp_path / "database"))
    pytest.importorskip("fiftyone")
    export("fiftyone")
    names = {}
    exec("\n".join(map(str.strip, export.account.notes[0].splitlines()[1:])), names)
    assert names["dataset"].values("depth") == [700, None, None]


def test_an_ifdo_loads_and_names_what_only_the_user_can_add(export, survey):
    items = iFDO.load(export("ifdo", "set.json")).image_set_items
    first = items[NAMES[0]]
    assert first.image_datetime == datetime(2024, 5, 6, 7, 8, 9, 500000, UTC)
    assert (first.image_altitude_meters, first.image_meters_above_ground) == (-700, 2.5)
    assert first.image_hash_sha256 == digest(survey / "source" / NAMES[0])
    assert "image-pi" in export.account.warnings[-1]
    assert "image-latitude (2)" in export.account.warnings[-2]

    enhanced = iFDO.load(export("ifdo", "enhanced.json", images="enhanced")).image_set_items[
        NAMES[0]
    ]
    assert enhanced.image_hash_sha256 == digest(survey / "out/enhanced" / NAMES[0])
    assert enhanced.image_uuid != first.image_uuid


def test_an_ifdo_that_extends_the_users_meets_the_whole_schema(export, data, tmp_path):
    folder = data / "formats/ifdo"
    theirs = json.loads((folder / "examples/biigle/image-example-1.json").read_text())
    entry = next(iter(theirs["image-set-items"].values()))
    theirs["image-set-items"] = {"turned.jpg": entry}
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    ours = json.loads(export("ifdo", "set.json", ifdo_header=tmp_path / "theirs.json").read_text())

    schema = json.loads((folder / "schema-2.2.1/ifdo-v2.2.1.json").read_text())
    fields = schema["$defs"]["iFDO-fields"]
    fields["allOf"] = fields.pop("anyOf")
    annotation = json.loads((folder / "schema-2.1.0/annotation-v2.0.0.json").read_text())
    registry = Registry(retrieve=lambda _: Resource.from_contents(annotation))
    Draft202012Validator(schema, registry=registry).validate(ours)
    assert ours["image-set-items"][NAMES[1]]["image-uuid"] == entry["image-uuid"]
    for name, same in {"image-pi": True, "image-set-uuid": False}.items():
        assert (ours["image-set-header"][name] == theirs["image-set-header"][name]) == same


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_can_be_empty(export, form):
    to = export(form, rules=Rules(where="false"))
    assert export.account.selected == 0
    if form in ("ifdo", "coco", "label-studio"):
        assert json.loads(to.read_text()) is not None


@pytest.mark.parametrize(
    ("images", "folder"), [("original", "source"), ("enhanced", "out/enhanced")]
)
def test_copies_are_the_same_bytes(export, survey, images, folder):
    copies = export("files", images=images)
    assert [digest(copies / name) for name in NAMES] == [digest(survey / folder / n) for n in NAMES]


def test_members_of_archives_are_handed_on_as_copies_under_safe_names(tmp_path):
    members = [
        ("../../up.jpg", jpeg(0)),
        ("A.jpg", jpeg(1)),
        ("a.jpg", jpeg(2)),
        ("a.jpg", jpeg(3)),
    ]
    fill(tmp_path / "source", {"d.tar": tar_of(members)})
    results_of(tmp_path / "source", tmp_path / "out", enhance=False)
    with pytest.raises(UsageError, match=r"inside an archive.*--copy"):
        select(tmp_path / "out", Export(tmp_path / "to", "biigle"), ALL)
    assert not (tmp_path / "to").exists()

    select(tmp_path / "out", Export(tmp_path / "to", "biigle", copy=True), ALL)
    copies = [tmp_path / "to" / name for name in (tmp_path / "to/files.txt").read_text().split()]
    assert {copy.read_bytes() for copy in copies} == {content for _, content in members}
    assert len({str(copy).lower() for copy in copies}) == 4
    assert all(
        copy.resolve().is_relative_to(tmp_path / "to") and Image.open(copy) for copy in copies
    )

    (tmp_path / "source").rename(tmp_path / "moved")
    with pytest.raises(RunError, match=r"no longer in the source.*--source"):
        select(tmp_path / "out", Export(tmp_path / "again", "files"), ALL)
    select(tmp_path / "out", Export(tmp_path / "again", "files", source=tmp_path / "moved"), ALL)
    assert len(list((tmp_path / "again").rglob("*.jpg"))) == 4


def test_a_file_lists_frames_are_found_where_it_says(tmp_path):
    files = [tmp_path / "lists/near.jpg", tmp_path / "far.jpg"]
    listing = f"near.jpg\n{files[1]}\n".encode()
    fill(tmp_path, {"lists/near.jpg": jpeg(0), "far.jpg": jpeg(1), "lists/all.txt": listing})
    results_of(tmp_path / "lists/all.txt", tmp_path / "out", enhance=False)
    select(tmp_path / "out", tmp_path / "picks.csv", ALL)
    assert {Path(row["image"]) for row in read_csv(tmp_path / "picks.csv")} == set(files)
    with pytest.raises(UsageError, match="--copy"):
        select(tmp_path / "out", Export(tmp_path / "to", "cvat"), ALL)
    select(tmp_path / "out", Export(tmp_path / "to", "cvat", copy=True), ALL)
    assert {copy.read_bytes() for copy in (tmp_path / "to").rglob("*.jpg")} == {jpeg(0), jpeg(1)}


def test_a_document_is_replaced_only_when_asked_and_an_image_never(export, tmp_path):
    fill(tmp_path / "picks", {"files.txt": b"mine", "notes.txt": b"mine", "other.jpg": b"mine"})
    with pytest.raises(UsageError, match="--overwrite"):
        export("biigle", copy=True)
    assert len(list((tmp_path / "picks").iterdir())) == 3
    for _ in range(2):
        folder = export("biigle", copy=True, overwrite=True)
    assert "1 other images" in export.account.warnings[-1]
    (folder / NAMES[0]).write_bytes(b"mine")
    with pytest.raises(UsageError, match="is something else"):
        export("files", overwrite=True)
    assert {(folder / name).read_bytes() for name in ("notes.txt", "other.jpg", NAMES[0])} == {
        b"mine"
    }


@pytest.mark.parametrize(
    ("form", "to"),
    [
        ("list", f"source/{NAMES[0]}"),
        ("list", "source"),
        ("csv", "log.csv"),
        ("list", "out/run.json"),
        ("coco", "out/calibration.json"),
        ("parquet", "out/frames/picks.parquet"),
        ("files", "out/enhanced"),
        ("files", "source/picks"),
        ("biigle", "log.csv"),
    ],
)
def test_originals_logs_and_results_are_never_written_to(export, survey, form, to):
    def contents():
        return {file: file.is_file() and digest(file) for file in survey.rglob("*")}

    before = contents()
    with pytest.raises(UsageError):
        export(form, survey / to, overwrite=True)
    assert contents() == before


@pytest.mark.parametrize(
    ("key", "form", "options", "cause"),
    [
        ("a\nb.jpg", "list", {}, "line break"),
        ("a" * 252 + ".jpg", "biigle", {}, "255 bytes"),
        ("a.TIF", "label-studio", {}, "browsers"),
        ("a.jpg", "coco", {"images": "enhanced"}, "no enhanced image"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_nothing_written(
    tmp_path, key, form, options, cause
):
    store(tmp_path / "out", invented_rows(1, key=[key]))
    with pytest.raises(UsageError, match=cause):
        select(tmp_path / "out", Export(tmp_path / "to", form, **options), ALL)
    assert not (tmp_path / "to").exists()


def test_source_results_log_and_export_may_all_be_in_a_bucket(s3):
    bucket = Location.of(s3)
    fill(bucket / "source", {"d[1]/a.jpg": jpeg(0), "d[1]/log.csv": b"file,depth\na.jpg,7"})
    results_of(f"{s3}/source", f"{s3}/out", enhance=False)
    logs = Navigation(files=[f"{s3}/source/d[1]/log.csv"])
    select(f"{s3}/out", Export(f"{s3}/to[1]", "biigle", copy=True), ALL, logs)
    assert (bucket / "to[1]/d[1]/a.jpg").read() == jpeg(0)
    assert b"d[1]/a.jpg,,,,-7.0" in (bucket / "to[1]/metadata.csv").read()
    select(f"{s3}/out", Export(f"{s3}/tasks.json", "label-studio"), ALL)
    assert (
        json.loads((bucket / "tasks.json").read())[0]["data"]["image"] == f"{s3}/source/d[1]/a.jpg"
    )
