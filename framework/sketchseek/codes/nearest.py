"""Keep the k smallest of a stream of small whole distances, with ties going to the earlier id.

Counting replaces a heap. A tally is ``limit, below, stored, count of each distance...``, where only
a distance under ``limit`` can still get in. A key is a distance and an id in one int64.
"""

from typing import Any

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.runtime.compiled import kernel

LIMIT, _BELOW, _STORED, _COUNTS = range(4)
_ID_BITS = 40
_NO_KEY = 2**63 - 1


def empty_keepers(queries: int, k: int, largest: int) -> tuple[Array, Array]:
    """A row of tallies and a row of keys for each query."""
    tallies = np.zeros((queries, _COUNTS + largest + 1), np.int64)
    tallies[:, LIMIT] = largest + 1
    return tallies, np.full((queries, 2 * k + 32), _NO_KEY)


@kernel(inline=True)
def offer(tallies: Array, keys: Array, query: int, k: int, distance: Any, item: Any) -> None:
    """Ids must come in rising order."""
    limit, below, stored = tallies[query, LIMIT], tallies[query, _BELOW], tallies[query, _STORED]
    if distance >= limit:
        return
    if stored == keys.shape[1]:
        kept, ties = 0, k - below
        for slot in range(stored):
            key, keys[query, slot] = keys[query, slot], _NO_KEY
            ties -= key >> _ID_BITS == limit
            if key >> _ID_BITS < limit + (ties >= 0):
                keys[query, kept] = key
                kept += 1
        stored = kept
    keys[query, stored] = distance << _ID_BITS | item
    tallies[query, _COUNTS + distance] += 1
    below += 1
    while below >= k:
        limit -= 1
        below -= tallies[query, _COUNTS + limit]
    tallies[query, LIMIT], tallies[query, _BELOW], tallies[query, _STORED] = (
        limit,
        below,
        stored + 1,
    )


def best_of(parts: list[Array], k: int) -> tuple[Array, Array]:
    """Distances and ids, from the keys of scans that together saw at least k items."""
    keys = np.sort(np.hstack(parts), axis=1)[:, :k]
    return (keys >> _ID_BITS).astype(np.int32), keys & (2**_ID_BITS - 1)
