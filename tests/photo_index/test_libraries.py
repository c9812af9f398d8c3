"""Libraries as people keep them."""

import json
import os
import shutil
import sys
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest
from PIL import Image

import sketchseek
from sketchseek import InputError
from sketchseek.photo_index import encoding, updating
from sketchseek.photo_index.database import sqlite_address
from sketchseek.photo_index.ledger import _local_time
from tests.photo_index.libraries import contents_of, link, photo, photos_of, untidy_library
from tests.readers.test_photo_kinds import write_dng


def names(index):
    return sorted(os.path.basename(path) for path in photos_of(index))  # noqa: PTH119


def test_each_photo_is_there_once_and_no_command_changes_a_byte(update, library, index, cli):
    expected = untidy_library(library)
    before, first = contents_of(library), update()
    assert photos_of(index) == expected
    assert (first.added, first.decoded, first.left_out) == (13, 14, {".mov": 1})
    assert first.copies == sum(map(len, expected.values()))
    assert [path for path, _ in first.skipped] == [str(library / "broken.jpg")]
    ledger = contents_of(index)
    second = update()
    assert (second.unchanged, second.decoded) == (first.added + first.copies, 0)
    assert contents_of(index) == ledger
    for command in (["search", "tram", "--html=a.html"], ["info", "--check"], ["forget", library]):
        assert cli(*command, "--index", index).exit_code == 0
    assert (photos_of(index), contents_of(library)) == ({}, before)


@pytest.mark.parametrize("old_place", ["gone", "link", "empty", "other disk"])
def test_a_moved_library_keeps_each_photo_once_and_none_that_was_deleted(
    update, library, index, tmp_path, old_place
):
    expected, new = untidy_library(library), tmp_path / "moved"
    update()
    (library / "wide.jpg").unlink()
    shutil.rmtree(library / "Old.photolibrary")
    if old_place == "other disk":
        shutil.copytree(library, new, symlinks=True)
        shutil.rmtree(library)
    else:
        library.rename(new)
    if old_place == "link":
        library.symlink_to(new)
    if old_place == "empty":
        library.mkdir()
    done = update(library if old_place == "link" else new)
    assert (done.added, done.removed, done.out_of_reach) == (0, 2, [])
    assert photos_of(index) == {
        path.replace(str(library), str(new)): {c.replace(str(library), str(new)) for c in copies}
        for path, copies in expected.items()
        if not path.endswith(("wide.jpg", "B.jpg"))
    }
    assert list(sketchseek.info(index).folders) == [str(new)]


def test_a_renamed_library_is_known_by_its_inode_however_much_was_deleted(update, library, index):
    files = [photo(library / f"{n}.png") for n in range(5)]
    update()
    for path in files[1:]:
        path.unlink()
    done = update(library.rename(library.with_name("moved")))
    assert (done.moved, done.removed, names(index)) == (1, 4, ["0.png"])


def test_an_unplugged_drive_keeps_its_photos_though_some_were_copied(
    update, library, index, tmp_path
):
    drive = tmp_path / "drive"
    files = [photo(drive / f"{n}.png") for n in range(5)]
    update(drive)
    shutil.copy(files[0], photo(library / "own.png").parent)
    drive.rename(tmp_path / "in a drawer")
    assert update().out_of_reach == [str(drive)]
    assert photos_of(index)[str(library / "0.png")] == {str(files[0])}
    assert len(photos_of(index)) == 6
    assert sketchseek.info(index).out_of_reach == [str(drive)]
    assert sketchseek.forget(drive, index=index) == 5
    assert photos_of(index) == {str(library / "0.png"): set(), str(library / "own.png"): set()}


def test_an_unmounted_drive_keeps_its_photos_though_most_were_copied(
    update, library, index, tmp_path, monkeypatch
):
    drive = tmp_path / "drive"
    files = [photo(drive / "photos" / f"{n}.png") for n in range(5)]
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: os.fsdecode(path) == str(drive))
        update(drive / "photos")
    files[0].unlink()
    shutil.copytree(drive / "photos", library)
    shutil.rmtree(drive)
    assert (update().removed, len(photos_of(index))) == (0, 5)


def test_an_album_outlasts_an_unplugged_drive_but_not_a_deleted_photo(
    update, library, index, tmp_path
):
    own, far = photo(library / "2019" / "own.png"), photo(tmp_path / "drive" / "far.png")
    for target in (own, far, photo(library / "kept.png")):
        link(library / "album" / target.name, target)
    update()
    shutil.rmtree(own.parent)
    far.parent.rename(tmp_path / "in a drawer")
    update()
    assert names(index) == ["far.png", "kept.png"]


def test_a_photo_outlasts_any_of_its_files(update, library, index):
    first = photo(library / "a.png")
    second = shutil.copy(first, library / "b.png")
    update()
    first.unlink()
    assert (update().decoded, photos_of(index)) == (0, {str(second): set()})


def test_two_files_that_swap_names_are_not_decoded(update, library, index):
    tram, tree = photo(library / "a.png", "tram"), photo(library / "b.png", "tree")
    update()
    for old, new in ((tram, library / "c"), (tree, tram), (library / "c", tree)):
        old.rename(new)
    os.utime(tram, (1, 1))
    assert update().decoded == 0
    assert sketchseek.search("tram", index=index).results[0].path == str(tree)


def test_a_raw_file_follows_its_jpeg(update, library, index):
    library.mkdir()
    raw = write_dng(library / "A.dng")
    update()
    for _ in range(2):  # it appears, and is then edited
        jpeg = photo(library / "a.JPG")
        update()
        assert photos_of(index) == {str(jpeg): {str(raw)}}
    (library / "b.jpg").write_text("broken")
    other = write_dng(library / "b.dng", orientation=6)
    update()
    assert str(other) in photos_of(index)
    assert update().decoded == 0


def test_what_needs_an_extra_is_counted_by_type(cli, palette, library, index, monkeypatch):
    photo(library / "a.jpg")
    for name in ("a.nef", "b.nef", "c.NEF", "d.cr3", "a.mov", "b.mov", "a.xmp"):
        (library / name).write_text(name)
    monkeypatch.setitem(sys.modules, "rawpy", None)
    said = cli("index", library, "--index", index, "--model", palette).stderr
    assert "need an extra (2 .nef, 1 .cr3): pip install 'sketchseek[raw]'" in said
    assert "other types: 2 .mov, 1 .xmp" in said


def test_excludes_are_remembered(update, library, index):
    for name in ("a.jpg", "b.PNG", "Scans/c.jpg", "2019/scans/d.jpg", "2019/e.jpg", "2020/e.jpg"):
        photo(library / name)
    update()
    assert update(exclude=["*.png", "scans/"]).removed == 3
    update(exclude=str(library / "2019"))
    update()
    assert set(photos_of(index)) == {str(library / "a.jpg"), str(library / "2020" / "e.jpg")}
    assert update(exclude=["*.jpg"]).total == 0
    assert update(exclude=["2020/*"], reset_excludes=True).total == 5
    assert sketchseek.info(index).excludes == ["2020/*"]


def test_a_folder_that_is_passed_over_can_be_indexed_by_name(update, library, index):
    photo(library / "a.png")
    update()
    update(photo(library / ".private" / "b.png").parent)
    update()
    assert names(index) == ["a.png", "b.png"]


def test_a_lack_of_memory_costs_only_its_photo_and_only_this_run(update, library, monkeypatch):
    photo(library / "a.png")
    large, decode = photo(library / "b.jpg"), encoding.decode_photo

    def failing(content, suffix):
        if suffix == ".jpg":
            raise MemoryError
        return decode(content, suffix)

    with monkeypatch.context() as patch:
        patch.setattr(encoding, "decode_photo", failing)
        done = update()
    assert (done.total, done.skipped) == (1, [(str(large), "needs more memory than is free")])
    assert (update().total, sketchseek.info(library.with_name("index")).skipped) == (2, [])


def test_any_time_of_a_file_gives_a_date():
    years = [_local_time(seconds * 10**6)[:2] for seconds in (-11_644_000_000, 10_414_000_000)]
    assert years == ["16", "23"]
    assert (_local_time(-(2**63))[:4], _local_time(2**63)[:4]) == ("0001", "9999")


def test_skipped_files_are_tried_again_by_other_readers(update, library, monkeypatch):
    photo(library / "a.png").with_name("b.png").write_text("broken")
    assert [update().decoded for _ in range(2)] == [2, 0]
    monkeypatch.setattr(updating, "reader_versions", lambda: "newer")
    assert [update().decoded for _ in range(2)] == [1, 0]


def test_the_address_of_a_network_path_names_no_host(update, library, tmp_path):
    path = PureWindowsPath(r"\\nas\photos\my index\photos.sqlite")
    address = urlsplit(sqlite_address(path, "rw"))
    assert (address.netloc, unquote(address.path)) == ("", str(path))
    photo(library / "a.png")
    assert update(index=f"/{tmp_path}/100% a?b#c").total == 1


def test_forget_takes_out_a_folder_and_no_other(update, library, index):
    for name in ("2019/a.png", "2019/june/b.png", "2019 too/c.png"):
        photo(library / name)
    album = link(library / "album", library / "2019 too")
    update()
    assert sketchseek.forget(album, index=index) == 1
    assert sketchseek.forget(library / "2019", index=index) == 2
    assert photos_of(index) == {str(library / "2019 too" / "c.png"): set()}
    with pytest.raises(InputError, match="no photo there"):
        sketchseek.forget(library / "2019", index=index)


def test_info_describes_the_index(update, library, index, cli):
    untidy_library(library)
    update(exclude=["*.gif"])
    found = json.loads(cli("info", "--index", index, "--json", "--check").stdout)
    assert (found["model"], found["photos"], found["problems"]) == ("palette", 13, [])
    assert found["folders"] == {str(library): 23}
    assert found["size"] == sum(path.stat().st_size for path in index.rglob("*") if path.is_file())
    text = cli("info", "--index", index).stdout
    assert all(part in text for part in ("13 in 23 files", "*.gif", "broken.jpg: is damaged"))


def test_a_contact_sheet_shows_raw_files_and_thin_pictures(update, library, index, cli, tmp_path):
    library.mkdir()
    write_dng(library / "a.dng")
    Image.new("RGB", (3000, 4), "red").save(library / "thin.png")
    update()
    assert cli("search", "tram", "--index", index, "--html=a.html").exit_code == 0
    assert (tmp_path / "a.html").read_text().count("data:image/jpeg") == 2
