"""Labelled sketches."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError


def _labels(values: ArrayLike) -> Array:
    return np.asarray(values, np.str_)


@attrs.frozen(eq=False, repr=False)
class SketchSet:
    """Sketches with one category each.

    Attributes
    ----------
    description : str
        What the data is and who made it. Results and models repeat it.
    folds : int array or None
        For a published cross-validation split, the fold in which each sketch is tested.
    splits : array or None
        For a fixed split, "train" or "test" for each sketch. Only the former are trained on.
    """

    sketches: Sequence[Sketch]
    labels: Array = attrs.field(converter=_labels)
    description: str = "sketches in memory"
    folds: Array | None = None
    splits: Array | None = attrs.field(default=None, converter=attrs.converters.optional(_labels))

    def __attrs_post_init__(self) -> None:
        if len(self.sketches) != len(self.labels):
            raise InputError(f"{len(self.sketches)} sketches came with {len(self.labels)} labels")

    def __len__(self) -> int:
        return len(self.sketches)

    def __repr__(self) -> str:
        return f"SketchSet({self.description!r}, {len(self)} sketches)"

    def subset(self, selection: ArrayLike) -> Self:
        """The sketches picked by a list of positions or by a boolean mask."""
        chosen = np.arange(len(self))[np.asarray(selection)]
        return attrs.evolve(
            self,
            sketches=[self.sketches[index] for index in chosen],
            labels=self.labels[chosen],
            folds=None if self.folds is None else self.folds[chosen],
            splits=None if self.splits is None else self.splits[chosen],
        )
