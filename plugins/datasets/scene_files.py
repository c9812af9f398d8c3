"""What the readers of scene data sets share: finding files, and applying split lists."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from sketchseek import (
    IMAGE_SUFFIXES,
    VOID,
    Array,
    File,
    InputError,
    Scene,
    SceneSet,
    Source,
    TextCase,
    naming,
    photo_size,
    say_once,
    unknown,
)

from .splits import Splits, by_folder, decide, kind_of, part_in

_UNLABELLED = frozenset(
    {VOID, "background", "_background_", "__background__", "unlabeled", "unlabelled"}
)


def files_under(source: Source, folder: str, suffixes: Iterable[str]) -> dict[str, File]:
    """Files below the shallowest folders of this name, by their path without it or the suffix.

    So ``set/train/images/a.jpg`` is "train/a" beside ``set/test/images/``, and else "a".
    """
    wanted, found = set(suffixes), []
    for file in source.files:
        folders = [part.lower() for part in file.name.parts[:-1]]
        if file.suffix in wanted and folder.lower() in folders:
            found.append((folders.index(folder.lower()), file))
    top = min((depth for depth, _ in found), default=0)
    chosen = [file for depth, file in found if depth == top]
    forks = [depth for depth in range(top) if len({f.name.parts[depth] for f in chosen}) > 1]
    files: dict[str, File] = {}
    for file in chosen:
        parts = file.name.parts
        key = "/".join([*(parts[depth] for depth in forks), *parts[top + 1 : -1], file.name.stem])
        if files.setdefault(key, file) is not file:
            raise InputError(f"{file.path}: has the same name as {files[key].path}")
    return files


def has_folders(source: Source, *folders: str) -> bool:
    paths = {file.name.parts[:-1] for file in source.files}
    present = {part.lower() for path in paths for part in path}
    return all(folder.lower() in present for folder in folders)


def file_named(source: Source, *names: str) -> File | None:
    """The shallowest file with one of these names, in any letter case."""
    wanted = set(map(str.lower, names))
    matches = [file for file in source.files if file.name.name.lower() in wanted]
    return min(matches, key=lambda file: len(file.name.parts), default=None)


def paired(photos: Mapping[str, File], labels: Mapping[str, File]) -> list[tuple[str, File, File]]:
    for these, those, partner in ((photos, labels, "label map"), (labels, photos, "photo")):
        for name, file in these.items():
            if name not in those:
                raise InputError(f"{file.path}: has no {partner} of the same name")
    return [(name, photo, labels[name]) for name, photo in photos.items()]


def sized_like(photo: File, labels: Array, origin: File) -> Array:
    width, height = photo_size(photo)
    if labels.shape != (height, width):
        size = f"{labels.shape[1]} × {labels.shape[0]}"
        hint = " (was one of them turned?)" * (labels.shape == (width, height))
        raise InputError(f"{origin.path}: is {size}, and its photo is {width} × {height}{hint}")
    return labels


def is_unlabelled(name: str) -> bool:
    return name.lower() in _UNLABELLED


def read_class_list(file: File) -> list[str]:
    """Line n names the value n. A blank first line is void, and any other is ambiguous."""
    names = [line.strip() for line in file.read_text().rstrip().split("\n")]
    if names == [""]:
        raise InputError(f"{file.path}: is empty")
    if not names[0] and not any(map(is_unlabelled, names)):
        say_once(f"{file.path}: the first line is blank, so 0 is unlabelled and 1 is {names[1]!r}")
        names[0] = VOID
    if "" in names:
        raise InputError(f"{file.path}:{names.index('') + 1}: is blank; write `void` or remove it")
    return [VOID if name.lower() == VOID else name for name in names]


def list_key(name: str) -> str:
    """A name from a list, however it was typed: any slash, any form of accent, no suffix."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).strip('"').replace("\\", "/"))
    return (path.with_suffix("") if path.suffix.lower() in IMAGE_SUFFIXES else path).as_posix()


def _finder(scenes: Sequence[Scene]) -> Callable[[str], Scene]:
    """Look scenes up by name, with or without their folders and suffixes."""
    by_name = {unicodedata.normalize("NFC", scene.name): scene for scene in scenes}
    by_stem = defaultdict(list)
    for name in by_name:
        by_stem[name.rpartition("/")[2]].append(name)

    def find(given: str) -> Scene:
        key = list_key(given)
        if exact := by_name.get(given) or by_name.get(key):
            return exact
        names = by_stem.get(key.rpartition("/")[2], [])
        names = [name for name in names if key.endswith(f"/{name}")] or names
        if len(names) > 1:
            raise InputError(f"{given!r} could be {names[0]} or {names[1]}; give its folder too")
        if not names:
            raise InputError(unknown("photo", given, by_name))
        return by_name[names[0]]

    return find


def listed(scenes: Sequence[Scene], file: File) -> list[Scene]:
    """The scenes that a list file names, each once."""
    lines = file.read_lines()
    with naming(file.path):
        return list(dict.fromkeys(map(_finder(scenes), lines)))


def split_lists(source: Source) -> dict[str, File]:
    """The shallowest files that are named like ``train.txt`` or ``val_list.txt``, by stem."""

    def is_list(file: File) -> bool:
        stem = re.sub(r"(?i)[-_ ]?(list|ids|split)$", "", file.name.stem)
        return bool(stem) and part_in(stem) == stem.replace("_", "-")

    lists = [file for file in source.files if file.suffix == ".txt" and is_list(file)]
    top = min((len(file.name.parts) for file in lists), default=0)
    return named_lists(file for file in lists if len(file.name.parts) == top)


def named_lists(files: Iterable[File]) -> dict[str, File]:
    lists: dict[str, File] = {}
    for file in files:
        if lists.setdefault(file.name.stem, file) is not file:
            raise InputError(f"{file.path}: has the same name as {lists[file.name.stem].path}")
    return lists


def listed_parts(
    source: Source, scenes: Sequence[Scene], own: Mapping[str, Sequence[Scene]] | None = None
) -> Mapping[str, Sequence[Scene]]:
    """The scenes of each list, or else the layout's ``own`` parts, or else those of each folder."""
    lists = {name: listed(scenes, file) for name, file in split_lists(source).items()}
    own = own or by_folder((scene, scene.name) for scene in scenes)
    if lists and len(own) > 1 and all(kind_of(name) == "train" for name in lists):
        return {part: own[part] for part in own if kind_of(part) in ("validation", "test")} | lists
    return lists or own


def scene_set(
    source: Source,
    classes: Sequence[str],
    scenes: Sequence[Scene],
    description: str | None = None,
    attributes: Sequence[str] = (),
    *,
    parts: Mapping[str, Sequence[Scene]] | None = None,
    splits: Splits = None,
) -> SceneSet:
    """Split scenes by their ``parts``, which by default are ``listed_parts``.

    A test split is halved into database and queries, as in Siddiquie 2014, unless the set has one
    of those.
    """
    if not scenes:
        raise InputError(f"{source.path}: holds no labelled photos")
    parts = parts or listed_parts(source, scenes)
    roles = decide(source.path, parts, splits, scenes, lambda scene: scene.name)
    train, test = roles.get("train", roles.get("", [])), roles.get("test", [])
    database, queries = roles.get("database", test), roles.get("queries", test)
    if database is queries:
        database, queries = test[::2], test[1::2]
    for scene in filter(set(database).__contains__, train):
        raise InputError(f"{source.path}: {scene.name} is listed both for training and for testing")
    texts = file_named(source, "text_queries.jsonl")
    cases = _text_cases(texts, scenes, set(database)) if texts else []
    description = description or source.path.resolve().name
    return SceneSet(classes, train, database, queries, cases, attributes, description)


def _text_cases(file: File, scenes: Sequence[Scene], database: set[Scene]) -> list[TextCase]:
    cases, find = [], _finder(scenes)
    for place, record in file.read_json_lines():
        text, names = record.get("text"), record.get("relevant")
        with naming(place):
            if not (isinstance(text, str) and isinstance(names, list)):
                raise InputError('needs "text" and a list of names, "relevant"')
            relevant = [find(str(name).strip()) for name in names]
            if strangers := [scene.name for scene in relevant if scene not in database]:
                raise InputError(f"{strangers[0]} is not in database.txt")
        cases.append(TextCase(text, frozenset(scene.name for scene in relevant)))
    return cases
