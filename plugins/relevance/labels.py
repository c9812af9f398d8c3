"""Relevance from class labels."""

from collections.abc import Collection
from typing import Self

import numpy as np

from sketchseek import Array, InputError, Relevance, RetrievalTest, Truth, component


def as_numbers(first: Array, second: Array) -> tuple[Array, Array]:
    """Equal values, or equal rows, as equal small numbers, which are far quicker to compare."""
    values, numbers = np.unique(np.concatenate([first, second]), axis=0, return_inverse=True)
    numbers = numbers.astype(np.min_scalar_type(len(values)))
    return numbers[: len(first)], numbers[len(first) :]


def labels_of(test: RetrievalTest) -> tuple[Array, Array]:
    if test.queries.labels is None or test.database.labels is None:
        raise InputError(f"{test.database.description}: has no class labels to judge by")
    return test.queries.labels, test.database.labels


@component
class SameClass(Relevance):
    """An item is relevant if it has the query's class; with several labels, exactly the same."""

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return 3 * ("classes" in evidence)

    @property
    def rule(self) -> str:
        return "it is of the query's class"

    def fit(self, test: RetrievalTest) -> Self:
        queries, items = labels_of(test)
        self.queries_, self.items_ = as_numbers(queries, items)
        self.unlabelled_ = queries == "" if queries.ndim == 1 else ~queries.any(axis=1)
        return self

    def judge(self, rows: slice) -> Truth:
        relevant = self.queries_[rows, None] == self.items_
        relevant[self.unlabelled_[rows]] = False
        return Truth(relevant)


@component
class SharedLabel(SameClass):
    """An item is relevant if it has any label of the query's, as is usual with several labels."""

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return 3 * ("multiple labels" in evidence)

    @property
    def rule(self) -> str:
        return "it shares a label with the query"

    def fit(self, test: RetrievalTest) -> Self:
        queries, items = labels_of(test)
        if queries.ndim == 1:
            return super().fit(test)
        self.queries_, self.items_ = queries, np.ascontiguousarray(items.T)
        return self

    def judge(self, rows: slice) -> Truth:
        if self.queries_.ndim == 1:
            return super().judge(rows)
        return Truth(np.array([self.items_[own].any(axis=0) for own in self.queries_[rows]]))
