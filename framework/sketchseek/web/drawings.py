"""Collected drawings, in a folder that ``train`` reads as it is (Eitz 2012, 3.2).

Each is ``CATEGORY/ID.ndjson``, in Quick Draw's raw format, and the folder names its category. One
that is set aside moves to the same place under ``.set-aside``, which readers pass over because it
is hidden.
"""

import json
import re
import secrets
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from sketchseek.errors import ConfigError, InputError
from sketchseek.readers.quickdraw import COLLECTED
from sketchseek.runtime.atomic import atomic_write, unwritable_reason

_ASIDE, _SUFFIX = ".set-aside", ".ndjson"
_PUNCTUATION = " -_'()&+"
_MAX_NAME = 60


def is_category(name: str) -> bool:
    """Whether a name is safe as that of a folder, on any system."""
    is_plain = all(c in _PUNCTUATION or unicodedata.category(c)[0] in "LMN" for c in name)
    is_device = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name)
    return is_plain and not is_device and name[:1].isalnum() and name == name[:_MAX_NAME].strip()


def folded(name: str) -> str:
    """What the spellings of one category share."""
    return _tidied(name).casefold()


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


class DrawingFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path.absolute(), Lock()
        if reason := unwritable_reason(self.path / "category"):
            raise ConfigError(f"{path}: {reason}")

    def categories(self) -> list[str]:
        """Whatever their folders are called by now."""
        names = {*_folders(self.path), *map(self._heir, _folders(self.path / _ASIDE))}
        return sorted(names, key=lambda name: (folded(name), name))

    def files(self, category: str, aside: bool = False) -> list[Path]:
        if not aside:
            return _drawings(self._folder(category))
        names = [name for name in _folders(self.path / _ASIDE) if self._heir(name) == category]
        return [file for name in names for file in _drawings(self.path / _ASIDE / name)]

    def add(
        self,
        category: str,
        strokes: Sequence[Sequence[Sequence[float]]],
        key: str | None = None,
        known: Iterable[str] = (),
    ) -> Path:
        """Save a drawing, in the spelling that its category has here or among the ``known`` ones.

        Ids sort by time and end in the key. Another drawing with the same key is set aside.
        """
        rows = [list(map(list, zip(*stroke, strict=False))) for stroke in strokes]  # x, y, times
        with self._lock:
            names = [*self.categories(), *filter(is_category, known)]
            alike = [name for name in names if folded(name) == folded(category)]
            name = category if category in self.categories() else [*alike, _tidied(category)][0]
            folder = self._folder(name)
            earlier = list(self.path.glob(f"[!.]*/*-{key}{_SUFFIX}")) if key else []
            for file in earlier:
                if file.parent == folder and _record(file).get("drawing") == rows:
                    return file
            now = datetime.now(UTC)
            stem = f"{now:%Y%m%dT%H%M%S%f}-{key or secrets.token_hex(4)}"
            record = {"word": name, "key_id": stem, "timestamp": now.isoformat(), "drawing": rows}
            with atomic_write(saved := folder / f"{stem}{_SUFFIX}") as stream:
                stream.write(f"{json.dumps(record)}\n".encode())
            for file in earlier:
                _move(file, self.path / _ASIDE / file.parent.name)
        return saved

    def set_aside(self, category: str, name: str, aside: bool) -> bool:
        """Set a drawing aside or bring it back. False if there is no such drawing."""
        with self._lock:
            target = self.path / _ASIDE / category if aside else self._folder(category)
            for file in self.files(category, not aside):
                if file.stem == name:
                    _move(file, target)
            return any(file.stem == name for file in self.files(category, aside))

    def _folder(self, category: str) -> Path:
        if not is_category(category) and category not in self.categories():
            raise InputError(
                f"{category[:80]!r} cannot name a category's folder. Start with a letter or digit, "
                f"and use at most {_MAX_NAME} letters, digits, spaces and {_PUNCTUATION.strip()}"
            )
        return self.path / category

    def _heir(self, category: str) -> str:
        """What a category is called now. The drawings in a renamed folder hold its old name."""
        if (self.path / category).is_dir():
            return category
        for name in sorted(_folders(self.path)):
            oldest = min(_drawings(self.path / name), default=None)
            if oldest and _record(oldest).get("word") == category:
                return name
        return category


def _folders(parent: Path) -> list[str]:
    """Those that are not hidden, and whose names JSON can carry."""
    names = (folder.name for folder in parent.glob("[!.]*/"))
    return [name for name in names if name.isprintable()]


def _drawings(folder: Path) -> list[Path]:
    return [file for file in folder.glob(f"*{_SUFFIX}") if COLLECTED.fullmatch(file.stem)]


def _record(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _move(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / file.name).exists():
        file.rename(folder / file.name)
