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
_SPREAD = 20.0
# Pose counts for nothing at the bar, and in full from this far above it. It must not pick subjects.
_POSED = 8.0
# A detector misses some things altogether, so no box is taken as less likely than this.
_UNBOXED = 0.02
_SURE_BOX = 0.9
# The cosine from which a photo is plainly of the subject, and not just a scene that holds it.
_PLAINLY, _PLAINLY_SPREAD = 0.2, 0.03
_FED_BACK, _ROUNDS = 10, 2
# How far a photo is moved towards the names that suit it, and how sharply those are chosen.
_NAMED, _NAMING = 1.5, 30.0
# Feedback counts for a photo from this share of the way from the mean photo to the examples.
_AKIN = 0.6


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
    rival : float
        That of the sketch's cosine with the name that suits it best, which is taken away. A plain
        drawing of a tiger is like a cat too, and must ask more of a photo than a vague one.
    bias : float
        A photo matches from a sum of 0. None does, unless one reaches that with no feedback.
    """

    whole: _Weight = 40.0
    boxes: _Weight = 4.0
    feedback: _Weight = 70.0
    pose: _Weight = 110.0
    rival: _Weight = 25.0
    bias: float = 10.0


@attrs.frozen(eq=False)
class Drawn:
    """A sketch's subject, as a direction among photos and as a phrase for boxes, and its pose.

    Attributes
    ----------
    selects : bool
        If not, it only orders photos, and something else says which of them match.
    rival : float
        Its cosine with the name that suits it best.
    examples : array or None
        Towards the photos of the collection that plainly show the subject, at most of unit length.
    level : float
        Their own mean product with that.
    is_found : bool
        Whether any photo of the collection matches without the help of those examples.
    """

    direction: Array
    phrase: Phrase
    pose: Array
    selects: bool = True
    rival: float = 0
    examples: Array | None = None
    level: float = 0
    is_found: bool = True

    def judge(self, evidence: Evidence) -> _Resemblance:
        return _Resemblance(self, evidence)

    def fed_back(self, nearest: Evidence) -> Drawn:
        """Photos are more like each other than like a drawing, so the best ones find the rest.

        Each is first moved towards the names that suit it, which fades its background.
        """
        photos, subjects = (
            nearest.directions,
            nearest.steps["sketch"].subjects(nearest.steps["nouns"]),
        )
        named = unit(photos + _NAMED * unit(np.exp(_NAMING * photos @ subjects.T) @ subjects))
        examples = np.zeros_like(self.direction)
        for _ in range(_ROUNDS):
            best = np.argsort(named @ -(self.direction + examples / 2))[:_FED_BACK]
            weights = sigmoid((named[best] @ self.direction - _PLAINLY) / _PLAINLY_SPREAD)
            weights /= max(float(weights.sum()), 2)
            examples = weights @ named[best]
        alone = attrs.evolve(self, rival=float((subjects @ self.direction).max()))
        return attrs.evolve(
            alone,
            examples=examples,
            level=float(weights @ photos[best] @ examples),
            is_found=bool((alone.judge(nearest).logits >= 0).any()),
        )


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
    def logits(self) -> Array:
        """That each photo is of the subject."""
        drawn, photos = self.drawn, self.evidence.directions
        weights = self.evidence.steps["sketch_score"]
        logits = weights.whole * (photos @ drawn.direction) - weights.rival * drawn.rival
        logits += weights.boxes * np.log(self._subjects[1] + _UNBOXED) + weights.bias
        if drawn.examples is not None:
            logits += weights.feedback * (photos @ drawn.examples - _AKIN * drawn.level)
            # A busy scene is unlike the examples, and still matches if a box is surely the subject.
            margins = self._subjects[1] - _SURE_BOX
            logits = np.where(margins > 0, np.maximum(logits, _POSED * margins), logits)
        return np.asarray(logits, float)

    @cached_property
    def scores(self) -> Array:
        drawn, steps, logits = self.drawn, self.evidence.steps, self.logits.copy()
        shares = np.clip(logits / _POSED, 0, 1) if drawn.selects else np.ones(len(logits))
        if len(near := np.flatnonzero(shares)):
            records, boxes = self.evidence.records["pose"][near], self._subjects[0][near]
            likeness = steps["pose"].likeness(drawn.pose, records, boxes)
            logits[near] += steps["sketch_score"].pose * shares[near] * likeness
            if drawn.selects:  # a match stays one, however it is posed
                logits[near] = np.maximum(logits[near], shares[near])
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
