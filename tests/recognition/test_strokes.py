"""Featurizers that read strokes, and sketch-rnn's offsets."""

import numpy as np
import pytest

import sketchseek
from sketchseek import ConfigError, InputError, Sketch, SketchSet
from tests.drawings import HOUSE, bitmap

PEN = {"featurizer": "pen-directions", "transform": None, "classifier": "ridge"}


def offsets(strokes):
    lifted = np.concatenate([np.arange(len(s)) == len(s) - 1 for s in strokes])
    moves = np.diff(np.concatenate(strokes), axis=0, prepend=[(0, 0)])
    return np.column_stack([moves, lifted]).astype(np.int16)


def circles(count, seed):
    """The two categories differ only in the way that the pen goes round."""
    rng, turns = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 24)
    ring, ways = np.column_stack([np.cos(turns), np.sin(turns)]), np.resize([1, -1], count)
    drawn = [Sketch.from_strokes([(ring + rng.normal(0, 0.03, ring.shape))[::w]]) for w in ways]
    return SketchSet(drawn, np.where(ways > 0, "clockwise", "anticlockwise"))


@pytest.fixture(scope="module")
def model():
    return sketchseek.train("sketch-pixels", circles(20, 0), settings=PEN)


@pytest.mark.parametrize("padding", [0, 5])
def test_offsets_are_the_same_drawing_as_their_strokes(padding):
    rows = np.pad(offsets(HOUSE), ((0, padding), (0, 0)))
    [found], expected = sketchseek.read_sketches(rows), Sketch.from_strokes(HOUSE)
    assert np.array_equal(found.points, expected.points)
    assert np.array_equal(found.joined, expected.joined)


def test_an_array_of_objects_is_many_drawings():
    many = np.array([offsets(HOUSE), offsets(HOUSE[:2]) / 40 * (1, 1, 40)], object)
    assert [len(sketch.strokes) for sketch in sketchseek.read_sketches(many)] == [3, 2]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [(np.full((4, 3), 7), "0 or 1"), (np.zeros((0, 3)), "no strokes"), (np.ones((4, 5)), "shape")],
)
def test_bad_offsets_are_refused(rows, problem):
    with pytest.raises(InputError, match=problem):
        Sketch.from_offsets(rows)


def test_a_model_of_strokes_sees_what_no_picture_shows(model, tmp_path):
    model.save(tmp_path / "pen.model")
    test = circles(10, 1)
    answers = sketchseek.recognize(*test.sketches, model=tmp_path / "pen.model")
    assert [answer.label for answer in answers] == test.labels.tolist()


def test_mirroring_turns_the_strokes_round():
    model = sketchseek.train("sketch-pixels", circles(4, 0), settings=PEN | {"canvas.mirror": True})
    one, other = model.encode(
        [Sketch.from_strokes([np.multiply(s, (x, 1)) for s in HOUSE]) for x in (1, -1)]
    )
    assert one == pytest.approx(other, abs=1e-3)


def test_a_picture_is_refused_and_the_other_drawings_are_answered(model, tmp_path):
    bitmap().save(tmp_path / "a.png")
    first, refused, last = model.stream(HOUSE, tmp_path / "a.png", HOUSE)
    assert first == last
    assert "a.png: is a picture, which does not say how the pen moved" in str(refused)


def test_photos_are_refused():
    encoder = sketchseek.Encoder(sketchseek.create("featurizer", "pen-directions"), None)
    with pytest.raises(ConfigError, match="reads strokes, and photos have none"):
        encoder.encode([np.zeros((8, 8, 3), np.uint8)])


def test_each_length_goes_to_its_direction_and_cells():
    right, up = np.array([(-0.5, -0.5), (0.5, -0.5)]), np.array([(0.5, 0.5), (0.5, 0.0)])
    featurizer = sketchseek.create("featurizer", "pen-directions", grid=2, directions=4, air=0.5)
    expected = np.zeros((2, 4, 2, 2))
    expected[0, 0, 0, :] = 0.5
    expected[1, 1, :, 1] = 0.25
    expected[0, 3, :, 1] = 0.125, 0.375
    assert featurizer.transform([[right, up]])[0] ** 2 == pytest.approx(
        expected.ravel() / 2, abs=1e-6
    )


def test_the_picture_is_the_canvas_in_black_on_white(model):
    sketch = Sketch.from_strokes(HOUSE)
    [ink] = model.steps["canvas"].transform([sketch])
    assert np.asarray(model.picture(sketch)) == pytest.approx(255 * (1 - ink), abs=0.5)
