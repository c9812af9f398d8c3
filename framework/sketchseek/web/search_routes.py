"""The API for searching photos."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from typing import Annotated, Any, Self

import attrs
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, model_validator

from sketchseek.data.queries import Hit, Request
from sketchseek.data.queries import Query as Encoded
from sketchseek.errors import InputError
from sketchseek.photo_index.queries import Prepared, prepare
from sketchseek.photo_index.searching import SHAPE_CANDIDATES, Answer, PhotoIndex, SearchOptions
from sketchseek.readers.layouts import MAX_REGIONS
from sketchseek.readers.photos import read_photo
from sketchseek.web.examples import Examples
from sketchseek.web.limits import MAX_OFFSET
from sketchseek.web.photo_routes import photo_file
from sketchseek.web.replies import as_text
from sketchseek.web.schemas import AskedRegion, Page, Region, Strict, Strokes
from sketchseek.web.sketch_routes import as_sketch
from sketchseek.web.uploads import FILE_BODY, Upload

_LAYOUTS = 8
# How many results can be paged through by date.
_BY_DATE = 240
_KEPT_QUERIES = 16


class Text(Strict):
    text: str = Field(examples=["a red car on a road"])


class ByText(Text, Page):
    names: bool = Field(True, description="Whether folder names, file names and keywords count.")


class ByLayout(Page):
    regions: list[AskedRegion] = Field(
        min_length=1, max_length=MAX_REGIONS, description="Later ones cover earlier ones."
    )


class ByCategory(Page):
    category: str = Field(description="One of the recogniser's.")
    strokes: Strokes | None = Field(
        None, description=f"Orders the best {SHAPE_CANDIDATES} photos by likeness to this drawing."
    )


class ByPhoto(Page):
    id: str = Field(description="That of a photo in earlier results.")


class ByFile(Page):
    model_config = ConfigDict(extra="ignore")  # the file's name is in the address too


class Search(Page):
    """A text, one of the other forms of query, or both where the model combines them."""

    text: str | None = None
    names: bool = Field(True, description="Whether folder names, file names and keywords count.")
    strokes: Strokes | None = None
    category: str | None = Field(None, description="What the drawing is. It can come alone.")
    by_shape: bool = Field(
        False, description=f"Orders the best {SHAPE_CANDIDATES} photos by likeness to the drawing."
    )
    regions: Annotated[list[AskedRegion], Field(min_length=1, max_length=MAX_REGIONS)] | None = None
    photo: str | None = Field(None, description="The id of a photo in earlier results.")
    upload: str | None = Field(None, description="The id of an uploaded photo.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [self.strokes or self.category, self.regions, self.photo, self.upload]
        given = sum(form is not None for form in forms)
        if given > 1 or not (given or self.text is not None):
            raise ValueError("give a text, one of strokes, regions, photo and upload, or both")
        return self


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
    named: list[str] = Field(description="The words that its names or keywords answered.")
    date: datetime | None = Field(description="When it was taken, or else its file's time.")
    copies: list[str] = Field(description="Its other paths.")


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


class Named(BaseModel):
    object: str | None


def search_routes(index: PhotoIndex, examples: Examples) -> APIRouter:
    routes, model = APIRouter(tags=["search"]), index.model

    def layouts(query: Encoded, count: int) -> list[list[Region]]:
        found = model.representation.regions(query, count)
        return [
            [Region.model_validate(one, from_attributes=True) for one in some] for some in found
        ]

    def page_of(search: Callable[[SearchOptions], Answer], page: Page, **options: Any) -> Results:
        # These orders depend on how many are asked for, so every page must ask for the same.
        fixed = SHAPE_CANDIDATES if options.get("by_shape") else _BY_DATE * (page.sort == "date")
        options |= page.model_dump(include={"within", "after", "before", "sort"})
        top = fixed or min(page.offset + page.limit, MAX_OFFSET)
        answer = search(SearchOptions(top=top, **options))
        is_whole = fixed or len(answer.results) < top
        return Results(
            results=list(map(_photo, answer.results[page.offset :][: page.limit])),
            total=len(answer.results) if is_whole else min(answer.searched, MAX_OFFSET),
            understood=answer.understood,
            notes=list(map(as_text, answer.notes)),
            regions=None,
        )

    def results(prepared: Prepared, page: Page, by_shape: bool = False) -> Results:
        request = prepared.request
        is_reordered = by_shape and request.sketch is not None
        answer = page_of(partial(index.answer, prepared), page, by_shape=is_reordered)
        if request.form == "image":
            answer.regions = next(iter(layouts(prepared.query, 1)), None)
        return answer

    @lru_cache(_KEPT_QUERIES)
    def prepared_from(asked: str) -> Prepared:
        """Kept, so that another page or filter does not run a network again."""
        query = Search.model_validate_json(asked)
        text = query.text if query.text and query.text.strip() else None
        if query.regions is not None:
            regions = [one.model_dump(exclude_none=True) | _sketch_of(one) for one in query.regions]
            return prepare(model, "layout", {"regions": regions}, index.recognizer, text)
        if query.photo is not None:
            return prepare(model, "image", read_photo(photo_file(index, query.photo)), text=text)
        if query.upload is not None:
            return prepare(model, "image", examples.pixels(query.upload), text=text)
        request = Request(
            form="sketch",
            sketch=as_sketch(query.strokes) if query.strokes else None,
            category=query.category,
            text=text,
            recognizer=index.recognizer,
        )
        return Prepared(request, model.query(request))

    @routes.post("/search")
    def search(query: Search) -> Results:
        """Search by words, a drawing, a layout or a photo, or by words with one of the others."""
        forms = (query.strokes, query.category, query.regions, query.photo, query.upload)
        if all(form is None for form in forms):
            by_text = partial(index.answer_request, {"text": query.text})
            return page_of(by_text, query, names=query.names)
        asked = query.model_dump_json(exclude={*Page.model_fields, "names", "by_shape"})
        answer = results(prepared_from(asked), query, query.by_shape)
        answer.understood = answer.understood or _listed(query.regions or [])
        return answer

    @routes.get("/object")
    def object_called(words: Annotated[str, Query(max_length=200)]) -> Named:
        """The model's own name for an object, such as "sea" for "ocean"."""
        return Named(object=model.representation.object_for(words))

    @routes.post("/understand")
    def understand(query: Text) -> Understanding:
        """How a text is understood, and its likeliest layouts.

        This is for text that is still being typed, so a problem with it is not an HTTP error.
        """
        try:
            text = prepare(model, "text", query.text).query
            return Understanding(understood=text.understood, layouts=layouts(text, _LAYOUTS))
        except InputError as error:
            with suppress(InputError):  # names and keywords may answer what the model cannot
                index.search(query.text, top=1)
                return Understanding(understood=query.text)
            return Understanding(problem=as_text(str(error)))

    @routes.post("/search/text")
    def search_by_text(query: ByText) -> Results:
        """Search by what photos show, and by their names and keywords."""
        return search(Search.model_construct(**dict(query)))

    @routes.post("/search/layout")
    def search_by_layout(query: ByLayout) -> Results:
        """Search by labelled regions."""
        return search(Search.model_construct(**dict(query)))

    @routes.post("/search/category")
    def search_by_category(query: ByCategory) -> Results:
        """Search for what a sketch was recognised as."""
        return search(Search.model_construct(**dict(query), by_shape=True))

    @routes.post("/search/similar")
    def search_by_indexed_photo(query: ByPhoto) -> Results:
        """Search for more like a photo of the index."""
        return search(Search.model_construct(**dict(query), photo=query.id))

    @routes.post("/search/file", openapi_extra=FILE_BODY)
    def search_by_uploaded_photo(file: Upload, page: Annotated[ByFile, Query()]) -> Results:
        """Search by an example photo, which is not kept."""
        return results(prepare(model, "image", read_photo(file)), page)

    return routes


def _sketch_of(region: AskedRegion) -> dict[str, Any]:
    return {"sketch": as_sketch(region.sketch)} if region.sketch else {}


def _listed(regions: list[AskedRegion]) -> str:
    """What a layout asks for, where the model does not say."""
    counts = Counter(" ".join([*region.attributes, region.object]) for region in regions)
    return ", ".join(f"{n} × {name}" if n > 1 else name for name, n in counts.items())


def _photo(hit: Hit) -> Photo:
    shown = attrs.evolve(hit, path=as_text(hit.path), copies=tuple(map(as_text, hit.copies)))
    return Photo.model_validate(shown, from_attributes=True)
