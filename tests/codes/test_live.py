import numpy as np
import pytest

from sketchseek.codes.collection import Collection
from sketchseek.codes.columns import Column
from sketchseek.codes.lookup import LookupDistance
from sketchseek.codes.planes import BLOCK, to_flags


@pytest.mark.parametrize("share", [0.001, 0.3, 0.95])
def test_a_scan_finds_the_best_of_just_the_live_codes(share):
    rng, column = np.random.default_rng(0), Column(6, "bytes")
    codes = rng.integers(256, size=(3 * BLOCK + 9, 6), dtype=np.uint8)
    live = rng.random(len(codes)) < share
    live[BLOCK : 2 * BLOCK] = False
    stored = {"codes": column.pack(codes)}
    photos = Collection({"codes": column}, stored, LookupDistance, to_flags(live))
    tables, ids = rng.integers(999, size=(1, 6, 256)).astype(np.float32), np.flatnonzero(live)
    sums = tables[0, np.arange(6), codes[ids]].sum(axis=1)
    assert (
        photos.codes.search(tables, 50)[1][0].tolist()
        == ids[sums.argsort(stable=True)[:50]].tolist()
    )
    least = ids[codes[ids, 2].argsort(stable=True)[:50]]
    assert photos.least("codes", [2], 50).tolist() == least.tolist()
