"""Errors that a user can act on. The command line prints these without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any


class SketchseekError(Exception):
    """The base of every error that sketchseek raises on purpose."""


class ConfigError(SketchseekError, ValueError):
    """A registry file, a setting or a component's name is wrong."""


class ParameterError(ConfigError):
    """One parameter of a component is unknown or has a bad value."""

    def __init__(self, parameter: str, problem: str) -> None:
        super().__init__(parameter, problem)
        self.parameter = parameter
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.parameter}: {self.problem}"


class InputError(SketchseekError, ValueError):
    """A sketch, photo, query or data set cannot be used."""


class ModelError(SketchseekError):
    """A model cannot be saved or opened."""


class PhotoIndexError(SketchseekError):
    """An index cannot be made, opened or written."""


class PluginError(SketchseekError):
    """A plugin cannot be loaded, or broke its interface."""


class CacheError(SketchseekError):
    """The stage cache cannot be read or written."""


class ClusterError(SketchseekError):
    """A cluster cannot be reached, or cannot do the work as this machine would."""


class ExperimentError(SketchseekError):
    """Some cells of an experiment failed. ``results`` holds those that did not."""

    def __init__(self, results: Any) -> None:
        super().__init__("\n".join(results.failures))
        self.results = results


def nearest(word: str, known: Iterable[str], count: int = 1, cutoff: float = 0.0) -> list[str]:
    """The known names that are spelled most like ``word``, ignoring case."""
    by_lower = {name.lower(): name for name in known}
    return [by_lower[match] for match in get_close_matches(word.lower(), by_lower, count, cutoff)]


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Word an unknown name with the nearest valid one and the choices."""
    choices = sorted(known)
    message = f"unknown {what} {name!r}."
    if not choices:
        return f"{message} There are none to choose from."
    message += f" Did you mean {nearest(str(name), choices)[0]!r}?"
    return f"{message} Choices: {', '.join(choices)}" if 1 < len(choices) <= 30 else message


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file or item in front of the input errors raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error.__cause__
