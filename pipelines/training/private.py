"""Ray Train on a cluster that is one machine, and listens on loopback alone."""

import os
from dataclasses import dataclass
from typing import Any

import ray
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer
from ray.train.v2._internal.callbacks.placement_group_callback import PlacementGroupCleanerCallback
from torch import distributed


class PrivateTrainer(TorchTrainer):
    def _create_default_callbacks(self) -> list[Any]:
        # The cleaner polls the API server, which a private cluster lacks, and delays the end 12 s.
        callbacks = super()._create_default_callbacks()  # pyright: ignore[reportAttributeAccessIssue]
        return [one for one in callbacks if not isinstance(one, PlacementGroupCleanerCallback)]


class FileBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        size = len(worker_group)
        joining = (join, backend_config.backend, backend_config.init_method, size)
        ray.get([worker_group.execute_single_async(rank, *joining, rank) for rank in range(size)])


@dataclass
class FileRendezvous(TorchConfig):
    """Meet in the file at `init_method`. Torch's usual port is open to the whole network."""

    @property
    def backend_cls(self) -> Any:
        return FileBackend


def join(backend: str, url: str, size: int, rank: int) -> None:
    os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")
    if size > 1:
        distributed.init_process_group(backend, url, world_size=size, rank=rank)
