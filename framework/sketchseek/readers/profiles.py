"""Bring a photo's colours into sRGB, which models are trained on and browsers assume."""

import io
import re
from functools import lru_cache

import numpy as np
from PIL import Image
lazy from coloraide import Color
lazy from PIL import ImageCms

from sketchseek.data.arrays import Array

# Code points of ITU-T H.273, which AVIF and HEIC files may carry in place of an ICC profile.
_WIDE_PRIMARIES = {9: "rec2020-linear", 12: "display-p3-linear"}
_HDR_TRANSFERS = {16: "rec2100-pq", 18: "rec2100-hlg"}
# Light above this share of HDR's reference white is squeezed into the rest of sRGB's range.
_KNEE = 0.6


def code_points(header: bytes) -> tuple[int, int] | None:
    """The primaries and the transfer function of an AVIF or HEIC file. Pillow drops them."""
    found = re.search(rb"colrnclx\0(.)\0(.)", header, re.DOTALL)
    return (ord(found[1]), ord(found[2])) if found else None


def in_srgb(image: Image.Image, profile: object, points: tuple[int, int] | None) -> Image.Image:
    """An L, RGB or CMYK image as RGB. A broken profile is ignored, as it is in viewers."""
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    image = image.convert("RGB")
    if points and (points[0] in _WIDE_PRIMARIES or points[1] in _HDR_TRANSFERS):
        return Image.fromarray(_from_code_points(np.asarray(image), *points))
    return image


@lru_cache(16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(
            ImageCms.getOpenProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except ImageCms.PyCMSError:
        return None


def _from_code_points(pixels: Array, primaries: int, transfer: int) -> Array:
    light = _linear_levels(_HDR_TRANSFERS.get(transfer, "srgb"))[pixels]
    if space := _WIDE_PRIMARIES.get(primaries):
        matrix = [Color(space, unit).convert("srgb-linear").coords() for unit in np.eye(3).tolist()]
        light = light @ np.array(matrix, np.float32)
    if transfer in _HDR_TRANSFERS:
        # All channels are scaled alike, which keeps the hue.
        peak = np.maximum(light.max(axis=2, keepdims=True), _KNEE)
        over = (peak - _KNEE) / (1 - _KNEE)
        light *= (_KNEE + (1 - _KNEE) * over / (1 + over)) / peak
    levels = _linear_levels("srgb")
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, light).astype(np.uint8)


@lru_cache
def _linear_levels(space: str) -> Array:
    """The light of each of 256 grey levels, with white at 1."""
    greys = (Color(space, [level / 255] * 3).convert("srgb-linear") for level in range(256))
    return np.array([grey[1] for grey in greys], np.float32)
