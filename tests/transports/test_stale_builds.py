"""A client compares what the target runs with its own files."""

import hashlib
import os
import shutil

import pytest

from scriptdbg_editor import attach, connect
from scriptdbg_editor.connection.stale_builds import (
    StaleFile,
    listens_here,
    stale_files,
    warning_of,
)
from scriptdbg_editor.session import Session
from scriptdbg_protocol.builds import hash_of_text, hashes_of_file
from scriptdbg_protocol.replies import Hello
from scriptdbg_protocol.targets import FOLDER_VARIABLE, TargetRecord, published

MAIN = 'extends Node\nconst Part = preload("parts/part.gd")\nfunc _ready(): print("é")\n'
FILES = {"parts/part.gd": "var size := 1\n", "later.gd": "var late := 1\n"}
TEXT = "# coding: latin-1\nname = 'é'\n"


def append(path, text="# Changed.\n"):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_how_a_file_is_saved_makes_no_difference(encoding, newline):
    hashes = hashes_of_file(TEXT.replace("\n", newline).encode(encoding))
    assert hashlib.sha256(TEXT.encode()).hexdigest() in hashes
    assert hash_of_text(TEXT + " ") not in hashes


@pytest.mark.parametrize("data", [b"# coding: nonsense\n", b"# coding: hex\n\xff", b"\xff\xfe\x00"])
def test_any_bytes_can_be_hashed(data):
    assert hash_of_text(data.decode(errors="replace")) in hashes_of_file(data)


def test_the_warning_names_the_first_few(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stale = [StaleFile("/app/x", str(tmp_path / f"{number}.gd")) for number in range(7)]
    assert " in 0.gd, 1.gd, 2.gd, 3.gd, 4.gd and 2 more. " in warning_of(stale)


@pytest.mark.trio
async def test_our_copy_is_the_file_itself_or_else_the_one_in_our_folder(
    launch, tmp_path, monkeypatch
):
    target = launch(MAIN, files=FILES)
    build, ours = target.script.parent, tmp_path / "ours"
    shutil.copytree(build, ours)
    monkeypatch.chdir(ours)
    append(ours / "parts/part.gd")
    append(ours / "later.gd")

    async with attach() as client:
        assert await stale_files(client) == []
        append(build / "main.gd")
        append(build / "later.gd")  # It is not loaded, so it will run as it is now.
        assert await Session(client).stale_files() == [(str(build / "main.gd"),) * 2]

    append(build / "later.gd", "# Again.\n")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "another machine's"))
    async with connect(target.record.address, target.record.token) as client:
        assert await stale_files(client) == [
            (str(build / name), str(ours / name)) for name in ("parts/part.gd", "later.gd")
        ]

        def mapped(path):
            return path.replace(str(build), str(tmp_path / "mapped"))

        (tmp_path / "mapped").mkdir()
        (tmp_path / "mapped/main.gd").write_text("extends Node\n")
        assert await stale_files(client, mapped) == [
            (str(build / "main.gd"), str(tmp_path / "mapped/main.gd"))
        ]


@pytest.mark.trio
async def test_a_module_that_was_edited_before_the_debugger_came_is_stale(launch_python):
    target = launch_python(
        """
        import edited, kept
        print("ready", flush=True)
        input()
        """,
        files={"edited.py": "def size():\n    return 1\n", "kept.py": "def size():\n    pass\n"},
        wait=False,
    )
    target.wait_for_stdout("ready")
    edited = target.script.with_name("edited.py")
    edited.write_text("def size():\n    return 1000\n")
    async with attach() as client:
        assert [os.path.basename(each.own_path) for each in await stale_files(client)] == [
            "edited.py"
        ]


def test_a_target_behind_a_gateway_is_not_here_even_with_our_pid():
    hello = Hello(protocol=1, pid=os.getpid(), name="app.py", languages=())
    assert listens_here(hello)
    with published(TargetRecord(pid=hello.pid, name="app.py", address=":1", token="", via="tcp")):
        assert not listens_here(hello)
