"""Give each training photo a text view, from layouts generated for descriptions of it."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from sketchseek import (
    Component,
    Count,
    Layout,
    Relation,
    Seed,
    Spatial,
    TextQuery,
    Thing,
    component,
)

from ...layouts.regions import find_regions
from ...layouts.relations import GAP, relation_margin


@component
class TextPairing(Component):
    """A photo's text vector is the mean over layouts generated from descriptions of it.

    Parameters
    ----------
    descriptions : int
        For each photo. One names two or three of its regions, and every other one a relation.
    layouts : int
        Generated for each description.
    """

    descriptions: Count = 6
    layouts: Count = 2
    random_state: Seed = 0

    def describe(self, layout: Layout, number: int) -> Iterator[TextQuery]:
        """True descriptions of a training photo. ``number`` is its place, and seeds the choice."""
        rng, regions = np.random.default_rng([self.random_state, number]), find_regions(layout)
        objects, attributes = layout.vocabulary.objects, np.array(layout.vocabulary.attributes)
        # People name kinds of things, so ten windows are no likelier to come up than one door.
        chances = 1 / np.bincount(regions.objects)[regions.objects]
        for turn in range(self.descriptions if len(regions) else 0):
            count = min(len(regions), int(rng.integers(2, 4)))
            named = regions.subset(rng.choice(len(regions), count, False, chances / chances.sum()))
            things = tuple(
                Thing(objects[index], tuple(attributes[shares > 0.5].tolist()))
                for index, shares in zip(named.objects, named.attributes, strict=True)
            )
            true = [
                Relation(kind, a, b)
                for a, b in permutations(range(count), 2)
                for kind in (Spatial.LEFT_OF, Spatial.ABOVE)
                if relation_margin(int(kind), named.places[a], named.places[b], GAP) > 0
            ]
            yield TextQuery(things, (true[rng.integers(len(true))],) if true and turn % 2 else ())
