"""Turn least-squares scores into probabilities."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import minimize_scalar
lazy from scipy.special import log_softmax

from sketchseek import Array, Classifier

#: How many training examples are left out to calibrate on.
LEFT_OUT = 2000


class CalibratedClassifier(Classifier):
    """A softmax over responses, at the sharpness that best predicts examples left out."""

    @abstractmethod
    def responses(self, X: Array) -> Array:
        """``(n, classes)`` estimates of each class's indicator."""

    def calibrate(self, responses: Array, y: Array) -> None:
        """``responses`` are those of models that were fitted without their example."""
        # Laplace's rule, so that a few examples that are all right do not make it certain.
        targets = np.full(responses.shape, 1 / (len(y) + 1) / responses.shape[1])
        targets[np.arange(len(y)), y] += len(y) / (len(y) + 1)

        def loss(sharpness: float) -> float:
            return -float(np.sum(targets * log_softmax(sharpness * responses, axis=1)))

        self.sharpness_ = float(minimize_scalar(loss, bounds=(1, 200), method="bounded").x)
        self._left_out_scores = self._probabilities(responses)

    @property
    def left_out_scores(self) -> Array:
        """The probabilities that the last fit gave to the examples that it left out."""
        return self._left_out_scores

    def checked(self, X: ArrayLike) -> Array:
        """Vectors that are plainly fine skip scikit-learn's checks, which are slow to import."""
        if type(X) is np.ndarray and not hasattr(self, "feature_names_in_") and X.size < 2**20:
            has_shape = X.size and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            has_form = X.dtype in self.precisions and X.flags.c_contiguous
            if has_shape and has_form and np.isfinite(X).all():
                return X
        return super().checked(X)

    def class_scores(self, X: Array) -> Array:
        return self._probabilities(self.responses(X))

    def _probabilities(self, responses: Array) -> Array:
        # scipy.special takes longer to import than a sketch takes to recognise.
        logits = self.sharpness_ * responses.astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict_proba(self, X: ArrayLike) -> Array:
        return self.class_scores(self.checked(X))


def shuffled(count: int) -> Array:
    """An order whose end is a fair sample."""
    return np.random.default_rng(0).permutation(count)


def indicators(y: Array, classes: int) -> Array:
    return np.eye(classes, dtype=np.float32)[y]
