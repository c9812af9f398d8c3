"""Semantic vectors (Siddiquie 2014, 3.1)."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count, Range
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout, coverage
from sketchseek.data.scenes import Examples, SceneSet
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import InputError
from sketchseek.runtime.threads import parallel_map

# How much it matters where a text's objects are, beside their being there at all.
_PLACE_WEIGHT = 0.05


@component
class SemanticSpace(Component):
    """One ``grid × grid`` mask for each object and attribute, concatenated.

    Parameters
    ----------
    objects : int or None
        Keep only this many classes: those present in the most training photos.
    presence : float
        If above 0, the vector ends with one value for each mask, ``presence · log(1 + 50 peak)``.
        Small objects cover too few cells to survive hashing without it. The paper has none.
    """

    grid: Annotated[int, Range(1, 50)] = 25
    objects: Count | None = None
    presence: Annotated[float, Range(0)] = 0.0

    def vocabulary(self, data: SceneSet) -> Vocabulary:
        found = parallel_map(data.objects_in, data.train, label="Reading labels")
        counts = Counter(name for names in found for name in names)
        if not counts:
            raise InputError(f"{data.description}: no training photo has a labelled object")
        kept = sorted(counts, key=lambda name: (-counts[name], name))[: self.objects]
        return Vocabulary(sorted(kept), data.attributes)

    def examples(self, data: SceneSet) -> Examples:
        vocabulary = self.vocabulary(data)
        layouts = parallel_map(
            lambda s: data.layout(s, vocabulary).compact(), data.train, label="Reading labels"
        )
        return Examples(vocabulary, data.train, layouts)

    def vectors(self, layouts: Sequence[Layout], vocabulary: Vocabulary) -> Array:
        """A row for each layout. Attributes that were added after training have no place in it."""
        masks = np.stack([coverage(one.masks[: len(vocabulary)], self.grid) for one in layouts])
        cells = masks.reshape(len(masks), -1)
        if not self.presence:
            return cells
        peaks = np.maximum(masks.max(axis=(2, 3)), 0)
        return np.hstack([cells, np.float32(self.presence) * np.log1p(50 * peaks)])

    def direction(self, vectors: Array, vocabulary: Vocabulary) -> Array:
        """What a text wants more of, from the vectors of its layouts.

        Each mask that it names counts the same, however small, and the others count nothing: a
        text does not say that there is no sky.
        """
        masks = vectors.mean(axis=0)[: len(vocabulary) * self.grid**2].reshape(len(vocabulary), -1)
        places = masks / np.maximum(np.linalg.norm(masks, axis=1, keepdims=True), np.float32(1e-6))
        if not self.presence:
            return np.asarray(places.ravel())
        return np.concatenate([_PLACE_WEIGHT * places.ravel(), masks.any(axis=1)])
