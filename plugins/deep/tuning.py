"""Fine-tune the last blocks of a vision transformer, on activations that are computed once."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np
import torch

from sketchseek import Array, ConfigError, batches, parallel_map, progress

from .backbone import pooled, run
from .network import Network, as_array, inference, one_thread

_STEP, _SHARE = 32, 8


def _last_blocks(model: Any, count: int) -> torch.nn.ModuleList:
    depth = getattr(model.config, "num_hidden_layers", None)
    stacks = [m for m in model.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == depth]
    if not (stacks and hasattr(model, "layernorm") and count <= len(stacks[0])):
        raise ConfigError(f"tuned_blocks: needs a vision transformer with {count} blocks or more")
    blocks: torch.nn.ModuleList = stacks[0][-count:]
    return blocks


def with_blocks(network: Network, count: int, weights: Mapping[str, Array]) -> Network:
    model = copy.deepcopy(network.model)
    _last_blocks(model, count).load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
    return attrs.evolve(network, model=model)


def tune(
    network: Network,
    pictures: Callable[[slice], Array],
    labels: Array,
    count: int,
    epochs: int,
    rate: float,
    seed: int,
) -> dict[str, Array]:
    """The weights of the last ``count`` blocks, after training them under a cosine classifier."""
    blocks = copy.deepcopy(_last_blocks(network.model, count)).float().requires_grad_()
    norm, device = copy.deepcopy(network.model.layernorm).float(), network.place.device

    def activate(rows: slice) -> tuple[torch.Tensor, torch.Tensor]:
        with inference():
            out = run(network, pictures(rows), output_hidden_states=True)
            return out.hidden_states[-count - 1].cpu().bfloat16(), pooled(out.last_hidden_state)

    parts = parallel_map(activate, batches(len(labels), _SHARE), label="Reading the frozen blocks")
    inputs: Sequence[torch.Tensor] = [row for states, _ in parts for row in states]
    frozen = torch.cat([vectors for _, vectors in parts])
    classes = torch.from_numpy(np.unique(labels, return_inverse=True)[1]).to(device)
    origin, spread = frozen.mean(0), frozen.std(0) + 1e-3
    # Starting from the class means keeps a random head's gradients from spoiling the blocks.
    means = [((frozen[classes == c] - origin) / spread).mean(0) for c in range(len(set(labels)))]
    head = torch.nn.functional.normalize(torch.stack(means)).requires_grad_()
    weights = [head, *blocks.parameters()]

    def gradients(size: int, rows: Array) -> tuple[torch.Tensor, ...]:
        one_thread()
        with network.place.autocast():
            states = torch.stack([inputs[row] for row in rows]).to(device).float()
            for block in blocks:
                states = block(states)
        vectors = torch.nn.functional.normalize((pooled(norm(states)) - origin) / spread)
        logits = 16 * vectors @ torch.nn.functional.normalize(head).T
        loss = torch.nn.functional.cross_entropy(
            logits, classes[rows], reduction="sum", label_smoothing=0.1
        )
        return torch.autograd.grad(loss / size, weights)

    rng, steps = np.random.default_rng(seed), batches(len(labels), _STEP)
    optimiser = torch.optim.AdamW([{"params": weights[:1]}, {"params": weights[1:]}], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [3e-3, rate], max(epochs * len(steps), 10), pct_start=0.2
    )
    with progress("Fine-tuning", epochs * len(steps)) as advance:
        for order in (rng.permutation(len(labels)) for _ in range(epochs)):
            for step in (order[rows] for rows in steps):
                shares = [step[rows] for rows in batches(len(step), _SHARE)]
                found = parallel_map(partial(gradients, len(step)), shares)
                for weight, *own in zip(weights, *found, strict=True):
                    weight.grad = sum(own[1:], own[0])
                optimiser.step()
                schedule.step()
                advance()
    return {name: as_array(weight) for name, weight in blocks.state_dict().items()}
