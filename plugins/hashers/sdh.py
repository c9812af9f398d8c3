"""Supervised discrete hashing: Shen, Shen, Liu and Shen 2015."""

from typing import Annotated

import numpy as np
from scipy import linalg

from sketchseek import Array, Count, InputError, Positive, Range, batches, component, kernel

from .. import citations
from .sample_space import precise_product
from .supervised import SupervisedHasher

_SWEEPS = 10
_ROWS = 4096


@component
class SupervisedDiscreteHashing(SupervisedHasher):
    """Codes from which a linear classifier reads the labels best (Shen et al. 2015).

    It minimises ``‖Y − BW‖² + λ ‖W‖² + ν ‖B − φ(X) P‖²`` by turns in W, P and the bits B, which
    stay −1 or 1 throughout. A code is the signs of ``φ(x) P``, where φ(x) holds
    ``exp(−‖x − a‖² / σ)`` for each anchor a.

    Parameters
    ----------
    anchors : int
        How many training items serve as anchors.
    width : float
        σ, as a multiple of the mean squared distance between training items.
    penalty, coupling, ridge : float
        λ, ν, and the ridge of the regression that gives P.
    """

    citation = citations.SDH

    anchors: Count = 1000
    width: Positive = 1.0
    penalty: Positive = 1.0
    coupling: Annotated[float, Range(0)] = 1e-5
    ridge: Positive = 0.01
    iterations: Count = 5

    def _learn(self, centred: Array, labels: Array) -> None:
        rng, count = np.random.default_rng(self.random_state), len(centred)
        self.anchors_ = centred[rng.choice(count, min(self.anchors, count), replace=False)]
        self.sigma_ = 2 * self.width * float(np.square(centred).sum(axis=1).mean())
        if self.sigma_ == 0:
            raise InputError("a hasher cannot learn from scenes that all look the same")
        features = self._features(centred)
        # Centring gives the regression its intercept.
        self.centre_ = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        features -= self.centre_
        gram = precise_product(features, features)
        factor = linalg.cho_factor(gram + self.ridge * np.eye(len(gram)))

        def regress(codes: Array) -> None:
            weights = linalg.cho_solve(factor, precise_product(features, codes))
            self.projection_, self.offset_ = weights.astype(np.float32), codes.mean(axis=0)

        codes = rng.choice(np.array([-1, 1], np.float32), (count, self.bits))
        regress(codes)
        for _ in range(self.iterations):
            moments = precise_product(codes, codes) + self.penalty * np.eye(self.bits)
            classifier = linalg.solve(moments, precise_product(codes, labels), assume_a="pos")
            fitted = features @ self.projection_ + self.offset_
            pulls = labels @ classifier.T + self.coupling * fitted
            codes = descend(pulls, classifier @ classifier.T)
            regress(codes)

    def _respond(self, centred: Array) -> Array:
        responses = np.empty((len(centred), self.bits), np.float32)
        for rows in batches(len(centred), _ROWS):
            responses[rows] = (self._features(centred[rows]) - self.centre_) @ self.projection_
        return np.asarray(responses + self.offset_)

    def _features(self, centred: Array) -> Array:
        exponents = centred @ (2 * self.anchors_.T)
        exponents -= np.einsum("ij,ij->i", centred, centred)[:, None]
        exponents -= np.einsum("ij,ij->i", self.anchors_, self.anchors_)
        exponents /= np.float32(self.sigma_)
        return np.asarray(np.exp(exponents, out=exponents))


@kernel
def descend(pulls: Array, overlaps: Array) -> Array:
    """Discrete cyclic coordinate descent on ``bᵀ G b − 2 qᵀ b``, from 0, for each row q."""
    codes = np.zeros(pulls.shape, np.float32)
    for item in range(len(pulls)):
        code, left = codes[item], pulls[item].copy()  # left is q − G b
        for _ in range(_SWEEPS):
            changed = False
            for bit in range(len(code)):
                own = overlaps[bit]
                step = (1.0 if left[bit] + own[bit] * code[bit] >= 0 else -1.0) - code[bit]
                if step != 0:
                    code[bit] += step
                    changed = True
                    for other in range(len(code)):
                        left[other] -= step * own[other]
            if not changed:
                break
    return codes
