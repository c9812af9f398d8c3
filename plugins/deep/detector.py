"""Find objects with a DETR checkpoint."""

from typing import Any

import numpy as np
import torch
import transformers

from sketchseek import Array

from .network import Network, Place, as_array, inference, load

_BODY = r"backbone\.conv_encoder\.model\."
_BLOCK = "backbone.model.encoder.stages.{stage}.layers.\\1."


def _renames() -> dict[str, str]:
    """From timm's names for a ResNet's weights to those of transformers' own ResNet."""
    names = {}
    for old, new, shortcut in (("conv", "convolution", 0), ("bn", "normalization", 1)):
        names[f"{_BODY}{old}1"] = f"backbone.model.embedder.embedder.{new}"
        for stage in range(4):
            before, after = rf"{_BODY}layer{stage + 1}\.(\d+)\.", _BLOCK.format(stage=stage)
            names[rf"{before}downsample\.{shortcut}"] = f"{after}shortcut.{new}"
            names |= {f"{before}{old}{n + 1}": f"{after}layer.{n}.{new}" for n in range(3)}
    return names


def build_detr(checkpoint: str, **options: Any) -> Any:
    """The original checkpoints ask for timm, and so for torchvision. They need neither."""
    settings = transformers.DetrConfig.get_config_dict(checkpoint)[0]
    if settings.get("backbone") == "resnet50" and not settings.get("dilation"):
        own = {
            "backbone": None,
            "backbone_config": transformers.ResNetConfig(out_features=["stage4"]),
        }
        options |= {"config": transformers.DetrConfig(**settings | own), "key_mapping": _renames()}
    model, report = transformers.DetrForObjectDetection.from_pretrained(
        checkpoint, output_loading_info=True, **options
    )
    if report["missing_keys"]:
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    return model


def _build_folded(checkpoint: str, **options: Any) -> Any:
    """With each frozen normalisation folded into the convolution before it."""
    model = build_detr(checkpoint, **options).requires_grad_(False)
    for layer in list(model.modules()):
        if hasattr(layer, "convolution") and hasattr(layer, "normalization"):
            norm = layer.normalization
            statistics = norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
            folded = torch.nn.utils.fuse_conv_bn_weights(
                layer.convolution.weight, None, *statistics
            )
            layer.convolution.weight, layer.convolution.bias = folded
            layer.normalization = torch.nn.Identity()
        if isinstance(getattr(layer, "activation", None), torch.nn.ReLU):
            layer.activation.inplace = True
    return model.to(memory_format=torch.channels_last)


def load_detector(checkpoint: str, place: Place) -> Network:
    return load(checkpoint, place, _build_folded)


def detect(network: Network, picture: Array) -> tuple[Array, Array]:
    """For each of the detector's queries: each class's probability, and a box in 0..1."""
    with inference():
        pixels = network.pixels(picture[None]).contiguous(memory_format=torch.channels_last)
        out = network.model(pixel_values=pixels)
        chances, boxes = as_array(out.logits[0].float().softmax(-1)), as_array(out.pred_boxes[0])
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    return chances[:, :-1], np.clip(np.hstack([centres - halves, centres + halves]), 0, 1)
