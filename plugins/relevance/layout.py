"""Relevance from true label maps (Siddiquie 2014, section 4)."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, Self
from weakref import WeakKeyDictionary

import attrs
import numpy as np
from scipy.spatial.distance import cdist

from sketchseek import (
    Array,
    Count,
    InputError,
    ItemSet,
    Judgement,
    LabelMap,
    Layout,
    Range,
    Relevance,
    RetrievalTest,
    Share,
    TextQuery,
    Truth,
    Vocabulary,
    component,
    coverage,
    naming,
    parallel_map,
)

from ..layouts.labels import commonest_objects, label_maps
from ..layouts.regions import PRESENT_AREA, find_regions
from ..layouts.relations import GAP
from ..parsers.colours import COLOURS
from ..parsers.grammar import parse
from .judged import GivenJudgements
from .texts import derive_texts, is_true


@attrs.frozen(eq=False)
class _TrueLayout:
    layout: Layout
    vector: Array
    pyramid: Array
    objects: Array


# A sweep judges the same photos under many settings, and reading them is the slow part.
_read: WeakKeyDictionary[LabelMap, dict[Any, _TrueLayout]] = WeakKeyDictionary()


@component
class LayoutDistance(Relevance):
    """A photo is relevant if its true layout is near the query's; for text, if it is true of it.

    Parameters
    ----------
    distance, neighbours
        Near means no further than the mean distance to the ``neighbours``-th nearest, by L2
        between semantic vectors or by spatial pyramid match.
    objects : int or None
        Count only this many classes, those in the most training photos. By default, all.
    texts
        Which text queries to use. "relation-ignored" searches for only the objects of the relation
        queries, and is still judged by the relation.
    area, gap : float or None
        With either, text queries are judged anew from the label maps: a region counts from this
        share of the photo, and "left of" or "above" from this distance between centroids. The
        usual 0.005 and 0.1 are also the reranker's, so other values show what it gains from that.
    """

    distance: Literal["l2", "spm"] = "l2"
    neighbours: Count = 20
    objects: Count | None = None
    grid: Annotated[int, Range(1, 50)] = 25
    texts: Literal["two", "three", "no-relation", "relation", "relation-ignored", "all"] = "all"
    area: Share | None = None
    gap: Share | None = None

    @classmethod
    def claim(cls, evidence: Collection[str]) -> int:
        return 5 * ("label maps" in evidence)

    @property
    def rule(self) -> str:
        if self.texts_ is not None and self._thresholds is not None:
            return (
                "the text is true of its regions that cover {:g} of the photo or more, with "
                "related centroids at least {:g} apart".format(*self._thresholds)
            )
        if self.texts_ is not None:
            return self.texts_.rule
        measure = {"l2": "L2", "spm": "spatial pyramid match"}[self.distance]
        return (
            f"its true layout is no further from the query's, by {measure} over "
            f"{len(self.vocabulary_.objects)} classes, than the mean distance to neighbour "
            f"{self.neighbours}"
        )

    @property
    def _thresholds(self) -> tuple[float, float] | None:
        if self.area is None and self.gap is None:
            return None
        return (
            PRESENT_AREA if self.area is None else self.area,
            GAP if self.gap is None else self.gap,
        )

    def query_settings(self, view: str) -> Any:
        return [self.objects, self.grid, self.texts, self._thresholds] if view == "text" else None

    def choose_queries(self, test: RetrievalTest) -> ItemSet:
        queries, names = test.queries, self._vocabulary(test)
        if not len(queries):
            layouts = [truth.layout for truth in self._truths(test.database, names)]
            cases = derive_texts(test.database.identifiers().tolist(), layouts, test.seed)
            texts, answers = [c.text for c in cases], [Judgement(c.relevant) for c in cases]
            queries = ItemSet({"text": texts}, names=texts, judgements=answers)
        if self._thresholds is not None:
            answers = self._judge_texts(queries.read("text"), test, *self._thresholds)
            queries = attrs.evolve(queries, judgements=answers)
        if self.texts == "all":
            return queries
        parsed = [_parse(text, test) for text in queries.read("text")]
        if self.texts == "relation-ignored":
            plain = [" and ".join(map(str, query.things)) for query in parsed]
            queries = attrs.evolve(queries, views={"text": plain})
        return queries.subset([self._selects(query) for query in parsed])

    def _judge_texts(
        self, texts: Sequence[str], test: RetrievalTest, area: float, gap: float
    ) -> list[Judgement]:
        names, photos = self._vocabulary(test), test.database.identifiers()
        truths = self._truths(test.database, names)
        found = [find_regions(truth.layout, min_area=area) for truth in truths]

        def judged(text: str) -> Judgement:
            query = _parse(text, test)
            words = {word for thing in query.things for word in (thing.object, *thing.attributes)}
            if unknown := sorted(words.difference(names.objects, names.attributes)):
                raise InputError(
                    f"the query {text!r}: the judged label maps have no {unknown[0]!r}"
                )
            return Judgement(photos[[is_true(query, one, names, gap) for one in found]].tolist())

        return list(map(judged, texts))

    def _selects(self, query: TextQuery) -> bool:
        is_related, things = bool(query.relations or query.betweens), len(query.things)
        unrelated = {"two": things == 2, "three": things == 3, "no-relation": True}
        return not is_related and unrelated[self.texts] if self.texts in unrelated else is_related

    def fit(self, test: RetrievalTest) -> Self:
        self.vocabulary_ = names = self._vocabulary(test)
        photos = self._truths(test.database, names)
        self.held_ = np.array([truth.objects for truth in photos], float)
        self.texts_ = GivenJudgements().fit(test) if test.query_view == "text" else None
        if self.texts_ is not None:
            named = (_objects_named(text, test) for text in test.queries.read("text"))
            self.wanted_ = np.array([np.isin(names.objects, some) for some in named], float)
            return self
        queries, by_l2 = self._truths(test.queries, names), self.distance == "l2"
        self.wanted_ = np.array([truth.objects for truth in queries], float)
        sides = [np.array([t.vector if by_l2 else t.pyramid for t in s]) for s in (queries, photos)]
        distances = (l2_distances if by_l2 else pyramid_distances)(*sides)
        # An empty layout equals every other empty one, whatever the photos show.
        self.relevant_ = neighbours_within(distances, self.neighbours) & sides[0].any(1)[:, None]
        return self

    def judge(self, rows: slice) -> Truth:
        wanted = self.wanted_[rows]
        with np.errstate(invalid="ignore"):  # a query with no objects is left out
            shares = wanted @ self.held_.T / wanted.sum(axis=1, keepdims=True)
        truth = Truth(self.relevant_[rows]) if self.texts_ is None else self.texts_.judge(rows)
        return attrs.evolve(truth, object_share=shares)

    def _vocabulary(self, test: RetrievalTest) -> Vocabulary:
        parts = [test.train] if self.objects else [test.train, test.database, test.queries]
        maps = [one for part in parts if part.having("layout").any() for one in label_maps(part)]
        objects = commonest_objects(maps, self.objects, test.database.description)
        return Vocabulary(sorted(objects), maps[0].attributes)

    def _truths(self, items: ItemSet, names: Vocabulary) -> list[_TrueLayout]:
        def read(labels: LabelMap) -> _TrueLayout:
            known = _read.setdefault(labels, {})
            if (names, self.grid) not in known:
                # Both the grid and the pyramid's cells are whole blocks of this size.
                exact = labels.layout(names, 4 * self.grid)
                known[names, self.grid] = _TrueLayout(
                    attrs.evolve(exact, masks=coverage(exact.masks, 2 * self.grid)).compact(),
                    true_vector(exact, self.grid),
                    pyramid_vector(exact),
                    exact.object_masks.max(axis=(1, 2)) > 0,
                )
            return known[names, self.grid]

        return parallel_map(read, label_maps(items), label="Reading true labels")


def _parse(text: str, test: RetrievalTest) -> TextQuery:
    labels: LabelMap = test.database.read("layout")[0]
    with naming(f"the query {text!r}"):
        return parse(text, Vocabulary(labels.classes, labels.attributes).with_attributes(COLOURS))


def _objects_named(text: str, test: RetrievalTest) -> Sequence[str]:
    try:
        return [thing.object for thing in _parse(text, test).things]
    except InputError:  # a text in free words earns no partial credit
        return []


def true_vector(layout: Layout, grid: int) -> Array:
    """A cell is on where its class covers more than half of it."""
    return np.asarray(coverage(layout.masks, grid).ravel() > 0.5 + 1e-6)


def pyramid_vector(layout: Layout) -> Array:
    """Each class's area in 1, 4 and 16 cells, weighted as in Lazebnik et al. 2006."""
    levels = ((1, 1 / 4), (2, 1 / 4), (4, 1 / 2))
    return np.concatenate(
        [coverage(layout.masks, n).ravel() * weight / n**2 for n, weight in levels]
    )


def l2_distances(queries: Array, photos: Array) -> Array:
    first, second = queries.astype(np.float32), photos.astype(np.float32)
    return np.asarray(
        np.sqrt(first.sum(axis=1)[:, None] + second.sum(axis=1) - 2 * first @ second.T)
    )


def pyramid_distances(queries: Array, photos: Array) -> Array:
    """One less the pyramid match where both maps are fully labelled, and 0 between equal maps."""
    return np.asarray(cdist(queries, photos, "cityblock") / 2)


def neighbours_within(distances: Array, k: int) -> Array:
    """Relevant means no further than the mean, over queries, of the distance to the kth nearest."""
    kth = np.sort(distances, axis=1)[:, min(k, distances.shape[1]) - 1]
    return np.asarray(distances <= kth.mean(dtype=np.float64))
