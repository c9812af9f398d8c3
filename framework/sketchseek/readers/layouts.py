"""Read a layout query: a label PNG, or JSON regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sketchseek.data.layout import Region
from sketchseek.data.scenes import LabelMap, Scene
from sketchseek.errors import InputError, naming, unknown
from sketchseek.readers.source import File
lazy from sketchseek.readers.photos import read_label_map

MAX_REGIONS = 1000
MAX_LAYOUT_BYTES = 10_000_000
_KEYS = ("object", "attributes", "box", "polygon")


def read_layout(file: File, classes: Sequence[str]) -> list[Region] | LabelMap:
    """``classes`` names the values of a label PNG."""
    if file.suffix == ".json":
        record = file.read_json(MAX_LAYOUT_BYTES)
        with naming(file.path):
            return read_regions(record)
    if not classes:
        raise InputError(
            f"{file.path}: this model has no numbered classes, so a layout must be JSON regions"
        )
    labels = read_label_map(file, classes)
    return LabelMap(Scene(file.path, lambda: labels, lambda: labels), classes)


def read_regions(record: Any) -> list[Region]:
    """The checked regions of ``{"regions": [...]}``."""
    regions = record.get("regions") if isinstance(record, Mapping) else None
    if not isinstance(regions, list) or not 1 <= len(regions) <= MAX_REGIONS:
        raise InputError(f'needs "regions": a list of from 1 to {MAX_REGIONS:,} regions')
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
    names: list[Any] = [region.get("object"), *(given if isinstance(given, list) else [given])]
    if not all(isinstance(one, str) and one.strip() for one in names):
        raise InputError('needs an "object", and that and any "attributes" must be words')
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
        return Region(names[0], tuple(names[1:]), polygon=points.tolist())
    # A box given as x, y, width, height often shows itself like this.
    if np.any(points[1] <= points[0]):
        raise InputError(f"box must be {wanted}, with x0 < x1 and y0 < y1")
    return Region(names[0], tuple(names[1:]), box=points.ravel().tolist())
