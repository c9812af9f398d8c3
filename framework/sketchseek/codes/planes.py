"""Codes stored as bit planes, so that one machine operation serves hundreds of codes.

A block holds ``BLOCK`` codes as ``(planes, PLANE_WORDS)`` uint64. Plane ``8 j + i`` has bit i of
byte j of every code. The next planes have each code's count of zero bits, lowest bit first, and the
last plane is empty.
"""

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

# An odd number of cache lines, so that the same column of every plane fits the level 1 cache.
PLANE_WORDS = 72
BLOCK = 64 * PLANE_WORDS


def plane_count(bits: int) -> int:
    return bits + bits.bit_length() + 1


def block_count(codes: int) -> int:
    return -(-codes // BLOCK)


def empty_blocks(count: int, bits: int) -> Array:
    """Zeroed blocks that start on a cache line."""
    size = count * plane_count(bits) * PLANE_WORDS
    words = np.zeros(size + 8, np.uint64)
    skip = -words.ctypes.data % 64 // 8
    return words[skip : skip + size].reshape(count, plane_count(bits), PLANE_WORDS)


def to_block(codes: Array, block: Array) -> None:
    """Fill a block from at most ``BLOCK`` packed codes."""
    width = codes.shape[1]
    rows = np.zeros((BLOCK, width + 4), np.uint8)
    rows[: len(codes), :width] = codes
    zeros = 8 * width - np.einsum("ij->i", np.bitwise_count(rows), dtype=np.uint32)
    rows[:, width:] = zeros.astype("<u4").view(np.uint8).reshape(-1, 4)
    _transpose(rows, block[:-1].view(np.uint8))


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
    for column in range((len(planes) + 7) // 8):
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
            for bit in range(min(8, len(planes) - 8 * column)):
                planes[8 * column + bit, group] = word >> 8 * bit & 255
