"""Hamming distances from bit planes.

Let a code have z zero bits, and s ones in the planes where the query has its rarer bit value. Then
its distance is a constant plus or minus ``2 s + z``. So a query reads at most half of the planes,
adds them with carry-save adders for 512 codes at once, and compares the sums to its limit before
it looks at any one code.

The same holds for a prefix of the codes, whose distance is a lower bound. Once a query has found
near codes, a prefix rules out nearly all others, and the few that are left are compared whole.
"""

from functools import cache
from typing import Any, Self

import attrs
import numpy as np

from sketchseek.codes.lanes import (
    WORDS,
    any_set,
    bit_count,
    load,
    pointer,
    prefetch,
    registers,
    repeat,
    store,
    trailing_zeros,
)
from sketchseek.codes.nearest import LIMIT, empty_keepers, offer
from sketchseek.codes.planes import (
    BLOCK,
    PLANE_WORDS,
    block_count,
    digit_count,
    empty_planes,
    fill_blocks,
    to_flags,
)
from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

_GROUP = 16
_TOO_FEW_TO_HIDE_MEMORY, _BLOCKS_TOUCHED = 3, 3
_PREFIX_EIGHTHS = 7, 6, 5, 4
# A query that leaves more codes of a block than this takes a longer prefix, for so many blocks.
_TOO_MANY_LEFT, _BLOCKS_TO_WAIT = 24, 16
# So many standard deviations under the mean, independent bits leave a third of that.
_DEVIATIONS = 2.8
# A query's plan. Level 0 is the whole code, and each further level a shorter prefix.
_LEVEL, _GROUPS, _SIGN, _CONSTANT, _DEEPEST, _LEFT, _PLAN = range(7)


@attrs.frozen(eq=False)
class Planes:
    """Blocks of bit planes, with a bit in ``live`` for each code that counts.

    Attributes
    ----------
    prefixes : tuple of int
        The lengths in bits, longest first, of those whose counts the blocks hold.
    rows : uint64 array or None
        With prefixes, the same codes as a row of words each.
    """

    blocks: Array
    live: Array
    bits: int
    prefixes: tuple[int, ...] = ()
    rows: Array | None = None

    @classmethod
    def of(cls, codes: Array) -> Self:
        """Laid out for speed, and not to be added to.

        Each plane is one run of memory. From short runs, the processor would fetch on into the
        planes that a query skips.
        """
        width = codes.shape[1]
        prefixes = sorted({width * n // 8 for n in _PREFIX_EIGHTHS} - {0}, reverse=True)
        planes, count = 8 * width + digit_count(8 * width) * (1 + len(prefixes)), len(codes)
        # An odd number of blocks keeps each plane an odd number of cache lines from the next.
        blocks = empty_planes(planes, block_count(count) | 1).swapaxes(0, 1)[: block_count(count)]
        fill_blocks(blocks, codes, prefixes)
        live = to_flags(np.ones(count, np.bool_))
        return cls(blocks, live, 8 * width, tuple(8 * n for n in prefixes), as_words(codes))

    def scan(self, span: slice, queries: Array, k: int) -> Array:
        """For each query's words, keys of its k nearest codes in some blocks, and maybe more."""
        count, lengths = len(queries), (self.bits, *self.prefixes)
        # As a tuple's length, the number of digits is known to the compiler.
        digits = (0,) * digit_count(self.bits)
        kind = np.uint32 if self.blocks.size < 2**31 else np.int64
        offsets = np.empty((count, len(digits) + 2 * _GROUP + self.bits // 2), kind)
        tallies, keys = empty_keepers(count, k, self.bits)
        codes = self.blocks[span], self.live[span], span.start * BLOCK, self.rows
        plans = np.full((count, _PLAN), -1)
        _scan(*codes, queries, *_tables(lengths), digits, offsets, plans, k, tallies, keys)
        return keys


def as_words(codes: Array) -> Array:
    padded = np.zeros((len(codes), codes.shape[1] + -codes.shape[1] % 8), np.uint8)
    padded[:, : codes.shape[1]] = codes
    return padded.view("<u8")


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
def _tables(lengths: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Each level's length, each limit's deepest level, and a mask for each 0 in each number."""
    each, digits = np.array(lengths), digit_count(lengths[0])
    workable = (each[1:] - _DEVIATIONS * np.sqrt(each[1:])) / 2
    levels = np.sum(np.arange(lengths[0] + 2)[:, None] <= workable, axis=1)
    return each, levels, (np.arange(2**digits)[:, None] >> np.arange(digits) & 1) - 1


@kernel
def _scan(
    blocks: Array,
    live: Array,
    first_id: int,
    rows: Array | None,
    queries: Array,
    lengths: Array,
    levels: Array,
    zero_masks: Array,
    digits: tuple[int, ...],
    offsets: Array,
    plans: Array,
    k: int,
    tallies: Array,
    keys: Array,
) -> None:
    sums, found = registers(digits), np.empty((len(digits) + 1) * WORDS, np.uint64)
    block_step, plane_step = blocks.strides[0] // 8, blocks.strides[1] // 8
    counts = -(-len(digits) // _GROUP)  # the groups of a query's offsets that are for its count
    # The flags of the codes that prefixes leave in a block, and which words of them have any.
    left = np.empty(len(queries) * PLANE_WORDS, np.uint64)
    places = np.empty(len(left) + 1, np.uint64)
    # Planes that lie far apart would miss the TLB, so many queries share a copy of each column.
    are_few = len(queries) <= _TOO_FEW_TO_HIDE_MEMORY
    is_copied = plane_step > PLANE_WORDS and not are_few
    copy = np.empty((blocks.shape[1] + 1) * WORDS, np.uint64)
    copy, step = copy[-np.int64(copy.ctypes.data) % 64 // 8 :], WORDS if is_copied else plane_step
    store(copy, (blocks.shape[1] - 1) * WORDS, repeat(0))
    for block in range(len(blocks)):
        start, first = block * block_step, first_id + block * BLOCK
        lowest, highest = len(lengths), 0
        for query in range(len(queries)):
            if plans[query, _LEFT] > _TOO_MANY_LEFT:
                plans[query, _DEEPEST] = plans[query, _LEVEL] - 1
            elif block % _BLOCKS_TO_WAIT == 0:
                plans[query, _DEEPEST] += 1 if block else len(lengths)
            level = min(levels[tallies[query, LIMIT]], plans[query, _DEEPEST])
            if level != plans[query, _LEVEL]:
                _plan(queries, query, lengths, level, len(digits), step, offsets, plans)
            lowest, highest, plans[query, _LEFT] = min(lowest, level), max(highest, level), 0

        # The columns cut across the planes, which no hardware prefetcher would follow. So the next
        # block is fetched a few planes at a time while this one is worked on.
        read, fetched = lengths[lowest], 0
        wanted, skip = read + (highest + 1 - lowest) * len(digits), lowest * len(digits)
        stride, skip = wanted // (len(queries) * PLANE_WORDS // WORDS) + 1, skip + lengths[0] - read
        if are_few:
            stride = 0
            for query in range(len(queries) if block % _BLOCKS_TOUCHED == 0 else 0):
                found[0] ^= _touch(blocks, block, offsets, query, counts + plans[query, _GROUPS])

        for column in range(0, PLANE_WORDS, WORDS):
            alive, here = load(live, block * PLANE_WORDS + column), pointer(blocks, start + column)
            if rows is None and not any_set(alive):
                continue
            if is_copied:
                for number in range(wanted):
                    plane = number + skip * (number >= read)
                    store(copy, plane * WORDS, load(here, plane * plane_step))
                here = pointer(copy, 0)
            for query in range(len(queries)):
                due = min(fetched + stride, wanted)
                while fetched < due:
                    plane, fetched = fetched + skip * (fetched >= read), fetched + 1
                    for word in range(0, PLANE_WORDS, WORDS):
                        prefetch(blocks, start + block_step + plane * plane_step + word)
                _add(sums, digits, here, offsets, query, plans[query, _GROUPS])
                sign, constant = plans[query, _SIGN], plans[query, _CONSTANT]
                # A code is near if its sum reaches this (sign −1), or if it does not (sign +1).
                least = sign * (tallies[query, LIMIT] - constant) + (sign < 0)
                least, reaches = min(max(least, 0), len(zero_masks) - 1), repeat(-1)
                for digit in range(len(digits)):
                    own = load(sums, digit * WORDS)
                    is_zero = repeat(zero_masks[np.uint64(least), digit])
                    reaches = (own & is_zero) | (reaches & (own | is_zero))
                near = alive & (reaches ^ repeat(-(sign > 0)))
                if rows is not None and plans[query, _LEVEL]:
                    store(left, query * PLANE_WORDS + column, near)
                elif any_set(near):
                    store(found, 0, near)
                    for digit in range(len(digits)):
                        store(found, (digit + 1) * WORDS, load(sums, digit * WORDS))
                    item = first + 64 * column
                    _offer_all(found, digits, sign, constant, item, query, k, tallies, keys)
        if rows is not None:
            _offer_left(left, places, rows, first, queries, plans, k, tallies, keys)


@kernel(inline=True)
def _add(
    sums: Any, digits: tuple[int, ...], here: Any, offsets: Array, query: int, groups: int
) -> None:
    """Set the sums to ``2 s + z``. Starting from z adds it for free."""
    counts = -(-len(digits) // _GROUP)
    for digit in range(len(digits) - 1):
        store(sums, digit * WORDS, load(here, offsets[query, digit]))
    store(sums, (len(digits) - 1) * WORDS, repeat(0))
    for group in range(counts, counts + groups):
        carry = _add_group(sums, here, offsets, query, group)
        for digit in range(5, len(digits)):
            before = load(sums, digit * WORDS)
            store(sums, digit * WORDS, before ^ carry)
            carry = before & carry


@kernel
def _plan(
    queries: Array,
    query: int,
    lengths: Array,
    level: int,
    digits: int,
    step: int,
    offsets: Array,
    plans: Array,
) -> None:
    """Note the offsets of the planes of z and then of s, each filled up with the empty plane."""
    bits, last, ones = lengths[level], lengths[0] + len(lengths) * digits - 1, 0
    for slot in range(offsets.shape[1]):
        is_digit = slot < digits and bits >> slot
        plane = lengths[0] + level * digits + slot if is_digit else last
        offsets[query, slot] = plane * step
    for plane in range(bits):
        ones += _bit(queries, query, plane)
    rarer = 2 * ones <= bits
    first = slot = digits + -digits % _GROUP
    for plane in range(bits):
        is_read = _bit(queries, query, plane) == rarer
        offsets[query, slot] = (plane if is_read else last) * step
        slot += is_read
    sign = -1 if rarer else 1
    plans[query, _LEVEL], plans[query, _GROUPS] = level, (slot - first + _GROUP - 1) // _GROUP
    plans[query, _SIGN], plans[query, _CONSTANT] = sign, ones - sign * bits


@kernel(inline=True)
def _bit(words: Array, row: int, number: int) -> Any:
    return np.int64(words[row, number >> 6]) >> (number & 63) & 1


@kernel
def _touch(blocks: Array, first: int, offsets: Array, query: int, groups: int) -> Any:
    """Real reads of a few runs at a time stream faster than hints. Keep the result, or they go."""
    touched = np.uint64(0)
    for group in range(groups):
        for block in range(first, min(first + _BLOCKS_TOUCHED, len(blocks))):
            for word in range(0, PLANE_WORDS, WORDS):
                here = pointer(blocks, block * (blocks.strides[0] // 8) + word)
                for slot in range(_GROUP):
                    touched ^= here[offsets[query, np.uint64(_GROUP * group + slot)]]
    return touched


@kernel
def _offer_left(
    left: Array,
    places: Array,
    rows: Array,
    first: int,
    queries: Array,
    plans: Array,
    k: int,
    tallies: Array,
    keys: Array,
) -> None:
    """It touches all the rows first, so that they come from memory side by side."""
    kept, words = np.uint64(0), np.uint64(PLANE_WORDS)
    for row in range(len(queries)):
        for word in range(PLANE_WORDS if plans[row, _LEVEL] else 0):
            places[kept] = row * PLANE_WORDS + word
            kept += np.uint64(left[row * PLANE_WORDS + word] != 0)
    for place in places[:kept]:
        item = first + 64 * np.int64(place % words) + np.int64(trailing_zeros(left[place]))
        places[-1] ^= rows[np.uint64(item), 0]
    for place in places[:kept]:
        rest, query = left[place], np.int64(place // words)
        while rest:
            item = first + 64 * np.int64(place % words) + np.int64(trailing_zeros(rest))
            rest, distance = rest & rest - np.uint64(1), 0
            for part in range(rows.shape[1]):
                distance += bit_count(rows[np.uint64(item), part] ^ queries[query, part])
            plans[query, _LEFT] += 1
            if distance < tallies[query, LIMIT]:
                offer(tallies, keys, int(query), k, distance, item)


@kernel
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


@kernel(inline=True)
def _full_add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """The carry and the sum."""
    odd = b ^ c
    return (b & c) | (odd & a), odd ^ a


@kernel(inline=True)
def _add_four(ones: Any, twos: Any, here: Any, offsets: Array, query: int, at: int) -> Any:
    a = load(here, offsets[query, np.uint64(at)])
    b = load(here, offsets[query, np.uint64(at + 1)])
    first, ones = _full_add(ones, a, b)
    a = load(here, offsets[query, np.uint64(at + 2)])
    b = load(here, offsets[query, np.uint64(at + 3)])
    second, ones = _full_add(ones, a, b)
    fours, twos = _full_add(twos, first, second)
    return fours, twos, ones


@kernel(inline=True)
def _add_group(sums: Any, here: Any, offsets: Array, query: int, group: int) -> Any:
    """Add twice each of 16 planes to digits 1 to 4 of the sums, and give the carry."""
    ones, twos = load(sums, WORDS), load(sums, 2 * WORDS)
    fours, eights, at = load(sums, 3 * WORDS), load(sums, 4 * WORDS), _GROUP * group
    a, twos, ones = _add_four(ones, twos, here, offsets, query, at)
    b, twos, ones = _add_four(ones, twos, here, offsets, query, at + 4)
    first, fours = _full_add(fours, a, b)
    a, twos, ones = _add_four(ones, twos, here, offsets, query, at + 8)
    b, twos, ones = _add_four(ones, twos, here, offsets, query, at + 12)
    second, fours = _full_add(fours, a, b)
    carry, eights = _full_add(eights, first, second)
    store(sums, WORDS, ones)
    store(sums, 2 * WORDS, twos)
    store(sums, 3 * WORDS, fours)
    store(sums, 4 * WORDS, eights)
    return carry
