"""Single HTML pages that end in their own checksum, so that an edited one is never replaced."""

import hashlib
from pathlib import Path

from sketchseek.errors import InputError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason


def check_page(path: Path) -> None:
    """Refuse a destination that holds anything but an unchanged page of :func:`write_page`."""
    if reason := unwritable_reason(path):
        raise InputError(f"{path}: {reason}")
    if not path.exists() or not (size := path.stat().st_size):
        return
    empty = _seal(b"")
    with path.open("rb") as file:
        file.seek(max(size - len(empty), 0))
        seal = file.read()
    if seal[:20] != empty[:20] or seal != _seal(path.read_bytes()[: -len(seal)]):
        raise InputError(
            f"{path}: exists and is not an unchanged page of sketchseek's, so it is left alone"
        )


def write_page(path: Path, html: str) -> None:
    check_page(path)
    content = html.encode(errors="replace")
    with atomic_write(path) as file:
        file.write(content + _seal(content))


def _seal(content: bytes) -> bytes:
    return f"\n<!-- sketchseek sha256 {hashlib.sha256(content).hexdigest()} -->\n".encode()
