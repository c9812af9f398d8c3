import numpy as np
import pytest
from scipy import stats

import sketchseek
from sketchseek import InputError, Results
from sketchseek.results.comparisons import against_baseline
from sketchseek.results.statistics import holm, p_value

PIXELS = {"extends": "sketch-pixels"}
SETTINGS = {
    "dataset.per_class": 9,
    "pipelines": {"fine": PIXELS, "coarse": PIXELS | {"featurizer": {"size": 2}}, "same": PIXELS},
    "metrics": "accuracy",
    "baseline": "fine",
}


def run(settings=(), **options):
    return sketchseek.run("quickstart-sketches", settings=SETTINGS | dict(settings), **options)


def test_intervals_and_tests_match_scipy():
    [part] = run({"pictures": []}).parts
    fine, coarse, _ = part.measurements
    low, high = stats.ttest_1samp(fine.values, 0).confidence_interval()
    assert fine.margin == pytest.approx((high - low) / 2)
    worse, same = against_baseline(part)
    expected = stats.ttest_rel(coarse.values, fine.values)
    assert worse.p == pytest.approx(2 * expected.pvalue)  # the smaller of two
    assert (worse.difference - worse.margin, worse.difference + worse.margin) == pytest.approx(
        tuple(expected.confidence_interval())
    )
    assert (same.difference, same.p, same.items) == (0, 1, 108)


def test_holms_correction_follows_its_definition():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.6]) == [1, 1]


def test_equal_methods_are_told_apart_in_one_case_of_twenty():
    rng = np.random.default_rng(0)
    differences = np.diff(1.0 * (rng.random((2000, 200, 2)) < 0.6))[..., 0]
    assert np.mean([p_value(row) < 0.05 for row in differences]) == pytest.approx(0.05, abs=0.015)


def test_runs_are_saved_whole_and_compared_later(cli, tmp_path):
    first = run(out="monday")
    run({"featurizer.size": 2, "pictures": []}, out="friday")
    loaded = Results.load("monday")
    assert loaded.rows(by_fold=True) == first.rows(by_fold=True)
    changes = {c.measurement.pipeline: c.difference for c in sketchseek.compare(loaded, "friday")}
    gap = first.value("coarse", "accuracy") - first.value("fine", "accuracy")
    assert changes == pytest.approx({"fine": gap, "coarse": 0, "same": gap})
    assert f"{gap:+.3f}" in cli("compare", "monday", "friday", "--baseline", "fine").stdout
    report = (tmp_path / "monday" / "report.html").read_text()
    for expected in ("confusions: fine", "failures: fine", "against cost", "Holm", "peak MB"):
        assert expected in report
    assert next(iter(first.provenance["data"].values())) in report
    assert f"{first.value('fine', 'accuracy'):.3f} ±" in loaded._repr_html_()


def test_runs_on_other_data_are_not_compared():
    runs = [run({"dataset.random_state": seed, "pictures": []}) for seed in (0, 1)]
    with pytest.raises(InputError, match="in common"):
        sketchseek.compare(*runs)
