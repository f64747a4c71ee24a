"""The training loop, in plain torch. In a process group, each member trains on its own batches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, distributed

from ..networks import Network
from ..runtime import reduced_precision
from .objective import Batch, Objective
from .recipe import Schedule


class Trainer:
    """Takes an objective through its schedule, an epoch at a time."""

    def __init__(
        self,
        objective: Objective,
        schedule: Schedule,
        steps_per_epoch: int,
        seed: int = 0,
        device: torch.device | str = "cpu",
    ) -> None:
        self.device = torch.device(device)
        self.objective = objective.to(self.device, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
        self.schedule = schedule
        self.steps = schedule.epochs * steps_per_epoch
        self.seed = seed
        self.step = self.epoch = 0
        self.averaged: Network = deepcopy(objective.network).requires_grad_(False).eval()
        """The network to validate and to save."""
        self.optimisers = {
            name: torch.optim.AdamW(
                [parameter for parameter in learner.parameters() if parameter.requires_grad],
                betas=(schedule.momentum, 0.999),
                weight_decay=schedule.weight_decay,
                fused=True,
            )
            for name, learner in objective.learners().items()
        }

    def train_epoch(self, batches: Iterable[Batch]) -> dict[str, float]:
        """Returns the mean of the network's `loss`, and of each term."""
        rank = distributed.get_rank() if distributed.is_initialized() else 0
        # Seeding each epoch afresh makes a resumed run the same as one never stopped.
        torch.manual_seed(
            np.random.SeedSequence([self.seed, self.epoch, rank]).generate_state(1)[0]
        )
        self.objective.train()
        history: dict[str, list[Tensor]] = defaultdict(list)
        for batch in batches:
            for name, value in self.train_step(self.on_device(batch)).items():
                history[name].append(value.detach())
        self.epoch += 1
        means = {name: torch.stack(values).mean() for name, values in history.items()}
        # Each member's batch normalisation has seen only its own batches.
        buffers = [*self.objective.buffers(), *self.averaged.buffers()]
        average_across_group([*means.values(), *filter(torch.is_floating_point, buffers)])
        if not means["loss"].isfinite():
            raise FloatingPointError("The loss is no longer finite. Lower the learning rate.")
        return {name: mean.item() for name, mean in means.items()}

    def train_step(self, batch: Batch) -> dict[str, Tensor]:
        if self.step >= self.schedule.settle_norm * self.steps:
            for layer in self.objective.network.modules():
                if isinstance(layer, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
                    layer.eval()
        figures: dict[str, Tensor] = {}
        losses = self.objective.losses(batch)
        for _ in self.optimisers:
            with reduced_precision(self.device):
                loss = next(losses)
            optimiser = self.optimisers[loss.learner]
            (group,) = optimiser.param_groups
            group["lr"] = self.learning_rate()
            optimiser.zero_grad()
            loss.total.backward(inputs=group["params"])
            average_across_group([parameter.grad for parameter in group["params"]])
            torch.nn.utils.clip_grad_norm_(group["params"], 1.0, foreach=True)
            optimiser.step()
            figures |= loss.terms | ({"loss": loss.total} if loss.learner == "network" else {})
        self.step += 1
        self.update_average()
        return figures

    def validate(self, batches: Iterable[Batch]) -> dict[str, float]:
        with torch.no_grad():
            return self.objective.validate(self.averaged, map(self.on_device, batches))

    def learning_rate(self) -> float:
        progress = min(self.step / self.steps, 1)
        decay = {
            "none": 1.0,
            "exponential": 0.02**progress,
            "cosine": min(0.05 + progress / 0.03, (1 + math.cos(math.pi * progress)) / 2),
        }
        return self.schedule.learning_rate * decay[self.schedule.decay]

    @torch.no_grad()
    def update_average(self) -> None:
        window = max(min(self.schedule.averaging * self.steps, self.step / 4), 1)
        mean, now = (
            [*network.parameters(), *filter(torch.is_floating_point, network.buffers())]
            for network in (self.averaged, self.objective.network)
        )
        torch._foreach_lerp_(mean, now, 1 / window)  # pyright: ignore[reportPrivateImportUsage]

    def on_device(self, batch: Batch) -> Batch:
        return {name: torch.asarray(value, device=self.device) for name, value in batch.items()}

    def checkpoint(self) -> bytes:
        """Everything that `restore` needs, as safetensors."""
        state = {"progress": torch.tensor([self.step, self.epoch])}
        state |= self.modules().state_dict(prefix="module/")
        for name, optimiser in self.optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                state |= {
                    f"optimiser/{name}/{index}/{key}": value for key, value in moments.items()
                }
        return safetensors.torch.save({name: v.cpu().contiguous() for name, v in state.items()})

    def restore(self, checkpoint: bytes) -> None:
        state = safetensors.torch.load(checkpoint)
        self.step, self.epoch = state["progress"].tolist()
        self.modules().load_state_dict(under("module/", state))
        for name, optimiser in self.optimisers.items():
            parameters = optimiser.param_groups[0]["params"]
            moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for path, value in under(f"optimiser/{name}/", state).items():
                index, key = path.split("/")
                # The fused step walks raw memory, so moments must be laid out as their parameter.
                laid_out = torch.empty_like(parameters[int(index)]) if value.ndim else value.clone()
                moments[int(index)][key] = laid_out.copy_(value)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})

    def modules(self) -> torch.nn.Module:
        return torch.nn.ModuleDict(self.objective.learners() | {"averaged": self.averaged})


def under(prefix: str, state: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): v for name, v in state.items() if name.startswith(prefix)}


def average_across_group(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor by its mean over the process group, if there is one.

    These networks are small enough for one message a step. DistributedDataParallel would gain
    nothing, and would have to be told which of a GAN's backward passes belong to which module.
    """
    if not distributed.is_initialized() or distributed.get_world_size() == 1:
        return
    flat = torch.cat([tensor.flatten() for tensor in tensors]) / distributed.get_world_size()
    distributed.all_reduce(flat)
    for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.copy_(mean.view(tensor.shape))
