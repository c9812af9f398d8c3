"""Orientation descriptors of several sizes that know where they are."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from sketchseek import Array, Featurizer, ParameterError, Range, component, kernel

from .orientation import OrientationDescriptors


@component
class MultiscaleDescriptors(Featurizer):
    """Square-rooted orientation descriptors at several patch sizes, each ending in its place.

    Parameters
    ----------
    patch_areas : list of float
        Shares of the picture's area.
    position : float
        The weight of the two coordinates, which run from −0.5 to 0.5 before it.
    """

    grid: Annotated[int, Range(1, 256)] = 20
    orientations: Annotated[int, Range(2, 32)] = 8
    patch_areas: Sequence[Annotated[float, Range(0, 1, exclude_low=True)]] = (0.03, 0.09, 0.25)
    sigma: Annotated[float, Range(0.3, 32)] = 0.8
    position: Annotated[float, Range(0)] = 1.5

    def check_params(self) -> None:
        super().check_params()
        if not self.patch_areas:
            raise ParameterError("patch_areas", "must list at least one area")

    def transform(self, X: Sequence[Array] | Array) -> Array:
        """``(n, sizes × grid, grid, 16 orientations + 2)``. An empty patch is all 0."""
        shape = (len(X), len(self.patch_areas), self.grid, self.grid, 16 * self.orientations + 2)
        descriptors = np.empty(shape, np.float32)
        places = (self.position * ((np.arange(self.grid) + 0.5) / self.grid - 0.5)).astype("f4")
        for scale, area in enumerate(self.patch_areas):
            plain = OrientationDescriptors(
                grid=self.grid, orientations=self.orientations, patch_area=area, sigma=self.sigma
            )
            for own, out in zip(plain.transform(X), descriptors[:, scale], strict=True):
                _root_and_place(own, places, out)
        return descriptors.reshape(len(X), -1, *shape[3:])


@kernel
def _root_and_place(plain: Array, places: Array, out: Array) -> None:
    for row in range(len(places)):
        for column in range(len(places)):
            source, target, total = plain[row, column], out[row, column], np.float32(0)
            for index in range(len(source)):
                total += source[index]
            scale = np.float32(1 / total if total > 0 else 0)
            for index in range(len(source)):
                target[index] = np.sqrt(source[index] * scale)
            target[-2], target[-1] = places[row] * (total > 0), places[column] * (total > 0)
