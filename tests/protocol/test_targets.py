import os
import subprocess
import sys

import pytest

from scriptdbg_protocol.address import Address
from scriptdbg_protocol.targets import TargetRecord, read_records, records_folder, write_record


def record_of(pid):
    return TargetRecord(pid=pid, name="game.gd", address="127.0.0.1:4000", token="secret")


def test_a_record_is_private_and_can_be_read_back():
    path = write_record(record_of(os.getpid()))
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.parent.stat().st_mode & 0o777 == 0o700
    assert read_records() == [record_of(os.getpid())]


def test_the_record_of_a_dead_target_is_cleared_and_other_files_are_left():
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    stale = write_record(record_of(ended.pid))
    stranger = stale.with_name("notes.json")
    stranger.write_text("[1, 2")
    assert read_records() == []
    assert list(records_folder().iterdir()) == [stranger]


def test_a_folder_that_others_can_write_is_refused():
    records_folder().mkdir()
    records_folder().chmod(0o777)
    for use in (read_records, lambda: write_record(record_of(os.getpid()))):
        with pytest.raises(PermissionError, match="other users"):
            use()


@pytest.mark.parametrize(
    ("text", "shown"),
    [("localhost:80", "localhost:80"), (":0", "127.0.0.1:0"), ("[::1]:9", "[::1]:9")],
)
def test_addresses(text, shown):
    assert str(Address.parse(text)) == shown


@pytest.mark.parametrize("text", ["", "host", "host:", "host:65536", "host:-1", "host:²"])
def test_bad_addresses(text):
    with pytest.raises(ValueError, match="is not HOST:PORT"):
        Address.parse(text)
