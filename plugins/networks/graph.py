"""The layers of a transformer as OpenVINO operations, with weights in 8 bits."""

from collections.abc import Iterator
from functools import reduce
from math import gcd
from typing import Any

import attrs
import numpy as np

from sketchseek import Array

from .checkpoint import Checkpoint
from .runtime import lacks_vnni, ops, ov

type Node = Any

# So many channels are mixed before the graph rounds them.
_MIXED = 32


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


def _integer_affine(x: Node, weight: Array, bias: Array, *, is_rotated: bool) -> Node:
    """``x Wᵀ + b`` as a product of bytes, for CPUs on which OpenVINO does not round ``x`` itself.

    Each token has one scale, so its channels are first mixed by a Hadamard transform. It is a 1 × 1
    convolution because OpenVINO's AVX2 kernel for that is twice as fast as its matrix product.
    """
    count, width = weight.shape
    if not is_rotated:
        mixing = _hadamard(size := gcd(width, _MIXED))
        x = reshaped(ops.matmul(reshaped(x, -1, size), number(mixing), False, True), -1, width)
        weight = (weight.reshape(-1, size) @ mixing.T).reshape(count, width)
    # AVX2 adds neighbouring products in 16 bits, which they fit if their weights' sum fits in 8.
    sums = weight[:, ::2] + weight[:, 1::2]
    step = np.maximum(np.abs(weight).max(axis=1), np.abs(sums).max(axis=1)) / 127 + 1e-12
    levels = np.rint(weight / step[:, None]).astype(np.int8)
    step = step[:, None, None] / 127
    largest = ops.reduce_max(ops.abs(x), np.array([1]), True) + number(1e-12)
    unsigned = ops.fake_quantize(x / largest, *map(number, (-128 / 127, 1, 0, 255)), 256)
    picture = ops.transpose(reshaped(unsigned, 1, 1, -1, width), [0, 3, 1, 2])
    kernel = ops.convert(ops.constant(levels[..., None, None]), "f32") * number(step[:, None])
    product = ops.convolution(picture, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    product = product + number([-128 * step * levels.sum(axis=1)[:, None, None]])
    return reshaped(ops.transpose(product, [0, 2, 3, 1]), -1, count) * largest + number(bias)


def _hadamard(size: int) -> Array:
    """Orthogonal, with random signs so that a constant is spread out too."""
    signs = np.random.default_rng(0).choice([-1, 1], size)
    matrix = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * (size.bit_length() - 1))
    return np.asarray(matrix * signs / size**0.5, np.float32)


def _in_block(x: Node, weight: Array, bias: Array, *, is_rotated: bool = False) -> Node:
    """A product inside a block. Those of a detector's heads are too sensitive to be rounded."""
    if lacks_vnni():
        return _integer_affine(x, weight, bias, is_rotated=is_rotated)
    return affine(x, weight, bias)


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
        elif self.activation != "gelu" and lacks_vnni():
            # The same function, as OpenVINO's own is slow where it cannot be fused with a product.
            cubic = hidden * (hidden * hidden * number(0.044715) + number(1))
            hidden = hidden * ops.sigmoid(cubic * number((8 / np.pi) ** 0.5))
        else:
            hidden = ops.gelu(hidden, "erf" if self.activation == "gelu" else "tanh")
        return self._write(hidden, f"{name}.fc2", basis)

    def _read(self, x: Node, norm: str, names: list[str], basis: Array | None) -> Node:
        weight, bias = map(np.concatenate, zip(*map(self.tensors, names), strict=True))
        if basis is None:
            return _in_block(self.norm(x, norm), weight, bias)
        gain, shift = self.tensors(norm)
        weight, bias = (weight * gain) @ basis, bias + weight @ shift
        return _in_block(self._standardised(x), weight, bias, is_rotated=True)

    def _write(self, x: Node, name: str, basis: Array | None) -> Node:
        weight, bias = self.tensors(name)
        if basis is None:
            return _in_block(x, weight, bias)
        return _in_block(x, basis.T @ (weight - weight.mean(axis=0)), bias @ basis)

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
