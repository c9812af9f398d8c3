"""What the stages of a retrieval experiment compute.

A *fit* is what one stage learned: ``{"steps": states, "names": vocabularies}``, and for a view also
the training photos as it ``"saw"`` them. A stage builds its model from the fits before it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from sketchseek.config.specs import PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.scenes import Examples, SceneSet, TextCase
from sketchseek.data.text_query import TextQuery
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import naming
from sketchseek.experiments.retrieval_protocol import GroundTruth
from sketchseek.retrieval import training
from sketchseek.retrieval.collection import Collection, Entries
from sketchseek.retrieval.ranking import Query
from sketchseek.retrieval.retriever import Retriever
from sketchseek.retrieval.seen import Seen
from sketchseek.runtime.threads import blas_limits, parallel_map

type Fit = Mapping[str, Any]
type Texts = tuple[list[TextQuery], list[Query]]

VIEW_STEPS = {
    "image": ("featurizer", "quantizer", "image"),
    "layout": ("layout",),
    "text": ("text",),
}


def assemble(spec: PipelineSpec, *fits: Fit) -> Retriever:
    """The first fit's vocabularies count, so it must be that of the photos' own view."""
    model = Retriever(spec)
    model.coded, model.vocabulary = (Vocabulary(**names) for names in fits[0]["names"])
    for fit in fits:
        model.restore(fit["steps"])
    return model


def _packed(seen: Seen) -> dict[str, Any]:
    """Layouts where there are any, so that pipelines with other semantic spaces can use them."""
    if seen.layouts is None:
        return {"vectors": seen.vectors}
    return {"layouts": Layout.pack(seen.layouts)}


def layouts_of(packed: Mapping[str, Any]) -> list[Layout]:
    return Layout.unpack(packed["layouts"])


def in_space(spec: PipelineSpec, fit: Fit, packed: Mapping[str, Any] | None = None) -> Seen:
    """Packed photos, or else the fit's own, with the vectors of this pipeline's semantic space."""
    packed = packed or fit["saw"]
    if "vectors" in packed:
        return Seen(packed["vectors"], None)
    return assemble(spec, {**fit, "steps": {}}).as_seen(layouts_of(packed))


def read_examples(spec: PipelineSpec, train: SceneSet) -> Examples:
    return training.read_examples(Retriever(spec), train)


def fit_view(spec: PipelineSpec, view: str, examples: Examples) -> Fit:
    model = Retriever(spec)
    model.coded = examples.vocabulary
    with blas_limits.at_most(1):
        seen = training.FIT_VIEW[view](model, examples)
    names = model.coded, seen.layouts[0].vocabulary if seen.layouts else model.coded
    return {
        "steps": model.states(*VIEW_STEPS[view]),
        "names": [attrs.asdict(vocabulary) for vocabulary in names],
        "saw": _packed(seen),
    }


def fit_hasher(spec: PipelineSpec, examples: Examples, *seen: Seen) -> Fit:
    model = Retriever(spec)
    model.coded = examples.vocabulary
    with blas_limits.at_most(1):
        training.fit_hasher(model, examples, dict(zip(model.views, seen, strict=True)))
    return {"steps": model.states("hasher")}


def fit_ranker(spec: PipelineSpec, examples: Examples, photos: Seen, *fits: Fit) -> Fit:
    model = assemble(spec, *fits)
    with blas_limits.at_most(1):
        training.fit_ranker(model, examples, photos)
    return {"steps": model.states("search")}


def fit_reranker(spec: PipelineSpec, examples: Examples, fit: Fit) -> Fit:
    model = Retriever(spec)
    with blas_limits.at_most(1):
        model.steps["reranker"].fit(examples.sample(), layouts_of(fit["saw"]))
    return {"steps": model.states("reranker")}


def _true_layouts(data: SceneSet, vocabulary: Vocabulary) -> list[Layout]:
    return parallel_map(lambda scene: data.layout(scene, vocabulary).compact(), data.database)


def see(spec: PipelineSpec, photos: SceneSet, fit: Fit) -> dict[str, Any]:
    """``photos.database``, as the pipeline sees photos."""
    model = assemble(spec, fit)
    if "image" in model.views:
        return _packed(model.see_scenes(photos.database))
    return _packed(model.see_layouts(_true_layouts(photos, model.coded)))


def describe(spec: PipelineSpec, packed: Mapping[str, Any], reranker: Fit) -> tuple[Array, Array]:
    model, layouts = Retriever(spec), layouts_of(packed)
    model.restore(reranker["steps"])
    return model.records(Seen(np.empty((len(layouts), 0)), layouts))


def image_queries(spec: PipelineSpec, seen: Seen, fit: Fit) -> list[Query]:
    return assemble(spec, fit).image_queries(seen)


def layout_queries(spec: PipelineSpec, photos: SceneSet, fit: Fit) -> list[Query]:
    model = assemble(spec, fit)
    return list(map(model.layout_query, _true_layouts(photos, model.coded)))


def parse_texts(model: Retriever, cases: Sequence[TextCase]) -> list[TextQuery]:
    def parse(case: TextCase) -> TextQuery:
        with naming(f"the query {case.text!r}"):
            return model.parse(case.text)

    return list(map(parse, cases))


def text_queries(spec: PipelineSpec, ignore: bool, truth: GroundTruth, *fits: Fit) -> Texts:
    """The texts as they were written, and as they are searched: without relations if ``ignore``."""
    model = assemble(spec, *fits)
    texts = parse_texts(model, truth.texts)
    searched = [attrs.evolve(t, relations=(), betweens=()) if ignore else t for t in texts]
    return texts, parallel_map(model.text_query, searched)


def search(
    spec: PipelineSpec,
    queries: list[Query] | Texts,
    photos: Seen,
    records: tuple[Array, Array] | None,
    *fits: Fit,
) -> dict[str, Any]:
    """Every photo's score for every query. With no records, from the codes alone."""
    model, nothing = assemble(spec, *fits), np.empty((len(photos.vectors), 0), np.uint8)
    texts, asked = queries if isinstance(queries, tuple) else ([], queries)
    entries = Entries(model.codes(photos), *(records or (nothing, nothing)))
    collection = Collection.of(entries, model.distance)
    ranked = model.rank(asked, collection, len(nothing), codes_only=records is None)
    return {
        "scores": np.array([scores[np.argsort(ids)] for ids, scores in ranked]),
        "objects": [[thing.object for thing in text.things] for text in texts],
        "related": [bool(text.relations or text.betweens) for text in texts],
    }
