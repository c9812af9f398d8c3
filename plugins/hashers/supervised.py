"""What the hashers that learn from class labels share."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sketchseek import Array, Hasher, InputError, Seed, component

from .sample_space import centre


@component
class SupervisedHasher(Hasher):
    """Learns one function from the first view and its labels."""

    supervised = True

    random_state: Seed = 0

    def fit(self, views: Mapping[str, Array], labels: Array | None = None) -> Self:
        self.check_params()
        centred, self.mean_ = centre(next(iter(views.values())))
        if labels is None or np.ndim(labels) != 2 or len(labels) != len(centred):
            raise InputError(
                f"{self!r} needs labels as a matrix with a row for each of its {len(centred):,} "
                "training items and a column for each class"
            )
        if np.all(labels == labels[0]):
            raise InputError(f"{self!r} cannot learn from items that all have the same labels")
        self._learn(centred, np.asarray(labels, np.float32))
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        check_is_fitted(self)
        return np.packbits(self._respond(np.asarray(vectors, np.float32) - self.mean_) > 0, axis=1)

    @abstractmethod
    def _learn(self, centred: Array, labels: Array) -> None: ...

    @abstractmethod
    def _respond(self, centred: Array) -> Array:
        """A number for each bit, whose sign is the bit."""
