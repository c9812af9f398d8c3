"""Stratified cross-validation (Eitz 2012, 7.2)."""

from typing import Annotated

import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Range, Seed
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError
from sketchseek.experiments.cells import Split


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

    def splits(self, labels: Array, published: Array | None = None) -> list[Split]:
        """The "train" and "test" positions of each fold."""
        used = np.arange(len(labels))
        if self.leave_out_fold is not None:
            if self.leave_out_fold > self.folds:
                raise InputError(f"there is no fold {self.leave_out_fold} among {self.folds}")
            used = used[self._assign(labels, published)[0] != self.leave_out_fold - 1]
        if self.per_class is not None:
            used = used[self._places(labels[used]) < self.per_class]
        return self.splits_of(used, labels, published if len(used) == len(labels) else None)

    def splits_of(self, used: Array, labels: Array, published: Array | None = None) -> list[Split]:
        folds, origin = self._assign(labels[used], published)
        if any(len(set(labels[used[folds != fold]])) < 2 for fold in range(self.folds)):
            raise InputError("each fold needs two categories to train on")
        if len(used) < self.folds:
            raise InputError(f"has too few sketches for {self.folds} folds")
        aside = f", with fold {self.leave_out_fold} set aside" if self.leave_out_fold else ""
        return [
            Split(
                {"train": used[folds != fold], "test": used[folds == fold]},
                f"{self.folds} {origin}{aside}",
                f"fold {fold + 1}",
            )
            for fold in range(self.folds)
        ]

    def _assign(self, labels: Array, published: Array | None) -> tuple[Array, str]:
        if published is not None and set(published) == set(range(self.folds)):
            return published, "published folds"
        # Dealing the categories out in turn balances both each category and the fold sizes.
        folds = np.empty(len(labels), np.int64)
        folds[np.lexsort((self._places(labels), labels))] = np.arange(len(labels))
        return folds % self.folds, f"stratified folds (seed {self.seed})"

    def _places(self, labels: Array) -> Array:
        """Each sketch's place in a seeded shuffle of its category."""
        order = np.lexsort((np.random.default_rng(self.seed).random(len(labels)), labels))
        places = np.empty(len(labels), np.int64)
        places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
        return places
