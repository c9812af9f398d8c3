"""Product codes with asymmetric distances: Jégou, Douze and Schmid 2011."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
lazy from scipy.optimize import brentq

from sketchseek import (
    Array,
    Count,
    Hasher,
    ParameterError,
    Range,
    Seed,
    component,
    parallel_map,
)

from .. import citations
from ..features.kmeans import half_norms, kmeans
from .sample_space import centre, principal_axes

_VALUES = 256
# Few training scenes would leave most of 256 centres on single points, so they are blurred.
_POINTS, _BLUR = 16_000, 0.5


@component
class ProductCodes(Hasher):
    """Each byte names the nearest of 256 centres for a group of principal components.

    A query is not quantised: ``d(q, x) = Σ_j ‖q_j − c_j(x)‖² + b(x)``. The strongest components get
    the smallest groups, by reverse water-filling. The last byte holds b, which puts a photo further
    from every query by what its code leaves out. Text is ranked by the inner product instead, since
    it says nothing about the rest of a photo.

    Parameters
    ----------
    components : int
        At most this many principal components are coded.
    caution : float
        For vectors of probabilities p, b also counts this much of their variance, ``Σ p (1 − p)``.
    """

    citation = citations.PRODUCT_CODES

    distance = "lookup"

    components: Count = 128
    caution: Annotated[float, Range(0, 2)] = 0.0
    random_state: Seed = 0

    def check_params(self) -> None:
        super().check_params()
        if self.bits < 16 or self.bits % 8:
            raise ParameterError("bits", f"must be a multiple of 8, at least 16, not {self.bits}")

    def fit(self, views: Mapping[str, Array]) -> Self:
        self.check_params()
        photos = np.asarray(next(iter(views.values())), np.float32)
        centred, self.mean_ = centre(photos)
        axes = principal_axes(centred, self.components).astype(np.float16).astype(np.float32)
        scores = centred @ axes
        self.edges_ = group_edges(scores.var(axis=0), self.bits // 8 - 1)
        self.axes_ = np.ascontiguousarray(axes[:, : self.edges_[-1]])

        def centres_of(group: int) -> Array:
            rng = np.random.default_rng([self.random_state, group])
            own = scores[:, self.edges_[group] : self.edges_[group + 1]]
            if own.shape[1] == 0:  # more bytes than components
                return np.zeros((_VALUES, 0), np.float32)
            points = own[rng.integers(len(own), size=_POINTS)]
            spread = _BLUR * own.std(axis=0) * len(own) ** (-1 / (own.shape[1] + 4))
            points += spread * rng.standard_normal(points.shape, np.float32)
            return kmeans(points, _VALUES, self.random_state)

        groups = range(len(self.edges_) - 1)
        self.centres_ = np.hstack(parallel_map(centres_of, groups, label="Learning product codes"))
        # Photos that it has not seen leave more out, so the range reaches well past these.
        most = float(self._biases(photos, scores[:, : self.edges_[-1]]).max())
        self.step_ = (2 * most + float(scores.var(axis=0).sum()) / 2) / (_VALUES - 1)
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        check_is_fitted(self)
        vectors = np.asarray(vectors, np.float32)
        scores = (vectors - self.mean_) @ self.axes_
        nearest = [products.argmax(axis=1) for products in self._products(scores, 1)]
        bias = np.clip(np.rint(self._biases(vectors, scores) / self.step_), 0, _VALUES - 1)
        return np.column_stack([*nearest, bias]).astype(np.uint8)

    def tables(self, vectors: Array, view: str = "image") -> Array:
        check_is_fitted(self)
        vectors, biases = np.asarray(vectors, np.float32), np.arange(_VALUES) * self.step_
        if view == "text":
            tables, biases = [-own for own in self._products(vectors @ self.axes_, 0)], 0 * biases
        else:
            scores = (vectors - self.mean_) @ self.axes_
            parts = zip(
                np.split(scores, self.edges_[1:-1], 1), self._products(scores, 1), strict=True
            )
            tables = [
                np.sum(own**2, axis=1, keepdims=True) - 2 * products for own, products in parts
            ]
        return np.stack([*tables, np.tile(biases, (len(vectors), 1))], axis=1, dtype=np.float32)

    def directions(self, codes: Array) -> Array:
        """What codes stand for, half whitened, with a mean square of 1 as signs have."""
        parts = zip(self._evened(), codes.T, strict=False)
        points = np.hstack([centres[values] for centres, values in parts])
        return np.asarray(points / np.sqrt(np.mean(points**2, axis=1, keepdims=True) + 1e-30))

    def tables_along(self, direction: Array) -> Array:
        """The probe by which the codes that lie furthest in one of ``directions`` are nearest."""
        parts = zip(self._evened(), np.split(direction, self.edges_[1:-1]), strict=True)
        return np.array([*(-centres @ own for centres, own in parts), np.zeros(_VALUES)], "f")

    def _evened(self) -> list[Array]:
        evened = self.centres_ / np.sqrt(self.centres_.std(axis=0) + 1e-12)
        return np.split(evened, self.edges_[1:-1], 1)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"axes_": self.axes_.astype(np.float16)}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({**state, "axes_": state["axes_"].astype(np.float32)})

    def _products(self, scores: Array, weight: int) -> list[Array]:
        """For each group, ``x · c − weight ‖c‖² / 2``."""
        pairs = zip(
            *(np.split(a, self.edges_[1:-1], 1) for a in (scores, self.centres_)), strict=True
        )
        return [own @ centres.T - weight * half_norms(centres) for own, centres in pairs]

    def _biases(self, vectors: Array, scores: Array) -> Array:
        left_out = np.sum((vectors - self.mean_) ** 2, axis=1) - np.sum(scores**2, axis=1)
        variance = np.maximum(vectors * (1 - vectors), 0).sum(axis=1)
        return np.asarray(left_out + self.caution * variance)


def group_edges(variances: Array, count: int) -> Array:
    """The edges of ``count`` runs of components, each worth about eight bits."""
    if len(variances) <= count:
        return np.minimum(np.arange(count + 1), len(variances))
    logs = np.log2(variances.astype(np.float64)) / 2

    def rates(level: float) -> Array:
        # Even weak components are worth a share of a group.
        return np.asarray(np.minimum(np.log2(1 + 4 ** (logs - level)) / 2, 8))

    level = brentq(lambda level: rates(level).sum() - 8 * count, logs.min() - 20, logs.max() + 20)
    ends = np.searchsorted(np.cumsum(rates(level)), 8 * np.arange(1, count) - 1e-6) + 1
    return np.array([0, *ends, len(variances)])
