"""The table of limits in docs/security.md says what the constants do."""

from pathlib import Path

from scriptdbg.analysis.watching import watchpoints
from scriptdbg.captures import scene
from scriptdbg.core import breakpoints, source_files, triggers
from scriptdbg.server import hub, outbox, ring, session, strangers
from scriptdbg_editor.dap import framing
from scriptdbg_editor.remote import call
from scriptdbg_editor.snapshots import file as snapshot_file
from scriptdbg_editor.web import http_server
from scriptdbg_protocol import admission, frames, schema
from scriptdbg_protocol.frames import Channel
from scriptdbg_protocol.mailbox import pairing
from scriptdbg_vm.compiler import allowance, declarations
from scriptdbg_vm.graphs import document, reading, routes
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.syntax import cursor, source
from scriptdbg_vm.tapes import files as tape_files

PAGE = Path(__file__).parents[2] / "docs" / "security.md"


def size(count):
    return f"{count / (1 << 20):g} MiB" if count >= 1 << 20 else f"{count / (1 << 10):g} KiB"


def test_the_table_gives_each_limit_as_it_is():
    (captures,) = {session.MAX_WAITING[each] for each in (Channel.MAIN, Channel.DISCARDABLE)}
    limits = {
        "Clients of a target": hub.MAX_CLIENTS,
        "Connections through a mailbox": pairing.MAX_CONNECTIONS,
        "Strangers at each way in": admission.MAX_STRANGERS,
        "Strangers at a target that may open few files": (
            f"1 for each {strangers._DESCRIPTORS_FOR_EACH} files, "
            f"and at least {strangers._LEAST_ROOM}"
        ),
        "A stranger's time": f"{admission.HELLO_SECONDS:g} s",
        "`hello`": size(admission.MAX_HELLO_BYTES),
        "What a caller sends before its proof": size(call.STRANGER_BYTES),
        "A frame's payload": size(frames.MAX_PAYLOAD),
        "Levels of a tree in a message": schema.MAX_TREE_DEPTH,
        "A DAP message": size(framing.MAX_MESSAGE_BYTES),
        "A message from the editor's page": size(http_server.MAX_MESSAGE_BYTES),
        "Waiting requests": session.MAX_WAITING[Channel.OTHER],
        "Waiting captures, on each of two channels": captures,
        "The size of each of those queues": size(session.MAX_WAITING_BYTES),
        "Unread prints": size(ring.RING_BYTES),
        "Unread messages of the program's own": size(outbox.FULL_BYTES),
        "Unread replies and events": size(outbox.STALLED_BYTES),
        "Breakpoints": breakpoints.MAX_BREAKPOINTS,
        "Watchpoints": watchpoints.MAX_WATCHPOINTS,
        "Characters in a condition or a log message": triggers.MAX_OPTION_CHARACTERS,
        "A project's script that is shown before it is loaded": size(source_files.MAX_SCRIPT_BYTES),
        "A scene tree that is sent": f"{scene.MAX_NODES:,} nodes, {scene.MAX_DEPTH} levels",
        "A script's file": size(source.MAX_SCRIPT_BYTES),
        "Levels of nesting or chaining in a script": cursor.MAX_DEPTH,
        "Ancestors of a class": declarations.MAX_ANCESTORS,
        "Characters and items in a script's constants": allowance.MAX_CONSTANT_SIZE,
        "Call depth": calls.MAX_DEPTH,
        "A graph's file": size(source.MAX_GRAPH_BYTES),
        "Nodes in a graph": reading.MAX_NODES,
        "Nodes in a graph [as compiled](graphs.md#limits)": routes.MAX_COMPILED,
        "Levels of nesting in a graph's file": document.MAX_DEPTH,
        "A tape": size(tape_files.MAX_BYTES),
        "A snapshot": size(snapshot_file.MAX_BYTES),
    }
    lines = PAGE.read_text(encoding="utf-8").partition("\n## Limits\n")[2].splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:3]] for line in lines if line[:1] == "|"]
    stated = {what: most for what, most in rows[2:] if most}
    assert stated == {what: f"{it:,}" if type(it) is int else it for what, it in limits.items()}
