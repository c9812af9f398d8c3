"""Sketches in one sub-folder for each category, or in Quick Draw files."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    SKETCH_SUFFIXES,
    Array,
    Count,
    File,
    InputError,
    Sketch,
    SketchSet,
    Source,
    component,
    find_folder_or_zip,
    parallel_map,
    read_sketch_file,
    sketch_files,
)

from .locations import AtPath
from .scene_files import list_key

# The other sketch files are Quick Draw's, which name their own category.
_PICTURES = IMAGE_SUFFIXES | {".svg"}


@component
class SketchFolder(AtPath):
    """A folder or zip with one sub-folder for each category, or with Quick Draw files.

    A published split of ``NAME`` or ``NAME.zip`` goes beside it in ``NAME-folds/``: one
    ``test*.txt`` for each fold, which lists its sketches as ``category/file``.

    Parameters
    ----------
    limit : int or None
        Read at most this many drawings from each Quick Draw file.
    """

    limit: Count | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        return int(any(file.suffix in SKETCH_SUFFIXES for file in source.files))

    def sources(self) -> list[Path]:
        [path] = super().sources()
        name = path.resolve().name if path.is_dir() else path.resolve().stem
        folds = find_folder_or_zip(path.absolute().parent / f"{name}-folds")
        return [path, folds] if folds else [path]

    def load(self) -> SketchSet:
        path, *folds = self.sources()
        files = sketch_files(Source(path))
        return read_labelled(files, path.resolve().name, folds, self.limit)


def read_labelled(
    files: list[File], description: str, folds: Sequence[Path] = (), limit: int | None = None
) -> SketchSet:
    """Read sketches, and name each by its Quick Draw word or else by its folder."""
    depth = _category_depth(files)

    def read(file: File) -> list[tuple[Sketch, str]]:
        parts = file.name.parts
        if file.suffix not in _PICTURES:
            return [(sketch, str(word)) for sketch, word in read_sketch_file(file, limit)]
        if len(parts) <= depth + 1:
            raise InputError(f"{file.path}: has no category; move it into a category's sub-folder")
        return [(sketch, parts[depth]) for sketch, _ in read_sketch_file(file)]

    pairs = [pair for some in parallel_map(read, files, label="Reading sketches") for pair in some]
    sketches, labels = zip(*pairs, strict=True)
    return SketchSet(
        sketches, labels, description, _read_folds(folds[0], sketches) if folds else None
    )


def _category_depth(files: list[File]) -> int:
    """How many wrapping folders, such as ``png/``, lie above the categories."""
    folders = {file.name.parts[:-1] for file in files if file.suffix in _PICTURES}
    levels = list(zip(*folders, strict=False))
    forks = [depth for depth, names in enumerate(levels) if len(set(names)) > 1]
    return forks[0] if forks else max(len(levels) - (len(folders) == 1), 0)


def _read_folds(path: Path, sketches: tuple[Sketch, ...]) -> Array:
    def key(name: str) -> tuple[str, str]:
        location = PurePosixPath(list_key(name))
        return location.parent.name, location.name.removesuffix(".svg")

    lists = [file for file in Source(path).files if fnmatch(file.name.name.lower(), "test*.txt")]
    fold_of: dict[tuple[str, str], int] = {}
    for fold, file in enumerate(lists):
        for line in file.read_lines():
            if fold_of.setdefault(key(line), fold) != fold:
                raise InputError(f"{file.path}: {line} is also tested in an earlier fold")
    for sketch in sketches:
        if key(sketch.name) not in fold_of:
            raise InputError(f"{path}: no test*.txt in it lists {sketch.name}")
    return np.array([fold_of[key(sketch.name)] for sketch in sketches])
