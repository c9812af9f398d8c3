"""The folder of finished stages."""

import os
import re
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import attrs
import platformdirs

from sketchseek.errors import CacheError
from sketchseek.runtime.atomic import atomic_write
from sketchseek.stages.stage import Cost, Outcome, Stage
from sketchseek.store.archive import ArchiveFormat

CACHE_VARIABLE = "SKETCHSEEK_CACHE"
#: After a run, the entries that have gone unused longest are dropped down to this size.
DEFAULT_GIGABYTES = 10.0

_FORMAT = ArchiveFormat("cache entry", 1, CacheError, deflate=False)
_ENTRY = re.compile(r"[a-z-]+-[0-9a-f]{32}\.stage")
_PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")
_DAY = 86_400


@attrs.frozen
class CacheEntry:
    """One finished stage. ``seconds`` is what it took, and ``used`` when it was last needed."""

    path: Path
    kind: str
    label: str
    bytes: int
    seconds: float
    used: float


class StageCache:
    """Finished stages, each in a file that appears whole or not at all. Runs can share one.

    Parameters
    ----------
    folder : path
        By default ``$SKETCHSEEK_CACHE``, or else a folder in the user's cache.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        default = platformdirs.user_cache_path("sketchseek") / "stages"
        chosen = folder or os.environ.get(CACHE_VARIABLE) or default
        self.folder = Path(chosen).expanduser().absolute()

    def path(self, stage: Stage) -> Path:
        return self.folder / f"{stage.kind}-{stage.key}.stage"

    def holds(self, stage: Stage) -> bool:
        return stage.stored and self.path(stage).is_file()

    def read(self, stage: Stage) -> Outcome:
        content = _FORMAT.read(self.path(stage))
        self.touch(stage)
        return Outcome(content["state"], {key: Cost(*c) for key, c in content["costs"].items()})

    def touch(self, stage: Stage) -> None:
        with suppress(OSError):  # it is not there, or belongs to a colleague
            os.utime(self.path(stage))

    def write(self, stage: Stage, outcome: Outcome) -> None:
        costs = {key: attrs.astuple(cost) for key, cost in outcome.costs.items()}
        try:
            with atomic_write(self.path(stage)) as file:
                _FORMAT.write(file, {"key": stage.key, "costs": costs}, outcome.value)
        except OSError as error:
            raise CacheError(
                f"{self.folder}: cannot be written: {error.strerror}. Finished stages are kept. "
                "Free space with `sketchseek cache prune`, or name another folder with --cache."
            ) from error

    def entries(self) -> list[CacheEntry]:
        """Most recently used first."""
        entries = []
        for path, status in self._files(_ENTRY):
            cost = self._cost(path) or Cost("damaged", path.name, 0, 0)
            entries.append(
                CacheEntry(
                    path, cost.kind, cost.label, status.st_size, cost.seconds, status.st_mtime
                )
            )
        return entries

    def prune(
        self,
        *,
        gigabytes: float | None = None,
        days: float | None = None,
        keep: Collection[str] = (),
    ) -> tuple[int, int]:
        """Drop entries beyond a size or unused for some days; with neither, all of them.

        Gives how many files and bytes went. Files that are not ours are never touched.
        """
        limit = 1e9 * (gigabytes if gigabytes is not None else 0 if days is None else float("inf"))
        oldest = 0 if days is None else time.time() - days * _DAY
        # What a killed run left half written. A younger one may belong to a run in progress.
        doomed = [f for f in self._files(_PARTIAL) if f[1].st_mtime < time.time() - _DAY / 24]
        for path, status in self._files(_ENTRY):
            limit -= status.st_size
            is_due = (limit < 0 or status.st_mtime < oldest) and path.stem[-32:] not in keep
            if is_due and self._cost(path):
                doomed.append((path, status))
        for path, _ in doomed:
            path.unlink(missing_ok=True)
        return len(doomed), sum(status.st_size for _, status in doomed)

    def _cost(self, path: Path) -> Cost | None:
        """None for a file that cannot be recognised as the entry that its name says."""
        try:
            header = _FORMAT.read(path, with_state=False)
            cost = Cost(*header["costs"][header["key"]])
        except CacheError, LookupError:
            return None
        return cost if path.name == f"{cost.kind}-{header['key']}.stage" else None

    def _files(self, pattern: re.Pattern[str]) -> list[tuple[Path, os.stat_result]]:
        found = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another run has just pruned it
                if pattern.fullmatch(path.name) and stat.S_ISREG((status := path.lstat()).st_mode):
                    found.append((path, status))
        return sorted(found, key=lambda file: -file[1].st_mtime)
