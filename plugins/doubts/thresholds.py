"""Doubt an answer by thresholds that are set on the training data."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np

from sketchseek import (
    NOT_A_SKETCH,
    UNEVEN,
    Array,
    Doubt,
    Learned,
    Range,
    Sketch,
    component,
    progress,
    threads,
)

lazy from .decoys import decoys

NOT_SURE = "not sure"
_RIDGE, _FEWEST_DECOYS = 0.5, 16
# The share of the way from the usual sketch to the usual decoy within which nothing is odd.
# Drawings in another style than the training set's lie up to there.
_MARGIN = 0.5


@component
class Thresholds(Doubt):
    """Three tests: for a photo, for a scribble or writing, and for a low score.

    A picture does not look like a sketch if it is uneven between its lines, or if its vector is
    odd: like those of generated decoys, by ridge regression. The recogniser is not sure if its
    best score is lower than nearly all that it gave to examples left out of its training.

    Parameters
    ----------
    rate : float
        The share of real items that may be doubted. 0 turns all the tests off.
    decoys : int
        How many to encode, but no more than there are training sketches, or 16.
    """

    rate: Annotated[float, Range(0, 0.5)] = 0.01
    decoys: Annotated[int, Range(0, 10_000)] = 160

    def __attrs_post_init__(self) -> None:
        # Models from before there were doubts keep these.
        self.least_score_: float | None = None
        self.most_uneven_ = UNEVEN
        self.axis_: Array | None = None
        self.oddest_ = 0.0
        self.oddest_taught_: dict[str, float] = {}

    def fit(self, learned: Learned) -> Self:
        if not self.rate:
            return self
        with progress("Setting the thresholds of doubt"):
            self._fit_levels(learned)
            count = min(self.decoys, max(len(learned.sketches), _FEWEST_DECOYS))
            if learned.sketches and count:
                odd = learned.encode(decoys(count, learned.reads_strokes))
                if isinstance(odd, np.ndarray):  # a foreign transform's may be sparse
                    self._fit_axis(learned.vectors, odd)
        return self

    def _fit_levels(self, learned: Learned) -> None:
        if (scores := learned.left_out_scores()) is not None:
            self._fit_scores(scores)
        if learned.sketches:
            self._fit_pictures(learned.sketches)

    def _fit_scores(self, scores: Array) -> None:
        """``(n, categories)`` scores of examples that the classifier was fitted without."""
        best, rank = scores.max(axis=1), self.rate / 3 * (len(scores) + 1)
        least = np.sort(best)[max(int(rank) - 1, 0)]
        # The lowest of a few is no rare score, so go up to halfway down to chance.
        self.least_score_ = float(least - max(1 - rank, 0) * max(least - scores.mean(), 0) / 2)

    def _fit_pictures(self, sketches: Sequence[Sketch]) -> None:
        """Whoever trains on shaded drawings or rough scans means those to be sketches."""
        usual = np.quantile([one.unevenness for one in sketches], 1 - self.rate, method="higher")
        self.most_uneven_ = max(self.most_uneven_, 1.5 * float(usual))

    def _fit_axis(self, real: Array, decoys: Array) -> None:
        points = np.concatenate([real, decoys], dtype=np.float32)
        points -= (origin := points.mean(axis=0))
        targets = (np.arange(len(points)) >= len(real)) - len(decoys) / len(points)
        with threads(1):  # BLAS rounds differently on more threads
            gram = points @ points.T
            gram += _RIDGE * (gram.diagonal().mean() or 1) * np.eye(len(gram), dtype=np.float32)
            inverse = np.linalg.inv(gram)
            duals = inverse @ targets.astype(np.float32)
            self.axis_ = duals @ points
        left_out = targets - duals / inverse.diagonal() + origin @ self.axis_
        own, others = np.split(left_out, [len(real)])
        near = np.median(own) + _MARGIN * max(np.median(others) - np.median(own), 0)
        self.oddest_ = float(max(np.quantile(own, 1 - 2 * self.rate / 3, method="higher"), near))
        self.oddest_taught_ = {}

    def teach(self, learned: Learned) -> Self:
        """A taught category may look like a scribble or like writing, so it gets its own limit."""
        self._fit_levels(learned)
        if self.axis_ is not None:
            oddness = learned.vectors @ self.axis_
            for label in np.unique(learned.labels).tolist():
                own = oddness[learned.labels == label]
                before = self.oddest_taught_.get(str(label), self.oddest_)
                self.oddest_taught_[str(label)] = max(before, float(own.max() + np.ptp(own)))
        return self

    def about(self, item: Any, vector: Array, label: str, score: float) -> str | None:
        if not self.rate:
            return None
        if isinstance(item, Sketch) and item.unevenness > self.most_uneven_:
            return NOT_A_SKETCH
        oddest = self.oddest_taught_.get(label, self.oddest_)
        if self.axis_ is not None and vector @ self.axis_ > oddest:
            return NOT_A_SKETCH
        return NOT_SURE if self.least_score_ is not None and score < self.least_score_ else None
