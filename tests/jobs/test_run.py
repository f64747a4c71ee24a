import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from command import seasift
from frames import fill, jpeg
from in_process import rows_of
from PIL import Image

from seasift.pipelines import Location

SLOW_IMPORTS = {"torch", "ray", "mlflow", "pyarrow", "duckdb", "cv2", "numpy", "s3fs"}


def test_the_towed_survey_from_and_to_s3(data, s3):
    towed, bucket = Location.of(data / "survey/towed"), Location.of(s3)
    fill(bucket / "towed", {name: (towed / name).read() for name in towed.files()})
    result = seasift("run", f"{s3}/towed", "--out", f"{s3}/results", "--json")

    assert result.returncode == 0, result.stderr
    assert all("frames" in line for line in result.stderr.splitlines())
    assert json.loads(result.stdout)["totals"].items() >= {"frames": 300, "errors": 0}.items()
    frames = [name for name in towed.files() if name.endswith(".JPG")]
    assert sorted(rows_of(bucket / "results")) == (bucket / "results/enhanced").files() == frames


def test_the_demo_rejects_the_ruined_frames_and_evens_out_the_rest(tmp_path):
    result = seasift("demo", cwd=tmp_path)
    assert result.returncode == 0 and "Processed 48 frames" in result.stdout, result.stderr
    survey, results = tmp_path / "seasift-demo/survey", tmp_path / "seasift-demo/results"
    table = pd.read_parquet(results / "frames").merge(
        pd.read_csv(survey / "labels.csv"), left_on="key", right_on="file"
    )
    good = table[table["usable"]]
    assert (good["verdict"] == "keep").all()
    assert good["quality"].mean() > good["quality_raw"].mean()
    assert good["quality"].min() > table[~table["usable"]]["quality"].median() + 0.1
    assert (table[~table["usable"]]["verdict"] == "reject").mean() >= 0.9

    def evenness(path):
        grid = np.asarray(Image.open(path).convert("L").resize((6, 4), Image.Resampling.BOX))
        return grid.min() / grid.max()

    key = good["key"].iloc[0]
    assert evenness(results / "enhanced" / key) > 1.3 * evenness(survey / key)


@pytest.mark.parametrize(
    ("call", "status", "answer"),
    [
        ("--help", 0, "Usage"),
        ("run --help", 0, "--no-enhance"),
        ("run .", 2, "--out"),
        ("run . --out o --write some", 2, "kept"),
        ("run nowhere --out o", 2, "nowhere does not exist"),
        ("run . --out o --workers 0", 2, "--workers is 0"),
        ("run . --out o --dive-pattern (", 2, "regular expression"),
        ("run . --out o --threshold dark", 2, "NAME=NUMBER"),
        ("run . --out o --anonymous", 2, "s3://"),
        ("run . --out o --scorer nothing.safetensors", 2, "does not exist"),
    ],
)
def test_help_and_mistakes_are_answered_with_no_slow_import(tmp_path, call, status, answer):
    script = (
        "import atexit, sys; from seasift.jobs.app import main;"
        f"atexit.register(lambda: print('imported', {SLOW_IMPORTS} & sys.modules.keys())); main()"
    )
    command = [sys.executable, "-c", script, *call.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == status and answer in result.stdout + result.stderr
    assert "imported set()" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_asking_for_a_gpu_where_there_is_none_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    source = fill(tmp_path / "survey", {"a.jpg": jpeg()})
    result = seasift("run", source, "--out", tmp_path / "out", "--device", "cuda")
    assert result.returncode == 2 and "no GPU" in result.stderr
