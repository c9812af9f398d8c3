"""The shipped recogniser on drawings of other styles, and on what is no drawing."""

import numpy as np
import pytest

import sketchseek
from sketchseek import InputError, Recognizer
from tests.recognition.test_doubt import scribble, writing


@pytest.fixture(scope="module")
def model():
    return Recognizer.load("sketch-compact")


def test_scribbles_and_text_get_no_confident_guess(model):
    others = [*map(scribble, range(5)), *map(writing, ["Hello", "two lines\nof text", "555 0199"])]
    assert not any(answer.sure for answer in model.recognize(*others))


def test_photos_get_no_confident_guess(model, real_data):
    files = sketchseek.Source(real_data / "coco-sample.zip").files
    photos = [sketchseek.read_photo(file) for file in files if file.suffix == ".jpg"]

    def is_named(photo):
        try:
            return model.recognize(photo)[0].sure
        except InputError:
            return False

    assert len(photos) == 50
    assert sum(map(is_named, photos)) <= 5


def test_doodles_that_it_has_not_seen_are_named(model, real_data):
    words = ["airplane", "bicycle", "calculator", "camera", "cat", "eye", "guitar"]
    data = sketchseek.create("dataset", "quickdraw", categories=words, limit=60).load()
    data = data.subset(np.arange(len(data)) % 60 >= model.steps["augmenter"].per_category)
    answers = model.recognize(*data.sketches)
    assert np.mean(data.labels == [answer.label for answer in answers]) >= 0.75
    assert np.mean([answer.sure for answer in answers]) >= 0.98


def test_icons_and_paper_are_answered(model, real_data):
    formats = real_data / "formats"
    car, *others = model.recognize(formats / "svg-lucide/car.svg", formats / "paper-photos")
    assert car.label in ("car (sedan)", "suv", "van")
    assert all(answer.sure for answer in (car, *others))
