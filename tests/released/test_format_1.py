"""Files written by commit 4bb0ad4 open whole, and answer as they did there."""

import json
import shutil
import zipfile

import pytest

import sketchseek
from tests.released.answers import FORMAT_1, recognitions, searches

EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())
INDEXES = {"bits": "scene-paper", "product-codes": "scene-outdoor"}


@pytest.fixture
def model(request, monkeypatch):
    if request.param.startswith("deep"):
        pytest.importorskip("torch", reason="needs the extra deep")
    monkeypatch.chdir(FORMAT_1)  # the models name their tiny checkpoints by relative paths
    return FORMAT_1 / "models" / f"{request.param}.model"


def assert_same_searches(found, expected):
    assert found.keys() == expected.keys()
    for query, photos in expected.items():
        assert found[query].keys() == photos.keys()
        for name, (score, missing) in photos.items():
            assert found[query][name] == [pytest.approx(score, abs=2e-3), missing], (query, name)


@pytest.mark.parametrize("model", [name for name in EXPECTED if "sketch" in name], indirect=True)
def test_a_recogniser_answers_as_it_did(model):
    for found, expected in zip(recognitions(model), EXPECTED[model.stem], strict=True):
        assert dict(found) == pytest.approx(dict(expected), abs=2e-3)


@pytest.mark.parametrize("model", [name for name in EXPECTED if "scene" in name], indirect=True)
def test_a_photo_model_indexes_and_answers_as_it_did(model, tmp_path):
    sketchseek.index(FORMAT_1 / "photos", index=tmp_path / model.stem, model=model)
    assert_same_searches(searches(tmp_path / model.stem), EXPECTED[model.stem])


@pytest.mark.parametrize("model", ["scene-paper", "deep-scene-everyday"], indirect=True)
def test_saving_a_model_again_keeps_every_array(model, tmp_path):
    sketchseek.Retriever.load(model).save(tmp_path / "again")
    before, after = (set(zipfile.ZipFile(file).namelist()) for file in (model, tmp_path / "again"))
    assert before == after
    assert sketchseek.Retriever.load(tmp_path / "again").vocabulary.objects


@pytest.mark.parametrize("name", INDEXES)
def test_an_index_answers_as_it_did_and_searching_changes_nothing(name, tmp_path):
    index = shutil.copytree(FORMAT_1 / "indexes" / name, tmp_path / name)
    before = {path: path.read_bytes() for path in index.rglob("*") if path.is_file()}
    assert_same_searches(searches(index), EXPECTED[INDEXES[name]])
    assert before == {path: path.read_bytes() for path in index.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", INDEXES)
def test_an_index_is_updated_with_no_photo_decoded_again(name, tmp_path):
    index = shutil.copytree(FORMAT_1 / "indexes" / name, tmp_path / name)
    done = sketchseek.index(FORMAT_1 / "photos", index=index)
    assert (done.moved, done.decoded, done.total) == (16, 0, 16)
    assert_same_searches(searches(index), EXPECTED[INDEXES[name]])
