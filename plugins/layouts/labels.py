"""The label maps of a data set, and the objects in them."""

from collections import Counter
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from sketchseek import InputError, ItemSet, LabelMap, parallel_map

# Fitting and judging both count the objects, under each setting of a sweep.
_objects: WeakKeyDictionary[LabelMap, set[str]] = WeakKeyDictionary()


def label_maps(items: ItemSet) -> list[LabelMap]:
    maps = [one for one in items.views.get("layout", ()) if isinstance(one, LabelMap)]
    if len(items) and not maps:
        raise InputError(f"{items.description}: has no label maps, which this method needs")
    return maps


def commonest_objects(maps: Sequence[LabelMap], count: int | None, source: str) -> list[str]:
    """The objects that are in the most photos: ``count`` of them, or all."""
    unread = [one for one in maps if one not in _objects]
    found = parallel_map(LabelMap.objects, unread, label="Reading labels")
    _objects.update(zip(unread, found, strict=True))
    counts = Counter(name for one in maps for name in _objects[one])
    if not counts:
        raise InputError(f"{source}: no training photo has a labelled object")
    return sorted(counts, key=lambda name: (-counts[name], name))[:count]
