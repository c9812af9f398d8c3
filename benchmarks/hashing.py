"""Scoring codes by mAP against the usual numpy loop, and ITQ's mAP against faiss's."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from queue import SimpleQueue
from statistics import median

import faiss
import numpy as np

import sketchseek
from sketchseek import Array

from .harness import main

QUERIES, BITS, CLASSES = 1000, 64, 10
_CLOCK: SimpleQueue[float] = SimpleQueue()


class GivenCodes(sketchseek.Hasher):
    """The features are the bytes of the codes. Scoring starts when it has been fitted."""

    def fit(self, views):
        _CLOCK.put(time.process_time())
        return self

    def encode(self, vectors, view="image"):
        return vectors.astype(np.uint8)


class Stopwatch(sketchseek.Metric):
    """Listed last, it notes when each batch of queries has been scored."""

    label = "stopwatch"

    def per_query(self, rankings):
        _CLOCK.put(time.process_time())
        return np.full(len(rankings.scores), np.nan)


class FaissITQ(sketchseek.Hasher):
    """faiss's PCA and ITQ. It would otherwise train on at most ten rows for each dimension."""

    def __init__(self, *, bits: int = 32, random_state: int = 0) -> None:
        self.bits, self.random_state = bits, random_state

    def fit(self, views):
        [vectors] = views.values()
        transform = faiss.ITQTransform(vectors.shape[1], self.bits, True)
        transform.itq.seed, transform.max_train_per_dim = 123 + self.random_state, len(vectors)
        transform.train(vectors)
        self.mean_ = faiss.vector_to_array(transform.mean)
        self.projection_ = faiss.vector_to_array(transform.pca_then_itq.A).reshape(self.bits, -1)
        self.offset_ = faiss.vector_to_array(transform.pca_then_itq.b)
        assert np.mean(self.encode(vectors) == np.packbits(transform.apply(vectors) > 0, 1)) > 0.999
        return self

    def encode(self, vectors, view="image"):
        centred = vectors - self.mean_
        projected = centred / np.linalg.norm(centred, axis=1, keepdims=True) @ self.projection_.T
        return np.packbits(projected + (self.offset_ if len(self.offset_) else 0) > 0, axis=1)


def _labelled_codes(count: int) -> tuple[Array, Array]:
    """Each class has a code, of which an item gets three bits in ten wrong. Queries come first."""
    rng = np.random.default_rng(0)
    labels = rng.integers(CLASSES, size=QUERIES + count)
    bits = rng.integers(2, size=(CLASSES, BITS), dtype=np.uint8)[labels]
    bits ^= rng.integers(10, size=bits.shape, dtype=np.uint8) < 3
    return np.packbits(bits, axis=1), labels


def _ours(codes: Array, labels: Array, ties: str = "expected") -> tuple[float, float, float]:
    """mAP, and the CPU seconds for distances, relevance and metric, and in all."""
    splits = np.repeat(["queries", "database"], [QUERIES, len(codes) - QUERIES])
    experiment = {
        "dataset": sketchseek.ItemSet({"image": codes}, labels, splits=splits),
        "pipelines": {"given": {"hasher": GivenCodes(bits=BITS)}},
        "metrics": [{"name": "map", "ties": ties}, Stopwatch()],
        "pictures": [],
    }
    started = time.process_time()
    results = sketchseek.run(experiment, cache=False)
    whole, times = time.process_time() - started, [_CLOCK.get() for _ in range(_CLOCK.qsize())]
    return results.rows()[0]["value"], times[-1] - times[0], whole


def _numpy_loop(codes: Array, labels: Array, packed: bool) -> tuple[float, float]:
    """As hashing papers' code does it, or with popcounts and a radix sort of bytes."""
    signs = 2 * np.unpackbits(codes, axis=1).astype(np.float32) - 1
    words, database = codes.view(np.uint64)[:, 0], slice(QUERIES, None)
    started, values = time.process_time(), []
    for query in range(QUERIES):
        if packed:
            order = np.argsort(np.bitwise_count(words[database] ^ words[query]), kind="stable")
        else:
            order = np.argsort(0.5 * (BITS - signs[database] @ signs[query]))
        ranks = np.flatnonzero((labels[database] == labels[query])[order]) + 1
        values.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(values)), time.process_time() - started


def scoring() -> None:
    data = _labelled_codes(59_000)
    contestants = {
        "sketchseek": lambda: _ours(*data),
        "sketchseek, ties in order": lambda: _ours(*data, "order"),
        "numpy loop with argsort": lambda: _numpy_loop(*data, packed=False),
        "numpy loop, popcounts and radix sort": lambda: _numpy_loop(*data, packed=True),
    }
    print(f"\nmAP of {QUERIES:,} queries against 59,000 codes of {BITS} bits, CPU time, one thread")
    with sketchseek.threads(1):
        rounds = [[call() for call in contestants.values()] for _ in range(4)][1:]
    ours = median(found[0][1] for found in rounds)
    for name, runs in zip(contestants, zip(*rounds, strict=True), strict=True):
        value, seconds, *whole = map(median, zip(*runs, strict=True))
        more = "".join(f", in an experiment of {one:.2f} s" for one in whole)
        print(f"  {name:40}{seconds:7.3f} s{seconds / ours:7.1f}x  mAP {value:.6f}{more}")


def _million() -> str:
    with sketchseek.threads(1):
        value, seconds, whole = _ours(*_labelled_codes(1_000_000))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"mAP {value:.4f} in {seconds:.1f} s, of {whole:.0f} s and {peak:.2f} GB in all"


def million() -> None:
    with ProcessPoolExecutor(1) as fresh:  # so that the peak of memory is its own
        print(f"\n{QUERIES:,} queries against a million codes: {fresh.submit(_million).result()}")


def itq() -> None:
    pipelines = {
        "sketchseek": {"extends": "gist-itq"},
        "faiss": {"extends": "gist-itq", "hasher": FaissITQ()},
    }
    settings = {"pipelines": pipelines, "sweep.hasher.bits": [16, 32, 64], "seeds": 5}
    [part] = sketchseek.run("hashing", settings=settings | {"pictures": []}).parts
    print("\nITQ's mAP on GIST of Sketchy's photos: the mean, least and most of five seeds")
    for found in part.measurements:
        spread = f"{found.value:.4f}  {min(found.folds):.4f}  {max(found.folds):.4f}"
        print(f"  {found.pipeline:12}{found.bits:3} bits  {spread}")


if __name__ == "__main__":
    main({"scoring": scoring, "million": million, "itq": itq})
