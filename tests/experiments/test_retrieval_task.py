"""Protocols of the retrieval task, and its figures against the plain formula."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import sketchseek
from sketchseek import ConfigError, InputError, ItemSet, Judgement, Scene, SceneSet
from sketchseek.experiments.retrieval_protocol import RetrievalProtocol
from sketchseek.experiments.sampling import draw
from sketchseek.experiments.tasks import RETRIEVAL

EXACT = {"exact": {"representation": "features"}}


def blobs(count=200, classes=4, **more):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    points = rng.normal(size=(classes, 8))[labels] + rng.normal(size=(count, 8))
    views = {"image": points, "text": points[:, :5] + rng.normal(size=(count, 5))}
    return ItemSet(views, labels, **more)


def roles(data, asked="image", searched="image", **protocol):
    return RetrievalProtocol(**protocol).split(RETRIEVAL.survey(data), asked, searched).roles


def run(data, pipelines=EXACT, **more):
    return sketchseek.run({"dataset": data, "pipelines": pipelines, "metrics": ["map"], **more})


@given(st.lists(st.integers(0, 3), min_size=1, max_size=60), st.integers(1, 9), st.integers(1, 60))
def test_a_draw_is_even_over_the_classes(labels, per_class, at_most):
    labels, pool = np.array(labels), np.arange(len(labels))
    quotas = np.minimum(np.bincount(labels, minlength=4), per_class)
    counts = np.bincount(labels[draw(pool, labels, 0, per_class, at_most)], minlength=4)
    assert counts.sum() == min(at_most, quotas.sum())
    assert np.abs(counts - quotas * counts.sum() / quotas.sum()).max() <= 2


def test_drawn_queries_come_from_the_test_split_and_the_rest_is_searched():
    data = blobs(600, 10, splits=["train"] * 500 + ["test"] * 100)
    found = roles(data, queries_per_class=0.1, max_queries=50, max_train=120)
    assert np.unique(data.labels[found["queries"]], return_counts=True)[1].tolist() == [5] * 10
    assert found["queries"].min() >= 500
    assert sorted([*found["queries"], *found["database"]]) == list(range(600))
    assert (len(found["train"]), set(found["train"]) <= set(found["database"])) == (120, True)


def test_test_items_search_the_training_items_of_a_fixed_split():
    found = roles(blobs(splits=["train"] * 150 + ["test"] * 50), "text")
    assert {role: (own.min(), own.max()) for role, own in found.items()} == {
        "train": (0, 149),
        "database": (0, 149),
        "queries": (150, 199),
    }


@pytest.mark.parametrize("protocol", [{}, {"queries_per_class": 3}, {"unseen": 2}])
def test_validation_never_touches_what_the_test_asks(protocol):
    data = blobs(400, 8, splits=["train"] * 300 + ["test"] * 100)
    tested, tuned = roles(data, **protocol), roles(data, validation=True, **protocol)
    assert set(np.concatenate(list(tuned.values()))) <= set(tested["train"])
    assert not set(tuned["queries"]) & {*tuned["train"], *tuned["database"]}


@pytest.mark.parametrize("protocol", [{}, {"queries_per_class": 3}])
def test_unseen_classes_are_searched_and_never_learned(protocol):
    data = blobs()
    found = roles(data, unseen=["1", 3], **protocol)
    assert {role: set(data.labels[own]) for role, own in found.items()} == {
        "train": {"0", "2"},
        "database": {"1", "3"},
        "queries": {"1", "3"},
    }


def test_in_a_random_split_a_caption_follows_its_photo():
    photo = np.zeros((4, 4, 3), np.uint8)
    views = {"image": [photo] * 50 + [None] * 50, "text": [None] * 50 + ["a"] * 50}
    found = roles(ItemSet(views, pairs=np.arange(100) % 50, splits=["train"] * 100), "text")
    assert set(found["queries"] - 50) == set(found["database"])
    assert not set(found["train"] % 50) & set(found["database"])


@pytest.mark.parametrize("at_once", [2**23, 500], ids=["stored", "in batches"])
def test_the_figure_is_the_mean_average_precision_by_cosine(at_once, monkeypatch):
    monkeypatch.setattr("sketchseek.experiments.retrieval_stages.SCORES_AT_ONCE", at_once)
    data = blobs(splits=["train"] * 160 + ["test"] * 40)
    unit = data.views["image"] / np.linalg.norm(data.views["image"], axis=1, keepdims=True)
    same = data.labels[160:, None] == data.labels[:160]
    plain = np.mean(
        list(map(average_precision_score, same, unit[160:] @ unit[:160].T, strict=True))
    )
    results = run(data)
    assert results.value("exact", "mAP") == pytest.approx(plain, abs=1e-5)
    assert "relevant if it is of the query's class. Chance is 0.250" in results.parts[0].notes[1]


def test_ignored_items_leave_the_ranking_and_a_type_picks_its_queries():
    points = np.array([[1, 0.1], [1, 0.5], [1, 2], [1, 0], [1, 0]])
    judged = [Judgement(["b"], ["a"], "kind"), Judgement(["b"], [], "strict")]
    splits = ["database"] * 3 + ["queries"] * 2
    data = ItemSet({"x": points}, None, list("abcde"), splits, judgements=[None] * 3 + judged)
    results = run(data, sweep={"protocol.type": ["kind", "strict"]})
    assert [row["value"] for row in results.rows()] == [1, 0.5]
    with pytest.raises(InputError, match="unknown type of query 'knd'"):
        run(data, protocol={"type": "knd"})


def test_a_refused_query_is_an_error_or_scores_nothing():
    scenes = sketchseek.create("dataset", "generated-scenes", train=12, database=30).load()
    names = frozenset(scene.name for scene in scenes.database)
    texts = [sketchseek.TextCase(text, names) for text in ("sky", "qwzx")]
    data = SceneSet(scenes.classes, scenes.train, scenes.database, (), texts)
    truth = {"truth": {"extends": "truth-itq", "text": "text2semantic", "hasher": {"bits": 8}}}
    with pytest.raises(sketchseek.ExperimentError, match="unknown word 'qwzx'"):
        run(data, truth, protocol={"query": "text"})
    results = run(data, truth, protocol={"query": "text", "refused": "zero"})
    assert results.value("truth", "mAP") == 0.5
    assert "1 were refused" in results.parts[0].notes[1]


@pytest.mark.parametrize(
    ("data", "hasher", "message"),
    [
        (ItemSet({"x": np.eye(30)}, np.arange(30) % 2), "pls", "needs 2 views"),
        (ItemSet({"x": np.eye(30)}), "sdh", "needs class labels"),
    ],
)
def test_a_dry_run_catches_steps_that_cannot_work_on_the_data(data, hasher, message):
    experiment = {"dataset": data, "pipelines": {"mine": {"hasher": hasher}}, "metrics": ["map"]}
    with pytest.raises(ConfigError, match=message):
        sketchseek.dry_run(experiment)


def test_classes_past_the_commonest_21_count_in_the_truth():
    """All photos hold the same 21 classes in one corner, and differ only in the rest."""

    def scene(name, rare):
        labels = np.full((50, 50), 21 + rare)
        labels[:2, :42] = np.repeat(np.arange(21), 2)
        return Scene(name, lambda: np.zeros((50, 50, 3), np.uint8), lambda: labels)

    parts = ([scene(f"{role}{n}", n % 5) for n in range(40)] for role in "tdq")
    data = SceneSet([f"class {n}" for n in range(26)], *parts)
    results = run(
        data, {"blind": {"extends": "scene-gist", "hasher": None}}, protocol={"neighbours": 3}
    )
    assert results.value("blind", "mAP") < 0.4
    assert re.search(r"over 26 classes.*Chance is 0\.200", results.parts[0].notes[1])


def test_settings_of_a_rule_may_stand_under_the_protocol_or_name_their_rule():
    for settings in (
        {"protocol.k": 3},
        {"relevance.k": 3},
        {"relevance": {"name": "nearest", "k": 3}},
    ):
        experiment = {"dataset": blobs(), "pipelines": EXACT, "metrics": ["map"]}
        assert "3 nearest" in sketchseek.run(experiment, settings=settings).parts[0].notes[1]


@pytest.mark.parametrize("order", [("photos", "truth"), ("truth", "photos")])
def test_pipelines_with_and_without_photos_share_a_cache_in_either_order(order):
    data = {"name": "generated-scenes", "train": 12, "database": 20, "queries": 4}
    truth = {"extends": "truth-itq", "text": "text2semantic", "hasher": {"bits": 8}}
    forest = {"name": "stf", "size": 48, "texton_trees": 1, "trees": 4, "points": 1000}
    pipelines = {"truth": truth, "photos": truth | {"image": forest}}
    for name in order:
        results = run(data, {name: pipelines[name]}, sweep={"protocol.query": ["layout", "text"]})
        assert [row["protocol.query"] for row in results.rows()] == ["layout", "text"]
    assert [stage.cached for stage in results.stages if stage.kind == "layout"] == [True]


def test_a_pipeline_can_be_fitted_on_another_data_set(tmp_path, monkeypatch):
    rng, fitted, real = np.random.default_rng(0), [], sketchseek.Retriever.fit_hasher
    other = rng.normal(size=(30, 8)).astype(np.float32)
    splits = {"train_idx": np.arange(20), "test_idx": np.arange(20, 30)}
    np.savez(tmp_path / "other.npz", image=other, labels=np.arange(30) % 2, **splits)

    def fit_hasher(self, views, labels):
        fitted.append(views)
        real(self, views, labels)

    monkeypatch.setattr(sketchseek.Retriever, "fit_hasher", fit_hasher)
    pipelines = {"itq": {"representation": "features", "hasher": {"name": "itq", "bits": 8}}}
    results = run(blobs(), pipelines, protocol={"training": str(tmp_path / "other.npz")})
    assert not results.failures
    [views] = fitted
    np.testing.assert_allclose(views["image"], other[:20])
    with pytest.raises(ConfigError, match=r"training.*nowhere"):
        run(blobs(), pipelines, protocol={"training": "nowhere"})
