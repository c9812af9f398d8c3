import pytest

from sketchseek import create
from tests.drawings import ndjson


def sources(name, **params):
    return create("dataset", name, **params).sources()


@pytest.mark.parametrize(
    "name",
    ["coco", "labelme-json", "labelme-xml", "msrc", "scene-folder", "siftflow", "sun09", "voc"],
)
def test_a_path_is_the_only_source(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert sources(name, path="~/set") == [tmp_path / "set"]


@pytest.mark.parametrize("name", ["msrc", "quickdraw", "siftflow", "sun09", "tu-berlin"])
def test_a_named_set_lists_its_copy_in_the_data_folder(name, tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    (tmp_path / f"{name}.zip").touch()
    assert sources(name) == [tmp_path / f"{name}.zip"]


def test_folds_are_a_source_once_they_exist(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSEEK_DATA", str(tmp_path))
    archive, folds = tmp_path / "tu-berlin.zip", tmp_path / "tu-berlin-folds"
    archive.touch()
    assert sources("sketch-folder", path=archive) == [archive]
    folds.mkdir()
    assert sources("sketch-folder", path=archive) == sources("tu-berlin") == [archive, folds]


def test_downloads_are_sources(server):
    for category in ("cat", "eye"):
        (server.folder / f"{category}.ndjson").write_text(ndjson(word=category))
    found = sources("quickdraw", categories=["cat", "eye"], url=server.url)
    assert [path.read_text() for path in found] == [ndjson(word="cat"), ndjson(word="eye")]


def test_generated_sets_read_nothing():
    assert sources("generated-sketches") == sources("generated-scenes") == []
