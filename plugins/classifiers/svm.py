"""The one-against-all support vector machine."""

from typing import Annotated, Literal

import numpy as np
from scipy import sparse

from sketchseek import Array, Classifier, InputError, Positive, Range, component

from .gram import GaussianKernel, Gram
from .smo import solve


@component
class OneVsAllSVM(Classifier):
    """One Gaussian-kernel SVM for each class against the rest (Eitz 2012, equations 3 and 4).

    ``c_i(h) = Σ_j β_ij exp(−γ ‖s_j − h‖²) + b_i``, and the largest response wins. It finds the
    same solution as ``OneVsRestClassifier(SVC())``, with one kernel matrix for all classes.

    Parameters
    ----------
    gamma : float or "scale"
        "scale" is 1 over the total variance of the training vectors.
    tol : float
        The stopping tolerance, as in libsvm.
    memory_mb : float
        The kernel matrix takes ``4 n²`` bytes. Past this limit it is recomputed in blocks instead.
    """

    gamma: Positive | Literal["scale"] = "scale"
    C: Positive = 10.0
    tol: Annotated[float, Range(1e-5, 1)] = 1e-3
    memory_mb: Positive = 2000

    def learn(self, X: Array, y: Array) -> None:
        classes = len(self.classes_)
        if classes < 2:
            raise InputError("an SVM needs two classes or more, and got 1 class")
        self.origin_ = X.mean(axis=0)
        centred = X - self.origin_
        if isinstance(self.gamma, str):
            variance = np.einsum("ij,ij->i", centred, centred).mean(dtype=np.float64)
            self.gamma_ = 1 / float(variance or 1)
        else:
            self.gamma_ = float(self.gamma)
        gaussian = GaussianKernel.around(centred, self.gamma_)
        # With two classes, each problem is the mirror of the other.
        positives = np.arange(1 if classes == 2 else 0, classes)
        signs = np.where(y == positives[:, None], np.int8(1), np.int8(-1))
        gram = Gram(gaussian, self.memory_mb * 1e6)
        weights, self.intercept_ = solve(gram, signs, float(self.C), float(self.tol))
        support = np.unique(weights.indices)
        by_vector = weights[:, support].tocsc()
        self.support_vectors_ = gaussian.points[support]
        self.half_norms_ = gaussian.half_norms[support]
        self.weights_ = [by_vector.data, by_vector.indices, by_vector.indptr]

    def class_scores(self, X: Array) -> Array:
        shape = (len(self.intercept_), len(self.support_vectors_))
        weights = sparse.csc_array(tuple(self.weights_), shape)
        gaussian = GaussianKernel(self.support_vectors_, self.half_norms_, self.gamma_)
        scores = gaussian.expand(weights, X - self.origin_).T + self.intercept_
        return np.hstack([-scores, scores]) if len(self.intercept_) == 1 else np.asarray(scores)
