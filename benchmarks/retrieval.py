"""The steps of retrieval on SIFT Flow, against scikit-learn, faiss and scikit-image."""

from functools import cache
from pathlib import Path

import faiss
import numpy as np
from PIL import Image
from scipy.linalg import subspace_angles
from skimage.feature import multiscale_basic_features
from sklearn.cross_decomposition import PLSCanonical
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

import sketchseek
from benchmarks.harness import prepared, race
from sketchseek import Array, SceneSet, create
from sketchseek_plugins.hashers.rotation import itq_rotation

CELLS = 50


@cache
def data() -> SceneSet:
    return create("dataset", "siftflow").load()


@cache
def model() -> sketchseek.Retriever:
    def make(folder: Path) -> None:
        sketchseek.train("scene-printed", data()).save(folder / "model")

    return sketchseek.Retriever.load(prepared("scene-printed", make) / "model")


@cache
def views() -> list[Array]:
    """Centred image and layout vectors of the database photos, 1,200 × 13,125 each."""
    own, items = model().representation, sketchseek.ItemSet.of_scenes(data())
    photos = items.subset(items.splits == "database")
    each = [own.vectors(model().encode(photos, view)) for view in ("image", "layout")]
    return [vectors - vectors.mean(axis=0) for vectors in each]


def pls() -> None:
    image, layout = views()

    def ours() -> Array:
        return create("hasher", "pls").shared_axes([image, layout], 32)[0]

    def peer() -> Array:
        return PLSCanonical(32, scale=False).fit(image, layout).x_rotations_

    def angle(axes: Array) -> str:
        degrees = np.degrees(subspace_angles(axes, ours()).max())
        return f"largest angle to our subspace {degrees:.2f}°"

    race("Deflated PLS, 32 components", ours, {"PLSCanonical": peer}, angle)


def itq() -> None:
    for bits in (64, 256):
        points = PCA(bits, random_state=0).fit_transform(views()[1])
        points = np.ascontiguousarray(points / points.std(), np.float32)

        def with_faiss(points: Array = points) -> Array:
            rotation = faiss.ITQMatrix(points.shape[1])
            rotation.train(points)
            return rotation.apply(points)

        race(
            f"ITQ, 50 iterations, {len(points):,} × {bits}",
            lambda points=points: points @ itq_rotation(points, points.shape[1], 50, 0),
            {"faiss ITQMatrix": with_faiss},
            lambda rotated: f"quantisation error {np.mean((np.abs(rotated) - 1) ** 2):.4f}",
        )


def segmentation() -> None:
    """Both label 50 × 50 cells. The peer is scikit-image's trainable segmentation at 100 px."""
    names, rng = model().representation.coded_, np.random.default_rng(0)

    def features(photo: Array) -> Array:
        small = np.asarray(Image.fromarray(photo).resize((100, 100)))
        found = multiscale_basic_features(small, sigma_max=8, channel_axis=-1, workers=1)
        return found[::2, ::2].reshape(CELLS**2, -1)

    def truth(scene: sketchseek.Scene) -> Array:
        return data().layout(scene, names, CELLS).labels().ravel()

    def sample(scene: sketchseek.Scene) -> tuple[Array, Array]:
        cells = rng.integers(CELLS**2, size=50)
        return features(scene.photo())[cells], truth(scene)[cells]

    rows, labels = map(np.concatenate, zip(*map(sample, data().train), strict=True))
    forest = RandomForestClassifier(32, max_depth=14, n_jobs=-1, random_state=0).fit(rows, labels)
    forest.set_params(n_jobs=1)
    scenes = data().queries[::10]
    photos, truths = [scene.photo() for scene in scenes], np.array(list(map(truth, scenes)))

    def ours(photo: Array) -> Array:
        return model().steps["image"].convert(photo)[0].object_masks.astype("f").argmax(0).ravel()

    def right(predicted: list[Array]) -> str:
        return f"cells right {(predicted == truths)[truths < len(names.objects)].mean():.3f}"

    race(
        "Segmenting a photo",
        lambda: list(map(ours, photos)),
        {"scikit-image + forest": lambda: [forest.predict(features(p)) for p in photos]},
        right,
        items=len(photos),
        threads=1,
    )


def text() -> None:
    texts, converter = [case.text for case in data().texts], model().steps["text"]
    race(
        "One text to 25 layouts",
        lambda: [converter.convert(model().representation.parse(one)) for one in texts],
        {},
        items=len(texts),
        threads=1,
    )


def hashers() -> None:
    pls()
    itq()


def converters() -> None:
    segmentation()
    text()
