import os

import pytest

from sketchseek import InputError
from sketchseek.runtime.sealed import write_page


def test_a_page_is_replaced_until_it_is_edited(tmp_path):
    page = tmp_path / "page.html"
    page.touch()
    write_page(page, "<p>one")
    write_page(page, "<p>two")
    for edited in (page.read_text().replace("two", "owt"), page.read_text() + "note", "x"):
        page.write_text(edited)
        with pytest.raises(InputError, match="left alone"):
            write_page(page, "<p>three")
        assert page.read_text() == edited


def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe"):
        write_page(tmp_path / "pipe", "<p>one")
