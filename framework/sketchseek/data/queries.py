"""A search, from what the user gave to what was found."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import attrs

from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout, Region
from sketchseek.data.scenes import LabelMap
lazy from sketchseek.data.sketch import Sketch


@attrs.frozen(eq=False, kw_only=True)
class Request:
    """A query as the user gave it, with its files read. ``form`` names the attribute that is set.

    Attributes
    ----------
    text : str or None
        It can stand beside another form, and a photo should then meet both.
    image : uint8 array, (height, width, 3)
    layout : painted regions, a label map, or a Layout in the model's vocabulary
    category : str or None
        What the user says that a sketch is. It can come without the drawing.
    recognizer : () -> Recognizer
        Opens the model that names sketches.
    """

    form: str
    text: str | None = None
    image: Array | None = None
    layout: Sequence[Region] | LabelMap | Layout | None = None
    sketch: Sketch | None = None
    category: str | None = None
    recognizer: Callable[[], Any] | None = None


@attrs.frozen(eq=False)
class Query:
    """A request as a representation encoded it.

    Attributes
    ----------
    view : str
        The hasher's view that the vectors are in.
    vectors : float array, (n, d)
        A photo is as near as it is to the nearest of them.
    meaning : anything
        What the representation's own ``score`` and ``explain`` need.
    understood, notes : str and sequence of str
        How it was read, and what the user should know about that.
    """

    view: str
    vectors: Array
    meaning: Any = None
    understood: str = ""
    notes: Sequence[str] = ()


@attrs.frozen
class Match:
    """A region of a photo that answers part of a query. ``box`` is ``x0, y0, x1, y1`` in 0..1."""

    object: str
    attributes: tuple[str, ...]
    box: tuple[float, ...]
    confidence: float


@attrs.frozen
class Explanation:
    """What matched in a photo, and the parts of the query that it does not seem to meet."""

    matches: tuple[Match, ...] = ()
    missing: tuple[str, ...] = ()


@attrs.frozen
class Hit:
    """One photo, with the regions that matched and the parts of the query that it seems to lack.

    Attributes
    ----------
    id : str
        From the photo's content, so it outlasts renaming and compaction.
    copies : tuple of str
        Its other paths: links, exact copies and its RAW file.
    date : datetime
        When it was taken, or else its file's time. None in an index of format 1.
    named : tuple of str
        The words of the query that its folders, file names or keywords answered.
    """

    path: str
    score: float
    matches: tuple[Match, ...] = ()
    missing: tuple[str, ...] = ()
    id: str = ""
    copies: tuple[str, ...] = ()
    date: datetime | None = None
    named: tuple[str, ...] = ()

    @property
    def partial(self) -> bool:
        return bool(self.missing)
