"""Runs the standard library's own tests of threads, with and without the debugger, and compares.

    python -m tools.stdlib_check [--python PYTHON] [MODULE...]

That Python needs its `test` package, which some distributions ship apart. The tests run from a
copy, as the program's own code, so the locks that they make are tracked.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
import trio

from scriptdbg_editor import launch
from scriptdbg_protocol import events, requests

MODULES = (
    *("test_threading", "test_threading_local", "test_thread", "test_threadsignals"),
    *("test_queue", "test_concurrent_futures"),
)
HOT_FUNCTIONS = (
    *("threading.Thread.run", "threading.Condition.wait", "queue.Queue.put"),
    "futures._base.Future.result",
)
"""Each gets a breakpoint that never holds, so that the tests run through our hooks."""

RUNNER = """
import json, os, pkgutil, sys, test.support, unittest

class Outcomes(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        outcomes[test.id()] = "passed"

if __name__ == "__main__":
    os.chdir(os.path.dirname(__file__))  # Some tests leave files.
    test.__path__.insert(0, os.path.abspath("copies"))
    outcomes, result, test.support.verbose = {}, Outcomes(), 0
    loader = unittest.TestLoader()
    # A package's own loader refuses a copy, so its modules are named one by one.
    name, parts = "test." + sys.argv[1], pkgutil.iter_modules([os.path.join("copies", sys.argv[1])])
    names = [f"{name}.{each.name}" for each in parts if each.name.startswith("test_")]
    suite = loader.loadTestsFromNames(names or [name])
    if loader.errors or not suite.countTestCases():
        sys.exit("".join(loader.errors) or "no tests were found")
    suite.run(result)
    for case, _ in result.skipped:
        outcomes[case.id()] = "skipped"
    with open(sys.argv[2] + ".log", "w") as log:
        for case, text in result.failures + result.errors:
            outcomes[getattr(case, "test_case", case).id()] = "failed"
            print(case.id(), text, file=log)
    with open(sys.argv[2], "w") as file:
        json.dump(outcomes, file)
"""


async def run_debugged(python: str, arguments: list[str]) -> None:
    """Tests raise on purpose in their threads, and each of those stops is continued."""
    command = [sys.executable, "-m", "scriptdbg", "run", "--wait", "--python", python, *arguments]
    async with launch(command) as client:
        for function in HOT_FUNCTIONS:
            await client.request(requests.AddBreakpoint(function=function, condition="False"))
        await client.request(requests.Start())
        async for event in client.events:
            if isinstance(event, events.DebugEnterThread):
                if event.reason == "deadlock":
                    raise click.ClickException(f"a test was taken for a deadlock: {event}")
                await client.request(requests.Continue(stop=event.stop))
            elif isinstance(event, events.Notice):
                raise click.ClickException(f"the target said: {event.text}")
            elif isinstance(event, events.Exited):
                break


def copy_tests(package: Path, module: str, copies: Path) -> None:
    copies.mkdir()
    shutil.copy(package / "lock_tests.py", copies)
    if (package / module).is_dir():
        shutil.copytree(package / module, copies / module)
    elif (file := package / f"{module}.py").exists():
        shutil.copy(file, copies)
    else:
        raise click.UsageError(f"{package} has no {module}; name another Python with --python")


def compare(python: str, module: str, folder: Path) -> bool:
    runner, plain_file, debugged_file = (folder / it for it in ("run.py", "plain", "debugged"))
    runner.write_text(RUNNER)
    subprocess.run([python, runner, module, plain_file], check=True)
    trio.run(run_debugged, python, [str(runner), module, str(debugged_file)])
    plain, debugged = (json.loads(each.read_text()) for each in (plain_file, debugged_file))
    for each in plain_file, debugged_file:
        if failures := each.with_suffix(".log").read_text():
            click.echo(f"In the {each.name} run:\n{failures}", err=True)
    counts = ", ".join(f"{count} {name}" for name, count in Counter(plain.values()).items())
    differing = sorted({name for name, _ in plain.items() ^ debugged.items()})
    click.echo(f"{module}: {counts}; {len(differing)} differ under the debugger")
    for name in differing:
        click.echo(f"  {name}: {plain.get(name)} without, {debugged.get(name)} with")
    return not differing


@click.command(help=__doc__)
@click.option("--python", default=sys.executable)
@click.argument("modules", nargs=-1)
def main(python: str, modules: tuple[str, ...]) -> None:
    finding = [python, "-c", "import test.test_queue; print(test.__path__[0])"]
    if not (package := subprocess.run(finding, capture_output=True, text=True).stdout.strip()):
        raise click.UsageError(f"{python} was installed without the standard library's tests")
    results = []
    for module in modules or MODULES:
        with tempfile.TemporaryDirectory() as folder:
            copy_tests(Path(package), module, Path(folder, "copies"))
            results.append(compare(python, module, Path(folder)))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
