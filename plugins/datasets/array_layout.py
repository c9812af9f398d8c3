"""How items lie in arrays: in rows or columns, and split by indices, masks or separate arrays."""

import re
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from sketchseek import Array, InputError, unknown

from .array_files import listed
from .array_keys import names_labels
from .splits import Splits, as_list, kind_of


@attrs.frozen
class ArrayLayout:
    """The settings are those of ``FeatureFile``. One that is None must follow from the arrays."""

    arrays: Mapping[str, Array]
    items: str | None
    first_index: int | None
    splits: Splits

    def read(self, keys: Sequence[str]) -> tuple[list[Array], dict[str, Sequence[int]]]:
        """Each key's array with a row for each item, and the rows of each part."""
        if "*" in keys[0]:
            return self._joined(keys)
        columns = self._in_rows(keys)
        count = len(columns[0])
        return columns, _named_splits(self.arrays, count) or self._indexed(keys, count)

    def _in_rows(self, keys: Sequence[str]) -> list[Array]:
        """The arrays, turned so that each has a row for each item."""
        found = {key: _array(self.arrays, key) for key in keys}
        counts = set.intersection(*(set(array.shape) for array in found.values()))
        if self.items is not None:
            counts &= {found[keys[0]].shape[0 if self.items == "rows" else -1]}
        if not counts:
            along = f" in {self.items}" * (self.items is not None)
            raise InputError(f"{listed(found)} do not have the same number of items{along}")
        count = max(counts)
        if self.items is None and (
            len(counts) > 1 or (count, count) in map(np.shape, found.values())
        ):
            raise InputError(
                f"the items of {listed(found)} could be rows or columns. Say which, as in "
                "--set dataset.items=rows"
            )

        def is_turned(array: Array) -> bool:
            return array.shape[-1] == count and (len(array) != count or self.items == "columns")

        return [array.T if is_turned(array) else array for array in found.values()]

    def _joined(self, keys: Sequence[str]) -> tuple[list[Array], dict[str, Sequence[int]]]:
        """Each split's own arrays end to end, and the positions that it got."""
        pattern = re.escape(keys[0]).replace(r"\*", "(.+)")
        names = [found[1] for key in self.arrays if (found := re.fullmatch(pattern, key))]
        if not names:
            raise InputError(f"holds {listed(self.arrays)}, and nothing like {keys[0]}")
        wanted = self._named_parts()
        names = (
            [name for name in names if name in wanted] if wanted <= set(names) and wanted else names
        )
        pieces = [self._in_rows([key.replace("*", n) for key in keys]) for n in names]
        for key, own in zip(keys, zip(*pieces, strict=True), strict=True):
            if len({piece.shape[1:] for piece in own}) > 1:
                raise InputError(f"the arrays {key} differ in their number of dimensions")
        ends = np.cumsum([0, *(len(piece[0]) for piece in pieces)]).tolist()
        joined = [np.concatenate(own) for own in zip(*pieces, strict=True)]
        return joined, {name: range(ends[n], ends[n + 1]) for n, name in enumerate(names)}

    def _named_parts(self) -> set[str]:
        given = (self.splits or {}).values()
        return {name for names in given for name in as_list(names)}

    def _indexed(self, taken: Sequence[str], count: int) -> dict[str, Sequence[int]]:
        """The positions that each array of indices, or each mask, picks."""
        vectors = [k for k, array in self.arrays.items() if array.ndim < 2 and k not in taken]
        found = [key for key in vectors if kind_of(key) and not names_labels(key)]
        keys = found if self.splits is None else sorted(self._named_parts())
        parts: dict[str, Sequence[int]] = {}
        indices = {}
        for key in keys:
            values = np.atleast_1d(_array(self.arrays, key))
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


def _named_splits(arrays: Mapping[str, Array], count: int) -> dict[str, Sequence[int]]:
    """The positions of each value of an array that is called "split"."""
    for key, array in arrays.items():
        if key.rpartition(".")[2].lower() in ("split", "splits", "set") and array.shape == (count,):
            names = np.strings.lower(as_classes(key, array).astype(np.str_))
            return {
                name: np.flatnonzero(names == name).tolist() for name in np.unique(names).tolist()
            }
    return {}


def _array(arrays: Mapping[str, Array], key: str) -> Array:
    if key not in arrays:
        raise InputError(unknown("key", key, arrays))
    return arrays[key]


def as_classes(key: str, labels: Array) -> Array:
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
