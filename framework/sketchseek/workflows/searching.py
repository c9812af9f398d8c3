"""Search an index."""

import os
from typing import Any

from sketchseek.photo_index.searching import Answer, PhotoIndex
lazy from sketchseek.recognition.recognizer import Recognizer

type PathLike = str | os.PathLike[str]


def search(
    text: str | None = None,
    *,
    index: PathLike,
    recognizer: Recognizer | PathLike | None = None,
    **query: Any,
) -> Answer:
    """Open an index for one :meth:`PhotoIndex.search`. For several, keep a ``PhotoIndex``."""
    return PhotoIndex(index, recognizer).search(text, **query)
