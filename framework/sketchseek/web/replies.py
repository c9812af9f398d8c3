"""The one shape of an error."""

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, in words for the user.")


def problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": as_text(detail)}, status)


def as_text(name: str) -> str:
    """File names can hold bytes that are not UTF-8, and JSON cannot."""
    return name.encode(errors="replace").decode()
