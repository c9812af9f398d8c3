"""A text query as it was understood."""

from collections.abc import Iterable
from enum import IntEnum
from graphlib import CycleError, TopologicalSorter
from itertools import product

import attrs

from sketchseek.errors import InputError

MAX_THINGS = 16
MAX_BETWEENS = 4


class Spatial(IntEnum):
    """How a first object lies to a second. "Right of" and "below" swap the two."""

    LEFT_OF = 0
    ABOVE = 1
    ON = 2
    UNDER = 3
    NEXT_TO = 4


_WORDS = {
    Spatial.LEFT_OF: "left of",
    Spatial.ABOVE: "above",
    Spatial.ON: "on",
    Spatial.UNDER: "under",
    Spatial.NEXT_TO: "next to",
}


@attrs.frozen
class Thing:
    """One instance that a query asks for."""

    object: str
    attributes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([*self.attributes, self.object])


@attrs.frozen
class Relation:
    """``first`` and ``second`` are positions in ``TextQuery.things``."""

    kind: Spatial
    first: int
    second: int


@attrs.frozen
class Substitution:
    """A word that the vocabulary lacks, and the object that is searched for in its place.

    ``is_instance`` says that every such object answers the word, as a car does "vehicle".
    """

    word: str
    object: str
    is_instance: bool = False


@attrs.frozen
class TextQuery:
    """Things and how they lie. Contradictory relations raise ``InputError``.

    Attributes
    ----------
    betweens : tuple of (middle, one side, other side)
    """

    things: tuple[Thing, ...]
    relations: tuple[Relation, ...] = ()
    betweens: tuple[tuple[int, int, int], ...] = ()
    substitutions: tuple[Substitution, ...] = attrs.field(default=(), eq=False)

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.things) <= MAX_THINGS:
            raise InputError(
                f"a query needs from 1 to {MAX_THINGS} objects, not {len(self.things)}"
            )
        if len(self.betweens) > MAX_BETWEENS:
            raise InputError(f"a query can put at most {MAX_BETWEENS} objects between others")
        if not self.readings():
            raise InputError(f"these relations contradict each other: {self}")

    def readings(self) -> list[tuple[Relation, ...]]:
        """The consistent ways to meet the query with relations between pairs only.

        A thing can be between two others across or down the photo, and in either order.
        """
        options = [
            [
                (Relation(kind, before, middle), Relation(kind, middle, after))
                for kind in (Spatial.LEFT_OF, Spatial.ABOVE)
                for before, after in (sides, sides[::-1])
            ]
            for middle, *sides in self.betweens
        ]
        readings = (sum(choice, self.relations) for choice in product(*options))
        return [reading for reading in readings if _is_consistent(reading)]

    def wording(self, relation: Relation) -> str:
        names = self._names()
        return f"{names[relation.first]} {_WORDS[relation.kind]} {names[relation.second]}"

    def _names(self) -> list[str]:
        plain = list(map(str, self.things))
        return [
            f"{name} {plain[: index + 1].count(name)}" if plain.count(name) > 1 else name
            for index, name in enumerate(plain)
        ]

    def __str__(self) -> str:
        names, clauses = self._names(), list(map(self.wording, self.relations))
        clauses += [f"{names[m]} between {names[a]} and {names[b]}" for m, a, b in self.betweens]
        related = {i for r in self.relations for i in (r.first, r.second)}.union(*self.betweens)
        return "; ".join([*clauses, *(n for i, n in enumerate(names) if i not in related)])


def _is_consistent(relations: Iterable[Relation]) -> bool:
    """No chain of relations may lead a thing back to itself, across or down."""
    order: TopologicalSorter[tuple[bool, int]] = TopologicalSorter()
    for relation in relations:
        across = relation.kind == Spatial.LEFT_OF
        before, after = (across, relation.first), (across, relation.second)
        if relation.kind == Spatial.UNDER:
            order.add(before, after)
        elif relation.kind != Spatial.NEXT_TO or before == after:
            order.add(after, before)
    try:
        order.prepare()
    except CycleError:
        return False
    return True
