"""The interfaces of the two kinds of network that an ``embedding`` representation is built from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import attrs
import numpy as np

from sketchseek import Array, Component


@attrs.frozen(eq=False)
class ImageFeatures:
    """What an encoder makes of a picture.

    Attributes
    ----------
    vector : (d,)
        The whole picture, at unit length.
    patches : (layers, rows, columns, width)
        After each layer that was asked for, standardised. They are not in the space of the texts.
    regions : (boxes, d)
        Each box that was asked for, at unit length.
    """

    vector: Array
    patches: Array
    regions: Array


@attrs.frozen(eq=False)
class Detections:
    """Boxes found with no query. A phrase's logit in a box is ``vector · phrase + offset``."""

    boxes: Array
    vectors: Array
    offsets: Array


class TextReader(Component, ABC):
    """Several threads may call a network at once. No result depends on the rest of its batch."""

    @abstractmethod
    def encode_texts(self, texts: Sequence[str]) -> Array:
        """A row of unit length for each text."""

    def fetch(self) -> None:
        """Download whatever is missing, so that this happens before the work and not inside it."""


class ImageTextEncoder(TextReader):
    """Puts pictures and texts in one space. Its kind is ``encoder``."""

    @abstractmethod
    def encode_image(
        self, picture: Array, boxes: Array | None = None, layers: Sequence[int] = ()
    ) -> ImageFeatures:
        """``picture`` is uint8 RGB of any size, and ``boxes`` are ``x0, y0, x1, y1`` in 0..1.

        ``layers`` count from 1, and any beyond the network's depth stands for its last.
        """


class RegionDetector(TextReader):
    """Finds boxes that can later be compared with any phrase. Its kind is ``detector``."""

    @abstractmethod
    def detect(self, picture: Array) -> Detections:
        """``picture`` is uint8 RGB of any size."""


def standardised(patches: Array) -> Array:
    """Each with a mean of 0 and a variance of 1, as the next layer would read it."""
    centred = patches - patches.mean(axis=-1, keepdims=True)
    return np.asarray(unit(centred) * patches.shape[-1] ** 0.5)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
