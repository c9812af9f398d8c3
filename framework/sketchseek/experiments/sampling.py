"""Seeded draws from each class, for protocols."""

from collections.abc import Sequence

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, unknown


def places_in_class(labels: Array, seed: int) -> Array:
    """Each item's place in a seeded shuffle of its class."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    places = np.empty(len(labels), np.int64)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places


def draw(
    pool: Array,
    labels: Array,
    seed: int,
    per_class: float | None = None,
    at_most: int | None = None,
    whole: Array | None = None,
) -> Array:
    """Some of the positions in ``pool``, in order. ``labels`` are those of the whole data set.

    ``per_class`` is a count, or below 1 a share of the class's items in ``whole``, which is the
    pool by default. ``at_most`` cuts all classes down in proportion.
    """
    if not len(pool):
        return pool
    _, classes = np.unique(labels, return_inverse=True)
    own, places = classes[pool], places_in_class(classes[pool], seed)
    quotas = np.bincount(own)[own]
    if per_class is not None:
        sizes = np.bincount(classes[pool if whole is None else whole])[own]
        wanted = per_class if per_class >= 1 else np.maximum(np.rint(per_class * sizes), 1)
        quotas = np.minimum(quotas, wanted)
    ties = np.random.default_rng([seed, 1]).random(len(pool))
    order = np.lexsort((ties, (places + 0.5) / quotas))
    return np.sort(pool[order[(places < quotas)[order]][:at_most]])


def unseen_classes(labels: Array, wanted: int | Sequence[str | int], seed: int) -> Array:
    """The classes that are named, or so many of them by chance."""
    classes = np.setdiff1d(labels, [""])
    if isinstance(wanted, int):
        chosen = np.random.default_rng([seed, 2]).permutation(classes)[:wanted]
    else:
        chosen = np.array(list(map(str, wanted)))
        for name in np.setdiff1d(chosen, classes).tolist():
            raise InputError(unknown("class", name, classes.tolist()))
    if not 0 < len(set(chosen)) < len(classes):
        raise InputError(f"has {len(classes)} classes, and needs both seen and unseen ones")
    return chosen
