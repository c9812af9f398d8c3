"""Find the structure in any text: noun phrases, counts, places, relations, "without" and "or".

Only the small words of English are known. Whatever lies between them is a phrase for a network to
understand, so nothing is refused. docs/search.md gives the grammar.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import product

import attrs

from sketchseek import Spatial

from .lexicon import NUMBERS
from .wanted import Link, Reading, Wanted, singular, with_article

MAX_PHRASES, MAX_COUNT = 8, 16

#: Each relation with its kind, whether its sides swap, and how it is said.
_RELATIONS = {
    "left of": (Spatial.LEFT_OF, False, "left of|left from|left side of|left hand side of"),
    "right of": (Spatial.LEFT_OF, True, "right of|right from|right side of|right hand side of"),
    "above": (Spatial.ABOVE, False, "above|over|higher than"),
    "below": (Spatial.ABOVE, True, "below|lower than"),
    "on": (Spatial.ON, False, "on|upon|onto|atop|on top of|on the top of"),
    "under": (Spatial.UNDER, False, "under|underneath|beneath"),
    "next to": (Spatial.NEXT_TO, False, "next to|beside|near|near to|close to|alongside"),
}
_SMALL_WORDS = {
    "between": "between|in between",
    "and": "and|&|+|plus|as well as|,|;|but",
    "with": "with|together with|along with",
    "or": "or",
    "not": "without|no|not|with no|except|except for|excluding|minus|nor|neither|zero|0",
    "is": "is|are|that is|that are|which is|which are|who is|who are",
    "": "there is|there are|there's|either|any",
    "a": "a|an|another|some|his|her|their|its|my|our",
    "the": "the",
    "exactly": "exactly|only|just",
    "at least": "at least",
    "more than": "more than",
    "or more": "or more",
    "several": "several|many|a few|lots of|a lot of|a group of|a herd of|a flock of|a crowd of",
    "2": "a couple of|both",
    "1": "a single|a lone",
}
_PREAMBLE = re.compile(
    r"^(?:(?:find|show)(?: me)? |search for )?"
    r"(?:(?:an? |the |all |my )?(?:photo|photograph|picture|image)s? (?:of|with|showing) (?!no ))?"
)
_NO_THING = re.compile(
    r"(?:photo|picture|image)s?|anything|everything|it|them|him|each other|one another|other"
    r"|front|back|side|top|(?:in the )?(?:back|fore)ground|in|of|at|to|for|by|as|while"
)
_TOKEN = re.compile(r"[,;&+]|[^\s,;&+]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
_COLOURS = frozenset(
    ("black", "white", "grey", "gray", "red", "orange", "yellow", "green", "blue", "purple",
     "pink", "brown", "silver", "gold", "beige", "tan")
)  # fmt: skip
# What follows one of these describes the thing before it: "a woman in a red coat".
_DESCRIBING = frozenset(("in", "of", "wearing"))
# Words that lead from one noun phrase to the next, and name nothing themselves.
_LEADING = re.compile(
    r"(?: (?:at|by|to|from|for|into|inside|outside|behind|through|across|along|around|down|up"
    r"|against|past|towards?|off|out|as|while|that|has|have|holds|sits|stands|in front of))+$"
)
# "In the snow" asks for snow.
_SETTING = re.compile(r"^(?:in|inside) (?:the (?=.))?")
_VERB = re.compile(r" \w{2,}(?:ing|ed)$")
_NOT_VERBS = ("building", "painting", "ceiling", "railing", "swing", "crossing", "shed", "sled")
_PARTICIPLE = re.compile(
    r" (?:sitting|standing|lying|laying|walking|running|riding|holding|carrying|eating|playing"
    r"|flying|parked|grazing|resting|sleeping|using|looking|driving)$"
)


def _lexicon() -> dict[tuple[str, ...], str]:
    said = {name: phrases.split("|") for name, phrases in _SMALL_WORDS.items()}
    said |= {name: phrases.split("|") for name, (_, _, phrases) in _RELATIONS.items()}
    leads = [f"{word} {the}" for word in ("on", "at", "in", "to") for the in ("the ", "")]
    for side in ("left of", "right of"):
        said[side] += [lead + words for lead, words in product(leads, said[side])]
    heights = {"top": "top", "upper": "top", "bottom": "bottom", "lower": "bottom"}
    places = {side: side for side in ("left", "right", "top", "bottom")}
    places |= dict.fromkeys(("middle", "centre", "center"), "middle")
    for (word, height), side, gap in product(heights.items(), ("left", "right"), " -"):
        places[f"{word}{gap}{side}"] = f"{height} {side}"
    ends = ["", *(f" of the {name}" for name in ("photo", "picture", "image", "frame"))]
    parts = ("", " side", " hand side", " half", " corner", " edge")
    for (words, place), lead, part, end in product(places.items(), leads, parts, ends):
        said.setdefault(f"@{place}", []).append(f"{lead}{words}{part}{end}")
    known = {(word,): str(count) for count, word in enumerate(NUMBERS, 1)}
    known |= {(str(count),): str(count) for count in range(1, MAX_COUNT + 1)}
    return known | {tuple(phrase.split()): name for name, each in said.items() for phrase in each}


_KNOWN = _lexicon()
_LONGEST = max(map(len, _KNOWN))


@attrs.frozen
class _Token:
    """``meaning`` is None for a word that the grammar does not know."""

    meaning: str | None
    text: str


def read(text: str, subject: str | None = None) -> Reading:
    """How a text is understood. One with no structure gives a single phrase, or none.

    A text that starts with a place or a relation is about ``subject``, if there is one.
    """
    whole = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    plain = re.sub(r"[.!?]+(?: |$)", " , ", re.sub(r'["“”()]', "", _PREAMBLE.sub("", whole)))
    reading = _Reader(list(_tokens(_TOKEN.findall(plain)))).read(whole, subject)
    # Each phrase takes time, and a long sentence is judged almost wholly by the encoder anyway.
    is_long = sum(thing.name.count(" or ") + 1 for thing in reading.things) > MAX_PHRASES
    return reading.laid_out() if is_long and reading.is_sentence else reading


def _tokens(words: list[str]) -> Iterator[_Token]:
    """Take the longest known phrase at each word."""
    start = 0
    while start < len(words):
        phrases = (tuple(words[start : start + length]) for length in range(_LONGEST, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in _KNOWN), (words[start],))
        meaning, after = _KNOWN.get(phrase), words[start + len(phrase) :]
        before = words[start - 1] if start else ""
        if meaning in ("and", "or") and before in _COLOURS and after and after[0] in _COLOURS:
            meaning = None  # "a black and white cat"
        elif meaning and meaning[0] == "@" and after and (after[0],) not in _KNOWN:
            phrase = phrase[:1]  # "on the top shelf", "in the middle of a field"
            meaning = _KNOWN.get(phrase)
        elif meaning == "not" and before in ("a", "the") and phrase == ("no",):
            meaning = None  # "a no parking sign"
        yield _Token(meaning, " ".join(phrase))
        start += len(phrase)


def _is_name(words: list[str]) -> bool:
    """Colours, and up to two words. Scripts without spaces take about two signs for one."""
    rest = [word for word in words if word not in _COLOURS | {"and", "or"}]
    length = len(rest) + len(_UNSPACED.findall("".join(rest))) // 2
    return length <= 2 and not (_VERB.search(" ".join(rest)) and rest[-1] not in _NOT_VERBS)


class _Reader:
    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens, self.position = tokens, 0
        self.things: list[Wanted] = []
        self.excluded: list[Wanted] = []
        self.links: list[Link] = []
        self.betweens: list[tuple[int, int, int]] = []
        self.denials: list[Reading] = []
        self.denied: set[int] = set()
        self.is_sentence = False

    def read(self, whole: str, implied: str | None) -> Reading:
        subject = latest = None
        joined, first = "", self._peek(self._peek() == "not") or ""
        # "On the beach" says where the photo is, more than what lies on what.
        if implied and first != "on" and (first in (*_RELATIONS, "between") or first[:1] == "@"):
            self.things.append(Wanted((implied,)))
            subject = latest = 0
        while self.position < len(self.tokens):
            meaning = self._peek()
            # These say too little about where things lie in a photo to decide by.
            self.is_sentence |= meaning in ("on", "with") and latest is not None
            if meaning == "not":
                about = subject if joined == "and" else latest
                if about is None or not self._denial(self.things[about]):
                    self._exclusions()
            elif meaning in _RELATIONS or meaning == "between":
                # "A left of B above C" goes on from B, and "A left of B and above C" from A.
                subject = subject if joined == "and" else latest
                latest = self._link(subject)
            elif place := self._place():
                if latest is None or joined == "and":  # "on the left, a horse"
                    self._skip("and", "is", "")
                    if (found := self._thing()) is not None:
                        subject = latest = found
                if latest is not None:
                    self.things[latest] = attrs.evolve(self.things[latest], place=place)
            elif meaning == "is" and latest is not None and self._peek(1) is None:
                self.position += 1
                self._predicate(latest)
            elif meaning in ("and", "with", "or", "is", "", "or more"):
                self.position += 1
                joined = joined if meaning in ("is", "") else str(meaning)
                continue
            elif (found := self._thing()) is not None:
                subject = latest = found
            joined = ""
        if self.excluded or self.denials:  # an encoder takes "without a car" as asking for a car
            kept = [t for at, t in enumerate(self.tokens) if at not in self.denied]
            while kept and kept[-1].meaning in ("and", "with", "is"):
                kept.pop()
            whole = " ".join(token.text for token in kept).replace(" ,", ",")
        if self.things[:1] and self.things[0].phrases == (implied,):
            whole = ""
        return Reading(
            whole if self.things or not self.excluded else "",
            tuple(thing if self.is_sentence else thing.or_single() for thing in self.things),
            tuple(dict.fromkeys(self.links)),
            tuple(self.betweens),
            tuple(wanted.or_single() for wanted in self.excluded),
            self.is_sentence,
            tuple(self.denials),
        )

    def _denial(self, subject: Wanted) -> bool:
        """Read "not on a sofa", "not on the left" or "not red", if that is what follows."""
        part = _Reader(self.tokens)
        part.position, part.things = self.position + 1, [Wanted(subject.phrases)]
        if part._peek() in (*_RELATIONS, "between"):
            part._link(0)
        elif place := part._place():
            part.things[0] = Wanted(subject.phrases, place=place)
        elif self.tokens[self.position].text == "not":
            part._predicate(0)
        if not (part.links or part.betweens or part.things[0] != Wanted(subject.phrases)):
            return False
        things = tuple(thing.or_single() for thing in part.things)
        self.denials.append(Reading("", things, tuple(part.links), tuple(part.betweens)))
        self.denied.update(range(self.position, part.position))
        self.position = part.position
        return True

    def _exclusions(self) -> None:
        """As in "without cars or buses" and "no cars, no buses"."""
        start = self.position
        self.position += 1
        if self._peek() in _RELATIONS or self._peek() == "between":  # "not on a sofa"
            self.position += 1
        was_sentence = self.is_sentence
        while wanted := self._noun_phrase():
            self.excluded.append(attrs.evolve(wanted, count=1, is_exact=False, place=self._place()))
            # "A without B and C" is taken to deny both.
            if self._peek() != "and" or self.tokens[self.position].text != "and":
                break
            self.position += 1
        self.is_sentence = was_sentence
        self.denied.update(range(start, self.position))

    def _place(self) -> str | None:
        if not (self._peek() or "").startswith("@"):
            return None
        self.position += 1
        return str(self._peek(-1))[1:]

    def _link(self, subject: int | None) -> int | None:
        word = self._peek()
        self.position += 1
        other = self._thing(besides=subject)
        if subject is None or other is None:
            return other
        if word != "between":
            kind, is_swapped, _ = _RELATIONS[str(word)]
            self.links.append(Link(kind, *((other, subject) if is_swapped else (subject, other))))
            return other
        last = None
        if self.things[other].count > 1:
            last = other
        elif self._skip("and"):
            last = self._thing(besides=other)
        if last is not None:
            self.betweens.append((subject, other, last))
        return other if last is None else last

    def _predicate(self, index: int) -> None:
        """ "A car that is red" is "a red car". Other words are left to the whole text."""
        words = self._words()
        self.is_sentence |= not set(words) <= _COLOURS | {"and"}
        if words and set(words) <= _COLOURS | {"and"}:
            thing = self.things[index]
            phrases = tuple(
                with_article(" ".join([*words, name])) for name in thing.name.split(" or ")
            )
            self.things[index] = attrs.evolve(thing, phrases=phrases)

    def _thing(self, besides: int | None = None) -> int | None:
        """The position of the next thing: a new one, or with "the", one named before."""
        is_known = self._peek() == "the"
        if (wanted := self._noun_phrase()) is None:
            return None
        noun = wanted.phrases[0].split()[-1]
        for index, known in reversed(list(enumerate(self.things))):
            if is_known and index != besides and known.phrases[0].split()[-1] == noun:
                return index
        self.things.append(wanted)
        return len(self.things) - 1

    def _noun_phrase(self) -> Wanted | None:
        count, is_exact, has_article = self._quantity()
        phrases = []
        while words := self._words():
            words = _SETTING.sub("", " ".join(words)).split() if not self.things else words
            phrase = _LEADING.sub("", " ".join(words))
            # Straight before another noun phrase, any participle is a verb.
            phrase = (_VERB if self._peek() in ("a", "the") else _PARTICIPLE).sub("", phrase)
            self.is_sentence |= not _is_name(words) or phrase.split() != words
            if not _NO_THING.fullmatch(phrase):
                words = singular(phrase.split()) if count > 1 else phrase.split()
                phrases.append(with_article(" ".join(words)) if has_article else phrase)
            if self._peek() != "or" or self._peek(1) not in (None, "a", "the"):
                break
            self.position += 1
            has_article = self._skip("a", "the") or count > 1
        return Wanted(tuple(dict.fromkeys(phrases)), count, is_exact) if phrases else None

    def _quantity(self) -> tuple[int, bool, bool]:
        """The count, whether there are to be no more, and whether the phrase takes an article."""
        is_only = self._skip("exactly")
        has_article = self._peek() == "a"
        self._skip("a", "the", "")
        is_more, is_least = self._skip("more than"), self._skip("at least")
        if self._skip("several"):
            return 3, False, True
        if not (self._peek() or "").isdecimal():
            return 1, is_only and has_article, has_article
        count = int(str(self._peek())) + is_more
        self.position += 1
        return count, not (self._skip("or more") or is_more or is_least), True

    def _words(self) -> list[str]:
        words: list[str] = []
        while self.position < len(self.tokens):
            meaning = self._peek()
            describes = bool(words) and words[-1] in _DESCRIBING and words[-2:-1] != ["front"]
            if meaning is not None and not (describes and meaning in ("a", "the")):
                break
            words.append(self.tokens[self.position].text)
            self.position += 1
        return words

    def _peek(self, ahead: int = 0) -> str | None:
        index = self.position + ahead
        return self.tokens[index].meaning if index < len(self.tokens) else "end"

    def _skip(self, *meanings: str) -> bool:
        start = self.position
        while self._peek() in meanings:
            self.position += 1
        return self.position > start
