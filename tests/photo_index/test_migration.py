"""From format 1 to format 2."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

import sketchseek
from sketchseek import PhotoIndex, PhotoIndexError
from sketchseek.photo_index import encoding
from tests.photo_index.libraries import contents_of, photo
from tests.readers.test_photo_kinds import XMP
from tests.released.answers import FORMAT_1


@pytest.fixture
def old(library, index, monkeypatch):
    """An index of format 1 whose ledger lists the library, where 1.jpg is a copy of 0.jpg."""
    shutil.copytree(FORMAT_1 / "indexes" / "bits", index)
    shutil.copytree(FORMAT_1 / "photos", library)
    shutil.copy(library / "0.jpg", library / "1.jpg")
    photo(library / "2.jpg", taken="2001:02:03 04:05:06", xmp=XMP)
    with closing(sqlite3.connect(index / "data-1" / "photos.sqlite")) as ledger, ledger:
        digests = {}
        for slot, path, digest in ledger.execute(
            "SELECT slot, path, digest FROM photos"
        ).fetchall():
            file = library / Path(os.fsdecode(path)).name
            digest = digests.setdefault(file.read_bytes(), digest)
            row = bytes(file), file.stat().st_size, file.stat().st_mtime_ns, digest, slot
            ledger.execute(
                "UPDATE photos SET (path, size, modified, digest) = (?, ?, ?, ?) WHERE slot = ?",
                row,
            )
    monkeypatch.setattr(encoding, "decode_photo", None)  # so that decoding would fail
    return index


def scores(index):
    hits = sketchseek.search("a red car", index=index, top=99).results
    return {Path(hit.path).name: hit.score for hit in hits if not hit.path.endswith("/1.jpg")}


def test_only_index_and_forget_write_to_format_1(old, library):
    before, photos = contents_of(old), PhotoIndex(old)
    assert len(photos.search("a car", within=library, top=99).results) == 16
    with pytest.raises(PhotoIndexError, match="has no dates yet"):
        photos.search("a car", after="2000")
    found = sketchseek.info(old, check=True)
    assert (found.format_version, found.folders, found.problems) == (1, {str(library): 16}, [])
    with pytest.raises(sketchseek.InputError):
        sketchseek.forget(library / "nowhere", index=old)
    assert contents_of(old) == before
    assert (sketchseek.forget(library, index=old), len(photos)) == (16, 0)


def test_it_gains_dates_keywords_and_copies_with_no_photo_decoded(old, library):
    before, photos = scores(old), PhotoIndex(old)
    (old / "data-1" / "notes.txt").write_text("mine")
    done = sketchseek.index(library, index=old)
    assert (done.unchanged, done.total, scores(old)) == (16, 15, before)
    [hit] = photos.search("a car", before="2002").results
    assert (hit.date, photos.search("frost").results[0].path) == (
        datetime(2001, 2, 3, 4, 5, 6),
        hit.path,
    )
    assert [path.name for path in (old / "data-1").iterdir()] == ["notes.txt"]


def test_a_search_says_when_dates_are_still_to_be_read(old, library, tmp_path):
    (tmp_path / "other").mkdir()
    (library / "3.jpg").rename(tmp_path / "other" / "3.jpg")
    library.rename(tmp_path / "in a drawer")
    sketchseek.index(tmp_path / "other", index=old)
    assert (
        "still have their file's date"
        in sketchseek.search("a car", index=old, after="2000").notes[0]
    )


def test_a_crash_at_any_step_loses_nothing(old, library, tmp_path, monkeypatch):
    """What is on the disk before each call that makes a change durable is what a crash leaves."""
    expected, crashes, numbers = scores(old), [], itertools.count()

    def after_a_copy(call):
        def wrapped(*arguments, **options):
            with monkeypatch.context() as patch:
                patch.setattr(shutil, "copystat", lambda *_, **__: None)
                crashes.append(shutil.copytree(old, tmp_path / f"crash-{next(numbers)}"))
            return call(*arguments, **options)

        return wrapped

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        sketchseek.index(library, index=old)
    assert {sketchseek.info(crash).format_version for crash in crashes} == {1, 2}
    for crash in crashes:
        assert scores(crash) == expected
        assert (sketchseek.index(library, index=crash).total, scores(crash)) == (15, expected)
        assert [path.name for path in crash.glob("data-*")] == [p.name for p in old.glob("data-*")]
