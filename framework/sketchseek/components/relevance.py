"""The interface of rules of relevance."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, Self

import attrs

from sketchseek.components.base import Component
from sketchseek.data.items import ItemSet
from sketchseek.data.rankings import Truth


@attrs.frozen(eq=False)
class RetrievalTest:
    """The items of one test, and the views in which queries and database items are given."""

    queries: ItemSet
    database: ItemSet
    train: ItemSet
    query_view: str
    database_view: str
    seed: int = 0


class Relevance(Component, ABC):
    """Says which items of the database answer each query. No pipeline ever sees it."""

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        """Where an experiment names no rule, the highest claim above 0 is used.

        ``evidence`` has what the data offers, of "label maps", "judgements", "classes",
        "multiple labels", "pairs" and "features".
        """
        return 0

    @property
    @abstractmethod
    def rule(self) -> str:
        """The end of the report's sentence "An item is relevant if ...", once fitted."""

    @abstractmethod
    def fit(self, test: RetrievalTest) -> Self:
        """Prepare to judge this test."""

    @abstractmethod
    def judge(self, rows: slice) -> Truth:
        """The truth about some of the queries, which come in batches to bound the memory."""

    def query_settings(self, view: str) -> Any:
        """If it picks or makes the queries of a view itself, the settings that decide which."""
        return None

    def choose_queries(self, test: RetrievalTest) -> ItemSet:
        """Those queries. Their names identify them between runs."""
        return test.queries
