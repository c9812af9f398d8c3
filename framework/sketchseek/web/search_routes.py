"""The API for searching photos."""

from typing import Annotated

import attrs
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from sketchseek.data.queries import Hit, Request
from sketchseek.data.queries import Query as Encoded
from sketchseek.errors import InputError
from sketchseek.photo_index.queries import Prepared, prepare
from sketchseek.photo_index.searching import SHAPE_CANDIDATES, PhotoIndex
from sketchseek.readers.layouts import MAX_REGIONS
from sketchseek.readers.photos import read_photo
from sketchseek.web.limits import MAX_OFFSET, MAX_PAGE
from sketchseek.web.photo_routes import photo_file
from sketchseek.web.replies import as_text
from sketchseek.web.schemas import Paging, Region, Strict, Strokes
from sketchseek.web.sketch_routes import as_sketch
from sketchseek.web.uploads import FILE_BODY, Upload

_LAYOUTS = 8


class Text(Strict):
    text: str = Field(examples=["a red car on a road"])


class ByText(Text, Paging):
    pass


class ByLayout(Paging):
    regions: list[Region] = Field(
        min_length=1, max_length=MAX_REGIONS, description="Later ones cover earlier ones."
    )


class ByCategory(Paging):
    category: str = Field(description="One of the recogniser's.")
    strokes: Strokes | None = Field(
        None, description=f"Orders the best {SHAPE_CANDIDATES} photos by likeness to this drawing."
    )


class ByPhoto(Paging):
    id: str = Field(description="That of a photo in earlier results.")


class Match(BaseModel):
    object: str
    attributes: list[str]
    box: list[float]
    confidence: float


class Photo(BaseModel):
    id: str
    path: str
    score: float
    matches: list[Match] = Field(description="The regions that answer the query.")
    missing: list[str] = Field(description="The parts of the query that it seems to lack.")
    partial: bool


class Results(BaseModel):
    results: list[Photo]
    total: int = Field(description="How many photos can be paged through.")
    understood: str
    notes: list[str]
    regions: list[Region] | None = Field(description="What was seen in an example photo.")


class Understanding(BaseModel):
    understood: str | None = None
    layouts: list[list[Region]] = []
    problem: str | None = None


def search_routes(index: PhotoIndex) -> APIRouter:
    routes, model = APIRouter(tags=["search"]), index.model

    def layouts(query: Encoded, count: int) -> list[list[Region]]:
        found = model.representation.regions(query, count)
        return [
            [Region.model_validate(one, from_attributes=True) for one in some] for some in found
        ]

    def results(prepared: Prepared, offset: int, limit: int) -> Results:
        by_shape = prepared.request.sketch is not None
        total = min(len(index), SHAPE_CANDIDATES if by_shape else MAX_OFFSET)
        top = max(min(offset + limit, total), 1)
        answer = index.answer(prepared, top, skip=offset, by_shape=by_shape)
        found = layouts(prepared.query, 1) if prepared.request.form == "image" else []
        return Results(
            results=list(map(_photo, answer.results)),
            total=total,
            understood=answer.understood,
            notes=list(answer.notes),
            regions=found[0] if found else None,
        )

    @routes.post("/understand")
    def understand(query: Text) -> Understanding:
        """How a text is understood, and its likeliest layouts.

        This is for text that is still being typed, so a problem with it is not an HTTP error.
        """
        try:
            text = prepare(model, "text", query.text).query
            return Understanding(understood=text.understood, layouts=layouts(text, _LAYOUTS))
        except InputError as error:
            return Understanding(problem=as_text(str(error)))

    @routes.post("/search/text")
    def search_by_text(query: ByText) -> Results:
        """Search by objects, attributes and relations."""
        return results(prepare(model, "text", query.text), query.offset, query.limit)

    @routes.post("/search/layout")
    def search_by_layout(query: ByLayout) -> Results:
        """Search by labelled regions."""
        layout = query.model_dump(include={"regions"}, exclude_none=True)
        return results(prepare(model, "layout", layout), query.offset, query.limit)

    @routes.post("/search/category")
    def search_by_category(query: ByCategory) -> Results:
        """Search for what a sketch was recognised as."""
        sketch = None if query.strokes is None else as_sketch(query.strokes)
        request = Request(
            form="sketch", sketch=sketch, category=query.category, recognizer=index.recognizer
        )
        return results(Prepared(request, model.query(request)), query.offset, query.limit)

    @routes.post("/search/similar")
    def search_by_indexed_photo(query: ByPhoto) -> Results:
        """Search for more like a photo of the index."""
        pixels = read_photo(photo_file(index, query.id))
        return results(prepare(model, "image", pixels), query.offset, query.limit)

    @routes.post("/search/file", openapi_extra=FILE_BODY)
    def search_by_uploaded_photo(
        file: Upload,
        offset: Annotated[int, Query(ge=0, le=MAX_OFFSET)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 24,
    ) -> Results:
        """Search by an example photo, which is not kept."""
        return results(prepare(model, "image", read_photo(file)), offset, limit)

    return routes


def _photo(hit: Hit) -> Photo:
    return Photo.model_validate(attrs.evolve(hit, path=as_text(hit.path)), from_attributes=True)
