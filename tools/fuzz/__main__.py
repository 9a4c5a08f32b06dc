from __future__ import annotations

import importlib.util
import multiprocessing
import shutil
import sys
import tempfile
from pathlib import Path

import click

from tools.fuzz import reach, worker
from tools.fuzz.target import ROOT, names

_PROCESSES = multiprocessing.get_context("spawn")


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(names()), metavar="[TARGET]...")
@click.option("--seconds", default=60.0, help="Of the processor's time, for each target.")
@click.option("--seed", default=1, type=click.IntRange(1, (1 << 31) - 1))
@click.option(
    "--out",
    default=ROOT / "dist" / "fuzz",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where findings go. A run takes up the corpus that the last one left there.",
)
def main(targets: tuple[str, ...], seconds: float, seed: int, out: Path) -> None:
    """Fuzz our parsers, by default all of them. The exit code is 1 if anything is found."""
    if not all(map(importlib.util.find_spec, ("atheris", "coverage"))):
        raise click.UsageError("This needs atheris and coverage, which `make fuzz` installs.")
    click.echo(f"{'Target':16}{'Executions':>12}{'Lines reached':>15}{'Findings':>10}")
    are_sound = [_fuzz(name, out / name, seconds, seed) for name in targets or names()]
    sys.exit(0 if all(are_sound) else 1)


def _fuzz(name: str, folder: Path, seconds: float, seed: int) -> bool:
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    shutil.rmtree(folder / "findings", ignore_errors=True)
    (folder / "findings").mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        process = _PROCESSES.Process(
            target=worker.fuzz, args=(name, folder, scratch, seconds, seed)
        )
        process.start()
        process.join()
    findings = sorted(each for each in (folder / "findings").iterdir() if not each.suffix)
    if process.exitcode:
        click.echo(f"{name:16}It hung, ran out of memory or crashed. See {folder / 'log'}.")
    else:
        with tempfile.TemporaryDirectory() as scratch, _PROCESSES.Pool(1) as pool:
            reached = pool.apply(reach.measure, (name, folder, Path(scratch)))
        executions = int((folder / "executions").read_text())
        click.echo(f"{name:16}{executions:>12,}{reached:>14.0f}%{len(findings):>10}")
    for each in findings:
        click.echo(f"    {each}")
    return not (findings or process.exitcode)


if __name__ == "__main__":
    main()
