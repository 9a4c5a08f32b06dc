"""The habits of the prompt, on a real pseudo-terminal."""

import os
import re
from contextlib import contextmanager

import pytest

from tests.support.debuggee import write_script
from tests.support.terminal import (
    is_running,
    only_target,
    process,
)
from tests.support.wire import until

pytestmark = pytest.mark.slow

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"
PASTE, END_PASTE = "\x1b[200~", "\x1b[201~"
# The editor turns bracketed paste on whenever it starts to draw a prompt.
DRAWING = "\x1b[?2004h"

GAME = """
    extends Node
    var counter := 0
    var items := range(30)
    func _ready():
        counter += 1
        counter += 1
        counter += 1
        print("\\u001b[2J[bold]spinning")
        while true:
            OS.delay_msec(1)
"""

APP = """
    import getpass, os, sys
    print("terminal:", sys.stdin.isatty(), os.get_terminal_size().columns, os.environ["TERM"])
    visitor = input("name? ")
    print("\\x1b[31mhello", visitor, end="")
    breakpoint()
    print(len(getpass.getpass("secret? ")), "characters")
    try:
        print("rest:", repr(sys.stdin.read()))
        input("forever? ")
    except KeyboardInterrupt:
        sys.exit(9)
"""


class Terminal:
    def __init__(self, descriptor, started):
        self.process = started
        self.everything = b""
        self._descriptor = descriptor
        self._seen = 0

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def expect(self, text):
        """Wait for text that comes after what was last expected."""
        while (index := self._text().find(text, self._seen)) < 0:
            self.everything += os.read(self._descriptor, 1 << 16)
        self._seen = index + len(text)

    def enter(self, keys, then):
        """Type a line at the next prompt."""
        self.expect(DRAWING)
        self.press(keys + "\r")
        self.expect(then)

    def is_raw(self):
        return not termios.tcgetattr(self._descriptor)[3] & termios.ICANON

    def is_editing(self):
        """The editor takes Ctrl-C as a key, and otherwise it is a signal."""
        return not termios.tcgetattr(self._descriptor)[3] & termios.ISIG

    def _text(self):
        return re.sub(r"\x1b\[[\d;]*m", "", self.everything.decode(errors="ignore"))


@pytest.fixture
def terminal(tmp_path):
    write_script(tmp_path / "game.gd", GAME)
    write_script(tmp_path / "app.py", APP)
    home = {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}

    def take_the_terminal():
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    @contextmanager
    def begin(term="xterm", name="game.gd"):
        env = os.environ | home | {"TERM": term}
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 100))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        session = {"start_new_session": True, "preexec_fn": take_the_terminal}
        with (
            open(ours, "rb"),
            open(theirs, "rb"),
            process("debug", tmp_path / name, env=env, **streams, **session) as started,
        ):
            yield Terminal(ours, started)

    return begin


def test_enter_repeats_steps_and_pages_but_not_break(terminal):
    with terminal() as screen:
        screen.enter("tbreak 5", "Breakpoint 1")
        screen.enter("", "")
        screen.enter("run", "game.gd:5")
        screen.enter("n", "game.gd:6")
        screen.enter("", "game.gd:7")
        screen.enter("p items", "10 more")
        screen.enter("", "= 29")
        screen.enter(f"{PASTE}# Two at once.\nbreak 10\nbreak 8{END_PASTE}", "Breakpoint 2")
        screen.expect("Breakpoint 3")


def test_the_prompt_outlasts_a_program_that_leaves_something_to_read(terminal, tmp_path):
    write_script(tmp_path / "short.py", "total = 6 * 7\nraise SystemExit(4)\n")
    with terminal(name="short.py") as screen:
        screen.enter("trace short.py", "Tracing")
        screen.enter("run", "You can still use `trace show`")
        screen.enter("trace show", "total = 6 * 7")
        screen.enter("restart", "waits for `run`")
        screen.enter("run", "(scriptdbg ended)")
        screen.press(CTRL_D)
        assert screen.process.wait() == 4


def test_completion_and_a_history_that_outlives_the_session(terminal):
    with terminal() as screen:
        screen.enter("tbr\tga\t6", "game.gd:6  temporary")
        screen.enter("run", "hit breakpoint 1")
        screen.enter("p cou\t", "counter: int = 1")
        screen.enter("watch ga\tco\t log", "game.counter")
        screen.enter("mode \th\t", "barrier  hold  lockstep  run")
        screen.expect("mode hold  skip off")
        screen.enter("p 6 * 7", "= 42")
        screen.expect(DRAWING)
        screen.press(CTRL_D)
        assert screen.process.wait() == 0
    with terminal() as screen:
        screen.expect("(scriptdbg)")
        screen.press(UP)
        screen.expect("p 6 * 7")


def test_ctrl_c_pauses_and_clears_the_line_and_ctrl_d_quits(terminal):
    with terminal() as screen:
        screen.enter("run", "[1] \\x1b[2J[bold]spinning")
        screen.press(CTRL_C)
        screen.expect("Thread 1 (main) paused")
        screen.enter(f"nonsense{CTRL_C}p counter", "counter: int = 3")
        screen.enter("continue &", "(scriptdbg running)")
        screen.press(CTRL_C)
        screen.expect("Thread 1 (main) paused")
        pid = only_target().pid
        screen.press(CTRL_D)
        assert screen.process.wait() == 0
        assert not is_running(pid)
        assert b"\x1b[2J" not in screen.everything


def test_ctrl_c_on_a_dumb_terminal(terminal):
    with terminal("dumb") as screen:
        screen.expect("(scriptdbg) ")
        screen.press("run &\r")
        screen.expect("(scriptdbg running) ")
        until(screen.is_raw)
        screen.press(CTRL_C)
        screen.expect("Thread 1 (main) paused")
        screen.press(CTRL_D)
        assert screen.process.wait() == 0


def test_a_killed_program_closes_the_prompt_and_restores_the_terminal(terminal):
    with terminal() as screen:
        screen.enter("start", "(scriptdbg 1)")
        assert screen.is_raw()
        os.kill(only_target().pid, 9)
        screen.expect("Lost the program")
        assert screen.process.wait() == 137
        assert not screen.is_raw()


def test_a_python_program_has_the_terminal_while_it_runs(terminal):
    with terminal(name="app.py") as screen:
        screen.enter("run", "terminal: True 100 xterm")
        screen.expect("name? ")
        screen.press(CTRL_C)
        screen.expect("Thread 1 (MainThread) paused")
        screen.enter("continue", "continue")
        until(lambda: not screen.is_editing())
        screen.press("Adx\x7fa\r")
        screen.expect("hello Ada")
        screen.expect("app.py:5")
        assert b"\x1b[31mhello Ada\x1b[0m" in screen.everything

        screen.enter("visi\t.upp\t()", "'ADA'")
        screen.enter("for n in 1, 2:\r\tprint(n * 111)\r", "222")

        screen.enter("continue", "secret? ")
        screen.press("hunter2\r")
        screen.expect("7 characters")
        assert b"hunter2" not in screen.everything
        screen.press(f"one\r{CTRL_D}")
        screen.expect("rest: 'one\\n'")
        screen.expect("forever? ")
        screen.press(CTRL_C)
        screen.expect("paused")
        screen.enter("detach", "Detached")
        screen.press(CTRL_C)
        assert screen.process.wait() == 9
        assert not screen.is_raw()


def test_a_console_command_is_hinted_and_completed_and_a_live_graph_ends_at_ctrl_c(
    terminal, tmp_path
):
    source = """
        extends Node
        func _ready():
            Live.set_command("spawn [kind:Ogre|elf]", func(kind): return "made " + kind)
        func _process(_delta):
            Live.emit("load/cpu", 1)
    """
    write_script(tmp_path / "live.gd", source)
    with terminal(name="live.gd") as screen:
        screen.enter("world step", "frozen at frame 1")
        screen.enter("world thaw", "thawed")
        screen.expect(DRAWING)
        screen.press("/sp")
        screen.expect("[kind:Ogre|elf]")
        screen.press("\to\t\r")
        screen.expect("made Ogre")
        screen.enter("graph loa\tc\tminute live", "load/cpu, last minute")
        screen.press(CTRL_C)
        screen.enter("/spawn elf", "made elf")
        assert b"paused" not in screen.everything
