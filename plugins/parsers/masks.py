"""Painted layouts and label maps as binary masks."""

from typing import Annotated

import attrs
import numpy as np

from sketchseek import Converter, Layout, Range, component, coverage


@component
class BinaryMasks(Converter):
    """A cell is on where its object or attribute covers more than half of it (Siddiquie 3.1).

    One that fills no cell that far keeps its partial cover, so that it is not lost from the query.
    """

    reads = "layout"

    grid: Annotated[int, Range(1, 200)] = 25

    def convert(self, query: Layout) -> list[Layout]:
        cover = coverage(query.masks, self.grid)
        on = cover > 0.5
        return [attrs.evolve(query, masks=np.where(on.any(axis=(1, 2), keepdims=True), on, cover))]
