"""image2semantic with a ready-made segmentation network."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np

from sketchseek import (
    LAYOUT_SIZE,
    Array,
    Examples,
    ImageConverter,
    Layout,
    Range,
    Vocabulary,
    component,
    coverage,
)

from ..deep.base import Pretrained
from ..features.pictures import square_channels
from .colours import coloured_layout


@component
class SegmentationCheckpoint(Pretrained, ImageConverter):
    """Any Hugging Face segmentation checkpoint, with its own classes. Needs the extra deep.

    It learns nothing: the training labels only teach the later steps.

    Parameters
    ----------
    size : int
        Photos are scaled to this square.
    """

    checkpoint: str
    size: Annotated[int, Range(32, 2048)] = 512

    def own_objects(self) -> Sequence[str]:
        return sorted(set(self._classes().values()))

    def _classes(self) -> dict[int, str]:
        self.check_params()
        from ..deep.network import label_names

        return label_names(self.checkpoint)

    def fit(self, examples: Examples) -> Self:
        classes, self.vocabulary_ = self._classes(), examples.vocabulary
        from ..deep.segmenter import load_segmenter

        self.weights_ = load_segmenter(self.checkpoint, self.place).fingerprint
        self.channels_ = np.array(
            [(k, self.vocabulary_.objects.index(v)) for k, v in classes.items()]
        )
        return self

    def convert(self, query: Array) -> list[Layout]:
        from ..deep.segmenter import load_segmenter, segment

        network = load_segmenter(self.checkpoint, self.place)
        self.check_weights(network)
        chances = coverage(segment(network, square_channels(query, self.size)), LAYOUT_SIZE)
        masks = np.zeros((len(self.vocabulary_), LAYOUT_SIZE, LAYOUT_SIZE), np.float32)
        for theirs, ours in self.channels_:
            masks[ours] += chances[theirs]
        return [coloured_layout(Layout(self.vocabulary_, masks), query)]

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"vocabulary_": self.vocabulary_.plain()}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({**state, "vocabulary_": Vocabulary(**state["vocabulary_"])})
