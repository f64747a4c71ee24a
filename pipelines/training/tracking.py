"""A training run's record in MLflow."""

import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...models.pixels import Pixels
from ...models.weights import Weights
from ..images import encode
from ..registry import WEIGHTS_FILE, Registry
from .checkpoint import Epoch


class Tracker:
    """Goes on with the run `resumed` if this MLflow knows it, and else starts one."""

    def __init__(
        self, registry: Registry, settings: Mapping[str, Any], name: str, resumed: str | None
    ) -> None:
        from mlflow.entities import Param
        from mlflow.exceptions import MlflowException

        self.registry, self.client = registry, registry.client
        with registry.explained():
            run = None
            with suppress(MlflowException):
                run = self.client.get_run(resumed) if resumed else None
            if run is None or run.info.lifecycle_stage != "active":
                experiment = registry.experiment(f"seasift-{settings['kind']}")
                run = self.client.create_run(experiment, run_name=name, tags={"recipe": name})
                parameters = [Param(key, str(value)) for key, value in settings.items()]
                self.client.log_batch(run.info.run_id, params=parameters)
            self.run: str = run.info.run_id
            self.client.update_run(self.run, status="RUNNING")
            logged = self.client.get_metric_history(self.run, "training/loss")
        self.logged = max((point.step for point in logged), default=-1)

    def log(self, history: list[Epoch]) -> None:
        """Add the epochs that MLflow lacks, so that a resumed run has each once."""
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        points = [
            Metric(f"{part}/{name}", value, now, epoch.number)
            for epoch in history
            if epoch.number > self.logged
            for part, figures in {
                "validation": epoch.validation,
                "training": epoch.training,
            }.items()
            for name, value in figures.items()
        ]
        with self.registry.explained():
            self.client.log_batch(self.run, metrics=points)
        self.logged = history[-1].number

    def finish(self, weights: Weights, samples: Pixels) -> None:
        with self.registry.explained(), tempfile.TemporaryDirectory() as folder:
            Path(folder, WEIGHTS_FILE).write_bytes(weights.content)
            Path(folder, "samples.png").write_bytes(encode(samples, "png"))
            self.client.log_artifacts(self.run, folder)
            self.client.set_terminated(self.run)

    def fail(self) -> None:
        with self.registry.explained():
            self.client.set_terminated(self.run, "FAILED")
