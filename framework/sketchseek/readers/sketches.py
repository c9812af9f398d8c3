"""Read sketches in any supported form."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.images import IMAGE_SUFFIXES, decode_image
from sketchseek.readers.quickdraw import QUICKDRAW_READERS
from sketchseek.readers.source import MAX_FILE_BYTES, File, FileLike, Source
from sketchseek.readers.svg import MAX_SVG_BYTES, SVG_SUFFIXES, read_svg
from sketchseek.runtime.threads import parallel_map

SKETCH_SUFFIXES = IMAGE_SUFFIXES | {*SVG_SUFFIXES, *QUICKDRAW_READERS}
# A JPEG is reduced while it is decoded, but not below this, at which pencil lines still show.
_PHOTO_SIDE = 1200
_FILES_AT_ONCE = 256

type SketchLike = Sketch | str | os.PathLike[str] | Image.Image | Array | Sequence[ArrayLike]


def sketch_files(source: Source) -> list[File]:
    """The files of a source that hold sketches. A file named on its own is always tried."""
    files = [f for f in source.files if f.suffix in SKETCH_SUFFIXES or source.is_single_file]
    if not files:
        raise InputError(f"{source.path}: holds no sketches ({' '.join(sorted(SKETCH_SUFFIXES))})")
    return files


def read_sketch_file(
    file: FileLike, limit: int | None = None
) -> Iterator[tuple[Sketch, str | None]]:
    """The first ``limit`` sketches in a file, each with its category if it is Quick Draw's."""
    file = File.at(file)
    if file.suffix in QUICKDRAW_READERS:
        yield from islice(QUICKDRAW_READERS[file.suffix](file), limit)
        return
    is_svg = file.suffix in SVG_SUFFIXES
    content = file.read_bytes(MAX_SVG_BYTES if is_svg else MAX_FILE_BYTES)
    with naming(file.path):
        if is_svg:
            sketch = read_svg(content, file.path)
        else:
            sketch = Sketch.from_image(decode_image(content, _PHOTO_SIDE), file.path)
    yield sketch, None


def stream_sketches(files: Iterable[File]) -> Iterator[Sketch | InputError]:
    """The files' sketches in order, a few in memory at a time. An error ends only its own file."""

    def attempt(file: File) -> Iterator[Sketch | InputError]:
        try:
            yield from (sketch for sketch, _ in read_sketch_file(file))
        except InputError as error:
            yield error

    for hold_many, alike in groupby(files, lambda file: file.suffix in QUICKDRAW_READERS):
        while some := [attempt(file) for file in islice(alike, _FILES_AT_ONCE)]:
            yield from chain.from_iterable(some if hold_many else parallel_map(list, some))


def read_sketches(*inputs: SketchLike) -> list[Sketch]:
    """Read files, folders and zips, and take in-memory drawings.

    A Pillow image or an array of pixels is a bitmap, and a list is a list of strokes. An array
    of the shape ``(n, 3)`` is sketch-rnn's offsets, and an array of objects holds many drawings.
    """
    return [sketch for item in inputs for sketch in _read(item)]


def _read(item: SketchLike) -> Iterator[Sketch]:
    if isinstance(item, Sketch):
        yield item
    elif isinstance(item, str | os.PathLike):
        for found in stream_sketches(sketch_files(Source(item))):
            if isinstance(found, InputError):
                raise found
            yield found
    elif isinstance(item, np.ndarray) and item.shape[1:] == (3,) and item.dtype != object:
        yield Sketch.from_offsets(item)
    elif isinstance(item, np.ndarray) and item.dtype == object and item.ndim == 1:
        yield from read_sketches(*item)
    elif isinstance(item, Image.Image) or (
        isinstance(item, np.ndarray) and item.shape[-1:] != (2,)
    ):
        yield Sketch.from_image(item)
    else:
        yield Sketch.from_strokes(item)
