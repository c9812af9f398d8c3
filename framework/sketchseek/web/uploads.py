"""A request's body as a file that the readers take."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO, Annotated, Any

import attrs
from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
lazy import rawpy

from sketchseek.errors import InputError
from sketchseek.readers.images import opened_image
from sketchseek.readers.raw import RAW_SUFFIXES, opened_raw
from sketchseek.readers.source import MAX_FILE_BYTES, File
from sketchseek.web.limits import MAX_UPLOAD_PIXELS

#: Describes a raw body, which FastAPI cannot infer.
FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@attrs.frozen
class MemoryFile(File):
    """Its name gives the format and appears in messages, and never reaches the disk."""

    content: bytes = attrs.field(kw_only=True, repr=False)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        yield io.BytesIO(self.content)

    def read_bytes(self, limit: int = MAX_FILE_BYTES) -> bytes:
        if len(self.content) > limit:
            raise InputError(f"{self.path}: is over the limit of {limit:,} bytes for its format")
        return self.content


async def _uploaded(
    request: Request,
    name: Annotated[str, Query(max_length=255, description="The file's name.")] = "the upload",
) -> File:
    file = MemoryFile(PurePosixPath(name), name, content=await request.body())
    if (pixels := await run_in_threadpool(_pixels, file)) > MAX_UPLOAD_PIXELS:
        raise InputError(f"{name}: has {pixels:,} pixels; the limit is {MAX_UPLOAD_PIXELS:,}")
    return file


def _pixels(file: File) -> int:
    """The most that decoding may give. A RAW file has its sensor's, and those of a preview."""
    with file.open() as stream:
        if file.suffix not in RAW_SUFFIXES:
            return _bitmap_pixels(stream)
        with suppress(InputError), opened_raw(stream) as raw:
            sensor: int = raw.sizes.raw_width * raw.sizes.raw_height
            return sensor if sensor > MAX_UPLOAD_PIXELS else max(sensor, _preview_pixels(raw))
    return 0


def _preview_pixels(raw: Any) -> int:
    with suppress(rawpy.LibRawNonFatalError):
        if isinstance(jpeg := raw.extract_thumb().data, bytes):
            return _bitmap_pixels(io.BytesIO(jpeg))
    return 0


def _bitmap_pixels(stream: IO[bytes]) -> int:
    """From its header. Anything else has none, and is left to its reader to judge."""
    with suppress(InputError), opened_image(stream) as image:
        return image.width * image.height
    return 0


Upload = Annotated[File, Depends(_uploaded)]
