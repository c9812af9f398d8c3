"""Which items are searched, which search them, and which a pipeline learns from."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Positive, Seed
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, ParameterError, unknown
from sketchseek.experiments.cells import Split
from sketchseek.experiments.sampling import draw, unseen_classes

# Shares of the training items that stand in for a missing or set-aside test split.
_DATABASE_SHARE, _QUERY_SHARE = 0.3, 0.1

type Survey = Mapping[str, Any]


@component
class RetrievalProtocol(Component):
    """Pipelines are fitted on the training items, and queries search the database.

    Parameters
    ----------
    query, database : str
        Views of the data, such as "image", "text", "layout" or "sketch". The database's is by
        default the first that the pipeline can encode, and "example" gives queries in that too.
        "pixels" measures a segmentation, on every labelled pixel of the test photos.
    search : "default" or "codes"
        With the representation's own scoring, or from codes alone.
    type : str or None
        Use only the judged queries of this type.
    queries_per_class, max_queries
        Draw the queries from each class: a count, or below 1 a share. They come from the data's
        test split if it has one, and all other items are the database, and may train.
    train_per_class, max_train
        Learn from only so many.
    training : str or None
        The name or path of another data set, whose training items alone are learned from.
    unseen : int, list or None
        Classes, or how many, that training never sees. Only they are searched.
    refused : "error" or "zero"
        What becomes of a query that the pipeline refuses.
    validation : bool
        Leave the test items alone, and split the training items instead. Tune with this.
    """

    query: str = "example"
    database: str | None = None
    search: Literal["default", "codes"] = "default"
    type: str | None = None
    queries_per_class: Positive | None = None
    max_queries: Count | None = None
    train_per_class: Positive | None = None
    max_train: Count | None = None
    training: str | None = None
    unseen: Count | Sequence[str | int] | None = None
    refused: Literal["error", "zero"] = "error"
    validation: bool = False
    seed: Seed = 0

    def check_params(self) -> None:
        super().check_params()
        for name in ("queries_per_class", "train_per_class"):
            if (value := getattr(self, name)) and value > 1 and value % 1:
                raise ParameterError(name, f"must be a whole number, or a share, not {value}")
        if self.training and (self.train_per_class or self.max_train):
            raise ParameterError("training", "is used whole, so no part of it can be drawn")

    def split(
        self, survey: Survey, asked: str, searched: str, within: Array | None = None
    ) -> Split:
        """Positions by role, for queries in one view and a database in another.

        ``within`` are training positions to split again, for tuning.
        """
        if within is None and self.validation:
            within = self._roles(survey, asked, searched, None)[0]["train"]
        roles, origin = self._roles(survey, asked, searched, within)
        if not len(roles["database"]):
            raise InputError("has too few items to split for a test")
        train = np.count_nonzero(survey["having"][searched][roles["train"]])
        learned = f"fitted on {self.training}" if self.training else f"{train:,} to train"
        sizes = f"{learned}, {len(roles['database']):,} to search"
        queries = f", {len(roles['queries']):,} {asked} queries" * bool(len(roles["queries"]))
        return Split(roles, f"{origin}: {sizes}{queries}")

    def _roles(
        self, survey: Survey, asked: str, searched: str, within: Array | None
    ) -> tuple[dict[str, Array], str]:
        strata, splits = survey["strata"], survey["splits"]
        usable: Array = np.ones(len(strata), np.bool_)
        if within is not None:
            usable, splits = np.isin(np.arange(len(strata)), within), np.full(len(strata), "")
        can_ask = usable & survey["having"].get(asked, False) & self._is_of_type(survey["types"])
        can_hold, seen = usable & survey["having"][searched], None
        if self.unseen is not None:
            is_unseen = np.isin(strata, unseen_classes(strata[usable], self.unseen, self.seed))
            seen = np.flatnonzero(usable & ~is_unseen & np.isin(splits, ("train", "")))
            can_ask, can_hold = can_ask & is_unseen, can_hold & is_unseen
        is_test = np.isin(splits, ("queries", "test"))
        is_apart = not (can_ask & can_hold).any()  # as sketches or captions are from photos
        tested = can_ask & is_test
        if self.queries_per_class is not None:
            pool, whole = (
                np.flatnonzero(tested if tested.any() else can_ask),
                np.flatnonzero(can_ask),
            )
            queries = draw(pool, strata, self.seed, self.queries_per_class, self.max_queries, whole)
            train = database = np.setdiff1d(np.flatnonzero(can_hold), queries)
            origin = f"queries drawn from each class (seed {self.seed}), and the rest"
        elif (own := _own_database(splits, can_hold, is_apart)).any() and (
            tested.any() or is_apart
        ):
            queries, database = np.flatnonzero(tested), np.flatnonzero(own)
            is_train = splits == "train"
            train = np.flatnonzero(is_train) if is_train.any() else database
            origin = "its own split"
        elif is_apart and can_ask.any() and within is None and "train" not in splits:
            queries, train = np.flatnonzero(can_ask), np.flatnonzero(can_hold)
            database, origin = (
                train,
                "all of it" + ", learning from the database" * (not self.training),
            )
        else:
            free = np.isin(splits, ("train", ""))
            queries, database, train = self._at_random(survey, can_ask & free, can_hold & free)
            origin = f"a random split of the training items (seed {self.seed})"
        if self.max_queries is not None:
            queries = draw(queries, strata, self.seed, at_most=self.max_queries)
        if seen is not None:
            train, origin = seen, f"{origin}, with unseen classes"
        if self.train_per_class is not None or self.max_train is not None:
            is_item = survey["having"][searched][train]
            drawn = draw(train[is_item], strata, self.seed, self.train_per_class, self.max_train)
            train = np.union1d(drawn, train[~is_item])
        return {"train": train, "database": database, "queries": queries}, origin

    def _is_of_type(self, types: Array) -> Array:
        if self.type is not None and self.type not in types:
            raise InputError(unknown("type of query", self.type, set(types.tolist()) - {""}))
        return np.asarray(types == self.type if self.type else np.ones(len(types), np.bool_))

    def _at_random(self, survey: Survey, can_ask: Array, can_hold: Array) -> Sequence[Array]:
        """A query that is no item of the database's view goes with its partner, if it has one."""
        items, pairs = np.flatnonzero(can_hold), survey["pairs"]
        shuffled = items[np.random.default_rng(self.seed).permutation(len(items))]
        count = round(_QUERY_SHARE * len(items))
        if count == 0:
            raise InputError("has too few items to split for a test")
        edges = [count, count + round(_DATABASE_SHARE * len(items))]
        queries, database, train = np.split(shuffled, edges)
        others = np.flatnonzero(can_ask & ~can_hold)
        is_taken = np.isin(pairs[others], pairs[np.concatenate([train, queries])])
        learned = others[np.isin(pairs[others], pairs[train])]
        return (
            np.concatenate([queries[can_ask[queries]], others[~is_taken]]),
            database,
            np.concatenate([train, learned]),
        )


def _own_database(splits: Array, can_hold: Array, is_apart: bool) -> Array:
    """Test items search the training items, unless they have partners of their own to find."""
    for split in ("database", *["test"] * is_apart, *["train"] * ("test" in splits)):
        if (found := can_hold & (splits == split)).any():
            return np.asarray(found)
    return np.zeros(len(splits), np.bool_)
