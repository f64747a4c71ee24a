"""The registry, `seasift models` and `models:/` names, on a real MLflow."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from typer.testing import CliRunner

from seasift.jobs.models import app
from seasift.models.networks import build
from seasift.models.weights import Weights
from seasift.pipelines import Registry, RunError, UsageError
from seasift.pipelines.registry import without_credentials
from seasift.pipelines.training.tracking import Tracker
from seasift.pipelines.weights import fetch_weights


def register(registry, name):
    about = {"recipe": "[red]mine", "validation": {"psnr": 21.5}}
    weights = Weights.of(build("decomposer", {"width": 2}), "decomposer", about)
    tracker = Tracker(registry, {"kind": "decomposer"}, "mine", None)
    tracker.finish(weights, np.zeros((2, 2, 3), np.uint8))
    registry.register(name, tracker.run, weights)
    return weights


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/db")
        yield Registry()


@pytest.fixture(scope="module")
def reef(registry):
    return [register(registry, "reef") for _ in range(2)]


def models(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False, env={"COLUMNS": "200"})
    assert result.exit_code == 0, result.output
    return result.stdout


def test_an_alias_resolves_to_the_version_that_it_was_last_given(reef):
    for number in (2, 1):
        assert f"now models:/reef/{number}" in models("alias", f"reef/{number}", "champion")
        fetched = fetch_weights("models:/reef@champion", "decomposer")
        assert (fetched.weights, fetched.origin) == (reef[number - 1], f"models:/reef/{number}")
    assert [v["aliases"] for v in json.loads(models("list", "reef", "--json"))] == [
        ["champion"],
        [],
    ]
    assert fetch_weights("models:/reef/latest", "decomposer").origin == "models:/reef/2"


def test_models_are_listed_shown_and_exported(reef, tmp_path):
    assert all(text in models() for text in ("reef/1", "reef/2", "psnr 21.5", "[red]mine"))
    assert "Nothing found" in models("list", "kelp")
    shown = json.loads(models("show", "models:/reef/2"))
    assert (shown["id"], shown["network"]["width"]) == (reef[1].id, 2)
    models("export", "reef/1", str(tmp_path / "file"))
    with pytest.raises(UsageError, match="exists already"):
        models("export", "reef/2", str(tmp_path / "file"))
    assert (tmp_path / "file").read_bytes() == reef[0].content


@pytest.mark.parametrize(
    ("model", "kind", "complaint"),
    [
        ("models:/reef", "decomposer", "Write models:/NAME/VERSION"),
        ("models:/re'ef/1", "decomposer", "Write models:/NAME/VERSION"),
        ("models:/kelp/1", "decomposer", "no model named kelp"),
        ("models:/reef/3", "decomposer", "reef has /1, /2"),
        ("models:/reef@nobody", "decomposer", "does not exist"),
        ("models:/reef/1", "scorer", "it is a registered decomposer"),
    ],
)
def test_a_wrong_model_name_is_explained(reef, model, kind, complaint):
    with pytest.raises(UsageError, match=complaint):
        fetch_weights(model, kind)


def test_names_and_aliases_that_would_not_work_are_refused(registry, reef):
    with pytest.raises(UsageError, match="name of a registered decomposer"):
        registry.check_name("reef", "scorer")
    for name in ("", "a/b", "a@b", "it's"):
        with pytest.raises(UsageError, match="cannot name a model"):
            registry.check_name(name, "scorer")
    for alias in ("latest", "V2", "a b"):
        with pytest.raises(UsageError, match="cannot be an alias"):
            registry.set_alias("reef/1", alias)


def test_weights_that_changed_after_registration_are_refused(registry, reef):
    register(registry, "swapped")
    run = registry.client.get_run(registry.resolve("swapped/1").mlflow_run)
    Path(urlsplit(run.info.artifact_uri).path, "weights.safetensors").write_bytes(reef[0].content)
    with pytest.raises(RunError, match="has changed since"):
        fetch_weights("models:/swapped/1", "decomposer")


def test_a_server_that_is_down_is_named_without_its_password(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@{host}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        with pytest.raises(RunError, match=f"Cannot use MLflow at http://{host}") as failure:
            fetch_weights("models:/reef/1", "decomposer")
    assert "hunter2" not in str(failure.value)


def test_other_weights_are_fetched_without_importing_mlflow():
    code = "from seasift.pipelines.weights import *; fetch_weights(None, 'decomposer'); import sys"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'mlflow' not in sys.modules"], check=True
    )


def test_the_name_of_someone_elses_model_is_refused(registry):
    registry.client.create_registered_model("fish-counter")
    registry.client.create_model_version("fish-counter", "s3://models/fish-counter")
    with pytest.raises(UsageError, match="model that is not seasift's"):
        registry.check_name("fish-counter", "scorer")


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("postgresql://me:hun/t@er2@host/db", "postgresql://host/db"),
        ("postgresql://host/db?password=hunter2", "postgresql://host/db"),
        ("sqlite:////home/me@lab/mlflow.db", "sqlite:////home/me@lab/mlflow.db"),
    ],
)
def test_no_password_is_shown_wherever_it_stands(uri, shown):
    assert without_credentials(f"at {uri} now") == f"at {shown} now"
