"""Runs the programs in examples/faults through `scriptdbg run`, and holds each to its header.

python -m tests.faults.corpus [-v] [--times N] [NAME...]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import HANG_SECONDS

FOLDER = Path(__file__).parents[2] / "examples/faults"
TWIN = "_fixed"
MARK = "# Reported."
FIELD = re.compile(r"^# (kind|options|finds|names|exit|explore): (.+)", re.MULTILINE)

# With no client there is only the text, so a finding is known by how it opens.
OPENINGS = {
    "race": r"Data race",
    "clash": r"Clash",
    "deadlock": r"(Possible d|D)eadlock",
    "abandoned_lock": r"(Possibly a|A)bandoned lock",
    "stall": r"(Possible s|S)tall",
    "lock_order": r"Lock order",
    "long_wait": r"Long wait",
}
FINDING = re.compile(r"^scriptdbg: (?!The program can never go on)(.*(?:\n[ \t].*)*)", re.MULTILINE)


class Outcome(NamedTuple):
    exit: str
    stderr: str

    @property
    def findings(self):
        return FINDING.findall(self.stderr)


class Program:
    def __init__(self, path):
        self.path = path
        text = path.read_text(encoding="utf-8")
        self.header = dict(FIELD.findall(text))
        self.is_twin = path.stem.endswith(TWIN)
        self.finds = [each for each in self._listed("finds") if each != "nothing"]
        self.names = self._listed("names")
        lines = enumerate(text.splitlines(), 1)
        self.places = [f"{path.name}:{number}" for number, line in lines if MARK in line]

    def _listed(self, field):
        return self.header[field].split(", ") if field in self.header else []

    def explored(self, races):
        """The kind of failure that `explore` must find, or None."""
        verdicts = self.header.get("explore", "nothing").split(", or with --races ")
        verdict = verdicts[-1 if races else 0]
        return None if verdict == "nothing" else verdict

    def run(self):
        command = [*SCRIPTDBG, "run", *self.header.get("options", "").split(), self.path.name]
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "stderr")
            with log.open("wb") as stderr:
                quiet = subprocess.DEVNULL
                process = subprocess.Popen(
                    command, cwd=self.path.parent, stdin=quiet, stdout=quiet, stderr=stderr
                )
            try:
                return Outcome(self._watch(process, log), log.read_text(encoding="utf-8"))
            finally:
                process.kill()
                process.wait()

    def _watch(self, process, log):
        """One that is to run for ever is left as soon as it has said something."""
        deadline = time.monotonic() + HANG_SECONDS
        while process.poll() is None:
            has_spoken = self.header["exit"] == "never" and FINDING.search(log.read_text("utf-8"))
            if has_spoken or time.monotonic() > deadline:
                return "never"
            time.sleep(0.02)
        return str(process.returncode)

    def complaints(self, outcome):
        if outcome.exit not in self.header["exit"].split(" or "):
            yield f"exit is {outcome.exit}, not {self.header['exit']}"
        kinds = [kind_of(each) for each in outcome.findings]
        if not re.fullmatch("".join(map(_pattern, self.finds)), "".join(f"<{k}>" for k in kinds)):
            yield f"found {kinds or 'nothing'}, not {self.header['finds']}"
        headings = [frozenset(re.findall(r"\w+", it.partition("\n")[0])) for it in outcome.findings]
        if len(set(headings)) < len(headings):
            yield "it was told the same thing twice"
        told = "\n".join(outcome.findings)
        for word in (*self.names, *self.places) if told else ():
            if not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", told):
                yield f"the explanation lacks {word}"
        if self.is_twin and outcome.stderr and not told:
            yield "it wrote to stderr"
        if outcome.exit == "1" and not re.search("assert", outcome.stderr, re.IGNORECASE):
            yield "it failed, but not in its assert"


def _pattern(wanted):
    """As `stall or deadlock`, or `race+` for one or more."""
    return "(<({})>){}".format(wanted.rstrip("+").replace(" or ", "|"), "+" * wanted.endswith("+"))


def kind_of(finding):
    kinds = (kind for kind, opening in OPENINGS.items() if re.match(opening, finding))
    return next(kinds, finding.partition("\n")[0])


def programs():
    return [Program(path) for path in sorted(FOLDER.iterdir()) if path.suffix in (".gd", ".py")]


def check(chosen):
    """Run them side by side, and give each with its outcome and what is wrong with that."""
    with ThreadPoolExecutor(max(4, os.cpu_count() or 1)) as pool:
        for program, outcome in zip(chosen, pool.map(Program.run, chosen), strict=True):
            yield program, outcome, list(program.complaints(outcome))


def report(program, outcome, complaints):
    return f"{program.path.name}: {'; '.join(complaints) or 'as expected'}\n{outcome.stderr}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", help="run only files that have one of these in a name")
    parser.add_argument("--times", type=int, default=1, help="run each this often")
    parser.add_argument("-v", "--verbose", action="store_true", help="show every explanation")
    options = parser.parse_args()
    chosen = [it for it in programs() if any(n in it.path.name for n in options.names or [""])]
    if not chosen:
        parser.error("no program has such a name")
    wrong = 0
    for program, outcome, complaints in check(chosen * options.times):
        wrong += bool(complaints)
        if complaints or (options.verbose and outcome.stderr):
            print(report(program, outcome, complaints), flush=True)
    print(f"{len(chosen) * options.times} runs of {len(chosen)} programs, {wrong} wrong")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
