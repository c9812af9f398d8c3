"""The map from sketches to photos, pose, and feedback, each on data made to need it."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import ndimage

from sketchseek_plugins.networks.base import unit
from sketchseek_plugins.representations.embedding.boxes import WHOLE_PHOTO
from sketchseek_plugins.representations.embedding.drawn import Drawn, SketchScore
from sketchseek_plugins.representations.embedding.pose import Pose, _sampled
from sketchseek_plugins.representations.embedding.sketch_map import SketchMap


def test_the_map_removes_style_for_subjects_that_it_never_saw():
    rng = np.random.default_rng(0)
    subjects, styles = unit(rng.normal(size=(60, 64))), unit(rng.normal(size=(3, 64)))
    labels = np.arange(600) % 60
    sketches = subjects[labels] + 5 + 3 * rng.normal(size=(600, 3)) @ styles
    sketches += 0.05 * rng.normal(size=sketches.shape)
    seen = labels < 40
    fitted = SketchMap().learn(sketches[seen], labels[seen], subjects[:40])

    def accuracy(directions):
        return np.mean((directions @ subjects.T).argmax(axis=1) == labels[~seen])

    assert accuracy(sketches[~seen] - sketches[seen].mean(axis=0)) < 0.6
    assert accuracy(fitted.directions(sketches[~seen])) > 0.9


def test_a_box_is_sampled_as_scipy_interpolates():
    cells = np.random.default_rng(0).normal(size=(1, 7, 7, 2)).astype(np.float32)
    box = np.array([[0.2, 0.4, 0.7, 0.9]])
    down, across = (7 * (start + 0.5 * (np.arange(5) + 0.5) / 5) - 0.5 for start in (0.4, 0.2))
    places = np.meshgrid(down, across, indexing="ij")
    expected = ndimage.map_coordinates(cells[0, ..., 1], places, order=1)
    np.testing.assert_allclose(_sampled(cells, box, 5)[0, ..., 1], expected, atol=1e-5)


def test_pose_is_compared_inside_the_box_and_tells_left_from_right():
    rng = np.random.default_rng(0)

    def patches(count, side=14):
        noise = rng.normal(size=(count, side, side, 96))
        return ndimage.gaussian_filter(noise, (0, side / 7, side / 7, 0)).astype(np.float32)

    pose, [thing], photos = Pose().fit_sketches(patches(30)), patches(1), patches(40)
    small = ndimage.zoom(thing, (8 / 14, 8 / 14, 1), order=1)
    photos[0, 6:, :8], photos[1, 6:, :8], photos[2, :8, 6:] = small, small[:, ::-1], small
    cells = np.array(list(map(pose.of_photo, photos)))
    records = pose.fit_photos(cells).pack(cells)
    assert records.shape == (40, pose.width) == (40, 392)
    boxes = np.tile([0, 6 / 14, 8 / 14, 1], (40, 1))
    boxes[2] = 6 / 14, 0, 1, 8 / 14
    likeness = pose.likeness(pose.of_sketch(thing, WHOLE_PHOTO), records, boxes)
    assert min(likeness[[0, 2]]) > 0.2 + max(likeness[1], *likeness[3:])


def test_inner_layers_name_what_the_vector_confuses():
    rng = np.random.default_rng(0)
    names, labels = unit(rng.normal(size=(10, 16))), np.arange(400) % 10
    vectors = rng.normal(names[labels], 1)
    features = np.hstack([vectors, rng.normal(rng.normal(size=(10, 32))[labels], 0.5)])

    def accuracy(rows):
        directions = (
            SketchMap(names=3).learn(rows[:300], labels[:300], names).directions(rows[300:])
        )
        return np.mean((directions @ names.T).argmax(axis=1) == labels[300:])

    assert accuracy(vectors) < 0.6 < 0.9 < accuracy(features)


def evidence(vectors, likeness=0.0, subjects=None):
    """By default each photo is a subject of its own, so that names move none of them."""
    count, directions = len(vectors), unit(np.array(vectors, float))
    steps = {
        "nouns": None,
        "sketch": SimpleNamespace(subjects=lambda _: directions if subjects is None else subjects),
        "calibrator": SimpleNamespace(in_boxes=lambda *_: np.full((count, 1), 0.1)),
        "pose": SimpleNamespace(likeness=lambda _, rows, __: (likeness * np.ones(count))[rows]),
        "sketch_score": SketchScore(),
    }
    boxes, records = np.tile(WHOLE_PHOTO, (count, 1, 1)), {"pose": np.arange(count)}
    return SimpleNamespace(directions=directions, steps=steps, boxes=boxes, records=records)


SKETCH = Drawn(np.array([1.0, 0, 0]), None, None, rival=0.4)
PLAIN, ODD, OTHER = [0.4, 0.9, 0], [0.05, 1, 0], [0.1, 0, 1]


def test_plain_photos_of_the_subject_find_an_odd_one():
    photos = evidence([PLAIN] * 3 + [ODD, OTHER])
    before, after = (one.judge(photos).scores for one in (SKETCH, SKETCH.fed_back(photos)))
    assert before[3] < before[4] < 0.5
    assert after[4] < 0.5 < after[3]


def test_feedback_makes_no_match_where_there_is_none():
    photos = evidence([[0.2, 1, 0]] * 20, subjects=unit(np.array([[0.2, 1, 0], [0.4, 0, 0.9]])))
    assert SKETCH.fed_back(photos).judge(photos).scores.max() < 0.5


@pytest.mark.parametrize(("name", "matches"), [(PLAIN, True), ([1, 0, 0.2], False)])
def test_look_alikes_do_not_match_a_plain_drawing_of_something_else(name, matches):
    photos = evidence([PLAIN] * 20, subjects=unit(np.array([PLAIN, name])))
    assert set(SKETCH.fed_back(photos).judge(photos).scores >= 0.5) == {matches}


def test_a_photo_of_the_subject_matches_in_any_pose():
    assert SKETCH.judge(evidence([PLAIN], -1.0)).scores > 0.5


@pytest.mark.parametrize("best", [0, 1])
def test_pose_orders_photos_of_the_subject_and_lifts_no_other(best):
    likeness = np.array([best == 0, best == 1, 1]) * 0.3
    scores = SKETCH.judge(evidence([PLAIN, [0.45, 0.9, 0], OTHER], likeness)).scores
    assert np.argsort(-scores).tolist() == [best, 1 - best, 2]
