"""Write files into an output folder, leaving everything else in it alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from sketchseek.errors import ConfigError
from sketchseek.runtime.atomic import atomic_write, unwritable_reason


@attrs.frozen
class OutputFolder:
    """The first of ``files`` starts with a mark, by which a later run knows that they are ours."""

    path: Path
    command: str
    files: Sequence[str]

    @property
    def _mark(self) -> bytes:
        return f"# Written by `sketchseek {self.command}`.\n".encode()

    def check(self) -> None:
        """Refuse a folder in which writing would replace anything but an earlier run."""
        marked = self.path / self.files[0]
        if reason := unwritable_reason(marked):
            raise ConfigError(f"{self.path}: {reason}")
        if marked.is_file() and marked.read_bytes().startswith(self._mark.rstrip()):
            return
        for name in self.files:
            if (self.path / name).exists():
                raise ConfigError(
                    f"{self.path / name}: is not from an earlier run; choose another folder"
                )

    def write(self, contents: Mapping[str, str | bytes]) -> None:
        """No file is replaced until all are on the disk, so a full disk spoils no earlier run."""
        self.check()

        def write_from(names: Sequence[str]) -> None:
            with atomic_write(self.path / names[-1]) as file:
                content = contents[names[-1]]
                file.write(self._mark if len(names) == 1 else b"")
                file.write(
                    content.encode(errors="replace") if isinstance(content, str) else content
                )
                file.flush()
                if len(names) > 1:
                    write_from(names[:-1])

        write_from(self.files)
