"""The interfaces of the steps that recognise a sketch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count
from sketchseek.data.arrays import Array
from sketchseek.runtime.threads import batches, parallel_map


class Transform(Component, ABC):
    """Maps vectors to vectors. Override ``fit`` if there is anything to learn."""

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        self.check_params()
        return self

    @abstractmethod
    def transform(self, X: Any) -> Array:
        """One output for each input, in order."""

    def fit_transform(self, X: Any, y: ArrayLike | None = None) -> Array:
        return self.fit(X, y).transform(X)

    @property
    def learns(self) -> bool:
        """If not, its output for an item can be shared between folds."""
        return type(self).fit is not Transform.fit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.learns
        return tags


class Featurizer(Transform):
    """Describes pictures."""

    @abstractmethod
    def transform(self, X: Sequence[Array] | Array) -> Array:
        """Give ``(n, d)`` vectors, or ``(n, rows, columns, d)`` local descriptors for a quantizer.

        A sketch arrives as float32 ink ``(height, width)`` from 0 to 1, and a photo as uint8
        ``(height, width, 3)``. Batches are small, and several threads may call at once.
        """


class StrokeFeaturizer(Transform):
    """A featurizer that reads how the pen moved. A sketch that is only a picture is refused."""

    @abstractmethod
    def transform(self, X: Sequence[Sequence[Array]]) -> Array:
        """Give ``(n, d)`` vectors, or ``(n, rows, columns, d)`` local descriptors for a quantizer.

        A sketch arrives as its strokes in drawing order. Each is ``(points, 2)``: x and y within
        -0.5..0.5, with y down. A stroke may be a single point.
        """


@component
class Quantizer(Transform):
    """Pools the local descriptors of each picture into one vector.

    Parameters
    ----------
    samples : int
        How many descriptors a pipeline draws from its training set for ``fit``.
    """

    samples: Count = 1_000_000

    @abstractmethod
    def fit(self, X: Array, y: ArrayLike | None = None) -> Self:
        """Learn from descriptors of the shape ``(..., d)``."""

    @abstractmethod
    def transform(self, X: Array) -> Array:
        """Turn ``(n, ..., d)`` descriptors into ``(n, D)`` vectors."""


class Classifier(ClassifierMixin, Component, ABC):  # type: ignore[misc]
    """A base that turns two methods into a conforming scikit-learn classifier.

    Any other scikit-learn classifier also works as a component.
    """

    #: The float types that it takes as they are. Any other becomes the first.
    precisions: ClassVar[tuple[type, ...]] = (np.float64, np.float32)

    @abstractmethod
    def learn(self, X: Array, y: Array) -> None:
        """Learn from checked floats, and from ``y`` as positions in ``classes_``."""

    @abstractmethod
    def class_scores(self, X: Array) -> Array:
        """``(n, classes)`` scores for checked floats. The highest wins."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_params()
        vectors, labels = validate_data(self, X, y, **self._form())
        _require_finite(vectors)
        check_classification_targets(labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        self.learn(vectors, positions)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The class scores; with two classes, half of the second's lead over the first."""
        scores = self.class_scores(self.checked(X))
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        best = self.class_scores(self.checked(X)).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def checked(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        vectors = np.asarray(validate_data(self, X, reset=False, **self._form()))
        _require_finite(vectors)
        return vectors

    def _form(self) -> dict[str, Any]:
        return {"dtype": self.precisions, "order": "C", "ensure_all_finite": False}


def _require_finite(vectors: Array) -> None:
    """In parts, since scikit-learn makes a copy of half-precision vectors to check them."""
    check = partial(assert_all_finite, input_name="X")
    parallel_map(check, [vectors[rows] for rows in batches(len(vectors), 1024)])
