from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

import sketchseek
from sketchseek import Array, Column, Query, Records


@sketchseek.component
class ColourHistograms(sketchseek.Representation):
    """Colour histograms, scored by their intersection (Swain and Ballard 1991)."""

    bins: sketchseek.Count = 4

    @property
    def columns(self) -> dict[str, Column]:
        return {"shares": Column(self.bins**3)}

    def encode(self, items: Sequence[Array], view: str = "image") -> Array:
        cubes = (np.histogramdd(p.reshape(-1, 3), self.bins, [(0, 256)] * 3)[0] for p in items)
        return np.sqrt([cube.ravel() / cube.sum() for cube in cubes])

    def records(self, features: Array) -> Records:
        return {"shares": np.rint(255 * features**2).astype(np.uint8)}

    def score(self, query: Query, records: Records) -> Array:
        wanted = query.meaning["shares"]
        return np.asarray(np.minimum(records["shares"], wanted).sum(axis=1) / max(wanted.sum(), 1))


@sketchseek.hookimpl
def sketchseek_components(register: Callable[[str, str, type], None]) -> None:
    register("representation", "colours", ColourHistograms)


@sketchseek.hookimpl
def sketchseek_registries(register: Callable[[Path], None]) -> None:
    register(Path(__file__).with_name("registry.yaml"))
