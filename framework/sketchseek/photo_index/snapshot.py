"""An index as of one commit, and the sets of its photos that filters and words select.

A set has a bit for each slot, as the ``live`` flags of a ``Collection`` do.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sketchseek.codes.planes import BLOCK, to_flags
from sketchseek.data.arrays import Array
from sketchseek.errors import InputError, PhotoIndexError
from sketchseek.photo_index.columns import MappedColumns
from sketchseek.photo_index.filters import Filter, spellings
from sketchseek.photo_index.folder import IndexFolder
from sketchseek.photo_index.format_1 import Ledger1
from sketchseek.photo_index.ledger import Ledger, as_seconds

_KEPT_SETS = 64


class Snapshot:
    """Made inside a transaction. Threads can share it."""

    def __init__(
        self, folder: IndexFolder, ledger: Ledger | Ledger1, last: Snapshot | None
    ) -> None:
        self.folder, self.state, self.live = folder, ledger.state(), ledger.live()
        self.stored = MappedColumns(folder.columns, self.state[0], ledger.checksums())
        if last and last.folder == folder and last.state[0] < self.state[0]:
            self.stored.trust(last.stored)
        self.lacks_dates = isinstance(ledger, Ledger) and ledger.has_unread()
        # Not `lru_cache`, whose cycle would keep the maps of deleted files open.
        self.sets: dict[Filter | str, Any] = {}

    def is_current(self, folder: IndexFolder, ledger: Ledger | Ledger1) -> bool:
        if (folder, ledger.state()) != (self.folder, self.state):
            return False
        return folder.columns.status(self.state[0]) == self.stored.status

    @cached_property
    def times(self) -> Array:
        with self._ledger() as ledger:
            return ledger.times()[: BLOCK * len(self.live)]

    @cached_property
    def _main_folders(self) -> tuple[Array, Array, Array]:
        """Their ids by block, and each block's lowest and highest."""
        with self._ledger() as ledger:
            ids = ledger.main_folders().reshape(-1, BLOCK)[: len(self.live)]
        return ids, ids.min(axis=1, where=ids > 0, initial=2**31 - 1), ids.max(axis=1)

    def selected(self, wanted: Filter) -> tuple[Array, tuple[bytes, ...]]:
        """The live photos that pass, and the filter's folders as the index spells them."""
        return self._kept(wanted, self._selected)

    def named(self, word: str) -> Array:
        """The photos with a word in a folder's name, a file's name or a keyword."""
        return self._kept(word, self._named)

    def _kept[Key: (Filter, str), Value](self, key: Key, find: Callable[[Key], Value]) -> Value:
        if len(self.sets) > _KEPT_SETS:
            self.sets.clear()
        known: Value | None = self.sets.get(key)
        if known is None:
            known = self.sets[key] = find(key)
        return known

    def _selected(self, wanted: Filter) -> tuple[Array, tuple[bytes, ...]]:
        chosen, folders = self.live, dict[bytes, Array]()
        for folder in wanted.within:
            folders |= self._find(folder)
        if folders:
            chosen = chosen & np.bitwise_or.reduce(list(folders.values()))
        if wanted.after or wanted.before:
            start, end = map(
                as_seconds, (wanted.after or datetime.min, wanted.before or datetime.max)
            )
            passes = self.times >= start
            chosen = chosen & to_flags(passes & (self.times < end) if wanted.before else passes)
        return chosen, tuple(folders)

    def _find(self, folder: Path) -> dict[bytes, Array]:
        """A relative path starts from the working folder, or else from any library."""
        with closing(self.folder.ledger()) as ledger:
            for starts in ([""], map(os.fsdecode, ledger.roots())):
                paths = [path for start in starts for path in spellings(start / folder)]
                sets = {path: self._under(ledger, path) for path in paths}
                if found := {path: chosen for path, chosen in sets.items() if chosen.any()}:
                    return found
        raise InputError(
            f"{folder}: the index has no photo there; `sketchseek info` lists its folders"
        )

    def _under(self, ledger: Ledger | Ledger1, folder: bytes) -> Array:
        if isinstance(ledger, Ledger1):
            return self._set_of(np.zeros(0, np.int64), ledger.slots_under(folder))
        return self._set_of(*ledger.folders_under(folder))

    def _named(self, word: str) -> Array:
        if self.folder.is_format_1:
            return np.zeros_like(self.live)
        with self._ledger() as ledger:
            (folders, copies), own = ledger.folders_named(word), ledger.photos_named(word)
        return self._set_of(folders, np.concatenate([copies, own]))

    def _set_of(self, folders: Array, slots: Array) -> Array:
        chosen = np.zeros_like(self.live)
        if len(folders):
            # Folders are indexed one after another, so most blocks can be ruled out at once.
            ids, lowest, highest = self._main_folders
            blocks = np.flatnonzero((highest >= folders.min()) & (lowest <= folders.max()))
            is_wanted = np.zeros(folders.max() + 2, np.bool_)
            is_wanted[folders] = True
            chosen[blocks] = to_flags(is_wanted.take(ids[blocks].ravel(), mode="clip"))
        slots = slots[slots < BLOCK * len(chosen)]
        bits = np.uint64(1) << (slots % 64).astype(np.uint64)
        np.bitwise_or.at(chosen.reshape(-1), slots // 64, bits)
        return chosen

    @contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        if self.folder.is_format_1:
            raise PhotoIndexError(
                f"{self.folder.path}: has no dates yet. Run `sketchseek index` on it once: that "
                "reads them, and runs the model on no photo again."
            )
        with closing(Ledger(self.folder.data)) as ledger, ledger.transaction():
            yield ledger


def slots_of(chosen: Array) -> Array:
    return np.flatnonzero(np.unpackbits(chosen.view(np.uint8), bitorder="little"))
