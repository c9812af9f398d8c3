import os
import stat

import pytest

from sketchseek.runtime.atomic import atomic_write, unwritable_reason


def write(path, content=b"new"):
    with atomic_write(path) as file:
        file.write(content)


@pytest.mark.parametrize("name", ["pipe", "link-to-pipe", "loop"])
def test_only_a_plain_file_is_replaced(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link-to-pipe").symlink_to("pipe")
    (tmp_path / "loop").symlink_to("loop")
    assert "plain file" in unwritable_reason(tmp_path / name)
    with pytest.raises(OSError, match="plain file"):
        write(tmp_path / name)
    assert not any(path.is_file() for path in tmp_path.iterdir())


def test_a_link_stays_and_its_file_keeps_its_permissions(tmp_path):
    file, link = tmp_path / "private", tmp_path / "latest"
    file.touch(0o600)
    link.symlink_to(file)
    write(link)
    assert link.is_symlink()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", 0o600)
