"""A small segmentation network on top of frozen patch features."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import torch
from torch.nn import functional

from sketchseek import Array, batches

from ..layouts.regions import PRESENT_AREA
from .network import Place, as_array, inference, one_thread

#: A patch is labelled in this many cells each way.
CELLS = 2
_STEP, _LEAST_STEPS = 4, 100
_DROPOUT = 0.2
_REACHES = (3, 7)
_PRESENCE_WEIGHT = 1.5


@attrs.frozen
class Head:
    """Mixes each patch with its surroundings and with the whole photo, then names its cells.

    It is a function of its weights, and draws from no global generator, so threads can train
    several at once and get the same results.
    """

    weights: Mapping[str, torch.Tensor]
    #: The first outputs compete with each other and with "unlabelled"; the rest are attributes.
    objects: int

    @classmethod
    def of(cls, arrays: Mapping[str, Array], objects: int, place: Place) -> Head:
        weights = {k: torch.tensor(v).to(place.device, place.dtype) for k, v in arrays.items()}
        return cls(weights, objects)

    def logits(self, grids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of unlabelled and the objects, and of attributes: ``(n, rows, columns, CELLS², …)``."""

        def linear(name: str, values: torch.Tensor) -> torch.Tensor:
            return functional.linear(values, self.weights[name], self.weights[f"{name}-bias"])

        state = linear("in", grids)
        state = state + linear("photo", functional.gelu(state).mean((1, 2), keepdim=True))
        for reach in _REACHES:
            own = torch.layer_norm(state, state.shape[-1:])
            both = torch.cat([own, _surroundings(own, reach)], -1)
            state = state + linear(f"down{reach}", functional.gelu(linear(f"up{reach}", both)))
        out = linear("out", functional.gelu(state)).reshape(*grids.shape[:3], CELLS**2, -1).float()
        return out[..., : self.objects + 1], out[..., self.objects + 1 :]


def _surroundings(grids: torch.Tensor, reach: int) -> torch.Tensor:
    """``avg_pool2d`` of square grids as two products, whose gradient is far quicker on a CPU."""
    band = grids.new_ones(grids.shape[1:3]).triu(-(reach // 2)).tril(reach // 2)
    return band @ (band @ grids.flatten(2)).view_as(grids) / reach**2


def chances(heads: Sequence[Head], grid: torch.Tensor) -> Array:
    """The heads' mean masks for one photo, ``(masks, CELLS × rows, CELLS × columns)``."""
    with inference():
        logits = [head.logits(grid[None].to(head.weights["in"])) for head in heads]
        each = [torch.cat([one.softmax(-1)[..., 1:], more.sigmoid()], -1) for one, more in logits]
        mean = torch.cat(each).mean(0)
        return as_array(functional.pixel_shuffle(mean.permute(3, 2, 0, 1), CELLS)[:, 0])


def _random_weights(channels: int, width: int, masks: int, seed: int) -> dict[str, torch.Tensor]:
    generator = torch.Generator().manual_seed(seed)
    shapes = {"in": (width, channels), "photo": (width, width)}
    for reach in _REACHES:
        shapes |= {f"up{reach}": (width, 2 * width), f"down{reach}": (width, width)}
    shapes["out"] = ((masks + 1) * CELLS**2, width)
    weights = {
        k: torch.randn(s, generator=generator) * 0.5 / s[1] ** 0.5 for k, s in shapes.items()
    }
    return weights | {f"{name}-bias": torch.zeros(shape[0]) for name, shape in shapes.items()}


def train_head(
    grids: Sequence[torch.Tensor],
    truths: Sequence[Array],
    objects: int,
    place: Place,
    width: int,
    epochs: int,
    seed: int,
    advance: Callable[[], None],
) -> dict[str, Array]:
    """``grids`` are ``(rows, columns, channels)``, and ``truths`` as :func:`chances` gives them."""
    one_thread()
    weights = _random_weights(grids[0].shape[-1], width, len(truths[0]), seed)
    head = Head({k: w.to(place.device).requires_grad_() for k, w in weights.items()}, objects)
    rng, steps = np.random.default_rng(seed), batches(len(grids), _STEP)
    passes = max(epochs, -(-_LEAST_STEPS // len(steps)))
    optimiser = torch.optim.AdamW(list(head.weights.values()), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, passes * len(steps), pct_start=0.1
    )
    for epoch in range(passes):
        order = rng.permutation(len(grids))
        for step in (order[rows] for rows in steps):
            inputs = torch.stack([grids[n] for n in step]).to(place.device, place.dtype)
            # Dropping whole features of a photo keeps the head from learning photos by heart.
            kept = (rng.random((len(step), 1, 1, inputs.shape[-1])) > _DROPOUT) / (1 - _DROPOUT)
            inputs *= torch.from_numpy(kept).to(inputs)
            with place.autocast():
                logits = head.logits(inputs)
            optimiser.zero_grad()
            _loss(*logits, np.stack([truths[n] for n in step])).backward()
            optimiser.step()
            schedule.step()
        if epoch < epochs:
            advance()
    return {name: as_array(weight).astype(np.float16) for name, weight in head.weights.items()}


def _loss(objects: torch.Tensor, attributes: torch.Tensor, truths: Array) -> Any:
    wanted = torch.from_numpy(truths).to(objects.device)[:, :, None]
    wanted = functional.pixel_unshuffle(wanted, CELLS).permute(0, 3, 4, 2, 1).float()
    shares, having = wanted.split([objects.shape[-1] - 1, attributes.shape[-1]], -1)  # type: ignore[no-untyped-call]
    presence = _presence_loss(objects.softmax(-1)[..., 1:].flatten(1, 3), shares.flatten(1, 3))
    shares = torch.cat([(1 - shares.sum(-1, keepdim=True)).clamp(min=0), shares], -1)
    errors = functional.binary_cross_entropy_with_logits(attributes, having, reduction="none")
    by_cell = errors.sum(-1) - (shares * objects.log_softmax(-1)).sum(-1)
    return by_cell.mean() + _PRESENCE_WEIGHT * presence


def _presence_loss(chances: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
    """Whether an object's surest cells say that it is there, so that small ones count too."""
    least = max(int(PRESENT_AREA * chances.shape[1]), 1)
    surest = chances.topk(2 * least, 1).values.mean(1).clamp(1e-4, 1 - 1e-4)
    return functional.binary_cross_entropy(surest, ((shares > 0.5).sum(1) >= least).float())
