"""Turn the networks' raw scores into probabilities, in the same way for every word."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np

from sketchseek import Array, Component, Count, InputError, Range, Share, component, parallel_map

from ...parsers.open_grammar import read
from ...parsers.wanted import Reading, Wanted, with_article
from .boxes import areas, overlaps
from .evidence import LEAD, Evidence
from .judging import Described, Verdicts
from .nouns import SHARPNESS, Nouns, Phrase, sigmoid
from .regression import choosing, corrected, correction, logistic

if TYPE_CHECKING:
    from .asking import Asker

#: An object's true boxes, by the position of the photos that have some.
type Boxes = Mapping[int, Array]

_SAME_OBJECT = 0.35
# The share of a photo from which an object is plain to see.
_PLAIN = 0.01
# A box whose likeliest noun is some scenery should typically get this logit for it.
_SEEN_SCENERY, _FEW_PHOTOS, _MOST_BOOST = 1.5, 5, 3.8
_BLANK = "a plain solid color image"
# How much more scenery is judged by its lead over the other nouns.
_SCENERY_LEAD = 0.3
_PRIORS, _BARS = (-1.5, 0.5), (1 / 3, 0.6)
_OWN_PHOTOS_MATCHED, _FIRST_WORDS = 0.85, 4
_CAPTION_AXES = 32


@component
class Calibrator(Component):
    """The settings under the key ``calibrator``.

    One small network, shared by all words, gives the probability that a box is a phrase. A
    regression gives the probability that a sentence describes a photo.

    Parameters
    ----------
    recall : float
        The bar for a match is set so that this share of the training photos that plainly show an
        object match its name. It stays between the probabilities 1/3 and 0.6.
    in_lists, in_sentences : float
        How much the whole photo counts beside its regions: where a text only names things and lays
        them out, and where it says more.
    captions : int
        At most this many are learned from, one for each photo.

    Attributes
    ----------
    match_ : float
        A photo with a lower probability is no match for a single phrase.
    """

    recall: Share = 0.73
    in_lists: Annotated[float, Range(0, 1)] = 0.15
    in_sentences: Annotated[float, Range(0, 1)] = 0.97
    captions: Count = 400

    def fit(
        self,
        evidence: Evidence,
        asker: Asker,
        objects: Mapping[str, Boxes],
        captions: Sequence[Sequence[str]],
    ) -> Self:
        """``evidence`` is of the training photos, and ``captions`` are those of each."""
        phrases = parallel_map(asker.phrase, map(with_article, objects))
        self._fit_boxes(evidence, phrases, list(objects.values()))
        self._fit_priors(evidence.steps["summary"].usual_, phrases)
        self._fit_scenery(evidence, asker)
        self._fit_sentences(evidence, asker, captions)
        self._fit_match(evidence, asker, objects)
        return self

    def _fit_boxes(
        self, evidence: Evidence, phrases: Sequence[Phrase], objects: Sequence[Boxes]
    ) -> None:
        habits = np.array(list(map(evidence.habits, phrases)))
        self.habits_ = np.array([habits.min(axis=0), habits.max(axis=0)])
        rng, rows = np.random.default_rng(0), []
        for phrase, true in zip(phrases, objects, strict=True):
            signs = evidence.in_boxes(phrase, self.habits_)
            truths = np.full(signs.shape[:2], False)
            for photo, boxes in true.items():
                truths[photo] = evidence.regions is None or _firsts(
                    evidence.boxes[photo], signs[photo, :, 0] + signs[photo, :, LEAD] / 2, boxes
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
        self.boxes_ = logistic(signs, truths, weights / weights[truths].mean())
        self.correction_ = correction(self.boxes_, signs, truths, weights)

    def _fit_priors(self, usual: Array, objects: Sequence[Phrase]) -> None:
        """A rare thing needs more evidence. ``usual`` is how much each noun is seen in photos."""
        rarities = np.log(usual + 1e-9)
        typical = np.median([phrase.of_nearest(rarities) for phrase in objects])
        self.boosts_ = np.clip(rarities - typical, *_PRIORS).astype(np.float32)

    def _fit_scenery(self, evidence: Evidence, asker: Asker) -> None:
        """Networks are faint about the sky and the like, even in boxes that they take for it."""
        nouns: Nouns = evidence.steps["nouns"]
        self.blank_, likeliest = asker.phrase(_BLANK).encoded, evidence.likeliest_nouns()
        lacks = {}
        for at in np.unique(likeliest[likeliest >= nouns.things_]):
            logits = self._logits(evidence, asker.phrase(nouns.names_[at]))
            best = np.where(likeliest == at, logits, -np.inf).max(axis=1)
            best = best[np.isfinite(best)]
            lacks[at] = (_SEEN_SCENERY - float(np.median(best)), len(best))
        usual = np.median([lack for lack, _ in lacks.values()] or [0])
        self.boosts_[nouns.things_ :] = usual
        for at, (lack, count) in lacks.items():
            self.boosts_[at] += (lack - usual) * count / (count + _FEW_PHOTOS)
        self.boosts_[nouns.things_ :] = self.boosts_[nouns.things_ :].clip(0, _MOST_BOOST)

    def _fit_sentences(
        self, evidence: Evidence, asker: Asker, captions: Sequence[Sequence[str]]
    ) -> None:
        def meaning_of(text: str) -> Described:
            return asker.described(read(text))

        def signs_of(meanings: Sequence[Described]) -> Array:
            return np.array([self._sentence_signs(one.judge(evidence)) for one in meanings])

        photos = np.flatnonzero(list(map(len, captions)))[: self.captions]
        texts = [captions[photo][0] for photo in photos]
        meanings = parallel_map(meaning_of, texts, label="Encoding captions")
        vectors = SHARPNESS * np.array([one.whole for one in meanings if one.whole is not None])
        _, spreads, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        axes = (axes * spreads[:, None])[:_CAPTION_AXES] / len(vectors) ** 0.5
        self.captions_ = np.vstack([vectors.mean(axis=0), axes]).astype(np.float32)
        signs = signs_of(meanings)
        self.sentences_ = choosing(signs, photos)
        # The logit of a right photo is lower where a text says less.
        starts = [" ".join(text.split()[:_FIRST_WORDS]) for text in texts[::3]]
        of_starts = signs_of(parallel_map(meaning_of, starts))
        rights = of_starts[range(len(starts)), photos[::3]], signs[range(len(texts)), photos]
        self.lengths_ = np.array([np.median(list(map(_length, own))) for own in (starts, texts)])
        self.levels_ = np.array(
            [np.quantile(own @ self.sentences_, 1 - _OWN_PHOTOS_MATCHED) for own in rights]
        )

    def _fit_match(self, evidence: Evidence, asker: Asker, objects: Mapping[str, Boxes]) -> None:
        scores, weights = [], []
        for name, true in objects.items():
            text = with_article(name)
            photos = [photo for photo, boxes in true.items() if areas(boxes).max() >= _PLAIN]
            verdicts = asker.described(Reading(text, (Wanted((text,)),))).judge(evidence)
            scores += verdicts.scores[photos].tolist()
            weights += [1 / (len(photos) + 10)] * len(photos)
        self.match_ = _BARS[1]
        if scores:
            bar = np.quantile(scores, 1 - self.recall, weights=weights, method="inverted_cdf")
            self.match_ = float(np.clip(bar, *_BARS))

    def in_boxes(self, evidence: Evidence, phrase: Phrase) -> Array:
        """The probability that each box is the phrase, and the best box of that thing."""
        return sigmoid(self._logits(evidence, phrase) + phrase.of_nearest(self.boosts_))

    def _logits(self, evidence: Evidence, phrase: Phrase) -> Array:
        signs = evidence.in_boxes(phrase, self.habits_)
        is_scenery = np.arange(len(phrase.likeness)) >= evidence.steps["nouns"].things_
        logits = corrected(self.boxes_, self.correction_, signs)
        if (scenery := phrase.of_nearest(is_scenery)) > 0.01:
            # A picture of one flat colour would pass for sky, a wall or grass.
            blank = 8 * sigmoid(4 + 2 * evidence.in_photos(self.blank_)[:, 1:])
            logits += scenery * (_SCENERY_LEAD * signs[..., LEAD] - blank)
        return logits

    def described(self, verdicts: Verdicts) -> Array:
        """The logit that the whole text describes each photo."""
        reading = verdicts.meaning.reading
        level = np.interp(_length(reading.text), self.lengths_, self.levels_)
        return np.asarray(self._sentence_signs(verdicts) @ self.sentences_ - level)

    def _sentence_signs(self, verdicts: Verdicts) -> Array:
        """Some photos suit almost any caption, so the mean and spread of its logit are signs."""
        evidence, whole = verdicts.evidence, verdicts.meaning.whole
        things = max(len(verdicts.meaning.reading.things), 1)
        named = np.log(verdicts.presence + max(1e-6**things, 1e-300)) / things
        usual = evidence.vectors @ self.captions_.T
        own = np.zeros((len(named), 2)) if whole is None else evidence.in_photos(whole)
        return np.column_stack([own, named, usual[:, 0], np.linalg.norm(usual[:, 1:], axis=1)])


def _length(text: str) -> float:
    """In bytes, which say about as much in any script."""
    return float(np.log1p(len(text.encode())))


def _firsts(found: Array, scores: Array, true: Array) -> Array:
    """Which boxes are the best-scoring one on some true box."""
    shared, firsts = overlaps(found[:, None], true), np.zeros(len(found), np.bool_)
    for box in np.argsort(-scores, kind="stable"):
        if shared[box].max() > _SAME_OBJECT:
            firsts[box], shared[:, shared[box].argmax()] = True, 0
    return firsts
