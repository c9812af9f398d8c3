"""The name that annotations use for a numpy array. Docstrings give shapes and types."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
