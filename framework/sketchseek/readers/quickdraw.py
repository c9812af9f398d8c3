"""Read Quick Draw's files as streams: ndjson (raw or simplified), binary, and NumPy bitmaps."""

import re
import struct
from collections.abc import Callable, Iterator
from itertools import count
from typing import IO
from urllib.parse import unquote

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.data.sketch import MAX_POINTS, Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.source import File

type Drawings = Iterator[tuple[Sketch, str]]

# Key, country, whether the game recognised it, time, and the number of strokes.
_RECORD = struct.Struct("<Q2s?IH")
_BITMAP_SIDE = 28
# A browser puts the folders of the address in front of the name.
_FOLDERS = re.compile(r"^full[_/-](raw|simplified|binary|numpy_bitmap)[_/-]")
#: The name, less its suffix, of a drawing that the web app collected.
COLLECTED = re.compile(r"\d{8}T\d{12}-[0-9a-f]{8}")


def _read_ndjson(file: File) -> Drawings:
    # People rename the folders of collected drawings, and move drawings between them.
    folder = file.name.parent.name if COLLECTED.fullmatch(file.name.stem) else ""
    for name, record in file.read_json_lines():
        with naming(name):
            try:
                # A raw stroke has a third row, of times.
                strokes = [
                    np.array([stroke[0], stroke[1]], float).T for stroke in record["drawing"]
                ]
            except (LookupError, TypeError, ValueError, OverflowError) as error:
                raise InputError(
                    'needs "drawing": a list of strokes, each [[x, ...], [y, ...]] of equal length'
                ) from error
            sketch = Sketch.from_strokes(strokes, name)
        word = folder or record.get("word")
        yield sketch, _category(file) if word is None else str(word).strip()


def _read_binary(file: File) -> Drawings:
    category = _category(file)
    with file.open() as stream:
        for number in count(1):
            name = f"{file.path}:{number}"
            first = stream.read(1)
            if not first and number > 1:
                return
            with naming(name):
                sketch = Sketch.from_strokes(_binary_strokes(first, stream), name)
            yield sketch, category


def _binary_strokes(first: bytes, stream: IO[bytes]) -> list[Array]:
    _, country, _, _, stroke_count = _RECORD.unpack(first + _take(stream, _RECORD.size - 1))
    # The format has no signature, so this is what tells it from any other .bin file.
    if not country.isalpha():
        raise InputError("is not a drawing in Quick Draw's binary format")
    strokes: list[Array] = []
    points = 0
    while len(strokes) < stroke_count and points <= MAX_POINTS:
        length = int.from_bytes(_take(stream, 2), "little")
        strokes.append(np.frombuffer(_take(stream, 2 * length), np.uint8).reshape(2, length).T)
        points += length
    return strokes


def _read_bitmaps(file: File) -> Drawings:
    category = _category(file)
    with file.open() as stream:
        with naming(file.path):
            rows = _bitmap_count(stream)
        for number in range(1, rows + 1):
            name = f"{file.path}:{number}"
            with naming(name):
                pixels = np.frombuffer(_take(stream, _BITMAP_SIDE**2), np.uint8)
                sketch = Sketch.from_image(255 - pixels.reshape(_BITMAP_SIDE, -1), name)
            yield sketch, category


def _bitmap_count(stream: IO[bytes]) -> int:
    try:
        np.lib.format.read_magic(stream)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    except Exception as error:  # numpy has no one error for a damaged header
        raise InputError(f"is not a NumPy file: {error}") from error
    is_bitmaps = shape[1:] in ((_BITMAP_SIDE**2,), (_BITMAP_SIDE,) * 2) and shape[0] > 0
    if not is_bitmaps or dtype != np.uint8 or by_column:
        raise InputError(
            f"holds {dtype} of the shape {shape}; Quick Draw bitmaps are rows of 784 uint8"
        )
    return shape[0]


def _take(stream: IO[bytes], size: int) -> bytes:
    content = stream.read(size)
    if len(content) < size:
        raise InputError("the file ends in the middle of this drawing")
    return content


def _category(file: File) -> str:
    return _FOLDERS.sub("", unquote(file.name.stem))


# Each gives drawings named ``path:number``, with the word that their author was asked to draw.
QUICKDRAW_READERS: dict[str, Callable[[File], Drawings]] = {
    ".ndjson": _read_ndjson,
    ".bin": _read_binary,
    ".npy": _read_bitmaps,
}
