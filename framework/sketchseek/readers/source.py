"""A folder, a zip or one file, seen as a flat list of files."""

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import attrs

from sketchseek.errors import InputError

MAX_FILE_BYTES = 2**31


@attrs.frozen
class File:
    """One file of a :class:`Source`. ``name`` is its path inside, and ``path`` is for messages."""

    name: PurePosixPath
    path: str
    _archive: zipfile.ZipFile | None = attrs.field(default=None, repr=False)
    _member: zipfile.ZipInfo | None = attrs.field(default=None, repr=False)

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "File":
        location = Path(path).expanduser()
        return cls(PurePosixPath(location.name), str(location))

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    def read_bytes(self) -> bytes:
        try:
            size = self._member.file_size if self._member else Path(self.path).stat().st_size
            if size > MAX_FILE_BYTES:
                raise InputError(f"{self.path}: {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
            if self._archive and self._member:
                return self._archive.read(self._member)
            return Path(self.path).read_bytes()
        except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.path}: cannot be read: {cause}") from error

    def read_text(self) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(self.read_bytes()), "utf-8-sig").read()
        except UnicodeDecodeError as error:
            raise InputError(f"{self.path}: is not UTF-8 text; save it as UTF-8") from error

    def read_json(self) -> Any:
        text = self.read_text()
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.path}: is not valid JSON: {error}") from error

    def read_json_lines(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each line's object, after its place as ``path:line``."""
        text = self.read_text()
        if not text.strip():
            raise InputError(f"{self.path}: is empty")
        for number, line in enumerate(text.split("\n"), 1):
            place = f"{self.path}:{number}"
            try:
                record = json.loads(line) if line.strip() else None
            except (ValueError, RecursionError) as error:
                raise InputError(f"{place}: is not one JSON object on one line: {error}") from error
            if isinstance(record, dict):
                yield place, record
            elif line.strip():
                raise InputError(f"{place}: is not one JSON object on one line")

    def read_lines(self) -> list[str]:
        """The lines of a list file, without blank lines and stray spaces."""
        return [line.strip() for line in self.read_text().splitlines() if line.strip()]


class Source:
    """The files under a folder or in a zip, or one file, in natural order (2 before 10).

    Hidden and system files are left out. A zip gives the same order as the folder it came from.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        if self.path.is_dir():
            files = walk(self.path, _refuse)
        elif not self.path.is_file():
            raise InputError(f"{path}: no such file or folder")
        elif self.path.suffix.lower() == ".zip":
            files = self._unzip()
        else:
            files = iter([File.at(self.path)])
        self.files = sorted(files, key=_natural_order)

    @property
    def is_single_file(self) -> bool:
        return len(self.files) == 1 and self.files[0].path == str(self.path)

    def _unzip(self) -> Iterator[File]:
        try:
            archive = zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{self.path}: is not a readable zip: {error}") from error
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if not member.is_dir() and not any(map(is_hidden, name.parts)):
                yield File(name, f"{self.path}/{name}", archive, member)


def walk(root: Path, on_error: Callable[[OSError], None]) -> Iterator[File]:
    """Stream the files under a folder in a fixed order, following links but not their loops."""
    for folder, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        here = Path(folder)
        inside = PurePosixPath(here.relative_to(root).as_posix())
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not is_hidden(name) and not _leads_back(here / name, root)
        )
        yield from (File(inside / n, str(here / n)) for n in sorted(names) if not is_hidden(n))


def _leads_back(folder: Path, root: Path) -> bool:
    """Whether it is a link to, or to above, a folder that the walk is inside of."""
    if not folder.is_symlink():
        return False
    inside = (root / parent for parent in folder.relative_to(root).parents)
    return any(parent.resolve().is_relative_to(folder.resolve()) for parent in inside)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def _natural_order(file: File) -> tuple[str, str]:
    name = "\0".join(file.name.parts)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
