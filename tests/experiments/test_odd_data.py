"""Data that is very small, or that a plugin has spoiled."""

import attrs
import numpy as np
import pytest

import sketchseek
from sketchseek import InputError, PluginError, SketchseekError
from tests.conftest import SMALL
from tests.drawings import HOUSE, write_photos

TINY_FORESTS = {"size": 48, "texton_trees": 1, "tests": 20, "trees": 2, "depth": 4, "points": 2000}
SPOILER = """
import numpy as np, sketchseek
from sketchseek_plugins.classifiers.knn import NearestNeighbours
from sketchseek_plugins.features.pixels import RawPixels

class SpoiledFeatures(RawPixels):
    def transform(self, pictures):
        return super().transform(pictures) * np.nan

class SpoiledScores(NearestNeighbours):
    def class_scores(self, rows):
        return super().class_scores(rows) * np.nan

@sketchseek.hookimpl
def sketchseek_components(register):
    register("featurizer", "spoiled", SpoiledFeatures)
    register("classifier", "spoiled", SpoiledScores)
"""


@pytest.mark.parametrize("pipeline", ["sketch-paper", "sketch-knn", "sketch-pixels"])
def test_one_example_in_each_class(doodles, pipeline):
    single = doodles.subset(np.unique(doodles.labels, return_index=True)[1][:3])
    model = sketchseek.train(pipeline, single, settings={} if "pixels" in pipeline else SMALL)
    answers = model.recognize(*single.sketches, top=99)
    assert [answer.label for answer in answers] == single.labels.tolist()
    assert [len(answer.predictions) for answer in answers] == [3, 3, 3]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_more_bits_than_scenes_and_more_hits_than_photos(scenes, count, tmp_path):
    few = attrs.evolve(scenes, train=scenes.train[:count])
    settings = {"image": TINY_FORESTS, "hasher.bits": 256}
    try:
        sketchseek.train("scene-paper", few, out=tmp_path / "model", settings=settings)
    except SketchseekError as error:
        print("ERR", count, error)
        assert count < 5
        return
    photos = write_photos(tmp_path / "photos", scenes.database[:3])
    sketchseek.index(photos, index=tmp_path / "index", model=tmp_path / "model")
    photo = min(photos.iterdir())
    hits = sketchseek.search(image=photo, index=tmp_path / "index", top=99).results
    assert len(hits) == 3
    assert np.isfinite([hit.score for hit in hits]).all()


@pytest.mark.parametrize("step", ["featurizer", "classifier"])
def test_nan_from_a_plugin_names_it(install, doodles, step):
    install("spoiler", SPOILER)
    with pytest.raises(PluginError, match=r"(?i)spoiled.*(NaN|finite)"):
        sketchseek.train("sketch-pixels", doodles, settings={step: "spoiled"}).recognize(HOUSE)


def test_an_empty_folder_is_named(tmp_path, model_path):
    with pytest.raises(SketchseekError, match=f"{tmp_path.name} holds no data"):
        sketchseek.train("sketch-pixels", tmp_path)
    with pytest.raises(InputError, match=f"{tmp_path.name}: holds no sketches"):
        sketchseek.recognize(tmp_path, model=model_path)
