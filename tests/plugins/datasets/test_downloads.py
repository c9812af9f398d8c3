import os
import shutil

import pytest

from sketchseek import InputError, download
from tests.drawings import ndjson
from tests.plugins.datasets.files import write

PAGE = "\n<!DOCTYPE html><title>Sign in</title>"


@pytest.mark.parametrize("name", ["set.zip", "set.tar", "cat.ndjson"])
@pytest.mark.parametrize("page", [PAGE, '{"error": "sign in"}', "Access denied", ""])
def test_a_login_or_error_page_is_not_kept(name, page, server, tmp_path):
    write(server.folder / name, page)
    with pytest.raises(InputError, match=r"could not download 'set'.*login or an error page"):
        download("set", f"{server.url}/{name}", None)
    assert not list((tmp_path / "cache" / "set").iterdir())


def test_the_download_after_a_login_page_is_the_file(server):
    write(server.folder / "cat.ndjson", PAGE)
    with pytest.raises(InputError, match="is a web page"):
        download("set", f"{server.url}/cat.ndjson", None)
    write(server.folder / "cat.ndjson", ndjson())
    assert download("set", f"{server.url}/cat.ndjson", None).read_text() == ndjson()


def test_a_copy_that_fails_its_checksum_is_not_replaced(server, tmp_path):
    write(server.folder / "list.txt", "")
    write(tmp_path / "cache/set/list.txt", "mine")
    with pytest.raises(InputError, match=r"list\.txt: has the MD5 hash .* Move it away"):
        download("set", f"{server.url}/list.txt", "md5:d41d8cd98f00b204e9800998ecf8427e")
    assert (tmp_path / "cache/set/list.txt").read_text() == "mine"


def test_a_download_deletes_nothing_of_the_users(server, tmp_path):
    mine = [tmp_path / "cache/set/tmpdatasets", tmp_path / "cache/set/set.partial/notes"]
    for path in mine:
        write(path, "mine")
        os.utime(path, (0, 0))
    write(tmp_path / "content/a", "a")
    shutil.make_archive(server.folder / "set", "tar", tmp_path / "content")
    assert (download("set", f"{server.url}/set.tar", None) / "a").read_text() == "a"
    assert [path.read_text() for path in mine] == ["mine", "mine"]
