"""Which arrays of a file are the features, and which the labels."""

import re
from collections.abc import Mapping

import numpy as np

from sketchseek import Array, InputError

from .array_files import listed
from .splits import part_in

_LABELS = frozenset({"y", "l", "label", "labels", "target", "targets", "class", "classes", "gnd"})


def names_labels(key: str) -> bool:
    """As ``y_train`` and ``data.Y`` do, and ``class_names`` does not."""
    words = re.findall(r"[a-z]+", _starred(key).rpartition(".")[2].lower())
    return not _LABELS.isdisjoint(words[-2:]) and not any("name" in word for word in words)


def _starred(key: str) -> str:
    return key.replace(part, "*") if (part := part_in(key)) else key


def find_keys(
    arrays: Mapping[str, Array], views: Mapping[str, str] | str | None, labels: str | None
) -> tuple[dict[str, str], str | None]:
    """Each view's key by its name, and that of the labels. Those not given go by usual names."""
    views = {"features": views} if isinstance(views, str) else views or {}
    found = dict(views)
    is_by_split = all("*" in key for key in (*found.values(), labels or "*"))
    patterns = {key: _starred(key) if is_by_split else key for key in arrays}
    if labels is None:
        named = list(dict.fromkeys(patterns[key] for key in arrays if names_labels(key)))
        if len(named) > 1:
            raise InputError(f"{named[0]} and {named[1]} could be the labels; set `labels`")
        labels = next(iter(named), None)
    if not found:
        matrices = [key for key in arrays if arrays[key].ndim == 2 and patterns[key] != labels]
        found = {patterns[key].replace("*", "").strip("_-./"): patterns[key] for key in matrices}
        if not 1 <= len(found) <= 2:
            raise InputError(f"holds {listed(arrays)}. Name the features with `views`")
        for key in matrices if labels is None and len(found) > 1 else ():
            if np.isin(arrays[key], (-1, 0, 1)).all():
                raise InputError(f"{key} could be features or labels; set `views` or `labels`")
    if len({"*" in key for key in (*found.values(), *filter(None, [labels]))}) > 1:
        raise InputError(f"holds {listed(arrays)}. Name `views` and `labels`, all with * or none")
    return found, labels
