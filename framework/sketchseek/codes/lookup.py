"""Exact search of codes whose distance to a query is a sum of one table entry for each byte."""

from typing import Any

import numpy as np

from sketchseek.codes.distance import Distance
from sketchseek.codes.planes import BLOCK, PLANE_WORDS
from sketchseek.data.arrays import Array
from sketchseek.errors import PluginError
from sketchseek.runtime.compiled import kernel
from sketchseek.runtime.threads import batches, parallel_map, thread_count
lazy from sketchseek.codes.lanes import bit_count, load, repeat, store, trailing_zeros
lazy from sketchseek.codes.shuffles import HAS_SHUFFLES, add_entries, under_255

_AT_ONCE = 4
_NO_KEY = 2**63 - 1
_NO_LIMIT = np.float32(3e38)
_WORTH_A_THREAD = 16
_SAMPLE_STEP, _WORTH_A_GUESS = 48, 4


class LookupDistance(Distance):
    """A probe is a hasher's ``tables``: what each value of each byte adds, ``(bytes, 256)``."""

    order = "bytes"

    @classmethod
    def probes(cls, hasher: Any, vectors: Array, view: str) -> Array:
        tables = np.asarray(hasher.tables(vectors, view), np.float32)
        if tables.shape != (len(vectors), hasher.bits // 8, 256) or not np.isfinite(tables).all():
            raise PluginError(f"{hasher!r} must give finite tables of 256 for each byte")
        return tables

    def distances(self, probes: Array) -> Array:
        found = np.zeros((len(probes), len(self.stored), BLOCK))
        for total, tables in zip(found, probes, strict=True):
            for byte, table in enumerate(tables):
                total += table[self.stored[:, byte]]
        return found.reshape(len(probes), -1)

    def scores(self, probes: Array, distances: Array) -> Array:
        least, most = probes.min(2).sum(1).min(), probes.max(2).sum(1).max() + 1e-9
        return np.asarray(np.clip(1 - (distances - least) / (most - least), 0, 1))

    def search(self, probes: Array, k: int) -> tuple[Array, Array]:
        k = min(k, len(self))
        if k == 0:
            return np.empty((len(probes), 0)), np.empty((len(probes), 0), np.int64)
        cuts = min(-(-thread_count() // len(probes)), len(self.stored) // _WORTH_A_THREAD + 1)
        spans = batches(len(self.stored), -(-len(self.stored) // cuts))
        # With no entry below 0, a part of a sum is a bound on it, and most codes drop out early.
        floors = probes.min(axis=2, keepdims=True)
        raised = np.zeros(
            (len(probes), probes.shape[1] + -probes.shape[1] % _AT_ONCE, 256), np.float32
        )
        raised[:, : probes.shape[1]] = probes - floors
        orders = np.argsort(-raised.mean(axis=2), axis=1, kind="stable")

        def scan(query: int, span: slice, count: int, limit: np.float32) -> Array:
            table, columns = raised[query, orders[query]], orders[query] % probes.shape[1]
            numbers = np.arange(len(self.stored))[span]
            keys, rough = np.full(count, _NO_KEY), np.empty(table.shape, np.uint8)
            room = rough, np.empty(PLANE_WORDS, "u8"), np.empty(BLOCK, "u2"), np.empty(BLOCK, "f4")
            _scan(self.stored, self.live, numbers, table, columns, limit, keys, *room)
            return keys

        def guess(query: int) -> np.float32:
            """From a sample, a distance that a few more than k codes are likely to be under."""
            sample = slice(_SAMPLE_STEP // 2, None, _SAMPLE_STEP)
            expected = k * len(self.stored[sample]) / len(self.stored)
            if expected < _WORTH_A_GUESS:
                return _NO_LIMIT
            key = scan(query, sample, int(expected + 3 * expected**0.5), _NO_LIMIT).max()
            return _NO_LIMIT if key == _NO_KEY else np.int32((key >> 32) + 1).view(np.float32)

        limits = parallel_map(guess, range(len(probes)))
        tasks = [(q, span, k, limit) for q, limit in enumerate(limits) for span in spans]
        found = parallel_map(lambda task: scan(*task), tasks)
        keys = np.sort(np.reshape(found, (len(probes), -1)), axis=1)[:, :k]
        for query in np.flatnonzero(keys[:, -1] == _NO_KEY).tolist():  # the guess was too low
            keys[query] = np.sort(scan(query, slice(None), k, _NO_LIMIT))
        distances = (keys >> 32).astype(np.int32).view(np.float32) + floors.sum(1, np.float64)
        return distances, keys & (2**32 - 1)


@kernel
def _scan(
    blocks: Array,
    live: Array,
    numbers: Array,
    table: Array,
    columns: Array,
    limit: np.float32,
    keys: Array,
    rough: Array,
    flags: Array,
    slots: Array,
    totals: Array,
) -> None:
    """Keep a heap of the least keys under the limit, from the blocks with these numbers.

    A key is a distance's bits, which order as it does, and then an id.
    """
    rounded_for = 2 * np.float64(_NO_LIMIT)
    for block in numbers:
        left = 0
        for word in range(PLANE_WORDS):
            flags[word] = live[block, word]
            left += bit_count(flags[word])
        # Where a filter has left few codes, only those are summed.
        is_sparse = left < BLOCK // 2
        if HAS_SHUFFLES and left > BLOCK // 8 and 0 < limit < _NO_LIMIT:
            if limit < 0.97 * rounded_for:
                rounded_for = np.float64(limit)
                _round_down(table, limit, rough)
            _rule_out(blocks, block, rough, columns, flags, totals)
            is_sparse = True
        left = 0
        for word in range(PLANE_WORDS if is_sparse else 0):
            rest = flags[word]
            while rest:
                slots[left], left = np.uint64(64 * word) + trailing_zeros(rest), left + 1
                rest &= rest - np.uint64(1)
        left = left if is_sparse else BLOCK
        for step in range(0, len(columns), _AT_ONCE):
            a, b = blocks[block, columns[step]], blocks[block, columns[step + 1]]
            c, d = blocks[block, columns[step + 2]], blocks[block, columns[step + 3]]
            own, kept = table[step:], np.uint64(0)
            for place in range(np.uint64(left)):
                slot = slots[place] if step or is_sparse else np.uint16(place)
                total = own[0, a[slot]] + own[1, b[slot]] + (own[2, c[slot]] + own[3, d[slot]])
                total += totals[place] if step else np.float32(0)
                slots[kept], totals[kept] = slot, total
                kept += np.uint64(total < limit)
            left = np.int64(kept)  # type: ignore[assignment]
        for place in range(left):
            slot = slots[place]
            key = np.int64(np.float32(totals[place]).view(np.int32)) << 32 | block * BLOCK + slot
            if key < keys[0] and np.int64(live[block, slot >> 6]) >> (slot & 63) & 1:
                _replace_largest(keys, key)
        if keys[0] != _NO_KEY:
            limit = np.int32(keys[0] >> 32).view(np.float32)


@kernel
def _round_down(table: Array, limit: np.float32, rough: Array) -> None:
    """Bytes whose sum reaches 255 only if that of the entries reaches the limit."""
    scale = 254.9 / np.float64(limit)
    for row in range(len(table)):
        for value in range(256):
            rough[row, value] = np.int32(min(table[row, value] * scale, 255))
        for half in (0, 128):
            for value in range(half + 127, half + 15, -1):
                rough[row, value] ^= rough[row, value - 16]


@kernel
def _rule_out(
    blocks: Array, block: int, rough: Array, columns: Array, flags: Array, room: Array
) -> None:
    """Clear the flags of the codes whose rough sum reaches 255, for 64 codes at a time."""
    for step in range(0, len(columns), _AT_ONCE):
        for word in range(PLANE_WORDS):
            if flags[word]:
                sums = load(room, 16 * word) if step else repeat(0)
                for row in range(step, step + _AT_ONCE):
                    start = (block * blocks.shape[1] + columns[row]) * BLOCK
                    sums = add_entries(sums, rough, row, load(blocks, start + 64 * word))
                store(room, 16 * word, sums)
                flags[word] &= under_255(sums)


@kernel(inline=True)
def _replace_largest(heap: Array, key: Any) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += heap[min(child + 1, len(heap) - 1)] > heap[child]
        if heap[child] <= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key
