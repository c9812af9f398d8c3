"""How a recogniser is tested: by folds (Eitz 2012, 7.2), or on one split."""

from collections.abc import Sequence
from typing import Annotated

import attrs
import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Positive, Range, Seed
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, ParameterError
from sketchseek.experiments.cells import Split
from sketchseek.experiments.sampling import draw, places_in_class, unseen_classes


@component
class CrossValidation(Component):
    """Every step of a pipeline is fitted on the training items of each split.

    The data's own fixed split is used if it has one, and else stratified folds.

    Parameters
    ----------
    folds : int
        A data set's published folds are used if there are this many and nothing is left out.
    per_class : int or None
        Use only this many items of each category, and of a fixed split only so many to train.
        Smaller samples lie inside larger ones.
    leave_out_fold : int or None
        Set this fold (from 1), or the fixed split's test part, aside and cross-validate on the
        rest, to tune without seeing it.
    train_per_class, test_per_class
        Draw one split: a count of each category, or below 1 a share. A role that has none takes
        the rest. With a fixed split, each role draws from its own part.
    unseen : int, list or None
        Categories, or how many, to hold out from every step before the classifier. Those steps are
        fitted on the others. The classifier then learns, and is tested, on the unseen ones alone.
    """

    folds: Annotated[int, Range(2, 100)] = 3
    per_class: Count | None = None
    leave_out_fold: Count | None = None
    train_per_class: Positive | None = None
    test_per_class: Positive | None = None
    unseen: Count | Sequence[str | int] | None = None
    seed: Seed = 0

    def check_params(self) -> None:
        super().check_params()
        for name in ("train_per_class", "test_per_class"):
            if (value := self.get_params()[name]) and value > 1 and value % 1:
                raise ParameterError(name, f"must be a whole number, or a share, not {value}")

    def splits(
        self, labels: Array, published: Array | None = None, fixed: Array | None = None
    ) -> list[Split]:
        """Positions by role: "train", "test", and with unseen categories "seen".

        ``published`` has each item's fold, and ``fixed`` its part, "train" or "test".
        """
        everything = np.arange(len(labels))
        is_test = np.zeros(len(labels), np.bool_) if fixed is None else fixed == "test"
        if self.unseen is None:
            return self._splits(everything, labels, published, is_test)
        classes = unseen_classes(labels, self.unseen, self.seed)
        is_unseen = np.isin(labels, classes)
        seen = np.flatnonzero(~is_unseen & ~is_test)
        if not len(seen):
            raise InputError("has no training items in the categories that are seen")
        note = f"{len(set(classes))} unseen categories, encoder fitted on {len(seen):,} of others"
        return [
            attrs.evolve(split, roles={**split.roles, "seen": seen}, note=f"{note}; {split.note}")
            for split in self._splits(everything[is_unseen], labels, None, is_test)
        ]

    def _splits(
        self, used: Array, labels: Array, published: Array | None, is_test: Array
    ) -> list[Split]:
        test = used[:0] if is_test[used].all() else used[is_test[used]]
        used = np.setdiff1d(used, test)
        if self.leave_out_fold is not None:
            if self.leave_out_fold > self.folds:
                raise InputError(f"there is no fold {self.leave_out_fold} among {self.folds}")
            if not len(test):
                used = used[self._assign(labels[used], published)[0] != self.leave_out_fold - 1]
        if self.per_class is not None:
            used = used[places_in_class(labels[used], self.seed) < self.per_class]
        is_fixed = len(test) > 0 and self.leave_out_fold is None
        if is_fixed or self.train_per_class or self.test_per_class:
            return [self._one_split(used, test if is_fixed else None, labels)]
        return self.splits_of(
            used, labels, published if len(used) == len(labels) else None, len(test) > 0
        )

    def _one_split(self, pool: Array, fixed: Array | None, labels: Array) -> Split:
        to_train, to_test, seed = self.train_per_class, self.test_per_class, self.seed
        origin = f"drawn from each category (seed {seed})"
        if fixed is not None:
            train, test = draw(pool, labels, seed, to_train), draw(fixed, labels, seed, to_test)
            origin = "its own split" + f", {origin}" * bool(to_train or to_test)
        elif to_train:
            train = draw(pool, labels, seed, to_train)
            test = draw(np.setdiff1d(pool, train), labels, seed, to_test, whole=pool)
        else:
            test = draw(pool, labels, seed, to_test)
            train = np.setdiff1d(pool, test)
        for name in np.setdiff1d(labels[pool], labels[test]).tolist() if fixed is None else ():
            raise InputError(f"has too few items of {name!r} to leave any for the test")
        names, counts = np.unique(labels[train], return_counts=True)
        for name in names[counts < (to_train or 0)].tolist():
            raise InputError(f"has fewer than {to_train:g} items of {name!r} to train on")
        is_new = ~np.isin(labels[test], names)
        if is_new.all():
            raise InputError(
                "has no category both to train on and to test. To test on categories that only "
                "the classifier sees, name them in `protocol.unseen`."
            )
        if len(names) < 2:
            raise InputError("needs two categories to train on")
        sizes = f"{len(train):,} to train, {len(test):,} to test"
        sizes += f" ({is_new.sum():,} of categories that do not train)" * bool(is_new.any())
        return Split({"train": train, "test": test}, f"{origin}: {sizes}", "test")

    def splits_of(
        self, used: Array, labels: Array, published: Array | None = None, is_part: bool = False
    ) -> list[Split]:
        folds, origin = self._assign(labels[used], published)
        if any(len(set(labels[used[folds != fold]])) < 2 for fold in range(self.folds)):
            raise InputError("each fold needs two categories to train on")
        if len(used) < self.folds:
            raise InputError(f"has too few items for {self.folds} folds")
        aside = f", with fold {self.leave_out_fold} set aside" if self.leave_out_fold else ""
        aside = " of the training part" if is_part else aside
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
        folds[np.lexsort((places_in_class(labels, self.seed), labels))] = np.arange(len(labels))
        return folds % self.folds, f"stratified folds (seed {self.seed})"
