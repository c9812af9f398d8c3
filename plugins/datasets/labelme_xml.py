"""Annotations as the LabelMe web tool writes them."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from xml.etree import ElementTree

import numpy as np

from sketchseek import (
    IMAGE_SUFFIXES,
    Array,
    File,
    InputError,
    Scene,
    SceneSet,
    Source,
    component,
    photo_size,
    read_image,
)

from .outlines import (
    Frame,
    Outlined,
    Shape,
    WithOutlines,
    box_corners,
    declared_size,
    outlined_scenes,
)
from .scene_files import files_under, has_folders, scene_set

# Annotators add these to a name to say that only some of the object shows.
_QUALIFIERS = {"occluded", "crop", "cropped", "part", "partial", "whole"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x\w+);)")


@component
class LabelMeXML(WithOutlines):
    """A folder or zip with Images/ and LabelMe XML in Annotations/, and maybe Masks/.

    Names are put in lower case and lose words such as "occluded". Deleted objects and photos with
    no annotation are left out.
    """

    @classmethod
    def claim(cls, source: Source) -> int:
        has_xml = any(file.suffix == ".xml" for file in source.files)
        return 3 * (has_xml and has_folders(source, "Images", "Annotations"))

    def load(self) -> SceneSet:
        source = Source(self.path)
        return scene_set(source, *read_annotations(source, self.outlines_in), splits=self.splits)


def read_annotations(source: Source, frame: Frame) -> tuple[list[str], list[Scene]]:
    photos = files_under(source, "Images", IMAGE_SUFFIXES)
    masks = {file.name.name: file for file in files_under(source, "Masks", [".png"]).values()}
    rows = []
    for name, file in files_under(source, "Annotations", [".xml"]).items():
        if name not in photos:
            raise InputError(f"{file.path}: has no photo of the same name")
        text = _NOT_XML.sub(" ", file.read_bytes().decode("utf-8-sig", "replace")).strip()
        try:
            root = ElementTree.fromstring(text)
            shapes = list(_shapes(root, masks))
            sides = (root.findtext(f"imagesize/{side}", "").strip() for side in ("ncols", "nrows"))
            declared = declared_size(*sides)
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"{file.path}: is not valid LabelMe XML: {error}") from error
        rows.append(Outlined.of(name, photos[name], shapes, declared, file.path))
    return outlined_scenes(rows, frame)


def tidy_name(name: str) -> str:
    words = name.lower().split()
    return " ".join([word for word in words if word not in _QUALIFIERS] or words)


def _shapes(root: ElementTree.Element, masks: Mapping[str, File]) -> Iterator[Shape]:
    for item in root.iterfind("object"):
        name = tidy_name(item.findtext("name", ""))
        if not name or item.findtext("deleted", "").strip() == "1":
            continue
        if mask := item.findtext("segm/mask", "").strip():
            if mask not in masks:
                raise ValueError(f"its mask {mask} is not in Masks/")
            size = photo_size(masks[mask])
            yield Shape(name, [box_corners(0, 0, *size)], partial(_read_mask, masks[mask]))
        else:
            points = [
                [float(p.findtext(axis, "")) for axis in "xy"] for p in item.iterfind("polygon/pt")
            ]
            yield Shape(name, [np.reshape(points, (-1, 2))])


def _read_mask(file: File) -> Array:
    pixels = np.asarray(read_image(file).convert("RGBA"))
    return np.asarray(pixels[..., :3].any(axis=2) & (pixels[..., 3] > 0))
