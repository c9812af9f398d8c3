"""What every kind of component must do, whatever it computes."""

import pickle
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from sketchseek.components.discovery import catalog
from sketchseek.errors import ModelError
from sketchseek.runtime.threads import parallel_map, threads
from sketchseek.store.archive import ArchiveFormat
from sketchseek.store.state import get_state, set_state
from sketchseek.testing.exercise import Exercise, require
from sketchseek.testing.kinds import EXERCISES

_SAVED = ArchiveFormat("check", 1, ModelError, deflate=False)


def check(kind: str, component: Any) -> None:
    """Raise ``AssertionError``, naming the rule, if an unfitted component breaks its interface.

    It is fitted on small generated data, so give it parameters that suit such data. Of a kind
    that a plugin declares, only the methods, docstring, cloning and pickling are checked.
    """
    for method in ("get_params", *catalog().methods(kind)):
        require(hasattr(component, method), f"a {kind} must have `{method}`")
    require(bool(type(component).__doc__), "its class must have a docstring, which `plugins` shows")
    if kind not in EXERCISES:
        _same(repr(component), lambda: repr(clone(component)), "it must clone")
        _same(
            repr(component), lambda: repr(pickle.loads(pickle.dumps(component))), "it must pickle"
        )
        return
    exercise, parameters = EXERCISES[kind](), repr(component.get_params())

    def fitted(jobs: int) -> Any:
        fresh = clone(component)
        with threads(jobs):
            require(exercise.fit(fresh) is fresh, "`fit` must return the component itself")
        require(repr(fresh.get_params()) == parameters, "`fit` must not change the parameters")
        return fresh

    one = fitted(1)
    expected = exercise.use(one)
    _same(expected, lambda: exercise.use(one), "the same input must give the same answer again")
    _same(
        expected,
        lambda: exercise.use(fitted(2)),
        "fitting again must give the same answers; seed it with a `random_state`",
    )
    with threads(2):
        together = parallel_map(exercise.use, [one, one])
    _same([expected] * 2, lambda: together, "threads that call at once must get the same answers")
    _same(expected, lambda: exercise.use(pickle.loads(pickle.dumps(one))), "it must pickle")
    _same(
        expected,
        lambda: exercise.use(_reloaded(one, exercise) if exercise.stored(one) else one),
        "it must give the same answers from a model file; end what it learns in `_`, and keep that "
        "to arrays and JSON values",
    )


def _reloaded(component: Any, exercise: Exercise) -> Any:
    fresh = clone(component)
    with TemporaryDirectory() as folder:
        path = Path(folder, "state")
        with path.open("wb") as file:
            _SAVED.write(file, {}, list(map(get_state, exercise.stored(component))))
        for part, state in zip(exercise.stored(fresh), _SAVED.read(path)["state"], strict=True):
            set_state(part, state)
    return fresh


def _same(expected: Any, found: Callable[[], Any], rule: str) -> None:
    try:
        np.testing.assert_equal(_plain(found()), _plain(expected))
    except Exception as error:
        raise AssertionError(f"{rule}: {error}") from error


def _plain(value: Any) -> Any:
    if attrs.has(type(value)):
        return _plain(attrs.astuple(value, recurse=False))
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
