"""Running a network fast on whatever device there is."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from .networks import Network
from .pixels import Pixels, working_copy
from .tensors import to_frames


def reduced_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """Use bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and native)


def fold_batch_norm(network: nn.Module) -> None:
    """Merge each batch normalisation into the convolution before it."""
    for layers in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for index, (layer, norm) in enumerate(pairwise(list(layers))):
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and isinstance(
                norm, nn.BatchNorm2d
            ):
                layers[index] = fuse_conv_bn_eval(layer, norm, transpose=layer.transposed)
                layers[index + 1] = nn.Identity()


class Runtime:
    """A network made ready for inference, on frames of any size."""

    def __init__(self, network: Network, device: str, float32: bool) -> None:
        self.size = network.config.size
        self.device = torch.device(device)
        self.float32 = float32
        fold_batch_norm(network.eval())
        self.network = network.requires_grad_(False).to(self.device)
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                # Otherwise autocast would convert every kernel again on every call.
                with reduced_precision(self.device, not float32):
                    if torch.is_autocast_enabled(self.device.type):
                        layer.bfloat16()
                layer.weight.data = layer.weight.contiguous(memory_format=torch.channels_last)

    def __call__(self, frames: Sequence[Pixels]) -> Any:
        # A GPU copies from pinned memory directly, and while this thread queues the kernels.
        shape, pinned = (len(frames), *self.size[::-1], 3), self.device.type == "cuda"
        copies = torch.empty(shape, dtype=torch.uint8, pin_memory=pinned)
        np.stack([working_copy(frame, self.size) for frame in frames], out=copies.numpy())
        with torch.inference_mode(), reduced_precision(self.device, not self.float32):
            return self.network(to_frames(copies.to(self.device, non_blocking=True), self.device))
