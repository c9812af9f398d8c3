"""Read cameras' RAW files, through LibRaw."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from PIL import Image

from sketchseek.errors import InputError
from sketchseek.readers.images import MAX_PIXELS, MissingDecoderError, opened_image

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos",
     ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)  # fmt: skip
# Some files hold only a preview of 160 × 120.
_SMALLEST_PREVIEW = 400
_FLIPS = {
    3: Image.Transpose.ROTATE_180,
    5: Image.Transpose.ROTATE_90,
    6: Image.Transpose.ROTATE_270,
}


def decode_raw(content: bytes, at_least: int) -> Image.Image:
    """The camera's own preview, upright. Without one, the sensor's data developed at half size."""
    with opened_raw(io.BytesIO(content)) as raw:
        if preview := _preview(raw, at_least):
            return preview
        if raw.sizes.raw_width * raw.sizes.raw_height > MAX_PIXELS:
            raise InputError(f"has more than the limit of {MAX_PIXELS:,} pixels")
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))


@contextmanager
def opened_raw(stream: IO[bytes]) -> Iterator[Any]:
    """A ``rawpy.RawPy`` of which only the header is parsed."""
    try:
        import rawpy
    except ImportError as error:
        raise MissingDecoderError.of("RAW", "raw") from error
    try:
        with rawpy.imread(stream) as raw:
            yield raw
    except rawpy.LibRawError as error:
        raise InputError("is damaged, or is a kind of RAW file that LibRaw cannot read") from error


def _preview(raw: Any, at_least: int) -> Image.Image | None:
    import rawpy

    with suppress(rawpy.LibRawNonFatalError, InputError):
        image: Image.Image
        embedded = raw.extract_thumb().data
        if isinstance(embedded, bytes):
            with opened_image(io.BytesIO(embedded)) as image:
                image.draft(None, (at_least, at_least))
                image.load()
        else:
            image = Image.fromarray(embedded.squeeze())
        if min(image.size) >= min(at_least, _SMALLEST_PREVIEW):
            # The file's orientation counts, whether or not the preview repeats it.
            flip = _FLIPS.get(raw.sizes.flip)
            turned = image.copy() if flip is None else image.transpose(flip)
            turned.info = {"icc_profile": image.info.get("icc_profile")}
            return turned
    return None
