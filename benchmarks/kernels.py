"""Small hand-written kernels, against the library call that could take the place of each."""

import numpy as np
from PIL import Image
from scipy.special import softmax
from skimage.color import rgb2lab
from skimage.feature import hog

from benchmarks.harness import race
from sketchseek import Array
from sketchseek_plugins.features.fisher import _softmax_rows
from sketchseek_plugins.features.multiscale import _root_and_place
from sketchseek_plugins.parsers.stf.gradients import gradient_histograms
from sketchseek_plugins.parsers.stf.lab import to_lab

RANDOM = np.random.default_rng(0)
PHOTO = np.asarray(
    Image.fromarray(RANDOM.integers(256, size=(25, 25, 3), dtype=np.uint8)).resize((200, 200))
)


def fisher() -> None:
    logits = RANDOM.standard_normal((1200, 256), np.float32) * 10

    mine, theirs = np.empty_like(logits), np.empty_like(logits)

    def ours() -> Array:
        mine[:] = logits
        _softmax_rows(mine)
        return mine

    def in_place() -> Array:
        np.subtract(logits, logits.max(axis=1, keepdims=True), out=theirs)
        np.exp(theirs, out=theirs)
        return np.divide(theirs, theirs.sum(axis=1, keepdims=True), out=theirs)

    def error(shares: Array) -> str:
        return f"largest difference {np.abs(shares - in_place()).max():.0e}"

    peers = {"SciPy": lambda: softmax(logits, axis=1), "numpy, in place": in_place}
    race("A sketch's shares of 256 Gaussians", ours, peers, error, threads=1)


def multiscale() -> None:
    plain, places = RANDOM.random((20, 20, 128), np.float32), np.arange(20, dtype=np.float32)
    out, grid = np.empty((20, 20, 130), np.float32), np.dstack(np.meshgrid(places, places)[::-1])

    def with_numpy() -> None:
        totals = plain.sum(axis=2, keepdims=True)
        np.sqrt(plain / np.maximum(totals, 1e-30), out=out[..., :-2])
        out[..., -2:] = grid * (totals > 0)

    title = "Roots and places of one scale's descriptors"
    race(title, lambda: _root_and_place(plain, places, out), {"numpy": with_numpy}, threads=1)


def textons() -> None:
    peers = {
        "Pillow": lambda: np.asarray(Image.fromarray(PHOTO).convert("LAB")),
        "scikit-image": lambda: rgb2lab(PHOTO),
    }
    race("A 200 px photo to CIELAB", lambda: to_lab(PHOTO), peers, threads=1)

    def with_hog() -> list[Array]:
        grey = Image.fromarray(PHOTO).convert("L")
        return [hog(np.asarray(grey.reduce(n)), 8, (40 // n,) * 2, (1, 1)) for n in (1, 2, 4)]

    title = "Its gradient histograms at three scales"
    race(title, lambda: gradient_histograms(PHOTO), {"scikit-image": with_hog}, threads=1)


def small() -> None:
    fisher()
    multiscale()
    textons()
