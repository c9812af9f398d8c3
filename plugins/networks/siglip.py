"""SigLIP 2 at a fixed resolution: Tschannen et al. 2025."""

from collections.abc import Sequence
from functools import lru_cache
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sketchseek import Array, box_coverage, component

from .. import citations
from .base import ImageFeatures, ImageTextEncoder, standardised, unit
from .checkpoint import WEIGHTS, Checkpoint, Release, changing_folders, locate
lazy from . import graph, runtime, tokens

RELEASE = Release(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {"config.json": 253, "tokenizer.json": 34_363_039, WEIGHTS: 1_500_800_904},
)
_PAD, _END = 0, 1
_PATCHES = "vision_model.embeddings.patch_embedding"
_PLACES = "{}_model.embeddings.position_embedding.weight"


@component
class SigLIP(ImageTextEncoder):
    """Whole photos, parts of them, and text in many languages, on the CPU in 8 bits.

    A box is encoded by letting the network's own attention pooling see only the patches under it.

    Parameters
    ----------
    checkpoint : str
        The default, which is downloaded on first use, or a folder with a network of its design.
    """

    citation = citations.SIGLIP2

    checkpoint: str = RELEASE.name

    def sources(self) -> Sequence[Path]:
        return changing_folders(self.checkpoint, RELEASE)

    def fetch(self) -> None:
        locate(self.checkpoint, RELEASE)

    def encode_image(
        self, picture: Array, boxes: Array | None = None, layers: Sequence[int] = ()
    ) -> ImageFeatures:
        checkpoint = locate(self.checkpoint, RELEASE)
        grid, side = _grid(checkpoint)
        square = Image.fromarray(picture).resize((side, side), Image.Resampling.BILINEAR)
        patches, *blocks = runtime.compiled(siglip_image, checkpoint)(np.asarray(square))
        inner = [blocks[:depth][-1] for depth in layers]
        boxes = np.vstack([[0, 0, 1, 1], np.empty((0, 4)) if boxes is None else boxes])
        cover = box_coverage(boxes, grid).reshape(len(boxes), -1)
        [pooled] = runtime.compiled(siglip_pooling, checkpoint)(patches, np.log(cover + 1e-9))
        pooled = unit(pooled)
        wanted = np.array(inner, np.float32).reshape(len(layers), grid, grid, patches.shape[1])
        return ImageFeatures(pooled[0], standardised(wanted), pooled[1:])

    def encode_texts(self, texts: Sequence[str]) -> Array:
        checkpoint = locate(self.checkpoint, RELEASE)
        return np.array([encode_text(checkpoint, text.lower()) for text in texts])


@lru_cache(256)  # the words of a query come again as it is refined
def encode_text(checkpoint: Checkpoint, text: str) -> Array:
    length = checkpoint.shape(_PLACES.format("text"))[0]
    ids = [*tokens.vocabulary(_tokenizer, checkpoint).encode(text)[: length - 1], _END]
    ids += [_PAD] * (length - len(ids))
    words = checkpoint.rows("text_model.embeddings.token_embedding.weight", ids)
    return unit(runtime.compiled(siglip_text, checkpoint)(words)[0].ravel())


def _tokenizer(checkpoint: Checkpoint) -> Any:
    return checkpoint.settings("tokenizer.json")


@lru_cache
def _grid(checkpoint: Checkpoint) -> tuple[int, int]:
    """Patches and pixels along a side."""
    grid = isqrt(checkpoint.shape(_PLACES.format("vision"))[0])
    return grid, grid * checkpoint.shape(f"{_PATCHES}.weight")[-1]


def _layers(checkpoint: Checkpoint, tower: str) -> graph.Layers:
    config = checkpoint.settings("config.json").get(f"{tower}_config", {})
    return graph.Layers(
        checkpoint,
        config.get("num_attention_heads", 12),
        config.get("hidden_act", "gelu_pytorch_tanh"),
        config.get("layer_norm_eps", 1e-6),
    )


def siglip_image(checkpoint: Checkpoint) -> Any:
    """It gives every layer, so that photos and sketches share one build."""
    layers = _layers(checkpoint, "vision")
    picture, x = layers.patches(_PATCHES, _grid(checkpoint)[1], 0.5, 0.5)
    x = x + graph.number(checkpoint[_PLACES.format("vision")])
    blocks = list(layers.each_block(x, "vision_model.encoder"))
    last = layers.norm(blocks[-1], "vision_model.post_layernorm")
    return graph.model([last, *blocks], [picture])


def siglip_pooling(checkpoint: Checkpoint) -> Any:
    """One probe attends to the patches, once for each row of log weights."""
    ops, layers, head = runtime.ops, _layers(checkpoint, "vision"), "vision_model.head"
    count, width = checkpoint.shape(_PLACES.format("vision"))
    patches, weights = (ops.parameter(shape, np.float32) for shape in ([count, width], [-1, count]))
    to_query, to_key, to_value = np.split(checkpoint[f"{head}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(checkpoint[f"{head}.attention.in_proj_bias"], 3)
    # The probe is constant, so each head's query folds into its keys. Their bias cancels.
    query = (to_query @ checkpoint[f"{head}.probe"].ravel() + query_bias).reshape(layers.heads, -1)
    keys = np.einsum("hd,hdw->hw", query, to_key.reshape(*query.shape, width))
    logits = ops.matmul(graph.number(keys / query.shape[1] ** 0.5), patches, False, True)
    attention = ops.softmax(graph.reshaped(logits, -1, 1, count) + weights, 2)
    values = graph.reshaped(graph.affine(patches, to_value, value_bias), count, layers.heads, -1)
    mixed = ops.matmul(attention, ops.transpose(values, [1, 0, 2]), False, False)
    x = graph.reshaped(ops.transpose(mixed, [1, 0, 2]), -1, width)
    x = layers.linear(x, f"{head}.attention.out_proj")
    x = x + layers.perceptron(x, f"{head}.layernorm", f"{head}.mlp")
    return graph.model([x], [patches, weights])


def siglip_text(checkpoint: Checkpoint) -> Any:
    layers, places = _layers(checkpoint, "text"), checkpoint[_PLACES.format("text")]
    words = runtime.ops.parameter(list(places.shape), np.float32)
    x = layers.blocks(words + graph.number(places), "text_model.encoder")
    last = layers.norm(graph.rows(x, len(places) - 1), "text_model.final_layer_norm")
    return graph.model([layers.linear(last, "text_model.head", exact=True)], [words])
