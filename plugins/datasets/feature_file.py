"""Precomputed features."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from sketchseek import Array, InputError, ItemSet, Source, component, naming, say_once, unknown

from .array_files import ARRAY_SUFFIXES, read_arrays
from .locations import AtPath
from .splits import as_list, decide, in_order, kind_of, part_in

_LABEL_WORDS = frozenset(
    {"y", "l", "label", "labels", "target", "targets", "class", "classes", "gnd"}
)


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
        # Quick Draw has a .npy for each category, and never one of labels.
        files = [file for file in source.files if file.suffix in ARRAY_SUFFIXES]
        telling = (f.suffix != ".npy" or _names_labels(f.name.stem) for f in files)
        return 2 * (2 * len(files) >= len(source.files) and any(telling))

    def load(self) -> ItemSet:
        source = Source(self.path)
        return self.read(source, source.path.resolve().name)

    def read(self, source: Source, description: str) -> ItemSet:
        arrays = read_arrays(source)
        with naming(source.path):
            views, labels = self._keys(arrays)
            keys = [*views.values(), *([labels] if labels else [])]
            if "*" in keys[0]:
                columns, parts = self._joined(arrays, keys)
            else:
                columns = self._in_rows(arrays, keys)
                parts = self._indexed(arrays, keys, len(columns[0]))
            features = list(map(_features, views.values(), columns, strict=False))
            classes = _classes(labels, columns[-1]) if labels else None
        sizes = ", ".join(f"{k} ({f.shape[1]:,})" for k, f in zip(keys, features, strict=False))
        count = len(features[0])
        say_once(f"{source.path}: {count:,} items; features: {sizes}; labels: {labels or 'none'}")
        used, splits = in_order(decide(source.path, parts, self.splits, range(count)))
        picked = slice(None) if used == list(range(count)) else used
        return ItemSet(
            {name: rows[picked] for name, rows in zip(views, features, strict=True)},
            labels=None if classes is None else classes[picked],
            names=used,
            splits=splits,
            description=description,
        )

    def _keys(self, arrays: Mapping[str, Array]) -> tuple[dict[str, str], str | None]:
        """Each view's key by its name, and that of the labels."""
        views = {"features": self.views} if isinstance(self.views, str) else self.views
        if not isinstance(views, Mapping | None):
            raise InputError("`views` must be a key, or like {image: X1, text: X2}")
        given = [str(key) for key in (*(views or {}).values(), self.labels) if key]
        starred = {key: key.replace(part, "*") if (part := part_in(key)) else key for key in arrays}
        if any("*" not in key for key in given):
            starred = {key: key for key in arrays}
        labels = list(dict.fromkeys(starred[key] for key in arrays if _names_labels(key)))
        if self.labels is None and len(labels) > 1:
            raise InputError(f"{labels[0]} and {labels[1]} could be the labels; set `labels`")
        label = self.labels or next(iter(labels), None)
        if not views:
            matrices = [starred[key] for key, array in arrays.items() if array.ndim == 2]
            views = {key.replace("*", "").strip("_-./"): key for key in matrices if key != label}
            if not 1 <= len(views) <= 2:
                raise InputError(f"holds {_listed(arrays)}. Name the features with `views`")
        keys = [*map(str, views.values()), *([label] if label else [])]
        if len({"*" in key for key in keys}) > 1:
            raise InputError(
                f"holds {_listed(arrays)}. Name `views` and `labels`, all with * or none"
            )
        return {str(name): str(key) for name, key in views.items()}, label

    def _in_rows(self, arrays: Mapping[str, Array], keys: Sequence[str]) -> list[Array]:
        """The arrays, turned so that each has a row for each item."""
        found = {key: _array(arrays, key) for key in keys}
        counts = set.intersection(*(set(array.shape) for array in found.values()))
        if self.items is not None:
            counts &= {found[keys[0]].shape[0 if self.items == "rows" else -1]}
        if not counts:
            along = f" in {self.items}" * (self.items is not None)
            raise InputError(f"{_listed(found)} do not have the same number of items{along}")
        count = max(counts)
        if self.items is None and (
            len(counts) > 1 or (count, count) in map(np.shape, found.values())
        ):
            raise InputError(
                f"the items of {_listed(found)} could be rows or columns. Say which, as in "
                "--set dataset.items=rows"
            )

        def is_turned(array: Array) -> bool:
            return array.shape[-1] == count and (len(array) != count or self.items == "columns")

        return [array.T if is_turned(array) else array for array in found.values()]

    def _joined(
        self, arrays: Mapping[str, Array], keys: Sequence[str]
    ) -> tuple[list[Array], dict[str, Sequence[int]]]:
        """Each split's own arrays end to end, and the positions that it got."""
        pattern = re.escape(keys[0]).replace(r"\*", "(.+)")
        names = [found[1] for key in arrays if (found := re.fullmatch(pattern, key))]
        if not names:
            raise InputError(f"holds {_listed(arrays)}, and nothing like {keys[0]}")
        wanted = self._named_parts()
        names = (
            [name for name in names if name in wanted] if wanted <= set(names) and wanted else names
        )
        pieces = [self._in_rows(arrays, [key.replace("*", n) for key in keys]) for n in names]
        for key, own in zip(keys, zip(*pieces, strict=True), strict=True):
            if len({piece.shape[1:] for piece in own}) > 1:
                raise InputError(f"the arrays {key} differ in their number of dimensions")
        ends = np.cumsum([0, *(len(piece[0]) for piece in pieces)]).tolist()
        joined = [np.concatenate(own) for own in zip(*pieces, strict=True)]
        return joined, {name: range(ends[n], ends[n + 1]) for n, name in enumerate(names)}

    def _named_parts(self) -> set[str]:
        given = self.splits.values() if isinstance(self.splits, Mapping) else ()
        return {name for names in given for name in as_list(names)}

    def _indexed(
        self, arrays: Mapping[str, Array], taken: Sequence[str], count: int
    ) -> dict[str, Sequence[int]]:
        """The positions that each array of indices, or each mask, picks."""
        vectors = [k for k, array in arrays.items() if array.ndim < 2 and k not in taken]
        found = [key for key in vectors if kind_of(key) and not _names_labels(key)]
        keys = found if self.splits is None else sorted(self._named_parts())
        parts: dict[str, Sequence[int]] = {}
        indices = {}
        for key in keys:
            values = np.atleast_1d(_array(arrays, key))
            if values.ndim > 1 or values.dtype.kind not in "biuf" or np.any(values % 1):
                raise InputError(f"{key} must hold indices or a mask")
            if len(values) == count and np.isin(values, (0, 1)).all():
                parts[key] = np.flatnonzero(values).tolist()
            else:
                indices[key] = values.astype(np.int64)
        if indices:
            first = self._first_index(indices, count)
            parts |= {key: (values - first).tolist() for key, values in indices.items()}
        return parts

    def _first_index(self, indices: Mapping[str, Array], count: int) -> int:
        values, keys = np.concatenate(list(indices.values())), ", ".join(indices)
        low, high = values.min(initial=count), values.max(initial=0)
        options = (0, 1) if self.first_index is None else (self.first_index,)
        fitting = [first for first in options if first <= low and high < count + first]
        if not fitting:
            counted = f", counted from {self.first_index}" * (self.first_index is not None)
            raise InputError(f"{keys} run from {low} to {high}, for {count} items{counted}")
        if len(fitting) > 1:
            raise InputError(
                f"{keys} could count from 0 or from 1. Say which, as in --set dataset.first_index=1"
            )
        return fitting[0]


def _names_labels(key: str) -> bool:
    name = key.replace(part_in(key), " ").rpartition(".")[2]
    return not _LABEL_WORDS.isdisjoint(re.findall(r"[a-z]+", name.lower())[-2:]) and (
        "name" not in name.lower()
    )


def _listed(arrays: Mapping[str, Array]) -> str:
    return ", ".join(f"{k} ({' × '.join(map(str, a.shape or [1]))})" for k, a in arrays.items())


def _array(arrays: Mapping[str, Array], key: str) -> Array:
    if key not in arrays:
        raise InputError(unknown("key", key, arrays))
    return arrays[key]


def _features(key: str, rows: Array) -> Array:
    if rows.ndim != 2 or rows.dtype.kind not in "biuf":
        raise InputError(f"{key} is not a matrix of numbers")
    if not np.isfinite(rows).all():
        raise InputError(f"{key} has values that are not finite")
    return np.ascontiguousarray(rows, np.result_type(rows.dtype, np.float32))


def _classes(key: str, labels: Array) -> Array:
    """One class for each item, or flags where an item may have several."""
    if labels.ndim == 1 and labels.dtype.kind in "USO":
        return np.strings.strip(labels.astype(np.str_))
    if labels.dtype.kind not in "biuf" or np.any(labels % 1):
        raise InputError(f"{key} must hold whole numbers, names or flags")
    if labels.ndim == 1:
        return labels.astype(np.int64)
    if labels.ndim > 2 or not np.isin(labels, (-1, 0, 1)).all():
        raise InputError(f"{key} is a matrix, so it must hold a flag of 0 or 1 for each class")
    flags = labels > 0
    return flags.argmax(axis=1) if np.all(flags.sum(axis=1) == 1) else flags
