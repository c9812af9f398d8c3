"""What the readers of scene data sets share: finding files, and applying split lists."""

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
    unknown,
)


def files_under(source: Source, folder: str, suffixes: Iterable[str]) -> dict[str, File]:
    """Files below the shallowest folder of this name, by their path from it without the suffix."""
    wanted, found = set(suffixes), []
    for file in source.files:
        folders = [part.lower() for part in file.name.parts[:-1]]
        if file.suffix in wanted and folder.lower() in folders:
            found.append((folders.index(folder.lower()) + 1, file))
    top = min((depth for depth, _ in found), default=0)
    files: dict[str, File] = {}
    for depth, file in found:
        if depth == top:
            key = PurePosixPath(*file.name.parts[depth:]).with_suffix("").as_posix()
            if files.setdefault(key, file) is not file:
                raise InputError(f"{file.path}: has the same name as {files[key].path}")
    return files


def has_folders(source: Source, *folders: str) -> bool:
    present = {part.lower() for file in source.files for part in file.name.parts[:-1]}
    return all(folder.lower() in present for folder in folders)


def file_named(source: Source, *names: str) -> File | None:
    """The shallowest file with one of these names, in any letter case."""
    matches = [file for file in source.files if file.name.name.lower() in map(str.lower, names)]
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


def read_class_list(file: File) -> list[str]:
    """Line n names the value n, so a blank line among the names is ambiguous."""
    names = [line.strip() for line in file.read_text().strip().split("\n")]
    if names == [""]:
        raise InputError(f"{file.path}: is empty")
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


def listed(scenes: Sequence[Scene], file: File | None) -> list[Scene]:
    """The scenes that a list file names, each once."""
    if file is None:
        return []
    lines = file.read_lines()
    with naming(file.path):
        return list(dict.fromkeys(map(_finder(scenes), lines)))


def scene_set(
    source: Source,
    classes: Sequence[str],
    scenes: Sequence[Scene],
    description: str | None = None,
    attributes: Sequence[str] = (),
    *,
    train: Sequence[Scene] | None = None,
    test: Sequence[Scene] = (),
) -> SceneSet:
    """Split scenes by ``train.txt``, ``database.txt`` and ``queries.txt``, where those exist.

    A set with an official ``test`` split has that halved into database and queries instead, as in
    Siddiquie 2014.
    """
    if not scenes:
        raise InputError(f"{source.path}: holds no labelled photos")
    database, queries = list(test[::2]), list(test[1::2])
    if not test:
        database = listed(scenes, file_named(source, "database.txt"))
        queries = listed(scenes, file_named(source, "queries.txt"))
    held_out = {*database, *queries}
    if train is None:
        train_list = file_named(source, "train.txt")
        train = (
            listed(scenes, train_list) if train_list else [s for s in scenes if s not in held_out]
        )
    if leaked := [scene.name for scene in train if scene in held_out]:
        raise InputError(f"{source.path}: {leaked[0]} is listed both for training and for testing")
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
