import hashlib
import shutil

import numpy as np
import pytest

import sketchseek
from sketchseek import InputError, create
from sketchseek.testing import check
from tests.drawings import ndjson, write_folder


@pytest.fixture
def few(doodles):
    return doodles.subset([0, 1, 12, 13])


def load(path):
    return create("dataset", "sketch-folder", path=path).load()


def test_categories_come_from_folders_however_they_are_wrapped(few, tmp_path):
    write_folder(tmp_path / "set" / "png", few)
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "set")
    for path in (tmp_path / "set", tmp_path / "set" / "png", archive):
        assert load(path).labels.tolist() == ["boat", "boat", "car", "car"]


def test_a_sketch_outside_any_category_is_named(few, tmp_path):
    write_folder(tmp_path, few)
    shutil.copy(tmp_path / "boat" / "0.png", tmp_path / "stray.png")
    with pytest.raises(InputError, match=r"stray\.png: has no category"):
        load(tmp_path)


def test_quick_draw_categories_come_from_the_word_or_the_file(tmp_path):
    (tmp_path / "no.ndjson").write_text(f"{ndjson(word='hut')}\n{ndjson()}\n")
    assert load(tmp_path).labels.tolist() == ["hut", "no"]


def test_folds_beside_a_set_are_read_and_checked(few, tmp_path):
    write_folder(tmp_path / "set", few)
    lists = tmp_path / "set-folds"
    lists.mkdir()
    (lists / "test_1.txt").write_bytes(b"\xef\xbb\xbfboat/1.png\r\n\r\n car\\2.svg \r\n")
    with pytest.raises(InputError, match=r"lists .*boat/0\.png"):
        load(tmp_path / "set")
    (lists / "test_2.txt").write_text("boat/0.png\ncar/3.png")
    assert load(tmp_path / "set").folds.tolist() == [1, 0, 0, 1]


def test_generated_sketches_depend_only_on_their_seed():
    first, same, other = (
        create("dataset", "generated-sketches", per_class=1, random_state=seed).load().sketches[0]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first.points, same.points)
    assert not np.array_equal(first.points, other.points)


@pytest.fixture
def published(server, few, tmp_path):
    shutil.make_archive(server.folder / "sketches", "zip", write_folder(tmp_path / "png", few))
    digest = hashlib.md5((server.folder / "sketches.zip").read_bytes()).hexdigest()
    return create(
        "dataset", "tu-berlin", url=f"{server.url}/sketches.zip", checksum=f"md5:{digest}"
    )


def test_a_named_set_downloads_once_with_a_progress_bar(published, server, capsys, monkeypatch):
    monkeypatch.setattr("sketchseek.runtime.progress._SECONDS_WORTH_A_LINE", 0)
    with sketchseek.show_progress():
        assert len(published.load()) == len(published.load()) == 4
    assert server.requests == ["/sketches.zip"]
    assert "Downloading sketches.zip" in capsys.readouterr().err


def test_a_wrong_checksum_keeps_nothing(published, tmp_path):
    with pytest.raises(InputError, match=r"(?s)MD5.*Put a copy of that file at"):
        published.set_params(checksum="md5:" + "0" * 32).load()
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_download_says_where_a_copy_goes_and_that_works(published, server, tmp_path):
    kept = shutil.move(server.folder / "sketches.zip", tmp_path)
    target = tmp_path / "cache" / "tu-berlin" / "sketches.zip"
    with pytest.raises(InputError, match=f"(?s)404.*{target}.*SKETCHSEEK_DATA"):
        published.load()
    shutil.copy(kept, target)
    assert len(published.load()) == 4


def test_the_data_folder_wins_over_a_download(published, server, tmp_path, monkeypatch):
    shutil.copy(server.folder / "sketches.zip", tmp_path / "tu-berlin.zip")
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    assert len(published.load()) == 4
    assert not server.requests


def test_the_readers_conform(published, server, tmp_path):
    (server.folder / "hut.ndjson").write_text(ndjson())
    check("dataset", published)
    check("dataset", create("dataset", "sketch-folder", path=tmp_path / "png"))
    check("dataset", create("dataset", "quickdraw", categories=["hut"], url=server.url))


def test_quick_draw_downloads_the_named_categories(server):
    (server.folder / "hot dog.ndjson").write_text(f"{ndjson(word='hot dog')}\n" * 5)
    data = create("dataset", "quickdraw", categories=["hot dog"], limit=2, url=server.url).load()
    assert data.labels.tolist() == ["hot dog"] * 2
