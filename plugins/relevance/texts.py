"""Text queries with their answers, by rule from label maps."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from sketchseek import Layout, Relation, Spatial, TextCase, TextQuery, Thing, Vocabulary

from ..layouts.regions import Regions, find_regions
from ..layouts.relations import GAP, relation_margin

_TEXTS_OF_EACH_TYPE = 31
_WORDS = {
    Spatial.LEFT_OF: ("to the left of", "to the right of"),
    Spatial.ABOVE: ("above", "below"),
}


def derive_texts(names: Sequence[str], layouts: Sequence[Layout], seed: int) -> list[TextCase]:
    """Queries with two objects, three objects or a relation, for a data set that brings none.

    Each is true of at least three photos, and of at most a tenth where that is more.
    """
    types: list[dict[str, set[str]]] = [{}, {}, {}]
    for name, layout in zip(names, layouts, strict=True):
        regions = find_regions(layout)
        objects = [layout.vocabulary.objects[index] for index in regions.objects]
        for found, size in zip(types, (2, 3), strict=False):
            for some in combinations(sorted(set(objects)), size):
                found.setdefault(" and ".join(some), set()).add(name)
        for (a, first), (b, second) in permutations(zip(objects, regions.places, strict=True), 2):
            for kind, (word, opposite) in _WORDS.items():
                if a != b and relation_margin(int(kind), first, second, GAP) >= 0:
                    text = f"{a} {word} {b}" if a < b else f"{b} {opposite} {a}"
                    types[2].setdefault(text, set()).add(name)
    rng, cases = np.random.default_rng(seed), []
    fewest, most = max(3, len(names) // 100), max(3, len(names) // 10)
    for found in types:
        usable = sorted(text for text, photos in found.items() if fewest <= len(photos) <= most)
        chosen = rng.permutation(len(usable))[:_TEXTS_OF_EACH_TYPE]
        cases += [TextCase(usable[index], frozenset(found[usable[index]])) for index in chosen]
    return cases


def is_true(query: TextQuery, regions: Regions, names: Vocabulary, gap: float) -> bool:
    """Whether each thing can have a region of its own, so that all the relations hold."""

    def candidates(thing: Thing) -> list[int]:
        columns = [names.attributes.index(attribute) for attribute in thing.attributes]
        is_one = regions.objects == names.objects.index(thing.object)
        return np.flatnonzero(is_one & (regions.attributes[:, columns] > 0.5).all(axis=1)).tolist()

    options = list(map(candidates, query.things))
    if not all(options):
        return False
    places, readings = regions.places, query.readings()

    def holds(relation: Relation, chosen: list[int]) -> bool:
        if max(relation.first, relation.second) >= len(chosen):
            return True
        first, second = places[chosen[relation.first]], places[chosen[relation.second]]
        return bool(relation_margin(int(relation.kind), first, second, gap) >= 0)

    def can_finish(chosen: list[int]) -> bool:
        if not any(all(holds(relation, chosen) for relation in one) for one in readings):
            return False
        return len(chosen) == len(options) or any(
            can_finish([*chosen, region]) for region in options[len(chosen)] if region not in chosen
        )

    return can_finish([])
