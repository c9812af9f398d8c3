"""When a photo was taken and how it is tagged, from its header. No pixel is decoded."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from sketchseek.errors import InputError, naming
from sketchseek.readers.images import opened_image
from sketchseek.readers.raw import RAW_SUFFIXES, opened_raw
from sketchseek.readers.source import File

_IPTC_KEYWORDS = (2, 25)
_XMP_KEYWORDS = ".//{http://purl.org/dc/elements/1.1/}subject//{*}li"


class Metadata(NamedTuple):
    """``taken`` is EXIF's ``DateTimeOriginal``: the time on the camera's clock, with no zone."""

    taken: datetime | None = None
    keywords: tuple[str, ...] = ()


def read_metadata(file: File) -> Metadata:
    """A field that is broken counts as absent, and spoils no other."""
    with file.open() as stream, naming(file.path):
        if file.suffix not in RAW_SUFFIXES:
            with opened_image(stream) as image:
                return _from_header(image)
        found = Metadata()
        # Most RAW files are TIFFs, whose keywords LibRaw does not read.
        with suppress(InputError), opened_image(stream) as image:
            found = _from_header(image)
        if found.taken:
            return found
        stream.seek(0)
        with opened_raw(stream) as raw:
            taken = raw.other.timestamp
        return found._replace(taken=taken if taken and taken.year > 1970 else None)


def _from_header(image: ImageFile.ImageFile) -> Metadata:
    taken, keywords = None, list[str]()
    with suppress(Exception):  # each of Pillow's parsers has its own ways to fail
        text = _exif(image).get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        taken = datetime.fromisoformat(text[:10].replace(":", "-") + text[10:19])
    for read in (_xmp_keywords, _iptc_keywords, _windows_keywords):
        with suppress(Exception):
            keywords += read(image)
    return Metadata(taken, tuple(dict.fromkeys(filter(None, map(str.strip, keywords)))))


def _exif(image: Image.Image) -> Image.Exif:
    return Image.Image.getexif(image)  # PNG's own method decodes the picture first


def _xmp_keywords(image: ImageFile.ImageFile) -> Iterator[str]:
    packet = ElementTree.fromstring(image.info["xmp"].strip(b"\0 \n"))
    return (item.text or "" for item in packet.iterfind(_XMP_KEYWORDS))


def _iptc_keywords(image: ImageFile.ImageFile) -> Iterator[str]:
    values = (IptcImagePlugin.getiptcinfo(image) or {})[_IPTC_KEYWORDS]
    for value in values if isinstance(values, list) else [values]:
        try:
            yield value.decode()
        except UnicodeDecodeError:  # as programs wrote it before UTF-8
            yield value.decode("cp1252")


def _windows_keywords(image: ImageFile.ImageFile) -> Iterator[str]:
    yield from (
        bytes(_exif(image)[ExifTags.Base.XPKeywords]).decode("utf-16le").rstrip("\0").split(";")
    )
