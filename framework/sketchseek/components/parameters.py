"""Check a component's parameters against its constructor's annotations."""

import inspect
import json
import math
import warnings
from annotationlib import Format
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import attrs
lazy import pydantic

from sketchseek.errors import ParameterError, nearest, unknown
lazy from sketchseek.components.annotations import annotation


@attrs.frozen
class Range:
    """Bounds on a number, as in ``Annotated[int, Range(1, 64)]``."""

    low: float
    high: float = math.inf
    exclude_low: bool = False

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.exclude_low and value == self.low)

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        def within(value: Any) -> Any:
            if value is not None and value not in self:
                raise ValueError
            return value

        return pydantic.AfterValidator(within).__get_pydantic_core_schema__(source, handler)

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
    parameters = inspect.signature(cls, annotation_format=Format.FORWARDREF).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


def check_parameters(cls: type, values: Mapping[str, Any]) -> None:
    """Raise ``ParameterError`` for an unknown, missing or ill-typed parameter."""
    known = defaults(cls)
    for name, value in values.items():
        if name not in known:
            raise ParameterError(name, unknown("parameter", name, known))
        if value is not known[name]:
            _checked(cls, name, value)
    for name, default in known.items():
        if default is REQUIRED and name not in values:
            raise ParameterError(name, "is required")


def canonical(cls: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """With 10 as 10.0 wherever the annotation says that they are the same setting."""
    return {k: _checked(cls, k, v) if type(v) is int else v for k, v in values.items()}


def _checked(cls: type, name: str, value: Any) -> Any:
    expected, adapter = _expected(cls, name)
    try:
        return adapter.validate_python(value)
    except pydantic.ValidationError as error:
        if isinstance(value, list | dict) and error.errors()[0]["type"] == "is_instance_of":
            return value  # as near as YAML comes to an object, such as an array
    try:  # in JSON a list serves as a tuple, text as a path, and numpy's numbers are plain ones
        return adapter.validate_json(json.dumps(value, default=lambda array: array.tolist()))
    except ValueError, TypeError, AttributeError, NotImplementedError:
        problem = f"must be {_describe(expected)}, not {value!r}."
        if isinstance(value, str) and (match := nearest(value, _choices(expected))):
            problem += f" Did you mean {match[0]!r}?"
        raise ParameterError(name, problem) from None


@cache
def _expected(cls: type, name: str) -> tuple[Any, pydantic.TypeAdapter[Any]]:
    try:
        expected = annotation(cls, name)
        return expected, _adapter(expected)
    except Exception as error:
        warnings.warn(f"{cls.__name__}'s parameter {name!r} is not checked: {error}", stacklevel=1)
        return Any, _adapter(Any)


def _adapter(expected: Any) -> pydantic.TypeAdapter[Any]:
    rules = pydantic.ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)
    return pydantic.TypeAdapter(expected, config=rules)


def _describe(expected: Any) -> str:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is Annotated:
        ranges = [str(extra) for extra in arguments[1:] if isinstance(extra, Range)]
        return " ".join([_describe(arguments[0]), *ranges])
    if origin is Union:
        return " or ".join(map(_describe, arguments))
    if origin is Literal:
        return " or ".join(map(repr, arguments))
    if origin in (list, Sequence):
        return f"a list in which each item is {_describe(arguments[0])}"
    if origin in (dict, Mapping):
        return f"`key: value` entries in which each value is {_describe(arguments[1])}"
    if hasattr(expected, "__fspath__"):
        return "a path"
    return _WORDS.get(expected, inspect.formatannotation(expected))


def _choices(expected: Any) -> list[str]:
    if get_origin(expected) is Literal:
        return [option for option in get_args(expected) if isinstance(option, str)]
    return [choice for argument in get_args(expected) for choice in _choices(argument)]
