import pytest

from gitforge import files
from gitforge.errors import ForgeError


def test_what_is_written_to_a_new_folder_reads_back(tmp_path):
    files.write_file(tmp_path / "a/b/c.md", "é\n")
    assert files.read_file(tmp_path / "a/b/c.md") == "é\n"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ForgeError, match=r"cannot read .*nope\.md"):
        files.read_file(tmp_path / "nope.md")


def test_a_file_at_the_limit_is_refused_not_cut(tmp_path):
    files.write_file(tmp_path / "big", "abcde")
    with pytest.raises(ForgeError, match="too large"):
        files.read_file(tmp_path / "big", limit=4)
