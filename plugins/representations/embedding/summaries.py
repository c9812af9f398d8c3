"""The one vector of a photo that is hashed, and the vectors that a query looks for it with.

A whole photo's vector says little of its small objects. So the nouns of its boxes are added to it,
each by its probability and hardly by its size. Where each lies is added too, as the same noun with
its dimensions shifted round: by one for across, and by two for down.
"""

from itertools import islice, product
from typing import Annotated, Self

import numpy as np

from sketchseek import Array, Component, Range, Spatial, component, parallel_map

from ...networks.base import unit
from ...parsers.wanted import Reading
from .boxes import areas
from .judging import Described
from .nouns import Nouns, log_sum_exp, sigmoid
from .region_records import Features, noun_logits

_MOST_ALTERNATIVES = 4
_SIDES = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1), "middle": (0, 0)}


@component
class Summaries(Component):
    """The settings under the key ``summary``.

    Parameters
    ----------
    objects : float
        The length of the sum of the nouns, where that of the whole photo is 1.
    places : float
        How much a noun's place counts beside its presence.
    """

    objects: Annotated[float, Range(0)] = 2.5
    places: Annotated[float, Range(0)] = 0.8

    def fit(self, features: Features, nouns: Nouns) -> Self:
        self.mean_ = features["vector"].mean(axis=0)
        self.usual_ = np.ones(len(nouns.names_))
        if "boxes" in features:
            self.usual_ = _presences(features, nouns)[:, 0].mean(axis=0)
        return self

    def of_photos(self, features: Features, nouns: Nouns) -> Array:
        wholes = unit(features["vector"] - self.mean_)
        if "boxes" not in features:
            return wholes
        presences = _presences(features, nouns)
        presences[:, 0] -= self.usual_
        there, across, down = (presences @ nouns.whitened).swapaxes(0, 1)
        placed = there + self.places * (np.roll(across, 1, axis=1) + np.roll(down, 2, axis=1))
        lengths = np.linalg.norm(there, axis=1, keepdims=True) + 1e-9
        return np.asarray(wholes + self.objects * placed / lengths)

    def of_query(self, meaning: Described, nouns: Nouns) -> Array:
        """One for each way of choosing among its alternatives."""
        reading, nothing = meaning.reading, np.zeros_like(self.mean_)

        def towards(text: str, across: float = 0, down: float = 0) -> Array:
            encoded = meaning.phrases[text].encoded
            noun = nouns.whiten(encoded)
            placed = (across * np.roll(noun, 1) + down * np.roll(noun, 2)) * bool(self.places)
            return np.asarray(unit(nouns.centred(encoded) + noun) + placed / 2)

        options = [
            [towards(text, *leaning) for text in thing.phrases]
            for thing, leaning in zip(reading.things, _leanings(reading), strict=True)
        ]
        choices = islice(product(*options), _MOST_ALTERNATIVES)
        vectors = unit(np.array([sum(choice, nothing) for choice in choices]))
        if meaning.whole is not None:
            vectors += (2.5 if reading.is_sentence else 0.6) * nouns.centred(meaning.whole)
        denied = [towards(text) for wanted in reading.excluded for text in wanted.phrases]
        return unit(vectors - unit(sum(denied, nothing)) / 4)


def _presences(features: Features, nouns: Nouns) -> Array:
    """For each photo and noun, its strength, and that times its x and its y from −1 to 1."""

    def presences(photo: int) -> Array:
        _, detected, together = noun_logits(features, photo, nouns)
        boxes = features["boxes"][photo]
        sizes = np.minimum(areas(boxes) / 0.05, 1) + 1e-6
        is_something = sigmoid(detected.max(axis=1) + 4 + np.log(sizes) / 2)
        chances = np.exp(together - log_sum_exp(together)[:, None]) * is_something[:, None]
        across, down = (boxes[:, :2] + boxes[:, 2:] - 1)[chances.argmax(axis=0)].T
        return np.asarray(np.sqrt(chances.max(axis=0)) * [np.ones_like(across), across, down])

    return np.array(parallel_map(presences, range(len(features["vector"]))))


def _leanings(reading: Reading) -> Array:
    """Which way from the middle each thing should lie."""
    leanings = np.zeros((len(reading.things), 2))
    for leaning, thing in zip(leanings, reading.things, strict=True):
        if thing.box:
            leaning += 1.5 * (np.add(thing.box[:2], thing.box[2:]) - 1)
        for side in (thing.place or "").split():
            leaning += _SIDES[side]
    for link in reading.links:
        if link.kind in (Spatial.LEFT_OF, Spatial.ABOVE):
            leanings[[link.first, link.second], int(link.kind == Spatial.ABOVE)] += (-0.5, 0.5)
    return leanings
