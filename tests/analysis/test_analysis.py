import csv

import numpy as np
import pytest

import sketchseek
from sketchseek import InputError, Sketch, SketchSet
from sketchseek.analysis.clusters import study
from sketchseek.analysis.people import read_answers, study_people
from sketchseek.analysis.strokes import study_strokes
from sketchseek.readers.source import File
from tests.conftest import SMALL
from tests.drawings import HOUSE, write_folder

METHODS = sketchseek.create("clusterer", "mean-shift"), sketchseek.create("projection", "tsne")
NAMED = SketchSet(
    [Sketch.from_strokes(HOUSE, name) for name in ("set/no/1.png", "set/no/2.png", "set/tv/1.png")],
    ["no", "no", "tv"],
)


def blobs(sizes, spreads, length=30):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(groups), length)) * np.array(spreads)[groups, None]
    return 3 * rng.normal(size=(len(sizes), length))[groups] + noise, groups


def test_the_iconic_sketch_is_the_one_nearest_its_clusters_mean():
    points, groups = blobs([40, 30], [1, 1])
    points[7], points[55] = points[groups == 0].mean(0), points[groups == 1].mean(0)
    category = study("a", np.arange(100, 170), points, *METHODS)
    assert category.iconic.tolist() == [107, 155]
    nearest = np.linalg.norm(category.places[:, None] - category.places, axis=2).argsort()[:, 1]
    np.testing.assert_array_equal(groups[nearest], groups)


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_category_of_copies_is_one_cluster(count):
    category = study("a", np.arange(count), np.ones((count, 4)), *METHODS)
    assert (category.iconic.tolist(), category.places.tolist()) == ([0], [[0.5, 0.5]] * count)


def test_stroke_lengths_are_followed_over_time(recognizer, doodles):
    sketch = Sketch.from_strokes([[(0, 0), (100, 0)], [(0, 9), (25, 9)]])
    found = study_strokes([sketch], recognizer, doodles)
    np.testing.assert_allclose(found.lengths, [1] * 5 + [0.25] * 5, atol=1e-3)
    assert found.by_share[0.2] < found.by_share[1.0] == found.by_scribbles[0]
    assert found.by_scribbles[8] < found.by_scribbles[0]


def test_confusions_count_each_answer():
    truths, human, machine = map(np.array, (list("aaab"), list("aabb"), list("aaaa")))
    found = study_people(np.array(["a", "b"]), truths, human, machine)
    assert (found.human_accuracy, found.machine_accuracy) == (0.75, 0.75)
    np.testing.assert_allclose(found.human - found.machine, [[-1 / 3, 1 / 3], [-1, 1]])


@pytest.mark.parametrize(
    "content",
    [
        b"sketch,answer\nno/1.png,tv\n2,no\n",
        b'\xef\xbb\xbfWho; Answer ;SKETCH\r\nx;TV;no\\1.svg\r\n\r\ny; "no";2.png\r\n;;\r\n',
        b"Study one\n\nsketch\tanswer\nset/no/1\ttv\nsketch\tanswer\n2\tno",
    ],
)
def test_answers_are_read_as_spreadsheets_save_them(content, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    positions, answers = read_answers(File.at(tmp_path / "a.csv"), NAMED)
    assert (positions.tolist(), answers.tolist()) == ([0, 1], ["tv", "no"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sketch,answer\n1,tv", r"a\.csv:2: '1' names several"),
        ("sketch,answer\n9,tv", r"a\.csv:2: '9' is not in the data"),
        ("sketch,answer\n2,tvv", r"a\.csv:2: .*mean 'tv'"),
        ("sketch,answer\n", "has no answers"),
        ("2,tv", "needs a header"),
    ],
)
def test_faulty_answers_are_named(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_answers(File.at(tmp_path / "a.csv"), NAMED)


def test_the_command_studies_bitmaps_beside_answers(cli, doodles, tmp_path):
    write_folder(tmp_path / "set", doodles)
    rows = [f"{n},{label if n % 4 else 'star'}" for n, label in enumerate(doodles.labels)]
    (tmp_path / "a.csv").write_text("\n".join(["sketch,answer", *rows]))
    settings = [f"--set={key}={value}" for key, value in SMALL.items()]
    result = cli("analyze", "set", "--answers", "a.csv", "--out", "out", *settings)
    right = np.mean((np.arange(len(doodles)) % 4 > 0) | (doodles.labels == "star"))
    assert f"People are right in {right:.1%}" in result.stdout
    assert "Strokes are not studied" in result.stdout
    with (tmp_path / "out" / "clusters.csv").open(encoding="utf-8-sig") as file:
        iconic = {row["category"] for row in csv.DictReader(file) if row["iconic"] == "1"}
    page = (tmp_path / "out" / "analysis.html").read_text("utf-8")
    assert iconic == set(doodles.labels)
    assert page.count("The map of") == len(iconic)


def test_strokes_are_studied_where_they_have_an_order(tmp_path):
    settings = SMALL | {"dataset.per_class": 6}
    found = sketchseek.analyze("generated-sketches", out=tmp_path / "out", settings=settings)
    assert found.strokes.tested == len(found.data) // 3
    assert "Stroke order" in (tmp_path / "out" / "analysis.html").read_text("utf-8")


@pytest.mark.parametrize(("stored", "typed"), [("e\u0301", "\xe9"), ("\xe9", "e\u0301")])
def test_accents_match_however_they_are_stored(stored, typed, tmp_path):
    data = SketchSet([Sketch.from_strokes(HOUSE, f"{stored}/1.png")], [stored])
    (tmp_path / "a.csv").write_text(f"sketch,answer\n{typed}/1,{typed}", "utf-8")
    assert read_answers(File.at(tmp_path / "a.csv"), data)[1].tolist() == [stored]
