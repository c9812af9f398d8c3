"""Captions in COCO's JSON, or in that of Karpathy's splits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sketchseek import File, InputError, ItemSet, Source, component

from .coco_files import PhotoFinder, chosen_files, files_with, part_of, reading
from .locations import AtPath
from .pictures import Picture, described

_KEYS = (b'"caption"', b'"sentences"')


@component
class CocoCaptions(AtPath):
    """A folder or zip with photos and their captions, as COCO's JSON or Karpathy's.

    Each caption is a "text" item that is paired with its photo, and is in the photo's split.

    Parameters
    ----------
    annotations : list of str or None
        The names of the JSON files to read. By default, all that have captions of listed images.
    """

    annotations: Sequence[str] | None = None

    @classmethod
    def claim(cls, source: Source) -> int:
        files = files_with(source, *_KEYS, among=20)
        return 3 * any(b'"images"' in file.read_bytes() for file in files)

    @classmethod
    def suits(cls, source: Source, view: str | None) -> int:
        return 2 * (view == "text")

    def load(self) -> ItemSet:
        source = Source(self.path)
        named = self.annotations
        files = files_with(source, *_KEYS) if named is None else chosen_files(source, named)
        finder, pictures = PhotoFinder(source), list[Picture]()
        positions: dict[File, int] = {}
        parts = defaultdict(list)
        for file in files:
            record = file.read_json()
            if named is None and not (isinstance(record, dict) and "images" in record):
                continue  # a model's results
            with reading(file):
                for file_name, part, captions in _captioned(record):
                    photo, name = finder.find(file_name, file)
                    if positions.setdefault(photo, len(pictures)) == len(pictures):
                        pictures.append(Picture(name, photo))
                    pictures[positions[photo]].captions += [text.strip() for text in captions]
                    parts[part or part_of(file)].append(positions[photo])
        if not any(picture.captions for picture in pictures):
            raise InputError(f'{source.path}: has no JSON file with "images" and their captions')
        return described(source.path, pictures, parts, self.splits, source.path.resolve().name)


def _captioned(record: Any) -> Iterator[tuple[str, str | None, list[str]]]:
    """Each photo's file name, its split if it states one, and its captions."""
    captions = defaultdict(list)
    for annotation in record.get("annotations", ()):
        captions[annotation["image_id"]].append(annotation["caption"])
    for image in record["images"]:
        if "sentences" in image:
            path = f"{image.get('filepath', '.')}/{image['filename']}"
            yield path, image.get("split"), [sentence["raw"] for sentence in image["sentences"]]
        else:
            yield image["file_name"], None, captions[image["id"]]
