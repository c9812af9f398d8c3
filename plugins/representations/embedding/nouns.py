"""Common nouns in both networks' spaces, and a query's phrases beside them."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

from sketchseek import Array, Component, Count, component, parallel_map

from ...networks.base import ImageTextEncoder, RegionDetector, unit
from .word_list import KINDS, STUFF, THINGS

#: Turns the encoder's cosines into logits. CLIP and SigLIP both learn about this much.
SHARPNESS = 110.0
#: How much the encoder's logit counts beside the detector's in naming a box.
ENCODER_SHARE = 0.5

_NEAREST = 30.0
# How like its translation the detector's own vector must be to count at all, and in full.
_AGREEMENT = (0.1, 0.4)


@attrs.frozen(eq=False)
class Phrase:
    """A text in both spaces.

    Attributes
    ----------
    encoded, detected : (d,)
        The encoder's vector and the detector's. The second is empty where there is no detector.
    likeness : (nouns,)
        Its cosine with each noun, after taking away what all nouns share.
    kinds : sequence of (d,)
        For a wide word such as "animal", the detector's vectors of narrower ones.
    doubt : float
        From 0, where the detector knows the words, to 1, where it has only a translation.
    """

    encoded: Array
    detected: Array
    likeness: Array
    kinds: Sequence[Array] = ()
    doubt: float = 0

    def of_nearest(self, values: Array) -> Array:
        """The mean of a value that each noun has, over the nouns nearest to the phrase."""
        weights = np.exp(_NEAREST * (self.likeness - self.likeness.max()))
        return np.asarray(weights / weights.sum() @ values)


@component
class Nouns(Component):
    """The settings under the key ``nouns``: about 900 common nouns, encoded when it is fitted.

    Parameters
    ----------
    directions : int
        How many of the nouns' principal directions carry a photo's objects into its code.
    """

    directions: Count = 256

    def fit(self, encoder: ImageTextEncoder, detector: RegionDetector | None) -> Self:
        def vectors(network: Any) -> Array:
            rows = parallel_map(
                lambda name: network.encode_texts([name])[0], self.names_, label="Encoding nouns"
            )
            return np.array(rows)

        for derived in ("_both", "each_centred", "_axes", "whitened"):
            self.__dict__.pop(derived, None)
        self.names_, self.things_ = [*THINGS, *STUFF], len(THINGS)
        encoded = vectors(encoder)
        both = np.hstack([encoded, vectors(detector)]) if detector else encoded
        self.width_, self.mean_ = encoded.shape[1], both.mean(axis=0)
        self.steps_ = np.abs(both - self.mean_).max(axis=0) / 127 + np.float32(1e-12)
        self.levels_ = np.rint((both - self.mean_) / self.steps_).astype(np.int8)
        _, spreads, axes = np.linalg.svd(encoded - encoded.mean(axis=0), full_matrices=False)
        count = min(self.directions if detector else 0, len(axes))
        self.axes_ = axes[:count].astype(np.float16)
        self.spreads_ = np.maximum(spreads[:count] / spreads[0], 1e-3)
        return self

    @cached_property
    def _both(self) -> Array:
        return np.asarray(self.levels_ * self.steps_ + self.mean_)

    @property
    def encoded(self) -> Array:
        return self._both[:, : self.width_]

    @property
    def detected(self) -> Array:
        return self._both[:, self.width_ :]

    @cached_property
    def each_centred(self) -> Array:
        return self.centred(self.encoded)

    @cached_property
    def _axes(self) -> Array:
        return self.axes_.astype(np.float32)

    @cached_property
    def whitened(self) -> Array:
        return self.whiten(self.encoded)

    def centred(self, encoded: Array) -> Array:
        return unit(encoded - self.mean_[: self.width_])

    def likeness(self, encoded: Array) -> Array:
        return np.asarray(self.each_centred @ self.centred(encoded))

    def whiten(self, encoded: Array) -> Array:
        """Vectors in which different nouns are nearly orthogonal, so that a sum keeps each."""
        return unit(self.centred(encoded) @ self._axes.T / self.spreads_) @ self._axes

    def phrase(
        self, text: str, encoder: ImageTextEncoder, detector: RegionDetector | None
    ) -> Phrase:
        """A detector may know only English. It then gets the nouns that the encoder finds alike."""
        networks = [encoder, detector] if detector else [encoder]
        encoded, *others = parallel_map(lambda one: one.encode_texts([text])[0], networks)
        phrase = Phrase(encoded, np.zeros(0, np.float32), self.likeness(encoded))
        if detector is None:
            return phrase
        [own], translated = others, unit(phrase.of_nearest(self.detected))
        mean = self.mean_[self.width_ :]
        trust = float(np.interp(unit(own - mean) @ unit(translated - mean), _AGREEMENT, (0, 1)))
        named = KINDS.get(re.sub(r"^(an?|the) ", "", text), ())
        kinds = [at for at, name in enumerate(self.names_) if name in named]
        phrase.likeness[kinds] = 1
        detected = unit(trust * own + (1 - trust) * translated)
        return attrs.evolve(
            phrase, detected=detected, kinds=list(self.detected[kinds]), doubt=1 - trust
        )

    def logits(self, encoded: Array, detected: Array, offsets: Array) -> tuple[Array, Array]:
        """The encoder's and the detector's logit of each noun in some boxes."""
        return SHARPNESS * encoded @ self.encoded.T, detected @ self.detected.T + offsets[..., None]


def log_sum_exp(logits: Array) -> Array:
    most = logits.max(axis=-1)
    return np.asarray(most + np.log(np.exp(logits - most[..., None]).sum(axis=-1)))


def sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -60, 60))))
