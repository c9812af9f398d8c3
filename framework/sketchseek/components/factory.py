"""Build components from their names and parameters."""

import re
from collections.abc import Mapping
from typing import Any

from sketchseek.components.base import Component
from sketchseek.components.discovery import catalog
from sketchseek.components.parameters import check_parameters
from sketchseek.errors import ParameterError


def create(kind: str, name: str, /, **params: Any) -> Any:
    """Build a registered component, such as ``create("classifier", "svm", gamma=2, C=10)``."""
    return instantiate(catalog().resolve(kind, name), params)


def instantiate(cls: type, params: Mapping[str, Any]) -> Any:
    """Call a constructor, and check the parameters now and not only in ``fit``."""
    check_parameters(cls, params)
    instance = cls(**params)
    if isinstance(instance, Component):
        instance.check_params()
    elif hasattr(instance, "_parameter_constraints"):
        try:
            instance._validate_params()
        except ValueError as error:
            named = re.match(r"The '(\w+)' parameter", str(error))
            raise ParameterError(named[1] if named else cls.__name__, str(error)) from error
    return instance
