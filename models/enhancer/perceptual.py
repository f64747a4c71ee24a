"""The perceptual loss."""

import torch
from torch import Tensor, nn


class PerceptualLoss(nn.Module):
    """The distance between two batches at block5_conv2 of a VGG on the hub (eq. 12)."""

    def __init__(self, backbone: str) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        super().__init__()
        weights = load_file(hf_hub_download(backbone, "model.safetensors"))
        self.features = vgg_to_block5_conv2(weights).requires_grad_(False)

    def forward(self, enhanced: Tensor, reference: Tensor) -> Tensor:
        with torch.no_grad():
            wanted = self.features(imagenet_normalised(reference))
        found = self.features(imagenet_normalised(enhanced))
        return nn.functional.mse_loss(found.float(), wanted.float()).sqrt()


def vgg_to_block5_conv2(weights: dict[str, Tensor]) -> nn.Sequential:
    """Rebuild the layers from the names of their weights. A gap in the numbering is a pooling."""
    layers = nn.Sequential()
    convolutions_left = 2
    while convolutions_left:
        kernel = weights.get(f"features.{len(layers)}.weight")
        if kernel is None:
            layers.append(nn.MaxPool2d(2))
        else:
            convolution = nn.Conv2d(kernel.shape[1], kernel.shape[0], 3, padding=1)
            bias = weights[f"features.{len(layers)}.bias"]
            convolution.load_state_dict({"weight": kernel, "bias": bias})
            layers.extend([convolution, nn.ReLU()])
        poolings = sum(isinstance(layer, nn.MaxPool2d) for layer in layers)
        if poolings > 4:
            raise ValueError("The perceptual backbone must be a VGG without batch normalisation.")
        convolutions_left -= poolings == 4 and kernel is not None
    return layers


def imagenet_normalised(frames: Tensor) -> Tensor:
    """As pretrained backbones expect them."""
    mean, deviation = frames.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    return (frames - mean[:, None, None]) / deviation[:, None, None]
