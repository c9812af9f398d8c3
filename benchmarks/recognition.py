"""Sketch recognition on TU-Berlin, against scikit-learn, libsvm, OpenCV and faiss."""

from functools import cache, partial
from typing import Any

import cv2
import faiss
import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import sketchseek
from benchmarks.harness import THREADS, main, race
from sketchseek import Array, SketchSet, create
from sketchseek_plugins.classifiers.least_squares import factorise

GAMMA, C = 2, 10
# OpenCV's descriptor is six keypoint sizes wide, so 15 gives our 90 px patch.
CENTRES = (np.arange(28) + 0.5) * 256 / 28
KEYPOINTS = [cv2.KeyPoint(float(x), float(y), 15, 0) for y in CENTRES for x in CENTRES]
SIFT = cv2.SIFT_create()


@cache
def first_fold() -> tuple[SketchSet, SketchSet]:
    data = create("dataset", "tu-berlin").load()
    test = np.arange(len(data)) % 3 == 0 if data.folds is None else data.folds == 0
    return data.subset(~test), data.subset(test)


@cache
def model() -> sketchseek.Recognizer:
    return sketchseek.train("sketch-paper", first_fold()[0])


@cache
def histograms() -> tuple[Array, Array]:
    train, test = first_fold()
    return model().encode(train.sketches), model().encode(test.sketches)


def accuracy(predicted: Array) -> str:
    return f"accuracy {np.mean(predicted == first_fold()[1].labels):.4f}"


def dense_sift(ink: Array) -> Array:
    return SIFT.compute((255 * ink).astype(np.uint8), KEYPOINTS)[1] / np.float32(512)


def local_descriptors(count: int) -> Array:
    sketches = first_fold()[0].sketches
    pictures = sketchseek.Canvas().transform(sketches[:: len(sketches) // count][:count])
    return create("featurizer", "orientation").transform(pictures)


def one_vs_rest() -> Any:
    peer = OneVsRestClassifier(SVC(gamma=GAMMA, C=C), n_jobs=THREADS)
    return peer.fit(np.sqrt(histograms()[0]), first_fold()[0].labels)


def svm() -> None:
    train, test = map(np.sqrt, histograms())
    labels = first_fold()[0].labels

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

    peers = {
        "libsvm, precomputed kernel": precomputed,
        "OneVsRestClassifier(SVC, n_jobs=2)": lambda: one_vs_rest().predict(test),
    }
    race(f"SVM: fit {len(train):,}, predict {len(test):,}", ours, peers, accuracy)


def descriptors() -> None:
    train = first_fold()[0]
    few = train.subset(np.isin(train.labels, np.unique(train.labels)[::16]))
    pictures = sketchseek.Canvas().transform(few.sketches)
    orientation = create("featurizer", "orientation")

    def quality(described: list[Array]) -> str:
        vectors = np.sqrt(create("quantizer", "soft").fit_transform(np.array(described)))
        scores = cross_val_score(create("classifier", "svm"), vectors, few.labels, cv=3)
        return f"accuracy on {len(set(few.labels))} categories {scores.mean():.3f}"

    race(
        "Descriptors of one sketch, one thread",
        lambda: [orientation.transform([picture])[0] for picture in pictures],
        {"OpenCV dense SIFT": lambda: [dense_sift(picture) for picture in pictures]},
        quality,
        items=len(pictures),
        threads=1,
    )


def one_sketch() -> None:
    """The peer's SVM is the full-size one above: describing the fold with SIFT would take long."""
    sketches = first_fold()[1].sketches[::200]
    pictures = [255 - (255 * s.render(480, 0.8, 2)).astype(np.uint8) for s in sketches]
    sample = np.concatenate([dense_sift(ink) for ink in sketchseek.Canvas().transform(sketches)])
    vocabulary, classifier = KMeans(500, n_init=1, max_iter=5).fit(sample), one_vs_rest()

    def stack(picture: Array) -> Any:
        x, y, width, height = cv2.boundingRect(255 - picture)
        scale = 0.8 * 256 / max(width, height)
        shift = 128 - scale * np.array([x + width / 2, y + height / 2])
        ink = cv2.warpAffine(255 - picture, np.column_stack([scale * np.eye(2), shift]), (256, 256))
        counts = np.bincount(vocabulary.predict(dense_sift(ink / 255)), minlength=500)
        return classifier.predict(np.sqrt(counts / len(KEYPOINTS))[None])

    race(
        "One 480 px bitmap to its category",
        lambda: [model().recognize(picture) for picture in pictures],
        {"OpenCV SIFT + KMeans + OneVsRest SVC": lambda: list(map(stack, pictures))},
        items=len(pictures),
    )


def knn() -> None:
    train, test = histograms()
    labels = first_fold()[0].labels
    # scikit-learn takes its fast path only under these names.
    names = {"l1": "manhattan", "l2": "euclidean", "cosine": "cosine", "correlation": "correlation"}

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
    points = local_descriptors(1276).reshape(-1, 64)[:1_000_000]

    def with_faiss() -> Array:
        trainer = faiss.Kmeans(64, 500)
        trainer.train(points)
        return trainer.centroids

    def error(centres: Array) -> str:
        distances = pairwise_distances_argmin_min(points, centres)[1]
        return f"mean squared error {np.mean(distances**2):.4f}"

    full = KMeans(500, init="random", n_init=1, max_iter=10)
    peers = {
        "faiss Kmeans (keeps 128,000 points)": with_faiss,
        "MiniBatchKMeans": lambda: MiniBatchKMeans(500).fit(points).cluster_centers_,
        "KMeans, 10 iterations": lambda: full.fit(points).cluster_centers_,
    }
    ours = create("quantizer", "hard")
    race("500 words from 1,000,000 descriptors", lambda: ours.fit(points).vocabulary_, peers, error)


def quantizer() -> None:
    described = local_descriptors(200)
    soft = create("quantizer", "soft").fit(described)

    def with_sklearn(descriptors: Array) -> Array:
        votes = rbf_kernel(descriptors.reshape(-1, 64), soft.vocabulary_, gamma=50)
        return (votes / votes.sum(axis=1, keepdims=True)).mean(axis=0)

    race(
        "Soft quantization of one sketch, one thread",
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
    factors: dict[str, list[Array]] = {}
    for threads in (1, THREADS):
        timings = race(
            f"Cholesky factor of 6,000 examples, threads: {threads}",
            lambda: factorise(gram.copy(), 0.0),
            {
                "SciPy": lambda: (
                    linalg.cholesky(gram.copy().T, overwrite_a=True, check_finite=False).T
                )
            },
            threads=threads,
        )
        for name, timing in timings.items():
            factors.setdefault(name, []).append(np.tril(timing.result))
    print("  The same at both:", {name: np.array_equal(*both) for name, both in factors.items()})


def maps() -> None:
    vectors, labels = histograms()[0], first_fold()[0].labels
    sets = [PCA(40).fit_transform(vectors[labels == name]) for name in np.unique(labels)[:20]]
    peer = TSNE(perplexity=15, method="exact", max_iter=600, random_state=0)

    def kept(found: list[Array]) -> str:
        return (
            f"trustworthiness {np.mean(list(map(trustworthiness, sets, found, strict=True))):.3f}"
        )

    race(
        "A category's t-SNE map, one thread",
        lambda: list(map(create("projection", "tsne").fit_transform, sets)),
        {"TSNE": lambda: list(map(peer.fit_transform, sets))},
        kept,
        items=len(sets),
        threads=1,
    )


if __name__ == "__main__":
    everything = svm, descriptors, one_sketch, knn, vocabulary, quantizer, cholesky, maps
    main({benchmark.__name__: benchmark for benchmark in everything})
