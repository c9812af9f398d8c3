"""Read a layout query: a label PNG, or JSON regions."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sketchseek.data.layout import Region
from sketchseek.data.scenes import LabelMap, Scene
from sketchseek.errors import InputError, naming, unknown
from sketchseek.readers.source import File, expanded
lazy from sketchseek.data.sketch import Sketch
lazy from sketchseek.readers.photos import read_label_map
lazy from sketchseek.readers.sketches import read_sketches

MAX_REGIONS, MAX_SKETCHES = 1000, 16
MAX_LAYOUT_BYTES = 10_000_000
_KEYS = ("object", "attributes", "box", "polygon", "sketch")


def read_layout(file: File, classes: Sequence[str]) -> list[Region] | LabelMap:
    """``classes`` names the values of a label PNG."""
    if file.suffix == ".json":
        record = file.read_json(MAX_LAYOUT_BYTES)
        with naming(file.path):
            return read_regions(with_paths(record, Path(file.path).parent))
    if not classes:
        raise InputError(
            f"{file.path}: this model has no numbered classes, so a layout must be JSON regions"
        )
    labels = read_label_map(file, classes)
    return LabelMap(Scene(file.path, lambda: labels, lambda: labels), classes)


def path_from(folder: Path, name: str) -> Path:
    """The file that another file names."""
    if re.search("[\0\ud800-\udc7f\udd00-\udfff]", name):
        raise InputError(f"{name!r} cannot be the name of a file")
    return folder / expanded(name)


def with_paths(record: Any, folder: Path) -> Any:
    """A layout that was read from a file in ``folder``, with the names of its sketches as paths."""
    if not isinstance(record, Mapping) or not isinstance(record.get("regions"), list):
        return record
    return {
        "regions": [
            {**region, "sketch": path_from(folder, region["sketch"])}
            if isinstance(region, Mapping) and isinstance(region.get("sketch"), str)
            else region
            for region in record["regions"]
        ]
    }


def one_sketch(given: Any) -> Sketch:
    sketches = read_sketches(given)
    if len(sketches) != 1:
        raise InputError(f"{given}: holds {len(sketches)} sketches, and a query takes one")
    return sketches[0]


def read_regions(record: Any) -> list[Region]:
    """The checked regions of ``{"regions": [...]}``.

    No string is taken for a path, so JSON from a stranger can have no file read.
    """
    regions = record.get("regions") if isinstance(record, Mapping) else None
    if not isinstance(regions, list) or not 1 <= len(regions) <= MAX_REGIONS:
        raise InputError(f'needs "regions": a list of from 1 to {MAX_REGIONS:,} regions')
    drawn = [one for one in regions if isinstance(one, Mapping) and one.get("sketch") is not None]
    if len(drawn) > MAX_SKETCHES:
        raise InputError(f"a layout may have at most {MAX_SKETCHES} sketches")
    found = []
    for number, region in enumerate(regions, 1):
        with naming(f"region {number}"):
            found.append(_region(region))
    return found


def _region(region: Any) -> Region:
    if not isinstance(region, Mapping):
        raise InputError('must be like {"object": "car", "box": [0.1, 0.5, 0.4, 0.8]}')
    for key in region.keys() - set(_KEYS):
        raise InputError(unknown("key", key, _KEYS))
    given = region.get("attributes") or []
    name, sketch = region.get("object"), region.get("sketch")
    attributes = tuple(given) if isinstance(given, list) else (given,)
    words = attributes if sketch is not None and name in (None, "") else (name, *attributes)
    if not all(isinstance(one, str) and one.strip() for one in words):
        raise InputError('needs an "object" or a "sketch"; objects and "attributes" must be words')
    if sketch is not None:
        if not isinstance(sketch, list | Sketch | os.PathLike):
            raise InputError(
                'a "sketch" must be a list of strokes, or in a file the name of another'
            )
        sketch = one_sketch(sketch)
    forms = [key for key in ("box", "polygon") if key in region]
    if len(forms) != 1:
        raise InputError('needs either a "box" or a "polygon"')
    is_box = forms == ["box"]
    wanted = "[x0, y0, x1, y1]" if is_box else "three or more [x, y]"
    try:
        points = np.array(region[forms[0]], float).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{forms[0]} must be {wanted}") from error
    if len(points) != 2 if is_box else len(points) < 3:
        raise InputError(f"{forms[0]} must be {wanted}")
    if not np.all((points >= -0.01) & (points <= 1.01)):
        raise InputError(f"{forms[0]} must be in shares of the photo, from 0 to 1, not in pixels")
    if not is_box:
        return Region(name or "", attributes, polygon=points.tolist(), sketch=sketch)
    # A box given as x, y, width, height often shows itself like this.
    if np.any(points[1] <= points[0]):
        raise InputError(f"box must be {wanted}, with x0 < x1 and y0 < y1")
    return Region(name or "", attributes, box=points.ravel().tolist(), sketch=sketch)
