"""When an answer is not to be trusted."""

import copy
import json

import attrs
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import sketchseek
from sketchseek import Recognizer, Sketch, SketchSet
from tests.released.answers import FORMAT_1

NOT_A_SKETCH = "this does not look like a sketch"
GIST = {"featurizer.size": 32, "featurizer.blocks": 4}


def generated(per_class, seed):
    parameters = {"per_class": per_class, "sloppiness": 0.3, "random_state": seed}
    return sketchseek.create("dataset", "generated-sketches", **parameters).load()


def scribble(seed):
    return Sketch.from_strokes([np.random.default_rng([7, seed]).random((40, 2))])


def writing(text):
    page = Image.new("L", (500, 200), "white")
    ImageDraw.Draw(page).text((10, 10), text, "black", ImageFont.load_default(50))
    return page


def scene():
    """A drawing on a background that is no paper."""
    colours = np.random.default_rng(0).integers(150, 200, (14, 14, 1), np.uint8).repeat(3, axis=2)
    ground = np.asarray(Image.fromarray(colours).resize((400, 400), Image.Resampling.BICUBIC))
    return np.uint8(ground * (1 - generated(1, 0).sketches[7].render(400, 0.7, 3))[..., None])


@pytest.fixture(scope="module")
def teachable(doodles):
    return sketchseek.train("sketch-gist", doodles, settings=GIST | {"classifier": "kernel-ridge"})


@pytest.mark.parametrize("model", ["recognizer", "teachable"])
def test_scribbles_and_writing_are_doubted_and_sketches_are_not(model, request, tmp_path):
    request.getfixturevalue(model).save(tmp_path / "a.model")
    model = Recognizer.load(tmp_path / "a.model")
    others = [
        *map(scribble, range(8)),
        *map(writing, ["Buy milk", "Dear Sir,\nthank you"]),
        scene(),
    ]
    *scribbles, note, letter, photo = (answer.doubt for answer in model.recognize(*others))
    assert scribbles.count(NOT_A_SKETCH) >= 6
    assert note == letter == photo == NOT_A_SKETCH
    assert np.mean([one.sure for one in model.recognize(*generated(10, 1).sketches)]) >= 0.97


@pytest.mark.parametrize("classifier", ["ridge", "svm", "knn"])
def test_a_model_of_a_few_examples_still_answers(classifier):
    model = sketchseek.train(
        "sketch-gist", generated(3, 0), settings=GIST | {"classifier": classifier}
    )
    assert np.mean([one.sure for one in model.recognize(*generated(5, 1).sketches)]) >= 0.9
    assert not model.recognize(scribble(0))[0].sure


def test_the_floor_of_scores_keeps_to_its_rate():
    rng, doubt = np.random.default_rng(0), sketchseek.create("doubt", "thresholds", rate=0.15)
    doubt.fit(sketchseek.Learned(None, None, (), lambda: rng.dirichlet(np.ones(5), 2000), None))
    doubts = [doubt.about(None, None, "", best) for best in rng.dirichlet(np.ones(5), 4000).max(1)]
    assert doubts.count("not sure") / 4000 == pytest.approx(0.05, abs=0.015)


def test_features_between_two_classes_get_no_sure_answer():
    labels = np.arange(400) % 2
    points = np.random.default_rng(0).normal(size=(400, 3)) + 6 * labels[:, None]
    model = sketchseek.train("features-svm", (points, labels), settings={"classifier": "ridge"})
    answers = model.recognize(np.array([[0, 0, 0], [3, 3, 3], [6, 6, 6]]))
    assert [answer.doubt for answer in answers] == [None, "not sure", None]


def test_a_taught_category_may_look_like_a_scribble(teachable):
    model = copy.deepcopy(teachable)
    model.teach(SketchSet([scribble(seed) for seed in range(10, 16)], ["nest"] * 6))
    assert {(one.label, one.doubt) for one in model.recognize(scribble(0), scribble(1))} == {
        ("nest", None)
    }
    assert not model.recognize(writing("Buy milk"))[0].sure


def test_training_on_uneven_pictures_makes_them_sketches(doodles):
    rough = [attrs.evolve(sketch, unevenness=20.0) for sketch in doodles.sketches]
    model = sketchseek.train("sketch-pixels", SketchSet(rough, doodles.labels))
    assert model.recognize(rough[0])[0].sure


def test_few_decoys_are_encoded_and_none_if_doubt_is_off(monkeypatch):
    sizes, encode = [], Recognizer.encode
    spy = lambda self, items, *rest: sizes.append(len(items)) or encode(self, items, *rest)  # noqa: E731
    monkeypatch.setattr(Recognizer, "encode", spy)
    sketchseek.train("sketch-pixels", generated(2, 0))
    model = sketchseek.train("sketch-pixels", generated(2, 0), settings={"doubt.rate": 0})
    assert sizes == [24, 24, 24]
    assert all(answer.sure for answer in model.recognize(scribble(0), scene()))


def test_another_doubt_takes_the_place_of_the_default():
    @sketchseek.component
    class Wary(sketchseek.Doubt):
        def about(self, item, vector, label, score):
            return f"perhaps no {label}"

    [answer] = sketchseek.train(
        "sketch-pixels", generated(2, 0), settings={"doubt": Wary()}
    ).recognize(scribble(0))
    assert (answer.sure, answer.doubt) == (False, f"perhaps no {answer.label}")


def test_a_model_of_format_1_doubts_only_photos():
    model = Recognizer.load(FORMAT_1 / "models" / "sketch-paper.model")
    assert [one.doubt for one in model.recognize(scribble(0), scene())] == [None, NOT_A_SKETCH]


def test_the_command_says_so_and_still_lists_its_guesses(cli, model_path):
    writing("Buy milk").save("note.png")
    said = cli("recognize", "note.png", "--model", model_path)
    assert (said.exit_code, said.stdout.split(";")[0]) == (0, f"note.png: {NOT_A_SKETCH}")
    answer = json.loads(cli("recognize", "note.png", "--model", model_path, "--json").stdout)
    assert (answer["sure"], len(answer["predictions"])) == (False, 5)
