"""The functions behind the commands."""

import os
from pathlib import Path
from typing import Any, TypeAlias

from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node
from sketchseek.config.registry import Registry
from sketchseek.experiments.output import check_output_folder, write_results
from sketchseek.experiments.plan import plan
from sketchseek.experiments.results import Results
from sketchseek.experiments.runner import execute, load_data
from sketchseek.experiments.setups import Settings, Setup, applies_nowhere, read_settings
from sketchseek.experiments.tasks import task_of
from sketchseek.photo_index.searching import Answer, PhotoIndex
from sketchseek.photo_index.updating import IndexSummary, update_index
from sketchseek.readers.sketches import SketchLike
from sketchseek.recognition.recognizer import Recognition, Recognizer, open_recognizer
from sketchseek.runtime.threads import threads
from sketchseek.store.model_file import check_destination

PathLike: TypeAlias = str | os.PathLike[str]


def run(
    experiment: str,
    *,
    registry: PathLike | None = None,
    settings: Settings = (),
    out: PathLike | None = None,
    jobs: int | None = None,
) -> Results:
    """Run an experiment of the registry.

    Parameters
    ----------
    registry : path
        A YAML file that adds to the built-in registry.
    settings : mapping, or list of ``"KEY=VALUE"``
        Changes such as ``{"classifier.C": 3}``.
    out : path
        A folder for ``results.csv``, ``folds.csv``, ``config.yaml`` and ``report.html``.
    jobs : int
        How many threads to use; all cores by default.
    """
    checked = plan(experiment, Registry(registry), settings)
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_output_folder(folder)
    with threads(jobs):
        results = execute(checked)
    if folder:
        write_results(results, folder)
    return results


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
    entry = Registry(registry).entry("pipelines", Node(pipeline, ""))
    task = task_of(entry)
    in_memory = isinstance(dataset, task.data)
    source = Node(None, "") if in_memory else named_dataset(Node.of(dataset, "", "dataset"))
    setup = Setup.of(pipeline, task, entry, source, Node(None, ""))
    for key, value in read_settings(settings):
        changed = setup.changed(key, value)
        if changed is None:
            raise applies_nowhere(key, value, [setup])
        setup = changed
    model = task.model(setup.pipeline())
    if out is not None:
        check_destination(Path(out).expanduser())
    with threads(jobs):
        model.fit(dataset if in_memory else load_data(setup.spec("dataset"), task))
    if out is not None:
        model.save(out)
    return model


def recognize(
    *inputs: SketchLike, model: Recognizer | PathLike | None = None, top: int = 5
) -> list[Recognition]:
    """Name the sketches in files, folders, zips, pictures or lists of strokes."""
    return open_recognizer(model, "--model").recognize(*inputs, top=top)


def index(
    folder: PathLike, *, index: PathLike, model: PathLike | None = None, jobs: int | None = None
) -> IndexSummary:
    """Index a folder of photos, or bring the index up to date with it.

    ``model`` is a file made by :func:`train`. An index keeps a copy, so only a new one needs it.
    """
    model_path = None if model is None else Path(model).expanduser()
    with threads(jobs):
        return update_index(Path(folder).expanduser(), Path(index).expanduser(), model_path)


def search(
    text: str | None = None,
    *,
    index: PathLike,
    recognizer: Recognizer | PathLike | None = None,
    **query: Any,
) -> Answer:
    """Open an index for one :meth:`PhotoIndex.search`. For several, keep a ``PhotoIndex``."""
    return PhotoIndex(index, recognizer).search(text, **query)
