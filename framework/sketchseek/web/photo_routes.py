"""The API for looking at the photos of the index."""

from functools import lru_cache

from fastapi import APIRouter, HTTPException, Response

from sketchseek.photo_index.contact_sheet import preview
from sketchseek.photo_index.searching import PhotoIndex
from sketchseek.readers.source import File

_FULL_SIDE = 2048
_KEPT_THUMBNAILS = 512


class _Jpeg(Response):
    media_type = "image/jpeg"


# An id stands for a photo's content, so browsers can keep its picture.
_KEEP = {"cache-control": "private, max-age=86400"}


def photo_file(index: PhotoIndex, photo_id: str) -> File:
    if (path := index.path_of(photo_id)) is None:
        raise HTTPException(404, "no photo of the index has this id, or its file is gone")
    return File.at(path)


def photo_routes(index: PhotoIndex) -> APIRouter:
    routes = APIRouter(prefix="/photos/{photo_id}", tags=["photos"])

    @lru_cache(_KEPT_THUMBNAILS)
    def small(photo_id: str, file: File) -> bytes:
        return preview(file)

    @routes.get("", response_class=_Jpeg)
    def photo(photo_id: str) -> Response:
        """A photo, upright and at most 2,048 pixels across."""
        return _Jpeg(preview(photo_file(index, photo_id), _FULL_SIDE), headers=_KEEP)

    @routes.get("/thumbnail", response_class=_Jpeg)
    def thumbnail(photo_id: str) -> Response:
        """A photo, upright and small."""
        return _Jpeg(small(photo_id, photo_file(index, photo_id)), headers=_KEEP)

    return routes
