"""What a user asks, in any form, read and encoded for a model."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import attrs

from sketchseek.data.layout import Layout
from sketchseek.data.queries import Query, Request
from sketchseek.errors import InputError, naming
from sketchseek.readers.layouts import read_layout, read_regions
from sketchseek.readers.source import File, expanded
from sketchseek.retrieval.retriever import Retriever
lazy from sketchseek.readers.photos import photo_in_memory, read_photo
lazy from sketchseek.readers.sketches import read_sketches

FORMS = ("text", "image", "layout", "sketch")


@attrs.frozen(eq=False)
class Prepared:
    """A request, and the query that a model made of it."""

    request: Request
    query: Query


def only_form(request: Mapping[str, Any]) -> tuple[str, Any]:
    given = [form for form in FORMS if request.get(form) is not None]
    if len(given) != 1:
        found = " and ".join(given) or "none"
        raise InputError(f"a query needs exactly one of {', '.join(FORMS)}, and has {found}")
    return given[0], request[given[0]]


def read_requests(path: Path) -> list[dict[str, Any]]:
    """The lines of a batch file. Relative paths start from the file's folder.

    A malformed line becomes a request with only a ``label`` and an ``error``.
    """
    requests: list[dict[str, Any]] = []
    for place, record in File.at(path).try_json_lines():
        try:
            if isinstance(record, InputError):
                raise record
            with naming(place):
                requests.append(_request(record, path.parent))
        except InputError as error:
            requests.append({"label": place, "error": error})
    if all("error" in request for request in requests):  # the file is something else
        raise requests[0]["error"]
    return requests


def _request(record: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    form, value = only_form(record)
    if form == "text" or not isinstance(value, str):
        return {form: value, "label": value}
    if re.search("[\0\ud800-\udc7f\udd00-\udfff]", value):
        raise InputError(f"{value!r} cannot be the name of a file")
    return {form: folder / expanded(value), "label": value}


def prepare(
    model: Retriever, form: str, value: Any, recognizer: Callable[[], Any] | None = None
) -> Prepared:
    is_file = form != "text" and isinstance(value, str | os.PathLike)
    model.require(form)
    if form == "text" and not isinstance(value, str):
        raise InputError(f"a text query must be text, not {value!r}")
    read = value
    if form == "image":
        read = read_photo(File.at(value)) if is_file else _pixels(value)
    elif form == "layout" and is_file:
        read = read_layout(File.at(value), model.representation.classes)
    elif form == "layout" and not isinstance(value, Layout):
        read = read_regions(value)
    elif form == "sketch":
        sketches = read_sketches(value)
        if len(sketches) != 1:
            raise InputError(f"{value}: holds {len(sketches)} sketches, and a query takes one")
        [read] = sketches
    request = Request(form=form, recognizer=recognizer, **{form: read})
    with naming(value) if is_file and form == "layout" else nullcontext():
        return Prepared(request, model.query(request))


def _pixels(value: Any) -> Any:
    return photo_in_memory(value, "an image query must be a file, a Pillow image or a uint8 array")
