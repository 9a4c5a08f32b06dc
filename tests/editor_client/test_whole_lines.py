from types import SimpleNamespace

import trio

from scriptdbg_editor.launching.whole_lines import WholeLines
from scriptdbg_editor.tasks import in_background


async def test_the_start_of_a_line_waits_for_its_end_but_not_for_ever(autojump_clock):
    shown = []
    child = SimpleNamespace(pty=None, catch_up=lambda: None, throttle=trio.lowlevel.checkpoint)
    lines = WholeLines(child, lambda stream, text: shown.append(text))
    async with in_background(lines.show_unfinished_lines):
        lines.take("stdout", "total")
        await trio.sleep(0.1)
        lines.take("stdout", " 30\n\nName: ")
        assert shown == ["total 30\n\n"]
        await trio.sleep(1)
        assert shown[1:] == ["Name: "]
        lines.take("stderr", "before a stop")
        lines.catch_up()
        assert shown[2:] == ["before a stop"]
