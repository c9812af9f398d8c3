from tests.photo_index.crashes import committed, survive_kills, write
from tests.photo_index.libraries import photos_of, untidy_library


def test_kills_lose_nothing_that_was_committed(palette, tmp_path):
    assert len(survive_kills(tmp_path, palette, kills=8, count=12)) == 8


def test_a_disk_that_fills_up_keeps_what_was_committed(update, palette, library, index, tmp_path):
    """A limit on file size makes writes fail part of the way, as a full disk does."""
    expected, kept = untidy_library(library, 150), []
    update(index=tmp_path / "whole")
    [ledger] = tmp_path.glob("whole/*/photos.sqlite")
    for limit in (999, *range(100_000, ledger.stat().st_size, 25_000)):
        status = write(library, index, palette, limit)
        kept.append(len(committed(index)))
        assert status == 3 or photos_of(index) == expected
    assert kept == sorted(kept)
    assert any(0 < count < len(expected) for count in kept)
    assert not list(tmp_path.glob(".*"))
    assert update().decoded <= len(expected) - kept[-1] + 1
    assert (photos_of(index), committed(index)) == (expected, committed(tmp_path / "whole"))
