import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchseek import InputError, Relation, Spatial, TextQuery, Thing, Vocabulary, create
from sketchseek_plugins.parsers.n_best import FORBIDDEN, n_best

NAMES = Vocabulary(
    ["car", "tree", "sky", "person", "bus", "potted plant", "orange", "sheep", "road", "no"],
    ["red", "yellow", "grey", "striped", "orange"],
)


def parse(text, names=NAMES):
    return create("converter", "text2semantic").parse(text, names)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("red car to the left of a yellow car", "red car left of yellow car"),
        ("  A RED Car, to the RIGHT of the yellow car!! ", "yellow car left of red car"),
        ("“Sky” above trees.", "sky above tree 1; sky above tree 2"),
        ("three people and 2 buses", "person 1; person 2; person 3; bus 1; bus 2"),
        ("sky, a tree, and a gray automobile", "sky; tree; grey car"),
        ("a car left of a tree left of a bus", "car left of tree; tree left of bus"),
        ("a car left of a tree and below the sky", "car left of tree; sky above car"),
        ("a car on a street and a man under a tree", "car on road; person under tree"),
        ("a car next to a car", "car 1 next to car 2"),
        ("a tree between a car and a bus", "tree between car and bus"),
        ("a person between two cars", "person between car 1 and car 2"),
        (
            "a red and yellow, striped bus beside a potted-plant",
            "red yellow striped bus next to potted plant",
        ),
        ("a car that is red which is left of a tree", "red car left of tree"),
        ("a car and a tree. The car is left of the tree", "car left of tree"),
        ("an orange on an orange car", "orange on orange car"),
        ("photos of two sheep", "sheep 1; sheep 2"),
        ("a no", "no"),
    ],
)
def test_queries_are_understood(text, meaning):
    assert str(parse(text)) == meaning


EVERYDAY = Vocabulary(
    ["person", "dog", "hot dog", "cat", "horse", "bear", "teddy bear", "bird", "couch", "umbrella",
     "boat", "sea", "car", "truck", "building", "dining table", "cell phone", "sports ball", "cup",
     "refrigerator", "orange", "banana", "skis", "wine glass", "potted plant", "traffic light",
     "mouse", "airplane", "bus"],
    ["white", "red", "orange"],
)  # fmt: skip


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a dog sleeping on a sofa", "dog on couch"),
        ("a man with an umbrella", "person; umbrella"),
        ("a person riding a horse", "person on horse"),
        ("boats in the sea", "boat 1; boat 2; sea"),
        ("a car parked in front of a building", "car; building"),
        ("a cat behind a plant left of a fridge", "potted plant left of refrigerator; cat"),
        ("kids playing with a ball", "person 1; person 2; sports ball"),
        ("a phone on a table", "cell phone on dining table"),
        ("a woman sitting at a table", "person next to dining table"),
        ("two hotdogs and a dog", "hot dog 1; hot dog 2; dog"),
        ("a bear next to a teddy", "bear next to teddy bear"),
        ("an orange and a banana", "orange; banana"),
        ("an orange and white cat", "orange white cat"),
        ("oranges", "orange 1; orange 2"),
        ("a girl on a pair of skis", "person on skis"),
        ("a pair of wine glasses", "wine glass 1; wine glass 2"),
        (
            "a jet flying over red traffic lights",
            "airplane above red traffic light 1; airplane above red traffic light 2",
        ),
    ],
)
def test_everyday_wording_finds_everyday_objects(text, meaning):
    assert str(parse(text, EVERYDAY)) == meaning


def test_categories_of_sketches_find_their_objects():
    objects = {
        "teddy-bear": "teddy bear", "bear (animal)": "bear", "car (sedan)": "car", "suv": "car",
        "wineglass": "wine glass", "mug": "cup", "beer-mug": "cup", "hot-dog": "hot dog",
        "pickup truck": "truck", "computer-mouse": "mouse", "person walking": "person",
        "flying bird": "bird", "speed-boat": "boat", "house": "building", "table": "dining table",
    }  # fmt: skip
    assert {name: parse(name, EVERYDAY).things[0].object for name in objects} == objects


def test_a_sketched_animal_is_not_a_computer_mouse():
    semantic = create("representation", "semantic").with_steps(
        text=create("converter", "text2semantic")
    )
    semantic.vocabulary_ = EVERYDAY
    assert semantic.object_for("computer-mouse") == "mouse"
    assert semantic.object_for("mouse (animal)") is None


@pytest.mark.parametrize("text", ["sky -sea", "-sea sky", "sky, −sea", "sky !sea", 'sky -"sea"'])
def test_a_minus_is_never_read_as_a_plus(text):
    with pytest.raises(InputError, match="is not supported"):
        parse(text, Vocabulary(["sea", "sky"]))


@pytest.mark.parametrize("text", ["sky - sea", "sky-sea", "sky, sea!"])
def test_a_dash_between_words_only_separates_them(text):
    assert str(parse(text, Vocabulary(["sea", "sky"]))) == "sky; sea"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a penguin", [("penguin", "bird", False)]),
        ("two bats", [("bat", "baseball bat", False)]),
        ("churches and women", [("church", "building", False), ("woman", "person", False)]),
        ("a vehicle", [("vehicle", "car", True)]),
        ("birds, people and an automobile", []),
    ],
)
def test_a_word_that_is_searched_as_another_is_recorded(text, found):
    names = Vocabulary(["baseball bat", "bird", "building", "car", "person"])
    assert [(s.word, s.object, s.is_instance) for s in parse(text, names).substitutions] == found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a yelow car near a tre", r"'yelow' \(nearest: yellow.*'tre' \(nearest: tree"),
        ("a car 车", "unknown word '车'"),
        ("a car 🚗", "unknown word '🚗'"),
        ("2.5 cars", "unknown word '2.5'"),
        ("", "expected an object"),
        ("red", "expected an object after 'red'"),
        ("a car left of", "expected an object after 'left of'"),
        ("a car between a tree", "other side of 'between'"),
        ("a car without a tree", "'without' is not supported"),
        ("0 cars", "count of 0"),
        ("999999 cars", "limit of 16"),
        ("car " * 300, "limit is 1,000"),
        ("a car left of a tree and right of the tree", "contradict"),
        ("a car above a tree above a bus on the car", "contradict"),
    ],
)
def test_what_is_not_understood_is_never_dropped(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


WORDS = """a the two 3 red orange car trees left of on between and with that is , . another zzz
in riding sitting pair ² ٣ 1.5"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=20))
def test_any_text_gives_a_query_or_our_own_error(text):
    try:
        assert parse(text).things
    except InputError as error:
        assert str(error)


def obeys(kind, a, b):
    """The relations in plain words, on boxes ``x0, y0, x1, y1``."""
    (ax, ay), (bx, by) = (a[:2] + a[2:4]) / 2, (b[:2] + b[2:4]) / 2
    return {
        Spatial.LEFT_OF: ax < bx,
        Spatial.ABOVE: ay < by,
        Spatial.ON: ay < by and b[0] < ax < b[2] and a[3] > b[1] - 0.05,
        Spatial.UNDER: ay > by and a[0] < b[2] and b[0] < a[2],
        Spatial.NEXT_TO: a[1] < b[3] and b[1] < a[3] and max(a[0] - b[2], b[0] - a[2]) < 0.1,
    }[kind]


@st.composite
def queries(draw):
    objects = st.sampled_from(["car", "house", "tree", "sky", "road"])
    things = draw(st.lists(st.builds(Thing, objects), min_size=2, max_size=6))
    # Each thing relates to an earlier one, so the query can always be met.
    relations = [
        Relation(
            draw(st.sampled_from(Spatial)), *draw(st.permutations([n, draw(st.integers(0, n - 1))]))
        )
        for n in range(1, len(things))
    ]
    return TextQuery(tuple(things), tuple(relations))


@given(queries())
def test_every_generated_layout_obeys_its_query(retriever, query):
    layouts = retriever.steps["text"].boxes(query)
    assert layouts.min() >= 0
    assert layouts.max() <= 1
    for boxes in layouts:
        assert all(obeys(r.kind, boxes[r.first], boxes[r.second]) for r in query.relations)


def test_between_and_the_longest_chain_are_laid_out(retriever):
    converter = retriever.steps["text"]
    for middle, first, second in converter.boxes(
        retriever.representation.parse("a tree between two houses")
    ):
        assert ((first[4:] - middle[4:]) * (second[4:] - middle[4:]) < 0).any()
    chain = converter.boxes(retriever.representation.parse(" left of ".join(["sky"] * 16)), 2)
    assert (np.diff(chain[..., 4]) > 0).all()


def test_layouts_are_seeded_diverse_likely_and_painted(retriever):
    query = retriever.representation.parse("red car to the left of a yellow car")
    converter, names = retriever.steps["text"], retriever.representation.coded_
    boxes = converter.boxes(query)
    np.testing.assert_array_equal(boxes, converter.boxes(query))
    assert len(np.unique(boxes.round(2), axis=0)) == 25
    assert (boxes[0, :, 5] > 0.7).all()  # cars are on the road
    for layout in converter.convert(query):
        red, yellow = (layout.attribute_masks[names.attributes.index(c)] for c in ("red", "yellow"))
        np.testing.assert_allclose(
            red + yellow, layout.masks[names.objects.index("car")], atol=1e-6
        )
        assert np.nonzero(red)[1].mean() < np.nonzero(yellow)[1].mean()


@given(st.integers(0, 999))
def test_n_best_is_greedy_suppression_over_all_choices(seed):
    rng = np.random.default_rng(seed)
    unary, table = rng.normal(size=(2, 9)).astype("f"), rng.normal(size=(9, 9)).astype("f")
    table[rng.random((9, 9)) < 0.3] = FORBIDDEN
    near = np.abs(np.arange(9)[:, None] - np.arange(9)) <= 1
    scores, expected = unary[0][:, None] + unary[1] + table, []
    for a, b in zip(*np.unravel_index(np.argsort(-scores, axis=None), (9, 9)), strict=True):
        if table[a, b] > FORBIDDEN and not any(near[a, c] and near[b, d] for c, d in expected):
            expected.append([a, b])
    pairwise = np.array([[0 * table, table], [table.T, 0 * table]])
    assert [c.tolist() for _, c in n_best(unary, pairwise, np.array([near, near]))] == expected
