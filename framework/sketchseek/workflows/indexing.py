"""Index a folder of photos."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sketchseek.errors import ModelError
from sketchseek.photo_index.updating import IndexSummary, update_index
from sketchseek.runtime.threads import threads
from sketchseek.stages.cluster import connect
from sketchseek.store.shipped import find_model
lazy from sketchseek.config.registry import registry_names
lazy from sketchseek.workflows.training import train

type PathLike = str | os.PathLike[str]


def index(
    folder: PathLike,
    *,
    index: PathLike,
    model: PathLike | None = None,
    exclude: str | Sequence[str] = (),
    reset_excludes: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> IndexSummary:
    """Index a folder of photos, or bring the index up to date with it.

    ``model`` is a file made by :func:`train` or the name of a shipped model, or that of a pipeline
    which learns nothing. An index keeps a copy of its model; a new one gets the best shipped model.

    ``exclude`` has globs of files and folders to pass over. The index remembers them, until
    ``reset_excludes`` drops those of earlier runs.
    """
    source, path = Path(folder).expanduser(), Path(index).expanduser()
    patterns = [exclude] if isinstance(exclude, str) else exclude
    with threads(jobs), connect(scheduler, jobs) as cluster, _as_file(model) as file:
        return update_index(source, path, file, cluster, patterns, reset_excludes)


@contextmanager
def _as_file(model: PathLike | None) -> Iterator[Path | None]:
    try:
        found = None if model is None else find_model("retrieval", model)
    except ModelError:
        if (name := str(model)) not in registry_names()["pipelines"]:
            raise
    else:
        yield found
        return
    with TemporaryDirectory() as folder:
        train(name, out=(file := Path(folder, name)))
        yield file
