"""The name that annotations use for a numpy array. Docstrings give shapes and types."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
