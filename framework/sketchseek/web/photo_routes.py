"""The API for looking at the photos of the index, and at uploaded ones."""

import io
from functools import lru_cache
from urllib.parse import quote

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Response
from PIL import Image
from pydantic import BaseModel

from sketchseek.photo_index.contact_sheet import THUMBNAIL_SIDE
from sketchseek.photo_index.searching import PhotoIndex
from sketchseek.readers.photos import read_photo, read_thumbnail
from sketchseek.readers.source import File
from sketchseek.web.examples import Examples
from sketchseek.web.replies import as_text
from sketchseek.web.uploads import FILE_BODY, Upload

_VIEW_SIDE, _LARGEST_JPEG = 2048, 65500
_KEPT_THUMBNAILS = 512


class Uploaded(BaseModel):
    id: str


class _Jpeg(Response):
    media_type = "image/jpeg"


# An id stands for a photo's content, so browsers can keep its picture.
_KEEP = {"cache-control": "private, max-age=86400"}


def photo_file(index: PhotoIndex, photo_id: str) -> File:
    if (path := index.path_of(photo_id)) is None:
        raise HTTPException(404, "no photo of the index has this id, or its file is gone")
    return File.at(path)


def photo_routes(index: PhotoIndex, examples: Examples) -> APIRouter:
    routes, one_at_a_time = APIRouter(tags=["photos"]), CapacityLimiter(1)

    @lru_cache(_KEPT_THUMBNAILS)
    def small(photo_id: str, file: File) -> bytes:
        return _jpeg(read_thumbnail(file, THUMBNAIL_SIDE))

    @routes.get("/photos/{photo_id}", response_class=_Jpeg)
    def photo(photo_id: str) -> Response:
        """A photo, upright and at most 2,048 pixels across."""
        return _Jpeg(_jpeg(read_thumbnail(photo_file(index, photo_id), _VIEW_SIDE)), headers=_KEEP)

    @routes.get("/photos/{photo_id}/thumbnail", response_class=_Jpeg)
    def thumbnail(photo_id: str) -> Response:
        """A photo, upright and small."""
        return _Jpeg(small(photo_id, photo_file(index, photo_id)), headers=_KEEP)

    @routes.get("/photos/{photo_id}/full", response_class=_Jpeg)
    async def full_photo(photo_id: str) -> Response:
        """A photo at its full size, to save."""

        def encode() -> Response:
            file = photo_file(index, photo_id)
            name = quote(f"{as_text(file.name.stem)}.jpg")
            saved = {"content-disposition": f"attachment; filename*=utf-8''{name}"}
            return _Jpeg(_jpeg(read_thumbnail(file, _LARGEST_JPEG), quality=95), headers=saved)

        return await to_thread.run_sync(encode, limiter=one_at_a_time)  # each can take gigabytes

    @routes.post("/uploads/file", status_code=201, openapi_extra=FILE_BODY)
    def upload_example(file: Upload) -> Uploaded:
        """Keep a small copy of a photo in memory, to search by. Later ones push it out."""
        return Uploaded(id=examples.add(read_photo(file)))

    @routes.get("/uploads/{upload_id}", response_class=_Jpeg)
    def uploaded_example(upload_id: str) -> Response:
        """An uploaded photo, as the model sees it."""
        image = Image.fromarray(examples.pixels(upload_id))
        image.thumbnail((_VIEW_SIDE, _VIEW_SIDE))
        return _Jpeg(_jpeg(image), headers=_KEEP)

    return routes


def _jpeg(image: Image.Image, quality: int = 85) -> bytes:
    """The pixels alone. Pillow would pass on the file's comment."""
    image.info = {}
    image.save(buffer := io.BytesIO(), "jpeg", quality=quality)
    return buffer.getvalue()
