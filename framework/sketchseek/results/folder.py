"""An output folder, in which only what we wrote, and is unchanged, is ever replaced."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import attrs

from sketchseek.errors import ConfigError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason

#: A large file is given as a function, so that only one is in memory at a time.
type Content = str | bytes | Callable[[], bytes]

_ADVICE = "so nothing is replaced. Move it away, or choose another folder with --out"


def file_name(text: str) -> str:
    """Users' text as one part of a path that any system, and LaTeX, takes."""
    return re.sub(r"[^\w.+-]+", "-", text).strip(".-").encode()[:150].decode(errors="ignore") or "_"


@attrs.frozen
class OutputFolder:
    """Where a command writes ``files``, and perhaps others whose names depend on the results.

    A hidden manifest holds the SHA-256 of each, by which a later run knows them.
    """

    path: Path
    command: str
    files: Sequence[str]

    def for_settings(self, settings: str) -> Self:
        """This folder, unless it holds the outcome of other settings; then one beside it."""
        wanted = _digest(settings.encode())
        own = attrs.evolve(self, path=self.path.with_name(f"{self.path.name}-{wanted[:8]}"))
        held, written = self._manifest()
        is_free = not any(os.path.lexists(self.path / name) for name in (*self.files, *written))
        return self if held == wanted or (is_free and not own.path.exists()) else own

    def check(self, more: Sequence[str] = ()) -> None:
        """Refuse a folder in which writing would lose anything but an unchanged earlier run."""
        if reason := unwritable_reason(self._manifest_file):
            raise ConfigError(f"{self.path}: {reason}")
        _, written = self._manifest()
        for name in dict.fromkeys((*self.files, *written, *more)):
            file = self.path / name
            if not os.path.lexists(file):
                continue
            if name not in written:
                raise ConfigError(
                    f"{file}: is not from an earlier run, or is from one that kept no checksums, "
                    + _ADVICE
                )
            if file.is_symlink() or not file.is_file() or _file_digest(file) not in written[name]:
                raise ConfigError(f"{file}: was changed after it was written, {_ADVICE}")

    def write(self, contents: Mapping[str, Content], settings: str = "") -> None:
        """No file is replaced until all are on the disk, so a full disk spoils no earlier run."""
        self.check(list(contents))
        _, before = self._manifest()
        after = {}
        with ExitStack() as pending:
            for name, content in contents.items():
                made = content() if callable(content) else content
                data = made.encode(errors="replace") if isinstance(made, str) else made
                file = pending.enter_context(atomic_write(self.path / name))
                file.write(data)
                file.flush()
                after[name] = [_digest(data)]
            # After a crash among the replacements, both the old and the new files are known.
            self._record(
                settings, {n: before.get(n, []) + after.get(n, []) for n in before | after}
            )
        for name in before.keys() - after.keys():
            (self.path / name).unlink(missing_ok=True)
        self._record(settings, after)

    @property
    def _manifest_file(self) -> Path:
        return self.path / f".sketchseek-{self.command}.json"

    def _manifest(self) -> tuple[str, dict[str, list[str]]]:
        """The digest of the last settings, and those that each file may have."""
        if not self._manifest_file.is_file():
            return "", {}
        try:
            stored = json.loads(self._manifest_file.read_bytes())
            files = {name: list(digests) for name, digests in stored["files"].items()}
            if any(Path(name).anchor or ".." in Path(name).parts for name in files):
                raise ValueError("it names a file outside the folder")
            return stored["settings"], files
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ConfigError(f"{self._manifest_file}: is damaged, {_ADVICE}") from error

    def _record(self, settings: str, files: Mapping[str, Sequence[str]]) -> None:
        stored = {"settings": _digest(settings.encode()), "files": files}
        with atomic_write(self._manifest_file) as file:
            file.write(json.dumps(stored, indent=1).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
