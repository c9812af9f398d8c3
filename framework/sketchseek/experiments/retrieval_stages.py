"""What the stages of a retrieval experiment compute, through the calls that ``train`` makes.

A *fit* is what one phase gave: ``{"states": by step, "result": ...}``. Each stage builds its model
from the states of the fits before it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import attrs
import numpy as np
from PIL import Image

from sketchseek.codes.collection import CODES, Records, joined
from sketchseek.codes.hamming import HammingDistance
from sketchseek.components.relevance import Relevance, RetrievalTest
from sketchseek.config.specs import ComponentSpec, PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.layout import Layout
from sketchseek.data.queries import Query, Request
from sketchseek.data.rankings import Rankings
from sketchseek.errors import InputError, PluginError, naming
from sketchseek.experiments.cells import Judged
from sketchseek.readers.layouts import read_regions
from sketchseek.recognition.recognizer import Recognizer
from sketchseek.retrieval.retriever import HASHER, Retriever
from sketchseek.runtime.threads import batches, parallel_map
from sketchseek.stages.fingerprints import item_digest

type Fit = Mapping[str, Any]
type States = Sequence[Mapping[str, Any]]

#: Queries are scored and judged in batches of about this many scores.
SCORES_AT_ONCE = 2**23


def states_of(*fits: Fit) -> States:
    return [fit["states"] for fit in fits]


def assemble(spec: PipelineSpec, states: States) -> Retriever:
    model = Retriever(spec)
    for own in states:
        model.restore(own)
    return model


def run_phase(
    spec: PipelineSpec, name: str, kept: Sequence[str], train: ItemSet, *fits: Fit
) -> Fit:
    model = assemble(spec, states_of(*fits))
    result = model.run_phase(name, train, *(fit["result"] for fit in fits))
    return {"states": model.states(*kept), "result": result}


def named_views(names: Sequence[str], *vectors: Array) -> Fit:
    return {"result": dict(zip(names, vectors, strict=True))}


def fit_hasher(spec: PipelineSpec, labels: Array | None, views: Fit) -> Fit:
    model = Retriever(spec)
    model.fit_hasher(views["result"], labels)
    return {"states": model.states(HASHER), "result": None}


def encode(spec: PipelineSpec, view: str, items: ItemSet, states: States) -> Any:
    return assemble(spec, states).encode(items, view)


def gather(
    spec: PipelineSpec,
    what: str,
    view: str,
    chosen: Array,
    states: Callable[[], States],
    *runs: Callable[[], Any],
) -> Any:
    """The "vectors", "records", "queries" or "layouts" of the chosen rows of encoded runs."""
    model = assemble(spec, states())
    own = model.representation
    if what == "records":
        return {k: v[chosen] for k, v in joined([model.records(run()) for run in runs]).items()}
    if what == "vectors":
        return np.concatenate([model.vectors(run()) for run in runs])[chosen]
    parts = [
        own.example_queries(run(), view) if what == "queries" else own.segmentations(run())
        for run in runs
    ]
    found = [one for part in parts for one in part or ()]
    return [found[row] for row in chosen] if found else None


def choose_queries(relevance: ComponentSpec, test: RetrievalTest) -> RetrievalTest:
    return attrs.evolve(test, queries=relevance.create().choose_queries(test))


def encode_queries(
    spec: PipelineSpec, may_refuse: bool, test: RetrievalTest, states: States
) -> list[Query | None]:
    """None stands for a query that was refused."""
    model, form, recognizer = assemble(spec, states), test.query_view, cache(Recognizer.load)
    values, names = test.queries.read(form), test.queries.identifiers().tolist()

    def query(number: int) -> Query | None:
        with naming(f"the query {names[number]!r}"):
            value: Any = values[number]
            value = read_regions(value) if isinstance(value, Mapping) else value
            try:
                return model.query(Request(form=form, recognizer=recognizer, **{form: value}))
            except InputError:
                if not may_refuse:
                    raise
                return None

    return parallel_map(query, range(len(values)), label=f"Encoding queries for {spec.name}")


def search(
    spec: PipelineSpec,
    view: str,
    is_small: bool,
    queries: Sequence[Query | None],
    vectors: Array,
    states: States,
    records: Records | None = None,
) -> dict[str, Any]:
    """Every item's score for every query: an array, or else a function of a batch of queries.

    With no records, they come from the codes alone.
    """
    model, refused = assemble(spec, states), np.array([q is None for q in queries], np.bool_)
    photos = model.collection({CODES: model.codes(vectors, view), **(records or {})})
    ranker = model.ranker(photos, codes_only=records is None)

    def scores(rows: slice) -> Array:
        answered = [query for query in queries[rows] if query is not None]
        found = ranker.all_scores(answered) if answered else np.zeros((0, len(photos)))
        if len(found) == len(refused[rows]):
            return found
        filled = np.zeros((len(refused[rows]), len(photos)), found.dtype)
        filled[~refused[rows]] = found
        return filled

    return {
        "scores": scores(slice(None)) if is_small else scores,
        "refused": refused,
        "hamming": model.distance is HammingDistance,
    }


def fit_relevance(rule: ComponentSpec, test: RetrievalTest) -> Relevance | None:
    return rule.create().fit(test) if len(test.queries) else None


def judge(
    items: Array | None,
    test: RetrievalTest,
    relevance: Relevance | None,
    searched: Mapping[str, Any],
) -> Judged | None:
    """``items`` identify the queries, unless the rule chose them."""
    if relevance is None:
        return None
    given, size = searched["scores"], len(test.database)

    def rankings() -> Iterator[Rankings]:
        for rows in batches(len(test.queries), max(SCORES_AT_ONCE // size, 2)):
            scores, truth = given(rows) if callable(given) else given[rows], relevance.judge(rows)
            relevant, is_whole = truth.relevant, scores.dtype.kind == "i"
            if relevant.shape != scores.shape or relevant.dtype != np.bool_:
                raise PluginError(f"{relevance!r} must give a flag for each query and item")
            if truth.ignored is not None:
                last = np.iinfo(scores.dtype).min + 1 if is_whole else -np.inf
                scores, relevant = np.where(truth.ignored, last, scores), relevant & ~truth.ignored
            is_hamming = searched["hamming"] and is_whole
            yield Rankings(scores, relevant, None, truth.object_share, is_hamming, truth.ignored)

    if items is None:
        items = np.array(list(map(item_digest, test.queries.identifiers().tolist())))
    names = test.queries.identifiers(), test.database.identifiers()
    rule_in_words = f"For {test.query_view} queries, an item is relevant if {relevance.rule}"
    return Judged(rankings, items, rule_in_words, searched["refused"], names)


def count_pixels(test: RetrievalTest, *predicted: Sequence[Layout] | None) -> Array | None:
    """The labelled pixels of the queries and the database, by true and by predicted object."""
    layouts = [layout for part in predicted for layout in part or ()]
    if not layouts:
        return None
    maps = [*test.queries.read("layout"), *test.database.read("layout")]
    classes, objects = maps[0].classes, layouts[0].vocabulary.objects
    count = len(objects)
    position = np.array([objects.index(c) if c in objects else count for c in classes] + [count])

    def confusions(number: int) -> Array:
        truth = position[np.minimum(maps[number].scene.labels(), len(classes))]
        enlarged = [
            np.asarray(Image.fromarray(mask).resize(truth.shape[::-1], Image.Resampling.BILINEAR))
            for mask in layouts[number].object_masks.astype(np.float32)
        ]
        pairs = truth * count + np.argmax(enlarged, axis=0)
        return np.bincount(pairs.ravel(), minlength=count * (count + 1))[: count * count]

    pixels = parallel_map(confusions, range(len(maps)), label="Scoring pixels")
    return np.asarray(np.sum(pixels, axis=0).reshape(count, count))


def judge_pixels(pixels: Array | None) -> Judged | None:
    """A row for each pair of true and predicted object, weighted by its pixels."""
    if pixels is None:
        return None
    (true, predicted), rows = np.nonzero(pixels), np.eye(len(pixels))
    rankings = Rankings(rows[predicted], rows[true] > 0, weights=pixels[true, predicted])
    return Judged(rankings, None, f"A pixel is right if it gets its own of {len(pixels)} classes")
