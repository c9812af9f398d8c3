"""The functions behind the commands."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from sketchseek.analysis.report import analysis_folder, write_analysis
from sketchseek.analysis.study import Analysis, analyse
from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node
from sketchseek.config.registry import Registry
from sketchseek.config.specs import Slot, component_spec
from sketchseek.errors import ConfigError, ExperimentError
from sketchseek.experiments.plan import plan
from sketchseek.experiments.runner import Work, execute, list_work
from sketchseek.experiments.setups import Settings, standalone
from sketchseek.experiments.tasks import RECOGNITION
from sketchseek.photo_index.searching import Answer, PhotoIndex
from sketchseek.photo_index.updating import IndexSummary, update_index
from sketchseek.readers.sketches import SketchLike
from sketchseek.readers.source import File
from sketchseek.recognition.recognizer import Recognition, Recognizer, open_recognizer
from sketchseek.results.comparisons import Comparison, between_runs
from sketchseek.results.output import run_folder, write_results
from sketchseek.results.records import Results
from sketchseek.runtime.atomic import unwritable_reason
from sketchseek.runtime.threads import threads
from sketchseek.stages.cache import DEFAULT_GIGABYTES, StageCache
from sketchseek.stages.cluster import connect
from sketchseek.stages.executor import Executor
from sketchseek.stages.remote import RemoteExecutor
from sketchseek.store.model_file import check_destination

type PathLike = str | os.PathLike[str]
type CacheChoice = PathLike | Literal[False] | None


@contextmanager
def _open_cache(choice: CacheChoice) -> Iterator[StageCache]:
    """A temporary one where none is wanted, or where the user's home is read-only."""
    cache = StageCache(choice or None)
    if choice is False or (choice is None and unwritable_reason(cache.folder / "entry")):
        with TemporaryDirectory() as folder:
            yield StageCache(folder)
    else:
        yield cache


def run(
    experiment: str,
    *,
    registry: PathLike | None = None,
    settings: Settings = (),
    out: PathLike | None = None,
    cache: CacheChoice = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run an experiment of the registry.

    If a cell fails, the others finish and are written, and then ``ExperimentError`` is raised.

    Parameters
    ----------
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
    with threads(jobs), _open_cache(cache) as stages, connect(scheduler, jobs) as cluster:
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
    experiment: str,
    *,
    registry: PathLike | None = None,
    settings: Settings = (),
    cache: CacheChoice = None,
) -> list[Work]:
    """What :func:`run` would do. It reads data that the cache has not seen, and fits nothing."""
    checked = plan(experiment, Registry(registry), settings)
    with _open_cache(cache) as stages:
        return list_work(checked, Executor(stages))


def compare(
    earlier: Results | PathLike, later: Results | PathLike, /, *, baseline: str | None = None
) -> list[Comparison]:
    """Test each pipeline of a run against itself, or against ``baseline``, in an earlier run."""
    old, new = (r if isinstance(r, Results) else Results.load(r) for r in (earlier, later))
    return between_runs(old, new, baseline)


def analyze(
    dataset: PathLike,
    *,
    out: PathLike | None = None,
    answers: PathLike | None = None,
    pipeline: str = "sketch-paper",
    neighbours: int | None = None,
    registry: PathLike | None = None,
    settings: Settings = (),
    cache: CacheChoice = None,
    jobs: int | None = None,
) -> Analysis:
    """Study a set of sketches, given by name, folder or zip, as a pipeline describes them.

    Parameters
    ----------
    answers : path
        A CSV file of people's answers, with the columns ``sketch`` and ``answer``.
    neighbours : int
        The neighbour whose distance is a sketch's bandwidth in mean-shift.
    """
    cell = standalone(Registry(registry), pipeline, dataset, settings).cell()
    if cell.task is not RECOGNITION:
        raise ConfigError(f"{pipeline}: is a pipeline for photos, and analyze studies sketches")
    folder = None if out is None else Path(out).expanduser()
    if folder:
        analysis_folder(folder).check()
    with threads(jobs), _open_cache(cache) as stages:
        analysis = analyse(
            cell, File.at(answers) if answers else None, neighbours, Executor(stages)
        )
        if folder:
            write_analysis(analysis, folder)
    return analysis


def train(
    pipeline: str,
    dataset: Any,
    *,
    out: PathLike | None = None,
    registry: PathLike | None = None,
    settings: Settings = (),
    jobs: int | None = None,
) -> Any:
    """Fit a pipeline of the registry, save it to ``out`` if that is given, and return it.

    ``dataset`` is a name, a folder, a zip, or data in memory such as a ``SketchSet``. The other
    parameters are those of :func:`run`.
    """
    setup = standalone(Registry(registry), pipeline, dataset, settings)
    task = setup.task
    model = task.model(setup.pipeline())
    if out is not None:
        check_destination(Path(out).expanduser())
    with threads(jobs):
        model.fit(dataset if isinstance(dataset, task.data) else task.load(setup.spec("dataset")))
    if out is not None:
        model.save(out)
    return model


def teach(model: Recognizer | PathLike, dataset: Any, *, out: PathLike | None = None) -> Recognizer:
    """Add categories or examples to a recogniser, save it to ``out`` if given, and return it."""
    recognizer = open_recognizer(model)
    if out is not None:
        check_destination(Path(out).expanduser())
    if not isinstance(dataset, RECOGNITION.data):
        source = named_dataset(Node.of(dataset, "", "dataset"))
        dataset = RECOGNITION.load(component_spec(Slot("dataset"), source))
    recognizer.teach(dataset)
    if out is not None:
        recognizer.save(out)
    return recognizer


def recognize(
    *inputs: SketchLike, model: Recognizer | PathLike | None = None, top: int = 5
) -> list[Recognition]:
    """Name the sketches in files, folders, zips, pictures or lists of strokes."""
    return open_recognizer(model).recognize(*inputs, top=top)


def index(
    folder: PathLike,
    *,
    index: PathLike,
    model: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> IndexSummary:
    """Index a folder of photos, or bring the index up to date with it.

    ``model`` is a file made by :func:`train` or the name of a shipped model. An index keeps a copy
    of its model; a new one gets the best shipped model that can run here.
    """
    with threads(jobs), connect(scheduler, jobs) as cluster:
        return update_index(Path(folder).expanduser(), Path(index).expanduser(), model, cluster)


def search(
    text: str | None = None,
    *,
    index: PathLike,
    recognizer: Recognizer | PathLike | None = None,
    **query: Any,
) -> Answer:
    """Open an index for one :meth:`PhotoIndex.search`. For several, keep a ``PhotoIndex``."""
    return PhotoIndex(index, recognizer).search(text, **query)
