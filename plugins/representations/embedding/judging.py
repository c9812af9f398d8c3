"""How likely each photo is to be what a text or a layout asks for, and why."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import attrs
import numpy as np

from sketchseek import Array, Explanation, Match, Spatial

from ...parsers.colours import COLOURS
from ...parsers.wanted import Reading, Wanted
from .arrangement import BETWEEN, SOFTNESS, arrange, holds
from .boxes import areas, overlaps
from .evidence import Evidence
from .nouns import Phrase, sigmoid

if TYPE_CHECKING:
    from .calibrator import Calibrator

# A box of this share of the photo counts half. What is asked for should be plain to see.
_SPECK = 0.005
_OFF_CENTRE, _LAYOUT_OVERLAP = 0.1, 0.35
# By the level of a colour in a box: where it describes the thing, and where only a part of it.
_IF_COLOURED, _IF_PARTLY = np.array([[0.05, 0.3, 0.8, 1], [0.15, 0.8, 1, 1]], np.float32)
_LOOSELY = 0.08
# How much the whole photo counts where the detector knows none of the words.
_IF_UNKNOWN = 0.75
_MOST_SLOTS = 16
_TINY = 1e-12


@attrs.frozen(eq=False)
class Described:
    """A reading with its vectors. ``whole`` is that of its text, if it has one."""

    reading: Reading
    phrases: Mapping[str, Phrase]
    whole: Array | None

    def judge(self, evidence: Evidence) -> Verdicts:
        return Verdicts(self, evidence, evidence.steps["calibrator"])


@attrs.frozen(eq=False, slots=False)
class Verdicts:
    """Judges each photo twice, by its regions and as a whole, and mixes the two logits.

    A text that only names things and lays them out is judged mostly by the regions, and a sentence
    mostly by the whole photo. Left, right, places and "without" count in full in both.
    """

    meaning: Described
    evidence: Evidence
    calibrator: Calibrator

    @cached_property
    def scores(self) -> Array:
        reading, weight = self.meaning.reading, self._whole_weight
        # In a sentence, "on" and "two" are said loosely.
        is_meant = reading.is_sentence and (
            any(thing.place for thing in reading.things)
            or any(link.kind == Spatial.LEFT_OF for link in reading.links)
        )
        loose, strict = (1, self._structure) if is_meant else (self._structure, 1)
        chances = np.minimum(self.presence * loose, 1)
        if weight:
            odds = np.log(chances + _TINY**2) - np.log1p(_TINY - chances)
            whole = self.calibrator.described(self) + _LOOSELY * np.log(loose + 1e-6)
            chances = sigmoid((1 - weight) * odds + weight * whole)
        return np.asarray(np.clip(chances * strict * np.prod(self._absences, axis=0), 0, 1))

    @cached_property
    def presence(self) -> Array:
        """That each thing is somewhere in the photo."""
        return np.asarray(np.prod([_any(own) for own in self._found], axis=0) * self._ones)

    @property
    def _ones(self) -> Array:
        return np.ones(len(self.evidence.boxes))

    @cached_property
    def _whole_weight(self) -> float:
        reading = self.meaning.reading
        if self.meaning.whole is None or not reading.things:
            return float(self.meaning.whole is not None)
        if reading.is_sentence:
            return self.calibrator.in_sentences
        doubt = min(self.meaning.phrases[t].doubt for one in reading.things for t in one.phrases)
        return float(np.interp(doubt, (0, 1), (self.calibrator.in_lists, _IF_UNKNOWN)))

    def _chances(self, wanted: Wanted) -> Array:
        """That each box is one of a thing, with no box counted twice."""
        each = [
            self.calibrator.in_boxes(self.evidence, self.meaning.phrases[text])
            * self._colours(text)
            for text in wanted.phrases
        ]
        return np.asarray(np.max(each, axis=0))

    def _colours(self, text: str) -> Array | float:
        words = re.sub(r"^(an?|the) ", "", text).replace("gray", "grey").split()
        if (regions := self.evidence.regions) is None:
            return 1.0
        # A last word is the thing itself, as in "an orange", unless it follows "in".
        named = [w for at, w in enumerate(words, 1) if at < len(words) or words[-2:-1] == ["in"]]
        colours = [COLOURS.index(word) for word in named if word in COLOURS]
        factors = _IF_COLOURED if len(colours) == 1 and words[0] in COLOURS else _IF_PARTLY
        each = [factors[regions.colour_levels(colour)] for colour in colours]
        return np.asarray(np.max(each, axis=0) if "or" in words and each else np.prod(each, axis=0))

    @cached_property
    def _boxed(self) -> list[Array]:
        return list(map(self._chances, self.meaning.reading.things))

    @cached_property
    def _found(self) -> list[Array]:
        sizes = areas(self.evidence.boxes)
        return [own * (sizes**2 / (sizes**2 + _SPECK**2)) for own in self._boxed]

    def _where(self, wanted: Wanted) -> Array | float:
        """That each box is where a thing should be."""
        boxes = self.evidence.boxes
        if self.evidence.regions is None or not (wanted.box or wanted.place):
            return 1.0
        if wanted.box:
            shared = overlaps(boxes, np.array(wanted.box, np.float32))
            return sigmoid((shared - _LAYOUT_OVERLAP) / (2 * SOFTNESS))
        x, y = np.moveaxis((boxes[..., :2] + boxes[..., 2:]) / 2 - 0.5, -1, 0)
        middle = 2.7 * _OFF_CENTRE - np.maximum(np.abs(x), np.abs(y))
        sides = {"left": -x, "right": x, "top": -y, "bottom": y, "middle": middle}
        margins = np.array([sides[side] for side in str(wanted.place).split()]) - _OFF_CENTRE
        return np.asarray(sigmoid(margins / SOFTNESS).prod(axis=0))

    @cached_property
    def _placed(self) -> list[Array]:
        """Small things are passed over, unless they are counted or drawn."""
        things = zip(self.meaning.reading.things, self._boxed, self._found, strict=True)
        return [
            (boxed if thing.count > 1 or thing.is_exact or thing.box else found)
            * self._where(thing)
            for thing, boxed, found in things
        ]

    @cached_property
    def _met(self) -> list[Array]:
        """That each thing is in its place, and in its number."""
        if self.evidence.regions is None:
            return list(map(_any, self._found))
        pairs = zip(self.meaning.reading.things, self._placed, strict=True)
        return [_counted(own, thing.count, thing.is_exact) for thing, own in pairs]

    @cached_property
    def _absences(self) -> list[Array]:
        reading = self.meaning.reading
        there = [_any(self._chances(one) * self._where(one)) for one in reading.excluded]
        return [(1 - chance) ** 1.5 for chance in (*there, *map(self._denied, reading.denials))]

    def _denied(self, denial: Reading) -> Array:
        """That it is true of its first thing, given that there is one."""
        if self.evidence.regions is None:
            return 0 * self._ones
        verdicts = Described(denial, self.meaning.phrases, None).judge(self.evidence)
        # A denied colour is in the phrase, so the thing as it was asked for may be likelier.
        asked = np.min([_any(own) for own in self._found] or [self._ones], axis=0)
        return np.asarray(verdicts.scores / (np.maximum(_any(verdicts._found[0]), asked) + _TINY))

    @cached_property
    def _slots(self) -> list[int]:
        """The thing that each box of an arrangement stands for."""
        things = self.meaning.reading.things
        most = max(min(_MOST_SLOTS, self.evidence.boxes.shape[1]) // max(len(things), 1), 1)
        return [n for n, thing in enumerate(things) for _ in range(min(thing.count, most))]

    @cached_property
    def _rules(self) -> Array:
        """Rows of a kind, three slots, and the relation's position in ``Reading.relations``."""
        reading, rules = self.meaning.reading, list[tuple[int, ...]]()
        of = [np.flatnonzero(np.equal(self._slots, n)).tolist() for n in range(len(reading.things))]
        for at, link in enumerate(reading.links):
            rules += [(link.kind, a, b, b, at) for a, b in product(of[link.first], of[link.second])]
        for at, (middle, one, other) in enumerate(reading.betweens, len(reading.links)):
            rules += [(BETWEEN, slot, of[one][0], of[other][-1], at) for slot in of[middle]]
        return np.array(rules, np.int64).reshape(-1, 5)

    @cached_property
    def _arrangement(self) -> tuple[Array, Array, Array]:
        return self._arranged(self._rules)

    @cached_property
    def _likeliest(self) -> Array:
        """The box of each slot, were there no relations."""
        return self._arranged(self._rules[:0])[1]

    def _arranged(self, rules: Array) -> tuple[Array, Array, Array]:
        chances = np.stack([self._placed[n] for n in self._slots], axis=1, dtype=np.float32)
        return arrange(chances, self.evidence.boxes, rules)

    @cached_property
    def _structure(self) -> Array:
        chances, things = np.prod(self._met, axis=0), self.meaning.reading.things
        can_arrange = self.evidence.regions is not None and len(things) > 1
        if can_arrange and len(self._rules) and all(thing.count == 1 for thing in things):
            chances = np.minimum(chances, self._arrangement[2])
        elif can_arrange:
            # What it costs to keep the things apart and in their relations, beside a free choice.
            free = sum(
                np.log(np.sort(own)[:, -self._slots.count(n) :] + 1e-20).sum(axis=1)
                for n, own in enumerate(self._placed)
            )
            chances = chances * np.exp(np.minimum(self._arrangement[0] - free, 0))
        return np.asarray(chances / (self.presence + _TINY**2))

    @cached_property
    def bar(self) -> float:
        """It is lower for more parts."""
        reading = self.meaning.reading
        parts = len(reading.things) + len(reading.relations()) + len(reading.absences())
        # An exact count is never sure, as any doubtful box may be one more.
        parts += 2 * sum(thing.is_exact for thing in reading.things)
        return float(
            self.calibrator.match_ ** (1 + max(parts - 1, 0) * (1 - self._whole_weight) / 2)
        )

    def explanations(self) -> list[Explanation]:
        bar = self.bar
        return [
            Explanation(self._matches(photo, score >= bar), self._missing(photo) * (score < bar))
            for photo, score in enumerate(self.scores.tolist())
        ]

    def _matches(self, photo: int, is_match: bool) -> tuple[Match, ...]:
        if self.evidence.regions is None or not self._slots:
            return ()
        things, boxes = (
            self.meaning.reading.things,
            self.evidence.boxes[photo].astype(float).round(3),
        )
        picks = (self._arrangement[1] if is_match else self._likeliest)[photo]
        return tuple(
            Match(things[n].name, (), tuple(boxes[box].tolist()), round(chance, 3))
            for n, box in zip(self._slots, picks, strict=True)
            if (chance := float(self._placed[n][photo, box])) >= (0.05 if is_match else 0.25)
        )

    def _missing(self, photo: int) -> tuple[str, ...]:
        """The parts that fail, or else the weakest."""
        reading, bar = self.meaning.reading, self.calibrator.match_
        names = (f"{thing} there" if thing.box else str(thing) for thing in reading.things)
        parts = {name: met[photo] for name, met in zip(names, self._met, strict=True)}
        if len(self._rules) and self.evidence.regions is not None and min(parts.values()) >= bar:
            boxes, picks = self.evidence.boxes[photo], self._likeliest[photo]
            places = np.hstack([boxes, (boxes[:, :2] + boxes[:, 2:]) / 2])
            for rule in self._rules:
                name = reading.relations()[rule[4]]
                parts[name] = min(parts.get(name, 1), holds(rule, places, picks))
        absences = zip(reading.absences(), self._absences, strict=True)
        parts |= {name: absence[photo] for name, absence in absences}
        if failed := tuple(name for name, chance in parts.items() if chance < bar):
            return failed
        return (reading.text if self._whole_weight >= 0.5 else min(parts, key=parts.__getitem__),)


def _any(chances: Array) -> Array:
    return np.asarray(-np.expm1(np.log1p(-np.minimum(chances, 1 - 1e-7), dtype=float).sum(axis=1)))


def _counted(chances: Array, count: int, is_exact: bool) -> Array:
    """That just ``count`` of some independent events happen, or at least that many."""
    if count == 1 and not is_exact:
        return _any(chances)
    totals = np.zeros((count + 2, len(chances)))  # the last row is for more
    totals[0] = 1
    for chance in chances.T:
        moving = totals[:-1] * chance
        totals[:-1] -= moving
        totals[1:] += moving
    # One too many is still nearer than none at all.
    return np.asarray(totals[count] + totals[-1] * (0.02 if is_exact else 1))
