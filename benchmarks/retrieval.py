"""The steps of retrieval on SIFT Flow, against scikit-learn, faiss and scikit-image."""

from functools import cache

import faiss
import numpy as np
from PIL import Image
from scipy.linalg import subspace_angles
from skimage.feature import multiscale_basic_features
from sklearn.cross_decomposition import PLSCanonical
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

import sketchseek
from benchmarks.harness import main, race
from sketchseek import Array, SceneSet, create
from sketchseek_plugins.hashers.rotation import itq_rotation


@cache
def data() -> SceneSet:
    return create("dataset", "siftflow").load()


@cache
def model() -> sketchseek.Retriever:
    return sketchseek.train("scene-printed", data())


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
    """The peer has the settings of scikit-image's trainable segmentation, with deeper trees."""
    names, rng = model().representation.coded_, np.random.default_rng(0)

    def features(photo: Array) -> Array:
        found = multiscale_basic_features(
            photo, sigma_min=1, sigma_max=16, channel_axis=-1, workers=1
        )
        return found.reshape(-1, found.shape[-1])

    def truth(scene: sketchseek.Scene) -> Array:
        return data().layout(scene, names, 256).labels().ravel()

    def sample(scene: sketchseek.Scene) -> tuple[Array, Array]:
        pixels = rng.integers(256**2, size=200)
        return features(scene.photo())[pixels], truth(scene)[pixels]

    rows, labels = map(
        np.concatenate, zip(*sketchseek.parallel_map(sample, data().train[::4]), strict=True)
    )
    forest = RandomForestClassifier(32, max_depth=14, n_jobs=2, random_state=0).fit(rows, labels)
    forest.set_params(n_jobs=1)
    scenes = data().queries[::10]
    photos, truths = [scene.photo() for scene in scenes], np.array(list(map(truth, scenes)))

    def ours(photo: Array) -> Array:
        cells = model().steps["image"].convert(photo)[0].object_masks.astype("f").argmax(axis=0)
        image = Image.fromarray(cells.astype(np.uint8)).resize((256, 256), Image.Resampling.NEAREST)
        return np.asarray(image).ravel()

    def right(predicted: list[Array]) -> str:
        return (
            f"labelled pixels right {(predicted == truths)[truths < len(names.objects)].mean():.3f}"
        )

    race(
        "Segmenting one 256 px photo, one thread",
        lambda: list(map(ours, photos)),
        {"scikit-image + forest": lambda: [forest.predict(features(p)) for p in photos]},
        right,
        items=len(photos),
        threads=1,
    )


def text() -> None:
    texts, converter = [case.text for case in data().texts], model().steps["text"]
    race(
        "One text to 25 layouts, one thread",
        lambda: [converter.convert(model().representation.parse(one)) for one in texts],
        {},
        items=len(texts),
        threads=1,
    )


if __name__ == "__main__":
    main({f.__name__: f for f in (pls, itq, segmentation, text)})
