"""Experiments that are given as dicts, objects and arrays."""

import threading

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import sketchseek
from sketchseek import ConfigError, InputError, create, run
from sketchseek.components.discovery import catalog
from sketchseek.config.registry import Registry
from sketchseek.experiments.plan import plan

LABELS = np.arange(300) % 3
FEATURES = np.random.default_rng(0).normal(np.tile(np.eye(3), 8)[LABELS])
CELL = """
import numpy as np, sketchseek

@sketchseek.component
class Signs(sketchseek.Hasher):
    cut: sketchseek.Share = 0.5

    def fit(self, views):
        return self

    def encode(self, vectors, view="image"):
        return np.packbits(vectors[:, : self.bits] > self.cut, axis=1)

sketchseek.register("hasher", "signs", Signs)
"""


@pytest.fixture
def notebook():
    exec(CELL, cells := {"__name__": "__main__"})
    yield cells
    catalog.cache_clear()


def hashing(pipelines, dataset=(FEATURES, LABELS)):
    return {"dataset": dataset, "pipelines": pipelines, "metrics": ["map"], "pictures": []}


def naming(data, pipelines, **more):
    return {"dataset": data, "pipelines": pipelines, "metrics": "accuracy", "pictures": []} | more


def values(results):
    return [row["value"] for row in results.rows()]


def is_cached(results):
    return all(s.cached for s in results.stages if s.kind not in ("data", "survey"))


def test_objects_give_what_their_names_give_and_share_their_cache(doodles):
    named = {"extends": "sketch-pixels", "classifier": {"name": "knn", "k": 1}}
    first = run(naming(doodles, {"mine": named}))
    again = run(naming(doodles, {"mine": named | {"classifier": create("classifier", "knn", k=1)}}))
    assert (values(again), is_cached(again)) == (values(first), True)


def test_a_dict_extends_the_registry_and_its_errors_name_the_key():
    mine = {"name": "mine", "extends": "quickstart-sketches", "pipelines": ["sketch-pixels"]}
    assert run(mine | {"pictures": []}, settings={"dataset.per_class": 3}).name == "mine"
    with pytest.raises(ConfigError, match=r"experiment: metric: unknown key .* 'metrics'"):
        run(mine | {"metric": "map"})
    with pytest.raises(ConfigError, match=r"classifier\.k: must be a whole number"):
        run(mine, settings={"classifier": create("classifier", "knn").set_params(k=0)})
    with pytest.raises(ConfigError, match="has two of SVC"):
        run(mine | {"pipelines": [SVC(), SVC(C=2)]})


def test_a_scikit_learn_pipeline_is_copied_swept_and_keyed_by_all_that_it_holds(doodles):
    def chain(scale):
        scaling = FunctionTransformer(lambda X: scale * X)
        return make_pipeline(create("featurizer", "pixels"), scaling, PCA(8), SVC(gamma=0.01))

    mine, sweep = chain(1), {"classifier.svc__C": [10, 100]}
    good = run(naming(doodles, [mine], sweep=sweep))
    assert not hasattr(mine[-1], "classes_")
    assert is_cached(run(naming(doodles, [chain(1)], sweep=sweep)))
    blind = run(naming(doodles, [chain(0)], sweep=sweep))
    assert len(values(good)) == 2
    assert max(values(blind)) < 0.2 < 0.6 < min(values(good))


def test_seeds_reach_inside_a_pipeline_and_whole_estimators_can_be_swept(doodles):
    forest = make_pipeline(PCA(8), ExtraTreesClassifier(1))
    pipelines = {"mine": {"extends": "sketch-pixels", "classifier": forest}}
    [cell] = plan(naming(doodles, pipelines), Registry()).parts[0].cells
    assert cell.reseeded(3).pipeline.steps["classifier"].create()[-1].random_state == 3
    swept = run(naming(doodles, pipelines, sweep={"classifier": [SVC(C=3), forest]}))
    assert swept.rows()[0]["classifier"] == "<SVC(C=3)>"


def test_arrays_are_known_by_their_content_even_when_changed_in_place():
    features, pipelines = FEATURES.copy(), [create("hasher", "itq", bits=8)]
    first = run(hashing(pipelines, (features, LABELS)))
    assert is_cached(run(hashing(pipelines, {"features": features.copy(), "labels": LABELS})))
    np.random.default_rng(0).shuffle(features)
    assert values(run(hashing(pipelines, (features, LABELS))))[0] < 0.45 < values(first)[0]
    with pytest.raises(InputError, match="finite numbers"):
        run(hashing(pipelines, features * np.nan))


def test_arrays_are_classified_by_a_bare_estimator():
    assert values(run(naming((FEATURES, LABELS), [make_pipeline(PCA(4), SVC())])))[0] > 0.9


def test_the_config_repeats_a_run_or_says_what_it_lacks(notebook, tmp_path):
    pipelines = {
        "named": {"hasher": {"name": "signs", "bits": 8}},
        "held": notebook["Signs"](bits=8),
    }
    results = run(hashing(pipelines), out=tmp_path / "memory")
    assert len(set(values(results))) == 1
    head = (tmp_path / "memory" / "config.yaml").read_text().partition("experiments:")[0]
    assert "was in memory" in head
    assert "the class of signs" in head

    data, steps = (
        create("dataset", "generated-sketches", per_class=3),
        create("featurizer", "pixels"),
    )
    first = run(naming(data, [make_pipeline(steps, SVC(C=np.int64(3)))]), out=tmp_path / "whole")
    assert "#" not in (tmp_path / "whole" / "config.yaml").read_text()
    assert run("experiment", registry=tmp_path / "whole" / "config.yaml").rows() == first.rows()


def test_a_notebooks_class_and_arrays_give_the_same_figures_on_dask(notebook):
    pytest.importorskip("distributed")
    experiment = hashing({"mine": {"hasher": {"name": "signs", "bits": 16}}})
    assert run(experiment, scheduler="local", jobs=1).rows() == run(experiment, cache=False).rows()
    notebook["Signs"].lock = threading.Lock()
    with pytest.raises(sketchseek.ClusterError, match=r"cannot be sent.*plugin file"):
        run(experiment, scheduler="local", jobs=1)
