"""GIST: Oliva and Torralba, "Modeling the shape of the scene", 2001."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import numpy as np
from scipy import fft

from sketchseek import Array, Count, Featurizer, ParameterError, Range, component

from .. import citations
from .pictures import square_channels

# Gabor centre frequencies in cycles per pixel, as in the authors' filter bank.
_TOP_FREQUENCY, _SCALE_STEP = 0.3, 1.85
_CONTRAST_CYCLES = 4
_LUMA = np.array([[0.299, 0.587, 0.114]], np.float32)


@component
class Gist(Featurizer):
    """Mean Gabor energy in a grid of blocks, after evening out the contrast (Oliva 2001).

    The vector has unit length and ``channels × sum(orientations) × blocks²`` values.

    Parameters
    ----------
    size : int
        The side to which the picture is scaled.
    orientations : list of int
        The number of orientations at each scale, from fine to coarse.
    colour : bool
        Whether a photo keeps its three channels, or is turned grey.
    """

    citation = citations.GIST

    size: Annotated[int, Range(16, 1024)] = 128
    orientations: Sequence[Count] = (8, 8, 8, 8)
    blocks: Count = 4
    colour: bool = True

    def check_params(self) -> None:
        super().check_params()
        if self.size % self.blocks:
            raise ParameterError("blocks", f"must divide the size, {self.size}")
        if not self.orientations:
            raise ParameterError("orientations", "must list at least one scale")

    def transform(self, X: Sequence[Array] | Array) -> Array:
        return np.stack([self._describe(square_channels(picture, self.size)) for picture in X])

    def _describe(self, channels: Array) -> Array:
        margin, block = self.size // 8, self.size // self.blocks
        inside = slice(margin, margin + self.size)
        # A photo's light is multiplicative, so it gets the log. Ink is a coverage already.
        if len(channels) == 1:
            values = channels * np.float32(5.5)
        else:
            values = np.log1p(255 * (channels if self.colour else np.tensordot(_LUMA, channels, 1)))
        padded = np.pad(values, ((0, 0), (margin, margin), (margin, margin)), "symmetric")
        low_pass, gabors = _filters(padded.shape[-1], tuple(self.orientations))
        detail = padded - fft.ifft2(fft.fft2(padded) * low_pass).real
        contrast = np.sqrt(np.abs(fft.ifft2(fft.fft2(detail.mean(axis=0) ** 2) * low_pass)))
        energies = [
            np.abs(fft.ifft2(spectrum * gabors, overwrite_x=True)[:, inside, inside])
            .reshape(-1, self.blocks, block, self.size)
            .sum(axis=2)
            .reshape(-1, block)
            .sum(axis=1)
            for spectrum in fft.fft2(detail / (0.2 + contrast))
        ]
        vector = np.concatenate(energies)
        return np.asarray(vector / max(np.linalg.norm(vector), np.float32(1e-12)))


@cache
def _filters(size: int, orientations: tuple[int, ...]) -> tuple[Array, Array]:
    """The transfer functions of the contrast filter and of the Gabor bank."""
    along_y, along_x = np.meshgrid(fft.fftfreq(size), fft.fftfreq(size), indexing="ij")
    frequency, angle = np.hypot(along_x, along_y), np.arctan2(along_y, along_x)
    low_pass = 0.5 ** ((frequency * size / _CONTRAST_CYCLES) ** 2)
    gabors = []
    for scale, count in enumerate(orientations):
        radial = 3.5 * (frequency * _SCALE_STEP**scale / _TOP_FREQUENCY - 1) ** 2
        for step in range(count):
            turn = (angle + np.pi * step / count + np.pi) % (2 * np.pi) - np.pi
            gabors.append(np.exp(-np.minimum(radial + np.pi * count**2 / 32 * turn**2, 30)))
    return low_pass.astype(np.float32), np.array(gabors, np.float32)
