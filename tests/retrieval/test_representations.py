"""A stranger's representation and distance, and how YAML picks a representation."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sketchseek
from sketchseek import ConfigError, Distance, ItemSet, PluginError, Retriever
from sketchseek.codes.cosine import CosineDistance, unit_codes
from sketchseek.codes.hamming import HammingDistance
from sketchseek.codes.planes import to_flags
from sketchseek.components.discovery import catalog
from sketchseek.config.registry import Registry
from sketchseek.experiments.setups import standalone
from sketchseek.photo_index.queries import prepare
from sketchseek.testing import check
from tests.drawings import write_photos
from tests.searching import pixels
from tests.testing.test_conformance import add_package
from tests.web.support import client, running

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "sketchseek-colours"


def test_the_example_works_in_run_index_search_and_the_api(cli, install, monkeypatch, scenes):
    files = [EXAMPLE / "pyproject.toml", *EXAMPLE.glob("sketchseek_colours/*.*")]
    assert sum(len(file.read_text().splitlines()) for file in files) <= 60
    add_package(EXAMPLE, install, monkeypatch)
    check("representation", sketchseek.create("representation", "colours"))
    small = {"dataset.train": 20, "dataset.database": 60, "dataset.queries": 10}
    results = sketchseek.run("colours", settings=small | {"pipelines": "colours"})
    chance = float(re.search(r"Chance is (\d\.\d+)", " ".join(results.parts[0].notes))[1])
    assert results.value("colours", "mAP") > chance

    photos = sorted(write_photos(Path("photos"), scenes.database[:12]).iterdir())
    assert cli("index", "photos", "--index=i", "--model=colours").exit_code == 0
    hits = json.loads(cli("search", "--image", photos[3], "--index=i", "--json").stdout)["results"]
    assert (Path(hits[0]["path"]).name, hits[0]["score"]) == (photos[3].name, 1)
    histograms = sketchseek.create("representation", "colours")
    both = [sketchseek.read_photo(hit["path"]) for hit in hits[:2]]
    assert hits[1]["score"] == pytest.approx((histograms.encode(both) ** 2).min(0).sum(), abs=0.03)
    assert "takes image queries" in cli("search", "a car", "--index=i").stderr

    with running(index="i") as server, client(server) as http:
        assert http.get("about").json()["index"]["forms"] == ["image"]
        found = http.post("search/file", content=photos[3].read_bytes()).json()["results"]
    assert [hit["path"] for hit in found[:10]] == [hit["path"] for hit in hits]


def test_the_core_does_not_mention_semantic_vectors():
    files = [file for file in (ROOT / "framework" / "sketchseek").rglob("*.*") if file.is_file()]
    sources = [file for file in files if "__pycache__" not in file.parts]
    assert len(sources) > 100
    assert [file.name for file in sources if b"semantic" in file.read_bytes().lower()] == []


def steps(pipeline, *settings):
    return standalone(Registry(), pipeline, None, settings).pipeline().plain()


def test_a_pipelines_keys_select_its_representation():
    assert steps("scene-paper")["representation"] == {"name": "semantic"}
    assert steps("scene-gist")["representation"] == {"name": "features"}


def test_swapping_converters_for_features_drops_the_settings_that_only_they_have():
    nothing = [f"{step}=null" for step in ("image", "layout", "text", "reranker")]
    swapped = steps("scene-paper", "featurizer=gist", "hasher=itq", *nothing)
    assert swapped.keys() == {"representation", "featurizer", "hasher", "search"}
    assert swapped["search"] == {"shortlist": 2000}


def test_a_misspelled_setting_is_still_an_error():
    with pytest.raises(ConfigError, match="shortlist"):
        steps("scene-gist", "search={shortlst: 5}")


def test_a_pipeline_that_learns_asks_for_data_and_one_that_does_not_needs_none(tmp_path, scenes):
    with pytest.raises(ConfigError, match="needs a data set"):
        sketchseek.train("scene-gist")
    sketchseek.train("scene-gist", settings={"hasher": None}, out=tmp_path / "m")
    model, photos = Retriever.load(tmp_path / "m"), pixels(scenes.database[:9])
    vectors = sketchseek.create("featurizer", "gist").transform(photos)
    ranker = model.ranker(model.collection(model.entries(photos)))
    ids, scores = ranker.top(prepare(model, "image", photos[4]).query, 9)
    np.testing.assert_allclose(2 * scores - 1, (vectors @ vectors[4])[ids], atol=1e-5)
    assert ids[0] == 4


@pytest.mark.parametrize("codes_only", [False, True])
@pytest.mark.parametrize("model", ["scene-paper", "scene-outdoor", "scene-printed-cca"])
def test_an_experiments_scores_order_photos_as_a_search_does(model, codes_only, scenes):
    model = Retriever.load(ROOT / "tests" / "released" / "format-1" / "models" / f"{model}.model")
    model.steps["search"].shortlist = 10
    photos = pixels(scenes.database[:40])
    ranker = model.ranker(model.collection(model.entries(photos)), codes_only)
    queries = [prepare(model, *asked).query for asked in (("text", "a car"), ("image", photos[0]))]
    for query, scores in zip(queries, ranker.all_scores(queries), strict=True):
        assert np.argsort(-scores, kind="stable").tolist() == ranker.top(query, 40)[0].tolist()


@given(st.integers(0, 99), st.integers(1, 40), st.integers(1, 19))
def test_a_scan_gives_the_least_of_all_distances(seed, k, width):
    rng = np.random.default_rng(seed)
    codes, live = rng.integers(4, size=(30, width), dtype=np.uint8), rng.random(30) < 0.8
    plain = np.bitwise_count(codes[:3, None] ^ codes).sum(axis=2)
    stored = HammingDistance(HammingDistance.of(codes).stored, width, to_flags(live))
    np.testing.assert_array_equal(stored.distances(codes[:3])[:, :30], plain)
    for ours, general in zip(
        stored.search(codes[:3], k), Distance.search(stored, codes[:3], k), strict=True
    ):
        np.testing.assert_array_equal(ours, general)


def test_a_vector_of_zeros_is_unrelated_to_everything():
    codes = unit_codes(np.array([[0, 0], [3, 4], [-3, -4]]))
    found = CosineDistance.of(codes).distances(codes[:2])
    np.testing.assert_allclose(found, [[1, 1, 1], [1, 0, 2]], atol=1e-6)


class CityBlock(Distance):
    def distances(self, probes):
        return np.abs(probes[:, None].astype(float) - self.stored).sum(axis=2)

    def scores(self, probes, distances):
        return 1 - distances / (255 * self.width)


@sketchseek.component
class Rounding(sketchseek.Hasher):
    """A byte for each value."""

    distance = CityBlock

    def fit(self, views):
        return self

    def encode(self, vectors, view="image"):
        return np.rint(vectors).astype(np.uint8)


def test_a_hasher_can_bring_its_own_distance():
    # By their angle, these classes cannot be told apart at all.
    values = np.repeat([10.0, 200.0], 20)[:, None] + np.arange(40)[:, None] % 5
    data = ItemSet({"x": values}, labels=np.repeat(["low", "high"], 20))
    pipelines = {"own": {"hasher": Rounding()}, "exact": {"representation": "features"}}
    experiment = {"dataset": data, "pipelines": pipelines, "metrics": ["map"]}
    results = sketchseek.run(experiment | {"protocol": {"queries_per_class": 5}})
    assert (results.value("own", "mAP"), results.value("exact", "mAP") < 0.6) == (1, True)


def test_records_must_be_those_that_are_declared(request, scenes):
    class Careless(sketchseek.Representation):
        def encode(self, items, view="image"):
            return np.ones((len(items), 2))

        def records(self, features):
            return {"extra": features}

    request.addfinalizer(catalog.cache_clear)
    sketchseek.register("representation", "careless", Careless)
    settings = {"representation": "careless", "featurizer": None, "hasher": None}
    with pytest.raises(PluginError, match="just the columns that it declares"):
        sketchseek.train("scene-gist", settings=settings).entries(pixels(scenes.queries[:1]))
