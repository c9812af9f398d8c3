"""Scoring codes by mAP against the usual numpy loop, and ITQ's mAP against faiss's."""

import faiss
import numpy as np

import sketchseek
from benchmarks.harness import race, row
from sketchseek import Array

QUERIES, BITS, CLASSES = 1000, 64, 10


class GivenCodes(sketchseek.Hasher):
    """The features are the bytes of the codes."""

    def fit(self, views):
        return self

    def encode(self, vectors, view="image"):
        return vectors.astype(np.uint8)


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


def _ours(codes: Array, labels: Array) -> float:
    """A whole experiment, which also fingerprints the items."""
    splits = np.repeat(["queries", "database"], [QUERIES, len(codes) - QUERIES])
    experiment = {
        "dataset": sketchseek.ItemSet({"image": codes}, labels, splits=splits),
        "pipelines": {"given": {"hasher": GivenCodes(bits=BITS)}},
        "metrics": ["map"],
        "pictures": [],
    }
    return sketchseek.run(experiment, cache=False).rows()[0]["value"]


def _numpy_loop(codes: Array, labels: Array, packed: bool) -> float:
    """As hashing papers' code does it, or with popcounts and a radix sort of bytes."""
    signs = 2 * np.unpackbits(codes, axis=1).astype(np.float32) - 1
    words, database = codes.view(np.uint64)[:, 0], slice(QUERIES, None)
    values = []
    for query in range(QUERIES):
        if packed:
            order = np.argsort(np.bitwise_count(words[database] ^ words[query]), kind="stable")
        else:
            order = np.argsort(0.5 * (BITS - signs[database] @ signs[query]))
        ranks = np.flatnonzero((labels[database] == labels[query])[order]) + 1
        values.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(values))


def scoring() -> None:
    data = _labelled_codes(59_000)
    peers = {
        "numpy, with signs and `argsort`": lambda: _numpy_loop(*data, packed=False),
        "numpy, with popcounts and a radix sort": lambda: _numpy_loop(*data, packed=True),
    }
    title = f"mAP of {QUERIES:,} queries in 59,000 codes"
    race(title, lambda: _ours(*data), peers, lambda value: f"mAP {value:.4f}", threads=1, rounds=1)


def itq() -> None:
    pipelines = {
        "sketchseek": {"extends": "gist-itq"},
        "faiss": {"extends": "gist-itq", "hasher": FaissITQ()},
    }
    settings = {"pipelines": pipelines, "sweep.hasher.bits": [16, 32, 64], "seeds": 5}
    [part] = sketchseek.run("hashing", settings=settings | {"pictures": []}).parts
    for found in part.measurements:
        spread = f"{found.value:.4f} ({min(found.folds):.4f} to {max(found.folds):.4f})"
        row({"ITQ": found.pipeline, "Bits": found.bits, "mAP": spread})
