"""Run and compare experiments."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from sketchseek.config.registry import Registry
from sketchseek.errors import ExperimentError
from sketchseek.experiments.plan import plan
from sketchseek.experiments.runner import Work, execute, list_work
from sketchseek.experiments.setups import Settings
from sketchseek.results.comparisons import Comparison, between_runs
from sketchseek.results.output import run_folder, write_results
from sketchseek.results.records import Results
from sketchseek.runtime.atomic import unwritable_reason
from sketchseek.runtime.threads import threads
from sketchseek.stages.cache import DEFAULT_GIGABYTES, StageCache
from sketchseek.stages.cluster import connect
from sketchseek.stages.executor import Executor
from sketchseek.stages.remote import RemoteExecutor

type PathLike = str | os.PathLike[str]
type CacheChoice = PathLike | Literal[False] | None


@contextmanager
def open_cache(choice: CacheChoice) -> Iterator[StageCache]:
    """A temporary one where none is wanted, or where the user's home is read-only."""
    cache = StageCache(choice or None)
    if choice is False or (choice is None and unwritable_reason(cache.folder / "entry")):
        with TemporaryDirectory() as folder:
            yield StageCache(folder)
    else:
        yield cache


def run(
    experiment: str | Mapping[str, Any],
    *,
    registry: PathLike | None = None,
    settings: Settings = (),
    out: PathLike | None = None,
    cache: CacheChoice = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run an experiment: one of the registry by its name, or a dict with the same keys.

    If a cell fails, the others finish and are written, and then ``ExperimentError`` is raised.

    Parameters
    ----------
    experiment : str or dict
        In a dict, and in ``settings``, a step or a whole pipeline may be a component or a
        scikit-learn ``Pipeline``, and "dataset" may be data in memory. "name" names the run.
    registry : path
        A YAML file that adds to the built-in registry.
    settings : mapping, or list of ``"KEY=VALUE"``
        Changes such as ``{"classifier.C": 3}``.
    out : path
        A folder for ``results.csv``, ``report.html`` and the other files.
    cache : path or False
        The folder of finished stages, in place of the user's own; False to keep none.
    jobs : int
        How many threads to use; all cores by default. On a cluster, for each task.
    scheduler : str
        The address of a Dask scheduler, or ``"local"`` for processes on this machine.
    """
    checked = plan(experiment, Registry(registry), settings)
    folder = None if out is None else Path(out).expanduser()
    if folder:
        run_folder(folder).check()
    with threads(jobs), open_cache(cache) as stages, connect(scheduler, jobs) as cluster:
        executor = (
            RemoteExecutor(stages, cluster, checked.components()) if cluster else Executor(stages)
        )
        results = execute(checked, executor)
        stages.prune(gigabytes=DEFAULT_GIGABYTES, keep=executor.used)
    if folder:
        write_results(results, folder)
    if results.failures:
        raise ExperimentError(results)
    return results


def dry_run(
    experiment: str | Mapping[str, Any],
    *,
    registry: PathLike | None = None,
    settings: Settings = (),
    cache: CacheChoice = None,
) -> list[Work]:
    """What :func:`run` would do. It reads data that the cache has not seen, and fits nothing."""
    checked = plan(experiment, Registry(registry), settings)
    with open_cache(cache) as stages:
        return list_work(checked, Executor(stages))


def compare(
    earlier: Results | PathLike, later: Results | PathLike, /, *, baseline: str | None = None
) -> list[Comparison]:
    """Test each pipeline of a run against itself, or against ``baseline``, in an earlier run."""
    old, new = (r if isinstance(r, Results) else Results.load(r) for r in (earlier, later))
    return between_runs(old, new, baseline)
