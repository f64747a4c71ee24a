"""Sources and results on a real S3 server."""

import pytest
from command import seasift
from frames import fill, jpeg, zip_of
from in_process import results_of, rows_of
from s3_server import PUBLIC, free_ports

from seasift.pipelines import Location, RunError, UsageError


def signed_in(url, name, secret=None):
    return Location.of(url, key=name, secret=secret or f"{name}-secret")


def test_a_bucket_gives_the_same_rows_as_a_folder(s3, s3_server, tmp_path):
    files = {
        "d[1]/a b+c%20.jpg": jpeg(1),
        "cut.jpg": jpeg(2)[:-5000],
        "e.jpg": b"",
        "ü/*.jpg": jpeg(3),
    }
    files["z.zip"] = zip_of({"a.jpg": jpeg(4)})
    bucket = Location.of(s3)
    fill(bucket, {"survey-other/a.jpg": jpeg()})
    s3_server.fs.call_s3("put_object", Bucket=bucket.path, Key="survey/marker.jpg/")
    results_of(fill(bucket / "survey", files), bucket / "survey/out [1]")
    results_of(fill(tmp_path / "survey", files), tmp_path / "out")

    remote, local = rows_of(bucket / "survey/out [1]"), rows_of(tmp_path / "out")
    assert remote.keys() == local.keys()
    for key, row in remote.items():
        assert row | {"fingerprint": ""} == local[key] | {"fingerprint": ""}
    assert results_of(bucket / "survey", bucket / "survey/out [1]").processed == 0


def test_source_and_results_have_their_own_credentials_and_none_is_stored(s3, tmp_path):
    fill(Location.of(s3), {"in/a.jpg": jpeg()})
    out = signed_in(f"{s3}/out", "admin")
    assert results_of(signed_in(f"{s3}/in", "reader"), out).totals.images == 1
    assert not any(b"-secret" in (out / name).read() for name in out.files())


def test_a_public_bucket_needs_no_credentials(s3, s3_server, tmp_path, monkeypatch):
    fill(Location.of(f"s3://{PUBLIC}/open"), {"a.jpg": jpeg()})
    results_of(Location.of(f"s3://{PUBLIC}/open", anon=True), tmp_path)
    for name in s3_server.environment:
        monkeypatch.delenv(name)
    call = ["run", f"s3://{PUBLIC}/open", "--out", tmp_path, "--source-endpoint", s3_server.url]
    assert "Nothing new" in seasift(*call, "--anonymous").stdout


@pytest.mark.parametrize(
    ("reader", "writer", "cause"),
    [
        (("nobody",), ("admin",), "Cannot read .*in: .* Check credentials"),
        (("reader", "wrong"), ("admin",), "Cannot read .*in: .* Check credentials"),
        (("lister",), ("admin",), "Cannot read .*in: "),
        (("reader",), ("reader",), "Cannot write to"),
    ],
)
def test_bad_credentials_stop_the_run_with_the_cause(s3, reader, writer, cause):
    fill(Location.of(s3), {"in/a.jpg": jpeg()})
    with pytest.raises(RunError, match=cause):
        results_of(signed_in(f"{s3}/in", *reader), signed_in(f"{s3}/out", *writer))
    assert rows_of(f"{s3}/out") == {}


def test_a_missing_bucket_or_server_is_named(s3, tmp_path):
    source = fill(tmp_path / "survey", {"a.jpg": jpeg()})
    with pytest.raises(UsageError, match="does not exist"):
        results_of(f"{s3}/nothing", tmp_path / "out")
    quick = {"retries": {"total_max_attempts": 1}}
    away = Location.of(s3, endpoint_url=f"http://127.0.0.1:{free_ports(1)[0]}", config_kwargs=quick)
    away.fs.retries = 1
    with pytest.raises(RunError, match="Cannot reach"):
        results_of(source, away)
