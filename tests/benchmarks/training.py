"""One-worker `seasift train` against the bare loop, in images a second on one thread.

    python tests/benchmarks/training.py PAIRS [--epochs N]

Both train the `default` enhancer from scratch on the same examples. The bare loop has them in
memory, and neither validates nor saves. It runs before and after the command, to show any drift.
Ray's workers yield to other processes, so the machine must be otherwise idle.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
import typer

from seasift.models.training.loop import Trainer
from seasift.pipelines import TrainingOptions
from seasift.pipelines.training.curriculum import Curriculum
from seasift.pipelines.training.datasets import find_pairs
from seasift.pipelines.training.feed import Feed
from seasift.pipelines.training.loading import load
from seasift.pipelines.training.plan import Plan

BARE_EPOCHS = 3


def bare_loop(plan, batches):
    """Seconds an epoch, after one to warm up."""
    trainer = Trainer(plan.objective(), plan.recipe.schedule, len(batches))
    trainer.train_epoch(batches)
    began = time.perf_counter()
    for _ in range(BARE_EPOCHS):
        trainer.train_epoch(batches)
    return (time.perf_counter() - began) / BARE_EPOCHS


def command(pairs, epochs):
    """Seconds an epoch from the first checkpoint to the last, and seconds in all."""
    with tempfile.TemporaryDirectory() as folder:
        call = [Path(sys.executable).with_name("seasift"), "train", "enhancer", "--data", pairs]
        call += ["--from-scratch", "--device", "cpu", "--epochs", str(epochs), "--out", folder]
        settings = {"OMP_NUM_THREADS": "1", "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/mlflow.db"}
        began, saved = time.perf_counter(), []
        with subprocess.Popen(call, stderr=subprocess.PIPE, env=os.environ | settings) as process:
            for line in process.stderr:
                saved += [time.perf_counter()] if line.startswith(b"Epoch") else []
                sys.stderr.write(line.decode())
        if process.returncode:
            sys.exit(process.returncode)
        return (saved[-1] - saved[0]) / (epochs - 1), time.perf_counter() - began


def main(pairs: str, epochs: int = typer.Option(30, min=2)):
    torch.set_num_threads(1)
    plan = Plan.of("enhancer", TrainingOptions(from_scratch=True, epochs=epochs))
    curriculum = Curriculum.of(find_pairs(pairs), None)
    block = load(range(curriculum.training), curriculum.examples, plan.recipe.data.size)
    batches = list(Feed([block], curriculum, plan.recipe).training(seed=0, epoch=0))
    images = len(batches) * plan.recipe.schedule.batch_size

    before = bare_loop(plan, batches)
    steady, total = command(pairs, epochs)
    after = bare_loop(plan, batches)
    bare = (before + after) / 2
    print(f"\n{epochs} epochs of {images:,} images")
    for name, seconds in {
        "bare loop, before": before,
        "bare loop, after": after,
        "seasift train, first checkpoint to last": steady,
        "seasift train, launch to exit": total / epochs,
    }.items():
        print(f"{name:40} {images / seconds:6.1f} images/s {bare / seconds:5.0%}")
    print(f"Starting, decoding and finishing took {total - steady * epochs:.0f} s.")


if __name__ == "__main__":
    typer.run(main)
