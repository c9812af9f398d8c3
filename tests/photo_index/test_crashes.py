import pytest

import sketchseek
from sketchseek.photo_index.folder import IndexFolder
from tests.drawings import write_photos
from tests.photo_index.crashes import committed, start_writer, survive_kills


@pytest.fixture(scope="module")
def photos(scenes, tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"), scenes.database[:300])


def test_kills_lose_nothing_that_was_committed(photos, scene_model, tmp_path):
    assert len(survive_kills(photos, scene_model, tmp_path, kills=5, longest=0.7)) == 5


def test_a_disk_that_fills_up_keeps_what_was_committed(photos, scene_model, tmp_path):
    """A limit on file size makes writes fail part of the way, as a full disk does."""
    index = tmp_path / "index"
    with start_writer(photos, index, scene_model, file_size_limit=9999) as writer:
        assert b"PhotoIndexError" in writer.stderr.read()
    assert not list(tmp_path.iterdir())

    IndexFolder.create(index, scene_model)
    with start_writer(photos, index, scene_model, file_size_limit=200_000) as writer:
        assert b"What was indexed so far is kept" in writer.stderr.read()
    kept = len(sketchseek.search("a car", index=index, top=999).results)
    assert 100 < kept < 300
    assert sketchseek.index(photos, index=index).decoded == 300 - kept
    sketchseek.index(photos, index=tmp_path / "whole", model=scene_model)
    assert committed(index) == committed(tmp_path / "whole")
