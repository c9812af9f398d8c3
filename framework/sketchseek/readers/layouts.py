"""Read a layout query: a label PNG, or JSON regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from sketchseek.data.arrays import Array
from sketchseek.data.layout import LAYOUT_SIZE, Layout, box_coverage, coverage, paint
from sketchseek.data.scenes import VOID
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import InputError, naming, unknown
from sketchseek.readers.photos import read_label_map
from sketchseek.readers.source import File

MAX_REGIONS = 1000
MAX_LAYOUT_BYTES = 10_000_000
_KEYS = ("object", "attributes", "box", "polygon")
_POLYGON_SIDE = 8 * LAYOUT_SIZE


def read_layout(
    file: File, classes: Sequence[str], vocabulary: Vocabulary
) -> tuple[Layout, list[str]]:
    """The layout, and the classes in it that the vocabulary lacks."""
    if file.suffix == ".json":
        record = file.read_json(MAX_LAYOUT_BYTES)
        with naming(file.path):
            return layout_from_regions(record, vocabulary), []
    labels = read_label_map(file, classes)
    layout = Layout.from_labels(labels, classes, vocabulary)
    if not layout.masks.any():
        raise InputError(f"{file.path}: has none of the objects {', '.join(vocabulary.objects)}")
    present = {classes[value] for value in np.unique(labels) if value < len(classes)}
    return layout, sorted(present - {VOID, *vocabulary.objects})


def layout_from_regions(record: Any, vocabulary: Vocabulary) -> Layout:
    """Paint ``{"regions": [...]}`` in order, so that later regions cover earlier ones."""
    regions = record.get("regions") if isinstance(record, Mapping) else None
    if not isinstance(regions, list) or not 1 <= len(regions) <= MAX_REGIONS:
        raise InputError(f'needs "regions": a list of from 1 to {MAX_REGIONS:,} regions')
    masks = np.zeros((len(vocabulary), LAYOUT_SIZE, LAYOUT_SIZE), np.float32)
    for number, region in enumerate(regions, 1):
        with naming(f"region {number}"):
            if not isinstance(region, Mapping):
                raise InputError('must be like {"object": "car", "box": [0.1, 0.5, 0.4, 0.8]}')
            for key in region.keys() - set(_KEYS):
                raise InputError(unknown("key", key, _KEYS))
            given = region.get("attributes") or []
            attributes = given if isinstance(given, list) else [given]
            painted = [_position("object", region.get("object"), vocabulary.objects)]
            painted += [
                len(vocabulary.objects) + _position("attribute", a, vocabulary.attributes)
                for a in attributes
            ]
            paint(masks, _cover(region), painted)
    return Layout(vocabulary, masks, is_partial=True)


def _position(what: str, name: Any, known: Sequence[str]) -> int:
    folded = [one.casefold() for one in known]
    if not isinstance(name, str) or name.strip().casefold() not in folded:
        raise InputError(unknown(what, name, known))
    return folded.index(name.strip().casefold())


def _cover(region: Mapping[str, Any]) -> Array:
    forms = [key for key in ("box", "polygon") if key in region]
    if len(forms) != 1:
        raise InputError('needs either a "box" or a "polygon"')
    wanted = "[x0, y0, x1, y1]" if forms == ["box"] else "three or more [x, y]"
    try:
        points = np.array(region[forms[0]], float).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{forms[0]} must be {wanted}") from error
    if len(points) != 2 if forms == ["box"] else len(points) < 3:
        raise InputError(f"{forms[0]} must be {wanted}")
    if not np.all((points >= -0.01) & (points <= 1.01)):
        raise InputError(f"{forms[0]} must be in shares of the photo, from 0 to 1, not in pixels")
    if forms == ["box"]:
        # A box given as x, y, width, height often shows itself like this.
        if np.any(points[1] <= points[0]):
            raise InputError(f"box must be {wanted}, with x0 < x1 and y0 < y1")
        return box_coverage(points.ravel(), LAYOUT_SIZE)
    image = Image.new("1", (_POLYGON_SIDE, _POLYGON_SIDE))
    ImageDraw.Draw(image).polygon((points * (_POLYGON_SIDE - 1)).round().ravel().tolist(), 1)
    return coverage(np.asarray(image), LAYOUT_SIZE)
