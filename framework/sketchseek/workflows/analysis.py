"""Study a set of sketches."""

from pathlib import Path

from sketchseek.analysis.report import analysis_folder, write_analysis
from sketchseek.analysis.study import Analysis, analyse
from sketchseek.config.registry import Registry
from sketchseek.errors import ConfigError
from sketchseek.experiments.setups import Settings, standalone
from sketchseek.experiments.tasks import RECOGNITION
from sketchseek.readers.source import File
from sketchseek.runtime.threads import threads
from sketchseek.stages.executor import Executor
from sketchseek.workflows.experiments import CacheChoice, PathLike, open_cache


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
    with threads(jobs), open_cache(cache) as stages:
        analysis = analyse(
            cell, File.at(answers) if answers else None, neighbours, Executor(stages)
        )
        if folder:
            write_analysis(analysis, folder)
    return analysis
