"""Evaluate recognition pipelines by stratified cross-validation (Eitz 2012, 7.2)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Range, Seed
from sketchseek.data.arrays import Array
from sketchseek.data.rankings import Rankings
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import InputError
from sketchseek.experiments.cells import Cell, Trial
from sketchseek.recognition.recognizer import Recognizer


@component
class CrossValidation(Component):
    """Every step of a pipeline is fitted inside each training fold.

    Parameters
    ----------
    folds : int
        A data set's published split is used if it has this many folds and none of it is left out.
    per_class : int or None
        Use only this many sketches of each category. Smaller samples lie inside larger ones.
    leave_out_fold : int or None
        Set this fold (from 1) aside and cross-validate on the rest, to tune without seeing it.
    """

    folds: Annotated[int, Range(2, 100)] = 3
    per_class: Count | None = None
    leave_out_fold: Count | None = None
    seed: Seed = 0

    def split(self, data: SketchSet) -> tuple[SketchSet, Array, str]:
        """The sketches to use, the fold in which each is tested, and that in words."""
        whole = len(data)
        if self.leave_out_fold is not None:
            if self.leave_out_fold > self.folds:
                raise InputError(f"there is no fold {self.leave_out_fold} among {self.folds}")
            data = data.subset(self._assign(data, True)[0] != self.leave_out_fold - 1)
        if self.per_class is not None:
            data = data.subset(self._places(data.labels) < self.per_class)
        folds, origin = self._assign(data, len(data) == whole)
        if any(len(set(data.labels[folds != fold])) < 2 for fold in range(self.folds)):
            raise InputError(f"{data.description}: each fold needs two categories to train on")
        if len(data) < self.folds:
            raise InputError(f"{data.description}: has too few sketches for {self.folds} folds")
        aside = f", with fold {self.leave_out_fold} set aside" if self.leave_out_fold else ""
        return data, folds, f"{self.folds} {origin}{aside}"

    def _assign(self, data: SketchSet, is_whole: bool) -> tuple[Array, str]:
        if is_whole and data.folds is not None and set(data.folds) == set(range(self.folds)):
            return data.folds, "published folds"
        # Dealing the categories out in turn balances both each category and the fold sizes.
        folds = np.empty(len(data), np.int64)
        folds[np.lexsort((self._places(data.labels), data.labels))] = np.arange(len(data))
        return folds % self.folds, f"stratified folds (seed {self.seed})"

    def _places(self, labels: Array) -> Array:
        """Each sketch's place in a seeded shuffle of its category."""
        order = np.lexsort((np.random.default_rng(self.seed).random(len(labels)), labels))
        places = np.empty(len(labels), np.int64)
        places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
        return places


def cross_validate(cells: Sequence[Cell], whole: SketchSet) -> Iterator[Trial]:
    """Cells that differ only after the quantizer share each fold's vectors."""
    groups: defaultdict[Any, list[Cell]] = defaultdict(list)
    for cell in cells:
        groups[cell.protocol, cell.pipeline.key(*Recognizer.ENCODING_STEPS)].append(cell)
    for (protocol, _), group in groups.items():
        data, folds, note = protocol.create().split(whole)
        vectors = None
        for fold in range(folds.max() + 1):
            train = folds != fold
            shared = Recognizer(group[0].pipeline)
            if vectors is None or shared.encoder.learns:
                vectors = None  # frees the last fold's first
                shared.fit_encoder(data.subset(train))
                label = f"Encoding for {shared.spec.name}, fold {fold + 1}"
                vectors = shared.encode(data.sketches, label)
            for cell in group:
                yield Trial(cell, _classify(cell, vectors, data.labels, train), note)


def _classify(cell: Cell, vectors: Array, labels: Array, train: Array) -> Rankings:
    model = Recognizer(cell.pipeline)
    model.fit_classifier(vectors[train], labels[train])
    relevant = labels[~train, None] == np.array(model.categories)
    return Rankings(model.score_vectors(vectors[~train]), relevant)
