"""An example plugin: a featurizer, a pipeline that uses it, and an experiment."""

from collections.abc import Callable
from pathlib import Path

import sketchseek


@sketchseek.hookimpl
def sketchseek_components(register: Callable[[str, str, str], None]) -> None:
    register("featurizer", "hog", "sketchseek_hog.featurizer:HOG")


@sketchseek.hookimpl
def sketchseek_registries(register: Callable[[Path], None]) -> None:
    register(Path(__file__).with_name("registry.yaml"))
