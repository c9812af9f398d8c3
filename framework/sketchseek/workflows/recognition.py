"""Name sketches."""

import os

from sketchseek.readers.sketches import SketchLike
from sketchseek.recognition.recognizer import Recognition, Recognizer, open_recognizer

type PathLike = str | os.PathLike[str]


def recognize(
    *inputs: SketchLike, model: Recognizer | PathLike | None = None, top: int = 5
) -> list[Recognition]:
    """Name the sketches in files, folders, zips, pictures or lists of strokes."""
    return open_recognizer(model).recognize(*inputs, top=top)
