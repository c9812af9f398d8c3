"""Any image-text checkpoint of transformers, in place of the built-in encoder."""

from collections.abc import Sequence
from functools import cache
from math import isqrt
from typing import Any

import numpy as np
from PIL import Image
lazy import torch
lazy import transformers

from sketchseek import Array, ModelError, component

from ..networks.base import ImageFeatures, ImageTextEncoder, standardised, unit
from ..networks.siglip import RELEASE
from .base import Pretrained
lazy from . import network


@component
class TransformersEncoder(Pretrained, ImageTextEncoder):
    """A checkpoint like CLIP or SigLIP, on the CPU or on CUDA. It needs the extra ``deep``.

    Pictures are stretched to the network's square, so that nothing is cropped away. Each box is
    cut out and encoded as a picture of its own, which is slow without a GPU.
    """

    checkpoint: str = f"{RELEASE.name}@{RELEASE.revision}"

    def fetch(self) -> None:
        self._network()

    def encode_image(
        self, picture: Array, boxes: Array | None = None, layers: Sequence[int] = ()
    ) -> ImageFeatures:
        whole = Image.fromarray(picture)
        vectors, states = self._encode([whole])
        corners = np.empty((0, 4)) if boxes is None else np.asarray(boxes) * np.tile(whole.size, 2)
        crops = [
            whole.crop((x0, y0, max(x1, x0 + 2), max(y1, y0 + 2))) for x0, y0, x1, y1 in corners
        ]
        regions = self._encode(crops)[0] if crops else vectors[:0]
        _, count, width = states[0].shape
        grid = isqrt(count)  # a class token may come first
        patches = np.empty((len(layers), grid, grid, width), np.float32)
        for own, depth in zip(patches, layers, strict=True):
            own.flat = network.as_array(states[: depth + 1][-1][0, -grid * grid :])
        return ImageFeatures(vectors[0], standardised(patches), regions)

    def encode_texts(self, texts: Sequence[str]) -> Array:
        loaded, rows = self._network(), []
        length = loaded.model.config.text_config.max_position_embeddings
        for text in texts:
            # SigLIP reads the last position, so it needs the padding that it was trained with.
            tokens = _tokenizer(self.checkpoint)(
                text.lower(), padding="max_length", max_length=length, truncation=True
            )
            ids = torch.tensor([tokens.input_ids], device=loaded.place.device)
            with network.inference():
                rows.append(network.as_array(loaded.model.get_text_features(ids).pooler_output)[0])
        return unit(np.array(rows))

    def _encode(self, pictures: list[Image.Image]) -> tuple[Array, Sequence[torch.Tensor]]:
        """Their vectors, and their tokens before the first layer and after each."""
        loaded = self._network()
        size = (loaded.model.config.vision_config.image_size,) * 2
        squares = np.stack(
            [np.asarray(one.resize(size, Image.Resampling.BILINEAR)) for one in pictures]
        )
        with network.inference():
            out = loaded.model.get_image_features(
                loaded.pixels(squares.transpose(0, 3, 1, 2) / 255), output_hidden_states=True
            )
        return unit(network.as_array(out.pooler_output)), out.hidden_states

    def _network(self) -> network.Network:
        loaded = network.load(self.checkpoint, self.place, _model)
        if not all(hasattr(loaded.model, f"get_{part}_features") for part in ("text", "image")):
            raise ModelError(f"the checkpoint {self.checkpoint!r} does not encode images and texts")
        return loaded


def _model(name: str, **options: Any) -> Any:
    return transformers.AutoModel.from_pretrained(name, **options)


@cache
def _tokenizer(checkpoint: str) -> Any:
    with network.hub_errors(checkpoint) as name:
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
