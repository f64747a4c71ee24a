"""`seasift train` as a process of its own."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from network_trace import beyond_loopback, traced
from training_sets import tiny_recipe, write_pairs

from seasift.models.weights import Weights
from seasift.pipelines import Registry
from seasift.pipelines.storage import Location

SEASIFT = Path(sys.executable).with_name("seasift")
EPOCHS = 100


def test_a_killed_run_resumes_from_s3_and_stays_on_loopback(tmp_path, monkeypatch, s3):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    bucket = Location.of(s3)
    for file in write_pairs(tmp_path / "pairs").rglob("*.png"):
        (bucket / file.relative_to(tmp_path).as_posix()).write(file.read_bytes())
    command = [SEASIFT, "train", "decomposer", "--data", f"{s3}/pairs", "--out", f"{s3}/out"]
    command += ["--recipe", tiny_recipe(tmp_path, "decomposer"), "--epochs", str(EPOCHS)]
    command += ["--workers", "2", "--device", "cpu", "--register", "mine"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as first:
        assert any(line.startswith("Epoch 1 ") for line in first.stderr)
        orphans = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    try:
        second, calls = traced(command, cwd=tmp_path)
    finally:
        for orphan in orphans:
            with suppress(psutil.NoSuchProcess):
                orphan.kill()

    assert second.returncode == 0, second.stderr
    assert f"Resuming {s3}/out after epoch 1 of {EPOCHS}." in second.stderr
    said = second.stderr.splitlines()
    assert all(re.match("Training|Examples|Resuming|Epoch", line) for line in said), said
    assert "Registered as models:/mine/1." in second.stdout
    assert any("bind" in call for call in calls) and not beyond_loopback(calls)
    assert {path.name for path in tmp_path.iterdir()} == {"home", "pairs", "tiny-decomposer.toml"}

    registry = Registry()
    run = json.loads((bucket / "out/training.json").read())["mlflow_run"]
    loss = sorted(
        (p.step, p.value) for p in registry.client.get_metric_history(run, "training/loss")
    )
    assert [step for step, _ in loss] == list(range(1, EPOCHS + 1))
    assert loss[-1][1] < 0.5 * loss[0][1]
    drift = registry.client.get_metric_history(run, "training/replica_drift")
    assert {point.value for point in drift} == {0}
    saved = Weights.open((bucket / "out/decomposer.safetensors").read(), "decomposer")
    assert registry.download(registry.resolve("mine/1")) == saved
