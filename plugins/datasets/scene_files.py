"""What the readers of scene data sets share: finding files, and applying split lists."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from sketchseek import (
    IMAGE_SUFFIXES,
    Array,
    File,
    InputError,
    Scene,
    SceneSet,
    Source,
    TextCase,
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
        raise InputError(f"{origin.path}: is {size}, and its photo is {width} × {height}")
    return labels


def read_class_list(file: File) -> list[str]:
    """Line n names the value n, so a blank line among the names is ambiguous."""
    names = [line.strip() for line in file.read_text().strip().split("\n")]
    if "" in names:
        raise InputError(f"{file.path}:{names.index('') + 1}: is blank; write `void` or remove it")
    return names


def without_suffix(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    return (path.with_suffix("") if path.suffix.lower() in IMAGE_SUFFIXES else path).as_posix()


def listed(scenes: Sequence[Scene], file: File | None) -> list[Scene]:
    """The scenes that a list file names, with or without their folders and suffixes."""
    by_name = {scene.name: scene for scene in scenes}
    by_stem: dict[str, Scene | None] = {}
    for name, scene in by_name.items():
        stem = name.rpartition("/")[2]
        by_stem[stem] = None if stem in by_stem else scene
    chosen = []
    for line in file.read_lines() if file else ():
        name = without_suffix(line)
        found = by_name.get(line) or by_name.get(name) or by_stem.get(name.rpartition("/")[2])
        if file and found is None:
            raise InputError(f"{file.path}: {unknown('photo', line, by_name)}")
        chosen += [found] if found else []
    return list(dict.fromkeys(chosen))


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
    cases = _text_cases(texts, {scene.name for scene in database}) if texts else []
    description = description or source.path.resolve().name
    return SceneSet(classes, train, database, queries, cases, attributes, description)


def _text_cases(file: File, database: set[str]) -> list[TextCase]:
    cases = []
    for place, record in file.read_json_lines():
        try:
            names = [n if n in database else without_suffix(n) for n in record["relevant"]]
            cases.append(TextCase(str(record["text"]), frozenset(names)))
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError(f'{place}: needs "text" and a list of names, "relevant"') from error
        if strangers := set(names) - database:
            raise InputError(f"{place}: {min(strangers)} is not in database.txt")
    return cases
