import pytest

from seasift.pipelines import UsageError
from seasift.pipelines.storage import Location
from seasift.pipelines.training.checkpoint import Checkpoint, Epoch
from seasift.pipelines.training.folder import Folder

SETTINGS = {"kind": "scorer", "seed": 0, "data.size": (64, 64), "examples.fingerprint": "abc"}
CHECKPOINT = Checkpoint([Epoch(1, {"loss": 0.5}, {"srocc": 0.1, "error": 0.2})], b"state", b"best")


@pytest.fixture
def folder(tmp_path):
    folder = Folder(Location.of(tmp_path), "scorer")
    folder.claim(SETTINGS, "run")
    folder.save(CHECKPOINT)
    return folder


def test_the_same_settings_resume(folder, tmp_path):
    folder.check(SETTINGS)
    assert folder.resume() == (CHECKPOINT, "run")
    assert (tmp_path / "scorer.safetensors").read_bytes() == b"best"


def test_other_settings_or_data_are_refused_with_what_differs(folder):
    with pytest.raises(
        UsageError, match=r"seed was 0, now 1; examples\.fingerprint was abc, now d"
    ):
        folder.check(SETTINGS | {"seed": 1, "examples.fingerprint": "def"})


def test_a_run_that_failed_before_its_first_checkpoint_binds_nothing(tmp_path):
    folder = Folder(Location.of(tmp_path), "scorer")
    folder.claim(SETTINGS, "run")
    folder.check(SETTINGS | {"seed": 1})
    assert folder.resume() == (None, None)


def test_weights_without_their_checkpoint_are_not_overwritten(folder, tmp_path):
    (tmp_path / "checkpoint.safetensors").unlink()
    with pytest.raises(UsageError, match="would be overwritten"):
        folder.check(SETTINGS)
    with pytest.raises(UsageError, match="is a file"):
        Folder(folder.weights, "scorer").check(SETTINGS)


def test_a_damaged_checkpoint_is_named(folder, tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(CHECKPOINT.to_bytes()[:-3])
    with pytest.raises(UsageError, match="is damaged"):
        folder.resume()


def test_a_setting_from_a_later_release_does_not_stop_a_run_from_resuming(folder):
    assert folder.check(SETTINGS | {"schedule.warm_up": 0.1}) == ["schedule.warm_up"]
