"""The JSON that more than one part of the API takes or gives."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sketchseek.web.limits import MAX_CHARACTERS, MAX_OFFSET, MAX_PAGE, MAX_POINTS, MAX_STROKES


class Strict(BaseModel):
    """A misspelled key is an error, and not a setting that silently does nothing."""

    # A limit on strings also refuses halves of characters, which no reply could carry.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=MAX_CHARACTERS)


def _within_limit(strokes: list[list[list[float]]]) -> list[list[list[float]]]:
    if (points := sum(map(len, strokes))) > MAX_POINTS:
        raise ValueError(f"the drawing has {points:,} points; the limit is {MAX_POINTS:,}")
    return strokes


_Point = Annotated[list[float], Field(min_length=2, max_length=3)]
Strokes = Annotated[
    list[Annotated[list[_Point], Field(min_length=1)]],
    Field(
        min_length=1,
        max_length=MAX_STROKES,
        description="In drawing order. A point is [x, y] or [x, y, milliseconds], with y down.",
        examples=[[[[0, 40], [50, 0], [100, 40]], [[10, 40], [10, 99], [90, 99], [90, 40]]]],
    ),
    AfterValidator(_within_limit),
]


_Folder = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Paging(Strict):
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    limit: int = Field(24, ge=1, le=MAX_PAGE)


class Page(Paging):
    """Which photos are searched, and which part of the results is wanted."""

    within: list[_Folder] = Field([], max_length=64, description="Only photos in these folders.")
    after: str | None = Field(None, description="From 2019, 2019-06 or 2019-06-30 on.")
    before: str | None = Field(None, description="Before the start of that year, month or day.")
    sort: Literal["score", "date"] = Field("score", description="By date, newest matches first.")


class Region(Strict):
    """As in a layout file: a box or a polygon, in 0..1 from the top left."""

    object: str
    attributes: list[str] = []
    box: Annotated[list[float], Field(description="[x0, y0, x1, y1]")] | None = None
    polygon: list[list[float]] | None = None


class AskedRegion(Region):
    object: str = Field("", description="With a sketch, it can be left out.")
    sketch: Strokes | None = Field(None, description="For a model that takes `sketch_regions`.")
