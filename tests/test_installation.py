"""The package as users get it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from frames import fill, jpeg
from in_process import rows_of
from network_trace import beyond_loopback, traced

ROOT = Path(__file__).parents[1]
SOURCES = ("jobs", "models", "pipelines")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", copy]
    subprocess.run(build, check=True, capture_output=True)
    (built,) = (copy / "dist").glob("*.whl")
    return built


def test_the_wheel_holds_every_source_file_and_at_most_10_mb_of_weights(wheel):
    files = [
        path for name in SOURCES for path in (wheel.parents[1] / name).rglob("*") if path.is_file()
    ]
    held = set(zipfile.ZipFile(wheel).namelist())
    assert {f"seasift/{path.relative_to(wheel.parents[1]).as_posix()}" for path in files} <= held
    assert 0 < sum(path.stat().st_size for path in files if path.suffix == ".safetensors") <= 10**7


def test_installed_from_the_wheel_it_runs_on_loopback_alone(wheel, tmp_path):
    venv, python = tmp_path / "venv", tmp_path / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
    ]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    # This lends the dependencies, but not the hook that leads to the checkout.
    (next(venv.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))
    fill(tmp_path / "survey", {f"{number}.jpg": jpeg(number) for number in range(10)})

    environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    command = [venv / "bin/seasift", "run", "survey", "--out", "results"]
    result, calls = traced(command, cwd=tmp_path, env=environment)
    assert result.returncode == 0, result.stderr
    assert all(" frames, " in line for line in result.stderr.splitlines())
    assert len(rows_of(tmp_path / "results")) == 10
    assert any("bind(" in call for call in calls) and any("connect(" in call for call in calls)
    assert beyond_loopback(calls) == []


def test_the_models_and_the_worker_import_on_any_machine_with_torch():
    script = (
        "import sys; absent = ['ray', 'mlflow', 's3fs', 'duckdb', 'pydantic'];"
        "sys.modules.update(dict.fromkeys(absent));"
        "import seasift.pipelines.processing.worker, seasift.models.training.loop;"
        "from seasift.models import Enhancer, Scorer; Enhancer(), Scorer()"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
