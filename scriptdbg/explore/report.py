"""What `explore` prints. Whatever comes from the program stays text, and short."""

from __future__ import annotations

from collections.abc import Iterator

from scriptdbg.explore.failures import Kind
from scriptdbg.explore.search import MAX_CUT_OFFS, Found, Search
from scriptdbg.explore.taping import Case
from scriptdbg.explore.whereabouts import Spot
from scriptdbg_vm.tapes.tape import printable

_MAX_SOURCE = 100
_MAX_LINE = 400
_MAX_REMARKS = 24


def of_case(search: Search, found: Found, case: Case, has_frames: bool) -> str:
    is_endless = case.failure.kind is Kind.ENDLESS
    verdict = f"Run {found.number:,} of {search.runs:,} {'did not end' if is_endless else 'failed'}"
    switches = counted(case.switches, "switch", "switches")
    if not case.switches:
        lines = [f"{verdict}, and no switch of threads is needed for that."]
    elif case.switches < found.outcome.switches:
        was = found.outcome.switches
        lines = [f"{verdict}. Cut down from {was:,} to {switches}, it goes like this:", ""]
    else:
        lines = [f"{verdict}. With {switches}, it goes like this:", ""]
    lines += [*(_story(case) if case.switches else ()), "", case.failure.headline]
    remarks = case.failure.remarks
    for remark in remarks[:_MAX_REMARKS]:
        lines += [f"  {remark.text}", *_source(remark.spot, 4)]
    if len(remarks) > _MAX_REMARKS:
        lines.append(f"  ... and {len(remarks) - _MAX_REMARKS:,} more lines")
    if is_endless:
        lines += ["", *_advice(search, has_frames)]
    return "\n".join(printable(_clipped(line, _MAX_LINE)) for line in lines)


def _story(case: Case) -> Iterator[str]:
    width, last = len(str(case.story[-1].number)), 0
    for stretch in case.story:
        if skipped := stretch.number - last - 1:
            yield f"  ... {counted(skipped, 'more switch', 'more switches')}"
        last = stretch.number
        yield f"{'*' if stretch.is_forced else ' '} {last:>{width}}. {stretch.text}"
        yield from _source(stretch.spot, width + 6)
    if any(stretch.is_forced for stretch in case.story):
        yield from ("", "  (* The search chose who runs next.)")


def _source(spot: Spot | None, indent: int) -> list[str]:
    if spot is None:
        return []
    text = _clipped(spot.text.replace("\t", " "), _MAX_SOURCE)
    return [f"{' ' * indent}{spot.file}{spot.mark}  {text}".rstrip()]


def _advice(search: Search, has_frames: bool) -> Iterator[str]:
    gave_up = ", so the search gave up" if search.cut_offs >= MAX_CUT_OFFS else ""
    yield f"{search.cut_offs:,} of {counted(search.done, 'run', 'runs')} did not end{gave_up}."
    if not has_frames:
        yield "If the program is meant to go on, as a game is, end each run with --frames N."
    yield f"If it only needs longer, raise --budget from {search.budget}."


def of_nothing(search: Search, races: bool) -> str:
    lines = [f"No failure in {counted(search.done, 'run', 'runs')}."]
    if not search.had_threads:
        lines.append("The program started no thread, so only its random numbers varied.")
    elif not races:
        lines.append("--races also finds races that break no assert.")
    for code, runs in sorted(search.exit_codes.items())[:_MAX_REMARKS]:
        if code:
            lines.append(f"{runs:,} of them quit with exit code {code}, which is not a failure.")
    return "\n".join(lines)


def of_unrepeatable(found: Found) -> str:
    return (
        f"Run {found.number:,} failed: {printable(_clipped(found.failure.headline, _MAX_LINE))}\n"
        "Its schedule did not fail so again, and there is no tape. Has a script been changed?"
    )


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
