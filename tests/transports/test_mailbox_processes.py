"""Real targets and real waiting sides, which are killed, stopped and started again."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from scriptdbg.server.links import DoorError
from scriptdbg.server.mailbox import open_mailbox
from scriptdbg_protocol.targets import TOKEN_VARIABLE, read_records
from tests.support.debuggee import SCRIPTDBG, write_script
from tests.support.wire import HANG_SECONDS, Wire, until

WAITER = """
import functools, os, sys, trio
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.mailbox import serve_mailbox

tell = functools.partial(print, flush=True)

async def main():
    await serve_mailbox(sys.argv[1], os.environ.get("SCRIPTDBG_TOKEN"), tell, Started())

class Started:
    def started(self):
        tell("waiting")

try:
    trio.run(main)
except ConnectError as error:
    sys.exit(str(error))
"""

PROGRAMS = {
    "main.gd": """
        extends Node
        var code = 0
        func _ready():
            breakpoint
            print("went on")
        func _process(_delta):
            if code:
                get_tree().quit(code)
            OS.delay_msec(5)
        """,
    "main.py": """
        import sys, time
        code = 0
        breakpoint()
        print("went on", flush=True)
        while not code:
            time.sleep(0.005)
        sys.exit(code)
        """,
}

every_target = pytest.mark.parametrize(
    "program",
    [
        pytest.param(["main.gd"], marks=pytest.mark.slow, id="threads"),
        pytest.param(["--no-threads", "main.gd"], id="no threads"),
        pytest.param(["main.py"], marks=pytest.mark.slow, id="python"),
    ],
)


class Stage:
    def __init__(self, root, cleanup):
        self.root, self.box, self.cleanup = root, root / "box", cleanup
        self.logs = {}
        for name, text in PROGRAMS.items():
            write_script(root / name, text)

    def spawn(self, *command, token=None):
        log = self.root / f"{len(self.logs)}.log"
        environment = os.environ | ({TOKEN_VARIABLE: token} if token else {})
        with log.open("wb") as file:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
            )
        self.logs[process] = log
        self.cleanup.callback(kill, process)
        return process

    def said(self, process):
        return self.logs[process].read_text()

    def hear(self, process, text):
        until(lambda: text in self.said(process))

    def waiter(self, **options):
        process = self.spawn(sys.executable, "-c", WAITER, "box", **options)
        until(lambda: "waiting\n" in self.said(process) or process.poll() is not None)
        return process

    def target(self, *program, **options):
        return self.spawn(*SCRIPTDBG, "run", "--wait", "--mailbox", "box", *program, **options)

    def record(self, target):
        return until(lambda: next((it for it in read_records() if it.pid == target.pid), None))

    def connect(self, target):
        wire = Wire(self.record(target).address)
        self.cleanup.callback(wire.close)
        return wire

    def attach(self, target):
        wire = self.connect(target)
        wire.ask("hello", protocol=1, token=self.record(target).token)
        return wire

    def stopped(self, target):
        wire = self.attach(target)
        wire.ask("start")
        wire.expect("debug_enter_thread")
        return wire


def kill(process):
    process.kill()
    process.wait()
    process.stdin.close()


def finish(wire, target):
    """From a stop."""
    wire.ask("evaluate", frame=0, expression="code = 7")
    wire.send("continue")
    assert wire.expect("exited").code == target.wait(HANG_SECONDS) == 7


@pytest.fixture
def stage(tmp_path):
    with ExitStack() as cleanup:
        stage = Stage(tmp_path, cleanup)
        yield stage
    for process in stage.logs:
        assert "Traceback" not in stage.said(process)


def test_with_no_marker_nothing_is_made_or_loaded(tmp_path):
    code = """
import sys
from scriptdbg.server.mailbox import open_mailbox
assert open_mailbox(".") is open_mailbox("missing") is None
print(*(name for name in sys.modules if "mailbox." in name or name in ("socket", "trio")))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == []
    assert os.listdir(tmp_path) == []


def test_a_door_is_refused_with_the_reason(tmp_path):
    (tmp_path / "debug").touch()
    door = open_mailbox(str(tmp_path))
    with pytest.raises(DoorError, match="another target is using the mailbox"):
        open_mailbox(str(tmp_path))
    door.close()
    tmp_path.chmod(0o777)
    with pytest.raises(DoorError, match="other users can write"):
        open_mailbox(str(tmp_path))


@every_target
def test_either_side_may_be_killed_and_started_again(stage, program):
    waiter = stage.waiter()
    assert "start the target now" in stage.said(waiter)
    assert stage.box.stat().st_mode & 0o777 == 0o700
    target = stage.target(*program)
    stage.stopped(target)
    assert stage.record(target).via == "mailbox"

    kill(waiter)
    stage.hear(target, "went on")
    assert "start the target" not in stage.said(stage.waiter())
    wire = stage.attach(target)
    wire.ask("break")
    wire.expect("debug_enter_thread")

    kill(target)
    assert "exited" not in [each.kind for each in wire.read_to_end()]
    target = stage.target(*program)
    finish(stage.stopped(target), target)
    until(lambda: not read_records())


@pytest.mark.slow
def test_rivals_are_refused_and_a_session_outlives_its_folder(stage):
    waiter, target = stage.waiter(), stage.target("main.gd")
    wire = stage.stopped(target)
    for rival, text in (stage.waiter(), "client"), (stage.target("main.gd"), "target"):
        assert rival.wait(HANG_SECONDS) != 0
        assert f"another {text} is using the mailbox {stage.box}" in stage.said(rival)
    shutil.rmtree(stage.box.rename(stage.root / "gone"), ignore_errors=True)
    finish(wire, target)
    assert waiter.poll() is None
    assert (stage.box / "debug").exists()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it limits another process")
def test_a_write_that_fails_half_way_is_made_good(stage):
    stage.waiter()
    target = stage.target("main.gd")
    wire, path = stage.stopped(target), stage.box / "to-client"
    usual = resource.prlimit(target.pid, resource.RLIMIT_FSIZE)
    limit = path.stat().st_size + 20_000
    resource.prlimit(target.pid, resource.RLIMIT_FSIZE, (limit, usual[1]))
    with path.open("rb") as first_file:
        asked = [wire.send("get_stack_dump") for _ in range(1000)]
        until(lambda: os.fstat(first_file.fileno()).st_size == limit)
    resource.prlimit(target.pid, resource.RLIMIT_FSIZE, usual)
    assert all(wire.expect(re=each).frames for each in asked)
    finish(wire, target)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--no-threads"]])
def test_the_exit_code_reaches_a_client_that_reads_only_when_the_target_has_gone(stage, options):
    source = """
        extends Node
        func _ready():
            OS.read_string_from_stdin()
            get_tree().quit(7)
        """
    write_script(stage.root / "late.gd", source)
    waiter, target = stage.waiter(), stage.target(*options, "late.gd")
    wire = stage.attach(target)
    wire.ask("start")
    waiter.send_signal(signal.SIGSTOP)
    os.waitpid(waiter.pid, os.WUNTRACED)
    target.communicate(b"\n", HANG_SECONDS)
    assert target.returncode == 7
    waiter.send_signal(signal.SIGCONT)
    assert wire.expect("exited").code == 7


@pytest.mark.slow
def test_a_token_that_was_given_is_not_offered_and_is_checked(stage):
    stage.box.mkdir(mode=0o700)
    (stage.box / "debug").touch()
    target, waiter = stage.target("main.gd", token="sesame"), stage.waiter()
    stage.hear(waiter, f"was given {TOKEN_VARIABLE}; set the same here")
    assert b"sesame" not in (stage.box / "to-client").read_bytes()
    kill(waiter)
    stage.waiter(token="sesame")
    assert stage.connect(target).refusal("hello", protocol=1, token="").code == "unauthorized"
    finish(stage.stopped(target), target)
