"""Class probabilities from any segmentation checkpoint."""

from typing import Any

import torch
import transformers

from sketchseek import Array

from .network import Network, Place, as_array, inference, load


def _build(checkpoint: str, **options: Any) -> Any:
    config = type(transformers.AutoConfig.from_pretrained(checkpoint, trust_remote_code=False))
    if config in transformers.MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING:
        return transformers.AutoModelForSemanticSegmentation.from_pretrained(checkpoint, **options)
    return transformers.AutoModelForUniversalSegmentation.from_pretrained(checkpoint, **options)


def load_segmenter(checkpoint: str, place: Place) -> Network:
    return load(checkpoint, place, _build)


def segment(network: Network, picture: Array) -> Array:
    """``(classes, height, width)``, from a network that labels pixels or one that labels masks."""
    with inference():
        out = network.model(pixel_values=network.pixels(picture[None]))
        masks = out.get("masks_queries_logits", out.get("pred_masks"))
        if masks is None:
            return as_array(out["logits"][0].float().softmax(0))
        classes = out.get("class_queries_logits", out.get("logits"))[0].float().softmax(-1)[:, :-1]
        votes = torch.einsum("qc,qyx->cyx", classes, masks[0].float().sigmoid())
        return as_array(votes / votes.sum(0).clamp(min=1))
