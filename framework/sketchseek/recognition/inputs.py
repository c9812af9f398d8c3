"""Read what a recogniser is asked about: sketches, photos or feature vectors."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, chain
from typing import Any

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import IMAGE_SUFFIXES
from sketchseek.readers.photos import photo_in_memory, read_photo
from sketchseek.readers.sketches import read_sketches, sketch_files, stream_sketches
from sketchseek.readers.source import File, Source
from sketchseek.recognition.examples import PLURALS, Form
from sketchseek.runtime.threads import parallel_map

type Read = tuple[str, Any] | InputError


def read_inputs(inputs: Sequence[Any], form: Form) -> Iterator[Read]:
    """Each item after its name, or a file's error. A path that is not there is refused first."""
    given = [Source(item) if isinstance(item, str | os.PathLike) else item for item in inputs]
    streams = [
        _in_files(_files(one, form), form) if isinstance(one, Source) else _in_memory(one, form)
        for one in given
    ]
    return chain.from_iterable(streams)


def _files(source: Source, form: Form) -> list[File]:
    if form == "sketch":
        return sketch_files(source)
    suffixes = IMAGE_SUFFIXES if form == "image" else {".npy"}
    files = [file for file in source.files if file.suffix in suffixes or source.is_single_file]
    if not files:
        raise InputError(f"{source.path}: holds no {PLURALS[form]} ({' '.join(sorted(suffixes))})")
    return files


def _in_files(files: Sequence[File], form: Form) -> Iterator[Read]:
    def attempt(file: File) -> Sequence[Read]:
        try:
            if form == "image":
                return [(file.path, read_photo(file))]
            content = io.BytesIO(file.read_bytes())
            with naming(file.path):
                rows = _rows(lambda: np.load(content, allow_pickle=False))
            return [(f"{file.path}:{number}", row) for number, row in enumerate(rows, 1)]
        except InputError as error:
            return [error]

    if form == "sketch":
        yield from (s if isinstance(s, InputError) else (s.name, s) for s in stream_sketches(files))
    else:
        for some in batched(files, 64, strict=False):
            yield from chain.from_iterable(parallel_map(attempt, some))


def _in_memory(item: Any, form: Form) -> Sequence[Read]:
    if form == "sketch":
        return [(sketch.name, sketch) for sketch in read_sketches(item)]
    if isinstance(item, Sketch):
        raise InputError(f"the model was trained on {PLURALS[form]}, and this is a sketch")
    return [("", one) for one in ([_photo(item)] if form == "image" else _rows(lambda: item))]


def _photo(item: Any) -> Array:
    return photo_in_memory(item, "a photo must be a path, a Pillow image or a uint8 array")


def _rows(read: Callable[[], Any]) -> Array:
    try:
        return np.atleast_2d(np.asarray(read(), np.float64))
    except (TypeError, ValueError, EOFError) as error:
        raise InputError("features must be an array of numbers, or a .npy file of one") from error
