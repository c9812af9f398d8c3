"""The representation ``embedding``, through an index, on networks that make no mistakes."""

import json
import re
from itertools import permutations, product

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone

import sketchseek
from sketchseek import InputError, Spatial
from sketchseek.components.discovery import catalog
from sketchseek.testing import check
from sketchseek_plugins.representations.embedding.arrangement import arrange, holds
from sketchseek_plugins.representations.embedding.judging import _counted

from . import toy_networks as toy
from .toy_networks import BLUE_DOG, CAT, FOX, HORSE, RED_DOG

PHOTOS = {
    "dog-left": [(RED_DOG, 0, 1)],
    "dog-right": [(BLUE_DOG, 3, 2)],
    "two-dogs": [(RED_DOG, 1, 0), (RED_DOG, 1, 3)],
    "dog-cat": [(RED_DOG, 0, 3), (CAT, 3, 3)],
    "cat-dog": [(CAT, 0, 0), (RED_DOG, 1, 0)],
    "between": [(CAT, 0, 2), (HORSE, 2, 2), (CAT, 3, 2)],
    "fox": [(FOX, 2, 2)],
    "nothing": [],
}
DOGS = {"dog-left", "dog-right", "two-dogs", "dog-cat", "cat-dog"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name, things in PHOTOS.items():
        Image.fromarray(toy.picture(*things)).save(folder / f"{name}.png")
    return folder


@pytest.fixture(scope="module")
def build(folder, tmp_path_factory):
    def build(pipeline, settings, data):
        sketchseek.register("encoder", "toy", toy.ToyEncoder)
        sketchseek.register("detector", "toy", toy.ToyDetector)
        own = tmp_path_factory.mktemp("index")
        sketchseek.train(pipeline, data, settings=settings, out=own / "model")
        sketchseek.index(folder, index=own / "pics", model=own / "model")
        return sketchseek.PhotoIndex(own / "pics")

    yield build
    catalog.cache_clear()


@pytest.fixture(scope="module")
def index(build):
    return build("scene-open", toy.SETTINGS, toy.training())


def stem(hit):
    return hit.path.rpartition("/")[2].removesuffix(".png")


def matches(answer):
    partial = [hit.partial for hit in answer.results]
    assert partial == sorted(partial)
    return {stem(hit) for hit in answer.results if not hit.partial}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a dog", DOGS),
        ("a fox", {"fox"}),
        ("a walrus", set()),
        ("a blue dog", {"dog-right"}),
        ("a dog on the right", {"dog-right"}),
        ("a cat at the top left", {"cat-dog"}),
        ("two dogs", {"two-dogs"}),
        ("exactly one cat", {"dog-cat", "cat-dog"}),
        ("a dog and a dog", {"two-dogs"}),
        ("a dog and a cat", {"dog-cat", "cat-dog"}),
        ("a dog left of a cat", {"dog-cat"}),
        ("a dog right of a cat", {"cat-dog"}),
        ("a dog above a dog", {"two-dogs"}),
        ("a horse between two cats", {"between"}),
        ("a dog without a cat", {"dog-left", "dog-right", "two-dogs"}),
        ("dogs without cats", {"dog-left", "dog-right", "two-dogs"}),
        ("a dog not left of a cat", DOGS - {"dog-cat"}),
        ("a dog that is not on the right", DOGS - {"dog-right"}),
        ("a dog that is not red", {"dog-right"}),
        ("a fox or a horse", {"fox", "between"}),
        ("no dog or cat or fox", {"nothing"}),
    ],
)
def test_what_a_text_matches(index, text, expected):
    assert matches(index.search(text, names=False)) == expected


def test_a_hit_says_what_matched_and_what_is_missing(index):
    answer = index.search("a dog left of a cat", names=False)
    hits = {stem(hit): hit for hit in answer.results}
    assert answer.understood == "dog; cat; dog left of cat"
    assert index.search("a dog eating").understood == "a dog eating (dog)"
    dog, cat = hits["dog-cat"].matches
    assert (dog.object, cat.object) == ("dog", "cat")
    assert cat.box == pytest.approx((0.775, 0.775, 0.975, 0.975), abs=0.005)
    assert hits["cat-dog"].missing == ("dog left of cat",)
    assert hits["dog-left"].missing == ("cat",)


def test_one_object_cannot_fill_two_regions(index):
    top, bottom = ({"object": "dog", "box": [0.25, y, 0.5, y + 0.25]} for y in (0, 0.75))
    assert matches(index.search(layout={"regions": [top]})) == {"two-dogs", "cat-dog"}
    assert matches(index.search(layout={"regions": [top, bottom]})) == {"two-dogs"}
    assert matches(index.search(layout={"regions": [top, top]})) == set()


STROKES = [[[0, 0], [9, 9]], [[0, 9], [9, 0]]]
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0 90 90 90 0" stroke="black"/></svg>'


@pytest.mark.parametrize(("name", "expected"), [("dog", DOGS), ("fox", {"fox"}), ("walrus", set())])
def test_a_sketch_finds_its_subject_whatever_the_recogniser_says(index, name, expected):
    answer = index.search(sketch=toy.drawing(name))
    assert set(map(stem, answer.results[: len(expected)])) == expected <= matches(answer)
    assert bool(matches(answer)) == bool(expected) and name not in answer.understood
    assert all(hit.matches or hit.missing == ("the sketch",) for hit in answer.results)


def test_a_sketch_outlines_its_subject(index):
    [hit] = index.search(sketch=toy.drawing("horse"), top=1).results
    assert hit.matches[0].box == pytest.approx((0.525, 0.525, 0.725, 0.725), abs=0.01)


def test_a_model_fitted_with_no_sketches_refuses_them(build):
    plain = build("scene-quick", {"encoder": "toy", "sketch.dataset": None}, toy.training())
    assert "pose" not in plain.model.columns
    with pytest.raises(InputError, match="and not sketch"):
        plain.search(sketch=STROKES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  ", DOGS),
        ("with a cat", {"dog-cat", "cat-dog"}),
        ("without a cat", {"dog-left", "dog-right", "two-dogs"}),
        ("on the right", {"dog-right"}),
        ("left of a cat", {"dog-cat"}),
        ("a fox", set()),
    ],
)
def test_a_text_narrows_a_sketch(index, text, expected):
    assert matches(index.search(text, sketch=STROKES)) == expected


def test_a_chosen_category_says_which_photos_match(index, tmp_path, cli):
    assert matches(index.search(sketch=STROKES, category="fox")) == {"fox"}
    assert matches(index.search("with a horse", sketch=STROKES, category="cat")) == {"between"}
    (tmp_path / "dog.svg").write_text(SVG)
    arguments = "--sketch", tmp_path / "dog.svg", "--index", index.path
    assert cli("search", "--category", "fox", *arguments).stdout.startswith("a sketch of fox")


def test_a_text_narrows_a_layout_or_a_photo(index, folder):
    layout = {"regions": [{"object": "dog", "box": [0.25, 0, 0.5, 0.25]}]}
    answer = index.search("a cat", layout=layout)
    hits = {stem(hit): hit for hit in answer.results}
    assert (answer.query, answer.understood) == ("layout + a cat", "dog + cat")
    assert matches(answer) == {"cat-dog"}
    assert {match.object for match in hits["cat-dog"].matches} == {"dog", "cat"}
    assert (hits["two-dogs"].missing, hits["between"].missing) == (("cat",), ("dog there",))
    answer = index.search("a cat", image=folder / "dog-left.png")
    assert matches(answer) == {"dog-cat", "cat-dog"}
    assert {stem(h): h for h in answer.results}["between"].missing == ("likeness to the photo",)
    shortlist = index.search("a cat", image=folder / "dog-left.png", codes_only=True, top=2)
    assert set(map(stem, shortlist.results)) == {"dog-cat", "cat-dog"}


def test_a_region_may_be_a_sketch(index, tmp_path, cli):
    def layout(sketch, **more):
        cat = {"object": "cat", "box": [0, 0, 0.25, 0.25]}
        return {"regions": [{"sketch": sketch, "box": [0.25, 0, 0.5, 0.25], **more}, cat]}

    (own := tmp_path / "own").mkdir()
    (own / "dog.svg").write_text(SVG)
    (own / "layout.json").write_text(json.dumps(layout("dog.svg")))
    for given in (STROKES, sketchseek.Sketch.from_strokes(STROKES), own / "dog.svg"):
        assert matches(index.search(layout=layout(given))) == {"cat-dog"}
    assert matches(index.search(layout=layout(STROKES, attributes=["blue"]))) == set()
    assert matches(index.search(layout=layout(STROKES, object="fox"))) == set()
    with pytest.raises(InputError, match=r"region 1: .*list of strokes"):
        index.search(layout=layout(str(own / "dog.svg")))
    with pytest.raises(InputError, match=r"region 1: .*must be colours"):
        index.search(layout=layout(STROKES, attributes=["tall"]))
    lines = [
        {"layout": "layout.json"},
        {"layout": layout("dog.svg"), "text": "no horse"},
        {"sketch": "dog.svg", "text": "right of a cat"},
    ]
    (own / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)))
    printed = cli("search", "--queries", own / "lines.jsonl", "--index", index.path, "--paths")
    assert printed.stdout.count("\n") == printed.stdout.count("cat-dog.png") == 3
    arguments = "a cat", "--sketch", own / "dog.svg", "--index", index.path
    assert re.match(r"a sketch.* \+ cat", cli("search", *arguments).stdout)


def test_a_photo_finds_itself_first(index, folder):
    for name in PHOTOS:
        assert stem(index.search(image=folder / f"{name}.png").results[0]) == name


def test_the_codes_alone_find_an_object(index):
    found = index.search("a cat", top=3, codes_only=True).results
    assert set(map(stem, found)) == {"dog-cat", "cat-dog", "between"}


@pytest.mark.parametrize(
    "text", ["?", "犬", "of of of", "no", "a " * 400, "<b>\0</b>", "16 dogs " * 8, "a cat, " * 140]
)
def test_any_text_is_answered(index, text):
    assert len(index.search(text).results) == len(PHOTOS)


def test_limits(index):
    with pytest.raises(InputError, match="the limit is 1,000"):
        index.search("a" * 1001)
    with pytest.raises(InputError, match="the limit is 8"):
        index.search(layout={"regions": [{"object": "dog", "box": [0, 0, 1, 1]}] * 9})
    with pytest.raises(InputError, match="boxes and captions"):
        photos = sketchseek.ItemSet({"image": [toy.picture()] * 3})
        sketchseek.train("scene-open", photos, settings=toy.SETTINGS)


def test_no_match_is_an_answer(index, cli):
    def search(*arguments):
        return cli("search", *arguments, "--index", index.path, "--no-names")

    table = search("a walrus").stdout
    assert table.index("no photo matches") < table.index("closest") < table.index(".png")
    assert "no photo matches" not in search("a fox").stdout
    assert search("a walrus", "--paths").stdout == ""
    assert [line[-7:] for line in search("a fox", "--paths").stdout.splitlines()] == ["fox.png"]
    results = json.loads(search("a fox", "--json", "--top", 3).stdout)["results"]
    assert [hit["partial"] for hit in results] == [False, True, True]


def test_without_regions_it_says_what_it_ignores(build):
    quick = build(
        "scene-quick", {"encoder": "toy", "sketch": toy.SETTINGS["sketch"]}, toy.training()
    )
    answer = quick.search("a horse on the left", names=False)
    assert stem(answer.results[0]) == "between" and "ignores" in answer.notes[0]
    assert matches(quick.search("a walrus")) == set()
    assert stem(quick.search(sketch=toy.drawing("fox")).results[0]) == "fox"


def test_the_encoder_alone_needs_no_data(build):
    alone = build("scene-siglip", {"encoder": "toy"}, None)
    assert stem(alone.search("a fox", names=False).results[0]) == "fox"
    assert stem(alone.search(sketch=toy.drawing("fox")).results[0]) == "fox"
    with pytest.raises(InputError, match="cannot combine text and image"):
        alone.search("a fox", image=toy.picture())
    with pytest.raises(InputError, match="takes no sketches in a layout"):
        alone.search(layout={"regions": [{"sketch": STROKES, "box": [0, 0, 1, 1]}]})
    check("representation", clone(alone.model.representation))


def test_the_shipped_model_is_the_default_and_keeps_to_its_budget():
    model = sketchseek.Retriever.load()
    assert model.spec.name == "scene-open" and model.hasher.bits == 8 * 128
    assert sum(column.width for column in model.representation.columns.values()) <= 1972 + 392


def test_counting_against_every_outcome():
    chances = np.random.default_rng(0).random((5, 6))
    outcomes = np.array(list(product([0, 1], repeat=6)))
    each = np.where(outcomes, chances[:, None], 1 - chances[:, None]).prod(axis=2)
    for count in (1, 2, 6):
        expected = each @ (outcomes.sum(axis=1) >= count)
        np.testing.assert_allclose(_counted(chances, count, is_exact=False), expected)


def test_arranging_against_every_assignment():
    rng = np.random.default_rng(0)
    chances, corners = rng.random((20, 3, 6), np.float32), rng.random((20, 6, 2), np.float32)
    boxes = np.concatenate([corners, corners + 0.1], axis=2)
    rules = np.array([[Spatial.LEFT_OF, 0, 1, 1, 0], [Spatial.ABOVE, 2, 0, 0, 1]])
    totals, _, somehow = arrange(chances, boxes, rules)
    for own, places, total, any_way in zip(chances, boxes, totals, somehow, strict=True):
        places = np.hstack([places, places[:, :2] + np.float32(0.05)])
        ways = np.array(
            [
                own[range(3), picks].prod()
                * np.prod([holds(r, places, picks) + 1e-4 for r in rules])
                for picks in map(np.array, permutations(range(6), 3))
            ]
        )
        assert np.exp(total) == pytest.approx(ways.max(), rel=1e-3)
        likely = ways[ways > ways.max() / 20]
        assert 0.999 - np.prod(1 - likely) <= any_way <= 1.001 - np.prod(1 - ways)
