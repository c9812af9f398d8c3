"""Run the whole analysis of a set of sketches."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from sketchseek.analysis.clusters import MAX_MEMBERS, Category, study
from sketchseek.analysis.people import PeopleStudy, read_answers, study_people
from sketchseek.analysis.strokes import StrokeStudy, study_strokes
from sketchseek.components.factory import create
from sketchseek.data.arrays import Array
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import InputError, PluginError
from sketchseek.experiments.attempts import survey
from sketchseek.experiments.cells import Cell, Data
from sketchseek.experiments.tasks import RECOGNITION
from sketchseek.readers.source import File
from sketchseek.recognition.recognizer import Recognizer
from sketchseek.runtime.threads import parallel_map
from sketchseek.stages.executor import Executor
from sketchseek.stages.stage import Stage


@attrs.frozen(eq=False, repr=False)
class Analysis:
    """The outcome of ``sketchseek.analyze``. ``strokes`` needs sketches that have stroke order."""

    data: SketchSet
    pipeline: str
    categories: Sequence[Category]
    strokes: StrokeStudy | None
    people: PeopleStudy | None

    @property
    def mean_clusters(self) -> float:
        return float(np.mean([len(category.iconic) for category in self.categories]))

    def __repr__(self) -> str:
        return f"<Analysis of {self.data.description!r}: {len(self.categories)} categories>"


def analyse(
    cell: Cell, answers: File | None, neighbours: int | None, executor: Executor
) -> Analysis:
    def values(stages: Sequence[Stage]) -> list[Any]:
        outcomes = executor.run(stages)
        if error := next((outcome.error for outcome in outcomes if outcome.error), None):
            raise PluginError(error)
        return [outcome.value for outcome in outcomes]

    clusterer = create("clusterer", "mean-shift", neighbours=neighbours)
    projection = create("projection", "tsne")
    source: Data = survey(RECOGNITION, cell.dataset, executor)
    [data] = values([source.stage])
    if not isinstance(data, SketchSet):
        raise InputError(f"{data.description}: holds no sketches to analyse")
    answered = read_answers(answers, data) if answers else None
    [vectors] = values([RECOGNITION.vectors(cell.pipeline, source)])
    names, model = np.unique(data.labels), Recognizer(cell.pipeline)
    if "transform" in model.steps:
        vectors = model.steps["transform"].fit_transform(vectors, data.labels)

    def category(name: str) -> Category:
        members = np.flatnonzero(data.labels == name)
        members = members[
            np.linspace(0, len(members) - 1, min(len(members), MAX_MEMBERS), dtype=int)
        ]
        return study(name, members, vectors[members], clone(clusterer), clone(projection))

    categories = parallel_map(category, names.tolist(), label="Clustering and mapping")
    ordered = np.array([sketch.joined is not None for sketch in data.sketches])
    # Too few sketches to hold any out would leave nothing to measure accuracy on.
    can_test = len(set(data.labels[ordered])) > 1 and ordered.sum() >= 6 * len(names)
    # Folds even where the data has a fixed split, so that every sketch gets an answer.
    splits = cell.protocol.create().splits(data.labels, data.folds) if answered or can_test else []
    strokes = people = None
    if can_test:
        train, test = (splits[0].roles[role] for role in ("train", "test"))
        model.fit(attrs.evolve(data.subset(train), splits=None))
        strokes = study_strokes(
            data.subset(ordered).sketches, model, data.subset(test[ordered[test]])
        )
    if answered:
        machine: Array = np.empty_like(data.labels)
        folds = values([RECOGNITION.scores(cell, source, split)[0] for split in splits])
        for split, fold in zip(splits, folds, strict=True):
            machine[split.roles["test"]] = fold["categories"][fold["scores"].argmax(axis=1)]
        positions, human = answered
        people = study_people(names, data.labels[positions], human, machine[positions])
    return Analysis(data, cell.pipeline.name, categories, strokes, people)
