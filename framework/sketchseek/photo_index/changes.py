"""Compare a library with what the ledger has of it. No file is opened."""

import os
from collections.abc import Callable
from contextlib import suppress

import attrs

from sketchseek.photo_index.database import SEPARATOR, PhotoFile, split
from sketchseek.photo_index.ledger import Ledger
from sketchseek.photo_index.moves import is_empty
from sketchseek.photo_index.scanning import Listing, Scan


@attrs.define
class Changes:
    """What an update has to do.

    Attributes
    ----------
    candidates : files that are new, or whose size or time has changed
    relinked : files that are as they were, but have become links or stopped being so
    pairs : each RAW file that has a JPEG beside it, with that one's path and whether it changed
    failures : (path, reason) of what is not a readable file
    gone : paths that surely hold no photo now
    out_of_reach : folders that are unreadable or seem to be unplugged
    """

    unchanged: int = 0
    candidates: list[PhotoFile] = attrs.Factory(list)
    relinked: list[PhotoFile] = attrs.Factory(list)
    pairs: list[tuple[PhotoFile, bytes, bool]] = attrs.Factory(list)
    failures: list[tuple[bytes, str]] = attrs.Factory(list)
    gone: set[bytes] = attrs.Factory(set)
    out_of_reach: list[bytes] = attrs.Factory(list)


def find_changes(scan: Scan, ledger: Ledger, advance: Callable[[int], None]) -> Changes:
    """It also brings the ledger's notes on folders, roots and mounts up to date."""
    changes, unmet, roots = Changes(), ledger.folders(scan.root), ledger.roots()
    library = next((root for root in roots if scan.root.startswith(root)), scan.root)
    visited, occupied, described, mounts = set[bytes](), [], [], dict[bytes, bool]()
    with ledger.transaction():  # it only reads, so a slow disk holds up no search
        for listing in scan:
            visited.add(listing.folder)
            _compare(listing, ledger, scan.root, changes)
            known = unmet.pop(listing.folder, None)
            if listing.files:
                occupied.append(listing.folder)
                mounts.update(listing.mounts)
                label = listing.folder[len(split(library)[0]) :]
                if known != (listing.inode, label):
                    described.append((listing.folder, listing.inode, label))
                advance(len(listing.files))

    changes.out_of_reach += scan.unreadable or [scan.root] * (
        not occupied and not scan.has_excludes
    )
    with ledger.transaction():
        for folder, inode, label in described:
            ledger.describe_folder(folder, inode, label)
        changes.out_of_reach += _unplugged(scan, ledger, mounts, occupied)
        # The walk passes over some folders, which a user may have indexed by name.
        inner = [root for root in roots if root.startswith(scan.root) and root != scan.root]
        named = [r for r in inner if r not in visited and os.path.isdir(r) and not scan.excludes(r)]  # noqa: PTH112
        for root in set(inner) - set(named):
            ledger.remove_root(root)
        if library == scan.root or scan.is_passed_over(library):
            ledger.add_root(scan.root)
    kept = (*changes.out_of_reach, *named)
    for folder in unmet:
        if not folder.startswith(kept):
            changes.gone.update(folder + name for name, *_ in ledger.files_in(folder))
    changes.gone.difference_update([path for path in changes.gone if path.startswith(kept)])
    return changes


def _compare(listing: Listing, ledger: Ledger, root: bytes, changes: Changes) -> None:
    folder, rows, pairs = listing.folder, ledger.files_in(listing.folder), listing.raw_pairs()
    is_same = len(rows) == len(listing.files) and set(rows).issuperset(listing.files)
    if is_same and not pairs and not listing.failures:
        changes.unchanged += len(rows)
        return
    known = {row[0]: row for row in rows}
    for row in sorted(listing.files):
        file, old = PhotoFile(folder + row[0], *row[1:]), known.pop(row[0], None)
        if row[0] in pairs:
            changes.pairs.append((file, folder + pairs[row[0]], row != old))
        elif old is None or old[:3] != row[:3]:
            changes.candidates.append(file)
        else:
            changes.unchanged += 1
            changes.relinked += [file] * (old != row)
    for name, reason in sorted(listing.failures):
        changes.failures.append((folder + name, reason))
        if not _is_deleted(folder + name, root):
            known.pop(name, None)
    changes.gone.update(folder + name for name in known)


def _is_deleted(path: bytes, root: bytes) -> bool:
    """Whether it is a link to a photo that was deleted, and not to one on an unplugged drive."""
    with suppress(OSError):
        target = os.path.realpath(path)
        if not os.path.lexists(target):
            return target.startswith(root) or not is_empty(split(target)[0])
    return False


def _unplugged(
    scan: Scan, ledger: Ledger, met: dict[bytes, bool], occupied: list[bytes]
) -> list[bytes]:
    """The links and mount points that led to photos, and now lead to none."""
    noted, unplugged = ledger.mounts(), []
    for mount, is_link in met.items() - noted.items():
        ledger.add_mount(mount, is_link)
    for mount in sorted(noted.keys() - met.keys()):
        if not mount.startswith(scan.root):
            if scan.root.startswith(mount) and not noted[mount]:
                ledger.remove_mount(mount)  # the photos are there without it
            continue
        is_unlinked = noted[mount] and not os.path.lexists(mount.rstrip(SEPARATOR))
        is_plain = any(folder.startswith(mount) for folder in occupied)
        if is_unlinked or is_plain or scan.excludes(mount) or not ledger.folders(mount):
            ledger.remove_mount(mount)
        else:
            unplugged.append(mount)
    return unplugged
