"""Codes stored as bit planes, so that one machine operation serves hundreds of codes.

A block holds ``BLOCK`` codes as ``(planes, PLANE_WORDS)`` uint64. Plane ``8 j + i`` has bit i of
byte j of every code. The next planes have each code's count of zero bits, lowest bit first, and the
last plane is empty. The counts of some prefixes of the codes may follow, each in as many planes.
"""

from collections.abc import Sequence
from math import prod

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel
from sketchseek.runtime.threads import batches, parallel_map

# An odd number of cache lines, so that the same column of every plane fits the level 1 cache.
PLANE_WORDS = 72
BLOCK = 64 * PLANE_WORDS


def digit_count(bits: int) -> int:
    """The planes of one count, with the empty one. They hold any number under twice the bits."""
    return bits.bit_length() + 1


def plane_count(bits: int) -> int:
    return bits + digit_count(bits)


def block_count(codes: int) -> int:
    return -(-codes // BLOCK)


def empty_planes(*shape: int) -> Array:
    """Zeros of the shape ``(*shape, PLANE_WORDS)`` that start on a cache line."""
    size = prod(shape) * PLANE_WORDS
    words = np.zeros(size + 8, np.uint64)
    skip = -words.ctypes.data % 64 // 8
    return words[skip : skip + size].reshape(*shape, PLANE_WORDS)


def fill_blocks(blocks: Array, codes: Array, prefixes: Sequence[int] = ()) -> None:
    """``prefixes`` are the lengths in bytes of those that get a count too."""
    width, lengths = codes.shape[1], [codes.shape[1], *prefixes]
    bits, digits = 8 * width, np.arange(digit_count(8 * width))
    # Each count is transposed as four more bytes of the code.
    kept = np.concatenate([np.arange(bits), *(bits + 32 * n + digits for n in range(len(lengths)))])

    def fill(own: slice) -> None:
        rows = np.zeros((BLOCK, width + 4 * len(lengths)), np.uint8)
        rows[: own.stop - own.start, :width] = codes[own]
        ones, zeros = np.bitwise_count(rows), rows[:, width:].view("<u4")
        for place, length in enumerate(lengths):
            zeros[:, place] = 8 * length - np.einsum("ij->i", ones[:, :length], dtype=np.uint32)
        planes = np.empty((8 * rows.shape[1], PLANE_WORDS), np.uint64)
        _transpose(rows, planes.view(np.uint8))
        blocks[own.start // BLOCK] = planes[kept]

    parallel_map(fill, batches(len(codes), BLOCK))


@kernel
def codes_of(blocks: Array, width: int, ids: Array) -> Array:
    """The packed codes with these ids."""
    out = np.zeros((len(ids), width), np.uint8)
    for row in range(len(ids)):
        block, slot = divmod(ids[row], BLOCK)
        for plane in range(8 * width):
            bit = blocks[block, plane, slot >> 6] >> np.uint64(slot & 63) & np.uint64(1)
            out[row, plane >> 3] |= bit << np.uint64(plane & 7)
    return out


def to_flags(chosen: Array) -> Array:
    """One bit for each code, as ``(blocks, PLANE_WORDS)`` uint64."""
    flags = np.zeros((block_count(len(chosen)), PLANE_WORDS), np.uint64)
    packed = np.packbits(chosen, bitorder="little")
    flags.reshape(-1).view(np.uint8)[: len(packed)] = packed
    return flags


@kernel
def _transpose(rows: Array, planes: Array) -> None:
    """Eight bytes of eight codes at a time, as an 8 × 8 matrix of bits in one word."""
    for column in range(rows.shape[1]):
        for group in range(len(rows) // 8):
            word = np.int64(0)
            for code in range(8):
                word |= np.int64(rows[8 * group + code, column]) << 8 * code
            swap = (word ^ word >> 7) & 0x00AA00AA00AA00AA
            word ^= swap ^ swap << 7
            swap = (word ^ word >> 14) & 0x0000CCCC0000CCCC
            word ^= swap ^ swap << 14
            swap = (word ^ word >> 28) & 0x00000000F0F0F0F0
            word ^= swap ^ swap << 28
            for bit in range(8):
                planes[8 * column + bit, group] = word >> 8 * bit & 255
