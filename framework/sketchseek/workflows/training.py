"""Fit a pipeline, or teach a fitted one more."""

import os
from pathlib import Path
from typing import Any

from sketchseek.config.datasets import named_dataset
from sketchseek.config.nodes import Node
from sketchseek.config.registry import Registry
from sketchseek.config.specs import Slot, component_spec
from sketchseek.errors import ConfigError
from sketchseek.experiments.setups import Settings, standalone
from sketchseek.experiments.tasks import RECOGNITION
from sketchseek.recognition.recognizer import Recognizer, open_recognizer
from sketchseek.runtime.threads import threads
from sketchseek.store.model_file import check_destination

type PathLike = str | os.PathLike[str]


def train(
    pipeline: str,
    dataset: Any = None,
    *,
    out: PathLike | None = None,
    registry: PathLike | None = None,
    settings: Settings = (),
    jobs: int | None = None,
) -> Any:
    """Fit a pipeline of the registry, save it to ``out`` if that is given, and return it.

    ``dataset`` is a name, a folder, a zip, or data in memory such as a ``SketchSet``. A pipeline
    that learns nothing needs none. The other parameters are those of :func:`run`.
    """
    setup = standalone(Registry(registry), pipeline, dataset, settings)
    task = setup.task
    model = task.model(setup.pipeline())
    if out is not None:
        check_destination(Path(out).expanduser())
    if dataset is None and task is RECOGNITION:
        raise ConfigError(f"{pipeline}: needs a data set to be fitted on")
    with threads(jobs):
        is_named = dataset is not None and not isinstance(dataset, task.data)
        model.fit(task.load(setup.spec("dataset")) if is_named else dataset)
    if out is not None:
        model.save(out)
    return model


def teach(model: Recognizer | PathLike, dataset: Any, *, out: PathLike | None = None) -> Recognizer:
    """Add categories or examples to a recogniser, save it to ``out`` if given, and return it."""
    recognizer = open_recognizer(model)
    if out is not None:
        check_destination(Path(out).expanduser())
    if not isinstance(dataset, RECOGNITION.data):
        source = named_dataset(Node.of(dataset, "", "dataset"), recognizer.form)
        dataset = RECOGNITION.load(component_spec(Slot("dataset"), source))
    recognizer.teach(dataset)
    if out is not None:
        recognizer.save(out)
    return recognizer
