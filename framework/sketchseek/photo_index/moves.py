"""Tell a library that has moved from a drive that is only unplugged.

Either way, photos turn up in a new place while their old paths lead nowhere. An unplugged drive
must keep its photos, so an old folder is given up only on evidence: it is now a link to the new
one, the new one has its inode, or most of its files turned up.
"""

import os
from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from sketchseek.photo_index.database import LINKED, SEPARATOR, PhotoFile, as_folder, split
from sketchseek.photo_index.ledger import Ledger


class Vanished:
    """The paths that a photo has left. A file that turns up with its content can claim one."""

    def __init__(self, ledger: Ledger, root: bytes, gone: Container[bytes]) -> None:
        self._ledger, self._root, self._gone = ledger, root, gone
        self._now_links = tuple(r for r in ledger.roots() if _is_link_to(r, root))
        # Kept, or thousands of blank frames would each check all the others.
        self._backwards: dict[int, list[bytes]] = {}

    def claim(self, slot: int, new: bytes) -> bytes | None:
        """The path that ends most like the new one. Spelled backwards, it sorts beside it."""
        if slot not in self._backwards:
            left = filter(self._has_left, self._ledger.files_of(slot))
            self._backwards[slot] = sorted(file.path[::-1] for file in left)
        if not (paths := self._backwards[slot]):
            return None
        place = bisect(paths, new[::-1])
        near = range(max(place - 1, 0), min(place + 1, len(paths)))
        return paths.pop(max(near, key=lambda n: _common_start(paths[n], new[::-1])))[::-1]

    def _has_left(self, file: PhotoFile) -> bool:
        if file.path.startswith(self._root):
            return file.path in self._gone
        if file.path.startswith(self._now_links) or not os.path.lexists(file.path):
            return True
        return not file.role & LINKED and os.path.realpath(file.path).startswith(self._root)


def _is_link_to(old: bytes, root: bytes) -> bool:
    """Whether a library's old place now leads into ``root``."""
    target = as_folder(os.path.realpath(old))
    return target != old and target.startswith(root)


def _common_start(a: bytes, b: bytes) -> int:
    return len(list(takewhile(bool, map(eq, a, b, strict=False))))


class Settled(NamedTuple):
    """The files of one old folder. Those that were neither moved nor removed are kept."""

    folder: bytes
    moved: int = 0
    removed: int = 0
    kept: int = 0


def settle_moves(ledger: Ledger, root: bytes) -> Iterator[Settled]:
    """Decide on the paths outside ``root`` that files inside it have claimed."""
    by_place, is_vacant = defaultdict(list), cache(_is_vacant)
    for old, new in ledger.take_moves():
        was, now = split(old)[0], split(new)[0]
        while len(now) > len(root) and split(was)[1] == split(now)[1]:
            if not is_vacant(split(was)[0], split(now)[0]):
                break
            was, now = split(was)[0], split(now)[0]
        by_place[was, now].append((old, new))
    if not by_place:
        return
    counts, mounts = ledger.file_counts(), ledger.mounts()
    for (was, now), moves in sorted(by_place.items()):
        is_unplugged = any(
            was.startswith(m) and not _is_there(m, link) for m, link in mounts.items()
        )
        if _leads_to(was, now):
            yield _give_up(ledger, was, moves)
        elif is_unplugged:
            yield Settled(was, kept=len(moves))
        elif not is_vacant(was, now):
            yield Settled(was, moved=sum(ledger.remove_file(old) for old, _ in moves))
        elif _has_moved(ledger, was, now, moves, counts):
            yield _give_up(ledger, was, moves)
        else:
            yield Settled(was, kept=len(moves))


def _give_up(ledger: Ledger, folder: bytes, moves: list[tuple[bytes, bytes]]) -> Settled:
    moved = sum(ledger.remove_file(old) for old, _ in moves)
    return Settled(folder, moved, ledger.forget(folder))


def _has_moved(
    ledger: Ledger,
    was: bytes,
    now: bytes,
    moves: list[tuple[bytes, bytes]],
    counts: dict[bytes, int],
) -> bool:
    old, new = ledger.folders(was), ledger.folders(now)
    if 2 * len(moves) > sum(counts.get(folder, 0) for folder in old):
        return True
    inodes = [(old.get(split(a)[0], [None])[0], new.get(split(b)[0], [None])[0]) for a, b in moves]
    return any(before is not None and before == after != "0" for before, after in inodes)


def _is_vacant(old: bytes, new: bytes) -> bool:
    try:
        return _leads_to(old, new) or is_empty(old)
    except OSError:
        return False


def _leads_to(old: bytes, new: bytes) -> bool:
    return old != new and as_folder(os.path.realpath(old)) == new


def _is_there(mount: bytes, is_link: bool) -> bool:
    path = mount.rstrip(SEPARATOR)
    return not (os.path.lexists(path) and is_empty(mount)) if is_link else os.path.ismount(path)


def is_empty(folder: bytes) -> bool:
    """Whether it is missing or has only hidden files, as the place of an unplugged drive does."""
    try:
        with os.scandir(folder) as entries:
            return all(entry.name.startswith(b".") for entry in entries)
    except FileNotFoundError, NotADirectoryError:
        return True
