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
from sketchseek.retrieval.imagined import imagine
from sketchseek.runtime.threads import parallel_map


def presences(masks: Array) -> Array:
    """From each mask's peak. The log lets the faint peaks of rare objects count."""
    return np.asarray(np.log1p(300 * np.maximum(masks.max(axis=-1), 0)))


@component
class SemanticSpace(Component):
    """One ``grid × grid`` mask for each object and attribute, concatenated.

    Parameters
    ----------
    objects : int or None
        Keep only this many classes: those present in the most training photos.
    presence : float
        If above 0, the vector ends with one value for each mask, ``presence · log(1 + 300 peak)``.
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

    def examples(self, data: SceneSet, pretrained: Sequence[str] = ()) -> Examples:
        """``pretrained`` are objects that the image converter knows whatever the labels say."""
        vocabulary = Vocabulary(
            sorted({*self.vocabulary(data).objects, *pretrained}), data.attributes
        )
        layouts = parallel_map(
            lambda s: data.layout(s, vocabulary).compact(), data.train, label="Reading labels"
        )
        return Examples(vocabulary, data.train, layouts, imagine(layouts) if pretrained else ())

    def vectors(self, layouts: Sequence[Layout], vocabulary: Vocabulary) -> Array:
        """A row for each layout. Attributes that were added after training have no place in it."""
        masks = np.stack([coverage(one.masks[: len(vocabulary)], self.grid) for one in layouts])
        cells = masks.reshape(len(masks), -1)
        if not self.presence:
            return cells
        present = presences(self.masks(cells, vocabulary))
        return np.hstack([cells, np.float32(self.presence) * present])

    def masks(self, vectors: Array, vocabulary: Vocabulary) -> Array:
        """The masks in vectors, ``(n, masks, cells)``."""
        count = len(vocabulary)
        return vectors[:, : count * self.grid**2].reshape(len(vectors), count, -1)
