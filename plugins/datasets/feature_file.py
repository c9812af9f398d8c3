"""Precomputed features."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from sketchseek import Array, File, InputError, ItemSet, Source, component, naming, say_once

from .array_files import ARRAY_SUFFIXES, read_arrays
from .array_keys import find_keys, names_labels
from .array_layout import ArrayLayout, as_classes
from .locations import AtPath
from .splits import decide, in_order, require_names


@component
class FeatureFile(AtPath):
    """Features in a .npy, .npz or .mat file, or in a folder or zip of them.

    With no keys given, an array named like ``y`` or ``labels`` holds the labels, every other matrix
    is a view, and names such as ``X_train`` or ``test_index`` give the split.

    Parameters
    ----------
    views : mapping, str or None
        The key of each view, as in ``{image: data.X1, text: data.X2}``, or of the only one. Where
        each split has its own arrays, ``*`` stands for the split's name, as in ``I_*``.
    labels : str or None
        The key of numbers, names, or a matrix with a flag for each class.
    splits : mapping or None
        For each role, the key of its indices or mask, or else the name that ``*`` stands for.
    items : "rows", "columns" or None
        Needed only where the arrays' shapes do not tell.
    first_index : 0, 1 or None
        Needed only where the indices include neither 0 nor the number of items.
    """

    views: Mapping[str, str] | str | None = None
    labels: str | None = None
    items: Literal["rows", "columns"] | None = None
    first_index: Literal[0, 1] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        files = [file for file in source.files if file.suffix in ARRAY_SUFFIXES]
        return 2 * (2 * len(files) >= len(source.files) and not all(map(_may_be_quick_draw, files)))

    def load(self) -> ItemSet:
        source = Source(self.path)
        return self.read(source, source.path.resolve().name)

    def read(self, source: Source, description: str) -> ItemSet:
        arrays = read_arrays(source)
        with naming(source.path):
            views, labels = find_keys(arrays, self.views, self.labels)
            layout = ArrayLayout(arrays, self.items, self.first_index, self.splits)
            columns, parts = layout.read([*views.values(), *([labels] if labels else [])])
            features = list(map(_features, views.values(), columns, strict=False))
            classes = as_classes(labels, columns[-1]) if labels else None
        count, keyed = len(features[0]), zip(views.values(), features, strict=True)
        sizes = ", ".join(f"{key} ({rows.shape[1]:,})" for key, rows in keyed)
        say_once(f"{source.path}: {count:,} items; features: {sizes}; labels: {labels or 'none'}")
        require_names(source.path, parts, self.splits)
        roles = decide(source.path, parts, self.splits, range(count), "item {}".format)
        used, splits = in_order(roles)
        picked = slice(None) if used == list(range(count)) else used
        return ItemSet(
            {name: rows[picked] for name, rows in zip(views, features, strict=True)},
            labels=None if classes is None else classes[picked],
            names=used,
            splits=splits,
            description=description,
        )


def _may_be_quick_draw(file: File) -> bool:
    """That has a .npy of bytes for each category, and none of labels."""
    if file.suffix != ".npy" or names_labels(file.name.stem):
        return False
    with file.open() as stream:
        return b"'<f" not in stream.read(64)


def _features(key: str, rows: Array) -> Array:
    if rows.ndim != 2 or rows.dtype.kind not in "biuf":
        raise InputError(f"{key} is not a matrix of numbers")
    if not np.isfinite(rows).all():
        raise InputError(f"{key} has values that are not finite")
    return np.ascontiguousarray(rows, np.result_type(rows.dtype, np.float32))
