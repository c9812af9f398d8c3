"""Relevance of the one item that belongs with a query."""

from collections.abc import Collection
from typing import Self

from sketchseek import Relevance, RetrievalTest, Truth, component

from .labels import as_numbers, labels_of


@component
class PairedItem(Relevance):
    """Only a query's own partner is relevant: a caption's photo, or the photo a sketch shows.

    Parameters
    ----------
    within_class : bool
        Rank the partner only among the items of the query's class.
    """

    within_class: bool = False

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return 2 * ("pairs" in evidence)

    @property
    def rule(self) -> str:
        return "it is paired with the query" + "; other classes are left out" * self.within_class

    def fit(self, test: RetrievalTest) -> Self:
        sides = test.queries, test.database
        self.pairs_ = as_numbers(*(s.identifiers() if s.pairs is None else s.pairs for s in sides))
        self.classes_ = as_numbers(*labels_of(test)) if self.within_class else None
        return self

    def judge(self, rows: slice) -> Truth:
        relevant = self.pairs_[0][rows, None] == self.pairs_[1]
        if self.classes_ is None:
            return Truth(relevant)
        return Truth(relevant, (self.classes_[0][rows, None] != self.classes_[1]) & ~relevant)
