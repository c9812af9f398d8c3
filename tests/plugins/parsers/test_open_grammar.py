import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchseek_plugins.parsers.open_grammar import MAX_PHRASES, read


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("A Penguin!", "penguin"),
        ("show me photos of a woman in a red coat", "woman in a red coat"),
        ("a black and white cat and a dog", "black and white cat; dog"),
        ("a car that is red", "red car"),
        ("sky, a sidewalk & a window", "sky; sidewalk; window"),
        ("in the snow", "snow"),
        ("three benches", "3 × bench"),
        ("2 men in hats", "2 × man in hats"),
        ("two buses, two puppies and two cookies", "2 × bus; 2 × puppy; 2 × cookie"),
        ("two wine glasses", "2 × wine glass"),
        ("two sheep or goats", "2 × sheep or goat"),
        ("only one person", "1 × person"),
        ("more than two people", "3 or more × person"),
        ("a flock of geese", "3 or more × goose"),
        ("a horse on the right", "horse (right)"),
        ("the moon in the top-left corner of the photo", "moon (top left)"),
        ("on the left, a horse", "horse (left)"),
        ("a horse in the middle of a field", "horse in the middle of a field"),
        ("a car to the right of a tree", "car; tree; tree left of car"),
        ("a cat is sitting on top of a piano", "cat; piano; cat on piano"),
        ("a cup under a fan and beside a jar", "cup; fan; jar; cup under fan; cup next to jar"),
        ("a dog left of a cat, a bee on the dog", "dog; cat; bee; dog left of cat; bee on dog"),
        ("a boat between two piers", "boat; 2 × pier; boat between pier and pier"),
        ("a fork without a spoon", "fork; no spoon"),
        ("a street with no cars or people", "street; no cars or people"),
        ("a beach but no people, no boats", "beach; no people; no boats"),
        ("photos without people", "no people"),
        ("photos with no people", "no people"),
        ("a cat not on a sofa", "cat; no cat on sofa"),
        ("a cat that is not on the left", "cat; no cat (left)"),
        ("a car that is not red, and a bus", "car; bus; no red car"),
        ("a boat not between a pier and a buoy", "boat; no boat between pier and buoy"),
        ("a cat, not a dog", "cat; no dog"),
        ("not on a sofa", "no sofa"),
        ("a no parking sign", "no parking sign"),
        ("a cat or a dog on a bed", "cat or dog; bed; cat or dog on bed"),
        ("a man riding a horse", "man; horse"),
        ("ein roter Bus im Schnee", "ein roter bus im schnee"),
        ("and", "and"),
        ("a photo", "a photo"),
    ],
)  # fmt: skip
def test_readings(text, understood):
    assert str(read(text)) == understood


def test_the_encoder_gets_every_word_but_those_denied():
    assert read("A man quietly riding a horse").text == "a man quietly riding a horse"
    assert read("a quiet street with no cars, at night").text == "a quiet street, at night"


def test_a_bare_plural_is_also_looked_for_as_one():
    assert read("boats without people").phrases == ["boats", "a boat", "people", "a person"]


def test_sentences_are_told_from_lists():
    for text in (
        "a teddy bear left of two wine glasses",
        "a black and white cat",
        "a tall building",
    ):
        assert not read(text).is_sentence
    for text in (
        "a man riding a horse",
        "a person skating",
        "a cat on a sofa",
        "雪の中を走る茶色い犬",
    ):
        assert read(text).is_sentence


def test_a_long_text_keeps_its_structure():
    names = [f"thing{n}" for n in range(MAX_PHRASES)]
    text = f"{', '.join(names)}, two cats, a dog left of a tree, no car"
    structure = "2 × cat; dog; tree; dog left of tree; no car"
    assert str(read(text)) == "; ".join([*names, structure])
    assert str(read(f"a man riding a horse, {text}")) == structure


WORDS = "a the two 0 99 cat cats red and or , no without on left of between is at top only s ¿ 犬"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12).map(" ".join))
def test_nothing_is_refused(text):
    reading = read(text)
    assert reading.text or reading.excluded
    assert all(phrase.strip() for phrase in reading.phrases)
    assert all(link.first != link.second for link in reading.links)
    assert str(reading)
