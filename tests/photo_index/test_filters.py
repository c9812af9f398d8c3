"""Folders, dates and names in a search."""

import json
import os
import shutil
from datetime import date, datetime
from pathlib import Path

import pytest

import sketchseek
from sketchseek import ConfigError, InputError, PhotoIndex
from tests.photo_index.libraries import link, palette_model, photo
from tests.readers.test_photo_kinds import XMP


def stems(answer, partial=None):
    return [Path(hit.path).stem for hit in answer.results if partial in (None, hit.partial)]


@pytest.fixture
def trips(update, library, index):
    photo(library / "2019 Lisbon" / "l1.jpg", "tram", "2019:06:30 23:59:59", shade=-20)
    photo(library / "2019 Lisbon" / "day 2" / "l2.jpg", "tram", "2019:07:01 00:00:00", shade=-40)
    photo(library / "2019 Lisbon" / "l3.jpg", "sea", "2019:07:02 12:00:00")
    photo(library / "2020 Oslo" / "o1.jpg", "tram", "2020:01:01 00:00:00")
    undated = photo(library / "2020 Oslo" / "o2.png", "tram", shade=20)
    os.utime(undated, (0, datetime(2018, 5, 5).timestamp()))
    link(library / "best" / "linked.png", undated)
    photo(library / "tagged.jpg", taken="2021:01:01 00:00:00", xmp=XMP)
    update()
    return PhotoIndex(index)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"after": "2019", "before": "2020"}, "l1 l2 l3"),
        ({"after": "2019-07", "before": date(2020, 1, 2)}, "l2 l3 o1"),
        ({"before": "2019/7/1"}, "l1 o2"),
        ({"after": "2019-07-02T12:00:01"}, "o1 tagged"),
        ({"after": "2030"}, ""),
        ({"within": "2019 Lisbon"}, "l1 l2 l3"),
        ({"within": ["2019 Lisbon/day 2", "best"]}, "l2 linked"),
        ({"within": "2020 Oslo", "after": "2019"}, "o1"),
    ],
)
def test_filters_select_just_their_photos(trips, options, expected):
    answer = trips.search("tram", **options)
    assert (sorted(stems(answer)), answer.searched) == (expected.split(), len(expected.split()))


def test_filters_apply_before_the_shortlist(trips, library):
    trips.model.steps["search"].shortlist = 1
    assert stems(trips.search("sea", within=library / "2020 Oslo", top=1))[0] in ("o1", "o2")
    assert trips.search("tram", within=library / "2019 Lisbon", top=1).results[0].score > 0.5


def test_bad_filters_are_named(trips):
    with pytest.raises(ConfigError, match="'01/02/2024' is no date; write the year first"):
        trips.search("tram", after="01/02/2024")
    with pytest.raises(ConfigError, match="stands for its start"):
        trips.search("tram", after="2019", before="2019")
    with pytest.raises(InputError, match="2019: the index has no photo there"):
        trips.search_many([{"text": "tram"}], within="2019")


def test_by_date_the_newest_matches_lead(trips, library):
    answer = trips.search("tram", sort="date")
    assert (stems(answer)[:4], stems(answer, True)) == (["o1", "l2", "l1", "o2"], stems(answer)[4:])
    assert stems(trips.search("tram", sort="date", top=2)) == ["o1", "l2"]
    # An example has no matches to tell apart, so its best results are ordered.
    example = library / "2020 Oslo" / "o2.png"
    assert stems(trips.search(image=example, sort="date", top=2)) == ["o1", "o2"]


def test_the_command_line_filters_and_gives_dates_and_copies(trips, cli, index, library):
    flags = ["--in", library / "2020 Oslo", "--before=2021", "--after=2018", "--sort=date"]
    hits = json.loads(cli("search", "tram", "--index", index, "--json", *flags).stdout)["results"]
    assert [(hit["date"], hit["copies"]) for hit in hits] == [
        ("2020-01-01T00:00:00", []),
        ("2018-05-05T00:00:00", [str(library / "best" / "linked.png")]),
    ]
    assert cli("search", "frost", "--index", index).exit_code == 0
    assert "unknown word" in cli("search", "frost", "--index", index, "--no-names").stderr


@pytest.mark.parametrize("is_open", [False, True])
def test_names_and_keywords_answer_what_the_model_cannot_see(trips, library, tmp_path, is_open):
    model = palette_model(tmp_path / "other.model", is_open=is_open)
    sketchseek.index(library, index=tmp_path / "other", model=model)
    photos = PhotoIndex(tmp_path / "other")
    for text in ("lisbon tram", "Trams in LISBON", "2019 lisbon tram"):
        answer = photos.search(text)
        assert (stems(answer)[:2], answer.results[0].partial) == (["l1", "l2"], False)
        assert "lisbon" in answer.results[0].named
        assert "l3" in stems(answer, partial=True)
        scores = [hit.score for hit in answer.results]
        assert scores == sorted(scores, reverse=True)
    for text, expected in {
        "frost": "tagged",
        "zurich": "tagged",
        "L3.jpg": "l3",
        "linked": "o2",
    }.items():
        assert stems(photos.search(text), partial=False) == [expected]
    assert stems(photos.search("lisbon", after="2019-07-02"), partial=False) == ["l3"]


def test_names_push_out_no_photo_that_shows_the_thing(trips, update, library):
    for number in range(9):
        photo(library / "Trams" / f"tram {number}.png")
    update()
    plain, named = trips.search("tram", names=False), trips.search("tram")
    assert named.results[:4] == plain.results[:4]
    assert [hit.named for hit in named.results[4:]] == [("tram",)] * 6


def test_names_leave_room_for_a_near_miss(trips, update, library):
    for number in range(9):
        photo(library / "Trams" / f"{number}.png")
    photo(library / "dim.png", "tram", shade=-105)
    update()
    assert stems(trips.search("tram"), partial=True) == ["dim"]


def test_a_match_that_its_name_bears_out_rises(trips, update, library):
    photo(library / "tram.png", "tram", shade=-10)
    update()
    assert stems(trips.search("tram", names=False))[:3] == ["o2", "o1", "tram"]
    assert stems(trips.search("tram"))[:3] == ["tram", "o2", "o1"]


def test_a_name_does_not_stand_in_for_what_is_negated_or_unknown(trips):
    for text in ("tram without lisbon", "tram -lisbon", "lisbon zebra", "tram left of lisbon"):
        with pytest.raises(InputError, match="unknown word"):
            trips.search(text)


def test_a_model_that_tells_no_matches_takes_turns_with_names(trips, library, tmp_path):
    model = palette_model(tmp_path / "other.model", is_open=True, judges=False)
    sketchseek.index(library, index=tmp_path / "other", model=model)
    assert stems(sketchseek.search("l3", index=tmp_path / "other", top=2))[1] == "l3"


def test_names_follow_a_renamed_folder_and_stop_at_the_library(trips, update, library):
    shutil.move(library / "2019 Lisbon", library / "PortoTrip2019")
    update()
    assert sorted(stems(trips.search("porto"))) == ["l1", "l2", "l3"]
    for word in ("lisbon", library.parent.name):
        with pytest.raises(InputError):
            trips.search(word)


def test_a_malformed_line_costs_only_itself(trips, cli, index, tmp_path):
    bad = [b"{text: tram}", b"[]", b'{"txt": 1}', b'{"text": "caf\xe9"}', b'{"text": 5}']
    bad += [b'{"image": "~nobody/a\\u0000"}', b'{"image": [1]}', b'{"text": "\\ud800"}']
    (tmp_path / "q.jsonl").write_bytes(b"\n".join([*bad, b'{"text": "tram"}']))
    result = cli("search", "--queries=q.jsonl", "--index", index, "--json")
    answers = list(map(json.loads, result.stdout.splitlines()))
    assert (result.exit_code, ["error" in a for a in answers]) == (1, [True] * len(bad) + [False])
    assert "q.jsonl:4: is not UTF-8" in answers[3]["error"]
