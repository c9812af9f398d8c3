"""Semantic vectors (Siddiquie 2014, 3.1)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek import (
    Array,
    Component,
    Count,
    Examples,
    InputError,
    ItemSet,
    Layout,
    Range,
    Vocabulary,
    component,
    coverage,
    parallel_map,
)

from ...layouts.labels import commonest_objects, label_maps
from .synthetic import synthetic_layouts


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

    def examples(self, training: ItemSet, pretrained: Sequence[str] = ()) -> Examples:
        """``pretrained`` are objects that the image converter knows whatever the labels say."""
        maps = label_maps(training)
        if len(maps) < 2:
            raise InputError(f"{training.description}: training needs at least two photos")
        objects = commonest_objects(maps, self.objects, training.description)
        vocabulary = Vocabulary(sorted({*objects, *pretrained}), maps[0].attributes)
        layouts = parallel_map(
            lambda m: m.layout(vocabulary).compact(), maps, label="Reading labels"
        )
        synthetic = synthetic_layouts(layouts) if pretrained else ()
        return Examples(vocabulary, [one.scene for one in maps], layouts, synthetic)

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
