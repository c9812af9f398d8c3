"""Files that appear whole or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write beside ``path``, and replace it only if the block finishes.

    A link stays a link: the file that it leads to is replaced. A device or a pipe is refused.
    """
    if reason := _not_a_file(path):
        raise OSError(errno.EINVAL, f"it {reason}", str(path))
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("x+b") as file:
            with suppress(OSError):  # the file is new, or its disk has no permissions
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
        sync_folder(target.parent)
    except OSError as error:
        # A full disk names no file, and the partial file's name would mean nothing to the user.
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def unwritable_reason(path: Path) -> str | None:
    """Why ``path`` cannot be written. Ask before hours of work, and before opening it to look."""
    if reason := _not_a_file(path):
        return reason
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if folder.is_dir() and os.access(folder, os.W_OK):
        return None
    return f"cannot be written, as {folder} is not a writable folder"


def _not_a_file(path: Path) -> str | None:
    if path.is_dir():
        return "is a folder"
    if (path.exists() and not path.is_file()) or path.resolve().is_symlink():
        return "is a device, a pipe or a loop of links, and only a plain file can be written"
    return None


def sync_folder(folder: Path) -> None:
    """Wait until the names in a folder are on the disk. Windows has no call for it."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
