"""The API for what the server can do, and for how its index stands."""

import os
import secrets
from itertools import islice
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from sketchseek.components.representation import Representation
from sketchseek.photo_index.building import building
from sketchseek.photo_index.searching import PhotoIndex
from sketchseek.readers.layouts import MAX_REGIONS
from sketchseek.web import limits
from sketchseek.web.engine import Engine
from sketchseek.web.replies import as_text

_FOLDERS = 50


class IndexFacts(BaseModel):
    photos: int
    forms: list[str] = Field(
        description="Those of image, layout, text and sketch that it can search by."
    )
    forms_with_text: list[str] = Field(description="Those that a text can be added to.")
    any_words: bool = Field(description="If so, its objects and attributes are only suggestions.")
    sketch_regions: bool = Field(description="Whether a region may hold a sketch.")
    by_shape: bool = Field(description="Whether `by_shape` changes the order of a sketch's photos.")
    text_as_layouts: bool = Field(description="Whether a text's layouts alone rank the photos.")
    objects: list[str]
    attributes: list[str]
    relations: list[str]
    examples: list[str]


class About(BaseModel):
    started: str = Field(description="Differs each time that the server is started.")
    categories: list[str]
    probabilities: bool = Field(description="Whether the scores of categories sum to 1.")
    index: IndexFacts | None
    collects: bool
    limits: dict[str, int]


class Building(BaseModel):
    done: int
    total: int
    seconds_left: float | None


class Status(BaseModel):
    started: str = Field(description="As in About.")
    photos: int | None
    revision: str | None = Field(description="Changes whenever results could.")
    building: Building | None = Field(description="The files that `index` is working on.")


class Folders(BaseModel):
    folders: list[str]


def status_routes(engine: Engine, collects: bool) -> APIRouter:
    routes, index, started = APIRouter(tags=["about"]), engine.index, secrets.token_hex(8)
    relations, examples = engine.relations(), engine.examples()

    def index_facts(index: PhotoIndex) -> IndexFacts:
        own = index.model.representation
        return IndexFacts(
            photos=len(index),
            forms=engine.forms,
            forms_with_text=list(own.forms_with_text),
            any_words=own.vocabulary is None,
            sketch_regions=own.takes_sketch_regions,
            by_shape=type(own).shape_scores is not Representation.shape_scores,
            text_as_layouts=type(own).regions is not Representation.regions and not own.columns,
            objects=list(engine.vocabulary.objects),
            attributes=list(engine.vocabulary.attributes),
            relations=relations,
            examples=examples,
        )

    @routes.get("/about")
    def about() -> About:
        """What the models know, and what this server was started with."""
        return About(
            started=started,
            categories=engine.recognizer.categories,
            probabilities=engine.probabilities,
            index=None if index is None else index_facts(index),
            collects=collects,
            limits={
                "upload_bytes": limits.MAX_UPLOAD_BYTES,
                "upload_pixels": limits.MAX_UPLOAD_PIXELS,
                "strokes": limits.MAX_STROKES,
                "points": limits.MAX_POINTS,
                "regions": MAX_REGIONS,
                "page": limits.MAX_PAGE,
                "results": limits.MAX_OFFSET,
            },
        )

    @routes.get("/status")
    def status() -> Status:
        """How many photos the index has, and how far a run of `index` has come."""
        if index is None:
            return Status(started=started, photos=None, revision=None, building=None)
        # In this order, so that the last status of a run has all its photos.
        progress, revision = building(index.path), _revision(index)
        now = {"photos": len(index), "revision": revision, "building": progress}
        return Status.model_validate({"started": started, **now}, from_attributes=True)

    if index is None:
        return routes

    @routes.get("/folders")
    def folders(like: Annotated[str, Query(max_length=4096)] = "") -> Folders:
        """Up to 50 folders to search within, whose paths hold `like`. The outermost come first."""
        found = (as_text(path) for path in _folders(index) if like.casefold() in path.casefold())
        return Folders(folders=list(islice(found, _FOLDERS)))

    return routes


def _revision(index: PhotoIndex) -> str:
    return index.read(lambda snapshot, _: f"{snapshot.folder.data.name}-{snapshot.state[1]}")


def _folders(index: PhotoIndex) -> list[str]:
    """Those with photos, and those above them as far as the folders that were indexed."""
    roots, held = index.read(lambda _, ledger: (ledger.roots(), ledger.file_counts()))
    tops, paths = ({PurePath(os.fsdecode(one)) for one in some} for some in (roots, held))
    above = {up for path in paths for up in path.parents if any(map(up.is_relative_to, tops))}
    return [str(path) for path in sorted(paths | above, key=lambda path: (len(path.parts), path))]
