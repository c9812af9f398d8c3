"""Parse a text query. docs/search.md gives the grammar."""

import re
from collections.abc import Iterator
from itertools import product

import attrs

from sketchseek import (
    MAX_THINGS,
    InputError,
    Relation,
    Spatial,
    Substitution,
    TextQuery,
    Thing,
    Vocabulary,
    nearest,
)

from .lexicon import lexicon, words_of

MAX_CHARACTERS = 1000

# Each relation word with its kind, and whether the two sides swap.
_RELATIONS = {
    "left of": (Spatial.LEFT_OF, False),
    "right of": (Spatial.LEFT_OF, True),
    "above": (Spatial.ABOVE, False),
    "below": (Spatial.ABOVE, True),
    "on": (Spatial.ON, False),
    "under": (Spatial.UNDER, False),
    "next to": (Spatial.NEXT_TO, False),
}
_LINKS = (*_RELATIONS, "in", "between")
# Search engines take a mark at the start of a word for "not".
_EXCLUDED = re.compile(r"""(?<![\w!])[-−\u2010-\u2013\uff0d!\uff01~¬]+["“'(]?[^\W\d]\w*""")
_NOUNS = ("object", "objects", "either")


@attrs.frozen
class _Token:
    role: str
    meaning: str
    substitution: Substitution | None
    text: str

    def is_a(self, *meanings: str) -> bool:
        return self.role == "grammar" and self.meaning in meanings


_END = _Token("end", "", None, "")


def parse(text: str, vocabulary: Vocabulary) -> TextQuery:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if excluded := _EXCLUDED.search(text):
        raise InputError(f"{excluded[0]!r} is not supported: list what a photo must hold")
    tokens = _tokens(text, vocabulary)
    return _Parser([token for token in tokens if not token.is_a("", "pose")]).query()


def _tokens(text: str, vocabulary: Vocabulary) -> Iterator[_Token]:
    """Take the longest known phrase at each word."""
    known, words = lexicon(vocabulary), words_of(text)
    longest, start, strangers = max(map(len, known)), 0, []
    while start < len(words):
        phrases = (words[start : start + length] for length in range(longest, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in known), words[start : start + 1])
        if phrase in known:
            token = _Token(*known[phrase], " ".join(phrase))
            if token.is_a("not"):
                raise InputError(f"{token.text!r} is not supported: list what a photo must hold")
            yield token
        elif phrase[0].isdecimal():
            yield _Token("grammar", str(int(phrase[0])), None, phrase[0])
        else:
            strangers.append(phrase[0])
        start += len(phrase)
    if strangers:
        run_together = {("".join(phrase),) for phrase in known if len(phrase) > 1}
        usable = [
            " ".join(phrase)
            for phrase, (role, meaning, _) in known.items()
            if role != "objects" and meaning and phrase not in run_together
        ]
        advice = [
            f"unknown word {word!r} (nearest: {', '.join(nearest(word, usable, 3))})"
            for word in dict.fromkeys(strangers)
        ]
        raise InputError(
            f"{'; '.join(advice)}.\nObjects: {', '.join(vocabulary.objects)}."
            f"\nAttributes: {', '.join(vocabulary.attributes) or 'none'}."
        )


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens, self.position = tokens, 0
        self.things: list[Thing] = []
        self.substitutions: list[Substitution | None] = []  # one for each thing
        self.relations: list[Relation] = []
        self.betweens: list[tuple[int, int, int]] = []

    def query(self) -> TextQuery:
        self._skip(",")
        subject = latest = self._noun_phrase()
        while True:
            # "A left of B above C" goes on from B, and "A left of B and above C" goes back to A.
            joined = self._skip(",", "and", "with")
            relative = self._skip("that")
            self._skip("is")
            if self._peek() is _END and joined <= {","} and not relative:
                return TextQuery(
                    tuple(self.things),
                    tuple(dict.fromkeys(self.relations)),
                    tuple(self.betweens),
                    tuple(dict.fromkeys(filter(None, self.substitutions))),
                )
            if self._peek().is_a(*_LINKS):
                subject = subject if "and" in joined else latest
                latest = self._link(subject)
            else:
                subject = latest = self._noun_phrase()

    def _link(self, subject: list[int]) -> list[int]:
        word = self._take().meaning
        others = self._noun_phrase(besides=subject)
        if word == "between":
            if len(others) == 1:
                if not self._skip("and"):
                    raise self._expected("'and' with the other side of 'between'")
                others += self._noun_phrase(besides=subject + others)
            self.betweens += [(middle, others[0], others[-1]) for middle in subject]
            return others[-1:]
        if word == "in":  # a layout has no depth, so this asks only that both be there
            return others
        kind, swapped = _RELATIONS[word]
        pairs = product(others, subject) if swapped else product(subject, others)
        self.relations += [Relation(kind, *pair) for pair in pairs]
        return others

    def _noun_phrase(self, besides: list[int] | None = None) -> list[int]:
        """The things that the next phrase names: new ones, or with "the", ones named before."""
        articles = self._skip("a", "the", "another")
        is_pair, count = bool(self._skip("pair")), self._count()
        attributes = self._attributes()
        if self._peek().role not in _NOUNS:
            raise self._expected("an object")
        noun = self._take()
        if is_pair:  # a pair of skis or of scissors is one object
            count = 1 if noun.role == "object" and noun.text.endswith("s") else 2
        thing = Thing(noun.meaning, attributes)
        if self._peek().is_a("that") and self._peek(1).is_a("is") and self._is_attribute(2):
            self.position += 2
            thing = Thing(noun.meaning, tuple(dict.fromkeys(attributes + self._attributes(True))))
        earlier = [
            index
            for index, known in enumerate(self.things)
            if known.object == thing.object
            and set(thing.attributes) <= set(known.attributes)
            and noun.substitution in (None, self.substitutions[index])
            and index not in (besides or ())
        ]
        if "the" in articles and len(earlier) >= (count or 1):
            return earlier if noun.role == "objects" and not count else earlier[-(count or 1) :]
        count = count or (2 if noun.role == "objects" else 1)
        if len(self.things) + count > MAX_THINGS:
            raise InputError(f"the query names more than the limit of {MAX_THINGS} objects")
        self.things += [thing] * count
        self.substitutions += [noun.substitution] * count
        return list(range(len(self.things) - count, len(self.things)))

    def _count(self) -> int | None:
        token = self._peek()
        if token.role != "grammar" or not (token.meaning.isdecimal() or token.is_a("several")):
            return None
        if token.meaning == "0":
            raise InputError("a count of 0 is not supported: list what a photo must hold")
        self._take()
        return 3 if token.is_a("several") else int(token.meaning)

    def _attributes(self, after_noun: bool = False) -> tuple[str, ...]:
        """As in "red", "red, striped" or "black and white"."""
        found = []
        while self._is_attribute(0):
            found.append(self._take().meaning)
            if self._peek().is_a(",", "and") and self._is_attribute(1):
                if after_noun and self._peek(2).role in _NOUNS:  # it starts the next phrase
                    break
                self._take()
        return tuple(dict.fromkeys(found))

    def _is_attribute(self, ahead: int) -> bool:
        role, following = self._peek(ahead).role, self._peek(ahead + 1).role
        if role == "either" and self._peek(ahead + 1).is_a("and"):  # "an orange and white cat"
            return self._peek(ahead + 2).role == "attribute"
        return role == "attribute" or (role == "either" and following in (*_NOUNS, "attribute"))

    def _peek(self, ahead: int = 0) -> _Token:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else _END

    def _take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def _skip(self, *meanings: str) -> set[str]:
        skipped = set()
        while self._peek().is_a(*meanings):
            skipped.add(self._take().meaning)
        return skipped

    def _expected(self, what: str) -> InputError:
        after = f" after {self.tokens[self.position - 1].text!r}" if self.position else ""
        found = "the query ends" if self._peek() is _END else f"found {self._peek().text!r}"
        return InputError(f"expected {what}{after}, but {found}")
