"""A query in the user's own words, as the open grammar read it."""

import re
from itertools import chain

import attrs

from sketchseek import Spatial

from .lexicon import PLURALS

_SINGULARS = {plural: one for one, plural in PLURALS.items()}
_SAID = {
    Spatial.LEFT_OF: "left of",
    Spatial.ABOVE: "above",
    Spatial.ON: "on",
    Spatial.UNDER: "under",
    Spatial.NEXT_TO: "next to",
}
# The first rule that fits is used.
_ENDINGS = (
    (r"(ss|us|is)$", r"\1"),
    (r"\b(.|cook|mov|brown|zomb|hood|self|smooth|coll)ies$", r"\1ie"),
    (r"ies$", "y"),
    (r"(ss|x|ch|sh|\bbus|tomato|potato|mango|volcano|flamingo|hero)es$", r"\1"),
    (r"s$", ""),
)


@attrs.frozen
class Wanted:
    """Something that a photo should show.

    Attributes
    ----------
    phrases : tuple of str
        Any one of them will do.
    is_exact : bool
        Whether there should be no more than ``count``.
    place : str or None
        "left", "right", "top", "bottom", "middle", or a corner such as "top left".
    box : (x0, y0, x1, y1) or None
        Where a layout puts it.
    """

    phrases: tuple[str, ...]
    count: int = 1
    is_exact: bool = False
    place: str | None = None
    box: tuple[float, ...] | None = None

    @property
    def name(self) -> str:
        implied = set(map(_one_of, self.phrases))
        said = (phrase for phrase in self.phrases if phrase not in implied)
        return " or ".join(re.sub(r"^an? ", "", phrase) for phrase in said)

    @property
    def is_laid_out(self) -> bool:
        return bool(self.place or self.box or self.is_exact or self.count > 1)

    def or_single(self) -> Wanted:
        """To a detector "people" are a crowd, and "without people" means not even one."""
        singles = filter(None, map(_one_of, self.phrases))
        return attrs.evolve(self, phrases=tuple(dict.fromkeys([*self.phrases, *singles])))

    def __str__(self) -> str:
        count = f"{self.count}{'' if self.is_exact else ' or more'} × "
        counted = count + self.name if self.is_exact or self.count > 1 else self.name
        return f"{counted} ({self.place})" if self.place else counted


@attrs.frozen
class Link:
    """``first`` and ``second`` are positions in ``Reading.things``."""

    kind: Spatial
    first: int
    second: int


@attrs.frozen
class Reading:
    """``text`` is for the whole photo: all that was typed, less what it denies.

    Attributes
    ----------
    betweens : tuple of (middle, one side, other side)
    is_sentence : bool
        Whether it says more than which things there are and where.
    denials : tuple of Reading
        What must not be true of one of the things, which comes first in each: "a cat on a sofa"
        for "a cat not on a sofa".
    """

    text: str
    things: tuple[Wanted, ...] = ()
    links: tuple[Link, ...] = ()
    betweens: tuple[tuple[int, int, int], ...] = ()
    excluded: tuple[Wanted, ...] = ()
    is_sentence: bool = False
    denials: tuple[Reading, ...] = ()

    @property
    def phrases(self) -> list[str]:
        every = (phrase for wanted in self.things + self.excluded for phrase in wanted.phrases)
        return list(dict.fromkeys(chain(every, *(denial.phrases for denial in self.denials))))

    def laid_out(self) -> Reading:
        """With only the things that have a count, a place or a relation."""
        related = {n for link in self.links for n in (link.first, link.second)}.union(
            *self.betweens
        )
        kept = [n for n, thing in enumerate(self.things) if n in related or thing.is_laid_out]
        at = kept.index
        return attrs.evolve(
            self,
            things=tuple(self.things[n] for n in kept),
            links=tuple(Link(link.kind, at(link.first), at(link.second)) for link in self.links),
            betweens=tuple((at(m), at(a), at(b)) for m, a, b in self.betweens),
        )

    def relations(self) -> list[str]:
        """The links and then the betweens, in words."""
        names = [thing.name for thing in self.things]
        return [
            *(f"{names[k.first]} {_SAID[k.kind]} {names[k.second]}" for k in self.links),
            *(f"{names[m]} between {names[a]} and {names[b]}" for m, a, b in self.betweens),
        ]

    def absences(self) -> list[str]:
        """The exclusions and then the denials, in words."""
        denied = ([*one.relations(), one.things[0]][0] for one in self.denials)
        return [f"no {what}" for what in (*self.excluded, *denied)]

    def __str__(self) -> str:
        return "; ".join([*map(str, self.things), *self.relations(), *self.absences()]) or self.text


def with_article(phrase: str) -> str:
    """The detector does better with one."""
    if re.match(r"(an?|the|some) ", phrase):
        return phrase
    return f"{'an' if phrase[:1] in 'aeiou' else 'a'} {phrase}"


def _one_of(phrase: str) -> str | None:
    """For a phrase that may be a bare plural. "Christmas" is not one, so both forms are kept."""
    words = phrase.split()
    is_plural = words[0] not in ("a", "an", "the") and singular(words) != words
    return with_article(" ".join(singular(words))) if is_plural else None


def singular(words: list[str]) -> list[str]:
    """A counted phrase for one of its kind: "men in hats" gives "man in hats"."""
    ends = [at for at, word in enumerate(words) if at and word in ("in", "of", "wearing")]
    head = words[: min(ends, default=len(words))]
    for at, word in reversed(list(enumerate(head))):
        if (one := _one(word)) != word:
            return [*words[:at], one, *words[at + 1 :]]
    return words


def _one(noun: str) -> str:
    if noun in _SINGULARS:
        return _SINGULARS[noun]
    rules = ((pattern, one) for pattern, one in _ENDINGS if re.search(pattern, noun))
    return re.sub(*next(rules, ("$", "")), noun)
