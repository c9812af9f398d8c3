"""Keep what is slow to build from a checkpoint in the user's cache."""

import hashlib
import mmap
import time
from collections.abc import Buffer, Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from sketchseek import atomic_write, progress

# Another version may share the cache, so a build goes only when nothing has used it for this long.
_KEPT_SECONDS = 30 * 24 * 3600


def built_path(name: str, *depends_on: object) -> Path:
    digest = hashlib.sha256(repr((_code(), *depends_on)).encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("sketchseek") / "networks" / f"{name}-{digest}"


def built(path: Path, build: Callable[[], Buffer]) -> Buffer:
    """The content of ``path``, made first if need be. With no writable cache it stays in memory."""
    if not path.is_file():
        with progress("Preparing a network for this machine"):
            content = build()
        _prune(path.parent)
        with suppress(OSError), atomic_write(path) as file:
            file.write(content)
        if not path.is_file():
            return content
    with suppress(OSError):
        path.touch()
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _prune(folder: Path) -> None:
    for file in folder.glob("*-" + "[0-9a-f]" * 16):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


@cache
def _code() -> list[bytes]:
    return [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
