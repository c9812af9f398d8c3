"""What the folders above a file say of it: its class, its split, and photo or sketch."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence

import attrs

from sketchseek import File, InputError, Source

from .splits import Splits, decide, in_order, kind_of, part_depths

#: These name their own category.
QUICK_DRAW = frozenset({".ndjson", ".bin", ".npy"})
_VIEWS = {
    **dict.fromkeys(("photo", "photos", "image", "images"), "image"),
    **dict.fromkeys(("sketch", "sketches", "drawing", "drawings"), "sketch"),
}

type _Folder = tuple[str, ...]


@attrs.frozen
class Place:
    """``view`` is "image" or "sketch" only where both lie side by side. Any may be empty."""

    view: str = ""
    part: str = ""
    label: str = ""


def places(files: Sequence[File]) -> list[Place]:
    """The folders may come in any order, and under wrappers such as ``png/``."""
    keys = [(file.suffix in QUICK_DRAW, file.name.parts[:-1]) for file in files]
    found = {
        own: _places({folder for kind, folder in keys if kind == own}) for own in (False, True)
    }
    return [found[kind][folder] for kind, folder in keys]


def _places(folders: Collection[_Folder]) -> dict[_Folder, Place]:
    depths = range(max(map(len, folders), default=0))
    levels = [{folder[depth] for folder in folders if len(folder) > depth} for depth in depths]
    views = [d for d in depths if {_VIEWS.get(n.lower()) for n in levels[d]} == {"image", "sketch"}]
    # With nothing below them, "photo" and "sketch" are two classes.
    views = views[: len(depths) > 1]
    parts = part_depths(folders, below=1)

    def at(folder: _Folder, among: Sequence[int]) -> str:
        return folder[among[0]] if among and among[0] < len(folder) else ""

    rest: dict[str, dict[_Folder, _Folder]] = defaultdict(dict)
    for folder in folders:
        below = tuple(name for depth, name in enumerate(folder) if depth not in (*views, *parts))
        rest[_VIEWS.get(at(folder, views).lower(), "")][folder] = below
    return {
        folder: Place(view, at(folder, parts), at(below, [depth]))
        for view, own in rest.items()
        for depth in [_class_depth(set(own.values()))]
        for folder, below in own.items()
    }


def _class_depth(folders: Collection[_Folder]) -> int:
    """Classes are at the first level with several folders, or else at the last."""
    deepest = max(map(len, folders))
    forks = (d for d in range(deepest) if len({f[d] for f in folders if len(f) > d}) > 1)
    return next(forks, max(deepest - 1, 0))


def split_files(
    source: Source, rows: Sequence[tuple[File, Place]], given: Splits
) -> tuple[list[tuple[File, Place]], list[str] | None]:
    """The files that are used, and the split of each."""
    parts, labels = defaultdict(list), defaultdict(set)
    for position, (file, place) in enumerate(rows):
        parts[place.part].append(position)
        labels[place.part].add("" if file.suffix in QUICK_DRAW else place.label)
    used, splits = in_order(decide(source.path, parts, given, name=lambda n: str(rows[n][0].name)))
    trained = {label for part in parts if kind_of(part) == "train" for label in labels[part]}
    for part in {rows[position][1].part for position in used} if len(trained) > 1 else ():
        # As in val/images/, whose classes are in some other file.
        if len(labels[part]) == 1 and labels[part].isdisjoint({*trained, ""}):
            raise InputError(
                f"{source.path}: {part} has none of the classes that train. Give it a folder for "
                "each class, or leave it out with the key `splits`."
            )
    return [rows[position] for position in used], splits


def label_of(file: File, place: Place) -> str:
    if not place.label:
        raise InputError(f"{file.path}: has no category; move it into a category's sub-folder")
    return place.label


def short_names(files: Sequence[File]) -> list[str]:
    """Without the folders that all share, so that a zip and its folder give the same names."""
    names = [str(file.name).lstrip("/") for file in files]
    shared = posixpath.commonpath({name.rpartition("/")[0] for name in names})
    return [name[len(shared) :].lstrip("/") for name in names]
