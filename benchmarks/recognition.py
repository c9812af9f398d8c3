"""Sketch recognition on TU-Berlin, against scikit-learn, libsvm, OpenCV and faiss."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import faiss
import numpy as np
from scipy import linalg
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import sketchseek
from benchmarks.harness import (
    THREADS,
    duration,
    equal_threads,
    interleaved,
    prepared,
    race,
    ratio,
    row,
)
from sketchseek import Array, Sketch, create
from sketchseek.readers.svg import render_svg
from sketchseek_plugins.classifiers.least_squares import factorise

GAMMA, C = 2, 10


@cache
def some_sketches(count: int) -> list[Sketch]:
    files = sketchseek.sketch_files(sketchseek.Source(sketchseek.find_data("tu-berlin")))
    chosen = files[:: len(files) // count][:count]
    return [sketch for file in chosen for sketch, _ in sketchseek.read_sketch_file(file)]


def local_descriptors(count: int) -> Array:
    pictures = sketchseek.Canvas().transform(some_sketches(count))
    return create("featurizer", "orientation").transform(pictures)


@cache
def first_fold() -> tuple[Array, Array, Array, Array]:
    """The histograms and labels of the training sketches, and then of the others."""

    def make(folder: Path) -> None:
        data = create("dataset", "tu-berlin").load()
        is_test = np.arange(len(data)) % 3 == 0 if data.folds is None else data.folds == 0
        parts = data.subset(~is_test), data.subset(is_test)
        model = sketchseek.train("sketch-paper", parts[0])
        pairs = [(model.encode(part.sketches), np.array(part.labels, str)) for part in parts]
        np.savez(folder / "fold", *pairs[0], *pairs[1])

    return tuple(np.load(prepared("first-fold", make) / "fold.npz").values())


def accuracy(predicted: Array) -> str:
    return f"accuracy {np.mean(predicted == first_fold()[3]):.4f}"


def svm() -> None:
    train, labels, test, _ = first_fold()
    train, test = np.sqrt(train), np.sqrt(test)

    def ours() -> Array:
        return create("classifier", "svm", gamma=GAMMA, C=C).fit(train, labels).predict(test)

    def precomputed() -> Array:
        """libsvm at its best: one kernel matrix in its own type, shared by threads, unchecked."""
        from sklearn import config_context

        gram, across = (rbf_kernel(x, train, gamma=GAMMA).astype(np.float64) for x in (train, test))
        classes = np.unique(labels)

        def responses(category: str) -> Array:
            with config_context(assume_finite=True):
                fitted = SVC(kernel="precomputed", C=C).fit(gram, labels == category)
                return fitted.decision_function(across)

        return classes[np.argmax(sketchseek.parallel_map(responses, classes), axis=0)]

    peers = {"libsvm, precomputed kernel": precomputed}
    race(f"SVM: fit {len(train):,}, predict {len(test):,}", ours, peers, accuracy)


def descriptors() -> None:
    """The peer computes the same descriptors densely, from OpenCV's filters and two products."""
    pictures = sketchseek.Canvas().transform(some_sketches(100))
    ours, offsets = create("featurizer", "orientation"), np.arange(-5, 6, dtype=np.float32)
    blur = cv2.getGaussianKernel(len(offsets), ours.sigma, cv2.CV_32F).ravel()
    slope, cell = blur * offsets / ours.sigma**2, 256 * ours.patch_area**0.5 / ours.bins
    centres = (np.arange(28)[:, None] + 0.5) * 256 / 28 - 0.5 + (np.arange(4) - 1.5) * cell
    tents = np.maximum(1 - np.abs(np.arange(256) - centres.reshape(-1, 1)) / cell, 0).astype("f")

    def with_opencv(ink: Array) -> Array:
        dx, dy = (
            cv2.sepFilter2D(ink, -1, *taps, borderType=cv2.BORDER_CONSTANT)
            for taps in ((slope, blur), (blur, slope))
        )
        magnitudes, angles = cv2.cartToPolar(dx, dy)
        edges, responses = np.flatnonzero(magnitudes > 0), np.zeros((4, ink.size), np.float32)
        turns, weights = angles.take(edges) * np.float32(4 / np.pi), magnitudes.take(edges)
        lower, upper_share = turns.astype(int), turns - np.floor(turns)
        responses[lower & 3, edges] = weights * (1 - upper_share)
        responses[lower + 1 & 3, edges] = weights * upper_share
        pooled = tents @ (responses.reshape(-1, 256) @ tents.T).reshape(4, 256, -1)
        found = pooled.reshape(4, 28, 4, 28, 4).transpose(1, 3, 0, 2, 4).reshape(28, 28, 64)
        return found / np.maximum(np.linalg.norm(found, axis=2, keepdims=True), 1e-3)

    def difference(found: Array) -> str:
        return f"mean difference {np.abs(found - ours.transform(pictures)).mean():.0e}"

    peers = {"OpenCV's filters": lambda: np.array(list(map(with_opencv, pictures)))}
    call = partial(ours.transform, pictures)
    race("A sketch's descriptors", call, peers, difference, items=len(pictures), threads=1)


def svg() -> None:
    """The ratio is the other way round here: each form's time beside that of strokes."""
    model = sketchseek.Recognizer.load("sketch-compact")
    files = sorted(Path(sketchseek.find_data("formats"), "tu-berlin-svg").rglob("*.svg"))
    strokes = [sketch.strokes for sketch in sketchseek.read_sketches(*files)]

    def traced(file: Path) -> Sketch:
        return Sketch.from_image(render_svg(file.read_bytes()))

    calls = {
        "Strokes": lambda: list(map(model.recognize, strokes)),
        "An SVG file of one pen's paths": lambda: list(map(model.recognize, files)),
        "The same, rendered as any other SVG is": lambda: [
            model.recognize(traced(file)) for file in files
        ],
    }
    with equal_threads(1):
        timings = interleaved(calls)
    for name, one in timings.items():
        right = sum(a.label == f.parent.name for [a], f in zip(one.result, files, strict=True))
        cells = {"Recognising": name, "Time": duration(one.seconds / len(files))}
        cells["Beside strokes"] = ratio(one.seconds / timings["Strokes"].seconds)
        row(cells | {"Right": f"{right} of {len(files)}"})


def knn() -> None:
    train, labels, test, _ = first_fold()
    # scikit-learn takes its fast path only under these names.
    names = {"l1": "manhattan", "cosine": "cosine"}

    def answers(classifier: Any) -> Array:
        return classifier.fit(train, labels).predict(test)

    for metric, name in names.items():
        peer = partial(KNeighborsClassifier, 1, metric=name, algorithm="brute")
        race(
            f"kNN, {metric}: fit {len(train):,}, predict {len(test):,}",
            partial(answers, create("classifier", "knn", k=1, metric=metric)),
            {
                "scikit-learn": {
                    f"n_jobs={n}": partial(answers, peer(n_jobs=n)) for n in (1, THREADS)
                }
            },
            accuracy,
        )


def vocabulary() -> None:
    """Ours assigns each point once. faiss keeps 128,000, and assigns them at each iteration."""
    points = local_descriptors(1276).reshape(-1, 64)[:1_000_000]

    def with_faiss(iterations: int) -> Array:
        trainer = faiss.Kmeans(64, 500, niter=iterations)
        trainer.train(points)
        return trainer.centroids

    def error(centres: Array) -> str:
        distances = faiss.knn(np.ascontiguousarray(points[::11]), centres, 1)[0]
        return f"squared error {distances.mean():.4f}"

    mini_batch = MiniBatchKMeans(500, compute_labels=False, random_state=0)
    peers = {
        "faiss, its usual 25 iterations": partial(with_faiss, 25),
        "faiss, 8 iterations: as many assignments": partial(with_faiss, 8),
        "MiniBatchKMeans": lambda: mini_batch.fit(points).cluster_centers_,
    }
    ours, title = create("quantizer", "hard"), "500 words from 1M descriptors"
    race(title, lambda: ours.fit(points).vocabulary_, peers, error, rounds=1)


def quantizer() -> None:
    described = local_descriptors(100)
    soft = create("quantizer", "soft").fit(described)

    def with_sklearn(descriptors: Array) -> Array:
        votes = rbf_kernel(descriptors.reshape(-1, 64), soft.vocabulary_, gamma=50)
        return (votes / votes.sum(axis=1, keepdims=True)).mean(axis=0)

    race(
        "Soft quantization of one sketch",
        lambda: soft.transform(described),
        {"scikit-learn rbf_kernel": lambda: np.array([with_sklearn(one) for one in described])},
        lambda result: f"largest difference {np.abs(result - soft.transform(described)).max():.0e}",
        items=len(described),
        threads=1,
    )


def cholesky() -> None:
    """SciPy's gives other bits at each number of threads, so it could serve only on one."""
    points = np.random.default_rng(0).standard_normal((6000, 64), np.float32)
    gram = points @ points.T + 10 * np.eye(len(points), dtype=np.float32)
    peer = partial(linalg.cholesky, overwrite_a=True, check_finite=False)
    calls = {"SciPy": lambda: peer(gram.copy().T)}
    race("Cholesky factor of 6,000 examples", lambda: factorise(gram.copy(), 0.0), calls)


def maps() -> None:
    vectors, labels, *_ = first_fold()
    sets = [PCA(40).fit_transform(vectors[labels == name]) for name in np.unique(labels)[:20]]
    peer = TSNE(perplexity=15, method="exact", max_iter=600, random_state=0)

    def kept(found: list[Array]) -> str:
        return (
            f"trustworthiness {np.mean(list(map(trustworthiness, sets, found, strict=True))):.3f}"
        )

    race(
        "A category's t-SNE map",
        lambda: list(map(create("projection", "tsne").fit_transform, sets)),
        {"TSNE": lambda: list(map(peer.fit_transform, sets))},
        kept,
        items=len(sets),
        threads=1,
    )


def features() -> None:
    descriptors()
    quantizer()


def classifiers() -> None:
    svm()
    knn()
    maps()
    cholesky()
