"""The outcome of a run as its caller gets it: to query, to open again, to show in a notebook."""

import os
from pathlib import Path
from typing import Self

import attrs

from sketchseek.errors import InputError
from sketchseek.results.measurements import Run
from sketchseek.results.run_file import RUN_FILE, read_run, run_bytes
lazy from sketchseek.results.report import render_for_notebook


@attrs.frozen(eq=False, repr=False)
class Results(Run):
    """The outcome of ``sketchseek.run``."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open the folder that a run wrote."""
        file = Path(path).expanduser()
        file = file / RUN_FILE if file.is_dir() else file
        if not file.is_file():
            raise InputError(f"{path}: holds no results; `sketchseek run --out` writes them")
        return read_run(file, cls)

    def to_bytes(self) -> bytes:
        """The content of the file that :meth:`load` reads."""
        return run_bytes(self)

    def __repr__(self) -> str:
        return f"<Results of {self.name!r}: {len(self.rows())} rows>"

    def _repr_html_(self) -> str:
        return render_for_notebook(self)
