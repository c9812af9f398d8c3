"""Check a component's parameters against its constructor's annotations."""

import inspect
import math
import os
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs

from sketchseek.errors import ParameterError, nearest, unknown


@attrs.frozen
class Range:
    """Bounds on a number, as in ``Annotated[int, Range(1, 64)]``."""

    low: float
    high: float = math.inf
    exclude_low: bool = False

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.exclude_low and value == self.low)

    def __str__(self) -> str:
        low = f"above {self.low}" if self.exclude_low else f"of at least {self.low}"
        return low if self.high == math.inf else f"{low} and at most {self.high}"


Count = Annotated[int, Range(1)]
Positive = Annotated[float, Range(0, exclude_low=True)]
Share = Annotated[float, Range(0, 1)]
Seed = Annotated[int, Range(0, 2**32 - 1)]

REQUIRED = inspect.Parameter.empty
_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    NoneType: "null",
}


@cache
def defaults(cls: type) -> Mapping[str, Any]:
    """Each constructor parameter with its default, or ``REQUIRED``."""
    parameters = inspect.signature(cls).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


@cache
def _annotations(cls: type[Any]) -> Mapping[str, Any]:
    try:
        return get_type_hints(cls.__init__, include_extras=True)
    except NameError:  # names that the plugin imports only for its type checker
        return {}


def check_parameters(cls: type, values: Mapping[str, Any]) -> None:
    """Raise ``ParameterError`` for an unknown, missing or ill-typed parameter."""
    known = defaults(cls)
    for name, value in values.items():
        if name not in known:
            raise ParameterError(name, unknown("parameter", name, known))
        expected = _annotations(cls).get(name, Any)
        if not _fits(value, expected):
            problem = f"must be {_describe(expected)}, not {value!r}."
            if isinstance(value, str) and (match := nearest(value, _choices(expected))):
                problem += f" Did you mean {match[0]!r}?"
            raise ParameterError(name, problem)
    for name, default in known.items():
        if default is REQUIRED and name not in values:
            raise ParameterError(name, "is required")


def canonical(cls: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """With 10 as 10.0 wherever the annotation says that they are the same setting."""

    def kinds(expected: Any) -> set[Any]:
        arguments = get_args(expected)[: 1 if get_origin(expected) is Annotated else None]
        return set().union(*map(kinds, arguments)) if arguments else {expected}

    def is_float(name: str) -> bool:
        return kinds(_annotations(cls).get(name)) & {int, float} == {float}

    return {k: float(v) if type(v) is int and is_float(k) else v for k, v in values.items()}


def _fits(value: Any, expected: Any) -> bool:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is Annotated:
        ranges = [extra for extra in arguments[1:] if isinstance(extra, Range)]
        return _fits(value, arguments[0]) and all(value in bounds for bounds in ranges)
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return any(isinstance(value, type(option)) and value == option for option in arguments)
    if origin in (list, Sequence):
        return isinstance(value, list | tuple) and all(_fits(v, arguments[0]) for v in value)
    if origin is os.PathLike:
        return isinstance(value, os.PathLike)
    if expected in (int, float):
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        return isinstance(value, Integral) or (expected is float and math.isfinite(value))
    return isinstance(value, expected) if expected in (bool, str, NoneType) else True


def _describe(expected: Any) -> str:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is Annotated:
        ranges = [str(extra) for extra in arguments[1:] if isinstance(extra, Range)]
        return " ".join([_describe(arguments[0]), *ranges])
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, arguments))
    if origin is Literal:
        return " or ".join(map(repr, arguments))
    if origin in (list, Sequence):
        return f"a list in which each item is {_describe(arguments[0])}"
    return "a path" if origin is os.PathLike else _WORDS.get(expected, str(expected))


def _choices(expected: Any) -> list[str]:
    if get_origin(expected) is Literal:
        return [option for option in get_args(expected) if isinstance(option, str)]
    return [choice for argument in get_args(expected) for choice in _choices(argument)]
