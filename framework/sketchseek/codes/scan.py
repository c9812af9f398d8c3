"""Hamming distances from bit planes.

Let a code have z zero bits, and s ones in the planes where the query has its rarer bit value. Then
its distance is a constant plus or minus ``2 s + z``. So a query reads at most half of the planes,
adds them with carry-save adders for 512 codes at once, and compares the sums to its limit before
it looks at any one code.
"""

from functools import cache
from typing import Any

import numpy as np

from sketchseek.codes.lanes import (
    WORDS,
    any_set,
    bit_count,
    load,
    prefetch,
    registers,
    repeat,
    store,
    trailing_zeros,
)
from sketchseek.codes.nearest import LIMIT, empty_keepers, offer
from sketchseek.codes.planes import BLOCK, PLANE_WORDS, plane_count
from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

_GROUP = 16
_TOO_FEW_TO_HIDE_MEMORY = 3


def plan_queries(queries: Array) -> tuple[Array, Array]:
    """For each query, the offsets of its planes, and ``groups of them, sign, constant``."""
    bits = 8 * queries.shape[1]
    offsets = np.full((len(queries), bits // 2 + _GROUP), (plane_count(bits) - 1) * PLANE_WORDS)
    terms = np.empty((len(queries), 3), np.int64)
    _plan(np.unpackbits(queries, axis=1, bitorder="little"), offsets, terms)
    return offsets.astype(np.uint32), terms


@kernel
def _plan(flags: Array, offsets: Array, terms: Array) -> None:
    bits = flags.shape[1]
    for query in range(len(flags)):
        ones = count = 0
        for plane in range(bits):
            ones += flags[query, plane]
        rarer = 2 * ones <= bits
        for plane in range(bits):
            if flags[query, plane] == rarer:
                offsets[query, count] = plane * PLANE_WORDS
                count += 1
        sign = -1 if rarer else 1
        terms[query, 0] = (count + _GROUP - 1) // _GROUP
        terms[query, 1], terms[query, 2] = sign, ones - sign * bits


def scan(
    blocks: Array, live: Array, first_id: int, bits: int, plan: tuple[Array, Array], k: int
) -> Array:
    """Each query's keys of its k nearest live codes, and maybe some more."""
    tallies, keys = empty_keepers(len(plan[0]), k, bits)
    # 2 s + z is under twice the bits. As a tuple's length, its digits are known to the compiler.
    digits = (0,) * max(bits.bit_length() + 1, 5)
    _scan(blocks, live, first_id, bits, *plan, digits, _zero_masks(len(digits)), k, tallies, keys)
    return keys


@kernel
def all_distances(words: Array, queries: Array) -> Array:
    """From each row of uint64 queries to each column of words."""
    found = np.zeros((len(queries), words.shape[1]), np.int16)
    for query in range(len(queries)):
        row = found[query]
        for part in range(len(words)):
            own, asked = words[part], queries[query, part]
            for code in range(len(own)):
                row[code] += bit_count(own[code] ^ asked)
    return found


@cache
def _zero_masks(digits: int) -> Array:
    """For each number, a word of ones for each binary digit of it that is 0."""
    return np.asarray((np.arange(2**digits)[:, None] >> np.arange(digits) & 1) - 1)


@kernel
def _scan(
    blocks: Array,
    live: Array,
    first_id: int,
    bits: int,
    offsets: Array,
    terms: Array,
    digits: tuple[int, ...],
    zero_masks: Array,
    k: int,
    tallies: Array,
    keys: Array,
) -> None:
    planes, found = blocks.shape[1], np.empty((len(digits) + 1) * WORDS, np.uint64)
    sums, words = registers(digits), blocks.reshape(-1)
    # The columns cut across the planes, which no hardware prefetcher would follow. So the next
    # block is fetched a few lines at a time while this one is worked on.
    lines = _lines_read(offsets, terms, bits, planes)
    stride = len(lines) // (len(terms) * PLANE_WORDS // WORDS) + 1
    for block in range(len(blocks)):
        start, fetched = block * planes * PLANE_WORDS, 0
        if len(terms) <= _TOO_FEW_TO_HIDE_MEMORY:
            found[0], fetched = _touch(words, start, lines), len(lines)
        for column in range(0, PLANE_WORDS, WORDS):
            alive = load(live, block * PLANE_WORDS + column)
            for query in range(len(terms) if any_set(alive) else 0):
                for line in range(fetched, min(fetched + stride, len(lines))):
                    prefetch(words, start + planes * PLANE_WORDS + lines[np.uint64(line)])
                fetched += stride
                groups, sign, constant = terms[query, 0], terms[query, 1], terms[query, 2]
                # Starting from z adds it for free.
                for digit in range(len(digits)):
                    plane = min(bits + digit, planes - 1)
                    store(sums, digit * WORDS, load(words, start + column + plane * PLANE_WORDS))
                for group in range(groups):
                    carry = _add_group(sums, words, start + column, offsets, query, group)
                    for digit in range(5, len(digits)):
                        before = load(sums, digit * WORDS)
                        store(sums, digit * WORDS, before ^ carry)
                        carry = before & carry

                # A code is near if its sum reaches this (sign −1), or if it does not (sign +1).
                least = sign * (tallies[query, LIMIT] - constant) + (sign < 0)
                least, reaches = min(max(least, 0), len(zero_masks) - 1), repeat(-1)
                for digit in range(len(digits)):
                    own = load(sums, digit * WORDS)
                    is_zero = repeat(zero_masks[np.uint64(least), digit])
                    reaches = (own & is_zero) | (reaches & (own | is_zero))
                near = alive & (reaches ^ repeat(-(sign > 0)))
                if any_set(near):
                    store(found, 0, near)
                    for digit in range(len(digits)):
                        store(found, (digit + 1) * WORDS, load(sums, digit * WORDS))
                    item = first_id + block * BLOCK + 64 * column
                    _offer_all(found, digits, sign, constant, item, query, k, tallies, keys)


@kernel
def _touch(words: Array, start: int, lines: Array) -> np.uint64:
    """Real reads, in order, stream at twice the speed of hints. Store the result, to keep them."""
    touched = np.uint64(0)
    for line in range(len(lines)):
        touched ^= words[np.uint64(start + lines[line])]
    return touched


@kernel(inline=True)
def _offer_all(
    found: Array,
    digits: tuple[int, ...],
    sign: int,
    constant: int,
    first: int,
    query: int,
    k: int,
    tallies: Array,
    keys: Array,
) -> None:
    """``found`` has the flags of the near codes, and then the digits of all the sums."""
    for lane in range(WORDS):
        rest = found[lane]
        while rest:
            place, total = trailing_zeros(rest), np.uint64(0)
            rest &= rest - np.uint64(1)
            for digit in range(len(digits)):
                bit = found[(digit + 1) * WORDS + lane] >> place & np.uint64(1)
                total |= bit << np.uint64(digit)
            item = first + 64 * lane + np.int64(place)
            offer(tallies, keys, query, k, constant + sign * np.int64(total), item)


@kernel
def _lines_read(offsets: Array, terms: Array, bits: int, planes: int) -> Array:
    """The offset in a block of each cache line that these queries read."""
    is_read = np.zeros((planes, PLANE_WORDS // 8), np.bool_)
    is_read[bits:] = True
    for query in range(len(terms)):
        for slot in range(_GROUP * terms[query, 0]):
            is_read[offsets[query, slot] // PLANE_WORDS] = True
    return 8 * np.flatnonzero(is_read)


@kernel(inline=True)
def _full_add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """The carry and the sum."""
    odd = b ^ c
    return (b & c) | (odd & a), odd ^ a


@kernel(inline=True)
def _add_four(
    ones: Any, twos: Any, words: Array, start: int, offsets: Array, query: int, at: int
) -> Any:
    a = load(words, start + offsets[query, np.uint64(at)])
    b = load(words, start + offsets[query, np.uint64(at + 1)])
    first, ones = _full_add(ones, a, b)
    a = load(words, start + offsets[query, np.uint64(at + 2)])
    b = load(words, start + offsets[query, np.uint64(at + 3)])
    second, ones = _full_add(ones, a, b)
    fours, twos = _full_add(twos, first, second)
    return fours, twos, ones


@kernel(inline=True)
def _add_group(sums: Any, words: Array, start: int, offsets: Array, query: int, group: int) -> Any:
    """Add twice each of 16 planes to digits 1 to 4 of the sums, and give the carry."""
    ones, twos = load(sums, WORDS), load(sums, 2 * WORDS)
    fours, eights, at = load(sums, 3 * WORDS), load(sums, 4 * WORDS), _GROUP * group
    a, twos, ones = _add_four(ones, twos, words, start, offsets, query, at)
    b, twos, ones = _add_four(ones, twos, words, start, offsets, query, at + 4)
    first, fours = _full_add(fours, a, b)
    a, twos, ones = _add_four(ones, twos, words, start, offsets, query, at + 8)
    b, twos, ones = _add_four(ones, twos, words, start, offsets, query, at + 12)
    second, fours = _full_add(fours, a, b)
    carry, eights = _full_add(eights, first, second)
    store(sums, WORDS, ones)
    store(sums, 2 * WORDS, twos)
    store(sums, 3 * WORDS, fours)
    store(sums, 4 * WORDS, eights)
    return carry
