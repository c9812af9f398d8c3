"""Load a checkpoint once, on the right device, and feed it pictures."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np
import torch
import transformers

from sketchseek import Array, ConfigError, ModelError, progress

from .checkpoints import folder_of, weights_digest

_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
_loading = threading.Lock()


@attrs.frozen
class Place:
    device: torch.device
    dtype: torch.dtype

    @classmethod
    @cache
    def choose(cls, device: str, precision: str) -> Self:
        if device == "cuda" and not torch.cuda.is_available():
            raise ConfigError("device: is cuda, and torch finds no CUDA device here")
        on_gpu = device != "cpu" and torch.cuda.is_available()
        if precision == "auto":
            is_native = (
                torch.cuda.is_bf16_supported(including_emulation=False)
                if on_gpu
                else torch.cpu._is_avx512_bf16_supported()
            )
            precision = "bfloat16" if is_native else "float32"
        return cls(torch.device("cuda" if on_gpu else "cpu"), getattr(torch, precision))

    def autocast(self) -> Any:
        """For training, where the weights themselves stay in float32."""
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


def one_thread() -> None:
    """Callers bring their own threads, and results must not depend on how many."""
    if torch.get_num_threads() != 1:  # setting it drops torch's compiled kernels
        torch.set_num_threads(1)


@contextmanager
def inference() -> Iterator[None]:
    one_thread()
    with torch.no_grad():
        yield


def as_array(tensor: torch.Tensor) -> Array:
    return tensor.detach().float().cpu().numpy()


@attrs.frozen(eq=False)
class Network:
    """A transformers model with the colour statistics that it expects."""

    model: Any
    place: Place
    mean: torch.Tensor
    spread: torch.Tensor
    fingerprint: str
    #: What models that sketchseek 0.1.0 trained know their weights by.
    sampled_fingerprint: str

    def pixels(self, pictures: Array) -> torch.Tensor:
        """Its input, from ``(n, 1 or 3, height, width)`` values from 0 to 1."""
        values = (torch.from_numpy(np.asarray(pictures, np.float32)) - self.mean) / self.spread
        return values.to(self.place.device, self.place.dtype)


def load(checkpoint: str, place: Place, build: Callable[..., Any]) -> Network:
    """``build(checkpoint, **options)`` gives the model, as ``from_pretrained`` does."""
    with _loading:
        folder = folder_of(checkpoint)
        files = {file: file.stat() for file in folder.iterdir()}
        stamps = frozenset((file, s.st_ctime_ns, s.st_mtime_ns) for file, s in files.items())
        return _load(checkpoint, place, build, stamps)


@lru_cache(4)
def _load(checkpoint: str, place: Place, build: Callable[..., Any], _stamps: object) -> Network:
    with progress(f"Loading {checkpoint}"), hub_errors(checkpoint) as folder:
        options = {"use_safetensors": True, "trust_remote_code": False, "dtype": torch.float32}
        model = build(folder, **options).eval().requires_grad_(False)
    settings = Path(folder, "preprocessor_config.json")
    colours = _IMAGENET | (json.loads(settings.read_bytes()) if settings.exists() else {})
    mean, spread = (torch.tensor(colours[key]).reshape(-1, 1, 1) for key in _IMAGENET)
    # Sorted by value, so that it survives transformers renaming the weights.
    samples = sorted(p.flatten()[:16].numpy().tobytes() for p in model.parameters() if p.ndim == 4)
    fingerprints = weights_digest(Path(folder)), hashlib.sha256(b"".join(samples)).hexdigest()[:16]
    if place == Place(torch.device("cpu"), torch.bfloat16) and model._supports_attention_backend:
        model.set_attn_implementation("sketchseek")
    return Network(model.to(place.device, place.dtype), place, mean, spread, *fingerprints)


def label_names(checkpoint: str) -> dict[int, str]:
    """A checkpoint's classes, without the placeholders and the tails of synonyms that some have."""
    with hub_errors(checkpoint) as name:
        labels = transformers.PreTrainedConfig.get_config_dict(name)[0].get("id2label")
        if not labels:
            raise ValueError("its config.json names no classes")
    plain = {int(key): re.split("[,;]", text)[0].strip().lower() for key, text in labels.items()}
    return {key: text for key, text in plain.items() if text not in ("n/a", "background", "")}


@contextmanager
def hub_errors(checkpoint: str) -> Iterator[str]:
    """Gives the folder to load, and keeps transformers' own reports off the user's terminal."""
    logging = transformers.utils.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield str(folder_of(checkpoint))
    except (OSError, ValueError, ImportError) as error:
        raise ModelError(f"the checkpoint {checkpoint!r} cannot be loaded: {error}") from error
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None = None,
    scaling: float | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Plain products, which on a CPU in bfloat16 are several times faster than torch's own."""
    query = query * (scaling or query.shape[-1] ** -0.5)
    masks = (
        [None] * len(query)
        if attention_mask is None
        else attention_mask.expand(len(query), -1, -1, -1)
    )
    mixed = []
    for q, k, v, mask in zip(query, key, value, masks, strict=True):  # one at a time stays in cache
        scores = q.contiguous() @ k.contiguous().transpose(1, 2)
        mixed.append(
            ((scores if mask is None else scores + mask).softmax(-1) @ v.contiguous()).transpose(
                0, 1
            )
        )
    return torch.stack(mixed), None


transformers.AttentionInterface.register("sketchseek", _attend)
