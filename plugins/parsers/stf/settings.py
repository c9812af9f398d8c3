"""The parameters that the converter takes and its segmenters follow."""

from typing import Annotated

from sketchseek import Component, Count, ParameterError, Range, Seed, Share, component

from .textons import CELL


@component
class ForestSettings(Component):
    """The sizes of both levels of forests.

    Parameters
    ----------
    size : int
        Photos are scaled to this square. The layout has a cell for every 4 × 4 pixels.
    texton_trees, texton_depth, patch, tests, thresholds : int
        Level one: its trees, the side of its patch, and the candidates tried at each node.
    counted_depth : int
        The depth of the level-one nodes that level two counts in rectangles.
    trees, depth, rectangle_tests, points : int
        Level two: its trees, the candidates at each node, and the cells that shape each tree.
    gradients : bool
        Give the image-level prior gradient histograms beside the bag of textons. Shotton has none.
    balance : float
        0 gives calibrated probabilities, and 1 treats all classes as equally common.
    """

    size: Annotated[int, Range(32, 400)] = 200
    texton_trees: Count = 5
    texton_depth: Annotated[int, Range(1, 16)] = 10
    patch: Annotated[int, Range(3, 31)] = 15
    tests: Count = 400
    thresholds: Count = 5
    counted_depth: Annotated[int, Range(1, 8)] = 4
    trees: Count = 32
    depth: Annotated[int, Range(1, 24)] = 14
    rectangle_tests: Count = 160
    points: Count = 60_000
    gradients: bool = True
    balance: Share = 0.0
    random_state: Seed = 0

    def check_params(self) -> None:
        super().check_params()
        if self.size % CELL:
            raise ParameterError("size", f"must be a multiple of {CELL}, not {self.size}")
