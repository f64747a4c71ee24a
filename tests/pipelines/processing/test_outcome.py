import json

import pytest
from frames import fill, jpeg
from in_process import results_of, rows_of
from typer.testing import CliRunner

from seasift.jobs.app import app
from seasift.pipelines import Registry, RunError


@pytest.fixture
def survey(tmp_path):
    return fill(tmp_path / "survey", {"bad.jpg": b""} | {f"{n}.jpg": jpeg(n) for n in range(9)})


def test_too_many_errors_fail_a_finished_run_and_its_retry(survey, tmp_path, monkeypatch):
    with pytest.raises(RunError, match="1 of the 10 frames read in this run"):
        results_of(survey, tmp_path / "out", max_error_rate=0.05)
    assert len(rows_of(tmp_path / "out")) == 10

    monkeypatch.setattr("signal.signal", lambda *_: None)
    call = ["run", str(survey), "--out", str(tmp_path / "out"), "--json", "--max-error-rate"]
    retry = CliRunner().invoke(app, [*call, "0.05"])
    assert "1 of the 10 frames in the table" in str(retry.exception)
    assert json.loads(retry.stdout)["totals"]["errors"] == 1
    assert CliRunner().invoke(app, [*call, "0.1"]).exit_code == 0


def test_a_bad_night_fails_and_each_nights_totals_are_in_mlflow(survey, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    nightly = {"max_error_rate": 0.2, "experiment": "nightly"}
    results_of(survey, tmp_path / "out", **nightly)
    fill(survey, {"cut.jpg": b"", "new.jpg": jpeg(20)})
    with pytest.raises(RunError, match="1 of the 2 frames read in this run"):
        results_of(survey, tmp_path / "out", **nightly)

    client = Registry().client
    experiment = client.get_experiment_by_name("nightly").experiment_id
    runs = client.search_runs([experiment], order_by=["start_time"])
    assert [
        (run.info.status, run.data.metrics["run/processed"], run.data.metrics["table/errors"])
        for run in runs
    ] == [("FINISHED", 10, 1), ("FAILED", 2, 2)]
    assert runs[0].data.params["source"] == str(survey)


def test_an_mlflow_that_cannot_be_used_stops_the_run_before_it_starts(
    survey, tmp_path, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nonsense://nowhere")
    with pytest.raises(RunError, match="Cannot use MLflow"):
        results_of(survey, tmp_path / "out", experiment="nightly")
    assert not (tmp_path / "out").exists()
