"""Find the photos of a library, passing over what its owner does not count as one."""

import glob
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sketchseek.photo_index.database import LINKED, RAW, SEPARATOR, as_folder, split
from sketchseek.readers.images import IMAGE_SUFFIXES
from sketchseek.readers.raw import RAW_SUFFIXES
from sketchseek.readers.source import is_hidden

#: Folders of previews, caches and bins, besides the hidden and system ones.
PASSED_OVER = (
    # Lightroom, Capture One, and Adobe's other programs
    "*.lrdata", "*.lrcat-data", "*.cocatalog/Cache", "CaptureOne/Cache",
    # Apple's Photos, iPhoto and Aperture, whose photos are in originals/ or Masters/
    "*.photoslibrary/resources", "*.photoslibrary/private", "*.photoslibrary/internal",
    "*.photoslibrary/scopes/*/resources", "*.*library/Thumbnails", "*.*library/Previews",
    "iPod Photo Cache",
    # Network drives
    "@Transcode", "@sharebin",
)  # fmt: skip
_ROLES = {os.fsencode(s): RAW * (s in RAW_SUFFIXES) for s in IMAGE_SUFFIXES | RAW_SUFFIXES}
_FILE_NAMES = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_DOT = ord(".")
# What a camera writes beside a RAW file.
_DEVELOPED = (b".jpg", b".jpeg", b".heic", b".heif", b".hif")


class Listing(NamedTuple):
    """One folder.

    Attributes
    ----------
    files : list of (name, size, modified, role)
    failures : list of (name, reason)
    mounts : tuple of (folder, is_link)
        The links and mount points on the way to it.
    """

    folder: bytes
    inode: str
    files: list[tuple[bytes, int, int, int]]
    failures: list[tuple[bytes, str]]
    mounts: tuple[tuple[bytes, bool], ...]

    def raw_pairs(self) -> dict[bytes, bytes]:
        """The names of RAW files, each with that of the JPEG that its camera wrote too."""
        raws = [file[0] for file in self.files if file[3] & RAW]
        if not raws:
            return {}
        names = {file[0].lower(): file[0] for file in sorted(self.files)}
        twins = (
            (raw, raw.rpartition(b".")[0].lower() + s) for raw in raws for s in _DEVELOPED[::-1]
        )
        return {raw: names[twin] for raw, twin in twins if twin in names}


class Scan:
    """A walk in a fixed order that follows links, but not their loops.

    Attributes
    ----------
    unreadable : list of folders
    left_out : Counter
        Files of other types, by suffix.
    """

    def __init__(self, source: Path, excludes: Sequence[str], index: Path) -> None:
        self.root, self._index = as_folder(source), as_folder(index.resolve())
        self.unreadable: list[bytes] = []
        self.left_out: Counter[bytes] = Counter()
        self._start = len(split(self.root)[0]) - 1
        self._excludes = _Patterns(excludes) if excludes else None
        self.has_excludes = bool(excludes)
        self._passed_over = _Patterns(PASSED_OVER)
        above = [folder for folder in (source, *source.parents)[:-1] if os.path.ismount(folder)]
        self._mounts = tuple((as_folder(folder), False) for folder in above)

    def __iter__(self) -> Iterator[Listing]:
        return self._walk(first_only=False)

    def finds_photos(self) -> bool:
        return any(listing.files or listing.failures for listing in self._walk(first_only=True))

    def _walk(self, first_only: bool) -> Iterator[Listing]:
        waiting = [(self.root, -1, self._mounts)]
        while waiting:
            folder, device, mounts = waiting.pop()
            try:
                status = os.stat(folder)  # noqa: PTH116
                if device not in (-1, status.st_dev) and (folder, True) not in mounts:
                    mounts += ((folder, False),)
                listing = Listing(folder, str(status.st_ino), [], [], mounts)
                subfolders = self._list(listing, first_only)
            except OSError:
                self.unreadable.append(folder)
                continue
            yield listing
            for path, is_link in sorted(subfolders, reverse=True):
                if not (is_link and self._leads_back(path)):
                    waiting.append((path, status.st_dev, mounts + ((path, True),) * is_link))

    def _list(self, listing: Listing, first_only: bool) -> list[tuple[bytes, bool]]:
        """Fill it in, and give its subfolders. This loop is all that an unchanged file costs."""
        subfolders, excludes = [], self._excludes
        add, linked = listing.files.append, LINKED * any(link for _, link in listing.mounts)
        with os.scandir(folder := listing.folder) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == _DOT or (excludes and excludes.match(entry.path, self._start)):
                    continue
                role = _ROLES.get(name[name.rfind(b".") :].lower())
                try:
                    if role is not None and stat.S_ISREG((status := entry.stat()).st_mode):
                        role |= linked or entry.is_symlink()
                        add((name, status.st_size, status.st_mtime_ns // 1000, role))
                        if first_only:
                            break
                    elif entry.is_dir():
                        if not self.passes_over(entry.path):
                            subfolders.append((entry.path + SEPARATOR, entry.is_symlink()))
                    elif role is not None:  # reading a pipe might never end
                        listing.failures.append((name, "is not a regular file"))
                    elif not (folder.startswith(self._index) or is_hidden(os.fsdecode(name))):
                        self.left_out[os.path.splitext(name)[1].lower()] += 1  # noqa: PTH122
                except OSError as error:
                    listing.failures.append((name, f"cannot be read: {error.strerror}"))
        return subfolders

    def passes_over(self, folder: bytes) -> bool:
        """Whether its name is that of previews or a bin."""
        return is_hidden(os.fsdecode(split(folder)[1])) or self._passed_over.match(folder, 0)

    def is_passed_over(self, outer: bytes) -> bool:
        """Whether a walk of a folder further out would never reach the root."""
        folder = self.root
        while len(folder) > len(outer):
            if self.passes_over(folder.rstrip(SEPARATOR)):
                return True
            folder = split(folder)[0]
        return False

    def excludes(self, folder: bytes) -> bool:
        """Whether the user's patterns match it, or a folder between it and the root."""
        while self._excludes and len(folder) > len(self.root):
            if self._excludes.match(folder.rstrip(SEPARATOR), self._start):
                return True
            folder = split(folder)[0]
        return False

    def _leads_back(self, link: bytes) -> bool:
        """Whether it leads to, or to above, a folder that the walk is inside of."""
        target = as_folder(os.path.realpath(link))
        while len(link) > len(self.root):
            link = split(link)[0]
            if as_folder(os.path.realpath(link)).startswith(target):
                return True
        return False


class _Patterns:
    """Globs in any letter case. A relative one matches the end of a path, from a name's start."""

    def __init__(self, patterns: Sequence[str]) -> None:
        paths = [Path(os.path.expanduser(pattern)) for pattern in patterns]  # noqa: PTH111
        self._absolute = _any_of([path for path in paths if path.is_absolute()], "")
        self._names = _any_of([path for path in paths if len(path.parts) == 1], "")
        endings = [path for path in paths if len(path.parts) > 1 and not path.is_absolute()]
        self._endings = _any_of(endings, re.escape(os.sep))

    def match(self, path: bytes, start: int) -> bool:
        """Relative patterns see the path from ``start``, where a separator is."""
        text = path[start:].decode(*_FILE_NAMES)
        return bool(
            (self._names and self._names.match(text, text.rfind(os.sep) + 1))
            or (self._endings and self._endings.search(text))
            or (self._absolute and self._absolute.match(os.fsdecode(path)))
        )


def _any_of(patterns: Sequence[Path], before: str) -> re.Pattern[str] | None:
    choices = [glob.translate(str(p), recursive=True, include_hidden=True) for p in patterns]
    return re.compile(f"{before}(?:{'|'.join(choices)})", re.IGNORECASE) if choices else None
