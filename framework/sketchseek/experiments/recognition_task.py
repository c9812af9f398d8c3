"""The stages that evaluate a recognition pipeline: encoder, vectors, classifier."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from sketchseek.config.specs import ComponentSpec, PipelineSpec
from sketchseek.data.arrays import Array
from sketchseek.data.items import ItemSet
from sketchseek.data.rankings import Rankings
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import naming
from sketchseek.experiments import sketch_pictures
from sketchseek.experiments.cells import Cell, Data, Judged, Split, Task, Trial, cut_into_runs
from sketchseek.experiments.cross_validation import CrossValidation
from sketchseek.recognition.examples import Labelled, entries, form_of, labelled
from sketchseek.recognition.recognizer import Recognizer
from sketchseek.runtime.scratch import room_for
from sketchseek.runtime.threads import batches, parallel_map
from sketchseek.stages.fingerprints import item_digest
from sketchseek.stages.stage import Stage

_PICTURES = {"confusions": sketch_pictures.confusions, "failures": sketch_pictures.failures}


class RecognitionTask(Task):
    model = Recognizer
    data = SketchSet | ItemSet
    protocol = CrossValidation
    pictures = default_pictures = tuple(_PICTURES)

    def loading(self, dataset: ComponentSpec, stored: bool) -> Stage:
        read, name = partial(self._read, dataset), dataset.name or ""
        packed = Stage.of("data", name, read, (), self.model.task, dataset, stored=stored)
        return Stage.of("data", name, partial(self._unpack, dataset), [packed], stored=False)

    def _read(self, dataset: ComponentSpec) -> dict[str, Any]:
        """Sketches are slow to trace, and so are kept. Other data is quick to open again."""
        data = labelled(self.load(dataset))
        if not isinstance(data, SketchSet):
            return {}
        joined = [sketch.joined for sketch in data.sketches if sketch.joined is not None]
        return {
            "points": np.concatenate([sketch.points for sketch in data.sketches]),
            "lengths": np.array([len(sketch.points) for sketch in data.sketches]),
            "joined": np.concatenate([np.zeros(0, np.bool_), *joined]),
            "ordered": np.array([sketch.joined is not None for sketch in data.sketches]),
            "names": np.array([sketch.name for sketch in data.sketches]),
            "rest": (data.labels, data.description, data.folds, data.splits),
        }

    def _unpack(self, dataset: ComponentSpec, packed: Mapping[str, Any]) -> Labelled:
        return _unpack_sketches(packed) if packed else labelled(self.load(dataset))

    def survey(self, data: Labelled) -> dict[str, Any]:
        items = entries(data)

        def identify(rows: slice) -> list[np.uint64]:
            return list(map(_digest, items[rows]))

        digests = parallel_map(identify, batches(len(data), 256), label="Fingerprinting")
        return {
            "description": data.description,
            "form": form_of(data),
            "digests": np.concatenate(digests),
            "labels": data.labels,
            "folds": data.folds if isinstance(data, SketchSet) else None,
            "splits": data.splits,
        }

    def splits_for(self, cell: Cell, data: Data, within: Split | None = None) -> list[Split]:
        protocol: CrossValidation = cell.protocol.create()
        survey = data.survey
        with naming(survey["description"]):
            if within is None:
                return protocol.splits(survey["labels"], survey["folds"], survey["splits"])
            inner = protocol.splits_of(within.roles["train"], survey["labels"])
        return [
            Split({**within.roles, **s.roles}, s.note, f"{s.label} inside {within.label}")
            for s in inner
        ]

    def vectors(self, spec: PipelineSpec, data: Data) -> Stage:
        """The stage that gives every sketch's vector, from an encoder fitted on them all."""
        everything = np.arange(len(data.survey["labels"]))
        runs, _ = self._encoding(spec, data, everything, everything)
        gather = partial(_gather, np.ones(len(everything), np.bool_))
        return Stage.of("gather", spec.name, gather, runs, stored=False, streamed=True)

    def _encoding(
        self, spec: PipelineSpec, data: Data, train: Array, used: Array, where: str = ""
    ) -> tuple[list[Stage], Array]:
        """Stages whose vectors, one after another, are those of the items at the positions."""
        digests = data.survey["digests"]
        Recognizer.check_form(spec, data.survey["form"])
        if data.survey["form"] == "features":
            return [
                Stage.of("vectors", spec.name, entries, [_subset(data, used)], stored=False)
            ], used
        steps = spec.key(*Recognizer.ENCODING_STEPS)
        label = ", ".join(filter(None, (spec.name, where)))
        if not (fitted := _encoder(spec, data, train, label)):
            label = spec.name
            if 2 * len(used) >= len(digests):  # then all folds, and tuning, share the vectors
                used = np.arange(len(digests))
        runs = cut_into_runs(used, digests)
        encode = partial(_encode, spec, label)
        stages = [
            Stage.of("vectors", label, encode, [_subset(data, r), *fitted], steps) for r in runs
        ]
        return stages, used

    def scores(self, cell: Cell, data: Data, split: Split) -> tuple[Stage, str]:
        """The stage that gives the tested items' "scores" and "categories", and its group."""
        spec, train, test = cell.pipeline, split.roles["train"], split.roles["test"]
        seen, labels = split.roles.get("seen"), data.survey["labels"]
        # With unseen categories, the transform too is fitted on the others.
        base = seen if seen is not None and "transform" in spec.steps else train[:0]
        used, taught = (
            np.unique(np.concatenate([train, test, base])),
            train if seen is None else seen,
        )
        vectors, encoded = self._encoding(spec, data, taught, used, split.label)
        rows = [np.isin(encoded, own) for own in (train, test, base)]
        given = [*rows, labels[train], labels[base]]
        is_augmented = "augmenter" in spec.steps and data.survey["form"] == "sketch"
        classify, label = partial(_classify, spec, given, is_augmented), f"{cell}, {split.label}"
        steps, inputs = spec.key("transform", "classifier"), vectors
        if is_augmented:
            own = f"{spec.name}, {split.label}"
            sources = [_subset(data, train, labels[train]), *_encoder(spec, data, taught, own)]
            key = spec.key("augmenter", *Recognizer.ENCODING_STEPS)
            inputs = [*vectors, Stage.of("extras", own, partial(_augment, spec, own), sources, key)]
        stage = Stage.of("classifier", label, classify, inputs, steps, given, streamed=True)
        return stage, vectors[0].key

    def trial(self, cell: Cell, data: Data, split: Split) -> Trial:
        scores, group = self.scores(cell, data, split)
        truth = [data.survey[column][split.roles["test"]] for column in ("labels", "digests")]
        judge = partial(_judge, *truth)
        return Trial(Stage.of("truth", scores.label, judge, [scores], truth, stored=False), group)

    def picture(self, name: str, data: Data, tried: Sequence[tuple[Cell, Split]]) -> Stage:
        tested = np.concatenate([split.roles["test"] for _, split in tried])
        items = _subset(data, tested, data.survey["labels"][tested])
        scores = [self.scores(cell, data, split)[0] for cell, split in tried]
        return Stage.of("picture", name, _PICTURES[name], [items, *scores], name)


def _subset(data: Data, positions: Array, labels: Array | None = None) -> Stage:
    """Pass the labels wherever they are used, so that they are part of the key."""
    return data.stage.part(
        methodcaller("subset", positions), data.survey["digests"][positions], labels
    )


def _encoder(spec: PipelineSpec, data: Data, train: Array, label: str) -> list[Stage]:
    """The stage that fits it, if it learns anything."""
    if not Recognizer(spec).encoder.learns:
        return []
    examples = _subset(data, train, data.survey["labels"][train])
    steps = spec.key(*Recognizer.ENCODING_STEPS)
    return [Stage.of("encoder", label, partial(_fit_encoder, spec), [examples], steps)]


def _digest(item: Sketch | Array) -> np.uint64:
    if isinstance(item, Sketch):
        return item_digest(item.points, () if item.joined is None else item.joined)
    return item_digest(item)


def _unpack_sketches(packed: Mapping[str, Any]) -> SketchSet:
    lengths, ordered = packed["lengths"], packed["ordered"]
    points = np.split(packed["points"], np.cumsum(lengths)[:-1])
    joined = np.split(packed["joined"], np.cumsum(lengths * ordered)[:-1])
    rows = zip(points, joined, ordered, packed["names"].tolist(), strict=True)
    return SketchSet([Sketch(p, j if o else None, name) for p, j, o, name in rows], *packed["rest"])


def _fit_encoder(spec: PipelineSpec, train: Labelled) -> dict[str, Any]:
    model = Recognizer(spec)
    model.fit_encoder(train)
    return model.states(*Recognizer.ENCODING_STEPS)


def _encoding_model(
    spec: PipelineSpec, data: Labelled, fitted: Mapping[str, Any] | None = None
) -> Recognizer:
    model = Recognizer(spec)
    if fitted is None:
        model.fit_encoder(data)  # which only checks the parameters
    else:
        model.form = form_of(data)
        model.restore(fitted)
    return model


def _encode(spec: PipelineSpec, label: str, data: Labelled, *fitted: Mapping[str, Any]) -> Array:
    return _encoding_model(spec, data, *fitted).encode(entries(data), f"Encoding for {label}")


def _augment(
    spec: PipelineSpec, label: str, train: Labelled, *fitted: Mapping[str, Any]
) -> dict[str, Array]:
    model = _encoding_model(spec, train, *fitted)
    if not (extra := model.augment(train)):
        return {}
    vectors = model.encode(extra.sketches, f"Encoding more for {label}")
    return {"vectors": vectors, "labels": extra.labels}


def _gather(chosen: Array, *runs: Callable[[], Array]) -> Array:
    """The chosen rows of the runs, laid end to end."""
    seen = filled = 0
    for fetch in runs:
        run = fetch()
        if not seen:
            vectors = room_for(int(chosen.sum()), run)
        rows = run[chosen[seen : seen + len(run)]]
        vectors[filled : filled + len(rows)] = rows
        seen, filled = seen + len(run), filled + len(rows)
    return vectors


def _classify(
    spec: PipelineSpec, given: Sequence[Array], is_augmented: bool, *runs: Callable[[], Any]
) -> dict[str, Any]:
    """With an augmenter, the last run is what it adds."""
    train, test, base, labels, base_labels = given
    model, own, more = Recognizer(spec), len(labels), []
    if is_augmented:
        runs, extra = runs[:-1], runs[-1]()
        if extra:
            train = np.concatenate([train, np.ones(len(extra["labels"]), np.bool_)])
            labels, more = np.concatenate([labels, extra["labels"]]), [lambda: extra["vectors"]]
    if base.any():
        model.fit_transform_step(_gather(base, *runs), base_labels)
    model.fit_classifier(_gather(train, *runs, *more), labels, not base.any(), own)
    scores = model.score_vectors(_gather(test, *runs))
    return {"scores": scores, "categories": np.array(model.categories)}


def _judge(labels: Array, items: Array, scored: Mapping[str, Any]) -> Judged:
    return Judged(Rankings(scored["scores"], labels[:, None] == scored["categories"]), items)
