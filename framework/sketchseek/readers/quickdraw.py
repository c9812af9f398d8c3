"""Read Quick Draw's ndjson, raw or simplified: one drawing a line."""

import json
from collections.abc import Iterator

import numpy as np

from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError, naming
from sketchseek.readers.source import File


def read_quickdraw(file: File) -> Iterator[tuple[Sketch, str | None]]:
    """Each drawing, named ``path:line``, with the word that its author was asked to draw."""
    for number, line in enumerate(file.read_text().split("\n"), 1):
        if not line.strip():
            continue
        name = f"{file.path}:{number}"
        with naming(name):
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"is not one JSON object on one line: {error}") from error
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
