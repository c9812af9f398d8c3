"""The layers of a transformer as OpenVINO operations, with weights in 8 bits."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from sketchseek import Array

from .checkpoint import Checkpoint
from .runtime import ops, ov

type Node = Any


def number(values: Any) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def reshaped(x: Node, *shape: int) -> Node:
    return ops.reshape(x, np.array(shape), special_zero=False)


def rows(x: Node, start: int, stop: int = 2**30) -> Node:
    return ops.slice(x, [start], [stop], [1], [0])


def affine(x: Node, weight: Array, bias: Array | float = 0, *, exact: bool = False) -> Node:
    """``x Wᵀ + b``. Unless it is to be exact, each row of W is rounded to 255 levels."""
    if exact:
        matrix = number(weight)
    else:
        step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-12) / 127
        levels = ops.constant(np.rint(weight / step).astype(np.int8))
        matrix = ops.convert(levels, "f32") * number(step)
    product = ops.matmul(x, matrix, False, True)
    return product + number(bias) if np.any(bias) else product


@attrs.frozen
class Layers:
    """Builds layers from a checkpoint's tensors by name. Their inputs are ``(tokens, width)``."""

    checkpoint: Checkpoint
    heads: int
    activation: str
    epsilon: float

    def tensors(self, name: str) -> tuple[Array, Array]:
        weight, bias = self.checkpoint[f"{name}.weight"], f"{name}.bias"
        return weight, self.checkpoint[bias] if bias in self.checkpoint else np.zeros(len(weight))

    def linear(self, x: Node, name: str, *, exact: bool = False) -> Node:
        return affine(x, *self.tensors(name), exact=exact)

    def norm(self, x: Node, name: str) -> Node:
        gain, shift = self.tensors(name)
        return self._standardised(x) * number(gain) + number(shift)

    def patches(self, name: str, side: int, mean: Any, spread: Any) -> tuple[Node, Node]:
        """The input for a uint8 RGB picture of this side, and the embeddings of its patches."""
        weight, bias = self.tensors(name)
        size = weight.shape[-1]
        picture = ops.parameter([side, side, 3], np.uint8)
        values = (ops.convert(picture, "f32") / number(255) - number(mean)) / number(spread)
        grid = reshaped(values, side // size, size, side // size, size * 3)
        flat = reshaped(ops.transpose(grid, [0, 2, 1, 3]), -1, size * size * 3)
        weight = weight.transpose(0, 2, 3, 1).reshape(len(weight), -1)
        return picture, affine(flat, weight, bias, exact=True)

    def blocks(self, x: Node, name: str, *, causal: bool = False, rotate: bool = False) -> Node:
        return [*self.each_block(x, name, causal=causal, rotate=rotate)][-1]

    def each_block(
        self, x: Node, name: str, *, causal: bool = False, rotate: bool = False
    ) -> Iterator[Node]:
        """The output of each block of an encoder that has its norms in front.

        A few large channels make rounding coarse for the rest. ``rotate`` spreads them over all
        channels, which changes nothing else (Ashkboos et al. 2024).
        """
        width = self.checkpoint.shape(f"{name}.layers.0.layer_norm1.weight")[0]
        basis = _rotation(width) if rotate else None
        x, depth = x if basis is None else affine(x, basis.T.copy(), exact=True), 0
        while f"{(block := f'{name}.layers.{depth}')}.mlp.fc1.weight" in self.checkpoint:
            # One product for all three rounds its input only once.
            names = [f"{block}.self_attn.{part}_proj" for part in "qkv"]
            projected = self._read(x, f"{block}.layer_norm1", names, basis)
            by_head = [
                ops.transpose(reshaped(part, 1, -1, self.heads, width // self.heads), [0, 2, 1, 3])
                for part in ops.split(projected, 1, 3).outputs()
            ]
            mixed = ops.scaled_dot_product_attention(*by_head, causal=causal)
            joined = reshaped(ops.transpose(mixed, [0, 2, 1, 3]), -1, width)
            x = x + self._write(joined, f"{block}.self_attn.out_proj", basis)
            x = x + self.perceptron(x, f"{block}.layer_norm2", f"{block}.mlp", basis)
            depth += 1
            yield x if basis is None else affine(x, basis, exact=True)

    def perceptron(self, x: Node, norm: str, name: str, basis: Array | None = None) -> Node:
        hidden = self._read(x, norm, [f"{name}.fc1"], basis)
        if self.activation == "quick_gelu":
            hidden = ops.swish(hidden, number(1.702))
        else:
            hidden = ops.gelu(hidden, "erf" if self.activation == "gelu" else "tanh")
        return self._write(hidden, f"{name}.fc2", basis)

    def _read(self, x: Node, norm: str, names: list[str], basis: Array | None) -> Node:
        weight, bias = map(np.concatenate, zip(*map(self.tensors, names), strict=True))
        if basis is None:
            return affine(self.norm(x, norm), weight, bias)
        gain, shift = self.tensors(norm)
        return affine(self._standardised(x), (weight * gain) @ basis, bias + weight @ shift)

    def _write(self, x: Node, name: str, basis: Array | None) -> Node:
        weight, bias = self.tensors(name)
        if basis is None:
            return affine(x, weight, bias)
        return affine(x, basis.T @ (weight - weight.mean(axis=0)), bias @ basis)

    def _standardised(self, x: Node) -> Node:
        return ops.mvn(x, np.array([-1]), True, self.epsilon, "inside_sqrt")


def _rotation(width: int) -> Array:
    """A random rotation that keeps the mean of the channels, so that norms commute with it."""
    rng = np.random.default_rng(0)
    first, second = (
        np.linalg.qr(np.column_stack([np.ones(width), rng.standard_normal((width, width - 1))]))[0]
        for _ in range(2)
    )
    return np.asarray(first @ second.T, np.float32)


def model(outputs: list[Node], inputs: list[Node]) -> Any:
    return ov.Model(outputs, inputs)
