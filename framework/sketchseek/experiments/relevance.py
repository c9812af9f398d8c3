"""Which photos answer which queries, from the true label maps."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist

from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout, coverage
from sketchseek.data.regions import find_regions
from sketchseek.data.relations import GAP, Spatial, relation_margin
from sketchseek.data.scenes import TextCase

_TEXTS_OF_EACH_TYPE = 31
_WORDS = {
    Spatial.LEFT_OF: ("to the left of", "to the right of"),
    Spatial.ABOVE: ("above", "below"),
}


def true_vector(layout: Layout, grid: int) -> Array:
    """A cell is on where its class covers more than half of it."""
    return np.asarray(coverage(layout.masks, grid).ravel() > 0.5 + 1e-6)


def pyramid_vector(layout: Layout) -> Array:
    """Each class's area in 1, 4 and 16 cells, weighted as in Lazebnik et al. 2006."""
    levels = ((1, 1 / 4), (2, 1 / 4), (4, 1 / 2))
    return np.concatenate(
        [coverage(layout.masks, n).ravel() * weight / n**2 for n, weight in levels]
    )


def l2_distances(queries: Array, photos: Array) -> Array:
    first, second = queries.astype(np.float32), photos.astype(np.float32)
    return np.asarray(
        np.sqrt(first.sum(axis=1)[:, None] + second.sum(axis=1) - 2 * first @ second.T)
    )


def pyramid_distances(queries: Array, photos: Array) -> Array:
    """One less the pyramid match where both maps are fully labelled, and 0 between equal maps."""
    return np.asarray(cdist(queries, photos, "cityblock") / 2)


def neighbours_within(distances: Array, k: int) -> Array:
    """Relevant means no further than the mean, over queries, of the distance to the kth nearest."""
    kth = np.sort(distances, axis=1)[:, min(k, distances.shape[1]) - 1]
    return np.asarray(distances <= kth.mean(dtype=np.float64))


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
