"""Keep a photo's boxes, with what both networks saw in each, in about 45 bytes a box.

Both vectors of a box are projected together, on the axes along which an error would change the
logits of nouns the most, and get a product code. Its bytes are then chosen to keep the logits of
the box's own likeliest nouns right, as only high scores decide a ranking (Guo et al. 2020).
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Self

import attrs
import numpy as np

from sketchseek import Array, Component, Range, Seed, component, kernel, parallel_map

from .nouns import ENCODER_SHARE, SHARPNESS, Nouns, Phrase, log_sum_exp
lazy from ...features.kmeans import kmeans
lazy from ...hashers.product import group_edges

type Features = Mapping[str, Array]

_COMPONENTS, _CENTRES, _POINTS = 288, 256, 12_000
# A box's encoder vector is coded as its difference from this much of the whole photo's.
_FROM_PHOTO = 0.7
# An error in the encoder's logit weighs this much beside one in the detector's.
_WEIGHT = 0.35
# The shares of the axes that come from any direction at all, and from nouns and not from photos.
_ANY_TEXT, _ANY_NOUN = 0.15, 0.3
_KEPT_NOUNS, _KEEPING = 12, 0.3
_NOUN_BITS = 10


@attrs.frozen(eq=False)
class Regions:
    """The unpacked records of some photos. Each attribute starts with ``(photos, boxes)``.

    Attributes
    ----------
    numbers : (..., 4)
        The detector's offset, and the log-sum-exp over the nouns of the encoder's logit, of the
        detector's, and of the two together.
    tags : uint32
        The likeliest noun in the low bits, and then two bits for each colour.
    """

    boxes: Array
    numbers: Array
    tags: Array
    codes: Array

    @property
    def nouns(self) -> Array:
        return np.asarray(self.tags % 2**_NOUN_BITS)

    def colour_levels(self, colour: int) -> Array:
        return np.asarray(self.tags >> (_NOUN_BITS + 2 * colour) & 3)


@component
class RegionRecords(Component):
    """The settings under the key ``regions``, which count only where there is a detector.

    Parameters
    ----------
    count : int
        How many boxes of a photo are kept.
    code_bytes : int
        For the vectors of each. Its place, colours and likeliest noun take 12 more.
    """

    count: Annotated[int, Range(1, 64)] = 35
    code_bytes: Annotated[int, Range(1, 128)] = 33
    random_state: Seed = 0

    @property
    def width(self) -> int:
        return self.count * (12 + self.code_bytes)

    def fit(self, features: Features, nouns: Nouns) -> Self:
        for derived in ("_into", "_back", "_centres", "_directions"):
            self.__dict__.pop(derived, None)
        texts = _weighted(nouns)
        joined = np.concatenate(_joined(features, features["vector"]))
        mean, cut = joined.mean(axis=0), [nouns.width_]
        roots = list(map(_root_of_covariance, texts))
        seen = [x @ root for x, root in zip(np.hsplit(joined - mean, cut), roots, strict=True)]
        # Boxes of things that the training photos lack will lie towards those things' names.
        named = [(t - t.mean(axis=0)) @ root for t, root in zip(texts, roots, strict=True)]
        named = [t * x.std() / t.std() for t, x in zip(named, seen, strict=True)]
        boxes, names = np.hstack(seen), np.hstack(named)
        covariance = (1 - _ANY_NOUN) * boxes.T @ boxes / len(boxes)
        variances, axes = np.linalg.eigh(covariance + _ANY_NOUN * names.T @ names / len(names))
        variances, axes = variances[::-1][:_COMPONENTS], axes[:, ::-1][:, :_COMPONENTS]
        parts = list(zip(roots, np.vsplit(axes, cut), strict=True))
        self.into_ = np.vstack([root @ own for root, own in parts]).astype(np.float16)
        self.back_ = np.vstack([np.linalg.solve(root, own) for root, own in parts]).astype(
            np.float16
        )
        self.mean_ = mean
        self.edges_ = group_edges(np.maximum(variances, 1e-9), self.code_bytes)
        scores = (joined - mean) @ self.into_.astype(np.float32)

        from_nouns = names @ axes

        def centres_of(group: int) -> Array:
            rng = np.random.default_rng([self.random_state, group])
            span = slice(*self.edges_[group : group + 2])
            points = scores[rng.integers(len(scores), size=_POINTS), span]
            # Some are made from nouns, and all are blurred, to be where other photos' boxes will.
            count = int(_ANY_NOUN * _POINTS)
            strengths = rng.uniform(0.5, 2, (count, 1))
            points[:count] = strengths * from_nouns[rng.integers(len(from_nouns), size=count), span]
            points += 0.3 * np.sqrt(np.abs(variances[span])) * rng.standard_normal(points.shape)
            return kmeans(points, _CENTRES, 0) if points.size else points[:_CENTRES]

        centres = parallel_map(centres_of, range(self.code_bytes), label="Learning region codes")
        self.centres_ = np.hstack(centres).astype(np.float16)
        numbers = np.concatenate([_numbers(features, n, nouns)[0] for n in _photos(features)])
        self.lowest_ = numbers.min(axis=0) - 2 * numbers.std(axis=0)
        self.steps_ = (np.ptp(numbers, axis=0) + 4 * numbers.std(axis=0) + 1e-6) / 255
        return self

    @cached_property
    def _into(self) -> Array:
        return self.into_.astype(np.float32)

    @cached_property
    def _back(self) -> Array:
        return self.back_.astype(np.float32)

    @cached_property
    def _centres(self) -> Array:
        """Each component's values side by side."""
        return np.ascontiguousarray(self.centres_.T, np.float32)

    def _noun_directions(self, nouns: Nouns) -> tuple[list[Array], list[Array]]:
        """By each network: in its own space, and among the components. Every photo needs them."""
        if "_directions" not in self.__dict__:
            texts, backs = _weighted(nouns), np.vsplit(self._back, [nouns.width_])
            self._directions = texts, [t @ back for t, back in zip(texts, backs, strict=True)]
        return self._directions

    def pack(self, features: Features, wholes: Array, nouns: Nouns) -> Array:
        """``wholes`` are the photos' vectors as a search will see them."""
        (texts, towards), cut = self._noun_directions(nouns), [nouns.width_]
        weights = np.tile(_KEEPING / np.sqrt(np.arange(1, _KEPT_NOUNS + 1, dtype=np.float32)), 2)
        joined = _joined(features, wholes) - self.mean_

        def record(photo: int) -> Array:
            numbers, together = _numbers(features, photo, nouns)
            best = np.argsort(-together, axis=1, kind="stable")[:, :_KEPT_NOUNS]
            halves = zip(texts, np.hsplit(joined[photo], cut), strict=True)
            logits = np.hstack([np.einsum("bnd,bd->bn", t[best], x) for t, x in halves])
            directions = np.hstack([own[best] for own in towards])
            scores = joined[photo] @ self._into
            codes = _choose(scores, self._centres, self.edges_, directions, logits, weights)
            colours = features["colours"][photo].astype(np.uint32)
            tags = best[:, 0] + (colours << _NOUN_BITS + 2 * np.arange(colours.shape[1])).sum(
                axis=1
            )
            levels = np.hstack(
                [features["boxes"][photo] * 255, (numbers - self.lowest_) / self.steps_]
            )
            levels = np.clip(np.rint(levels), 0, 255).astype(np.uint8)
            return np.hstack([levels, tags.astype("<u4")[:, None].view(np.uint8), codes]).ravel()

        return np.array(parallel_map(record, _photos(features)))

    def unpack(self, records: Array) -> Regions:
        rows = records.reshape(len(records), self.count, 12 + self.code_bytes)
        return Regions(
            rows[..., :4] / np.float32(255),
            rows[..., 4:8] * self.steps_ + self.lowest_,
            rows[..., 8:12].copy().view("<u4")[..., 0],
            rows[..., 12:],
        )

    def logits(self, regions: Regions, phrase: Phrase, in_photos: Array) -> tuple[Array, Array]:
        """The encoder's and the detector's logit of a phrase in each box.

        ``in_photos`` is the encoder's logit in each whole photo.
        """
        tables, means = self._tables(phrase)
        # The kernel takes two texts at a time, and so the last may come twice.
        pairs = np.minimum(np.arange(len(means) + len(means) % 2), len(means) - 1).reshape(-1, 2)
        sums = [_look_up(regions.codes, np.ascontiguousarray(tables[..., two])) for two in pairs]
        logits = np.concatenate(sums)[: len(means)] + means[:, None, None]
        encoded = logits[0] + _FROM_PHOTO * in_photos[:, None]
        return encoded, logits[1:].max(axis=0) + regions.numbers[..., 0]

    def habits(self, phrase: Phrase) -> Array:
        """The mean of a phrase's logit over any boxes by each network, and then its two spreads."""
        tables, means = self._tables(phrase)
        return np.concatenate([means[:2], np.sqrt(tables[..., :2].var(axis=1).sum(axis=0))])

    def _tables(self, phrase: Phrase) -> tuple[Array, Array]:
        """What each value of each byte adds to the phrase's vectors' logits, and their means."""
        texts = np.zeros((2 + len(phrase.kinds), len(self.mean_)), np.float32)
        texts[0, : len(phrase.encoded)] = SHARPNESS * phrase.encoded
        texts[1:, len(phrase.encoded) :] = [phrase.detected, *phrase.kinds]
        towards = texts @ self._back
        tables = [self._centres[a:b].T @ towards[:, a:b].T for a, b in pairwise(self.edges_)]
        return np.array(tables), texts @ self.mean_


def _weighted(nouns: Nouns) -> list[Array]:
    return [nouns.encoded * (SHARPNESS * _WEIGHT), nouns.detected]


def _photos(features: Features) -> range:
    return range(len(features["vector"]))


def _joined(features: Features, wholes: Array) -> Array:
    rest = features["encoded"] - _FROM_PHOTO * wholes[:, None]
    return np.concatenate([rest, features["detected"]], axis=2, dtype=np.float32)


def noun_logits(features: Features, photo: int, nouns: Nouns) -> tuple[Array, Array, Array]:
    """In each box of a photo, each noun's logit by the encoder, by the detector and by both."""
    own = (features[name][photo].astype(np.float32) for name in ("encoded", "detected", "offsets"))
    encoded, detected = nouns.logits(*own)
    return encoded, detected, detected + ENCODER_SHARE * encoded


def _numbers(features: Features, photo: int, nouns: Nouns) -> tuple[Array, Array]:
    logits = noun_logits(features, photo, nouns)
    return np.column_stack([features["offsets"][photo], *map(log_sum_exp, logits)]), logits[2]


def _root_of_covariance(texts: Array) -> Array:
    covariance = np.cov(texts.T) + 0.05 * np.outer(texts.mean(axis=0), texts.mean(axis=0))
    variances, axes = np.linalg.eigh(covariance * texts.var(axis=0).sum() / np.trace(covariance))
    variances = (1 - _ANY_TEXT) * variances + _ANY_TEXT * variances.mean()
    return np.asarray((axes * np.sqrt(variances)) @ axes.T, np.float32)


@kernel
def _choose(
    scores: Array, centres: Array, edges: Array, directions: Array, logits: Array, weights: Array
) -> Array:
    """Codes that lower ``‖x − c‖² + Σ_j w_j (d_j · c − logit_j)²``, a byte at a time."""
    codes = np.zeros((len(scores), len(edges) - 1), np.uint8)
    costs, moved = np.empty(_CENTRES, np.float32), np.empty((len(weights), _CENTRES), np.float32)
    errors = np.empty(len(weights), np.float32)
    for box in range(len(scores)):
        for noun in range(len(weights)):
            errors[noun] = -logits[box, noun]
        for sweep in range(3):  # the nouns weigh nothing at first, or it would stick early
            for group in range(len(edges) - 1):
                costs[:] = 0
                moved[:] = 0
                for axis in range(edges[group], edges[group + 1]):
                    row, own = centres[axis], scores[box, axis]
                    for value in range(_CENTRES):
                        costs[value] += (row[value] - own) ** 2
                    for noun in range(len(weights)):
                        step = directions[box, noun, axis]
                        for value in range(_CENTRES):
                            moved[noun, value] += step * row[value]
                for noun in range(len(weights) if sweep else 0):
                    errors[noun] -= moved[noun, codes[box, group]]
                    error, weight = errors[noun], weights[noun] * np.float32(sweep**2 / 4)
                    for value in range(_CENTRES):
                        costs[value] += weight * (error + moved[noun, value]) ** 2
                codes[box, group] = costs.argmin()
                for noun in range(len(weights)):
                    errors[noun] += moved[noun, codes[box, group]]
    return codes


@kernel
def _look_up(codes: Array, tables: Array) -> Array:
    sums = np.empty((2, codes.shape[0], codes.shape[1]), np.float32)
    for photo in range(codes.shape[0]):
        for box in range(codes.shape[1]):
            first = second = np.float32(0)
            for group in range(codes.shape[2]):
                value = codes[photo, box, group]
                first += tables[group, value, 0]
                second += tables[group, value, 1]
            sums[0, photo, box], sums[1, photo, box] = first, second
    return sums
