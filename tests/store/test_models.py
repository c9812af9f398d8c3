import io
import json
import zipfile

import numpy as np
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st

import sketchseek
from sketchseek import ConfigError, InputError, ModelError, Recognizer
from tests.conftest import SMALL
from tests.drawings import HOUSE, bitmap, ndjson, svg


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(parts["manifest.json"])
    change(manifest, parts)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (parts | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return target


def test_a_drawing_gets_the_same_answer_in_every_form(model_path, tmp_path):
    bitmap().save(tmp_path / "a.png")
    (tmp_path / "a.svg").write_text(svg())
    (tmp_path / "a.ndjson").write_text(ndjson())
    answers = sketchseek.recognize(HOUSE, bitmap(width=9), tmp_path, model=model_path, top=1)
    assert [answer.label for answer in answers] == ["house"] * 5
    assert np.ptp([answer.predictions[0].score for answer in answers]) < 0.1


@pytest.mark.parametrize(
    "classifier",
    [
        "svm",
        "knn",
        "sklearn.svm.SVC",
        "sklearn.neighbors.KNeighborsClassifier",
        "sklearn.neighbors.NearestCentroid",
        "sklearn.linear_model.LogisticRegression",
        {"name": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 5},
    ],
    ids=str,
)
def test_a_saved_model_gives_the_same_answers(doodles, classifier, tmp_path):
    transform = {"name": "sklearn.decomposition.PCA", "n_components": 10}
    settings = {"classifier": classifier, "transform": transform}
    model = sketchseek.train("sketch-pixels", doodles, out=tmp_path / "m", settings=settings)
    answers = Recognizer.load(tmp_path / "m").recognize(*doodles.sketches)
    assert answers == model.recognize(*doodles.sketches)
    assert np.mean(doodles.labels == [answer.label for answer in answers]) > 0.7


def test_training_twice_gives_the_same_file_whatever_the_threads(doodles, model_path, tmp_path):
    sketchseek.train("sketch-paper", doodles, out=tmp_path / "m", settings=SMALL, jobs=1)
    assert (tmp_path / "m").read_bytes() == model_path.read_bytes()


def test_two_categories_are_both_ranked(doodles):
    pair = doodles.subset(np.isin(doodles.labels, ["house", "sun"]))
    [answer] = sketchseek.train("sketch-pixels", pair).recognize(HOUSE)
    assert [prediction.label for prediction in answer.predictions] == ["house", "sun"]


def test_one_category_is_refused(doodles):
    with pytest.raises(InputError, match="two categories"):
        sketchseek.train("sketch-pixels", doodles.subset(doodles.labels == "sun"))


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"featurizer": "gist"}, "quantizer: null"), ({"quantizer": None}, "add a `quantizer`")],
)
def test_steps_that_do_not_fit_together_say_what_to_change(doodles, change, advice):
    with pytest.raises(ConfigError, match=advice):
        sketchseek.train("sketch-paper", doodles, settings=change)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_in_a_model_is_never_run(model_path, tmp_path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([Trap(tmp_path / "ran")]), allow_pickle=True)
    trap = {"state/quantizer/vocabulary_.npy": buffer.getvalue()}
    path = rewritten(model_path, tmp_path / "m", lambda _, parts: parts.update(trap))
    with pytest.raises(ModelError, match="allow_pickle"):
        Recognizer.load(path)
    assert not (tmp_path / "ran").exists()


class Stranger:
    pass


def test_unlisted_types_are_refused_both_ways(recognizer, model_path, tmp_path, monkeypatch):
    import skops.io

    def smuggle(manifest, parts):
        manifest["state"]["dict"]["canvas"] = {"dict": {"x_": {"skops": "x.skops"}}}
        parts["x.skops"] = skops.io.dumps(Stranger())

    with pytest.raises(ModelError, match="Stranger, which a model file may not contain"):
        Recognizer.load(rewritten(model_path, tmp_path / "m", smuggle))
    before = (tmp_path / "m").read_bytes()
    monkeypatch.setattr(recognizer.steps["canvas"], "x_", Stranger(), raising=False)
    with pytest.raises(ModelError, match="may not contain"):
        recognizer.save(tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, _: m.update(format_version=99), "Upgrade sketchseek"),
        (lambda m, _: m["config"]["classifier"].update(name="gone"), "unknown classifier 'gone'"),
        (lambda m, _: m.pop("state"), "damaged"),
        (lambda _, parts: parts.pop("state/quantizer/vocabulary_.npy"), "damaged"),
    ],
)
def test_an_unusable_model_says_why(model_path, tmp_path, change, message):
    with pytest.raises(ModelError, match=f"broken.model.*{message}"):
        Recognizer.load(rewritten(model_path, tmp_path / "broken.model", change))


@given(st.floats(0, 0.9999))
def test_a_changed_byte_is_noticed_or_harmless(recognizer, model_path, place):
    content = bytearray(model_path.read_bytes())
    content[int(place * len(content))] ^= 0x55
    path = model_path.with_name("changed.model")
    path.write_bytes(content)
    try:
        assert Recognizer.load(path).recognize(HOUSE) == recognizer.recognize(HOUSE)
    except ModelError as error:
        assert "changed.model" in str(error)


def test_saving_never_replaces_another_kind_of_file(recognizer, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for target in (tmp_path / "thesis.txt", tmp_path, tmp_path / "thesis.txt" / "m"):
        with pytest.raises(ModelError):
            recognizer.save(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["years of work"]


def test_a_failed_write_leaves_the_earlier_model(recognizer, tmp_path, monkeypatch):
    recognizer.save(tmp_path / "m")
    before = (tmp_path / "m").read_bytes()

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(ModelError, match="m: cannot be written: No space"):
        recognizer.save(tmp_path / "m")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_version_of_scikit_learn_is_recorded_and_named(doodles, tmp_path):
    settings = {
        "classifier": {"name": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 1}
    }
    sketchseek.train("sketch-pixels", doodles, out=tmp_path / "m", settings=settings)

    def age(manifest, parts):
        assert manifest["scikit-learn"] == sklearn.__version__
        manifest["scikit-learn"] = "0.9"
        manifest["state"]["dict"]["classifier"]["dict"]["_sklearn_version"] = "0.9"

    def spoil(manifest, parts):
        parts.update({name: b"" for name in parts if name.endswith(".skops")})

    with pytest.warns(UserWarning, match=r"fitted by scikit-learn 0\.9"):
        Recognizer.load(rewritten(tmp_path / "m", tmp_path / "old", age))
    with pytest.raises(ModelError, match=r"written with scikit-learn 0\.9"):
        Recognizer.load(rewritten(tmp_path / "old", tmp_path / "unreadable", spoil))

    def rename(manifest, parts):
        manifest["config"]["classifier"]["since_removed"] = 1

    with pytest.raises(ModelError, match=r"written with scikit-learn 0\.9"):
        Recognizer.load(rewritten(tmp_path / "old", tmp_path / "renamed", rename))
