import pytest
from frames import fill, jpeg, tar_of
from in_process import results_of, rows_of

from seasift.pipelines import RunError
from seasift.pipelines.processing import publisher


@pytest.fixture
def survey(tmp_path, monkeypatch):
    monkeypatch.setattr(publisher, "PUBLISH_SECONDS", 0)
    monkeypatch.setattr(publisher, "PUBLISH_SHARE", 1)
    archives = {f"{number}.tar": tar_of({"a.jpg": jpeg(number)}) for number in range(8)}
    return fill(tmp_path / "survey", archives | {f"{n}.jpg": jpeg(n) for n in range(12)})


def test_publishing_beside_the_workers_loses_no_row_and_no_archive(survey, tmp_path):
    results_of(survey, tmp_path / "out")
    assert len(rows_of(tmp_path / "out")) == 20
    fill(survey, {"new.jpg": jpeg(30)})
    assert results_of(survey, tmp_path / "out").processed == 1


def test_a_failure_to_publish_in_mid_run_stops_the_run(survey, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(publisher, "publish_finished", fill_the_disk)
    with pytest.raises(RunError, match="No space left"):
        results_of(survey, tmp_path / "out")
