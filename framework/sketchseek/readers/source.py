"""A folder, a zip or one file, seen as a flat list of files."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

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
            raise InputError(f"{self.path}: cannot be read: {error}") from error

    def read_text(self) -> str:
        try:
            return self.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{self.path}: is not UTF-8 text; save it as UTF-8") from error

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
            files = self._walk()
        elif not self.path.is_file():
            raise InputError(f"{path}: no such file or folder")
        elif self.path.suffix.lower() == ".zip":
            files = self._unzip()
        else:
            files = iter([File(PurePosixPath(self.path.name), str(self.path))])
        self.files = sorted(files, key=_natural_order)

    @property
    def is_single_file(self) -> bool:
        return len(self.files) == 1 and self.files[0].path == str(self.path)

    def _walk(self) -> Iterator[File]:
        for folder, subfolders, names in os.walk(self.path, onerror=_refuse, followlinks=True):
            here = Path(folder)
            inside = PurePosixPath(here.relative_to(self.path).as_posix())
            # A link back to a folder that we are inside of would never end.
            above = {(self.path / parent).resolve() for parent in (inside, *inside.parents)}
            subfolders[:] = [
                name
                for name in subfolders
                if not _is_hidden(name) and (here / name).resolve() not in above
            ]
            yield from (File(inside / n, str(here / n)) for n in names if not _is_hidden(n))

    def _unzip(self) -> Iterator[File]:
        try:
            archive = zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{self.path}: is not a readable zip: {error}") from error
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if not member.is_dir() and not any(map(_is_hidden, name.parts)):
                yield File(name, f"{self.path}/{name}", archive, member)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def _natural_order(file: File) -> tuple[str, str]:
    name = "\0".join(file.name.parts)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
