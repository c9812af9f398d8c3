"""The stages that evaluate a retrieval pipeline, and what each depends on."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from sketchseek.components.retrieval import ImageConverter
from sketchseek.config.specs import ComponentSpec
from sketchseek.data.arrays import Array
from sketchseek.data.scenes import Scene, SceneSet
from sketchseek.errors import naming
from sketchseek.experiments import judging, scene_pictures
from sketchseek.experiments import retrieval_steps as steps
from sketchseek.experiments.cells import Cell, Data, Split, Task, Trial
from sketchseek.experiments.retrieval_protocol import GroundTruth, RetrievalProtocol
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.threads import parallel_map
from sketchseek.stages.fingerprints import digest, item_digest
from sketchseek.stages.stage import Stage

_ROLES = ("train", "database", "queries")


class RetrievalTask(Task):
    model = Retriever
    data = SceneSet
    protocol = RetrievalProtocol
    pictures = ("failures", "segmentations", "layouts")
    default_pictures = ("failures",)

    def loading(self, dataset: ComponentSpec, stored: bool) -> Stage:
        load = partial(self.load, dataset)
        return Stage.of(
            "data", dataset.name or "", load, (), self.model.task, dataset, stored=False
        )

    def survey(self, data: SceneSet) -> dict[str, Any]:
        def identify(scene: Scene) -> np.uint64:
            masks = [part for pair in sorted(scene.attributes().items()) for part in pair]
            return item_digest(scene.photo(), scene.labels(), *masks)

        scenes = _all_scenes(data)
        texts = [[case.text, sorted(case.relevant)] for case in data.texts]
        return {
            "description": data.description,
            "digests": np.array(parallel_map(identify, scenes, label="Fingerprinting photos")),
            "sizes": [len(getattr(data, role)) for role in _ROLES],
            "classes": digest(list(data.classes), list(data.attributes)),
            "texts": digest(texts, [scene.name for scene in scenes]),
        }

    def splits(self, protocol: RetrievalProtocol, data: Data) -> list[Split]:
        edges = np.cumsum(data.survey["sizes"])
        roles = dict(zip(_ROLES, np.split(np.arange(edges[-1]), edges[:-1]), strict=True))
        with naming(data.survey["description"]):
            return [protocol.split(roles)]

    def inner_splits(self, protocol: RetrievalProtocol, data: Data, outer: Split) -> list[Split]:
        with naming(data.survey["description"]):
            return [protocol.validation_split(outer.roles["train"])]

    def trial(self, cell: Cell, data: Data, split: Split) -> Trial | None:
        graph = _Graph(cell, data, split)
        if graph.query == "pixels":
            return Trial(graph.pixels, graph.own.key) if "image" in cell.pipeline.steps else None
        return Trial(graph.judged, graph.hasher.key) if graph.query in graph.views else None

    def picture(self, name: str, data: Data, tried: Sequence[tuple[Cell, Split]]) -> Stage | None:
        cell, split = tried[0]
        graph, draw = _Graph(cell, data, split), getattr(scene_pictures, name)
        if name == "failures" and graph.query != "pixels":
            inputs = [graph.truth, graph.judged]
        elif name == "segmentations" and "image" in cell.pipeline.steps:
            inputs = [graph.photos("queries"), graph.seen("queries")]
        elif name == "layouts" and "text" in cell.pipeline.steps:
            inputs, draw = (
                [graph.truth, graph.own, graph.fits["text"]],
                partial(draw, cell.pipeline),
            )
        else:
            return None
        return Stage.of("picture", name, draw, inputs, name)


def _all_scenes(data: SceneSet) -> list[Scene]:
    return [*data.train, *data.database, *data.queries]


def _select(roles: Mapping[str, Array], with_texts: bool, data: SceneSet) -> SceneSet:
    scenes = _all_scenes(data)
    chosen: dict[str, Any] = {
        role: [scenes[index] for index in roles.get(role, ())] for role in _ROLES
    }
    return attrs.evolve(data, **chosen, texts=data.texts if with_texts else ())


def _nothing() -> None:
    return None


class _Graph:
    """The stages of one cell on one split. Other cells' equal stages have the same keys."""

    def __init__(self, cell: Cell, data: Data, split: Split) -> None:
        self.cell, self.spec, self.data, self.split = cell, cell.pipeline, data, split
        self.protocol: RetrievalProtocol = cell.protocol.create()
        self.model = Retriever(self.spec)
        self.views = self.model.views
        self.query = self.views[0] if self.protocol.query == "example" else self.protocol.query

    def _stage(
        self,
        kind: str,
        compute: Callable[..., Any],
        inputs: Sequence[Stage],
        uses: Sequence[str] = (),
        *arguments: Any,
        stored: bool = True,
    ) -> Stage:
        """``compute`` may read only those steps of the pipeline that it ``uses`` or inherits."""
        call, identity = partial(compute, self.spec, *arguments), self.spec.key(*uses)
        return Stage.of(kind, str(self.cell), call, inputs, identity, arguments, stored=stored)

    def _part(self, with_texts: bool = False, **roles: Array) -> Stage:
        survey = self.data.survey
        content = {role: survey["digests"][positions] for role, positions in roles.items()}
        texts = survey["texts"] if with_texts else None
        pick = partial(_select, roles, with_texts)
        return self.data.stage.part(pick, survey["classes"], content, texts)

    def photos(self, role: str) -> Stage:
        return self._part(database=self.split.roles[role])

    @cached_property
    def examples(self) -> Stage:
        image = self.spec.steps.get("image")
        declared = getattr(image.cls, "own_objects", None) if image else None
        pretrained = image if declared not in (None, ImageConverter.own_objects) else None
        read, objects = (
            partial(steps.read_examples, self.spec),
            self.model.steps["semantic"].objects,
        )
        train = self._part(train=self.split.roles["train"])
        return Stage.of(
            "examples", self.spec.name, read, [train], objects, pretrained, stored=False
        )

    @cached_property
    def fits(self) -> dict[str, Stage]:
        uses = {**steps.VIEW_STEPS, "text": ("semantic", "text", "pairing")}
        return {v: self._stage(v, steps.fit_view, [self.examples], uses[v], v) for v in self.views}

    @property
    def own(self) -> Stage:
        """The fit of the view in which photos are seen."""
        return self.fits[self.views[0]]

    def seen(self, role: str) -> Stage:
        return self._stage("photos", steps.see, [self.photos(role), self.own])

    def _in_space(self, *inputs: Stage) -> Stage:
        return self._stage("semantic", steps.in_space, inputs, ["semantic"], stored=False)

    @cached_property
    def hasher(self) -> Stage:
        views = map(self._in_space, self.fits.values())
        return self._stage("hasher", steps.fit_hasher, [self.examples, *views], ["hasher"])

    @cached_property
    def truth(self) -> Stage:
        # The data's own text queries are about its own database.
        is_own = self.split.roles["database"].min() >= self.data.survey["sizes"][0]
        data, protocol = self._part(bool(is_own), **self.split.roles), self.protocol
        settings = protocol.objects, protocol.grid, protocol.seed
        read = partial(GroundTruth, protocol=protocol)
        return Stage.of("truth", data.label, read, [data], settings, stored=False)

    def _queries(self) -> Stage:
        call: Callable[..., Any]
        more: list[Any] = []
        if self.query == "image":
            call, inputs = (
                steps.image_queries,
                [self._in_space(self.own, self.seen("queries")), self.own],
            )
        elif self.query == "layout":
            call, inputs = steps.layout_queries, [self.photos("queries"), self.fits["layout"]]
        else:
            call, inputs = steps.text_queries, [self.truth, self.own, self.fits["text"]]
            more = [self.protocol.texts == "relation-ignored"]
        return self._stage(f"{self.query}-queries", call, inputs, ["semantic"], *more, stored=False)

    def _search(self) -> Stage:
        fits, database = [self.own, self.hasher], self.seen("database")
        if self.query == "text" and self.model.decodes_text:
            inputs = [self.examples, self._in_space(self.own), *fits]
            fits.append(self._stage("decoder", steps.fit_ranker, inputs))
        records = Stage.of("records", "", _nothing, (), stored=False)
        if self.protocol.search == "default" and "reranker" in self.spec.steps:
            inputs = [self.examples, self.own]
            fits.append(self._stage("reranker", steps.fit_reranker, inputs, ["reranker"]))
            records = self._stage("records", steps.describe, [database, fits[-1]])
        inputs = [self._queries(), self._in_space(self.own, database), records, *fits]
        return self._stage("search", steps.search, inputs, ["search"])

    @cached_property
    def judged(self) -> Stage:
        judge: Callable[..., Any] = partial(judging.judge_texts, self.protocol)
        if self.query != "text":
            items = self.data.survey["digests"][self.split.roles["queries"]]
            judge = partial(judging.judge_photos, self.protocol, items)
        inputs = [self.truth, self._search()]
        return Stage.of("truth", str(self.cell), judge, inputs, self.cell.protocol, stored=False)

    @property
    def pixels(self) -> Stage:
        tested = self._part(
            False, **{role: self.split.roles[role] for role in ("queries", "database")}
        )
        inputs = [tested, self.seen("queries"), self.seen("database")]
        counts = Stage.of("truth", str(self.cell), judging.count_pixels, inputs, "pixels")
        return Stage.of("truth", str(self.cell), judging.judge_pixels, [counts], stored=False)
