"""The interface of hashers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from sketchseek.codes.cosine import CosineDistance, unit_codes
from sketchseek.codes.distance import Distance
from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Range
from sketchseek.data.arrays import Array
from sketchseek.errors import ConfigError, unknown
lazy from sketchseek.codes.hamming import HammingDistance
lazy from sketchseek.codes.lookup import LookupDistance


@component
class Hasher(Component, ABC):
    """Maps the vectors of one or more views of an item to one kind of short code."""

    #: How codes are compared: "hamming", "lookup" if it has :meth:`tables`, or a Distance class.
    distance: ClassVar[str | type[Distance]] = "hamming"
    #: Whether ``fit`` also gets the class labels, as flags of the shape ``(n, classes)``.
    supervised: ClassVar[bool] = False
    #: How many views ``fit`` needs.
    min_views: ClassVar[int] = 1

    bits: Annotated[int, Range(1, 8192)] = 256

    @abstractmethod
    def fit(self, views: Mapping[str, Array]) -> Self:
        """Learn from ``(n, d)`` vectors by view, where row i of each is the same item.

        The first view is that of the items to be searched.
        """

    @abstractmethod
    def encode(self, vectors: Array, view: str = "image") -> Array:
        """Packed uint8 codes, ``(n, bytes)``, as ``numpy.packbits`` gives them."""

    def tables(self, vectors: Array, view: str = "image") -> Array:
        """For the distance "lookup": what each value of each byte adds, ``(n, bytes, 256)``."""
        raise NotImplementedError


class Unhashed(Hasher):
    """Stands in where a pipeline has no hasher: a code is the whole vector."""

    distance = CosineDistance

    def fit(self, views: Mapping[str, Array]) -> Self:
        return self

    def encode(self, vectors: Array, view: str = "image") -> Array:
        return unit_codes(vectors)


def distance_of(hasher: Any) -> type[Distance]:
    """The class that a hasher, or its class, declares."""
    match hasher.distance:
        case "hamming":
            return HammingDistance
        case "lookup":
            return LookupDistance
        case type() as declared if issubclass(declared, Distance):
            return declared
    raise ConfigError(unknown("distance", hasher.distance, ("hamming", "lookup")))
