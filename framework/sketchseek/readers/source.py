"""A folder, a zip or one file, seen as a flat list of files."""

import io
import json
import lzma
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import attrs

from sketchseek.errors import InputError

MAX_FILE_BYTES = 2**31
MAX_LINE_CHARACTERS = 20_000_000
# An archive may unpack to this many times its size, or to so many bytes if that is more.
MAX_EXPANSION, _HARMLESS_BYTES = 200, 2**28

# Zip members fail in the ways of their compression, and with RuntimeError if they are encrypted.
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_SYSTEM_NAMES = frozenset(
    {"__macosx", "@eadir", "@recycle", "#recycle", "#snapshot", "$recycle.bin", "lost+found",
     "system volume information", "thumbs.db", "desktop.ini", "@__thumb", "recycler", "recycled",
     "@recently-snapshot", "network trash folder"}
)  # fmt: skip


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is set twice")
    return record


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats)


@attrs.frozen
class File:
    """One file of a :class:`Source`. ``name`` is its path inside, and ``path`` is for messages."""

    name: PurePosixPath
    path: str
    _archive: zipfile.ZipFile | None = attrs.field(default=None, repr=False)
    _member: zipfile.ZipInfo | None = attrs.field(default=None, repr=False)

    @classmethod
    def at(cls, path: FileLike) -> File:
        if isinstance(path, File):
            return path
        location = expanded(path)
        return cls(PurePosixPath(location.name), str(location))

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content as a stream, for reading only a part of it."""
        try:
            with (
                self._archive.open(self._member)
                if self._archive and self._member
                else Path(self.path).open("rb")
            ) as stream:
                yield stream
        except _READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.path}: cannot be read: {cause}") from error

    def read_bytes(self, limit: int = MAX_FILE_BYTES) -> bytes:
        with self.open() as stream:
            size = self._member.file_size if self._member else os.fstat(stream.fileno()).st_size
            if size > limit:
                raise InputError(f"{self.path}: has {size:,} bytes; the limit is {limit:,}")
            # Asked for everything, a zip would inflate a member past the size that it states.
            return stream.read(size + 1 if self._member else -1)

    def read_text(self, limit: int = MAX_FILE_BYTES) -> str:
        content = self.read_bytes(limit)
        try:
            return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
        except UnicodeDecodeError as error:
            raise self._not_text() from error

    def read_json(self, limit: int = MAX_FILE_BYTES) -> Any:
        text = self.read_text(limit)
        try:
            return _JSON.decode(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.path}: is not valid JSON: {error}") from error

    def read_json_lines(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Stream each line's object, after its place as ``path:line``."""
        for place, record in self.try_json_lines():
            if isinstance(record, InputError):
                raise record
            yield place, record

    def try_json_lines(self) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
        """As ``read_json_lines``, but a bad line gives its error and the next ones follow."""
        place = None
        for place, line in self._lines("surrogateescape"):
            try:
                record = _JSON.decode(line.encode().decode())
            except UnicodeEncodeError:
                yield place, InputError(f"{place}: is not UTF-8 text; save it as UTF-8")
            except (ValueError, RecursionError) as error:
                yield place, InputError(f"{place}: is not one JSON object on one line: {error}")
            else:
                problem = InputError(f"{place}: is not one JSON object on one line")
                yield place, record if isinstance(record, dict) else problem
        if place is None:
            raise InputError(f"{self.path}: is empty")

    def read_lines(self) -> list[str]:
        """The lines of a list file, without blank lines and stray spaces."""
        return [line for _, line in self._lines()]

    def _lines(self, errors: str = "strict") -> Iterator[tuple[str, str]]:
        with self.open() as stream, io.TextIOWrapper(stream, "utf-8-sig", errors) as text:
            lines = iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), "")
            try:
                for number, line in enumerate(lines, 1):
                    place = f"{self.path}:{number}"
                    if len(line) > MAX_LINE_CHARACTERS:
                        raise InputError(
                            f"{place}: is longer than the limit of "
                            f"{MAX_LINE_CHARACTERS:,} characters"
                        )
                    # Files joined with `cat` keep the byte-order mark of each.
                    if content := line.lstrip("\ufeff").strip():
                        yield place, content
            except UnicodeDecodeError as error:
                raise self._not_text() from error

    def _not_text(self) -> InputError:
        return InputError(f"{self.path}: is not UTF-8 text; save it as UTF-8")


type FileLike = File | str | os.PathLike[str]


class Source:
    """The files under a folder or in a zip, or one file, in natural order (2 before 10).

    Hidden and system files are left out. A zip gives the same order as the folder it came from.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = expanded(path)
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
        except (*_READ_ERRORS, ValueError) as error:
            raise InputError(f"{self.path}: is not a readable zip: {error}") from error
        check_expansion(self.path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if not member.is_dir() and not any(map(is_hidden, name.parts)):
                yield File(name, f"{self.path}/{name}", archive, member)


def expanded(path: str | os.PathLike[str]) -> Path:
    """``~`` made into the home folder. Unlike pathlib, it takes ``~draft.png`` as a plain name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_expansion(archive: Path, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(MAX_EXPANSION * archive.stat().st_size, _HARMLESS_BYTES):
        raise InputError(
            f"{archive}: unpacks to {unpacked_bytes:,} bytes; the limit is {MAX_EXPANSION} times "
            "its own size. If you trust it, unpack it and use the folder."
        )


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
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def _natural_order(file: File) -> tuple[str, str]:
    name = "\0".join(file.name.parts)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
