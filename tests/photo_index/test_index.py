import json
import os
import shutil
import threading
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import sketchseek
from sketchseek import InputError, PhotoIndex, PhotoIndexError
from sketchseek.codes.planes import BLOCK
from sketchseek.photo_index.database import Photo, PhotoFile
from sketchseek.photo_index.folder import IndexFolder, writer_lock
from sketchseek.photo_index.ledger import Ledger
from tests.drawings import write_photos


@pytest.fixture
def photos(scenes, tmp_path):
    return write_photos(tmp_path / "photos", scenes.database[:12])


@pytest.fixture
def update(photos, scene_model, tmp_path):
    def update(folder=photos, index="index", **options):
        return sketchseek.index(folder, index=tmp_path / index, **{"model": scene_model} | options)

    return update


def contents(path):
    """Every photo with its score for one query, which depends on its whole entry."""
    index = PhotoIndex(path)
    answers = (
        index.search("a red car", top=999, codes_only=only).results for only in (False, True)
    )
    return [{hit.path: hit.score for hit in hits} for hits in answers]


def counts(summary):
    return summary.added, summary.changed, summary.moved, summary.removed, summary.decoded


def test_only_what_changed_is_handled_and_the_result_equals_a_fresh_index(
    update, photos, scenes, tmp_path
):
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in photos.iterdir()}
    assert counts(update()) == (12, 0, 0, 0, 12)
    assert before == {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in photos.iterdir()
    }
    assert counts(update(model=None)) == (0, 0, 0, 0, 0)

    write_photos(photos / "new", scenes.database[20:22])
    Image.fromarray(scenes.database[30].photo()).save(photos / "database-0.png")
    (photos / "database-1.png").rename(photos / "new" / "renamed.png")
    (photos / "database-2.png").unlink()
    os.utime(photos / "database-3.png", (1, 1))
    (photos / "database-4.png").replace(photos / "database-5.png")
    summary = update()
    assert (counts(summary), summary.total) == ((2, 1, 2, 1, 3), 12)
    update(index="fresh")
    assert contents(tmp_path / "index") == contents(tmp_path / "fresh")


def test_a_moved_collection_is_not_decoded_again_and_other_folders_stay(
    update, photos, scenes, tmp_path
):
    update()
    update(write_photos(tmp_path / "photos 2", scenes.database[20:23]))
    assert update().total == 15
    summary = update(photos.rename(tmp_path / "elsewhere"))
    assert (counts(summary), summary.total) == ((0, 0, 12, 0, 0), 15)


def test_many_copies_of_one_photo_move_with_few_checks(update, photos, monkeypatch):
    (photos / "a").mkdir()
    for number in range(40):
        shutil.copy(photos / "database-0.png", photos / "a" / f"{number}.png")
    update()
    (photos / "a").rename(photos / "b")
    assert counts(update()) == (0, 0, 40, 0, 0)
    checks, lexists = [], os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: checks.append(path) or lexists(path))
    assert counts(update(photos.rename(photos.with_name("moved")))) == (0, 0, 52, 0, 0)
    assert len(checks) < 104


def test_an_unplugged_or_empty_folder_never_empties_the_index(update, photos, tmp_path):
    update()
    shutil.rmtree(photos)
    with pytest.raises(InputError, match="no such folder"):
        update()
    photos.mkdir()
    with pytest.raises(InputError, match="holds no photos"):
        update()
    assert len(PhotoIndex(tmp_path / "index")) == 12


def test_a_linked_drive_that_is_unplugged_keeps_its_photos(update, photos, scenes, tmp_path):
    (photos / "drive").symlink_to(write_photos(tmp_path / "usb", scenes.database[20:23]))
    update()
    (tmp_path / "usb").rename(tmp_path / "in a drawer")
    summary = update()
    assert (summary.total, summary.out_of_reach) == (15, [str(photos / "drive")])
    (photos / "drive").unlink()
    assert update().total == 12


def test_an_unreadable_subfolder_keeps_its_photos(update, photos, scenes, monkeypatch):
    locked, scandir = write_photos(photos / "locked", scenes.database[20:23]), os.scandir
    update()

    def refusing(path):
        if os.path.samefile(path, locked):  # noqa: PTH121
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    summary = update()
    assert (summary.total, summary.out_of_reach) == (15, [str(locked)])


def test_bad_files_are_skipped_with_a_reason_and_not_decoded_again(update, photos):
    (photos / "empty.jpg").touch()
    (photos / "cut.png").write_bytes((photos / "database-0.png").read_bytes()[:999])
    (photos / "._database-0.png").write_text("resource fork")
    (photos / "nowhere.jpg").symlink_to("gone")
    os.mkfifo(photos / "pipe.jpg")
    first, second = update(), update()
    reasons = {os.path.relpath(path, photos): reason for path, reason in first.skipped}
    expected = {
        "empty.jpg": "empty",
        "cut.png": "damaged",
        "nowhere.jpg": "No such",
        "pipe.jpg": "regular",
    }
    assert reasons.keys() == expected.keys()
    assert all(expected[name] in reason for name, reason in reasons.items())
    assert (sorted(second.skipped), second.decoded, second.total) == (sorted(first.skipped), 0, 12)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(scenes, tmp_path, orientation):
    upright, exif = scenes.database[0].photo()[:90], Image.Exif()
    exif[0x0112] = orientation
    turns = {2: [0], 3: [3], 4: [1], 5: [5], 6: [2], 7: [6], 8: [4]}.get(orientation, [])
    stored = Image.fromarray(upright)
    for turn in turns:
        stored = stored.transpose(turn)
    stored.save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(
        sketchseek.read_photo(sketchseek.File.at(tmp_path / "a.png")), upright
    )


def test_a_large_jpeg_is_decoded_small_and_finds_its_original(update, photos, scenes, tmp_path):
    update()
    Image.fromarray(scenes.database[3].photo()).resize((4000, 3000)).save(tmp_path / "large.jpg")
    assert sketchseek.read_photo(sketchseek.File.at(tmp_path / "large.jpg")).shape[0] < 800
    answer = sketchseek.search(image=tmp_path / "large.jpg", index=tmp_path / "index")
    assert answer.results[0].path == str(photos / "database-3.png")


def test_odd_names_stay_as_they_are(update, photos, tmp_path):
    names = [b"'; DROP TABLE photos; --.png", b"caf\xe9 100%.PNG", "ü\n.png".encode()]
    for number, name in enumerate(names):
        (photos / f"database-{number}.png").rename(photos / os.fsdecode(name))
    update()
    assert set(contents(tmp_path / "index")[0]) == set(map(str, photos.iterdir()))


def test_what_does_not_belong_is_refused_with_the_way_forward(update, scenes, photos, tmp_path):
    with pytest.raises(sketchseek.ModelError, match=r"sketchseek train.*scene-outdoor"):
        update(model="no-such")
    with pytest.raises(PhotoIndexError, match="holds other files"):
        update(index="photos")
    assert len(list(photos.iterdir())) == 12
    update()
    sketchseek.train("scene-gist", scenes, out=tmp_path / "other", settings={"featurizer.size": 16})
    with pytest.raises(PhotoIndexError, match=r"another model.*new folder"):
        update(model=tmp_path / "other")
    manifest = tmp_path / "index" / "index.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    for attempt in (update, lambda: PhotoIndex(tmp_path / "index")):
        with pytest.raises(PhotoIndexError, match="Upgrade sketchseek"):
            attempt()


@pytest.mark.parametrize("name", ["model", "index.json", "*/codes.column", "*/photos.sqlite"])
def test_damage_is_named(update, tmp_path, name):
    update()
    next((tmp_path / "index").glob(name)).write_text("garbage " * 99)
    with pytest.raises(PhotoIndexError, match=r"damaged|cut short"):
        contents(tmp_path / "index")


def test_a_model_with_no_layouts_indexes_and_answers_by_example(update, scenes, photos, tmp_path):
    sketchseek.train("scene-gist", scenes, out=tmp_path / "gist", settings={"featurizer.size": 32})
    (tmp_path / "index").mkdir()
    update(model=tmp_path / "gist")
    index = PhotoIndex(tmp_path / "index")
    assert index.search(image=scenes.database[5].photo()).results[0].path.endswith("database-5.png")
    with pytest.raises(sketchseek.SketchseekError, match="takes image and sketch queries"):
        index.search("a car")


def test_a_second_writer_is_told_and_searches_go_on(update, tmp_path):
    update()
    with writer_lock(tmp_path / "index"):
        with pytest.raises(PhotoIndexError, match="another `sketchseek index` is writing"):
            update()
        assert len(contents(tmp_path / "index")[0]) == 12


def test_searches_during_writing_see_whole_commits(update, photos, scenes, tmp_path):
    update()
    index, seen = PhotoIndex(tmp_path / "index"), []
    write_photos(photos / "more", scenes.database[12:300])
    writer = threading.Thread(target=update, kwargs={"jobs": 1})
    writer.start()
    while writer.is_alive():
        seen.append({hit.path: hit.score for hit in index.search("a red car", top=999).results})
    final = contents(tmp_path / "index")[0]
    assert len(final) == len(index) == 300
    assert len({len(some) for some in seen}) > 2
    assert all(some.items() <= final.items() for some in seen)


def test_dead_entries_are_compacted_away_under_an_open_reader(update, photos, scenes, tmp_path):
    update()
    folder, count = IndexFolder.open(tmp_path / "index"), 2 * BLOCK
    columns = folder.manifest.columns
    blank = {name: np.zeros((count, column.width), np.uint8) for name, column in columns.items()}
    files = [PhotoFile(os.fsencode(photos / f"{n}.jpg"), 0, 0) for n in range(count)]
    with closing(Ledger(folder.data)) as ledger, ledger.transaction():
        checksums = folder.columns.append(12, ledger.checksums(), blank)
        ledger.add([Photo(file.path, [file], keywords="") for file in files], checksums)
    (folder.data / "mine.txt").touch()
    reader = PhotoIndex(tmp_path / "index")
    assert len(reader) == 12 + count
    write_photos(photos, scenes.database[20:23])
    assert update().removed == count
    assert [path.name for path in folder.data.iterdir()] == ["mine.txt"]
    records = IndexFolder.open(folder.path).columns.file("records")
    assert records.stat().st_size == 15 * columns["records"].width
    assert len(reader.search("database", top=99, within=photos, after="2001").results) == 15
    update(index="fresh")
    assert (len(reader), contents(tmp_path / "index")) == (15, contents(tmp_path / "fresh"))
    assert update().decoded == 0
