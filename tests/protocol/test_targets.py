import os

import pytest

from scriptdbg_protocol.address import Address
from scriptdbg_protocol.targets import TargetRecord, published, read_records, records_folder


def record_of(pid):
    return TargetRecord(pid=pid, name="game.gd", address="127.0.0.1:4000", token="secret")


def test_a_record_is_private_and_lasts_as_long_as_its_block():
    with published(record_of(os.getpid())) as path:
        assert path.stat().st_mode & 0o777 == 0o600
        assert path.parent.stat().st_mode & 0o777 == 0o700
        assert read_records() == [record_of(os.getpid())]
    assert not path.exists()


def test_an_abandoned_record_is_cleared_even_if_its_pid_lives_and_other_files_are_left():
    with published(record_of(os.getpid())) as path:
        path.with_name("abandoned.json").write_bytes(path.read_bytes())
    stranger = path.with_name("notes.json")
    stranger.write_text("[1, 2")
    assert read_records() == []
    assert list(records_folder().iterdir()) == [stranger]


def test_a_folder_that_others_can_write_is_refused():
    records_folder().mkdir()
    records_folder().chmod(0o777)
    for use in (read_records, published(record_of(os.getpid())).__enter__):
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


@pytest.mark.filterwarnings("ignore:.*is multi-threaded")
def test_the_child_of_a_fork_leaves_its_parents_record_alone():
    with published(record_of(os.getpid())):
        child = os.fork()
        if child:
            os.waitpid(child, 0)
            assert read_records() == [record_of(os.getpid())]
    if not child:
        os._exit(0)
