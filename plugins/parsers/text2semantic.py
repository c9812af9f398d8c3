"""text2semantic (Siddiquie 2014, 3.3)."""

from collections.abc import Mapping, Sequence
from heapq import merge
from itertools import combinations, islice
from typing import Annotated, Any, Self

import numpy as np

from sketchseek import (
    LAYOUT_SIZE,
    Array,
    Count,
    Examples,
    InputError,
    Layout,
    Range,
    Relation,
    Seed,
    TextConverter,
    TextQuery,
    Vocabulary,
    box_coverage,
    component,
    kernel,
    paint,
    unknown,
)

from ..layouts.relations import gap_for, relation_margin
from .box_priors import BoxPriors
from .grammar import parse
from .n_best import FORBIDDEN, n_best

_MAX_READINGS = 4
# Two instances of one object may share at most this much of the smaller box.
_SHARED = 0.2


@component
class Text2Semantic(TextConverter):
    """The likeliest diverse layouts of boxes for a text query (Siddiquie 2014, 3.3).

    ``P(layout) ∝ Π_i P(X_i | c_i) Π_jk P(X_j − X_k | c_j, c_k)``, with the query's relations as
    hard constraints. Attributes are painted into their object's box.

    Parameters
    ----------
    layouts : int
        How many to make.
    candidates : int
        Boxes sampled for each object.
    overlap : float
        A layout is suppressed if all its boxes exceed this intersection over union with those of a
        likelier one.
    """

    layouts: Count = 25
    candidates: Annotated[int, Range(8, 512)] = 128
    overlap: Annotated[float, Range(0, 0.99)] = 0.4
    random_state: Seed = 0

    def fit(self, examples: Examples) -> Self:
        self.check_params()
        self.vocabulary_ = examples.vocabulary
        layouts = [*examples.layouts, *examples.synthetic]
        self.priors_ = BoxPriors.fit(layouts, self.candidates, self.random_state)
        return self

    def parse(self, text: str, vocabulary: Vocabulary) -> TextQuery:
        return parse(text, vocabulary)

    def convert(self, query: TextQuery, count: int | None = None) -> list[Layout]:
        names = (*self.vocabulary_.objects, *self.vocabulary_.attributes)
        objects = len(self.vocabulary_.objects)
        layouts = []
        for boxes in box_coverage(self.boxes(query, count), LAYOUT_SIZE):
            masks = np.zeros((len(names), LAYOUT_SIZE, LAYOUT_SIZE), np.float32)
            # Small things go in front of large ones.
            for index in np.argsort(-boxes.sum(axis=(1, 2)), kind="stable"):
                thing = query.things[index]
                painted = [names.index(thing.object)]
                painted += [
                    names.index(a, objects) for a in thing.attributes if a in names[objects:]
                ]
                paint(masks, boxes[index], painted)
            layouts.append(Layout(self.vocabulary_, masks))
        return layouts

    def boxes(self, query: TextQuery, count: int | None = None) -> Array:
        """``(layouts, things, 6)`` places, as in ``Regions.places``, the likeliest first."""
        known = self.vocabulary_.objects
        for thing in query.things:
            if thing.object not in known:
                raise InputError(unknown("object", thing.object, known))
        objects = [known.index(thing.object) for thing in query.things]
        for priors in (self.priors_, self._small_boxes()):
            places = priors.places[objects]
            near = np.array([_overlaps(own, own)[0] > self.overlap for own in places])
            streams = [
                n_best(
                    priors.unary[objects], _pairwise(priors, objects, reading, gap_for(query)), near
                )
                for reading in query.readings()[:_MAX_READINGS]
            ]
            best = islice(merge(*streams, key=lambda found: -found[0]), count or self.layouts)
            if choices := [choice for _, choice in best]:
                return np.asarray(places[np.arange(len(objects)), np.array(choices)])
        raise InputError(f"no layout was found that meets all of: {query}")

    def _small_boxes(self) -> BoxPriors:
        """For crowded queries that no sampled boxes can meet: small ones on a skewed lattice."""
        count, steps = len(self.vocabulary_.objects), np.arange(169)
        centres = 0.04 + 0.92 * np.column_stack([steps, steps % 13 * 13 + steps // 13]) / 168
        places = np.hstack([centres - 0.04, centres + 0.04, centres])
        # Favouring a corner packs a chain tightly, which leaves room for the rest of it.
        unary = (-centres.sum(axis=1)).astype(np.float32)
        flat = np.zeros_like(self.priors_.pairwise)
        return BoxPriors(np.tile(places, (count, 1, 1)), np.tile(unary, (count, 1)), flat)

    def get_state(self) -> dict[str, Any]:
        return {"vocabulary": self.vocabulary_.plain(), "priors": self.priors_.state()}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.vocabulary_ = Vocabulary(**state["vocabulary"])
        self.priors_ = BoxPriors(**state["priors"])


def _pairwise(
    priors: BoxPriors, objects: Sequence[int], relations: Sequence[Relation], gap: float
) -> Array:
    places, count = priors.places[list(objects)], priors.places.shape[1]
    tables = np.zeros((len(objects), len(objects), count, count), np.float32)
    for a, b in combinations(range(len(objects)), 2):
        table = priors.pair_table(objects[a], objects[b])
        if objects[a] == objects[b]:
            table[_overlaps(places[a], places[b])[1] > _SHARED] = FORBIDDEN
        tables[a, b], tables[b, a] = table, table.T
    for relation in relations:
        a, b = relation.first, relation.second
        broken = _breaks(int(relation.kind), places[a], places[b], gap)
        tables[a, b][broken] = tables[b, a][broken.T] = FORBIDDEN
    return tables


@kernel
def _breaks(kind: int, first: Array, second: Array, gap: float) -> Array:
    broken = np.empty((len(first), len(second)), np.bool_)
    for a in range(len(first)):
        for b in range(len(second)):
            broken[a, b] = relation_margin(kind, first[a], second[b], gap) <= 0
    return broken


@kernel
def _overlaps(first: Array, second: Array) -> tuple[Array, Array]:
    """The intersection of each pair of boxes, over their union and over the smaller one."""
    of_union, of_smaller = np.empty((2, len(first), len(second)))
    for i in range(len(first)):
        for j in range(len(second)):
            a, b = first[i], second[j]
            width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
            shared = max(width, 0.0) * max(height, 0.0)
            area_a, area_b = (a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])
            of_union[i, j] = shared / (area_a + area_b - shared)
            of_smaller[i, j] = shared / min(area_a, area_b)
    return of_union, of_smaller
