"""The models that come with the package. They also show that format 1 still opens."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import sketchseek
import sketchseek_plugins
from sketchseek import Layout, Retriever, box_coverage
from tests.drawings import HOUSE, bitmap, photographed, svg
from tests.searching import pixels, ranked


@pytest.fixture(scope="module")
def everyday():
    pytest.importorskip("transformers", reason="needs the extra deep")
    return Retriever.load("scene-everyday")


@pytest.fixture(scope="module")
def coco(real_data):
    scenes = sketchseek.create("dataset", "coco", path=real_data / "coco-sample.zip").load().train
    return {int(Path(scene.name).stem): scene for scene in scenes}


def test_each_is_small_and_has_a_card():
    cards = (Path(__file__).parents[2] / "docs" / "models.md").read_text("utf-8")
    files = list(Path(sketchseek_plugins.__file__).with_name("models").glob("*.model"))
    assert len(files) == 6
    for file in files:
        assert file.stat().st_size <= 15e6
        assert f"sketchseek train {file.stem} " in cards


def test_the_recogniser_names_a_drawing_in_any_form(tmp_path):
    (tmp_path / "a.svg").write_text(svg(width=5))
    forms = (
        HOUSE,
        bitmap(width=1),
        bitmap(width=20),
        tmp_path / "a.svg",
        photographed(rules="lines"),
    )
    for answer in sketchseek.recognize(*forms, top=250):
        assert {p.label for p in answer.predictions[:2]} == {"house", "barn"}
        assert sum(p.score for p in answer.predictions) == pytest.approx(1)


def test_the_outdoor_model_finds_what_is_asked_for(real_data):
    model, data = Retriever.load("scene-outdoor"), sketchseek.create("dataset", "siftflow").load()
    scenes = data.database[::6]
    photos = model.entries(pixels(scenes))
    for name in ("sea", "mountain", "building", "road"):
        ids, _ = ranked(model, photos, text=name)
        assert np.mean([name in data.objects_in(scenes[n]) for n in ids]) >= 0.7


def test_codes_and_text_cover_every_everyday_object(everyday):
    names = everyday.representation.coded_
    masks = np.zeros((len(names.objects), len(names), 50, 50), np.float32)
    masks[np.diag_indices(len(names.objects))] = box_coverage(np.array([0.3, 0.3, 0.8, 0.8]), 50)
    vectors = everyday.representation.layout_vectors([Layout(names, one) for one in masks])
    photos = {"codes": everyday.codes(vectors)}
    found = [ranked(everyday, photos, 3, codes_only=True, text=name) for name in names.objects]
    assert len(names.objects) > 100
    assert [name for n, name in enumerate(names.objects) if n not in found[n][0]] == []


def test_a_kitchen_has_its_objects_and_no_scenery(everyday, coco):
    [layout] = everyday.steps["image"].convert(coco[5802].photo())
    names = layout.vocabulary.objects
    assert "person" in {names[int(row[0])] for row in layout.instances}
    for name in ("sea", "mountain", "sky", "field"):
        assert layout.masks[names.index(name)].max() < 0.05


def test_mirroring_swaps_left_and_right(everyday, coco):
    photo = coco[111076].photo()
    photos = everyday.entries([photo, np.asarray(ImageOps.mirror(Image.fromarray(photo)))])
    left, right = (
        ranked(everyday, photos, text=f"toilet {s} of a sink") for s in ("left", "right")
    )
    assert (left[0].tolist(), right[0].tolist()) == ([0, 1], [1, 0])
    assert left[1][0] > 2 * left[1][1]
