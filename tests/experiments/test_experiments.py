import csv
from collections import Counter

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import sketchseek
from sketchseek import Canvas, ConfigError, InputError, create
from sketchseek.experiments.cross_validation import CrossValidation
from sketchseek.recognition.recognizer import Recognizer

QUICK = {"dataset.per_class": 9, "pipelines": ["sketch-pixels"]}


def run(settings=(), **options):
    return sketchseek.run("quickstart-sketches", settings=QUICK | dict(settings), **options)


def read_csv(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def held_out(splits):
    return [split.roles["test"] for split in splits]


def test_folds_are_stratified(doodles):
    splits = CrossValidation(folds=5).splits(doodles.labels)
    assert splits[0].note == "5 stratified folds (seed 0)"
    assert {n for fold in held_out(splits) for n in Counter(doodles.labels[fold]).values()} == {
        2,
        3,
    }
    assert np.ptp(list(map(len, held_out(splits)))) <= 1
    assert all(
        sorted([*s.roles["train"], *s.roles["test"]]) == [*range(len(doodles))] for s in splits
    )
    other = CrossValidation(folds=5, seed=1).splits(doodles.labels)
    assert set(held_out(splits)[0]) != set(held_out(other)[0])


def test_published_folds_are_used_and_can_be_left_out(doodles):
    published = np.arange(len(doodles)) % 3
    for fold, positions in enumerate(held_out(CrossValidation().splits(doodles.labels, published))):
        np.testing.assert_array_equal(positions, np.flatnonzero(published == fold))
    splits = CrossValidation(leave_out_fold=2, per_class=5).splits(doodles.labels, published)
    rest = np.concatenate(held_out(splits))
    assert set(published[rest]) == {0, 2}
    assert set(Counter(doodles.labels[rest]).values()) == {5}
    assert "stratified" in splits[0].note


def test_smaller_samples_lie_inside_larger_ones(doodles):
    small, large = (held_out(CrossValidation(per_class=n).splits(doodles.labels)) for n in (4, 8))
    assert set(np.concatenate(small)) < set(np.concatenate(large))


def test_too_little_data_is_refused():
    with pytest.raises(InputError, match="two categories"):
        CrossValidation().splits(np.array(["a", "b"]))


def test_tuning_matches_scikit_learns_nested_cross_validation():
    data = create("dataset", "generated-sketches", per_class=9).load()
    X = create("featurizer", "pixels", size=8).transform(Canvas().transform(data.sketches))

    def folds(labels):
        return [(s.roles["train"], s.roles["test"]) for s in CrossValidation().splits(labels)]

    scores, chosen = [], []
    for train, test in folds(data.labels):
        search = GridSearchCV(
            create("classifier", "knn"), {"k": [25, 1, 7]}, cv=folds(data.labels[train])
        )
        scores.append(search.fit(X[train], data.labels[train]).score(X[test], data.labels[test]))
        chosen.append({"classifier.k": search.best_params_["k"]})
    settings = {"featurizer.size": 8, "transform": None, "classifier": "knn"}
    found = run(settings | {"tune.classifier.k": [25, 1, 7]}).measurement(
        "sketch-pixels", "accuracy"
    )
    assert (found.chosen, found.folds) == (chosen, pytest.approx(scores))


def test_seeds_repeat_a_run_with_other_splits_and_count_each_item_once():
    once, thrice = (run({"seeds": n}).measurement("sketch-pixels", "accuracy") for n in (1, 3))
    assert thrice.seeds == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert once.folds == thrice.folds[:3] != thrice.folds[3:6]
    assert len(thrice.items) == len(once.items) == 108
    assert thrice.values.mean() == pytest.approx(thrice.value)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seeds": [1, 1]}, "different seeds"),
        ({"baseline": "sketch-pixel"}, "Did you mean 'sketch-pixels'"),
        ({"tune.protocol.folds": [2, 3]}, "only a pipeline's settings"),
        ({"tune.classifier.gama": [2, 3]}, "Did you mean 'classifier.gamma'"),
    ],
)
def test_bad_seeds_baselines_and_tuning_are_named(settings, message):
    with pytest.raises(ConfigError, match=message):
        run(settings)


def test_accuracy_matches_scikit_learns_cross_validation():
    data = create("dataset", "generated-sketches", per_class=9).load()
    steps = Canvas(), create("featurizer", "pixels", size=8), create("classifier", "knn")
    split = [(s.roles["train"], s.roles["test"]) for s in CrossValidation().splits(data.labels)]
    expected = cross_val_score(make_pipeline(*steps), list(data.sketches), data.labels, cv=split)
    results = run({"featurizer.size": 8, "transform": None, "classifier": "knn"})
    assert results.value("sketch-pixels", "accuracy") == pytest.approx(expected.mean())


def test_vocabularies_see_only_their_training_fold_and_are_shared(monkeypatch):
    seen, fit = [], Recognizer.fit_encoder

    def spy(self, data):
        seen.append({sketch.name for sketch in data.sketches})
        fit(self, data)

    monkeypatch.setattr(Recognizer, "fit_encoder", spy)
    run(
        {
            "pipelines": ["sketch-paper", "sketch-knn"],
            "quantizer.words": 8,
            "quantizer.samples": 999,
        }
    )
    assert [len(names) for names in seen] == [72, 72, 72]
    assert set(Counter(name for names in seen for name in names).values()) == {2}


def test_a_run_writes_long_tables_a_report_and_a_config_that_repeats_it(tmp_path):
    results = run({"sweep.classifier.C": [0.01, 1, 100], "classifier.gamma": 1e-1}, out=tmp_path)
    rows, folds = read_csv(tmp_path / "results.csv"), read_csv(tmp_path / "folds.csv")
    assert list(rows[0]) == ["pipeline", "classifier.C", "metric", "value", "low", "high"]
    assert (len(rows), len(folds)) == (6, 18)
    assert float(rows[0]["value"]) == pytest.approx(np.mean([float(f["value"]) for f in folds[:3]]))
    report = (tmp_path / "report.html").read_text()
    assert f"{results.value('sketch-pixels', 'top-3', {'classifier.C': 1}):.3f}" in report
    assert "data:image/png" in report
    assert "generated sketches" in report
    again = sketchseek.run("quickstart-sketches", registry=tmp_path / "config.yaml", jobs=1)
    assert again.rows() == results.rows()
    with pytest.raises(ConfigError, match="3 results match"):
        results.value("sketch-pixels", "accuracy")


def test_names_stay_text_in_the_report_and_the_csv(tmp_path):
    run({"pipelines": {"=<script>": {"extends": "sketch-pixels"}}}, out=tmp_path)
    for name in ("report.html", "tables.md", "tables.tex"):
        assert "<script>" not in (tmp_path / name).read_text()
    assert read_csv(tmp_path / "results.csv")[0]["pipeline"] == "'=<script>"


def test_a_run_replaces_only_an_earlier_run(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run(out=tmp_path)
    run(out=tmp_path)
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(ConfigError, match="was changed"):
        run(out=tmp_path)
    assert {(tmp_path / name).read_text() for name in ("notes.txt", "config.yaml")} == {"mine"}


def test_a_bad_last_cell_stops_the_run_before_any_data_is_read(monkeypatch):
    monkeypatch.setattr(type(create("dataset", "generated-sketches")), "load", pytest.fail)
    with pytest.raises(ConfigError, match="above 0"):
        run({"sweep.classifier.C": [1, -1]})
