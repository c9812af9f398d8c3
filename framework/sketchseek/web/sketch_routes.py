"""The API for recognising sketches."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from sketchseek.data.sketch import Sketch
from sketchseek.errors import InputError
from sketchseek.readers.sketches import read_sketch_file
from sketchseek.web.engine import Engine
from sketchseek.web.lines import lines_of
from sketchseek.web.schemas import Strict, Strokes
from sketchseek.web.uploads import FILE_BODY, Upload

_TOP, _TOP_OBJECTS = 20, 5


class Drawing(Strict):
    strokes: Strokes


class Guess(BaseModel):
    label: str
    score: float
    object: str | None = Field(description="What the photo model calls it, if it knows it.")


class Guesses(BaseModel):
    predictions: list[Guess] = Field(description=f"The {_TOP} likeliest categories.")
    objects: list[str] = Field(description="The likeliest of the photo model's objects.")
    sure: bool
    doubt: str | None = Field(description="Why it is not sure, in words for the user.")
    strokes: list[list[list[float]]] | None = Field(
        None, description="Those of an uploaded file that has strokes, within -0.5..0.5."
    )
    lines: list[list[list[float]]] | None = Field(
        None, description="The same for any uploaded file. A picture's are traced, in no order."
    )


def as_sketch(strokes: list[list[list[float]]]) -> Sketch:
    return Sketch.from_strokes([point[:2] for point in stroke] for stroke in strokes)


def sketch_routes(engine: Engine) -> APIRouter:
    routes = APIRouter(tags=["sketches"])

    def guesses(sketch: Sketch) -> Guesses:
        answer, known = engine.recognize(sketch), engine.objects
        ranked = answer.predictions
        objects = dict.fromkeys(known[one.label] for one in ranked if one.label in known)
        predictions = [
            Guess(label=one.label, score=one.score, object=known.get(one.label))
            for one in ranked[:_TOP]
        ]
        return Guesses(
            predictions=predictions,
            objects=list(objects)[:_TOP_OBJECTS],
            sure=answer.sure,
            doubt=answer.doubt,
            strokes=None,
            lines=None,
        )

    @routes.post("/recognize")
    def recognize(drawing: Drawing) -> Guesses:
        """Name a drawing. Its position and size do not matter."""
        return guesses(as_sketch(drawing.strokes))

    @routes.post("/recognize/file", openapi_extra=FILE_BODY)
    def recognize_file(file: Upload) -> Guesses:
        """Name the sketch in a bitmap, an SVG or a Quick Draw file. The name gives the format."""
        sketches = [sketch for sketch, _ in read_sketch_file(file, limit=2)]
        if len(sketches) != 1:
            raise InputError(
                f"{file.path}: must hold one drawing; `sketchseek recognize` takes many"
            )
        [sketch] = sketches
        lines = lines_of(sketch)
        shown = {"lines": lines, "strokes": None if sketch.strokes is None else lines}
        return guesses(sketch).model_copy(update=shown)

    return routes
