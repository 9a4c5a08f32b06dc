"""Real `scriptdbg run` processes, and a client that speaks of lines by their labels.

A comment `#@name` labels a line of a script.
"""

import re
import subprocess
import sys
import textwrap

from scriptdbg_protocol.targets import read_records
from tests.support.wire import HANG_SECONDS, Wire, until

SCRIPTDBG = [sys.executable, "-P", "-m", "scriptdbg"]
OUR_FRAME = re.compile(r'File "[^"]*[/\\]scriptdbg[/\\](core|languages|process|server)[/\\]')


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def labelled_lines(script):
    lines = enumerate(script.read_text().splitlines(), 1)
    return {label: number for number, line in lines for label in re.findall(r"#@(\w+)", line)}


def scriptdbg(*words, **options):
    """Run a command to its end."""
    result = subprocess.run(
        [*SCRIPTDBG, *map(str, words)],
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
        **options,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


class Debuggee:
    def __init__(self, script, options=("--wait",), args=(), program=None):
        """`program` is what to run if not the script itself, such as a tape of it."""
        self.script = script
        self.lines = labelled_lines(script)
        self._stdout, self._stderr = script.with_suffix(".out"), script.with_suffix(".err")
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            command = [*SCRIPTDBG, "run", *options, str(program or script), *args]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr
            )
        self._wires = []
        self.record = until(self._find_record)

    def _find_record(self):
        assert self.process.poll() is None, self.stderr
        return next((each for each in read_records() if each.pid == self.process.pid), None)

    @property
    def stdout(self):
        return self._stdout.read_text()

    def wait_for_stdout(self, text):
        until(lambda: text in self.stdout)

    def stdout_size(self):
        return self._stdout.stat().st_size

    @property
    def stderr(self):
        return self._stderr.read_text()

    def connect(self):
        """A connection that has not said hello."""
        self._wires.append(Client(self))
        return self._wires[-1]

    def attach(self):
        client = self.connect()
        client.hello = client.ask("hello", protocol=1, token=self.record.token)
        client.main = client.expect("thread_info", is_main=True).tid
        return client

    def type(self, line=""):
        """Let go a thread that is native, reading its standard input."""
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def wait(self):
        return self.process.wait(HANG_SECONDS)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        for wire in self._wires:
            wire.close()
        if self.script.suffix == ".py":  # It may have tracebacks of its own.
            assert not OUR_FRAME.search(self.stderr), self.stderr
        else:
            assert "Traceback" not in self.stderr, self.stderr
        for wire in self._wires:
            assert not wire.heard("error", code="internal")
            assert not [each for each in wire.heard("notice") if "fault in" in each.text]


class Client(Wire):
    def __init__(self, debuggee):
        super().__init__(debuggee.record.address)
        self.debuggee = debuggee
        self.path = str(debuggee.script)

    def set_breakpoints(self, *labels, **options):
        wanted = [{"line": self.debuggee.lines[label], **options} for label in labels]
        return self.ask("set_breakpoints", path=self.path, breakpoints=wanted).breakpoints

    def stop(self, **fields):
        """The next stop, which must have these fields."""
        stop = self.expect("debug_enter_thread")
        assert stop.matches(None, fields), stop
        return stop

    def do(self, command, /, **fields):
        """Send run control, and give the stop that follows."""
        self.ask(command, **fields)
        return self.stop()

    def run_to(self, *labels, **options):
        self.set_breakpoints(*labels, **options)
        return self.do("start")

    def run_until(self, states, *labels, **options):
        """Run to a breakpoint, with the barrier down until the threads are in these states."""
        self.ask("set_mode", mode="run")
        stop = self.run_to(*labels, **options)
        self.wait_for_states(states)
        self.ask("set_mode", mode="barrier")
        return stop

    def finish(self):
        """Remove the breakpoints, continue, and give the exit code."""
        self.set_breakpoints()
        self.ask("continue")
        return self.exit_code()

    def exit_code(self):
        code = self.expect("exited").code
        self.close()
        assert self.debuggee.wait() == code
        return code

    def stack(self, tid=None):
        return self.ask("get_stack_dump", tid=tid).frames

    def functions(self, tid=None):
        return [frame["function"] for frame in self.stack(tid)]

    def label(self, tid=None, frame=0):
        """The label of the line where a thread is, or else its number."""
        line = self.stack(tid)[frame]["line"]
        return next((label for label, at in self.debuggee.lines.items() if at == line), line)

    def trail(self, *commands):
        """Where each of these commands stops."""
        return [self.do(command) and self.label() for command in commands]

    def variables(self, tid=None, frame=0, **fields):
        head = self.ask("get_stack_frame_vars", tid=tid, frame=frame, **fields)
        found = [self.expect("stack_frame_var", re=head.re) for _ in range(head.count)]
        return {each.name: each for each in found}

    def locals(self, tid=None, frame=0):
        return {name: it.value for name, it in self.variables(tid, frame, scope="local").items()}

    def evaluate(self, expression, tid=None, frame=0, **fields):
        return self.ask("evaluate", tid=tid, frame=frame, expression=expression, **fields).value

    def threads(self):
        return {row["number"]: row for row in self.ask("get_threads").threads}

    def tid(self, number):
        return until(lambda: self.threads().get(number))["tid"]

    def wait_for_states(self, wanted):
        """Wait until the threads with these numbers are in these states, and give all rows."""

        def rows_if_ready():
            rows = self.threads()
            states = {number: rows[number]["state"] for number in wanted if number in rows}
            return states == wanted and rows

        return until(rows_if_ready, self._describe_threads)

    def _describe_threads(self):
        return "\n".join([*map(str, self.threads().values()), self.debuggee.stderr])

    def wait_for_waits(self, wanted):
        """Wait until the threads with these numbers are said to wait for these things."""
        until(
            lambda: (
                wanted.items()
                <= {n: it.get("waiting_on") for n, it in self.threads().items()}.items()
            )
        )

    def output(self):
        return [entry for batch in self.heard("output") for entry in batch.entries]

    def printed(self):
        return [entry["text"] for entry in self.output()]

    def wait_for_print(self, text):
        while text not in self.printed():
            self.expect("output")
