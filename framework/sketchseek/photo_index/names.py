"""Let folder names, file names and keywords count in a text search.

A photo's names answer some of the query's words, and the model judges it on the rest. What the
model sees comes first, since a folder called "dog" is full of other things too.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, pairwise, zip_longest

import attrs
import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.queries import Query
from sketchseek.errors import InputError
from sketchseek.photo_index.candidates import Candidate, Candidates
from sketchseek.photo_index.queries import prepare
from sketchseek.photo_index.snapshot import slots_of
from sketchseek.photo_index.words import plain_words

_FILLERS = frozenset(
    {"a", "an", "the", "and", "of", "in", "at", "from", "to", "with", "my", "our", "some", "s",
     "photo", "photos", "picture", "pictures"}
)  # fmt: skip
_NEGATIONS = frozenset({"no", "not", "without", "except"})
_RELATIONS = frozenset(
    {"left", "right", "above", "below", "on", "under", "next", "beside", "between", "behind"}
)
_SUFFIX = re.compile(r"(?<=\w)\.[a-zA-Z]\w{2,3}$")  # files are known by their stems
# Each group of photos with the same words costs a search.
_MOST_WORDS, _MOST_GROUPS = 8, 4
_LONGEST_TEXT = 300
# Names multiply the odds of a match by this. Data sets cannot tell how far a user's names hold.
_ODDS = 4


@attrs.frozen(eq=False)
class _Group:
    """The photos whose names have some words of the query, and what is left for the model."""

    photos: Array
    words: tuple[str, ...]
    rest: str


def with_names(
    ranking: Candidates, text: str, query: Query | None, among: Array, count: int
) -> list[Candidate]:
    """The best photos by looks and names together. ``query`` is None if the model refused it."""
    seen = [] if query is None else ranking.best(query, among, count)
    if len(text) > _LONGEST_TEXT or not (groups := _groups(ranking, text.split(), among)):
        return seen
    is_judged = query is None or ranking.tells_matches(query, seen)
    ahead, behind = list[Candidate](), list[Candidate]()
    for group in sorted(groups, key=lambda group: not group.rest):
        if not group.rest:
            found = _by_names_alone(ranking, query, group, count)
            if query is not None and is_judged:
                seen += [_likelier(candidate) for candidate in found if candidate.is_match]
            behind += [attrs.evolve(c, why=attrs.evolve(c.why, missing=())) for c in found]
        elif rest := _accepted(ranking, group.rest):
            found = _labelled(ranking.best(rest, group.photos, count), group.words)
            # No photo shows "lisbon", so its trams lead. Some show "red", so red trams do.
            if query is not None and _is_visible(ranking, group.words):
                behind += [candidate for candidate in found if candidate.is_match]
            else:
                ahead += [candidate for candidate in found if candidate.is_match]
                seen += [candidate for candidate in found if not candidate.is_match]
            if query is None:
                seen += _lacking(ranking.best(rest, among & ~group.photos, count), group)
    seen.sort(key=lambda candidate: -candidate.score)
    matches = [candidate for candidate in seen if candidate.is_match]
    if not is_judged:
        matches = _in_turns(matches, behind)
    elif matches:  # a near miss may well show the thing
        near = [c for c in seen if not c.is_match and c.score >= matches[-1].score / 2]
        behind = _in_turns(behind, near)
    ranked: dict[int, Candidate] = {}
    for candidate in chain(ahead, matches, behind, seen):
        ranked.setdefault(candidate.slot, candidate)
    return _falling([*ranked.values()][:count])


def _groups(ranking: Candidates, tokens: Sequence[str], among: Array) -> list[_Group]:
    """Those with the most words first."""
    words = [plain_words(_SUFFIX.sub("", token)) for token in tokens]
    content = [n for n, own in enumerate(words) if not _FILLERS.issuperset(own)]
    sets: dict[int, Array] = {}
    for n in _nameable(tokens, words, content):
        each = [ranking.snapshot.named(word) for word in words[n] if word not in _FILLERS]
        if (photos := np.bitwise_and.reduce([among, *each])).any() and len(sets) < _MOST_WORDS:
            sets[n] = photos
    found = {tuple[int, ...](): among}
    for n, photos in sets.items():
        parts = (((*key, n), own & photos) for key, own in found.items())
        found |= {key: own for key, own in parts if own.any()}
    bound = _bound(words, content)
    usable = [key for key in found if key and (len(key) == len(content) or bound.isdisjoint(key))]
    return [
        _Group(found[key], tuple(" ".join(words[n]) for n in key), _without(tokens, content, key))
        for key in sorted(usable, key=len, reverse=True)[:_MOST_GROUPS]
    ]


def _nameable(tokens: Sequence[str], words: Sequence[list[str]], content: list[int]) -> list[int]:
    """What follows "without" is not wanted, in a name or anywhere."""
    negations = (n for n in content if _NEGATIONS.intersection(words[n]) or tokens[n][0] == "-")
    end = next(negations, len(tokens))
    return [n for n in content if n < end]


def _bound(words: Sequence[list[str]], content: list[int]) -> set[int]:
    """The words that the rest would make no sense without: counts, relations and their objects."""
    relations = {n for n in content if _RELATIONS.intersection(words[n])}
    counts = {n for n in content if words[n][0].isdecimal() and len("".join(words[n])) < 3}
    pairs = [(a, b) for a, b in pairwise(content) if {a, b} & relations or a in counts]
    return {*relations, *counts, *chain(*pairs)}


def _without(tokens: Sequence[str], content: list[int], named: Sequence[int]) -> str:
    """Each word takes the fillers before it along, so "trams in Lisbon" leaves "trams"."""
    phrases = [tokens[a + 1 : b + 1] for a, b in pairwise([-1, *content]) if b not in named]
    if phrases and content[0] in named:
        phrases[0] = phrases[0][-1:]
    return " ".join(chain(*phrases))


def _accepted(ranking: Candidates, text: str) -> Query | None:
    with suppress(InputError):
        return prepare(ranking.model, "text", text).query
    return None


def _is_visible(ranking: Candidates, words: Sequence[str]) -> bool:
    """Whether the model finds these words in any photo. It may take them only as attributes."""
    vocabulary = ranking.model.vocabulary
    if vocabulary is not None:
        return True  # it took the whole query, so it knows each word
    query = _accepted(ranking, " ".join(words))
    return query is not None and ranking.best(query, ranking.snapshot.live, 1)[0].is_match


def _by_names_alone(
    ranking: Candidates, query: Query | None, group: _Group, count: int
) -> list[Candidate]:
    if query is None:
        slots = slots_of(group.photos)
        newest = slots[np.argsort(-ranking.snapshot.times[slots], kind="stable")[:count]]
        return [Candidate(slot, 1.0, named=group.words) for slot in newest.tolist()]
    return _labelled(ranking.best(query, group.photos, count), group.words)


def _likelier(candidate: Candidate) -> Candidate:
    """For a match of the model's that its names bear out."""
    score = max(candidate.score, 0)
    return attrs.evolve(candidate, score=_ODDS * score / (1 + (_ODDS - 1) * score))


def _in_turns(first: Sequence[Candidate], second: Sequence[Candidate]) -> list[Candidate]:
    return list(filter(None, chain(*zip_longest(first, second))))


def _labelled(found: Sequence[Candidate], words: tuple[str, ...]) -> list[Candidate]:
    return [attrs.evolve(candidate, named=words) for candidate in found]


def _lacking(found: Sequence[Candidate], group: _Group) -> list[Candidate]:
    return [
        Candidate(c.slot, c.score / 2, attrs.evolve(c.why, missing=(*c.why.missing, *group.words)))
        for c in found
    ]


def _falling(ranked: Sequence[Candidate]) -> list[Candidate]:
    """A photo that its names have placed gets a score between those of its neighbours."""
    scores = [candidate.score for candidate in ranked]
    for n in reversed(range(len(ranked) - 1)):
        scores[n] = max(scores[n : n + 2]) if ranked[n].named else scores[n]
    falling = np.minimum.accumulate(scores).tolist()
    return [attrs.evolve(c, score=score) for c, score in zip(ranked, falling, strict=True)]
