"""A real cluster of several nodes, whose workers have no credentials. The tests go in order."""

import json
import re
import socket
from pathlib import Path
from unittest import mock

import pytest
import torch
from command import seasift, start, wait_until
from frames import fill, jpeg
from in_process import rows_of
from ray_cluster import RayCluster
from training_sets import tiny_recipe, write_pairs

from seasift.pipelines import Location, RunError, UsageError
from seasift.pipelines.cluster import cluster as on_cluster

JOBS = Path(__file__).parents[2] / "infra/jobs"


@pytest.fixture(scope="module")
def cluster(s3_server):
    pytest.importorskip("aiohttp_cors", reason="needs seasift[cluster]")
    with RayCluster(s3_server.environment) as cluster:
        yield cluster


def survey(s3, count):
    frames = {f"dive{number % 3}/{number:03}.jpg": jpeg(number) for number in range(count)}
    return fill(Location.of(s3) / "raw", frames), frames


def output_of(job):
    output, _ = job.communicate(timeout=600)
    assert job.returncode == 0, output
    return output


def test_a_submitted_job_follows_nodes_that_join_and_leave(cluster, s3):
    source, frames = survey(s3, 160)
    hold = cluster.folder / "hold"
    hold.touch()
    run = ["seasift", "run", "--job", JOBS / "run.toml", source, "--out", f"{s3}/results"]
    job = cluster.ray("job submit", "--", *run)

    def add_and_await_work(name, count):
        """The node is then held, so that it leaves work for the next."""
        cluster.add(name, stop=count)
        wait_until(lambda: len(cluster.frames_on(name)) >= count or job.poll() is not None)
        assert job.poll() is None, job.communicate()[0]

    try:
        add_and_await_work("first", 60)
        add_and_await_work("second", 1)
        cluster.remove("first")
        add_and_await_work("third", 1)
    finally:
        hold.unlink()
    output = output_of(job)

    rows = rows_of(f"{s3}/results")
    assert rows.keys() == frames.keys()
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert len(cluster.frames_on("second") + cluster.frames_on("third")) < len(frames)
    summary, _ = json.JSONDecoder().raw_decode(output[output.index("{\n") :])
    assert (summary["processed"], summary["totals"]["frames"]) == (160, 160)


def test_training_spans_both_nodes(cluster, s3, tmp_path):
    for name in {"second", "third"} - cluster.nodes.keys():
        cluster.add(name)
    pairs = Location.of(write_pairs(tmp_path / "pairs"))
    data = fill(Location.of(s3) / "pairs", {name: (pairs / name).read() for name in pairs.files()})
    train = ["seasift", "train", "--job", JOBS / "train.toml", "--data", data, "--out", f"{s3}/out"]
    quickly = ["--recipe", tiny_recipe(tmp_path, "enhancer"), "--from-scratch", "--epochs", 2]

    assert "models:/enhancer/1" in output_of(cluster.ray("job submit", "--", *train, *quickly))
    assert "enhancer.safetensors" in (Location.of(s3) / "out").files()
    listing = cluster.ray("list actors", "--format=json", "--filter=class_name=RayTrainWorker")
    assert len(set(re.findall(r'"node_id": "(\w+)"', output_of(listing)))) == 2


def test_a_gpu_is_awaited_for_a_while_and_then_takes_all_the_work(cluster, s3):
    source, frames = survey(s3, 24)
    run = ["run", source, "--out", f"{s3}/results", "--address", cluster.address]
    missing = seasift(*run, "--device", "cuda", "--wait", 1, env=cluster.environment)
    assert missing.returncode == 1 and "has 0 of the 1 GPUs" in missing.stderr, missing.stderr

    before = {name: cluster.frames_on(name) for name in cluster.nodes}
    waiting = start(*run, "--device", "cuda", env=cluster.environment)
    cluster.add("gpu", gpus=1)
    _, errors = waiting.communicate(timeout=600)
    assert torch.cuda.is_available() or "cannot use it" in errors, errors
    output_of(start(*run, env=cluster.environment))
    assert rows_of(f"{s3}/results").keys() == frames.keys()
    assert cluster.frames_on("gpu") == ["0"] * 24
    assert {name: cluster.frames_on(name) for name in before} == before


def test_a_node_with_another_version_is_refused_at_the_start(cluster, tmp_path):
    about = b"Name: seasift\nVersion: 0.0.1\n"
    old = fill(tmp_path / "old", {"seasift-0.0.1.dist-info/METADATA": about})
    cluster.add("old", path=old)
    source = fill(tmp_path / "survey", {"a.jpg": jpeg()})
    environment = cluster.environment | {"RAY_ADDRESS": cluster.address}
    # Ray puts the working directory on the workers' path, and a checkout states its own version.
    result = seasift("run", source, "--out", tmp_path / "out", env=environment, cwd=tmp_path)
    assert result.returncode == 2 and "has seasift 0.0.1" in result.stderr, result.stderr
    assert rows_of(tmp_path / "out") == {}


def test_the_secret_key_is_in_no_log_and_not_on_the_dashboard(cluster, s3_server):
    secret = s3_server.environment["AWS_SECRET_ACCESS_KEY"]
    files = [file for file in cluster.folder.rglob("*") if file.is_file()]
    assert any(file.name == "raylet.out" for file in files)
    assert [file for file in files if secret.encode() in file.read_bytes()] == []
    kinds = ("jobs", "actors", "tasks", "runtime-envs")
    for listing in [cluster.ray(f"list {kind}", "--detail", "--limit=10000") for kind in kinds]:
        assert secret not in output_of(listing)


@pytest.mark.parametrize("address", ["ray://127.0.0.1:10001", "http://127.0.0.1:8265"])
def test_an_address_for_clients_points_to_job_submission(address):
    with pytest.raises(UsageError, match="ray job submit"), on_cluster(address):
        pass


def test_an_address_where_nothing_listens_is_an_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(RunError, match=f"{address}.*refused"), on_cluster(address):
            pass


def test_a_private_ray_that_is_too_slow_to_start_is_an_error_with_its_cause():
    timed_out = Exception("The current node timed out during startup.")
    with (
        mock.patch("ray.init", side_effect=timed_out),
        pytest.raises(RunError, match=r"run again.*timed out"),
        on_cluster("local"),
    ):
        pass
