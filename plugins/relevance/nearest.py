"""Relevance of a query's true nearest neighbours."""

from collections.abc import Collection
from typing import Literal, Self

import numpy as np

from sketchseek import (
    Array,
    Count,
    Encoder,
    InputError,
    ItemSet,
    Relevance,
    RetrievalTest,
    Truth,
    component,
    create,
)


@component
class NearestNeighbours(Relevance):
    """The k items nearest to a query before hashing are relevant, with any that tie with the last.

    Parameters
    ----------
    featurizer : str
        What describes photos. Features that a data set gives are used as they are.
    """

    k: Count = 50
    metric: Literal["euclidean", "cosine"] = "euclidean"
    featurizer: str = "gist"

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return int("features" in evidence)

    @property
    def rule(self) -> str:
        return f"it is among the query's {self.k} nearest by {self.metric} distance"

    def fit(self, test: RetrievalTest) -> Self:
        # Across views, a query's neighbours are those of its own partner.
        self.queries_ = self._vectors(test.queries, test.database_view)
        self.items_ = self._vectors(test.database, test.database_view)
        self.norms_ = np.einsum("ij,ij->i", self.items_, self.items_)
        return self

    def judge(self, rows: slice) -> Truth:
        distances = self.norms_ - 2 * self.queries_[rows] @ self.items_.T
        last = min(self.k, len(self.items_)) - 1
        return Truth(distances <= np.partition(distances, last, axis=1)[:, last, None])

    def _vectors(self, items: ItemSet, view: str) -> Array:
        if items.is_features(view):
            vectors = np.asarray(items.views[view], np.float64)
        elif view == "image" and items.having(view).all():
            encoder = Encoder(create("featurizer", self.featurizer), None)
            vectors = encoder.encode(items.read(view), "Finding true neighbours").astype(np.float64)
        else:
            raise InputError(f"{items.description}: true neighbours need features or photos")
        if self.metric == "cosine":
            return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1), 1e-30)[:, None])
        return vectors
