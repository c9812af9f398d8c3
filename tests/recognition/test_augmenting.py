"""More sketches to train on, and more views of each."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import sketchseek
from sketchseek import InputError, Sketch, SketchSet, create
from sketchseek_plugins.augmenters.retracing import strokes_of
from sketchseek_plugins.classifiers.ridge import Ridge
from tests.drawings import HOUSE, assert_is_drawing, bitmap, ndjson

HOUSES = SketchSet([Sketch.from_strokes(HOUSE), Sketch.from_image(bitmap())], ["tv", "house"])


def test_a_bitmap_is_retraced_in_few_strokes_with_the_longest_first():
    strokes = strokes_of(Sketch.from_image(bitmap()))
    assert_is_drawing(strokes, HOUSE, pixels=6)
    assert len(strokes) < 12
    assert sum(map(len, strokes[:4])) > 0.8 * sum(map(len, strokes))


def test_unfinished_copies_are_the_first_strokes():
    rings = [r * np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (0, 1)]) for r in range(20, 10, -1)]
    whole = Sketch.from_strokes(rings)
    made = create("augmenter", "hasty", copies=40, distortion=0).augment(
        SketchSet([whole], ["eye"])
    )
    assert {len(copy.strokes) for copy in made.sketches} >= {5, 7, 9}
    for copy in made.sketches:
        np.testing.assert_allclose(copy.points, whole.points[: len(copy.points)], atol=1)


def test_distorted_copies_differ_and_stay_near():
    made = create("augmenter", "hasty", copies=10, drawn=1).augment(HOUSES)
    assert made.labels.tolist() == ["tv"] * 10 + ["house"] * 10
    original = KDTree(HOUSES.sketches[1].points)
    gaps = [original.query(copy.points)[0].mean() / 2**15 for copy in made.sketches]
    assert len(set(gaps)) == 20
    assert 0.005 < np.mean(gaps) < 0.06


def test_doodles_join_the_category_of_their_name(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    (tmp_path / "quickdraw").mkdir()
    for word in ("television", "house", "mouse"):
        (tmp_path / "quickdraw" / f"{word}.ndjson").write_text(f"{ndjson(word=word)}\n" * 5)
    hasty = create("augmenter", "hasty", copies=0, doodles=["television", "house"], per_category=2)
    assert hasty.augment(HOUSES).labels.tolist() == ["tv", "tv", "house", "house"]
    with pytest.raises(InputError, match=r"'mouse'.*'house'"):
        hasty.set_params(doodles=["mouse"]).augment(HOUSES)


@sketchseek.component
class Doubling(sketchseek.Component):
    """Adds each sketch again."""

    def augment(self, data):
        return data


@pytest.fixture
def fits(monkeypatch):
    seen, fit = [], Ridge.fit

    def spy(self, X, y, left_out=None):
        seen.append((X, left_out))
        return fit(self, X, y, left_out)

    monkeypatch.setattr(Ridge, "fit", spy)
    return seen


def test_no_copy_of_a_tested_or_calibrating_sketch_is_trained_on(doodles, fits):
    steps = {"extends": "sketch-pixels", "augmenter": Doubling(), "classifier": "ridge"}
    settings = {"dataset": doodles, "pipelines": {"doubled": steps}, "pictures": []}
    sketchseek.run("quickstart-sketches", settings=settings)
    assert len(fits) == 3
    for vectors, left_out in fits:
        _, which, counts = np.unique(vectors, axis=0, return_inverse=True, return_counts=True)
        assert len(counts) == len(doodles) * 2 // 3
        assert sorted(np.flatnonzero(counts[which] == 1)) == sorted(left_out)


def test_a_sketch_is_the_mean_of_its_turned_and_mirrored_views(doodles):
    settings = {"canvas.turns": [90], "canvas.mirror": True, "doubt.rate": 0}
    model = sketchseek.train("sketch-pixels", doodles, settings=settings)
    [ink] = sketchseek.Canvas().transform(doodles.sketches[:1])
    views = [view for one in (ink, np.rot90(ink, -1)) for view in (one, one[:, ::-1])]
    expected = model.steps["featurizer"].transform(np.array(views)).mean(axis=0)
    np.testing.assert_allclose(model.encode(doodles.sketches[:1])[0], expected, atol=2e-3)
