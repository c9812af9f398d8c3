"""Exact Hamming search of a million codes, against faiss."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import faiss
import numpy as np

import sketchseek
from benchmarks.harness import THREADS, prepared, race
from sketchseek import Array, HammingIndex
from sketchseek.codes.hamming import HammingDistance

COUNT, SINGLE_QUERIES = 1_000_000, 20
RANDOM = np.random.default_rng(0)


def noise(count: int) -> Array:
    return RANDOM.integers(2**64, size=(count, 4), dtype=np.uint64).view(np.uint8)


def flat_index(codes: Array) -> faiss.IndexBinaryFlat:
    peer = faiss.IndexBinaryFlat(8 * codes.shape[1])
    peer.add(codes)
    return peer


def compare(name: str, codes: Array, queries: Array, cases: list[tuple[int, int]]) -> None:
    """A case is a number of queries at once, and k."""
    ours, peer = HammingIndex(codes), flat_index(codes)

    def with_faiss(heap: bool, some: Array, k: int) -> tuple[Array, Array]:
        peer.use_heap = heap
        return peer.search(some, k)

    def case(title: str, index: HammingIndex | HammingDistance, size: int, k: int) -> None:
        # One query over and over would find its own planes in the cache.
        calls = queries[:SINGLE_QUERIES, None] if size == 1 else [queries[:size]]

        def distances(search: Callable[[Array, int], tuple[Array, Array]]) -> Array:
            return np.vstack([search(some, k)[0] for some in calls])

        setups = {"heap": True, "counting": False} if size == 1 else {"heap": True}
        theirs = {
            how: partial(distances, partial(with_faiss, heap)) for how, heap in setups.items()
        }
        mine, *others = race(
            f"{title}, {size} at once, k = {k}",
            partial(distances, index.search),
            {"faiss": theirs},
            lambda found: f"mean distance {found.mean():.1f}",
            items=len(calls),
            threads=1 if size == 1 else THREADS,  # faiss gives a query to one thread
        ).values()
        for other in others:
            np.testing.assert_array_equal(mine.result, other.result)

    for size, k in cases:
        case(name, ours, size, k)
    case(f"{name}, as a photo index stores them", HammingDistance.of(codes), 1, 10)


def generated() -> None:
    centres = noise(1000)

    def clustered(count: int) -> Array:
        flipped = noise(count) & noise(count) & noise(count)
        return centres[RANDOM.integers(len(centres), size=count)] ^ flipped

    cases = [(1, 10), (25, 10), (200, 10)]
    compare("Clustered", clustered(COUNT), clustered(200), [*cases, (1, 100), (25, 100)])
    compare("Random", codes := noise(COUNT), noise(200), cases)
    race("Building", lambda: HammingIndex(codes), {"faiss": lambda: flat_index(codes)}, rounds=1)


def encode_photos(folder: Path) -> None:
    files = sketchseek.Source(sketchseek.find_data("coco-search")).files
    model = sketchseek.Retriever.load("scene-quick")
    codes = sketchseek.parallel_map(
        lambda file: model.entries([sketchseek.read_photo(file)])["codes"],
        [file for file in files if file.suffix == ".jpg"],
    )
    np.save(folder / "codes.npy", np.vstack(codes))


def photos() -> None:
    """Each of the million is the majority of three photos' codes. The queries are other photos."""
    real = np.load(prepared("photo-codes", encode_photos) / "codes.npy")
    queries, real = np.split(RANDOM.permutation(real), [25])
    compare(f"{len(real):,} photos", real, queries, [(1, 10)])
    a, b, c = (real[RANDOM.integers(len(real), size=COUNT)] for _ in range(3))
    compare("A million mixed", a & b | c & (a | b), queries, [(1, 10), (25, 10)])
