"""What every way of comparing codes offers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from sketchseek.codes.columns import Column, Order, read_only
from sketchseek.codes.planes import to_flags
from sketchseek.data.arrays import Array


class Distance(ABC):
    """Codes stored for one way of comparing them. A *probe* is a query made ready for that.

    Attributes
    ----------
    stored : array
        The codes, as ``Column(width, order).pack`` lays them out. It may be a memory map.
    live : uint64 array
        A bit for each code, set if it counts.
    """

    order: ClassVar[Order] = "rows"

    def __init__(self, stored: Array, width: int, live: Array) -> None:
        self.stored, self.width, self.live = read_only(stored), width, read_only(live)
        self._count = int(np.bitwise_count(live).sum())

    @classmethod
    def of(cls, codes: Array) -> Self:
        """Store uint8 rows in memory."""
        stored = Column(codes.shape[1], cls.order).pack(codes)
        return cls(stored, codes.shape[1], to_flags(np.ones(len(codes), np.bool_)))

    def __len__(self) -> int:
        return self._count

    @classmethod
    def probes(cls, hasher: Any, vectors: Array, view: str) -> Array:
        """One probe for each vector. By default, its code."""
        return np.asarray(hasher.encode(vectors, view))

    @abstractmethod
    def distances(self, probes: Array) -> Array:
        """From each probe to every stored code, live or not. Padding may follow the last."""

    @abstractmethod
    def scores(self, probes: Array, distances: Array) -> Array:
        """The distances of one query's probes as nearness, from 0 to 1."""

    def search(self, probes: Array, k: int) -> tuple[Array, Array]:
        """The distances and ids of each probe's k nearest live codes, ties in order of id."""
        ids = np.flatnonzero(np.unpackbits(self.live.view(np.uint8), bitorder="little"))
        found, k = self.distances(probes)[:, ids], min(k, len(ids))
        best = np.empty((len(probes), k), np.int64)
        for row, own in zip(best, found if k else (), strict=False):
            near = np.flatnonzero(own <= np.partition(own, k - 1)[k - 1])
            row[:] = near[np.argsort(own[near], kind="stable")[:k]]
        return np.take_along_axis(found, best, axis=1), ids[best]
