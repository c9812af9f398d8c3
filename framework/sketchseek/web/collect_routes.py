"""The API for collecting and reviewing drawings."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from sketchseek.errors import InputError
from sketchseek.readers.sketches import read_sketch_file
from sketchseek.readers.source import File
from sketchseek.web.drawings import DrawingFolder, folded, is_category
from sketchseek.web.lines import lines_of
from sketchseek.web.replies import as_text
from sketchseek.web.schemas import Paging, Strict
from sketchseek.web.sketch_routes import Drawing, as_sketch


class Collection(BaseModel):
    folder: str
    counts: dict[str, int] = Field(
        description="The drawings kept for each category of the folder and of the recogniser."
    )
    started: list[str] = Field(description="The categories that have a folder.")
    command: str = Field(description="The one that trains on them.")


class NewDrawing(Drawing):
    category: str
    key: str | None = Field(
        None,
        pattern="^[0-9a-f]{8}$",
        description="Makes a retry safe: of the drawings sent with one key, the last is kept.",
    )


class Category(Paging):
    category: str


class Verdict(Strict):
    category: str
    set_aside: bool


class SavedDrawing(BaseModel):
    id: str
    set_aside: bool = False
    strokes: list[list[list[float]]] | None = Field(
        description="Within -0.5..0.5; null if the file is damaged."
    )


class Saved(SavedDrawing):
    category: str = Field(description="As its folder spells it.")


class Drawings(BaseModel):
    drawings: list[SavedDrawing]
    total: int


def collect_routes(folder: DrawingFolder, prompts: list[str]) -> APIRouter:
    routes = APIRouter(prefix="/collection", tags=["collect"])
    path = as_text(str(folder.path))
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join

    @routes.get("")
    def collection() -> Collection:
        """What has been collected so far."""
        kept = {name: len(folder.files(name)) for name in folder.categories()}
        started = set(map(folded, kept))
        unstarted = [name for name in prompts if is_category(name) and folded(name) not in started]
        return Collection(
            folder=path,
            counts=dict.fromkeys(unstarted, 0) | kept,
            started=list(kept),
            command=join(
                ["sketchseek", "train", "sketch-paper", "--dataset", path, "--out", "mine.model"]
            ),
        )

    @routes.post("/drawings", status_code=201)
    def save_drawing(drawing: NewDrawing) -> Saved:
        """Save a drawing with the order and times of its strokes."""
        lines = lines_of(as_sketch(drawing.strokes))
        file = folder.add(drawing.category, drawing.strokes, drawing.key, prompts)
        return Saved(id=file.stem, category=file.parent.name, strokes=lines)

    @routes.get("/drawings")
    def drawings(query: Annotated[Category, Query()]) -> Drawings:
        """A category's drawings, the newest first, with those that are set aside."""
        files = [(f, aside) for aside in (False, True) for f in folder.files(query.category, aside)]
        files.sort(key=lambda pair: pair[0].name, reverse=True)
        page = [
            SavedDrawing(id=file.stem, set_aside=aside, strokes=_strokes(file))
            for file, aside in files[query.offset : query.offset + query.limit]
        ]
        return Drawings(drawings=page, total=len(files))

    @routes.put("/drawings/{drawing_id}")
    def review_drawing(drawing_id: str, verdict: Verdict) -> Verdict:
        """Set a drawing aside, so that training passes over it, or bring it back."""
        if not folder.set_aside(verdict.category, drawing_id, verdict.set_aside):
            raise HTTPException(404, f"{verdict.category} has no drawing with this id")
        return verdict

    return routes


def _strokes(path: Path) -> list[list[list[float]]] | None:
    try:
        return lines_of(next(read_sketch_file(File.at(path)))[0])
    except InputError:
        return None
