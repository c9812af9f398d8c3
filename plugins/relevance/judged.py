"""Relevance as the data set gives it."""

from collections.abc import Collection, Iterable
from typing import Self

import numpy as np

from sketchseek import Array, InputError, Relevance, RetrievalTest, Truth, component


@component
class GivenJudgements(Relevance):
    """Each query lists the items that answer it, and may list borderline ones to ignore."""

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return 4 * ("judgements" in evidence)

    @property
    def rule(self) -> str:
        ignores = any(one.ignored for one in self.judgements_)
        return "the query's judgements list it" + "; borderline items are left out" * ignores

    def fit(self, test: RetrievalTest) -> Self:
        self.judgements_ = [one for one in test.queries.judgements or () if one is not None]
        if len(self.judgements_) < len(test.queries):
            raise InputError(
                f"{test.database.description}: not all its {test.query_view} queries are judged"
            )
        self.size_ = len(test.database)
        self.rows_: dict[str, list[int]] = {}
        for row, name in enumerate(test.database.identifiers().tolist()):
            self.rows_.setdefault(name, []).append(row)
        return self

    def judge(self, rows: slice) -> Truth:
        some = self.judgements_[rows]
        relevant = np.array([self._flags(one.relevant) for one in some])
        ignored = np.array([self._flags(one.ignored) for one in some]) & ~relevant
        return Truth(relevant, ignored if ignored.any() else None)

    def _flags(self, names: Iterable[str]) -> Array:
        flags = np.zeros(self.size_, np.bool_)
        flags[[row for name in names for row in self.rows_.get(name, ())]] = True
        return flags
