"""Turn the networks' raw scores into probabilities, in the same way for every word."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Self

import numpy as np

from sketchseek import Array, Component, Count, InputError, Range, Share, component, parallel_map

from .boxes import overlaps
from .evidence import Evidence
from .judging import Described, Verdicts
from .nouns import Nouns, Phrase, sigmoid

_SAME_OBJECT = 0.4
# A photo whose caption names some scenery should typically get this logit for it.
_NAMED_SCENERY, _FEW_MENTIONS = 1.5, 3
_PRIORS = (-1.5, 0.5)
_OWN_PHOTOS_MATCHED = 0.85


@component
class Calibrator(Component):
    """The settings under the key ``calibrator``.

    One logistic regression, shared by all words, gives the probability that a box is a phrase.
    Another gives the probability that a sentence describes a photo.

    Parameters
    ----------
    match : float
        A photo with a lower probability is no match for a single phrase.
    in_lists, in_sentences : float
        How much the whole photo counts beside its regions: where a text only names things and lays
        them out, and where it says more.
    captions : int
        At most this many are learned from, one for each photo.
    """

    match: Share = 0.37
    in_lists: Annotated[float, Range(0, 1)] = 0.15
    in_sentences: Annotated[float, Range(0, 1)] = 0.97
    captions: Count = 400

    def fit_boxes(
        self, evidence: Evidence, objects: Sequence[tuple[Phrase, Mapping[int, Array]]]
    ) -> Self:
        """Each object comes with its true boxes, by the position of the photos that have some."""
        rng, rows = np.random.default_rng(0), []
        for phrase, true in objects:
            signs = evidence.in_boxes(phrase)
            truths = np.zeros(signs.shape[:2], np.bool_)
            for photo, boxes in true.items():
                found = evidence.boxes[photo]
                truths[photo] = evidence.regions is None or _firsts(
                    found, signs[photo, :, 0], boxes
                )
            # Nearly all boxes are plainly something else, and a sample stands in for those.
            ease = signs[..., 0] - np.quantile(signs[..., 0], 0.98)
            shares = np.where(truths, 1, np.clip(np.exp(ease), 0.02, 1))
            kept = rng.random(shares.shape) < shares
            # People are in most photos, and must not decide for every other word.
            rows.append((signs[kept], truths[kept], (truths.sum() + 10) ** -0.5 / shares[kept]))
        signs, truths, weights = map(np.concatenate, zip(*rows, strict=True))
        if not truths.any():
            raise InputError("the detector finds none of the objects of the training photos")
        self.boxes_ = _logistic(signs, truths, weights / weights[truths].mean())
        return self

    def fit_priors(self, usual: Array, objects: Sequence[Phrase]) -> Self:
        """A rare thing needs more evidence. ``usual`` is how much each noun is seen in photos."""
        rarities = np.log(usual + 1e-9)
        typical = np.median([phrase.of_nearest(rarities) for phrase in objects])
        self.boosts_ = np.clip(rarities - typical, *_PRIORS).astype(np.float32)
        return self

    def fit_scenery(
        self,
        evidence: Evidence,
        nouns: Nouns,
        captions: Sequence[Sequence[str]],
        phrase: Callable[[str], Phrase],
    ) -> Self:
        """Networks are faint about the sky and the like. Captions that name them say how faint."""
        texts, lacks = [" ".join(own).lower() for own in captions], {}
        for at, name in list(enumerate(nouns.names_))[nouns.things_ :]:
            if photos := [n for n, text in enumerate(texts) if re.search(rf"\b{name}\b", text)]:
                best = _logits(self.boxes_, evidence.in_boxes(phrase(name)))[photos].max(axis=1)
                lacks[at] = (_NAMED_SCENERY - float(np.median(best)), len(photos))
        usual = np.median([lack for lack, _ in lacks.values()] or [0])
        self.boosts_[nouns.things_ :] = usual
        for at, (lack, count) in lacks.items():
            self.boosts_[at] += (lack - usual) * count / (count + _FEW_MENTIONS)
        self.boosts_[nouns.things_ :] = np.maximum(self.boosts_[nouns.things_ :], 0)
        return self

    def fit_sentences(self, evidence: Evidence, captions: Mapping[int, Described]) -> Self:
        """``captions`` are by the position of their photos."""

        def signs_of(meaning: Described) -> Array:
            return _sentence_signs(Verdicts(meaning, evidence, self))

        signs = np.concatenate(parallel_map(signs_of, captions.values()))
        truths = np.equal.outer(list(captions), np.arange(len(evidence.vectors))).ravel()
        self.sentences_ = _logistic(signs, truths, np.ones(len(truths)))
        # The regression's own level depends on how many photos there were.
        level = np.quantile(_logits(self.sentences_, signs[truths]), 1 - _OWN_PHOTOS_MATCHED)
        self.sentences_[-1] -= level
        return self

    def in_boxes(self, evidence: Evidence, phrase: Phrase) -> Array:
        """The probability that each box is the phrase, and the best box of that thing."""
        logits = _logits(self.boxes_, evidence.in_boxes(phrase))
        return sigmoid(logits + phrase.of_nearest(self.boosts_))

    def described(self, verdicts: Verdicts) -> Array:
        """The logit that the whole text describes each photo."""
        return _logits(self.sentences_, _sentence_signs(verdicts))


def _sentence_signs(verdicts: Verdicts) -> Array:
    assert verdicts.meaning.whole is not None
    things = max(len(verdicts.meaning.reading.things), 1)
    named = np.log(verdicts.presence + max(1e-6**things, 1e-300)) / things
    return np.column_stack([verdicts.evidence.in_photos(verdicts.meaning.whole), named])


def _firsts(found: Array, scores: Array, true: Array) -> Array:
    """Which boxes are the best-scoring one on some true box."""
    shared, firsts = overlaps(found[:, None], true), np.zeros(len(found), np.bool_)
    for box in np.argsort(-scores, kind="stable"):
        if shared[box].max() > _SAME_OBJECT:
            firsts[box], shared[:, shared[box].argmax()] = True, 0
    return firsts


def _logits(weights: Array, signs: Array) -> Array:
    flat = signs.reshape(-1, signs.shape[-1]) @ weights[:-1] + weights[-1]
    return np.asarray(flat.reshape(signs.shape[:-1]))


def _logistic(signs: Array, truths: Array, weights: Array) -> Array:
    """The coefficients, and then the intercept."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = signs.mean(axis=0, dtype=float), signs.std(axis=0, dtype=float) + 1e-6
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        (signs - mean) / spread, truths, weights
    )
    slopes = fitted.coef_[0] / spread
    return np.append(slopes, fitted.intercept_ - slopes @ mean).astype(np.float32)
