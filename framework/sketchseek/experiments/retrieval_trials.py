"""Evaluate retrieval pipelines, sharing every stage that they have in common."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.rankings import Rankings
from sketchseek.data.scenes import Scene, SceneSet
from sketchseek.errors import naming
from sketchseek.experiments.cells import Cell, Picture, Trial
from sketchseek.experiments.retrieval_protocol import GroundTruth, RetrievalProtocol
from sketchseek.experiments.scene_pictures import generated_layouts, segmentations
from sketchseek.retrieval.collection import Collection, Entries
from sketchseek.retrieval.ranking import Query
from sketchseek.retrieval.retriever import Retriever
from sketchseek.retrieval.seen import Seen
from sketchseek.retrieval.training import Training, stage_key
from sketchseek.runtime.memo import Memo
from sketchseek.runtime.progress import progress
from sketchseek.runtime.threads import parallel_map

Result = TypeVar("Result")


def evaluate_retrieval(cells: Sequence[Cell], whole: SceneSet) -> Iterator[Trial | Picture]:
    splits: defaultdict[Any, defaultdict[Any, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        split = tuple(cell.protocol.params[name] for name in ("validation", "seed"))
        splits[split][stage_key(cell.pipeline, "hasher")].append(cell)
    with progress(f"Searching {whole.description}", len(cells)) as advance:
        for by_hasher in splits.values():
            groups = list(by_hasher.values())
            data, note = groups[0][0].protocol.create().split(whole)
            shared = Memo()
            for group in groups:
                for cell in group:
                    yield from _Attempt(cell, data, shared).outcomes(note)
                    advance()
                shared.forget("hasher", "search", "codes", "scores")


class _Attempt:
    """One cell's pipeline on the split data."""

    def __init__(self, cell: Cell, data: SceneSet, shared: Memo) -> None:
        self.cell, self.data, self.shared = cell, data, shared
        self.model = Retriever(cell.pipeline)
        self.protocol: RetrievalProtocol = cell.protocol.create()

    def outcomes(self, note: str) -> Iterator[Trial | Picture]:
        """Nothing, where the pipeline does not take the protocol's form of query."""
        model = self.model
        view = model.views[0] if self.protocol.query == "example" else self.protocol.query
        if not ("image" in model.steps if view == "pixels" else view in model.views):
            return
        self.training = Training(model, self.data, self.shared)
        if view == "pixels":
            yield Trial(self.cell, self._pixels(), note)
            layouts = self._seen("queries").layouts or ()
            yield Picture(self.cell, "segmentations", segmentations(self.data, layouts))
            return
        self.training.finish()
        key = self.protocol.objects, self.protocol.grid
        truth = self.shared.get("truth", key, lambda: GroundTruth(self.data, self.protocol))
        if view == "text":
            yield from self._texts(truth, note)
            return
        relevant = truth.relevant(self.protocol.distance, self.protocol.neighbours)
        scores = self._scores(view, self._photo_queries(view))
        yield Trial(self.cell, Rankings(scores, relevant, object_share=truth.object_share()), note)

    def _seen(self, split: str) -> Seen:
        scenes, model = getattr(self.data, split), self.model

        def see() -> Seen:
            if "image" in model.views:
                return model.see_scenes(scenes)
            return model.see_layouts(self._true_layouts(scenes))

        return self.training.in_own_space(split, self._once(split, "image", see))

    def _once(self, name: str, stage: str, compute: Callable[[], Result], *more: Any) -> Result:
        """Compute it once for all the pipelines that have this stage in common."""
        return self.shared.get(name, (stage_key(self.model.spec, stage), *more), compute)

    def _true_layouts(self, scenes: Sequence[Scene]) -> list[Layout]:
        return [self.data.layout(scene, self.model.coded).compact() for scene in scenes]

    def _photo_queries(self, view: str) -> list[Query]:
        if view == "image":
            return self.model.image_queries(self._seen("queries"))

        def paint() -> list[Query]:
            return list(map(self.model.layout_query, self._true_layouts(self.data.queries)))

        return self._once("layout queries", "layout", paint)

    def _texts(self, truth: GroundTruth, note: str) -> Iterator[Trial | Picture]:
        model, parsed = self.model, {}
        for case in truth.texts:
            with naming(f"{self.data.description}: the query {case.text!r}"):
                text = model.parse(case.text)
            if self.protocol.selects(text):
                ignore = self.protocol.texts == "relation-ignored"
                parsed[case] = attrs.evolve(text, relations=(), betweens=()) if ignore else text
        if not parsed:
            return
        texts = tuple(parsed.values())
        queries = parallel_map(
            lambda text: self._once("text query", "text", lambda: model.text_query(text), text),
            texts,
        )
        names = [scene.name for scene in self.data.database]
        relevant = np.array([[name in case.relevant for name in names] for case in parsed])
        scores, shares = self._scores(texts, queries), truth.object_share(texts)
        yield Trial(self.cell, Rankings(scores, relevant, object_share=shares), note)
        by_wording = {case.text: text for case, text in parsed.items()}
        yield Picture(self.cell, "layouts", generated_layouts(by_wording, model.steps["text"]))

    def _scores(self, identity: Any, queries: Sequence[Query]) -> Array:
        model, codes_only = self.model, self.protocol.search == "codes"

        def search() -> Array:
            seen = self._seen("database")
            codes = self._once("codes", "hasher", lambda: model.codes(seen))
            rest = self._once("records", "reranker", lambda: model.records(seen))
            photos = Collection.of(Entries(codes, *rest))
            ranked = model.rank(queries, photos, len(codes), codes_only)
            return np.array([scores[np.argsort(ids)] for ids, scores in ranked])

        reranker = model.spec.key("reranker")
        return self._once("scores", "search", search, reranker, identity, codes_only)

    def _pixels(self) -> Rankings:
        """A row for each pair of true and predicted object, weighted by its pixels."""
        objects, classes = self.model.coded.objects, self.data.classes
        count = len(objects)
        position = np.array(
            [objects.index(c) if c in objects else count for c in classes] + [count]
        )
        scenes = [*self.data.queries, *self.data.database]
        layouts = [*(self._seen("queries").layouts or ()), *(self._seen("database").layouts or ())]

        def confusions(number: int) -> Array:
            truth = position[np.minimum(scenes[number].labels(), len(classes))]
            enlarged = [
                np.asarray(
                    Image.fromarray(mask).resize(truth.shape[::-1], Image.Resampling.BILINEAR)
                )
                for mask in layouts[number].object_masks.astype(np.float32)
            ]
            pairs = truth * count + np.argmax(enlarged, axis=0)
            return np.bincount(pairs.ravel(), minlength=count * (count + 1))[: count * count]

        pixels = np.sum(
            parallel_map(confusions, range(len(scenes)), label="Scoring pixels"), axis=0
        )
        true, predicted = np.divmod(np.flatnonzero(pixels), count)
        return Rankings(
            np.eye(count)[predicted], np.eye(count, dtype=bool)[true], weights=pixels[pixels > 0]
        )
