"""What the folders above a file say of it: its class, its split, and photo or sketch."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence

import attrs

from sketchseek import File, InputError, Source

from .splits import Splits, decide, in_order, kind_of, name_parts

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
    folders = [file.name.parts[:-1] for file in files]
    found = _places(set(folders))
    return [found[folder] for folder in folders]


def _places(folders: Collection[_Folder]) -> dict[_Folder, Place]:
    depths = range(max(map(len, folders), default=0))
    levels = [{folder[depth] for folder in folders if len(folder) > depth} for depth in depths]
    views = [d for d in depths if {_VIEWS.get(n.lower()) for n in levels[d]} == {"image", "sketch"}]
    # With nothing below them, "photo" and "sketch" are two classes.
    views = views[: len(depths) > 1]
    parts = [depth for depth in depths if name_parts(levels[depth])]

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
    source: Source, files: Sequence[File], given: Splits
) -> tuple[list[File], list[Place], list[str] | None]:
    """The files that are used, with the place and the split of each."""
    where, parts = places(files), defaultdict(list)
    for position, place in enumerate(where):
        parts[place.part].append(position)
    used, splits = in_order(decide(source.path, parts, given))
    trained = {place.label for place in where if kind_of(place.part) == "train"}
    for part in {where[position].part for position in used} if len(trained) > 1 else ():
        # As in val/images/, where the classes are in some other file.
        labels = {where[position].label for position in parts[part]}
        if len(labels) == 1 and labels.isdisjoint({*trained, ""}):
            raise InputError(
                f"{source.path}: {part} has no folder for each class. Sort its files, or leave it "
                "out with the key `splits`."
            )
    return [files[n] for n in used], [where[n] for n in used], splits


def label_of(file: File, place: Place) -> str:
    if not place.label:
        raise InputError(f"{file.path}: has no category; move it into a category's sub-folder")
    return place.label


def short_names(files: Sequence[File]) -> list[str]:
    """Without the folders that all share, so that a zip and its folder give the same names."""
    names = [str(file.name).lstrip("/") for file in files]
    shared = posixpath.commonpath({name.rpartition("/")[0] for name in names})
    return [name[len(shared) :].lstrip("/") for name in names]
