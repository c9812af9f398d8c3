"""An index loses nothing of a user's or its own, and never ranks from damaged data."""

import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import sketchseek
from sketchseek import PhotoIndex, PhotoIndexError
from tests.released.answers import FORMAT_1

MODEL = FORMAT_1 / "models" / "scene-paper.model"


@pytest.fixture
def update(library, index):
    shutil.copytree(FORMAT_1 / "photos", library)
    return lambda folder=library: sketchseek.index(folder, index=index, model=MODEL)


def ranking(photos):
    photos = photos if isinstance(photos, PhotoIndex) else PhotoIndex(photos)
    return [(hit.path, hit.score) for hit in photos.search("a red car", top=99).results]


def data_file(index, name):
    return min(index.glob(f"data-*/{name}*"), key=lambda path: path.suffix == ".checksums")


def add_photo(library):
    Image.new("RGB", (64, 64), "red").save(library / "new.png")


@pytest.mark.parametrize("name", ["data-2023", "data-2"])
def test_a_users_folder_inside_the_index_is_left_alone(update, library, index, name):
    update()
    mine = shutil.copytree(library, index / name)
    (mine / "records").write_text("mine")
    update(mine)
    update()
    assert len(list(mine.iterdir())) == 17


def test_a_lost_manifest_is_restored_with_every_entry(update, index):
    update()
    before = ranking(index)
    (index / "index.json").unlink()
    assert (update().decoded, ranking(index)) == (0, before)


def test_a_lost_manifest_of_format_1_wipes_nothing(update, index):
    shutil.copytree(FORMAT_1 / "indexes" / "bits", index)
    (index / "index.json").unlink()
    before = {path: path.read_bytes() for path in index.rglob("*") if path.is_file()}
    with pytest.raises(PhotoIndexError, match=r"has lost its index\.json"):
        update()
    assert before == {path: path.read_bytes() for path in index.rglob("*") if path.is_file()}


def test_a_stray_lock_does_not_make_a_folder_ours(update, index):
    index.mkdir()
    (index / "writer.lock").touch()
    (index / "model").write_text("mine")
    with pytest.raises(PhotoIndexError, match="holds other files"):
        update()
    assert (index / "model").read_text() == "mine"


def test_codes_cut_short_are_refused_by_an_open_index_and_by_the_next_update(update, index):
    update()
    photos, codes = PhotoIndex(index), data_file(index, "codes")
    ranking(photos)
    os.truncate(codes, codes.stat().st_size - 2000)
    for attempt in (lambda: ranking(photos), update):
        with pytest.raises(PhotoIndexError, match="cut short"):
            attempt()


@pytest.mark.parametrize("name", ["codes", "records", "surprisals"])
@pytest.mark.parametrize("damage", ["zeroed", "one bit"])
def test_a_damaged_column_is_never_ranked_or_signed_anew(update, library, index, name, damage):
    update()
    photos, path = PhotoIndex(index), data_file(index, name)
    ranking(photos)
    content = np.fromfile(path, np.uint8)
    content[0] ^= 1
    with path.open("r+b") as file:
        file.write(bytes(content * (damage != "zeroed")))
    add_photo(library)
    for attempt in (lambda: ranking(photos), lambda: ranking(index), update):
        with pytest.raises(PhotoIndexError, match=f"{name}.*is damaged"):
            attempt()
    [problem] = sketchseek.info(index, check=True).problems
    assert path.name in problem


def test_damaged_flags_are_noticed(update, index, cli):
    update()
    with closing(sqlite3.connect(data_file(index, "photos.sqlite"))) as ledger, ledger:
        ledger.execute("UPDATE arrays SET data = zeroblob(length(data)) WHERE name = 'live'")
    with pytest.raises(PhotoIndexError, match="is damaged"):
        ranking(index)
    assert cli("info", "--index", index, "--check").exit_code == 1


def test_a_manifest_cannot_name_a_file_outside(update, index):
    update()
    manifest = index / "index.json"
    manifest.write_text(manifest.read_text().replace('"records"', '"../../records"'))
    with pytest.raises(PhotoIndexError, match="is damaged or is not ours"):
        update()
