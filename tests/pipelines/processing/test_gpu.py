"""The GPU's way through the worker. What needs a real card skips without one."""

import numpy as np
import pytest
import torch
from frames import fill, jpeg
from in_process import results_of, rows_of
from PIL import Image

from seasift.models import Scorer
from seasift.pipelines import RunError, Settings, run
from seasift.pipelines.processing import worker

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def survey(tmp_path):
    """A source, whose results on the CPU lie beside it."""
    source = fill(tmp_path / "survey", {f"{number}.jpg": jpeg(number) for number in range(40)})
    results_of(source, tmp_path / "cpu")
    return source


def assert_as_on_the_cpu(out):
    rows, expected = rows_of(out), rows_of(out.with_name("cpu"))
    assert rows.keys() == expected.keys()
    for key, row in rows.items():
        for name in ("quality", "quality_raw"):
            assert row[name] == pytest.approx(expected[key][name], abs=0.01)
        ours, theirs = (Image.open(f / row["enhanced"]) for f in (out, out.with_name("cpu")))
        assert np.abs(np.asarray(ours, int) - np.asarray(theirs, int)).mean() < 2


def with_the_pace_of_a_gpu(monkeypatch, device):
    analysis, start = worker.Analysis, worker.Worker.__init__
    monkeypatch.setattr(worker, "Analysis", lambda job, _: analysis(job, device))
    monkeypatch.setattr(worker.Worker, "__init__", lambda self, job: start(self, job, "cuda", 3))


def with_memory_for(monkeypatch, most):
    """Gives the sizes of the batches that fail."""
    assess, failures = Scorer.assess, []

    def cramped(self, frames):
        if len(frames) > most:
            failures.append(len(frames))
            raise torch.OutOfMemoryError
        return assess(self, frames)

    monkeypatch.setattr(Scorer, "assess", cramped)
    return failures


def test_threads_and_a_shrinking_batch_give_the_same_rows(survey, tmp_path, monkeypatch):
    with_the_pace_of_a_gpu(monkeypatch, "cpu")
    failures = with_memory_for(monkeypatch, 4)
    results_of(survey, tmp_path / "out")
    assert_as_on_the_cpu(tmp_path / "out")
    assert failures and failures == sorted(set(failures), reverse=True)


def test_no_memory_for_one_frame_stops_the_run(tmp_path, monkeypatch):
    with_memory_for(monkeypatch, 0)
    with pytest.raises(RunError, match="out of memory even for one frame"):
        results_of(fill(tmp_path / "survey", {"a.jpg": jpeg()}), tmp_path / "out")


@needs_gpu
def test_the_gpu_pool_agrees_with_the_cpu(survey, tmp_path):
    run(survey, tmp_path / "out", Settings(device="cuda"))
    assert_as_on_the_cpu(tmp_path / "out")


@needs_gpu
def test_a_card_short_of_memory_finishes(survey, tmp_path, monkeypatch):
    with_the_pace_of_a_gpu(monkeypatch, "cuda")
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    results_of(survey, tmp_path / "roomy")
    scant = 0.7 * torch.cuda.max_memory_reserved()
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(scant / torch.cuda.mem_get_info()[1])
    try:
        results_of(survey, tmp_path / "out")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > 0
    assert_as_on_the_cpu(tmp_path / "out")
