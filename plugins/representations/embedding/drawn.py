"""How well each photo answers a sketch: by its subject, and then by its pose."""

from functools import cached_property
from typing import Annotated

import attrs
import numpy as np

from sketchseek import Array, Component, Explanation, Match, Range, component

from ...networks.base import unit
from .boxes import areas
from .evidence import Evidence
from .nouns import Phrase, sigmoid

NAME = "the sketch"
type _Weight = Annotated[float, Range(0)]

# The logit that scores 0.75.
_SPREAD = 10.0
# Pose counts for nothing at the bar, and in full from this far above it. It must not pick subjects.
_POSED = 16.0
# The cosine from which a photo is plainly of the subject, and not just a scene that holds it.
_PLAINLY, _PLAINLY_SPREAD = 0.2, 0.03
_FED_BACK, _ROUNDS = 10, 2


@component
class SketchScore(Component):
    """The settings under the key ``sketch_score``: the terms of a photo's logit.

    Parameters
    ----------
    whole : float
        The weight of the cosine between the sketch and the whole photo.
    boxes : float
        That of the log probability that its best box is the subject, which finds small things.
    feedback : float
        That of its cosine with the photos that plainly show the subject (Rocchio 1971).
    pose : float
        That of the likeness of the box's patches to the sketch's.
    match : float
        A photo with a lower sum is no match. None is, unless one reaches it by the first two terms.
    """

    whole: _Weight = 40.0
    boxes: _Weight = 1.5
    feedback: _Weight = 40.0
    pose: _Weight = 80.0
    match: float = 5.0


@attrs.frozen(eq=False)
class Drawn:
    """A sketch's subject, as a direction among photos and as a phrase for boxes, and its pose.

    Attributes
    ----------
    selects : bool
        If not, it only orders photos, and something else says which of them match.
    examples : array or None
        Towards the photos of the collection that plainly show the subject, at most of unit length.
    is_found : bool
        Whether any photo of the collection matches without the help of those examples.
    """

    direction: Array
    phrase: Phrase
    pose: Array
    selects: bool = True
    examples: Array | None = None
    is_found: bool = True

    def judge(self, evidence: Evidence) -> _Resemblance:
        return _Resemblance(self, evidence)

    def fed_back(self, nearest: Evidence) -> Drawn:
        """Photos are more like each other than like a drawing, so the best ones find the rest."""
        judged = self.judge(nearest)
        photos, examples = judged.directions, np.zeros_like(self.direction)
        for _ in range(_ROUNDS):
            best = photos[np.argsort(photos @ -(self.direction + examples / 2))[:_FED_BACK]]
            weights = sigmoid((best @ self.direction - _PLAINLY) / _PLAINLY_SPREAD)
            examples = weights @ best / max(float(weights.sum()), 2)
        return attrs.evolve(self, examples=examples, is_found=bool((judged.logits >= 0).any()))


@attrs.frozen(eq=False, slots=False)
class _Resemblance:
    drawn: Drawn
    evidence: Evidence

    @property
    def bar(self) -> float:
        return 0.5 * self.drawn.selects

    @cached_property
    def _subjects(self) -> tuple[Array, Array]:
        """Each photo's box that is the subject, and the probability that it is."""
        evidence = self.evidence
        chances = evidence.steps["calibrator"].in_boxes(evidence, self.drawn.phrase)
        # The whole of a thing wins over its parts, and a clear one over a speck.
        best = (chances * np.sqrt(areas(evidence.boxes))).argmax(axis=1)
        photos = np.arange(len(best))
        return evidence.boxes[photos, best], chances[photos, best]

    @cached_property
    def directions(self) -> Array:
        return unit(self.evidence.vectors - self.evidence.steps["photo"].mean_)

    @cached_property
    def logits(self) -> Array:
        """That each photo is of the subject."""
        weights, examples = self.evidence.steps["sketch_score"], self.drawn.examples
        logits = weights.whole * (self.directions @ self.drawn.direction) - weights.match
        if examples is not None:  # it is 0 halfway from the mean photo to the examples
            logits += weights.feedback * (self.directions @ examples - examples @ examples / 2)
        return np.asarray(logits + weights.boxes * np.log(self._subjects[1] + 1e-9), float)

    @cached_property
    def scores(self) -> Array:
        drawn, steps, logits = self.drawn, self.evidence.steps, self.logits.copy()
        shares = np.clip(logits / _POSED, 0, 1) if drawn.selects else np.ones(len(logits))
        if len(near := np.flatnonzero(shares)):
            records, boxes = self.evidence.records["pose"][near], self._subjects[0][near]
            likeness = steps["pose"].likeness(drawn.pose, records, boxes)
            logits[near] += steps["sketch_score"].pose * shares[near] * likeness
        # Unlike a sigmoid, this never rounds to 1, which would tie the best photos.
        return np.asarray((1 + logits / (np.abs(logits) + _SPREAD)) / (2 if drawn.is_found else 4))

    def explanations(self) -> list[Explanation]:
        has_boxes, (boxes, chances) = self.evidence.regions is not None, self._subjects
        return [
            Explanation((Match(NAME, (), tuple(box), round(chance, 3)),) * has_boxes)
            if score >= self.bar
            else Explanation((), (NAME,))
            for score, box, chance in zip(
                self.scores, boxes.astype(float).round(3).tolist(), chances.tolist(), strict=True
            )
        ]
