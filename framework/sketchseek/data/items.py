"""A table of things to search, to search with and to learn from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from sketchseek.data.arrays import Array
from sketchseek.data.scenes import LabelMap, SceneSet
from sketchseek.errors import InputError, unknown

SPLITS = ("train", "test", "database", "queries", "")


def _names(names: Iterable[str]) -> frozenset[str]:
    return frozenset(names)


@attrs.frozen
class Judgement:
    """The names of the items that answer a query, and of those too borderline to count."""

    relevant: frozenset[str] = attrs.field(converter=_names)
    ignored: frozenset[str] = attrs.field(converter=_names, default=frozenset())
    type: str = ""


def _texts(values: ArrayLike | None) -> Array | None:
    return None if values is None else np.asarray(values, np.str_)


def _labels(values: ArrayLike | None) -> Array | None:
    return np.asarray(values) > 0 if np.ndim(values) == 2 else _texts(values)  # type: ignore[arg-type]


def as_flags(labels: Array) -> Array:
    """Labels as a matrix of flags, ``(n, classes)``."""
    return labels if labels.ndim == 2 else np.asarray(labels[:, None] == np.unique(labels))


@attrs.frozen(eq=False, repr=False)
class ItemSet:
    """Items, each seen in one or more views. Every attribute but the last has a row for each.

    Attributes
    ----------
    views : {name: sequence}
        A 2-D array under any name holds given features. Otherwise the name says what an entry is:
        "image" a uint8 RGB photo, "sketch" a Sketch, "text" a string, and "layout" a LabelMap or
        ``{"regions": [...]}``. An entry may be a function that reads it, or None where the item
        lacks the view. The first view is the one that is searched by default.
    labels : array or None
        One class for each item, or a matrix of flags, ``(n, classes)``.
    splits : array or None
        The data's own split: "train", "test", "database", "queries", or "" for none.
    pairs : array or None
        Items with equal values belong together, such as a photo and the sketches drawn from it.
        By default an item is paired only with its own other views.
    judgements : sequence or None
        A Judgement for each item that is a query with given answers, and None for the others.
    """

    views: Mapping[str, Sequence[Any] | Array]
    labels: Array | None = attrs.field(default=None, converter=_labels)
    names: Array | None = attrs.field(default=None, converter=_texts)
    splits: Array | None = attrs.field(default=None, converter=_texts)
    pairs: Array | None = attrs.field(default=None, converter=_texts)
    judgements: Sequence[Judgement | None] | None = None
    description: str = "items in memory"

    def __attrs_post_init__(self) -> None:
        sizes = {name: len(rows) for name, rows in (*self.views.items(), *self._rows().items())}
        if not self.views or len(set(sizes.values())) > 1:
            raise InputError(f"{self.description}: needs views of equal lengths, and has {sizes}")
        for split in set(() if self.splits is None else self.splits.tolist()) - set(SPLITS):
            raise InputError(f"{self.description}: {unknown('split', split, SPLITS[:-1])}")

    def _rows(self) -> dict[str, Any]:
        columns = ("labels", "names", "splits", "pairs", "judgements")
        return {name: rows for name in columns if (rows := getattr(self, name)) is not None}

    def __len__(self) -> int:
        return len(next(iter(self.views.values())))

    def __repr__(self) -> str:
        return f"ItemSet({self.description!r}, {len(self)} items, views {list(self.views)})"

    @classmethod
    def of_scenes(cls, data: SceneSet) -> Self:
        """Each scene as a photo with its label map, and then each text query."""
        scenes, texts = [*data.train, *data.database, *data.queries], data.texts
        maps = [LabelMap(scene, data.classes, data.attributes) for scene in scenes]
        no_scenes, no_texts = [None] * len(scenes), [None] * len(texts)
        sizes = len(data.train), len(data.database), len(data.queries) + len(texts)
        return cls(
            {
                "image": [*(scene.photo for scene in scenes), *no_texts],
                "layout": [*maps, *no_texts],
                "text": [*no_scenes, *(case.text for case in texts)],
            },
            names=[*(scene.name for scene in scenes), *(case.text for case in texts)],
            splits=np.repeat(["train", "database", "queries"], sizes),
            judgements=[*no_scenes, *(Judgement(case.relevant) for case in texts)],
            description=data.description,
        )

    def is_features(self, view: str) -> bool:
        entries = self.views.get(view)
        return isinstance(entries, np.ndarray) and entries.ndim == 2

    def having(self, view: str) -> Array:
        """Whether each item has a view."""
        entries = self.views.get(view)
        if entries is None or isinstance(entries, np.ndarray):
            return np.full(len(self), entries is not None)
        return np.array([entry is not None for entry in entries], np.bool_)

    def read(self, view: str, on_read: Callable[[], None] = lambda: None) -> Sequence[Any]:
        """A view's entries, each read when it is asked for."""
        entries: Any = self.views[view]
        return (
            cast(Sequence[Any], entries) if self.is_features(view) else _OnDemand(entries, on_read)
        )

    def identifiers(self) -> Array:
        """The items' names, or else their positions as text."""
        return np.arange(len(self)).astype(np.str_) if self.names is None else self.names

    def training(self) -> Self:
        """The items that may be learned from: the split "train", or else those in no split."""
        if self.splits is None:
            return self
        return self.subset(self.splits == ("train" if "train" in self.splits else ""))

    def subset(self, selection: ArrayLike) -> Self:
        """The items picked by a list of positions or by a boolean mask. They keep their names."""
        chosen = np.arange(len(self))[np.asarray(selection, None if np.size(selection) else int)]

        def picked(rows: Any) -> Any:
            return rows[chosen] if isinstance(rows, np.ndarray) else [rows[n] for n in chosen]

        rows = {"names": chosen} | {name: picked(own) for name, own in self._rows().items()}
        return attrs.evolve(self, views={v: picked(own) for v, own in self.views.items()}, **rows)


@attrs.frozen
class _OnDemand(Sequence[Any]):
    entries: Sequence[Any]
    on_read: Callable[[], None]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        entry = self.entries[index]
        self.on_read()
        return entry() if callable(entry) else entry
