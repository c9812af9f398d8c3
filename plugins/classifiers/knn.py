"""Nearest-neighbour classification."""

from typing import Literal

import numpy as np

from sketchseek import Array, Classifier, Count, batches, component, kernel, parallel_map


@component
class NearestNeighbours(Classifier):
    """The majority of the ``k`` nearest training vectors (Eitz 2012, 7.1).

    A class scores its votes plus ``1 / (2 + d)``, where d is the distance to its nearest member.
    So the nearer class wins a tied vote, and classes with no vote are still ranked.
    """

    k: Count = 4
    metric: Literal["l1", "l2", "cosine", "correlation"] = "l1"

    def learn(self, X: Array, y: Array) -> None:
        # Distances do not change with the origin, but their rounding errors do.
        self.origin_ = X.mean(axis=0)
        self.vectors_, self.labels_ = self._prepared(X), y

    def class_scores(self, X: Array) -> Array:
        queries = self._prepared(X)
        known = self.vectors_.astype(queries.dtype, copy=False)
        norms = np.einsum("ij,ij->i", known, known)
        scores = np.empty((len(queries), len(self.classes_)))

        def score(rows: slice) -> None:
            distances = self._distances(queries[rows], known, norms)
            _vote(distances, self.labels_, min(self.k, len(known)), scores[rows])

        parallel_map(score, batches(len(queries), 256))
        return scores

    def _prepared(self, X: Array) -> Array:
        if self.metric in ("l1", "l2"):
            return np.asarray(X - self.origin_)
        if self.metric == "correlation":
            X = X - X.mean(axis=1, keepdims=True)
        norms = np.linalg.norm(X, axis=1, keepdims=True)
        return np.asarray(X / np.where(norms > 0, norms, 1))

    def _distances(self, queries: Array, known: Array, norms: Array) -> Array:
        if self.metric == "l1":
            return _l1_distances(queries, known)
        if self.metric != "l2":
            products = queries @ known.T
            return np.asarray(np.subtract(1, products, out=products))
        squared = (-2 * queries) @ known.T
        squared += norms
        squared += np.einsum("ij,ij->i", queries, queries)[:, None]
        return np.asarray(np.sqrt(np.maximum(squared, 0, out=squared), out=squared))


@kernel
def _l1_distances(queries: Array, known: Array) -> Array:
    """Four queries against two known vectors at a time, so that each load serves several sums."""
    out = np.empty((len(queries), len(known)), queries.dtype)
    last_query, last_known = len(queries) - 1, len(known) - 1
    zero = queries.dtype.type(0)
    for start in range(0, len(known), 64):
        for i in range(0, len(queries), 4):
            i1, i2, i3 = min(i + 1, last_query), min(i + 2, last_query), min(i + 3, last_query)
            a, b, c, d = queries[i], queries[i1], queries[i2], queries[i3]
            for j in range(start, min(start + 64, len(known)), 2):
                j1 = min(j + 1, last_known)
                u, v = known[j], known[j1]
                au = bu = cu = du = av = bv = cv = dv = zero
                for axis in range(len(u)):
                    au += abs(a[axis] - u[axis])
                    bu += abs(b[axis] - u[axis])
                    cu += abs(c[axis] - u[axis])
                    du += abs(d[axis] - u[axis])
                    av += abs(a[axis] - v[axis])
                    bv += abs(b[axis] - v[axis])
                    cv += abs(c[axis] - v[axis])
                    dv += abs(d[axis] - v[axis])
                out[i, j], out[i1, j], out[i2, j], out[i3, j] = au, bu, cu, du
                out[i, j1], out[i1, j1], out[i2, j1], out[i3, j1] = av, bv, cv, dv
    return out


@kernel
def _vote(distances: Array, labels: Array, k: int, scores: Array) -> None:
    nearest, voters = np.empty(k), np.empty(k, np.int64)
    for query in range(len(distances)):
        closest = scores[query]
        closest[:] = 1e300
        nearest[:] = 1e300
        voters[:] = 0
        for index in range(distances.shape[1]):
            distance, label = distances[query, index], labels[index]
            closest[label] = min(closest[label], distance)
            if distance < nearest[k - 1]:
                slot = k - 1
                while slot > 0 and nearest[slot - 1] > distance:
                    nearest[slot], voters[slot] = nearest[slot - 1], voters[slot - 1]
                    slot -= 1
                nearest[slot], voters[slot] = distance, label
        for label in range(len(closest)):
            closest[label] = 1 / (2 + closest[label])
        for slot in range(k):
            closest[voters[slot]] += 1
