"""Sketches in one sub-folder for each category, or in Quick Draw files."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

import numpy as np

from sketchseek import (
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

from .class_folders import QUICK_DRAW, Place, label_of, places, split_files
from .locations import AtPath
from .scene_files import list_key
from .splits import Splits


@component
class SketchFolder(AtPath):
    """A folder or zip with one sub-folder for each category, or with Quick Draw files.

    They may lie in ``train/`` and ``test/``. A ``photo/`` beside ``sketch/`` is left out.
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
        source = Source(path)
        files = sketch_files(source)
        return read_labelled(source, files, path.resolve().name, folds, self.limit, self.splits)


def read_labelled(
    source: Source,
    files: Sequence[File],
    description: str,
    folds: Sequence[Path] = (),
    limit: int | None = None,
    given: Splits = None,
) -> SketchSet:
    """Read sketches, and name each by its Quick Draw word or else by its folder."""
    drawn = [row for row in zip(files, places(files), strict=True) if row[1].view != "image"]
    rows, splits = split_files(source, drawn, given)

    def read(row: tuple[File, Place]) -> list[tuple[Sketch, str]]:
        file, place = row
        label = None if file.suffix in QUICK_DRAW else label_of(file, place)
        return [(sketch, label or str(word)) for sketch, word in read_sketch_file(file, limit)]

    found = parallel_map(read, rows, label="Reading sketches")
    sketches, labels = zip(*(pair for some in found for pair in some), strict=True)
    return SketchSet(
        sketches,
        labels,
        description,
        _read_folds(folds[0], sketches) if folds else None,
        None if splits is None else np.repeat(splits, list(map(len, found))),
    )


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
