"""The models that come with the package. They also show that format 1 still opens."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import sketchseek
import sketchseek_plugins
from sketchseek import Layout, Retriever, box_coverage
from sketchseek.retrieval.collection import Collection, Entries
from tests.drawings import HOUSE, bitmap, photographed, svg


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
    assert len(files) == 3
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
    photos = Collection.of(model.entries(model.see_scenes(scenes)), model.distance)
    for name in ("sea", "mountain", "building", "road"):
        [(ids, _)] = model.rank([model.text_query(model.parse(name))], photos, 10)
        assert np.mean([name in data.objects_in(scenes[n]) for n in ids]) >= 0.7


def test_codes_and_text_cover_every_everyday_object(everyday):
    names = everyday.coded
    masks = np.zeros((len(names.objects), len(names), 50, 50), np.float32)
    masks[np.diag_indices(len(names.objects))] = box_coverage(np.array([0.3, 0.3, 0.8, 0.8]), 50)
    codes = everyday.codes(everyday.as_seen([Layout(names, one) for one in masks]))
    nothing = np.empty((len(codes), 0), np.uint8)
    photos = Collection.of(Entries(codes, nothing, nothing), everyday.distance)
    queries = [everyday.text_query(everyday.parse(name)) for name in names.objects]
    ranked = everyday.rank(queries, photos, 3, codes_only=True)
    assert len(names.objects) > 100
    assert [name for n, name in enumerate(names.objects) if n not in ranked[n][0]] == []


def test_a_kitchen_has_its_objects_and_no_scenery(everyday, coco):
    [layout] = everyday.steps["image"].convert(coco[5802].photo())
    names = layout.vocabulary.objects
    assert "person" in {names[int(row[0])] for row in layout.instances}
    for name in ("sea", "mountain", "sky", "field"):
        assert layout.masks[names.index(name)].max() < 0.05


def test_mirroring_swaps_left_and_right(everyday, coco):
    photo = coco[111076].photo()
    seen = everyday.see([photo, np.asarray(ImageOps.mirror(Image.fromarray(photo)))])
    photos = Collection.of(everyday.entries(seen), everyday.distance)
    texts = [everyday.parse(f"toilet {side} of a sink") for side in ("left", "right")]
    left, right = everyday.rank(list(map(everyday.text_query, texts)), photos, 2)
    assert (left[0].tolist(), right[0].tolist()) == ([0, 1], [1, 0])
    assert left[1][0] > 2 * left[1][1]
