"""How retrieval is measured (Siddiquie 2014, section 4)."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal

import attrs
import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Range, Seed
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout, coverage
from sketchseek.data.scenes import Scene, SceneSet, TextCase
from sketchseek.errors import InputError
from sketchseek.experiments import relevance
from sketchseek.experiments.cells import Split
from sketchseek.retrieval.semantic import SemanticSpace
from sketchseek.runtime.threads import parallel_map

# Shares of the training photos that stand in for a missing or set-aside test split.
_DATABASE_SHARE, _QUERY_SHARE = 0.3, 0.1


@component
class RetrievalProtocol(Component):
    """Pipelines are fitted on the training photos, and queries search the database photos.

    Parameters
    ----------
    query : "example", "image", "layout", "text" or "pixels"
        "example" gives each query scene in the form in which the pipeline sees the database.
        "pixels" measures the image converter itself, on every labelled pixel of the test photos.
    search : "default" or "codes"
        With the pipeline's reranker, or from codes alone as in the paper.
    distance, neighbours, objects, grid
        For image and layout queries: a photo is relevant if its true layout is no further from the
        query's than the mean distance to the ``neighbours``-th nearest, by L2 between semantic
        vectors or by spatial pyramid match, over the most common ``objects``.
    texts
        Which text queries to use. "relation-ignored" searches for only the objects of the relation
        queries, and is still judged by the relation.
    validation : bool
        Leave the test photos alone, and split the training photos instead. Tune with this.
    """

    query: Literal["example", "image", "layout", "text", "pixels"] = "example"
    search: Literal["default", "codes"] = "default"
    distance: Literal["l2", "spm"] = "l2"
    neighbours: Count = 20
    objects: Count | None = 21
    grid: Annotated[int, Range(1, 50)] = 25
    texts: Literal["two", "three", "no-relation", "relation", "relation-ignored", "all"] = "all"
    validation: bool = False
    seed: Seed = 0

    def split(self, own: Mapping[str, Array]) -> Split:
        """``own`` has the positions of the data's own "train", "database" and "queries"."""
        if self.validation or not (len(own["database"]) and len(own["queries"])):
            return self.validation_split(own["train"])
        return _described(own, "its own split")

    def validation_split(self, train: Array) -> Split:
        shuffled = train[np.random.default_rng(self.seed).permutation(len(train))]
        queries = round(_QUERY_SHARE * len(shuffled))
        if queries == 0:
            raise InputError("has too few photos to split for a test")
        parts = np.split(shuffled, [queries, queries + round(_DATABASE_SHARE * len(shuffled))])
        roles = dict(zip(("queries", "database", "train"), parts, strict=True))
        return _described(roles, f"a random split of the training photos (seed {self.seed})")

    def selects(self, things: int, related: bool) -> bool:
        """Whether a text query with so many things, with or without a relation, is used."""
        return {
            "two": not related and things == 2,
            "three": not related and things == 3,
            "no-relation": not related,
            "all": True,
        }.get(self.texts, related)


def _described(roles: Mapping[str, Array], origin: str) -> Split:
    train, database, queries = (len(roles[role]) for role in ("train", "database", "queries"))
    return Split(
        roles, f"{origin}: {train:,} to train, {database:,} to search, {queries:,} queries"
    )


@attrs.frozen(eq=False)
class _Truth:
    layout: Layout
    vector: Array
    pyramid: Array
    objects: Array


class GroundTruth:
    """The true layouts of the test photos, which only measuring ever sees."""

    def __init__(self, data: SceneSet, protocol: RetrievalProtocol) -> None:
        self.data, self._seed = data, protocol.seed
        self.vocabulary = SemanticSpace(objects=protocol.objects).vocabulary(data)

        def read(scene: Scene) -> _Truth:
            # Both the grid and the pyramid's cells are whole blocks of this size.
            exact = data.layout(scene, self.vocabulary, 4 * protocol.grid)
            return _Truth(
                attrs.evolve(exact, masks=coverage(exact.masks, 2 * protocol.grid)).compact(),
                relevance.true_vector(exact, protocol.grid),
                relevance.pyramid_vector(exact),
                exact.object_masks.max(axis=(1, 2)) > 0,
            )

        self._queries = parallel_map(read, data.queries)
        self._photos = parallel_map(read, data.database, label="Reading true labels")
        self._distances: dict[str, Array] = {}

    def relevant(self, distance: str, neighbours: int) -> Array:
        if distance not in self._distances:
            by_l2 = distance == "l2"
            measure = relevance.l2_distances if by_l2 else relevance.pyramid_distances
            sides = (self._queries, self._photos)
            self._distances[distance] = measure(
                *(np.array([t.vector if by_l2 else t.pyramid for t in side]) for side in sides)
            )
        return relevance.neighbours_within(self._distances[distance], neighbours)

    @cached_property
    def texts(self) -> Sequence[TextCase]:
        names, layouts = [s.name for s in self.data.database], [t.layout for t in self._photos]
        return self.data.texts or relevance.derive_texts(names, layouts, self._seed)

    def object_share(self, texts: Sequence[Sequence[str]] | None = None) -> Array:
        """The share of each text's objects, or else each query photo's, that each photo holds."""
        wanted = np.array([truth.objects for truth in self._queries], float)
        if texts is not None:
            wanted = np.array([np.isin(self.vocabulary.objects, some) for some in texts], float)
        held = np.array([truth.objects for truth in self._photos], float)
        with np.errstate(invalid="ignore"):  # a query with no objects is left out
            return np.asarray(wanted @ held.T / wanted.sum(axis=1, keepdims=True))
