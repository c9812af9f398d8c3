"""Retrieval as a task: queries, a database, training items, a pipeline and a rule of relevance."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import numpy as np

from sketchseek.components.discovery import catalog
from sketchseek.components.relevance import Relevance
from sketchseek.config.nodes import Node
from sketchseek.config.specs import ComponentSpec, Slot, component_spec
from sketchseek.data.items import ItemSet
from sketchseek.data.scenes import LabelMap, SceneSet
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, PluginError, naming, unknown
from sketchseek.experiments import retrieval_pictures
from sketchseek.experiments.cells import Cell, Data, Split, Task, Trial
from sketchseek.experiments.retrieval_graph import RetrievalGraph
from sketchseek.experiments.retrieval_protocol import RetrievalProtocol
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.threads import batches, parallel_map
from sketchseek.stages.fingerprints import digest, item_digest
from sketchseek.stages.stage import Stage

_FORMS = ("image", "layout", "text", "sketch")


class RetrievalTask(Task):
    model = Retriever
    data = SceneSet | ItemSet
    protocol = RetrievalProtocol
    has_relevance = True
    pictures = ("failures", "segmentations", "layouts")
    default_pictures = ("failures",)

    def loading(self, dataset: ComponentSpec, stored: bool) -> Stage:
        load, name = partial(self._items, dataset), dataset.name or ""
        return Stage.of("data", name, load, (), self.model.task, dataset, stored=False)

    def _items(self, dataset: ComponentSpec) -> ItemSet:
        data = self.load(dataset)
        return ItemSet.of_scenes(data) if isinstance(data, SceneSet) else data

    def survey(self, data: ItemSet) -> dict[str, Any]:
        count, names, labels = len(data), data.identifiers(), data.labels
        views = [data.read(view) for view in data.views]
        judgements = data.judgements or [None] * count
        pairs = names if data.pairs is None else data.pairs
        maps = [one for one in data.views.get("layout", ()) if isinstance(one, LabelMap)]

        def identify(rows: slice) -> list[np.uint64]:
            numbers = range(count)[rows]
            return [item_digest(*(p for view in views for p in _content(view[n]))) for n in numbers]

        digests = parallel_map(identify, batches(count, 64), label="Fingerprinting")
        answers = [item_digest(*_content(one)) if one else 0 for one in judgements]
        is_multiple = labels is not None and labels.ndim == 2 and labels.sum(axis=1).max() > 1
        strata = np.full(count, "") if labels is None or is_multiple else labels
        features = [view for view in data.views if data.is_features(view)]
        evidence = {
            "label maps": maps,
            "multiple labels": is_multiple,
            "classes": labels is not None and not is_multiple,
            "pairs": data.pairs is not None or len(data.views) > 1,
            "features": features,
        }
        return {
            "description": data.description,
            "digests": np.concatenate(digests),
            "names": names,
            "answers": np.array(answers, np.uint64),
            "classes": digest([[list(one.classes), list(one.attributes)] for one in maps[:1]]),
            "having": {view: data.having(view) for view in data.views},
            "features": features,
            "splits": np.full(count, "") if data.splits is None else data.splits,
            "labels": labels,
            "strata": strata if strata.ndim == 1 else strata.argmax(axis=1).astype(np.str_),
            "pairs": pairs,
            "types": np.array([one.type if one else "" for one in judgements]),
            "evidence": [name for name, holds in evidence.items() if holds],
        }

    def splits_for(self, cell: Cell, data: Data, within: Split | None = None) -> list[Split]:
        protocol: RetrievalProtocol = cell.protocol.create()
        with naming(data.survey["description"]):
            train = None if within is None else within.roles["train"]
            return [protocol.split(data.survey, *_views(cell, data), train)]

    def trial(self, cell: Cell, data: Data, split: Split) -> Trial | None:
        graph = _graph(cell, data, split)
        if graph is None:
            return None
        if graph.protocol.query == "pixels":
            return Trial(graph.pixels, graph.segmentations("database").key)
        return Trial(graph.judged, graph.fitted.key)

    def picture(self, name: str, data: Data, tried: Sequence[tuple[Cell, Split]]) -> Stage | None:
        cell, split = tried[0]
        graph, draw = _graph(cell, data, split), getattr(retrieval_pictures, name)
        assert graph is not None
        is_pixels = graph.protocol.query == "pixels"
        if name == "failures" and not is_pixels:
            inputs = [graph.test, graph.judged]
        elif name == "segmentations" and graph.searched == "image":
            inputs = [graph.test, graph.segmentations("database")]
        elif name == "layouts" and graph.asked == "text":
            inputs, draw = [graph.test, graph.queries(), graph.fitted], partial(draw, cell.pipeline)
        else:
            return None
        return Stage.of("picture", name, draw, inputs, name)


def _content(entry: Any) -> list[Any]:
    """What identifies an entry of a view, or a judgement."""
    if entry is None:
        return []
    if isinstance(entry, np.ndarray | str):
        return [entry]
    if isinstance(entry, Sketch):
        return [entry.points, () if entry.joined is None else entry.joined]
    if isinstance(entry, LabelMap):
        masks = sorted(entry.scene.attributes().items())
        return [entry.scene.labels(), *(part for pair in masks for part in pair)]
    plain = attrs.asdict(entry) if attrs.has(type(entry)) else entry
    return [json.dumps(plain, sort_keys=True, default=sorted)]


def _views(cell: Cell, data: Data) -> tuple[str, str]:
    """Those of the queries and of the database."""
    protocol, model = cell.protocol.create(), Retriever(cell.pipeline)
    views = [view for view, having in data.survey["having"].items() if having.any()]
    usable = model.encodable(views, data.survey["features"])
    if protocol.database not in (None, *views):
        raise InputError(unknown("view", protocol.database, views))
    if not usable or protocol.database not in (None, *usable):
        given = [f"{v} features" if v in data.survey["features"] else v for v in views]
        raise InputError(
            f"holds {', '.join(given)}, and {cell.pipeline.name} can search only "
            f"{' or '.join(model.representation.item_forms)} items"
        )
    searched = protocol.database or usable[0]
    asked = searched if protocol.query in ("example", "pixels") else protocol.query
    if asked not in (*views, *_FORMS):
        raise InputError(unknown("query", asked, ["example", *views]))
    return asked, searched


def _graph(cell: Cell, data: Data, split: Split) -> RetrievalGraph | None:
    survey, model, (asked, searched) = data.survey, Retriever(cell.pipeline), _views(cell, data)
    is_given, queries = asked in survey["features"], split.roles["queries"]
    forms = () if is_given else model.representation.forms
    if asked not in (*forms, *model.encodable([asked], survey["features"])):
        return None
    if cell.relevance is None:
        evidence = [*survey["evidence"], *["judgements"] * bool(survey["answers"][queries].any())]
        cell = attrs.evolve(cell, relevance=_default_relevance(evidence, survey["description"]))
    graph = RetrievalGraph(cell, data, split, asked, searched)
    if not len(queries) and graph.relevance.create().query_settings(asked) is None:
        raise InputError(f"{survey['description']}: has no {asked} queries in {split.note}")
    graph.check()
    return graph


def _default_relevance(evidence: Sequence[str], source: str) -> ComponentSpec:
    claims = {}
    for name in catalog().names("relevance"):
        with suppress(PluginError):  # `sketchseek plugins` reports it
            rule: type[Relevance] = catalog().resolve("relevance", name)
            claims[name] = rule.claim(evidence)
    if not any(claims.values()):
        raise InputError(f"{source}: has nothing to judge by; name a `relevance`: {list(claims)}")
    return component_spec(Slot("relevance"), Node(max(claims, key=claims.__getitem__), ""))
