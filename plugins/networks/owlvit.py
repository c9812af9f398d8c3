"""OWL-ViT, a detector for any phrase: Minderer et al. 2022."""

from collections.abc import Sequence
from functools import lru_cache
from math import isqrt
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image

from sketchseek import Array, ParameterError, Range, component

from .. import citations
from .base import Detections, RegionDetector, unit
from .checkpoint import WEIGHTS, Checkpoint, Release, changing_folders, locate
lazy from . import graph, runtime, tokens

RELEASE = Release(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    {"config.json": 4418, "vocab.json": 1_059_962, "merges.txt": 524_619, WEIGHTS: 612_983_940},
)
MEAN, SPREAD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_VISION, _TEXT = "owlvit.vision_model", "owlvit.text_model"
_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"


@component
class OwlViT(RegionDetector):
    """A box for each patch, with a vector to compare with English phrases, on the CPU in 8 bits.

    Parameters
    ----------
    checkpoint : str
        The default, which is downloaded on first use, or a folder with a network of its design.
    side : int
        Photos are stretched to a square of this many pixels, a multiple of 32. The network was
        trained at 768. Time grows with the area, and smaller sides miss smaller things.
    """

    citation = citations.OWLVIT

    checkpoint: str = RELEASE.name
    side: Annotated[int, Range(64, 1536)] = 576

    def check_params(self) -> None:
        super().check_params()
        if self.side % 32:
            raise ParameterError("side", f"must be a multiple of 32, not {self.side}")

    def sources(self) -> Sequence[Path]:
        return changing_folders(self.checkpoint, RELEASE)

    def fetch(self) -> None:
        locate(self.checkpoint, RELEASE)

    def detect(self, picture: Array) -> Detections:
        network = runtime.compiled(owlvit_image, locate(self.checkpoint, RELEASE), self.side)
        square = Image.fromarray(picture).resize((self.side,) * 2, Image.Resampling.BICUBIC)
        boxes, vectors, shifts, scales = network(np.asarray(square))
        centres, halves = boxes[:, :2], boxes[:, 2:] / 2
        corners = np.clip(np.hstack([centres - halves, centres + halves]), 0, 1)
        return Detections(corners, unit(vectors) * scales, (shifts * scales).ravel())

    def encode_texts(self, texts: Sequence[str]) -> Array:
        checkpoint = locate(self.checkpoint, RELEASE)
        return np.array([encode_text(checkpoint, " ".join(t.lower().split())) for t in texts])


@lru_cache(256)
def encode_text(checkpoint: Checkpoint, text: str) -> Array:
    table = f"{_TEXT}.embeddings.token_embedding.weight"
    length = checkpoint.shape(f"{_TEXT}.embeddings.position_embedding.weight")[0]
    size = checkpoint.shape(table)[0]  # the last two tokens start and end a text
    ids = [
        size - 2,
        *tokens.vocabulary(_tokenizer, checkpoint).encode(text)[: length - 2],
        size - 1,
    ]
    # Attention is causal, so the padding changes nothing.
    words = checkpoint.rows(table, ids + [0] * (length - len(ids)))
    return unit(runtime.compiled(owlvit_text, checkpoint)(words)[0][len(ids) - 1])


def _tokenizer(checkpoint: Checkpoint) -> dict[str, Any]:
    """CLIP's, which the checkpoint has only as its two tables."""
    merges = (checkpoint.folder / "merges.txt").read_text("utf-8").splitlines()[1:]
    words = {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Removed", "invert": True}
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, as_bytes]},
        "model": {
            "type": "BPE",
            "end_of_word_suffix": "</w>",
            "vocab": checkpoint.settings("vocab.json"),
            "merges": [line.split() for line in merges],
        },
    }


def _layers(checkpoint: Checkpoint, tower: str) -> graph.Layers:
    config = checkpoint.settings("config.json")[f"{tower}_config"]
    return graph.Layers(
        checkpoint, config["num_attention_heads"], config["hidden_act"], config["layer_norm_eps"]
    )


def owlvit_image(checkpoint: Checkpoint, side: int) -> Any:
    ops, layers = runtime.ops, _layers(checkpoint, "vision")
    patches = f"{_VISION}.embeddings.patch_embedding"
    grid = side // checkpoint.shape(f"{patches}.weight")[-1]
    picture, x = layers.patches(patches, side, MEAN, SPREAD)
    places = checkpoint[f"{_VISION}.embeddings.position_embedding.weight"]
    first = checkpoint[f"{_VISION}.embeddings.class_embedding"] + places[:1]
    x = ops.concat([graph.number(first), x + _resized(places[1:], grid)], 0)
    x = layers.blocks(layers.norm(x, f"{_VISION}.pre_layernorm"), f"{_VISION}.encoder", rotate=True)
    x = layers.norm(x, f"{_VISION}.post_layernorm")
    x = layers.norm(graph.rows(x, 1) * graph.rows(x, 0, 1), "layer_norm")
    hidden = ops.gelu(layers.linear(x, "box_head.dense0"), "erf")
    hidden = ops.gelu(layers.linear(hidden, "box_head.dense1"), "erf")
    boxes = layers.linear(hidden, "box_head.dense2", exact=True) + graph.number(_box_priors(grid))
    shifts, scales = (
        layers.linear(x, f"class_head.logit_{name}", exact=True) for name in ("shift", "scale")
    )
    vectors = layers.linear(x, "class_head.dense0")
    scales = ops.elu(scales, 1.0) + graph.number(1)
    return graph.model([ops.sigmoid(boxes), vectors, shifts, scales], [picture])


def _resized(places: Array, grid: int) -> Any:
    """The embeddings of the positions of a square grid, for a grid of another size."""
    trained = isqrt(len(places))
    square = graph.number(places.T.reshape(1, -1, trained, trained))
    sizes, axes = np.array([grid, grid]), np.array([2, 3])
    resized = runtime.ops.interpolate(square, sizes, "cubic", "sizes", axes=axes)
    return runtime.ops.transpose(graph.reshaped(resized, -1, grid * grid), [1, 0])


def _box_priors(grid: int) -> Array:
    """The logits of each patch's own place and size, which the network corrects."""
    down, across = (np.indices((grid, grid)).reshape(2, -1) + 1) / grid
    boxes = np.column_stack([across, down, np.full((grid * grid, 2), 1 / grid)])
    return np.asarray(np.log(boxes + 1e-4) - np.log1p(1e-4 - boxes))


def owlvit_text(checkpoint: Checkpoint) -> Any:
    layers = _layers(checkpoint, "text")
    places = checkpoint[f"{_TEXT}.embeddings.position_embedding.weight"]
    words = runtime.ops.parameter(list(places.shape), np.float32)
    x = layers.blocks(words + graph.number(places), f"{_TEXT}.encoder", causal=True)
    x = layers.linear(layers.norm(x, f"{_TEXT}.final_layer_norm"), "owlvit.text_projection")
    return graph.model([x], [words])
