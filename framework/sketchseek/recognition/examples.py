"""Labelled data as a recogniser takes it: in one form, and with one category for each item."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from sketchseek.data.items import ItemSet
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import InputError
from sketchseek.runtime.progress import say_once
from sketchseek.runtime.threads import parallel_map

type Form = Literal["sketch", "image", "features"]
#: An ItemSet here has one view, which is named after its form, and the splits of a SketchSet.
type Labelled = SketchSet | ItemSet

PLURALS = {"sketch": "sketches", "image": "photos", "features": "features"}


def labelled(data: SketchSet | ItemSet) -> Labelled:
    """Of several views, the sketches are taken, or else the first."""
    if isinstance(data, SketchSet):
        return data
    usable = [view for view in data.views if data.is_features(view) or view in ("sketch", "image")]
    if data.labels is None or not usable:
        raise InputError(f"{data.description}: needs pictures or features with class labels")
    view = "sketch" if "sketch" in usable else usable[0]
    if len(usable) > 1:
        say_once(f"{data.description}: classifying the view {view!r}, of {', '.join(usable)}")
    splits = np.full(len(data), "") if data.splits is None else data.splits
    trained = next((name for name in ("train", "database") if name in splits), "")
    is_test = np.isin(splits, ("test", "queries"))
    used = data.having(view) & (is_test | (splits == trained))
    own = data if used.all() else data.subset(used)
    labels, fixed = np.asarray(own.labels), np.where(is_test[used], "test", "train")
    if labels.ndim == 2:
        for row in np.flatnonzero(labels.sum(axis=1) != 1):
            problem = f"has {labels[row].sum()} labels, and a classifier gives one"
            raise InputError(f"{data.description}: item {own.identifiers()[row]} {problem}")
        labels = labels.argmax(axis=1)
    rest: dict[str, Any] = {
        "labels": labels,
        "description": data.description,
        "splits": fixed if is_test.any() else None,
    }
    if data.is_features(view):
        return ItemSet({"features": own.views[view]}, **rest)
    if view == "image":
        return ItemSet({view: own.views[view]}, **rest)
    read = own.read(view).__getitem__
    return SketchSet(parallel_map(read, range(len(own)), label="Reading sketches"), **rest)


def training_part(data: SketchSet | ItemSet) -> Labelled:
    own = labelled(data)
    return own if own.splits is None else own.subset(own.splits == "train")


def form_of(data: Labelled) -> Form:
    if isinstance(data, SketchSet):
        return "sketch"
    return "features" if "features" in data.views else "image"


def entries(data: Labelled) -> Sequence[Any]:
    return data.sketches if isinstance(data, SketchSet) else data.read(form_of(data))
