"""An index of format 2, frozen as it was first written. ``write`` shows how."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

import sketchseek
from tests.released.answers import FORMAT_1, searches
from tests.released.test_format_1 import EXPECTED, assert_same_searches

FORMAT_2 = FORMAT_1.with_name("format-2")
MODEL = FORMAT_1 / "models" / "scene-paper.model"


@pytest.fixture
def index(tmp_path):
    shutil.copy(MODEL, shutil.copytree(FORMAT_2, tmp_path / "index") / "model")
    return tmp_path / "index"


def test_it_answers_as_it_did(index):
    assert sketchseek.info(index, check=True).problems == []
    assert_same_searches(searches(index), EXPECTED["scene-paper"])
    [hit] = sketchseek.search("lisbon", index=index, within="/photos", before="2002").results
    assert (hit.path, hit.copies) == ("/photos/3.jpg", ("/photos/2019 Lisbon/tram.jpg",))
    assert hit.date == datetime(2001, 2, 3, 4, 5, 6)
    assert sketchseek.search("tram", index=index).results[0].id == hit.id


def test_it_is_updated_with_no_photo_decoded_again(index):
    done = sketchseek.index(FORMAT_1 / "photos", index=index)
    assert (done.moved, done.removed, done.decoded, done.total) == (16, 1, 0, 16)
    assert sketchseek.info(index).excludes == ["*.gif"]


def write(scratch, out):
    """The model is left out, and the library's path becomes /photos."""
    photos = shutil.copytree(FORMAT_1 / "photos", Path(scratch).resolve() / "photos")
    (photos / "2019 Lisbon").mkdir()
    shutil.copy(photos / "3.jpg", photos / "2019 Lisbon" / "tram.jpg")
    os.utime(photos / "3.jpg", (0, datetime(2001, 2, 3, 4, 5, 6).timestamp()))
    sketchseek.index(photos, index=out, model=MODEL, exclude="*.gif")
    (out / "model").unlink()
    with closing(sqlite3.connect(next(out.glob("*/photos.sqlite")), autocommit=True)) as ledger:
        for table in ("folders", "roots"):
            ledger.execute(
                f"UPDATE {table} SET path = substr(path, ?)", [len(bytes(photos.parent)) + 1]
            )
        ledger.executescript("DELETE FROM mounts; UPDATE folders SET inode = NULL; VACUUM")
