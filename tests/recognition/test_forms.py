"""Sketches, photos and features go through the same recogniser."""

import json

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

import sketchseek
from sketchseek import ConfigError, InputError, Recognizer
from tests.drawings import write_folder
from tests.plugins.datasets.files import save, write

NEAREST = {"name": "knn", "k": 1, "metric": "l2"}


@pytest.fixture
def run(tmp_path):
    def run(dataset, steps, **protocol):
        entry = {"dataset": str(dataset), "pipelines": {"mine": steps}, "metrics": ["accuracy"]}
        write(
            tmp_path / "mine.yaml",
            {"experiments": {"mine": entry | {"protocol": protocol, "pictures": []}}},
        )
        results = sketchseek.run("mine", registry=tmp_path / "mine.yaml")
        return results.value("mine", "accuracy")

    return run


@pytest.fixture
def blobs():
    """Overlapping classes, so that an accuracy tells which items were used."""
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(4), 30)
    return rng.normal(size=(4, 6))[labels] + 1.2 * rng.normal(size=(120, 6)), labels


def stripes(root, part, count):
    """Stripes on noise, which tracing would turn into nothing like them."""
    rng = np.random.default_rng(count)
    for name, axis in (("across", 0), ("down", 1)):
        for number in range(count):
            wave = 100 * (np.indices((32, 40))[axis] // 4 % 2)
            pixels = wave[..., None] + rng.integers(0, 150, (32, 40, 3))
            save(root / part / name / f"{number}.png", pixels.astype(np.uint8))
    return root


def test_sketches_train_on_their_training_part_only(doodles, tmp_path, run):
    write_folder(tmp_path / "set/train", doodles.subset([0, 1, 12, 13]))
    write_folder(tmp_path / "set/test", doodles.subset([0, 12, 24]))
    assert sketchseek.train("sketch-pixels", tmp_path / "set").categories == ["boat", "car"]
    steps = {"featurizer": "pixels", "classifier": NEAREST}
    assert run(tmp_path / "set", steps) == pytest.approx(2 / 3)


def test_features_score_as_in_scikit_learn(blobs, tmp_path, run):
    X, y = blobs
    np.savez(tmp_path / "set", X_train=X[:80], y_train=y[:80], X_test=X[80:], y_test=y[80:])
    expected = KNeighborsClassifier(1).fit(X[:80], y[:80]).score(X[80:], y[80:])
    assert 0.3 < expected < 0.95
    assert run(tmp_path / "set.npz", {"classifier": NEAREST}) == pytest.approx(expected)
    with pytest.raises(ConfigError, match="are features, so 'mine' needs no `featurizer`"):
        run(tmp_path / "set.npz", {"featurizer": "gist", "classifier": NEAREST})


def test_unseen_categories_reach_only_the_classifier(blobs, tmp_path, run):
    X, y = blobs
    np.savez(tmp_path / "set", X=X, y=y, train=np.arange(80), test=np.arange(80, 120))
    is_train, is_unseen = np.arange(120) < 80, y >= 2

    def accuracy(fitted_on):
        reduced = PCA(2).fit(X[fitted_on]).transform(X)
        nearest = KNeighborsClassifier(1).fit(
            reduced[is_train & is_unseen], y[is_train & is_unseen]
        )
        return nearest.score(reduced[~is_train & is_unseen], y[~is_train & is_unseen])

    expected = accuracy(is_train & ~is_unseen)
    assert expected != accuracy(is_train & is_unseen)
    steps = {"transform": {"name": "sklearn.decomposition.PCA", "n_components": 2}}
    found = run(tmp_path / "set.npz", steps | {"classifier": NEAREST}, unseen=[2, 3])
    assert found == pytest.approx(expected)


def test_a_model_of_features_from_arrays_in_memory(blobs, tmp_path):
    X, y = blobs
    splits = np.repeat(["train", "test"], [80, 40])
    data = sketchseek.ItemSet({"mine": X}, labels=np.eye(4)[y], splits=splits)
    settings = {"classifier": NEAREST}
    sketchseek.train("features-svm", data, settings=settings, out=tmp_path / "my.model")
    model, expected = Recognizer.load(tmp_path / "my.model"), KNeighborsClassifier(1)
    np.save(tmp_path / "rows", X[80:])
    for given in (X[80:], tmp_path / "rows.npy"):
        found = [int(answer.label) for answer in model.recognize(given)]
        assert found == expected.fit(X[:80], y[:80]).predict(X[80:]).tolist()
    with pytest.raises(InputError, match=r"has 5 features.*expecting 6"):
        model.recognize(X[:, :5])
    with pytest.raises(InputError, match="item 0 has 4 labels"):
        sketchseek.train("features-svm", sketchseek.ItemSet({"X": X}, labels=np.ones((120, 4))))


def test_a_run_and_teaching_take_arrays_in_memory(blobs):
    X, y = blobs
    data = {"X": X, "labels": y, "splits": np.repeat(["train", "test"], [80, 40])}
    experiment = {"dataset": data, "pipelines": {"mine": {"classifier": NEAREST}}}
    results = sketchseek.run(experiment | {"metrics": ["accuracy"]})
    expected = KNeighborsClassifier(1).fit(X[:80], y[:80]).score(X[80:], y[80:])
    assert results.value("mine", "accuracy") == pytest.approx(expected)
    model = sketchseek.train("features-svm", (X, y), settings={"classifier": "kernel-ridge"})
    far = sketchseek.ItemSet({"X": X[:5] + 20}, labels=["far"] * 5)
    assert sketchseek.teach(model, far).recognize(X[6] + 20)[0].label == "far"


def test_class_folders_of_photos_are_classified_as_photos(tmp_path, run):
    folder = stripes(stripes(tmp_path / "set", "train", 4), "test", 3)
    assert run(folder, {"featurizer": "gist", "classifier": "svm"}) == 1
    with pytest.raises(ConfigError, match="are photos, so 'mine' needs a `featurizer`"):
        run(folder, {"classifier": "svm"})


def test_a_model_of_photos_names_photos(tmp_path, doodles, cli):
    folder = stripes(stripes(tmp_path / "set", "train", 4), "test", 1)
    assert cli("train", "photo-gist", "--dataset", folder, "--out", "my.model").exit_code == 0
    write(folder / "test/broken.png", "")
    done = cli("recognize", folder / "test", "--model", "my.model", "--json")
    found = [json.loads(line)["predictions"][0]["label"] for line in done.stdout.splitlines()]
    assert (found, done.exit_code) == (["across", "down"], 1)
    model = Recognizer.load(tmp_path / "my.model")
    pixels = sketchseek.read_photo(folder / "test/down/0.png")
    assert model.recognize(pixels)[0].label == "down"
    with pytest.raises(InputError, match="trained on photos, and this is a sketch"):
        model.recognize(doodles.sketches[0])
