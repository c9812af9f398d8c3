"""Tokens from any vision backbone."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from sketchseek import Array, ConfigError, parallel_map, room_for

from .network import Network, Place, inference, load


def _build(checkpoint: str, **options: Any) -> Any:
    model = transformers.AutoModel.from_pretrained(checkpoint, **options)
    return getattr(model, "vision_model", model)


def load_backbone(checkpoint: str, place: Place) -> Network:
    return load(checkpoint, place, _build)


def run(network: Network, pictures: Array, **options: Any) -> Any:
    if "interpolate_pos_encoding" in inspect.signature(network.model.forward).parameters:
        options["interpolate_pos_encoding"] = True
    return network.model(pixel_values=network.pixels(pictures), **options)


def pooled(states: torch.Tensor) -> torch.Tensor:
    """A transformer's class token beside its mean patch, or a convolutional network's mean."""
    if states.ndim == 4:
        return states.float().mean((2, 3))
    return torch.cat([states[:, 0].float(), states[:, 1:].float().mean(1)], 1)


def patch_grid(network: Network, picture: Array, layers: Sequence[int]) -> torch.Tensor:
    """``(rows, columns, channels)`` from these layers of a transformer, counted from its end."""
    config = network.model.config
    if not hasattr(config, "patch_size") or max(layers) > config.num_hidden_layers:
        raise ConfigError(
            f"checkpoint: must be a vision transformer of {max(layers)} layers or more"
        )
    rows, columns = (side // config.patch_size for side in picture.shape[1:])
    with inference():
        states = run(network, picture[None], output_hidden_states=True).hidden_states
        patches = [states[-layer][0, -rows * columns :] for layer in layers]
        normalised = [torch.layer_norm(own, own.shape[-1:]) for own in patches]
        return torch.cat(normalised, 1).reshape(rows, columns, -1).cpu().bfloat16()


def kept_grids(grid_of: Callable[[int], torch.Tensor], count: int) -> list[torch.Tensor]:
    """In one block. Gigabytes in thousands of small pieces would never go back to the system."""

    def bits(number: int) -> Array:
        return grid_of(number).view(torch.int16).numpy()

    first = bits(0)
    block = room_for(count, first[None])

    def fill(number: int) -> None:
        block[number] = bits(number) if number else first

    parallel_map(fill, range(count), label="Reading patches")
    return list(torch.from_numpy(block).view(torch.bfloat16))
