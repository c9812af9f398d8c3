"""Turn least-squares scores into probabilities."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax
lazy from scipy.optimize import minimize_scalar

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

    def class_scores(self, X: Array) -> Array:
        return np.asarray(softmax(self.sharpness_ * self.responses(X).astype(np.float64), axis=1))

    def predict_proba(self, X: ArrayLike) -> Array:
        return self.class_scores(self.checked(X))


def shuffled(count: int) -> Array:
    """An order whose end is a fair sample."""
    return np.random.default_rng(0).permutation(count)


def indicators(y: Array, classes: int) -> Array:
    return np.eye(classes, dtype=np.float32)[y]
