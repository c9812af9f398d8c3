import os
import subprocess
import sys
from pathlib import Path

import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchseek
from sketchseek import HammingIndex, InputError, threads
from sketchseek.codes.hamming import HammingDistance
from sketchseek.codes.lookup import LookupDistance
from sketchseek.codes.planes import BLOCK


def random_codes(rng, count, width, density=0.5):
    return np.packbits(rng.random((count, 8 * width)) < density, axis=1)


def assert_exact(codes, queries, k):
    every = np.bitwise_count(queries[:, None] ^ codes).sum(axis=2)
    expected = np.argsort(every, axis=1, kind="stable")[:, :k]
    for index in (HammingIndex(codes), HammingDistance.of(codes)):
        distances, ids = index.search(queries, k)
        np.testing.assert_array_equal(ids, expected)
        np.testing.assert_array_equal(distances, np.take_along_axis(every, expected, axis=1))


@given(
    st.integers(0, 2 * BLOCK + 9),
    st.just(1) | st.integers(16, 63),  # each power of two would compile the scan again
    st.integers(1, 300),
    st.tuples(*[st.sampled_from([0, 0.02, 0.5, 0.9, 1])] * 2),
)
def test_any_width_and_density_gives_the_exact_neighbours(count, width, k, densities):
    rng = np.random.default_rng(count)
    codes = random_codes(rng, count, width, densities[0])
    assert_exact(codes, random_codes(rng, 3, width, densities[1]), k)


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("queries", [1, 7, 300])
def test_threads_break_ties_by_id_too(jobs, queries):
    rng = np.random.default_rng(0)
    with threads(jobs):
        assert_exact(random_codes(rng, 2_000_000 // queries, 1), random_codes(rng, queries, 1), 50)


@pytest.mark.parametrize("width", [1, 21, 32])
@pytest.mark.parametrize("queries", [1, 5])
@pytest.mark.parametrize("kind", ["mixed", "sorted", "same prefix"])
def test_prefixes_rule_out_no_near_code(width, queries, kind):
    """Clusters let a query take a short prefix. Runs of one cluster send it back to a long one."""
    rng = np.random.default_rng(width)
    centres, count = random_codes(rng, 200, width), 20 * BLOCK + 77
    own = rng.integers(200, size=count)
    codes = centres[np.sort(own) if kind == "sorted" else own]
    codes ^= np.bitwise_and.reduce(rng.integers(256, size=(4, count, width), dtype=np.uint8))
    if kind == "same prefix":
        codes[:, : width // 2] = 0
    assert_exact(codes, codes[rng.integers(count, size=queries)], 10)


def test_distances_match_faiss():
    rng = np.random.default_rng(0)
    codes, queries = random_codes(rng, 30_000, 32), random_codes(rng, 9, 32)
    peer = faiss.IndexBinaryFlat(256)
    peer.add(codes)
    distances, ids = HammingIndex(codes).search(queries, 100)
    np.testing.assert_array_equal(distances, peer.search(queries, 100)[0])
    assert (distances.dtype, ids.dtype) == (np.int32, np.int64)


def test_product_codes_give_the_distances_of_plain_sums():
    rng = np.random.default_rng(0)
    codes, tables = (
        rng.integers(256, size=(4 * BLOCK, 30), dtype="u1"),
        rng.random((2, 30, 256), "f"),
    )
    distances, _ = LookupDistance.of(codes).search(tables, 50)
    plain = np.sort(tables[:, np.arange(30), codes].sum(axis=2))
    np.testing.assert_allclose(distances, plain[:, :50], rtol=1e-5)


def test_codes_that_only_get_nearer_and_strided_arrays():
    codes = np.packbits(np.arange(512) >= np.arange(512).repeat(20)[:, None], axis=1)
    assert_exact(np.asfortranarray(codes), codes[::-999], 30)


@pytest.mark.parametrize("order", ["rows", "bytes", "bits"])
def test_a_column_holds_every_bit(order):
    codes, column = (
        random_codes(np.random.default_rng(0), BLOCK + 999, 5),
        sketchseek.Column(5, order),
    )
    stored, ids = column.pack(codes), np.random.default_rng(0).permutation(len(codes))
    assert (stored.shape, stored.dtype) == (column.shape(len(codes)), column.dtype)
    np.testing.assert_array_equal(column.rows(stored, ids), codes[ids])


@pytest.mark.parametrize(
    ("queries", "k", "message"),
    [
        (np.zeros((1, 3), np.uint8), 1, "3 bytes, and the codes 4"),
        (np.zeros((1, 4)), 1, "packed uint8"),
        (np.zeros(4, np.uint8), 1, "shape"),
        (np.zeros((1, 4), np.uint8), 0, "at least 1"),
    ],
)
def test_bad_queries_are_refused(queries, k, message):
    with pytest.raises(InputError, match=message):
        HammingIndex(np.zeros((5, 4), np.uint8)).search(queries, k)


def test_a_processor_with_no_vector_extensions_gives_the_same_answers():
    code = "from tests.codes.test_hamming import *; test_distances_match_faiss()"
    code += "; test_product_codes_give_the_distances_of_plain_sums()"
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", code], env=os.environ | plain, cwd=root, check=True)
