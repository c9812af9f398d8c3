import json
import os
from pathlib import Path

import attrs
import numpy as np
import pytest
from PIL import Image, ImageDraw

import sketchseek
from sketchseek import InputError, PhotoIndex, Rankings, Sketch, create
from sketchseek_plugins.layouts.shape import shape_similarity
from tests.conftest import SMALL_FORESTS
from tests.drawings import HOUSE, bitmap, write_photos
from tests.searching import near_layouts

TEXT = "red car to the left of a yellow car"


@pytest.fixture(scope="module")
def index(scenes, scene_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    photos = write_photos(folder / "<b>photos", scenes.database[:200])
    (photos / "database-199.png").rename(photos / "database-<i>199.png")
    sketchseek.index(photos, index=folder / "index", model=scene_model)
    return folder / "index"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def name(hit):
    return Path(hit["path"]).stem.replace("<i>", "")


def test_text_finds_its_photos_says_where_and_marks_partial_ones(cli, index, scenes):
    [answer] = lines(cli("search", TEXT, "--index", index, "--top", 999, "--json"))
    [relevant] = [case.relevant for case in scenes.texts if case.text == TEXT]
    hits = answer["results"]
    assert (answer["query"], len(hits)) == (TEXT, 200)
    assert np.mean([hit["partial"] != (name(hit) in relevant) for hit in hits]) > 0.97
    red, yellow = hits[0]["matches"]
    assert (red["attributes"], yellow["attributes"]) == (["red"], ["yellow"])
    assert red["box"][2] <= yellow["box"][0]


@pytest.mark.parametrize("search", ["default", "codes"])
def test_the_command_line_gives_the_experiments_figures(cli, index, scenes, tmp_path, search):
    small = create("dataset", "generated-scenes", train=100, database=200, queries=20)
    data, batch = small.load(), tmp_path / "queries" / "all.jsonl"
    write_photos(batch.parent, data.queries)
    requests = [{"image": f"{scene.name}.png", "ignored": 1} for scene in data.queries]
    requests += [{"text": case.text} for case in data.texts]
    batch.write_text("\n".join(map(json.dumps, requests)))
    flags = ["--codes-only"] * (search == "codes")
    answers = lines(
        cli("search", "--queries", batch, "--index", index, "--top", 200, "--json", *flags)
    )
    by_name = [{name(hit): hit["score"] for hit in answer["results"]} for answer in answers]
    scores = np.array([[found[scene.name] for scene in data.database] for found in by_name])
    truths = {
        "image": (scores[:20], near_layouts(data)),
        "text": (
            scores[20:],
            np.array([[s.name in c.relevant for s in data.database] for c in data.texts]),
        ),
    }
    settings = {
        "dataset": {"name": "generated-scenes", **small.get_params()},
        "pipelines": {"mine": {"extends": "scene-paper", **SMALL_FORESTS}},
        "sweep": {"protocol.query": list(truths)},
        "protocol.search": search,
    }
    results = sketchseek.run("quickstart-scenes", settings=settings)
    for query, truth in truths.items():
        ours = np.nanmean(create("metric", "map").per_query(Rankings(*truth)))
        assert ours == pytest.approx(
            results.value("mine", "mAP", {"protocol.query": query}), abs=0.005
        )


def test_layouts_as_png_and_json(index, scenes, tmp_path):
    photos = PhotoIndex(index)
    Image.fromarray(scenes.database[7].labels()).save(tmp_path / "a.png")
    assert any(h.path.endswith("-7.png") for h in photos.search(layout=tmp_path / "a.png").results)
    house = {"object": "house", "attributes": ["blue"], "box": [0.7, 0.3, 0.95, 0.6]}
    [match] = photos.search(layout={"regions": [house]}).results[0].matches
    assert (match.object, match.attributes, match.box[0] > 0.6) == ("house", ("blue",), True)


def test_a_sketch_is_searched_as_its_category(cli, index, model_path, tmp_path):
    bitmap().save(tmp_path / "a.png")
    for flags in ([], ["--by-shape"]):
        result = cli(
            "search",
            "--sketch=a.png",
            "--index",
            index,
            "--recognizer",
            model_path,
            "--json",
            *flags,
        )
        [answer] = lines(result)
        assert answer["understood"] == "a sketch of house: house"
        assert [hit["matches"][0]["object"] for hit in answer["results"]] == ["house"] * 10


def test_a_category_that_the_photo_model_lacks_names_the_closest(index, recognizer, doodles):
    umbrella = doodles.subset(doodles.labels == "umbrella").sketches[0]
    with pytest.raises(
        InputError, match=r"looks like 'umbrella'.*closest that it has is '(tree|house|car)'"
    ):
        PhotoIndex(index, recognizer).search(sketch=umbrella)


def test_shape_prefers_the_photo_with_the_sketchs_outline(recognizer, tmp_path):
    for file, draw in (("house.png", "polygon"), ("ball.png", "ellipse")):
        image = Image.new("RGB", (200, 200), "skyblue")
        outline = (
            [50, 150, 50, 90, 100, 50, 150, 90, 150, 150]
            if draw == "polygon"
            else [50, 50, 150, 150]
        )
        getattr(ImageDraw.Draw(image), draw)(outline, "red")
        image.save(tmp_path / file)
    turns = np.linspace(0, 2 * np.pi, 50)
    for strokes, best in (
        (HOUSE, "house.png"),
        ([np.c_[np.cos(turns), np.sin(turns)]], "ball.png"),
    ):
        sketch, box = Sketch.from_strokes(strokes), (0.25, 0.25, 0.75, 0.75)
        assert (
            max(tmp_path.iterdir(), key=lambda p: shape_similarity(recognizer, sketch, p, box)).name
            == best
        )


def test_a_bad_line_keeps_its_place_in_a_batch(cli, index, tmp_path):
    (tmp_path / "q.jsonl").write_text(
        '{"text": "a tre"}\n\n{"image": "no.jpg"}\n{"text": "a tree"}\n'
    )
    result = cli("search", "--queries=q.jsonl", "--index", index, "--json")
    found = [(answer["query"], len(answer["results"])) for answer in lines(result)]
    assert (result.exit_code, found) == (1, [("a tre", 0), ("no.jpg", 0), ("a tree", 10)])
    assert "nearest: tree" in result.stderr
    (tmp_path / "q.jsonl").write_text('{"text": "a tree"}\n{"txt": "a tree"}')
    assert "q.jsonl:2: a query needs" in cli("search", "--queries=q.jsonl", "--index", index).stderr


def test_a_hit_for_a_wider_word_is_partial_and_says_so(index):
    photos = PhotoIndex(index)
    answer = photos.search("a taxi")
    assert answer.notes == ["The model does not know 'taxi', so it searched for 'car'."]
    assert {hit.missing for hit in answer.results} == {("taxi",)}
    assert not photos.search("a vehicle").results[0].partial


def test_codes_alone_say_which_colours_they_ignore(index):
    photos = PhotoIndex(index)
    assert "green" in photos.search("a green car", codes_only=True).notes[0]
    assert not photos.search("a green car").notes


def test_table_paths_and_contact_sheet(cli, index, tmp_path):
    table = cli(
        "search", "two", "blue", "houses", "--index", index, "--top=200", "--html=a.html"
    ).stdout
    assert "blue house, blue house" in table
    assert table.index("blue house, blue house") < table.index("next closest")
    page = (tmp_path / "a.html").read_text()
    assert (page.count("<img"), "<i>" in page, 'class="match' in page) == (200, False, True)
    paths = cli("search", "sky", "--index", index, "-0").stdout_bytes.split(b"\0")
    assert [os.access(path, os.R_OK) for path in paths] == [True] * 10 + [False]
    (tmp_path / "mine.html").write_text("mine")
    assert cli("search", "sky", "--index", index, "--html=mine.html").exit_code == 1
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_the_index_command_sums_up(cli, scenes, scene_model, tmp_path):
    (write_photos(tmp_path / "p", scenes.database[:3]) / "bad.jpg").write_text("x")
    said = cli("index", "p", "--index=i", "--model", scene_model).stderr
    assert "bad.jpg: is damaged, or is not a picture" in said
    assert "3 added" in said
    assert "3 unchanged, 1 skipped; 0 decoded" in cli("index", "p", "--index=i").stderr


def test_a_search_by_label_says_when_the_recogniser_doubts_it(index, recognizer, doodles):
    house, own = (
        doodles.subset(doodles.labels == "house").sketches[0],
        PhotoIndex(index, recognizer),
    )
    assert not own.search(sketch=house).notes
    [note] = own.search(sketch=attrs.evolve(house, unevenness=99)).notes
    assert "does not look like a sketch" in note
