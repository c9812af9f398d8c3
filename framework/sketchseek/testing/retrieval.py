"""What the answers of representations and rules of relevance must be like."""

from typing import Any

import attrs
import numpy as np

from sketchseek.codes.collection import CODES, Collection
from sketchseek.components.hashing import Unhashed
from sketchseek.components.relevance import RetrievalTest
from sketchseek.data.items import ItemSet, Judgement
from sketchseek.data.queries import Request
from sketchseek.retrieval.ranking import Ranker
from sketchseek.testing import samples
from sketchseek.testing.exercise import Exercise, require


class RepresentationExercise(Exercise):
    """One that has slots needs its steps first: ``representation.with_steps(...)``."""

    def fit(self, component: Any) -> Any:
        conflict = component.conflict()
        require(conflict is None, f"its steps must work together: {conflict}")
        return component.fit(ItemSet.of_scenes(samples.scenes()))

    def stored(self, component: Any) -> list[Any]:
        return [component, *component.steps.values()]

    def use(self, component: Any) -> Any:
        forms = {"text", "image", "layout", "sketch"}
        require(set(component.forms) <= forms, f"`forms` must be among {sorted(forms)}")
        require("image" in component.item_forms, "it must encode photos")
        photos = [scene.photo() for scene in samples.scenes().train]
        features = component.encode(photos, "image")
        vectors, records = np.asarray(component.vectors(features)), component.records(features)
        is_whole = vectors.ndim == 2 and len(vectors) == len(photos) and np.isfinite(vectors).all()
        require(is_whole, "`vectors` must give each photo a row of finite numbers")
        alone = component.vectors(component.encode(photos[2:3], "image"))[0]
        require(
            np.linalg.norm(alone - vectors[2]) <= 0.03 * np.linalg.norm(vectors[2]),
            "a vector must not depend on the rest of its batch",
        )
        require(
            {name: (rows.dtype, rows.shape) for name, rows in records.items()}
            == {n: (np.uint8, (len(photos), c.width)) for n, c in component.columns.items()},
            "`records` must give uint8 rows for just the declared `columns`",
        )
        if "image" not in component.forms:
            return vectors, dict(records)
        hasher, query = Unhashed(), component.encode_query(Request(form="image", image=photos[5]))
        entries = {CODES: hasher.encode(vectors), **records}
        collection = Collection.of(entries, component.columns, hasher.distance)
        ids, scores = Ranker(component, hasher, collection, len(photos)).top(query, 3)
        require(5 in ids, "a photo must find itself among its best three")
        explained = component.explain(query, collection.records(ids))
        require(len(explained) == len(ids), "`explain` must give one answer for each photo")
        return vectors, dict(records), ids, scores


class RelevanceExercise(Exercise):
    """The test offers label maps, classes, pairs, judgements and photos."""

    def _test(self) -> RetrievalTest:
        items = ItemSet.of_scenes(samples.scenes())
        names, numbers = items.identifiers(), np.arange(len(items))
        judgements = [Judgement(names[numbers % 4 == number % 4]) for number in numbers]
        items = attrs.evolve(items, labels=numbers % 4, pairs=numbers % 4, judgements=judgements)
        database = items.subset(numbers[4:])
        return RetrievalTest(items.subset(numbers[:4]), database, database, "image", "image")

    def fit(self, component: Any) -> Any:
        return component.fit(self._test())

    def stored(self, component: Any) -> list[Any]:
        return []

    def use(self, component: Any) -> Any:
        relevant = component.judge(slice(0, 4)).relevant
        require(isinstance(component.rule, str) and component.rule, "`rule` must be text")
        require(
            (relevant.dtype, relevant.shape) == (np.bool_, (4, 12)),
            "`judge` must give a flag for each query and item",
        )
        require(
            np.array_equal(component.judge(slice(2, 4)).relevant, relevant[2:]),
            "a query's truth must not depend on the rest of its batch",
        )
        require(relevant.any() and not relevant.all(), "it must tell some items from others")
        return relevant
