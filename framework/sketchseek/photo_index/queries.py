"""What a user asks, in any form, read and encoded for a model."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import attrs

from sketchseek.data.layout import Layout
from sketchseek.data.queries import Query, Request
from sketchseek.errors import InputError, naming
from sketchseek.readers.layouts import one_sketch, path_from, read_layout, read_regions, with_paths
from sketchseek.readers.source import File
from sketchseek.retrieval.retriever import Retriever
lazy from sketchseek.readers.photos import photo_in_memory, read_photo

FORMS = ("text", "image", "layout", "sketch")


@attrs.frozen(eq=False)
class Prepared:
    """A request, and the query that a model made of it."""

    request: Request
    query: Query


def forms_of(request: Mapping[str, Any]) -> tuple[str, Any, Any]:
    """Its form, the value of that, and the text beside it if there is one."""
    given = [form for form in FORMS if request.get(form) is not None]
    if len(given) == 2 and given[0] == "text":
        return given[1], request[given[1]], request["text"]
    if len(given) != 1:
        raise InputError(
            f"a query needs a text, one of {', '.join(FORMS[1:])}, or both, and has "
            f"{' and '.join(given) or 'none'}"
        )
    return given[0], request[given[0]], None


def label_of(request: Mapping[str, Any]) -> Any:
    """The query as the user wrote it, with just its form for an object in memory."""
    if "label" in request:
        return request["label"]
    given = {form: request[form] for form in reversed(FORMS) if request.get(form) is not None}
    if len(given) == 1 and isinstance(layout := given.get("layout"), dict):
        return layout
    named = (os.fspath(v) if isinstance(v, str | os.PathLike) else k for k, v in given.items())
    return " + ".join(filter(None, named))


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
    form, value, text = forms_of(record)
    label = label_of({"text": text, form: value})
    if form != "text":
        value = path_from(folder, value) if isinstance(value, str) else with_paths(value, folder)
    return {"text": text, form: value, "label": label}


def prepare(
    model: Retriever,
    form: str,
    value: Any,
    recognizer: Callable[[], Any] | None = None,
    text: str | None = None,
    category: str | None = None,
) -> Prepared:
    """``text`` is for beside another form, and ``category`` says what a sketch shows."""
    is_file = form != "text" and isinstance(value, str | os.PathLike)
    model.require(form)
    if not isinstance(words := value if form == "text" else text or "", str):
        raise InputError(f"a text query must be text, not {words!r}")
    read = value
    category = (category or "").strip() or None if form == "sketch" else None
    if form == "image":
        read = read_photo(File.at(value)) if is_file else _pixels(value)
    elif form == "layout" and is_file:
        read = read_layout(File.at(value), model.representation.classes)
    elif form == "layout" and not isinstance(value, Layout):
        read = read_regions(value)
    elif form == "sketch":
        read = one_sketch(value)
    given: dict[str, Any] = {"text": words if words.strip() else None, form: read}
    request = Request(form=form, recognizer=recognizer, category=category, **given)
    with naming(value) if is_file and form == "layout" else nullcontext():
        return Prepared(request, model.query(request))


def _pixels(value: Any) -> Any:
    return photo_in_memory(value, "an image query must be a file, a Pillow image or a uint8 array")
