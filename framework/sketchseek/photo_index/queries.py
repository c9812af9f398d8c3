"""What a user asks, in any form, made ready for a model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from PIL import Image

from sketchseek.data.layout import Layout
from sketchseek.data.sketch import Sketch
from sketchseek.data.text_query import TextQuery
from sketchseek.errors import InputError, naming, nearest
from sketchseek.readers.layouts import layout_from_regions, read_layout
from sketchseek.readers.photos import photo_pixels, read_photo
from sketchseek.readers.sketches import read_sketches
from sketchseek.readers.source import File
from sketchseek.recognition.recognizer import Recognizer
from sketchseek.retrieval.ranking import Query
from sketchseek.retrieval.retriever import Retriever

FORMS = ("text", "image", "layout", "sketch")


@attrs.frozen(eq=False)
class Prepared:
    """A query, with how it was understood and what the user should know about that."""

    query: Query
    understood: str = ""
    notes: Sequence[str] = ()
    sketch: Sketch | None = None


def only_form(request: Mapping[str, Any]) -> tuple[str, Any]:
    given = [form for form in FORMS if request.get(form) is not None]
    if len(given) != 1:
        found = " and ".join(given) or "none"
        raise InputError(f"a query needs exactly one of {', '.join(FORMS)}, and has {found}")
    return given[0], request[given[0]]


def read_requests(path: Path) -> Iterator[dict[str, Any]]:
    """The lines of a batch file. Relative paths start from the file's folder."""
    for place, record in File.at(path).read_json_lines():
        with naming(place):
            form, value = only_form(record)
        is_path = form != "text" and isinstance(value, str)
        yield {form: path.parent / Path(value).expanduser() if is_path else value, "label": value}


def prepare(model: Retriever, form: str, value: Any, recognizer: Recognizer | None) -> Prepared:
    if form == "text":
        if not isinstance(value, str):
            raise InputError(f"a text query must be text, not {value!r}")
        text = model.parse(value)
        return Prepared(model.text_query(text), str(text))
    if form == "image":
        return Prepared(model.image_queries(model.see([_photo(value)]))[0])
    if form == "layout":
        layout, strangers = _layout(model, value)
        notes = [f"The model does not know {', '.join(strangers)}; left unlabelled."]
        return Prepared(model.layout_query(layout), notes=notes if strangers else [])
    assert recognizer is not None
    return _sketch_query(model, value, recognizer)


def _photo(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return read_photo(File.at(value))
    if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim in (2, 3):
        value = Image.fromarray(value)
    if not isinstance(value, Image.Image):
        raise InputError("an image query must be a file, a Pillow image or a uint8 array")
    return photo_pixels(value)


def _layout(model: Retriever, value: Any) -> tuple[Layout, list[str]]:
    if isinstance(value, str | os.PathLike):
        return read_layout(File.at(value), model.classes, model.vocabulary)
    if isinstance(value, Layout):
        if value.vocabulary not in (model.vocabulary, model.coded):
            raise InputError("the layout must use the vocabulary of the index's model")
        return value, []
    return layout_from_regions(value, model.vocabulary), []


def _sketch_query(model: Retriever, value: Any, recognizer: Recognizer) -> Prepared:
    """Search for the sketch's category (Eitz 2012, 8.2)."""
    sketches = read_sketches(value)
    if len(sketches) != 1:
        raise InputError(f"{value}: holds {len(sketches)} sketches, and a query takes one")
    [answer] = recognizer.recognize(sketches[0], top=len(recognizer.categories))
    text = as_object(model, answer.label)
    if text is None:
        known = ((p.label, as_object(model, p.label)) for p in answer.predictions)
        closest = next((found for _, found in known if found), None)
        name = closest or nearest(answer.label, model.vocabulary.objects)[0]
        raise InputError(
            f"the sketch looks like {answer.label!r}, and the photo model has no such object. "
            f"The closest that it has is {str(name)!r}."
        )
    return category_query(model, answer.label, sketches[0])


def category_query(model: Retriever, category: str, sketch: Sketch | None = None) -> Prepared:
    text = as_object(model, category)
    if text is None:
        raise InputError(f"the photo model has no object for {category!r}")
    return Prepared(model.text_query(text), f"a sketch of {category}: {text}", sketch=sketch)


def as_object(model: Retriever, category: str) -> TextQuery | None:
    """A query for the object that a category of sketches is, if the model has one."""
    try:
        text = model.parse(category)
    except InputError:
        return None
    return TextQuery(text.things[:1]) if len(set(text.things)) == 1 else None
