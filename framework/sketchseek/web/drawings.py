"""Collected drawings, in a folder that ``train`` reads as it is (Eitz 2012, 3.2).

Each is ``CATEGORY/ID.ndjson``, in Quick Draw's raw format. One that is set aside moves to the same
place under ``.set-aside``, which readers pass over because it is hidden.
"""

import json
import re
import secrets
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from sketchseek.errors import ConfigError, InputError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason

_ASIDE, _SUFFIX = ".set-aside", ".ndjson"
_ID = re.compile(r"\d{8}T\d{12}-[0-9a-f]{8}")
_PUNCTUATION = " -_'()&+"
_MAX_NAME = 60


def is_category(name: str) -> bool:
    """Whether a name is safe as that of a folder, on any system."""
    is_plain = all(c in _PUNCTUATION or unicodedata.category(c)[0] in "LMN" for c in name)
    is_device = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name)
    return is_plain and not is_device and name[:1].isalnum() and name == name[:_MAX_NAME].strip()


class DrawingFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        if reason := unwritable_reason(self.path / "category"):
            raise ConfigError(f"{path}: {reason}")

    def categories(self) -> list[str]:
        folders = [*self.path.glob("*/"), *self.path.glob(f"{_ASIDE}/*/")]
        return sorted({folder.name for folder in folders if is_category(folder.name)})

    def files(self, category: str, aside: bool = False) -> list[Path]:
        found = self._folder(category, aside).glob(f"*{_SUFFIX}")
        return [file for file in found if _ID.fullmatch(file.stem)]

    def add(self, category: str, strokes: Sequence[Sequence[Sequence[float]]]) -> str:
        """Save a drawing, and give its id. Ids sort by time."""
        now = datetime.now(UTC)
        name = f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}"
        rows = [list(zip(*stroke, strict=False)) for stroke in strokes]  # x, y and any times
        record = {"word": category, "key_id": name, "timestamp": now.isoformat(), "drawing": rows}
        with atomic_write(self._folder(category, False) / f"{name}{_SUFFIX}") as file:
            file.write(f"{json.dumps(record)}\n".encode())
        return name

    def set_aside(self, category: str, name: str, aside: bool) -> bool:
        """Set a drawing aside or bring it back. False if there is no such drawing."""
        if not _ID.fullmatch(name):
            return False
        source, target = (
            self._folder(category, a) / f"{name}{_SUFFIX}" for a in (not aside, aside)
        )
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
        return target.exists()

    def _folder(self, category: str, aside: bool) -> Path:
        if not is_category(category):
            raise InputError(
                f"{category[:80]!r} cannot name a category's folder. Start with a letter or digit, "
                f"and use at most {_MAX_NAME} letters, digits, spaces and {_PUNCTUATION.strip()}"
            )
        return (self.path / _ASIDE if aside else self.path) / category
