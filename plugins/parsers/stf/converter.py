"""image2semantic (Siddiquie 2014, 3.2)."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np
from PIL import Image

from sketchseek import (
    Array,
    Examples,
    ImageConverter,
    Layout,
    Vocabulary,
    component,
    coverage,
    parallel_map,
)

from ... import citations
from ..colours import coloured_layout
from .segmenter import Segmenter
from .settings import ForestSettings
from .textons import CELL

_MAX_COMBINATIONS = 48


@component
class SemanticTextonForest(ForestSettings, ImageConverter):
    """Segments photos with two-level Semantic Texton Forests (Shotton 2008; Siddiquie 2014, 3.2).

    Unlabelled pixels are learned as a class of their own, so a photo need not be full of known
    objects. Attribute masks get a second pair of forests. Basic colour names that the training set
    has no masks for come straight from the pixels. ``ForestSettings`` has the parameters.
    """

    citation = citations.TEXTON_FORESTS

    def fit(self, examples: Examples) -> Self:
        self.fit_convert(examples)
        return self

    def fit_convert(self, examples: Examples) -> list[Layout]:
        self.check_params()
        scenes, cells = examples.scenes, self.size // CELL
        pictures = np.empty((len(scenes), self.size, self.size, 3), np.uint8)

        def read(number: int) -> None:
            pictures[number] = self._square(scenes[number].photo())

        parallel_map(read, range(len(scenes)), label="Reading photos")

        def truth(layout: Layout) -> tuple[Array, Array]:
            resized = attrs.evolve(layout, masks=coverage(layout.masks, cells))
            return resized.labels().astype(np.int16), resized.attribute_masks > 0.5

        labels, masks = map(np.stack, zip(*parallel_map(truth, examples.layouts), strict=True))
        self.vocabulary_ = examples.vocabulary
        classes = len(examples.vocabulary.objects) + 1
        segmenter, objects = Segmenter.fit(pictures, labels, classes, self, examples.sampled)
        self.segmenters_, held_out = [segmenter], [objects]
        self.combinations_ = np.zeros((0, 0), np.float32)
        if examples.vocabulary.attributes:
            self.combinations_, labels = _as_classes(masks)
            classes = len(self.combinations_)
            segmenter, attributes = Segmenter.fit(pictures, labels, classes, self, examples.sampled)
            self.segmenters_.append(segmenter)
            held_out.append(attributes)
        rows = zip(examples.sampled, *held_out, strict=True)
        return parallel_map(lambda row: self._layout(pictures[row[0]], row[1:]), rows)

    def convert(self, query: Array) -> list[Layout]:
        picture = self._square(query)
        return [self._layout(picture, [s.predict(picture) for s in self.segmenters_])]

    def _square(self, photo: Array) -> Array:
        return np.array(Image.fromarray(photo).resize((self.size,) * 2, Image.Resampling.BICUBIC))

    def _layout(self, picture: Array, chances: Sequence[Array]) -> Layout:
        objects, *learned = chances
        attributes = [np.tensordot(self.combinations_.T, some, 1) for some in learned]
        masks = np.concatenate([objects[:-1], *attributes], dtype=np.float16)
        return coloured_layout(Layout(self.vocabulary_, masks), picture)

    def get_state(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary_.plain(),
            "combinations": self.combinations_,
            "segmenters": [segmenter.get_state() for segmenter in self.segmenters_],
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.vocabulary_ = Vocabulary(**state["vocabulary"])
        self.combinations_ = state["combinations"]
        self.segmenters_ = [Segmenter.from_state(part) for part in state["segmenters"]]


def _as_classes(masks: Array) -> tuple[Array, Array]:
    """A cell can have several attributes, so the common combinations become the classes."""
    cells = np.moveaxis(masks, 1, -1)
    packed = np.ascontiguousarray(np.packbits(cells, axis=-1))
    keys = packed.view(f"V{packed.shape[-1]}").ravel()
    _, firsts, inverse, counts = np.unique(keys, True, True, True)
    found = cells.reshape(len(keys), -1)[firsts]
    kept = found[np.argsort(-counts, kind="stable")[:_MAX_COMBINATIONS]]
    nearest = (found[:, None] != kept).sum(axis=2).argmin(axis=1).astype(np.int16)
    return kept.astype(np.float32), nearest[inverse].reshape(cells.shape[:-1])
