"""Read Quick Draw's ndjson, raw or simplified: one drawing a line."""

from collections.abc import Iterator

import numpy as np

from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.source import File


def read_quickdraw(file: File) -> Iterator[tuple[Sketch, str | None]]:
    """Each drawing, named ``path:line``, with the word that its author was asked to draw."""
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
        word = record.get("word")
        yield sketch, None if word is None else str(word)
