"""Uploaded photos, kept in memory so that an address can name one."""

import hashlib
from threading import Lock

from fastapi import HTTPException

from sketchseek.data.arrays import Array
from sketchseek.web.limits import MAX_EXAMPLE_BYTES


class Examples:
    """The pixels of the latest uploads. An id comes from those, so it outlasts a restart."""

    def __init__(self) -> None:
        self._kept: dict[str, Array] = {}
        self._lock = Lock()

    def add(self, pixels: Array) -> str:
        name = hashlib.sha256(f"{pixels.shape}".encode() + pixels.tobytes()).hexdigest()[:32]
        with self._lock:
            self._kept.pop(name, None)
            room = MAX_EXAMPLE_BYTES - pixels.nbytes
            while self._kept and sum(kept.nbytes for kept in self._kept.values()) > room:
                del self._kept[next(iter(self._kept))]
            self._kept[name] = pixels
        return name

    def pixels(self, name: str) -> Array:
        if (pixels := self._kept.get(name)) is None:
            raise HTTPException(404, "the server no longer has the uploaded photo; choose it again")
        return pixels
