"""Which door `run` opens, which target a name means, and which caller is joined next."""

import os
from contextlib import ExitStack

import pytest
import trio
import trio.testing
from click.testing import CliRunner

from scriptdbg.cli import main
from scriptdbg.cli.by_pid import open_process
from scriptdbg.cli.options import GDSCRIPT, PYTHON, ProgramOptions
from scriptdbg_editor.connection.connecting import locate
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.roster import enrolled
from scriptdbg_editor.remote.waiting import RETRY_SECONDS, Expectation, Reception
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, published


def record(pid, host=None, name="game.gd", port=1):
    via = "tcp" if host else None
    address, token = f"127.0.0.1:{port}", f"token{port}"
    return TargetRecord(pid=pid, name=name, address=address, token=token, via=via, host=host)


def test_a_graph_is_the_vms_and_is_no_tape():
    graph, tape = ProgramOptions("door.graph.json"), ProgramOptions("bug.json")
    assert (graph.language, graph.is_tape, tape.is_tape) == (GDSCRIPT, False, True)
    assert ProgramOptions("door.graph.json", is_module=True).language == PYTHON


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run --connect :1 main.gd", "needs SCRIPTDBG_TOKEN"),
        ("run --connect :1 main.py", "needs SCRIPTDBG_TOKEN"),
        ("run --connect :0 main.gd", "a port from 1"),
        ("run --connect wss://device:1 main.gd", "SSH"),
        ("run --connect :1 --listen :0 main.gd", "--listen cannot go with --connect"),
        ("run --connect :1 --mailbox box main.gd", "--connect cannot go with --mailbox"),
        ("run --no-listen --mailbox box main.gd", "--no-listen cannot go with --mailbox"),
        ("run --connect :1 --debugpy 1 main.py", "--debugpy opens a port"),
        ("run --mailbox box --follow-forks main.py", "holds one target"),
        ("run --mailbox= main.gd", "name of a folder"),
        ("run --mailbox box --wait main.gd", f"there is no {{}}{os.sep}box{os.sep}debug"),
        ("run --record door.graph.json main.gd", "cannot be one"),
        ("tape info door.graph.json", "is a script"),
        ("attach --listen nowhere", "HOST:PORT"),
        ("attach --listen :0 --timeout nan", "not a number"),
        ("edit --mailbox main.gd", "is a file"),
    ],
)
def test_bad_usage_names_its_cause(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    for name in "main.gd", "main.py":
        (tmp_path / name).touch()
    result = CliRunner().invoke(main, words.split())
    assert (result.exit_code, cause.format(os.getcwd()) in result.output) == (2, True), (
        result.output
    )
    assert not (tmp_path / "box").exists()


def test_targets_with_one_pid_are_told_apart(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "another")
    pid = os.getpid()
    with published(record(pid, "phone", port=1)), published(record(pid, "watch", port=2)):
        assert open_process(str(pid)) is None
        for name in f"{pid}@watch", "game@watch", "game.gd@watch", "127.0.0.1:2":
            assert locate(name) == ("127.0.0.1:2", "token2")
        with pytest.raises(ConnectError, match=rf"{pid}@phone \(game.gd at 127.0.0.1:1\)"):
            locate(str(pid))
        with published(record(pid, name="door.graph.json", port=3)):
            assert locate(str(pid)) == locate("door") == ("127.0.0.1:3", "token3")
            rows = map(str.split, CliRunner().invoke(main, ["targets"]).output.splitlines())
            assert [f"{pid}@phone", "game.gd", "127.0.0.1:1", "tcp"] in rows


class Answering:
    sync = staticmethod(trio.lowlevel.checkpoint)


class Silent:
    sync = staticmethod(trio.sleep_forever)


class Stage:
    """Callers that come and go, with no connection."""

    def __init__(self, wanted=None):
        self.reception = Reception(Expectation(target=wanted))
        self._stays = {}

    def come(self, *identity):
        caller = record(*identity, port=len(self._stays) + 1)
        self._stays[caller.address] = stay = ExitStack()
        with self.reception.roster.enrolling():
            stay.enter_context(enrolled(caller))
        return caller

    def go(self, caller):
        self._stays[caller.address].close()

    async def join(self):
        self.reception.note_joining(chosen := await self.reception.next_target())
        return chosen


async def test_the_one_that_is_named_is_joined_and_then_only_its_next_run():
    stage = Stage("game")
    stage.come(1, "phone", "server.gd")
    first, twin = stage.come(2, "phone"), stage.come(3, "phone")
    assert await stage.join() is first
    async with in_background(lambda: stage.reception.note_bystanders(Answering())):
        stage.come(4, "phone")
        await trio.testing.wait_all_tasks_blocked()
    stage.reception.note_parting(is_final=True)
    assert stage.reception.candidate(or_a_newcomer=True) is None
    stage.go(twin)
    stage.come(3, "phone")  # The twin has only lost its connection.
    assert stage.reception.candidate(or_a_newcomer=True) is None
    again = stage.come(2, "another container")
    assert await stage.join() is again


async def test_a_restart_that_calls_before_the_old_run_is_missed_is_joined():
    stage = Stage()
    first = stage.come(1, "phone")
    await stage.join()
    async with in_background(lambda: stage.reception.note_bystanders(Silent())):
        stage.come(2, "watch")
        second = stage.come(2, "phone")
        await trio.testing.wait_all_tasks_blocked()
    stage.go(first)
    stage.reception.note_parting(is_final=False)
    assert await stage.join() is second


async def test_another_program_is_joined_only_if_newcomers_are_welcome():
    stage = Stage()
    first = stage.come(1, "phone")
    await stage.join()
    stage.go(first)
    stage.reception.note_parting(is_final=False)
    other = stage.come(2, "phone", "other.gd")
    assert stage.reception.candidate() is None
    assert stage.reception.candidate(or_a_newcomer=True) is other


async def test_a_target_that_stays_is_tried_again_ever_more_slowly(autojump_clock):
    stage = Stage()
    only, times = stage.come(1, "phone"), []
    for _ in range(4):
        assert await stage.join() is only
        times.append(trio.current_time() / RETRY_SECONDS)
        stage.reception.note_parting(is_final=False)
    assert times == [0, 1, 3, 7]


async def test_trying_a_dead_run_again_does_not_make_its_successor_a_bystander(autojump_clock):
    stage = Stage()
    dead = stage.come(1, "phone")
    await stage.join()
    stage.reception.note_parting(is_final=False)
    successor = stage.come(2, "phone")
    assert await stage.join() is dead
    stage.go(dead)
    stage.reception.note_parting(is_final=False)
    assert stage.reception.candidate() is successor
