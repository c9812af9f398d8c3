import attrs
import numpy as np
import pytest

import sketchseek
from sketchseek import ConfigError, InputError, Layout, ModelError, Retriever, box_coverage, paint
from sketchseek.photo_index.queries import prepare
from tests.conftest import SMALL_FORESTS
from tests.searching import pixels, ranked


@pytest.fixture(scope="module")
def entries(retriever, scenes):
    return retriever.entries(pixels(scenes.database))


def search(model, entries, text, top=10, **options):
    return ranked(model, entries, top, text=text, **options)


@pytest.mark.parametrize(("left", "right"), [("red", "yellow"), ("yellow", "red")])
def test_colours_and_sides_are_told_apart_in_1000_unseen_scenes(
    retriever, scenes, entries, left, right
):
    text = f"{left} car to the left of a {right} car"
    [relevant] = [case.relevant for case in scenes.texts if case.text == text]
    assert len(scenes.database) == 1000 > 8 * len(relevant)
    ids, _ = search(retriever, entries, text)
    assert np.mean([scenes.database[i].name in relevant for i in ids]) >= 0.9


def test_entries_are_small(entries):
    assert entries["codes"].shape == (1000, 32)
    assert entries["records"].shape[1] <= 1024


def test_a_saved_model_gives_the_same_entries_and_ranking(retriever, scene_model, scenes, entries):
    loaded = Retriever.load(scene_model)
    again = loaded.entries(pixels(scenes.database[:20]))
    for name, rows in entries.items():
        np.testing.assert_array_equal(again[name], rows[:20])
    for codes_only in (False, True):
        answers = [
            search(m, entries, "a blue house", codes_only=codes_only) for m in (loaded, retriever)
        ]
        np.testing.assert_array_equal(*answers)
    with pytest.raises(ModelError, match="is a model for retrieval"):
        sketchseek.Recognizer.load(scene_model)


def test_training_ignores_the_number_of_threads(scenes):
    few = attrs.evolve(scenes, train=scenes.train[:60])
    models = [sketchseek.train("scene-paper", few, settings=SMALL_FORESTS, jobs=n) for n in (1, 3)]
    codes = [model.entries(pixels(scenes.queries))["codes"] for model in models]
    np.testing.assert_array_equal(*codes)


def test_the_papers_rule_ranks_by_the_nearest_layout(retriever, entries, monkeypatch):
    monkeypatch.setattr(retriever.steps["search"], "layouts", "nearest")
    query = prepare(retriever, "text", "a tree left of a house").query
    codes = retriever.steps["hasher"].encode(query.vectors, "text")
    nearest = np.bitwise_count(codes[:, None] ^ entries["codes"]).sum(axis=2).min(axis=0)
    ids, scores = retriever.ranker(retriever.collection(entries), codes_only=True).top(query, 60)
    np.testing.assert_array_equal(ids, np.argsort(nearest, kind="stable")[:60])
    np.testing.assert_allclose(scores, 1 - nearest[ids] / 256)


def test_decoded_codes_find_the_objects_that_a_text_names(retriever, scenes, entries):
    [relevant] = [case.relevant for case in scenes.texts if case.text == "a blue car and a tree"]
    ids, _ = search(retriever, entries, "a blue car and a tree", 50, codes_only=True)
    assert np.mean([scenes.database[i].name in relevant for i in ids]) > 2 * len(relevant) / 1000


def test_beyond_a_short_shortlist_the_codes_keep_the_order(retriever, entries, monkeypatch):
    monkeypatch.setattr(retriever.steps["search"], "shortlist", 20)
    ids, scores = search(retriever, entries, "a red house", 5000)
    assert sorted(ids) == list(range(1000))
    assert (np.diff(scores) <= 0).all()
    assert 20 < (scores > 0).sum() <= 40


def test_the_likeliest_holders_are_exact(retriever, entries):
    expected = np.argsort(entries["surprisals"][:, [0, 2]].sum(axis=1), kind="stable")[:77]
    np.testing.assert_array_equal(
        retriever.collection(entries).least("surprisals", [0, 2], 77), expected
    )


def street(retriever, *cars):
    """The record of a photo with these ``(colour, x)`` cars."""
    names = retriever.vocabulary
    masks = np.zeros((len(names), 25, 25), np.float32)
    for colour, x in cars:
        channels = [names.objects.index("car"), len(names.objects) + names.attributes.index(colour)]
        paint(masks, box_coverage(np.array([x, 0.76, x + 0.2, 0.88]), 25), channels)
    return retriever.steps["reranker"].describe(Layout(names, masks))[0]


@pytest.mark.parametrize(
    ("text", "cars", "missing"),
    [
        ("red car left of a green car", [("red", 0), ("green", 0.6)], ()),
        (
            "red car left of a green car",
            [("green", 0), ("red", 0.6)],
            ("red car left of green car",),
        ),
        ("red car left of a green car", [("red", 0), ("blue", 0.6)], ("green car",)),
        ("two red cars", [("red", 0)], ("red car",)),
        ("three cars", [("red", 0), ("red", 0.4), ("blue", 0.8)], ()),
        ("a blue car between two red cars", [("red", 0), ("blue", 0.4), ("red", 0.8)], ()),
    ],
)
def test_counts_attributes_and_relations_are_checked_for_each_instance(
    retriever, text, cars, missing
):
    query, records = retriever.representation.parse(text), street(retriever, *cars)[None]
    [why] = retriever.steps["reranker"].explain(query, records)
    assert why.missing == missing
    assert sorted(match.box[0] for match in why.matches) == pytest.approx(
        [x for _, x in cars], abs=0.01
    )
    assert (retriever.steps["reranker"].score(query, records)[0] > 0.7) == (not missing)


def test_a_painted_colour_that_training_never_had_still_counts(retriever):
    region = {"object": "car", "attributes": ["green"], "box": [0.4, 0.76, 0.6, 0.88]}
    query = prepare(retriever, "layout", {"regions": [region]}).query.meaning
    records = np.array(
        [street(retriever, car) for car in (("pink", 0.4), ("green", 0.4), ("green", 0))]
    )
    assert retriever.steps["reranker"].score(query, records).argmax() == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"image": "masks"}, "converts layout queries, not image"),
        ({"featurizer": "gist"}, "set one to null"),
        ({"image": None, "layout": None}, "needs an `image` converter"),
    ],
)
def test_steps_that_cannot_work_together_are_refused_at_once(scenes, settings, message):
    with pytest.raises(ConfigError, match=message):
        sketchseek.train("scene-paper", scenes, settings=settings)


def test_the_wrong_kind_of_data_is_named():
    with pytest.raises(InputError, match="needs a SceneSet"):
        sketchseek.train("scene-paper", "generated-sketches")


def test_the_papers_experiments_run_on_any_scenes_and_share_their_stages(tmp_path, monkeypatch):
    forest, fits = type(sketchseek.create("converter", "stf")), []
    fit = forest.fit_convert
    monkeypatch.setattr(forest, "fit_convert", lambda *args: fits.append(1) or fit(*args))
    data = {"name": "generated-scenes", "train": 30, "database": 60, "queries": 10}
    settings = {f"image.{key}": value for key, value in SMALL_FORESTS["image"].items()}
    settings |= {
        "dataset": data,
        "hasher.bits": 32,
        "featurizer.size": 32,
        "protocol.neighbours": 3,
    }
    results = sketchseek.run("siddiquie2014", settings=settings, out=tmp_path)
    assert len(fits) == 2  # with gradient features and without
    assert {row["part"] for row in results.rows()} == {part.name for part in results.parts}
    where = {"part": "siddiquie2014-fig4", "protocol.distance": "l2"}
    assert results.value("truth-itq", "mAP", where) > results.value("scene-gist", "mAP", where)
    assert results.value("scene-paper", "accuracy") > 0.9
    report = (tmp_path / "report.html").read_text()
    assert all(
        f'alt="{name}' in report for name in ("segmentations", "layouts", "failures", "object-prec")
    )


@pytest.mark.parametrize("pipeline", ["scene-paper", "scene-gist"])
def test_a_large_training_set_is_sampled_for_the_later_steps(pipeline, scenes, monkeypatch):
    monkeypatch.setattr("sketchseek.data.scenes._SAMPLE_SIZE", 60)
    settings = SMALL_FORESTS if pipeline == "scene-paper" else {}
    model = sketchseek.train(pipeline, scenes, settings=settings)
    photos = pixels(scenes.database[:50])
    entries = model.entries(photos)
    firsts = [ranked(model, entries, 1, image=photo)[0][0] for photo in photos]
    assert np.mean(np.equal(firsts, range(50))) > 0.9


@pytest.mark.parametrize("shortlist", [2000, 30])
def test_a_small_painted_region_counts_and_the_unpainted_rest_does_not(
    retriever, entries, scenes, shortlist, monkeypatch
):
    monkeypatch.setattr(retriever.steps["search"], "shortlist", shortlist)
    regions = [
        {"object": "sky", "box": [0, 0, 1, 0.3]},
        {"object": "car", "box": [0.1, 0.7, 0.35, 0.85]},
    ]
    ids, _ = ranked(retriever, entries, 5, layout={"regions": regions})
    for number in ids:
        truth = scenes.layout(scenes.database[number], retriever.representation.coded_, 20)
        assert truth.masks[truth.vocabulary.objects.index("car"), 14:17, 2:7].mean() > 0.2
