"""Training on a real Ray cluster, which these tests share, and a real MLflow."""

import json
from dataclasses import replace

import pandas as pd
import psutil
import pytest
import torch
from training_sets import tiny_recipe, write_opinions, write_pairs

from seasift import pipelines
from seasift.models.weights import Weights
from seasift.pipelines import Registry, RunError, TrainingOptions, UsageError, train
from seasift.pipelines.cluster import cluster
from seasift.pipelines.settings import Settings
from seasift.pipelines.training.datasets import find_pairs
from seasift.pipelines.training.fitting import train_on


@pytest.fixture(scope="module", autouse=True)
def registry(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/db")
        patch.setenv("OMP_NUM_THREADS", "1")
        with cluster(cpus=2):
            yield Registry()


def curve(registry, trained, name):
    points = registry.client.get_metric_history(trained.mlflow_run, name)
    return [point.value for point in sorted(points, key=lambda point: point.step)]


def on_two_workers(kind, data, folder, registry):
    options = TrainingOptions(recipe=tiny_recipe(folder, kind), out=folder / kind, register=kind)
    trained = train(kind, data, replace(options, workers=2))
    loss = curve(registry, trained, "training/loss")
    # With two frames for each worker, any one epoch's loss is noisy.
    assert len(loss) == 12 and sum(loss[-4:]) / 4 < 0.75 * loss[0]
    assert curve(registry, trained, "training/replica_drift") == [0] * 12
    assert (folder / kind / f"{kind}.safetensors").read_bytes() == trained.weights.content

    run = registry.client.get_run(trained.mlflow_run)
    fingerprint = trained.weights.provenance["settings"]["examples.fingerprint"]
    assert run.info.status == "FINISHED"
    assert run.data.params.items() >= {"examples.fingerprint": fingerprint, "seed": "0"}.items()
    files = [file.path for file in registry.client.list_artifacts(trained.mlflow_run)]
    assert files == ["samples.png", "weights.safetensors"]

    again = train(kind, data, options)
    assert (again.weights, again.registered) == (trained.weights, f"models:/{kind}/1")
    assert curve(registry, again, "training/loss") == loss
    return trained


def test_train_register_alias_and_run(tmp_path, registry):
    pairs, opinions = write_pairs(tmp_path / "pairs"), write_opinions(tmp_path / "opinions")
    enhancer = on_two_workers("enhancer", pairs, tmp_path, registry)
    scorer = on_two_workers("scorer", opinions, tmp_path, registry)
    assert len(curve(registry, enhancer, "training/discriminator")) == 12
    assert scorer.weights.provenance["validation"]["srocc"] > 0.7
    frozen = scorer.weights.network().decomposer.state_dict()
    torch.testing.assert_close(frozen, Weights.open(None, "decomposer").network().state_dict())

    registry.set_alias(scorer.registered, "champion")
    ours = Settings(enhancer=enhancer.registered, scorer="models:/scorer@champion", workers=1)
    tables, pictures = [], []
    for name, settings in {"packaged": Settings(workers=1), "ours": ours}.items():
        pipelines.run(pairs / "input", tmp_path / name, settings)
        tables.append(pd.read_parquet(tmp_path / name / "frames").sort_values("key"))
        pictures.append((tmp_path / name / tables[-1].enhanced.iloc[0]).read_bytes())
    assert (tables[0].quality_raw.to_numpy() != tables[1].quality_raw.to_numpy()).all()
    assert pictures[0] != pictures[1]
    record = json.dumps(json.loads((tmp_path / "ours/run.json").read_text()))
    assert "models:/scorer/1" in record and scorer.weights.id in record


def test_a_killed_worker_is_replaced_and_the_weights_are_those_of_one_process(tmp_path, registry):
    options = TrainingOptions(
        recipe=tiny_recipe(tmp_path, "decomposer"), epochs=200, out=tmp_path / "out", device="cpu"
    )
    killed = []

    def kill_the_worker(line):
        if line.startswith("Epoch 1 "):
            for process in psutil.Process().children(recursive=True):
                if process.name().startswith("ray::RayTrain"):
                    process.kill()
                    killed.append(process)

    trained = train("decomposer", write_pairs(tmp_path), options, kill_the_worker)
    assert len(killed) == 1 and len(curve(registry, trained, "training/loss")) == 200
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    alone = train_on("decomposer", find_pairs(tmp_path), options)
    torch.set_num_threads(threads)
    assert trained.weights.id == alone.id

    (tmp_path / "input/00.png").write_bytes((tmp_path / "input/01.png").read_bytes())
    with pytest.raises(UsageError, match=r"examples\.fingerprint was"):
        train("decomposer", tmp_path, options)
    with pytest.raises(UsageError, match=r"schedule\.epochs was 200, now 3"):
        train("decomposer", tmp_path, replace(options, epochs=3))


def test_a_run_that_diverges_says_so_and_is_marked_as_failed(tmp_path, registry):
    (recipe := tmp_path / "wild.toml").write_text(
        'base = "default"\nschedule = { learning_rate = 1e30, batch_size = 2 }'
    )
    with pytest.raises(RunError, match=r"^Training failed in epoch \d+\. The loss is no longer"):
        train(
            "decomposer", write_pairs(tmp_path), TrainingOptions(recipe=str(recipe), out=tmp_path)
        )
    experiment = registry.experiment("seasift-decomposer")
    (run,) = registry.client.search_runs([experiment], "tags.recipe = 'wild'")
    assert run.info.status == "FAILED"


def test_bad_files_and_impossible_workers_are_refused_before_anything_is_written(tmp_path):
    write_pairs(tmp_path, 70)
    for name in ("input/00.png", "reference/69.png"):
        (tmp_path / name).write_bytes(b"")
    options = TrainingOptions(out=tmp_path / "out")
    with pytest.raises(UsageError, match=r"(?s)2 of the 70.*input/00.png.*reference/69.png"):
        train("enhancer", tmp_path, options)
    with pytest.raises(UsageError, match="Each worker needs a GPU"):
        train("enhancer", tmp_path, replace(options, workers=16, device="cuda"))
    assert not (tmp_path / "out").exists()
